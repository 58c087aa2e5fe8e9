"""Reading a project back as records, a few essays at a time."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

import sqlalchemy as sa

from segformer.annotations.editor.lifecycle import GOLD_IS_OUTDATED, works_blind
from segformer.annotations.editor.marks import marks_from_json, moves_of, segmentation_of, sources_of, undecided_of
from segformer.annotations.editor.own_essay import SharedEssay
from segformer.annotations.editor.proposals import proposal_of
from segformer.annotations.editor.proposed_labels import proposed_labels_of
from segformer.annotations.editor.sentences import ESSAYS_WITH_TEXTS
from segformer.annotations.identity.access import leads, may_open, needs, require
from segformer.annotations.identity.people import Person
from segformer.annotations.library.pseudonyms import pseudonyms_in, secret_of
from segformer.annotations.storage.database import Database
from segformer.annotations.storage.tables import (
    Query,
    Row,
    annotations,
    essays,
    golds,
    people,
    projects,
    proposals,
    showings,
    texts,
)
from segformer.corpus.values.annotation import Annotation, GoldState
from segformer.corpus.values.essay import FileName
from segformer.corpus.values.record import Record
from segformer.corpus.values.topics import asks_for_topics, without_topics
from segformer.corpus.writing.essay_ids import EssayIds

_BATCH = 25
Rows = Sequence[Row]
_ASSISTED = sa.select(showings.c.annotation_id).correlate(None)
_WORK = (
    sa.select(annotations, people.c.name, golds.c.standing, GOLD_IS_OUTDATED.label("is_outdated"))
    .join_from(annotations, people)
    .outerjoin(golds, (golds.c.annotation_id == annotations.c.id) & golds.c.standing)
)


@needs("member")
def stream_records(
    database: Database, actor: Person, project_id: int, essay_ids: Iterable[int] | None = None
) -> Iterator[Record]:
    """Yields the essays in the order of import, each with its best segmentation as the main one.

    A member who is no leader gets the essays that they may open, their own work and the proposals shown to them. For an
    essay that a leader works on blind, they get no proposal, nor any work that was made with one in view.
    """
    return (record for _, record in stream_records_with_ids(database, actor, project_id, essay_ids))


@needs("member")
def stream_records_with_ids(
    database: Database, actor: Person, project_id: int, essay_ids: Iterable[int] | None = None
) -> Iterator[tuple[int, Record]]:
    """Like `stream_records`, with each essay's id. No transaction is open between records, so the caller may write."""
    with database.reading() as connection:
        view = _view(connection, actor, project_id, essay_ids)
    for batch in view.batches():
        with database.reading() as connection:
            read = _read(connection, batch, view)
        yield from read


@dataclass(frozen=True)
class _View:
    essay_ids: list[int]
    only_of: int | None
    """The person who may see only their own work. None for a leader."""
    blind: sa.ColumnElement[bool]
    """The condition that an essay's proposals are hidden from the reader."""
    wants_topics: bool

    def batches(self) -> Iterator[list[int]]:
        return (self.essay_ids[first : first + _BATCH] for first in range(0, len(self.essay_ids), _BATCH))


class Snapshot:
    """A project's records as of one moment. They can be read several times with the same result."""

    def __init__(self, connection: sa.Connection, project_id: int, view: _View) -> None:
        self._connection, self._project_id, self._view = connection, project_id, view
        self.essay_ids = view.essay_ids
        self.pseudonyms = pseudonyms_in(connection, project_id)

    def records(self) -> Iterator[Record]:
        for batch in self._view.batches():
            yield from (record for _, record in _read(self._connection, batch, self._view))

    def exported_ids(self) -> EssayIds:
        query = sa.select(essays.c.key, essays.c.hash).filter_by(project_id=self._project_id).order_by(essays.c.id)
        stored = ((row.key, row.hash) for row in self._connection.execute(query))
        return EssayIds(secret_of(self._connection, self._project_id), stored)

    def count_blind(self) -> int:
        """How many essays a leader gets without their proposals."""
        counting = sa.select(sa.func.count()).select_from(essays).where(self._view.blind)
        batches = self._view.batches() if self._view.only_of is None else ()
        return sum(self._connection.scalar(counting.where(essays.c.id.in_(each))) or 0 for each in batches)

    def columns(self) -> list[str]:
        """The names of the essays' metadata fields, in the order in which they were imported."""
        query = sa.select(texts.c.metadata).order_by(texts.c.essay_id)
        batches = (self._connection.scalars(query.where(texts.c.essay_id.in_(each))) for each in self._view.batches())
        return list(dict.fromkeys(name for batch in batches for metadata in batch for name in metadata))


