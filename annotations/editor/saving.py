"""Saving edits: each is validated, appended to the log, applied to the annotation, and acknowledged."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from segformer.annotations.editor.checks import RefusedError, check
from segformer.annotations.editor.draft import Draft
from segformer.annotations.editor.gold import follow_edits, recheck_gold, validate
from segformer.annotations.editor.lifecycle import involvement_of
from segformer.annotations.editor.marks import Edit, Marks, marks_from_json
from segformer.annotations.editor.renaming import with_current_label
from segformer.annotations.editor.sentences import essay_row
from segformer.annotations.editor.work import (
    PAUSE_SECONDS,
    append_edits,
    ensure_work,
    find_work,
    lock_essay,
    seconds_since_active,
)
from segformer.annotations.errors import ForbiddenError
from segformer.annotations.identity.access import needs
from segformer.annotations.identity.people import Person
from segformer.annotations.storage import tables
from segformer.annotations.storage.database import Database
from segformer.annotations.storage.tables import Row, now
from segformer.corpus.errors import InputError
from segformer.corpus.values.annotation import Role

_IMPLIED = "implied"
"""The `client` of the edits that another edit implied. They are logged too, so that replaying gives the marks."""
_REFUSED = "refused"
"""The `kind` under which a refused edit's sequence number and reason are logged."""
_log = tables.edits.c
_OF_CLIENT = (_log.annotation_id == sa.bindparam("annotation_id"), _log.client == sa.bindparam("client"))
_LOGGED = sa.select(_log.seq, _log.kind, _log.value).where(*_OF_CLIENT, _log.seq >= sa.bindparam("seq"))
_HIGHEST_SEQ = sa.select(sa.func.max(_log.seq)).where(*_OF_CLIENT)


@dataclass(frozen=True, kw_only=True)
class Saved:
    """The annotation after a batch. When `proposal_id` or `split_revision` has changed, open the essay again."""

    seq: int = 0
    """The highest sequence number that is stored for this client, or 0."""
    revision: int = 0
    split_revision: int
    marks: Marks
    proposal_id: int | None = None
    refused: tuple[str, ...] = ()


@needs("assignee")
def save_edits(
    database: Database, actor: Person, essay_id: int, client: str, edits: Sequence[Edit], role: Role = "annotator"
) -> Saved:
    """Applies the edits that are new, in one transaction. An empty batch only reads.

    An edit that is malformed or refused is skipped with a message, and acknowledged, so that it never blocks the
    client's queue.
    """
    if not isinstance(client, str) or not 0 < len(client) <= 100 or not client.isprintable():
        raise InputError("The name of an editor's client must have 1 to 100 printable characters.")
    if client == tables.IMPORT_CLIENT:
        raise InputError(f"An editor's client cannot be named {client!r}, which marks imported work.")
    numbered = [edit for edit in edits if edit.client == client and type(edit.seq) is int and 0 <= edit.seq < 2**63]
    refused = ["An edit without this client's name and a sequence number was skipped."] * (len(edits) - len(numbered))
    if not numbered:
        with database.reading() as connection:
            essay = essay_row(connection, essay_id)
            if found := find_work(connection, essay_id, actor.id, role):
                return _answer(Draft(connection, found, essay), client, refused)
            return Saved(split_revision=essay.split_revision, marks=marks_from_json({}), refused=tuple(refused))
    with database.writing(one_essay=True) as connection:
        lock_essay(connection, essay_id)
        require_role(connection, actor, essay_id, role)
        essay = essay_row(connection, essay_id)
        work = ensure_work(connection, essay_id, actor.id, role)
        fresh, refused_before = _new_edits(connection, work, client, numbered)
        worked = min(seconds_since_active(work), PAUSE_SECONDS) if work.active_at else 0
        draft = Draft(connection, work, essay)
        refused_now = apply_edits(draft, fresh, seconds=work.seconds + worked, active_at=now())
        return _answer(draft, client, refused + refused_before + refused_now)


def apply_edits(draft: Draft, edits: Iterable[Edit], **columns: Any) -> list[str]:
    """Applies the edits and returns the reasons for any refusals.

    `columns` are stored too if the annotation changed.
    """
    log: list[Edit] = []
    for edit in (with_current_label(draft, each) for each in edits):
        try:
            check(draft, edit)
        except RefusedError as error:
            log.append(Edit(edit.client, edit.seq, _REFUSED, 0, str(error)))
            continue
        implied = [Edit(_IMPLIED, seq, *mark) for seq, mark in enumerate(draft.implied_by(edit), draft.revision + 1)]
        for each in (*implied, edit):
            log.append(each)
            draft.apply(each)
    append_edits(draft.connection, draft.work.id, log)
    if draft.revision != draft.work.revision:
        draft.store(**columns)
        if draft.work.role == "validator":
            follow_edits(draft.connection, draft.work.essay_id, draft.work.id, finished=draft.finished)
            if draft.finished and any(each.kind == "finished" for each in log):
                validate(draft.connection, draft.work.essay_id, draft.work.id)
        else:
            recheck_gold(draft.connection, draft.work.id)
    return [str(each.value) for each in log if each.kind == _REFUSED]


def set_marks(draft: Draft, marks: Marks) -> None:
    """Appends the edits that give the annotation these marks, without validation. The caller must update the gold."""
    log = []
    # Skip sentence marks: those of a copy's original, or of an earlier gold, may be out of date.
    for kind in (each for each in marks if each != "sentence"):
        for offset in sorted({*marks[kind], *draft.marks[kind]}):
            if (value := marks[kind].get(offset)) != draft.marks[kind].get(offset):
                log.append(Edit(_IMPLIED, draft.revision + 1, kind, offset, value))
                draft.apply(log[-1])
    if log:
        append_edits(draft.connection, draft.work.id, log)
        draft.store()
        recheck_gold(draft.connection, draft.work.id)


def require_role(connection: sa.Connection, actor: Person, essay_id: int, role: Role) -> None:
    if bar := involvement_of(connection, actor, essay_id).bar(role):
        raise ForbiddenError(bar)


def _new_edits(
    connection: sa.Connection, work: Row, client: str, batch: Sequence[Edit]
) -> tuple[list[Edit], list[str]]:
    """The edits that are not in the log yet, and the earlier refusals of resent ones, whose response may have been
    lost.
    """
    fresh = {edit.seq: edit for edit in batch}
    held = connection.execute(_LOGGED, {"annotation_id": work.id, "client": client, "seq": min(fresh)})
    refused = [row.value for row in held if fresh.pop(row.seq, None) and row.kind == _REFUSED]
    return [fresh[seq] for seq in sorted(fresh)], refused


def _answer(draft: Draft, client: str, refused: Sequence[str]) -> Saved:
    return Saved(
        seq=draft.connection.scalar(_HIGHEST_SEQ, {"annotation_id": draft.work.id, "client": client}) or 0,
        revision=draft.revision,
        split_revision=draft.split_revision,
        marks=draft.marks,
        proposal_id=draft.proposal_id,
        refused=tuple(refused),
    )
