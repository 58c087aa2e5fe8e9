"""Bulk actions on essays. Each reports which essays it applied to, and why it skipped the others."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from segformer.annotations.editor.lifecycle import IS_BEGUN, Condition, note_sighting
from segformer.annotations.editor.work import ensure_work, pin_proposal, shown_proposals
from segformer.annotations.identity.access import needs
from segformer.annotations.identity.people import Person
from segformer.annotations.library.filters import VisibleEssays
from segformer.annotations.storage.database import Database
from segformer.annotations.storage.search_index import purge_index
from segformer.annotations.storage.tables import annotations, essays, gold_sources, golds, proposals
from segformer.corpus.values.proposal import IMPORTED

GONE = "no longer among your essays"
_BATCH = 100
"""Essays per transaction. It is small because other people's saves wait for each transaction."""


@dataclass(frozen=True)
class Outcome:
    essay_ids: tuple[int, ...]
    """The essays that the action applies to."""
    skipped: Mapping[str, int]
    """How many were skipped for each reason."""

    @classmethod
    def of(cls, reasons: Mapping[int, str | None]) -> "Outcome":
        chosen = tuple(essay_id for essay_id, reason in reasons.items() if reason is None)
        return cls(chosen, Counter(filter(None, reasons.values())))


@needs("leader")
def delete_essays(
    database: Database,
    actor: Person,
    project_id: int,
    essay_ids: Collection[int],
    progress: Callable[[str, int, int], None] | None = None,
) -> Outcome:
    """Deletes the essays with their proposals and everybody's work on them."""
    reasons: dict[int, str | None] = {}
    try:
        for batch in _batches(essay_ids):
            with database.writing() as connection:
                deleting = sa.delete(essays).where(
                    VisibleEssays(connection, actor, project_id).condition, essays.c.id.in_(batch)
                )
                deleted = set(connection.scalars(deleting.returning(essays.c.id)))
            reasons |= {essay_id: None if essay_id in deleted else GONE for essay_id in batch}
            if progress:
                progress("Deleting", len(reasons), len(essay_ids))
    finally:
        with database.writing() as connection:
            purge_index(connection)
    return Outcome.of(reasons)


@needs("leader")
def open_to_proposals(database: Database, actor: Person, project_id: int, essay_ids: Iterable[int]) -> Outcome:
    """The essays that can get a new proposal: nobody has started them, and they came without boundaries."""
    is_imported = sa.exists().where(proposals.c.id == essays.c.proposal_id, proposals.c.method == IMPORTED)
    skip_conditions = {"already begun": IS_BEGUN, "imported with boundaries": is_imported}
    with database.reading() as connection:
        return Outcome.of(
            _reasons(connection, VisibleEssays(connection, actor, project_id), essay_ids, skip_conditions)
        )


@needs("member")
def preview_discarding(database: Database, actor: Person, project_id: int, essay_ids: Iterable[int]) -> Outcome:
    with database.reading() as connection:
        return Outcome.of(
            _reasons(connection, VisibleEssays(connection, actor, project_id), essay_ids, _reasons_to_keep(actor))
        )


@needs("member")
def discard_annotations(database: Database, actor: Person, project_id: int, essay_ids: Iterable[int]) -> Outcome:
    """Deletes the actor's annotations and their edit logs.

    The record of which proposals they have seen is kept, and so are their changes to the sentences.
    """
    reasons: dict[int, str | None] = {}
    for batch in _batches(essay_ids):
        with database.writing() as connection:
            found = _reasons(connection, VisibleEssays(connection, actor, project_id), batch, _reasons_to_keep(actor))
            own = sa.select(
                *annotations.c["id", "essay_id", "role", "proposal_id"], essays.c.proposal_id.label("start")
            )
            own = own.join_from(annotations, essays).where(_is_own(actor))
            for work in connection.execute(own.where(annotations.c.essay_id.in_(Outcome.of(found).essay_ids))).all():
                if shown_proposals(connection, work.id):
                    note_sighting(connection, work.essay_id, actor.id)
                connection.execute(sa.delete(annotations).filter_by(id=work.id))
                if work.role == "validator":  # An empty row records that they have seen the annotators' work.
                    ensure_work(connection, work.essay_id, actor.id, work.role)
                elif work.proposal_id:  # An editor that is still open may send more edits before it notices.
                    pin_proposal(connection, ensure_work(connection, work.essay_id, actor.id, work.role).id, work.start)
        reasons |= found
    return Outcome.of(reasons)


def _is_own(actor: Person) -> Condition:
    return (annotations.c.person_id == actor.id) & (annotations.c.revision > 0)


def _reasons_to_keep(actor: Person) -> dict[str, Condition]:
    """The reasons not to discard an annotation. One is that a gold uses it, even a past gold, which can be restored."""
    own = sa.exists().where(annotations.c.essay_id == essays.c.id, _is_own(actor)).correlate(essays)
    in_gold = (sa.exists().where(each.c.annotation_id == annotations.c.id) for each in (golds, gold_sources))
    return {"without work of yours": ~own, "with a gold that rests on your work": own.where(sa.or_(*in_gold))}


def _reasons(
    connection: sa.Connection,
    visible: VisibleEssays,
    essay_ids: Iterable[int],
    skip_conditions: Mapping[str, Condition],
) -> dict[int, str | None]:
    """For each essay, the first reason to skip it whose condition is true, or None."""
    query = sa.select(
        essays.c.id, sa.case(*((condition, reason) for reason, condition in skip_conditions.items()))
    ).where(visible.condition)
    reasons: dict[int, str | None] = {}
    for batch in _batches(essay_ids):
        reasons |= dict.fromkeys(batch, GONE)
        reasons.update(row[:] for row in connection.execute(query.where(essays.c.id.in_(batch))))
    return reasons


def _batches(essay_ids: Iterable[int]) -> Iterator[Sequence[int]]:
    ids = sorted(set(essay_ids))
    return (ids[first : first + _BATCH] for first in range(0, len(ids), _BATCH))