@needs("member")
@contextmanager
def project_snapshot(
    database: Database, actor: Person, project_id: int, essay_ids: Iterable[int] | None = None
) -> Iterator[Snapshot]:
    """Opens a snapshot in one read transaction. The `with` block must not use the database in any other way."""
    with database.reading() as connection:
        # Check again, since the project may have been deleted before this transaction began.
        require(connection, actor, "member", project_id)
        view = _view(connection, actor, project_id, essay_ids)
        yield Snapshot(connection, project_id, view)


def _view(connection: sa.Connection, actor: Person, project_id: int, essay_ids: Iterable[int] | None) -> _View:
    is_leader = leads(connection, actor, project_id)
    visible = sa.select(essays.c.id).where(essays.c.project_id == project_id)
    known = set(connection.scalars(visible if is_leader else visible.where(may_open(actor))))
    wanted = sorted(known if essay_ids is None else known.intersection(essay_ids))
    # Nothing is blind for a command, although it acts as the first admin, who may have blind assignments.
    blind = sa.false() if actor.is_local else works_blind(actor)
    labels = connection.scalar(sa.select(projects.c.labels).filter_by(id=project_id)) or ()
    return _View(wanted, None if is_leader else actor.id, blind, asks_for_topics(labels))


def _read(connection: sa.Connection, batch: list[int], view: _View) -> list[tuple[int, Record]]:
    begun = [annotations.c.essay_id.in_(batch), annotations.c.revision > 0]
    offered: list[sa.ColumnElement[bool]] = [proposals.c.essay_id.in_(batch)]
    if blind := connection.scalars(sa.select(essays.c.id).where(essays.c.id.in_(batch), view.blind)).all():
        offered.append(proposals.c.essay_id.not_in(blind))
        begun.append(annotations.c.essay_id.not_in(blind) | annotations.c.id.not_in(_ASSISTED))
    if view.only_of is not None:
        own = annotations.c.person_id == view.only_of
        begun.append(own)
        offered.append(
            sa.exists().where(
                showings.c.proposal_id == proposals.c.id, showings.c.annotation_id == annotations.c.id, own
            )
        )
    rows = connection.execute(ESSAYS_WITH_TEXTS.where(essays.c.id.in_(batch)).order_by(essays.c.id)).all()
    proposed = _by_essay(connection, proposals, sa.select(proposals).where(*offered))
    work = _by_essay(connection, annotations, _WORK.where(*begun))
    shown = _by_essay(connection, showings, sa.select(showings, annotations.c.essay_id).join(annotations).where(*begun))
    return [(row.id, _record(row, proposed[row.id], work[row.id], shown[row.id], view)) for row in rows]


def _by_essay(connection: sa.Connection, table: sa.Table, query: Query) -> dict[int, list[Row]]:
    groups = defaultdict(list)
    for row in connection.execute(query.order_by(table.c.id)):
        groups[row.essay_id].append(row)
    return groups


def _gold_state(work: Row) -> GoldState | None:
    if work.standing:
        return "outdated" if work.is_outdated else None
    return "replaced" if work.finished and work.role == "validator" else None


def _record(row: Row, proposal_rows: Rows, work_rows: Rows, showing_rows: Rows, view: _View) -> Record:
    key = FileName(row.key) if row.key_is_file_name else row.key
    essay = replace(SharedEssay.of(row).annotated_by(work_rows), id=key, kept_hash=row.split_hash)
    # In a record, the last proposal is the one that people start from.
    ordered = sorted(proposal_rows, key=lambda each: each.id == row.proposal_id)
    proposed = {each.id: proposal_of(each, essay) for each in ordered}
    if not view.wants_topics:
        proposed = {proposal_id: without_topics(each) for proposal_id, each in proposed.items()}
    indexes = {proposal_id: index for index, proposal_id in enumerate(proposed)}

    def annotation(work: Row) -> Annotation:
        marks = marks_from_json(work.marks)
        segmentation = segmentation_of(essay.offsets, marks, proposed.get(work.proposal_id))
        shown = (each.proposal_id for each in showing_rows if each.annotation_id == work.id)
        return Annotation(
            annotator=work.name,
            segmentation=segmentation,
            role=work.role,
            finished=work.finished,
            finished_at=work.finished_at,
            gold_state=_gold_state(work),
            is_copy=work.is_copy,
            proposal=indexes.get(work.proposal_id),
            suggestions=tuple(indexes[each] for each in shown if each != work.proposal_id),
            moves=moves_of(essay.offsets, marks, segmentation),
            sources=sources_of(essay.offsets, marks, segmentation, indexes),
            # Work from before "taken_from" existed has no record of what Done accepted, so nothing counts as undecided.
            undecided=undecided_of(essay.offsets, marks, segmentation) if "taken_from" in work.marks else (),
            proposed_labels=proposed_labels_of(essay.offsets, marks, segmentation),
        )

    record = Record(essay=essay, proposals=tuple(proposed.values()), annotations=tuple(map(annotation, work_rows)))
    return record.with_best_as_main()
