"""Acts on several essays at once. Each says to which it applied, and why it skipped the others."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from segformer.annotations.editor.lifecycle import IS_BEGUN, Condition, note_sighting
from segformer.annotations.editor.work import ensure_work, pin_proposal, shown_proposals
from segformer.annotations.identity.access import needs
from segformer.annotations.identity.people import Person
from segformer.annotations.library.filters import Shelf
from segformer.annotations.storage.database import Database
from segformer.annotations.storage.search_index import purge_index
from segformer.annotations.storage.tables import annotations, essays, gold_sources, golds, proposals
from segformer.corpus.values.proposal import IMPORTED

GONE = "no longer among your essays"
_BATCH = 100
"""So many essays are one transaction, for which everybody's saving has to wait."""


@dataclass(frozen=True)
class Outcome:
    essay_ids: tuple[int, ...]
    """Those to which the act applies."""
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
    """With their proposals and everybody's work on them."""
    reasons: dict[int, str | None] = {}
    try:
        for batch in _batches(essay_ids):
            with database.writing() as connection:
                deleting = sa.delete(essays).where(Shelf(connection, actor, project_id).holds, essays.c.id.in_(batch))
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
    """Those for which a new proposal takes the place of nothing that a person made."""
    is_imported = sa.exists().where(proposals.c.id == essays.c.proposal_id, proposals.c.method == IMPORTED)
    bars = {"already begun": IS_BEGUN, "imported with boundaries": is_imported}
    with database.reading() as connection:
        return Outcome.of(_reasons(connection, Shelf(connection, actor, project_id), essay_ids, bars))


@needs("member")
def preview_discarding(database: Database, actor: Person, project_id: int, essay_ids: Iterable[int]) -> Outcome:
    with database.reading() as connection:
        return Outcome.of(_reasons(connection, Shelf(connection, actor, project_id), essay_ids, _keeping(actor)))


@needs("member")
def discard_annotations(database: Database, actor: Person, project_id: int, essay_ids: Iterable[int]) -> Outcome:
    """Deletes the actor's work with its log. What they have seen stays known, and changed sentences stay changed."""
    reasons: dict[int, str | None] = {}
    for batch in _batches(essay_ids):
        with database.writing() as connection:
            found = _reasons(connection, Shelf(connection, actor, project_id), batch, _keeping(actor))
            own = sa.select(
                *annotations.c["id", "essay_id", "role", "proposal_id"], essays.c.proposal_id.label("start")
            )
            own = own.join_from(annotations, essays).where(_is_own(actor))
            for work in connection.execute(own.where(annotations.c.essay_id.in_(Outcome.of(found).essay_ids))).all():
                if shown_proposals(connection, work.id):
                    note_sighting(connection, work.essay_id, actor.id)
                connection.execute(sa.delete(annotations).filter_by(id=work.id))
                if work.role == "validator":  # The row says that they have seen the opinions.
                    ensure_work(connection, work.essay_id, actor.id, work.role)
                elif work.proposal_id:  # An editor that is still open may send more before it learns of this.
                    pin_proposal(connection, ensure_work(connection, work.essay_id, actor.id, work.role).id, work.start)
        reasons |= found
    return Outcome.of(reasons)


def _is_own(actor: Person) -> Condition:
    return (annotations.c.person_id == actor.id) & (annotations.c.revision > 0)


def _keeping(actor: Person) -> dict[str, Condition]:
    """A gold keeps its sources, also one in the history, which a leader may restore."""
    own = sa.exists().where(annotations.c.essay_id == essays.c.id, _is_own(actor)).correlate(essays)
    in_gold = (sa.exists().where(each.c.annotation_id == annotations.c.id) for each in (golds, gold_sources))
    return {"without work of yours": ~own, "with a gold that rests on your work": own.where(sa.or_(*in_gold))}


def _reasons(
    connection: sa.Connection, shelf: Shelf, essay_ids: Iterable[int], bars: Mapping[str, Condition]
) -> dict[int, str | None]:
    """For each essay, the first of the bars that holds."""
    query = sa.select(essays.c.id, sa.case(*((bar, reason) for reason, bar in bars.items()))).where(shelf.holds)
    reasons: dict[int, str | None] = {}
    for batch in _batches(essay_ids):
        reasons |= dict.fromkeys(batch, GONE)
        reasons.update(row[:] for row in connection.execute(query.where(essays.c.id.in_(batch))))
    return reasons


def _batches(essay_ids: Iterable[int]) -> Iterator[Sequence[int]]:
    ids = sorted(set(essay_ids))
    return (ids[first : first + _BATCH] for first in range(0, len(ids), _BATCH))
