"""The judging page's routes. No response reveals which method proposed a boundary, or how many did."""

from typing import Any, Literal

from pydantic import BaseModel

from segformer.annotations.campaign.judgements import judging_queue, open_sheet, save_verdicts
from segformer.corpus.measures.judging import Verdict
from segformer.webapp.serving.endpoint import Id, json_route
from segformer.webapp.visitor import Visitor


class InRound(BaseModel):
    project: Id
    round: Id


class OnSheet(InRound):
    essay: Id


class Rated(BaseModel):
    kind: Literal["verdict"]
    gap: int
    value: Verdict | None


class Finished(BaseModel):
    kind: Literal["finished"]


class Changes(OnSheet):
    """A batch of edits from the browser's outbox, oldest first."""

    edits: list[Rated | Finished]


def queue(visitor: Visitor, body: InRound) -> list[dict[str, Any]]:
    essays = judging_queue(visitor.database, visitor.person, body.project, body.round)
    return [{"essay": essay_id, "finished": finished} for essay_id, finished in essays.items()]


def sheet(visitor: Visitor, body: OnSheet) -> dict[str, Any]:
    opened = open_sheet(visitor.database, visitor.person, body.project, body.round, body.essay)
    return {
        "essay": opened.essay_id,
        "name": opened.essay.name,
        "language": opened.essay.language,
        "sentences": opened.essay.sentences,
        "paragraphStarts": opened.essay.paragraph_starts or (),
        "headings": opened.essay.headings,
        "boundaries": opened.boundaries,
        "verdicts": opened.verdicts,
    }


def save(visitor: Visitor, body: Changes) -> dict[str, Any]:
    verdicts = {edit.gap: edit.value for edit in body.edits if isinstance(edit, Rated)}
    finish = any(isinstance(edit, Finished) for edit in body.edits)
    save_verdicts(visitor.database, visitor.person, body.project, body.round, body.essay, verdicts, finish=finish)
    return {}


ROUTES = [
    json_route("judging/queue", InRound, queue),
    json_route("judging/sheet", OnSheet, sheet),
    json_route("judging/save", Changes, save),
]
