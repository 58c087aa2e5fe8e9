"""Proposals. They are stored by character offset, never change, and are mapped onto the current sentences when read."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from typing import Any

import sqlalchemy as sa

from segformer.annotations.editor.lifecycle import involvement_of
from segformer.annotations.editor.marks import segment_as_json, segment_from_json
from segformer.annotations.editor.sentences import essay_row, load_essay
from segformer.annotations.editor.work import ensure_work, lock_essay, record_showing
from segformer.annotations.errors import ForbiddenError
from segformer.annotations.identity.access import leads, needs, require
from segformer.annotations.identity.people import Person
from segformer.annotations.storage.database import Database
from segformer.annotations.storage.tables import Row, essays, projects, proposals
from segformer.corpus.errors import InputError
from segformer.corpus.values.annotation import Role
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.proposal import Proposal
from segformer.corpus.values.segmentation import Segmentation


@needs("member")
def add_proposal(
    database: Database,
    actor: Person,
    essay_id: int,
    proposal: Proposal,
    *,
    personal: bool = False,
    role: Role = "annotator",
    essay: Essay | None = None,
) -> int:
    """Makes this the proposal that people start from, or with `personal` shows it to the actor alone.

    It is always personal unless the actor is a leader. Work that is based on another proposal is not changed. Pass the
    `essay` that was segmented if somebody may have split or joined its sentences since.
    """
    with database.writing(one_essay=True) as connection:
        lock_essay(connection, essay_id)
        project_id = essay_row(connection, essay_id).project_id
        personal = personal or not leads(connection, actor, project_id)
        if personal:
            require(connection, actor, "assignee", essay_id=essay_id, role=role)
            involvement = involvement_of(connection, actor, essay_id)
            if bar := involvement.bar(role):
                raise ForbiddenError(bar)
            if involvement.blind:
                raise ForbiddenError("You work on this essay blind, so the model makes no proposal for it.")
        offsets = (essay or load_essay(connection, essay_id)).offsets
        if proposal.segmentation.sentence_count != len(offsets):
            raise InputError("The essay's sentences changed while it was being segmented: try again.")
        proposal_id, _ = store_proposal(connection, essay_id, proposal_values(proposal, offsets))
        if personal:
            record_showing(connection, ensure_work(connection, essay_id, actor.id, role).id, proposal_id)
        else:
            make_default(connection, essay_id, proposal_id)
        return proposal_id


@needs("leader")
def essays_lacking_proposal(database: Database, actor: Person, project_id: int) -> tuple[int, ...]:
    """The ids of the essays without a proposal. Empty if the project's essays start without one on purpose."""
    query = sa.select(essays.c.id).filter_by(project_id=project_id, proposal_id=None).order_by(essays.c.id)
    with database.reading() as connection:
        return () if starts_empty(connection, project_id) else tuple(connection.scalars(query))


@needs("leader")
def withdraw_proposal(database: Database, actor: Person, essay_id: int) -> None:
    """Makes the essay start empty for those who have not opened it. The proposal and existing work are kept."""
    with database.writing(one_essay=True) as connection:
        lock_essay(connection, essay_id)
        make_default(connection, essay_id, None)


def starts_empty(connection: sa.Connection, project_id: int) -> bool:
    defaults = connection.scalar(sa.select(projects.c.proposal_defaults).filter_by(id=project_id))
    return bool(defaults and defaults["start"] == "empty")


def proposal_values(proposal: Proposal, offsets: Sequence[int]) -> dict[str, Any]:
    """The proposal's row, for an essay whose sentences start at `offsets`."""
    probabilities = proposal.probabilities
    values = {
        "method": proposal.method,
        "model": proposal.model,
        "model_hash": proposal.model_hash,
        "settings": dict(proposal.settings),
        "threshold": proposal.threshold,
        "segments": [segment_as_json(offsets[each.start], each) for each in proposal.segmentation.segments],
        "steps": [[offsets[start] for start in step] for step in proposal.steps],
        "tentative": [offsets[start] for start in proposal.tentative],
        "probabilities": None if probabilities is None else list(zip(offsets[1:], probabilities, strict=True)),
    }
    doubts = [1 - abs(2 * probability - 1) for probability in probabilities or () if probability is not None]
    return {
        **values,
        "fingerprint": _fingerprint(values),
        "segment_count": len(proposal.segmentation.segments),
        "uncertainty": sum(doubts) / len(doubts) if doubts else None,
    }


def revised_values(row: Row, **changes: Any) -> dict[str, Any]:
    """The row for a copy of a stored proposal with these changes, which must not affect its boundaries."""
    values = {name: value for name, value in row._asdict().items() if name not in ("id", "essay_id", "created_at")}
    return {**values, **changes, "fingerprint": _fingerprint(values | changes)}


def _fingerprint(values: Mapping[str, Any]) -> str:
    said = {
        name: value for name, value in values.items() if name not in ("fingerprint", "segment_count", "uncertainty")
    }
    return hashlib.sha256(json.dumps(said, sort_keys=True).encode()).hexdigest()


def store_proposal(connection: sa.Connection, essay_id: int, values: dict[str, Any]) -> tuple[int, bool]:
    """Stores the proposal unless an identical one exists. Returns its id, and whether it is new."""
    if known := connection.scalar(
        sa.select(proposals.c.id).filter_by(essay_id=essay_id, fingerprint=values["fingerprint"])
    ):
        return known, False
    insert = sa.insert(proposals).returning(proposals.c.id)
    return connection.execute(insert, {"essay_id": essay_id, **values}).scalar_one(), True


def make_default(connection: sa.Connection, essay_id: int, proposal_id: int | None) -> None:
    connection.execute(sa.update(essays).where(essays.c.id == essay_id), {"proposal_id": proposal_id})


def load_proposal(connection: sa.Connection, proposal_id: int | None, essay: Essay) -> Proposal | None:
    if proposal_id is None:
        return None
    return proposal_of(connection.execute(sa.select(proposals).where(proposals.c.id == proposal_id)).one(), essay)


def proposal_of(row: Row, essay: Essay) -> Proposal:
    """Maps a stored proposal onto the essay.

    Boundaries in joined sentences are dropped; new gaps have no probability.
    """
    numbers = {offset: number for number, offset in enumerate(essay.offsets) if number}
    return Proposal(
        segmentation=proposed_segmentation(row.segments, essay.offsets),
        method=row.method,
        model=row.model,
        model_hash=row.model_hash,
        settings=row.settings,
        threshold=row.threshold,
        probabilities=None if row.probabilities is None else tuple(map(dict(row.probabilities).get, numbers)),
        steps=tuple(tuple(numbers[offset] for offset in step if offset in numbers) for step in row.steps),
        tentative=tuple(numbers[offset] for offset in row.tentative if offset in numbers),
    )


def proposed_segmentation(stored: Sequence[Sequence[Any]], offsets: Sequence[int]) -> Segmentation:
    """A proposal's `segments`, on the sentences that start at `offsets`."""
    numbers = {offset: number for number, offset in enumerate(offsets) if number}
    first, *others = stored
    segments = (segment_from_json(numbers[each[0]], each) for each in others if each[0] in numbers)
    return Segmentation(len(offsets), (segment_from_json(0, first), *segments))
