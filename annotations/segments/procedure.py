"""How a project's finished annotations came about, for the methods paragraph."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

import sqlalchemy as sa

from segformer.annotations.editor.lifecycle import IS_FINISHED_ANNOTATION, SAW_METHOD_FIRST, WAS_BLIND, works_blind
from segformer.annotations.editor.marks import marks_from_json
from segformer.annotations.editor.proposed_labels import proposed_labels_of
from segformer.annotations.identity.access import needs
from segformer.annotations.identity.people import Person
from segformer.annotations.library.filters import EssayFilter
from segformer.annotations.segments.visible import FINISHING_ORDER, Segmented, VisibleSegments
from segformer.annotations.storage.database import Database
from segformer.annotations.storage.tables import IMPORT_CLIENT, Query, annotations, edits, essays, proposals, showings
from segformer.corpus.findings.methods import Proposer, Work

_WAY = sa.case(
    (annotations.c.is_copy, "copy"),
    (sa.exists().where(showings.c.annotation_id == annotations.c.id).correlate(annotations), "assisted"),
    (sa.exists().where(edits.c.annotation_id == annotations.c.id, edits.c.client == IMPORT_CLIENT), "imported"),
    (WAS_BLIND, "blind"),
    (SAW_METHOD_FIRST, "seen"),
    else_="unassisted",
)


@needs("leader")
def finished_work(database: Database, actor: Person, project_id: int) -> list[Work]:
    """In the order of finishing. It does not name what proposed for an essay that the actor works on blind."""
    own = essays.c.project_id == project_id, IS_FINISHED_ANNOTATION
    shown = (
        sa.select(showings.c.annotation_id, *proposals.c["method", "model", "model_hash"])
        .select_from(showings.join(proposals).join(annotations, annotations.c.id == showings.c.annotation_id))
        .join(essays, essays.c.id == annotations.c.essay_id)
        .where(*own, ~works_blind(actor))
    )
    columns = annotations.c["id", "essay_id", "person_id", "marks"]
    work: Query = sa.select(*columns, _WAY).join_from(annotations, essays)
    proposers = defaultdict(set)
    with database.reading() as connection:
        for annotation_id, method, model, model_hash in connection.execute(shown):
            proposers[annotation_id].add(Proposer(method, model or "", model_hash or ""))
        visible = {
            each.annotation_id: each for each in VisibleSegments(connection, actor, project_id).finished(EssayFilter())
        }
        return [
            Work(
                id=id,
                essay_id=essay_id,
                person_id=person_id,
                way=way,
                proposers=frozenset(proposers[id]),
                proposed_labels=tuple(_proposed_labels(visible[id], marks)) if id in visible and way != "copy" else (),
            )
            for id, essay_id, person_id, marks, way in connection.execute(work.where(*own).order_by(*FINISHING_ORDER))
        ]


def _proposed_labels(work: Segmented, marks: Mapping[str, Mapping[str, Any]]) -> Iterator[tuple[str, bool]]:
    given = {unit: each.label for unit, each in work.segmentation.guesses.items()}
    for each in proposed_labels_of(work.starts, marks_from_json(marks), work.segmentation):
        yield each.proposed_by, given.get((each.start, each.level)) == each.label
