"""The editor's routes that read and write the annotation."""

from typing import Any

from pydantic import BaseModel

from segformer.annotations.campaign.queues import next_essay
from segformer.annotations.editor.editing import begin_from, open_essay, read_essay, read_situation
from segformer.annotations.editor.marks import Edit
from segformer.annotations.editor.saving import save_edits
from segformer.annotations.editor.validation import gold_history, make_gold, restore_gold, send_back
from segformer.annotations.library.projects import update_project
from segformer.webapp.editor.messages import Target, boundaries_json, state_json, workspace_json
from segformer.webapp.editor.segmenting import Level
from segformer.webapp.editor.situation import situation_json
from segformer.webapp.serving.endpoint import Id, json_route
from segformer.webapp.visitor import Visitor


class SentEdit(BaseModel):
    """The fields are untyped here: `save_edits` checks them, and skips a bad edit without rejecting the batch."""

    seq: Any = None
    kind: Any = None
    offset: Any = None
    value: Any = None


class Batch(Target):
    client: str
    edits: list[SentEdit]


class SendBackRequest(Target):
    annotator: str
    note: str
    withdraws: Id | None = None


class BeginFromRequest(Target):
    annotation: Id


class MakeGoldRequest(Target):
    basis: str
    replaces: Id | None = None
    from_fewer: bool = False


class LevelsRequest(Target):
    depth: Level


class RestoreGoldRequest(Target):
    gold: Id
    replaces: Id | None = None


def _open(visitor: Visitor, target: Target) -> dict[str, Any]:
    workspace = open_essay(visitor.database, visitor.person, target.essay, target.role)
    return {**workspace_json(workspace, visitor.person), "chooses_levels": visitor.is_demo}


def _save(visitor: Visitor, batch: Batch) -> dict[str, Any]:
    edits = [Edit(batch.client, edit.seq, edit.kind, edit.offset, edit.value) for edit in batch.edits]
    saved = save_edits(visitor.database, visitor.person, batch.essay, batch.client, edits, batch.role)
    answer = {**state_json(saved), "seq": saved.seq, "refused": saved.refused}
    if not edits:  # An empty batch is the editor's poll for changes.
        situation = read_situation(visitor.database, visitor.person, batch.essay, batch.role)
        answer["stamp"] = situation_json(situation, visitor.person, batch.role)["stamp"]
    return answer


def _next(visitor: Visitor, target: Target) -> dict[str, Any]:
    project = read_essay(visitor.database, visitor.person, target.essay, target.role).project
    return {"essay": next_essay(visitor.database, visitor.person, project.id, target.essay, target.role)}


def _set_levels(visitor: Visitor, request: LevelsRequest) -> None:
    project = read_situation(visitor.database, visitor.person, request.essay, request.role).project
    update_project(visitor.database, visitor.person, project.id, levels=request.depth)


def _send_back(visitor: Visitor, request: SendBackRequest) -> None:
    send_back(
        visitor.database, visitor.person, request.essay, request.annotator, request.note, withdraws=request.withdraws
    )


def _begin_from(visitor: Visitor, request: BeginFromRequest) -> None:
    begin_from(visitor.database, visitor.person, request.essay, request.annotation, request.role)


def _make_gold(visitor: Visitor, request: MakeGoldRequest) -> None:
    acting = (visitor.database, visitor.person, request.essay)
    make_gold(*acting, request.basis, replaces=request.replaces, from_fewer=request.from_fewer)


def _gold_history(visitor: Visitor, target: Target) -> list[dict[str, Any]]:
    return [
        {
            "id": each.id,
            "act": each.act,
            "author": each.author,
            "restorer": each.restorer,
            "decided_at": each.decided_at.isoformat(),
            **boundaries_json(each.segmentation),
            "stands": each.stands,
        }
        for each in gold_history(visitor.database, visitor.person, target.essay)
    ]


def _restore_gold(visitor: Visitor, request: RestoreGoldRequest) -> None:
    restore_gold(visitor.database, visitor.person, request.essay, request.gold, replaces=request.replaces)


ROUTES = [
    json_route("editor/send-back", SendBackRequest, _send_back),
    json_route("editor/begin-from", BeginFromRequest, _begin_from),
    json_route("editor/make-gold", MakeGoldRequest, _make_gold),
    json_route("editor/gold-history", Target, _gold_history),
    json_route("editor/restore-gold", RestoreGoldRequest, _restore_gold),
    json_route("editor/levels", LevelsRequest, _set_levels),
    json_route("editor/open", Target, _open),
    json_route("editor/save", Batch, _save),
    json_route("editor/next", Target, _next),
]
