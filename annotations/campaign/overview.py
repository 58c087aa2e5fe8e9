"""A campaign's progress and agreement data. It reads few columns, to stay fast with thousands of essays."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

import sqlalchemy as sa
from pydantic_core import from_json

from segformer.annotations.editor.lifecycle import (
    IS_DONE,
    IS_HELD,
    IS_OPINION,
    SAW_METHOD_FIRST,
    STAGE,
    WAS_BLIND,
    Stage,
)
from segformer.annotations.editor.marks import marks_from_json, segmentation_of
from segformer.annotations.editor.own_essay import MAY_HAVE_EXCLUSIONS, annotated_essays
from segformer.annotations.editor.proposals import proposed_segmentation
from segformer.annotations.editor.sentences import changed_starts
from segformer.annotations.identity.access import needs
from segformer.annotations.identity.people import Person
from segformer.annotations.library.projects import load_project
from segformer.annotations.library.stored_labels import MAY_HAVE_LABELS
from segformer.annotations.storage.database import Database
from segformer.annotations.storage.tables import (
    Row,
    annotations,
    assignments,
    essay_name,
    essays,
    people,
    proposals,
    texts,
)
from segformer.corpus.measures.agreement import Opinions
from segformer.corpus.measures.scored import as_scored
from segformer.corpus.measures.sway import Response
from segformer.corpus.values.annotation import Role
from segformer.corpus.values.proposal import Proposal
from segformer.corpus.values.segmentation import Segment, Segmentation

Task = tuple[int, Role, str]
"""An essay's id, a role, and the name of the person in that role."""
_SPLIT = texts.c.starts, essays.c.split_changes


@dataclass
class Effort:
    """One person's work in one role."""

    name: str
    role: Role
    finished: int = 0
    in_progress: int = 0
    waiting: int = 0
    seconds: list[float] = field(default_factory=list)
    """The time spent on each finished essay. Imported work has none."""


@dataclass(frozen=True, kw_only=True)
class Overview:
    names: Mapping[int, str]
    """Every essay's name, by its id."""
    stages: Mapping[int, Stage]
    efforts: Sequence[Effort]
    corrections: Counter[int]
    """A histogram: how many finished annotations made each number of corrections to their proposal."""


@needs("leader")
def overview(database: Database, actor: Person, project_id: int) -> Overview:
    def tasks(table: sa.Table) -> sa.Select[int, Role, str]:
        query = sa.select(table.c.essay_id, table.c.role, people.c.name).select_from(table.join(essays).join(people))
        return query.where(essays.c.project_id == project_id)

    begun = tasks(annotations).add_columns(*annotations.c["finished", "seconds", "corrections"])
    with database.reading() as connection:
        listed = connection.execute(sa.select(essays.c.id, essay_name, STAGE).filter_by(project_id=project_id)).all()
        given = connection.execute(tasks(assignments).add_columns(IS_HELD & ~IS_DONE)).all()
        assigned = {row[:3]: row[3] for row in given}
        work = {row[:3]: row for row in connection.execute(begun.where(annotations.c.revision > 0)).all()}
    stages = {essay_id: stage for essay_id, _, stage in listed}
    # As in the queue, a validation counts as finished only while the essay's gold is current.
    finished = {
        task: row
        for task, row in work.items()
        if row.finished and (row.role == "annotator" or stages[task[0]] == "gold")
    }
    # Unfinished work on an essay that was reassigned to someone else does not count as in progress.
    staffed = {task[:2] for task in assigned}
    in_progress = {task for task in work.keys() - finished.keys() if assigned.get(task) or task[:2] not in staffed}
    waiting = {task for task, is_open in assigned.items() if is_open and task not in work}
    corrections = (row.corrections for (_, role, _), row in finished.items() if role == "annotator")
    return Overview(
        names={essay_id: name for essay_id, name, _ in listed},
        stages=stages,
        efforts=_efforts(finished, in_progress, waiting),
        corrections=Counter(count for count in corrections if count is not None),
    )


def _efforts(finished: Mapping[Task, Row], in_progress: set[Task], waiting: set[Task]) -> list[Effort]:
    """The counts for each person and role: annotators first, then sorted by name."""
    workers = sorted({task[1:] for task in (*finished, *in_progress, *waiting)})
    efforts = {(role, name): Effort(name, role) for role, name in workers}
    for task in waiting:
        efforts[task[1:]].waiting += 1
    for task in in_progress:
        efforts[task[1:]].in_progress += 1
    for task, row in finished.items():
        efforts[task[1:]].finished += 1
        if row.seconds:
            efforts[task[1:]].seconds.append(row.seconds)
    return list(efforts.values())


@needs("leader")
def project_opinions(database: Database, actor: Person, project_id: int) -> list[Opinions]:
    """The annotators' finished segmentations of each essay, prepared for scoring and named by the essay's id.

    In a project with one level, levels that were imported from a file may be left out.
    """
    opinions = (
        sa.select(essays.c.id, people.c.name)
        .select_from(annotations.join(essays).join(people))
        .outerjoin(proposals, proposals.c.id == annotations.c.proposal_id)
        .where(essays.c.project_id == project_id, IS_OPINION)
    )
    # Cached, because building a `Segment` for every boundary would take most of the dashboard's time.
    segment = cache(Segment)
    by_essay: defaultdict[int, dict[str, Segmentation]] = defaultdict(dict)
    with database.reading() as connection:
        is_plain = sa.false() if load_project(connection, project_id).levels > 1 else ~MAY_HAVE_LABELS
        plain = opinions.add_columns(essays.c.sentence_count, _unparsed(annotations.c.boundaries)).where(is_plain)
        for essay_id, name, sentences, boundaries in connection.execute(plain).all():
            by_essay[essay_id][name] = Segmentation(sentences, tuple(map(segment, (0, *from_json(boundaries)))))
        parts = proposals.c.method, *map(_unparsed, (proposals.c.segments, annotations.c.marks, *_SPLIT))
        others = opinions.join_from(essays, texts).add_columns(*parts).where(~is_plain)
        for essay_id, name, *stored in connection.execute(others).all():
            by_essay[essay_id][name] = _segmentation(*stored)
        for essay_id, excluded in _exclusions(connection, project_id).items():
            by_essay[essay_id] = {name: as_scored(each, excluded) for name, each in by_essay[essay_id].items()}
    return [Opinions(str(essay_id), by_essay[essay_id]) for essay_id in sorted(by_essay)]


def _segmentation(method: str | None, segments: str, marks: str, *split: str) -> Segmentation:
    offsets = _offsets(*split)
    proposal = None
    if method:
        proposal = Proposal(segmentation=proposed_segmentation(from_json(segments), offsets), method=method)
    return segmentation_of(offsets, marks_from_json(from_json(marks)), proposal)


def _offsets(imported: str, changed: str) -> list[int]:
    """Where the essay's current sentences start, from the two `_SPLIT` columns."""
    starts, changes = from_json(imported), from_json(changed)
    return sorted(changed_starts(starts, dict(changes))) if changes else list(starts)


def _exclusions(connection: sa.Connection, project_id: int) -> dict[int, tuple[int, ...]]:
    """The excluded sentences of each essay that has some and has a finished annotation."""
    has_opinion = sa.exists().where(annotations.c.essay_id == essays.c.id, IS_OPINION).correlate(essays)
    found = annotated_essays(connection, essays.c.project_id == project_id, MAY_HAVE_EXCLUSIONS, has_opinion)
    return {essay_id: essay.excluded for essay_id, essay in found.items() if essay.excluded}


@needs("leader")
def project_responses(database: Database, actor: Person, project_id: int) -> list[list[Response]]:
    """For each essay, how many of the proposed boundaries each finished annotation kept.

    Blind work is compared with the proposal that was hidden from it. Other work without a proposal is left out: it is
    no random sample, and may have started from a proposal in another tool.
    """
    proposal_id = sa.case((WAS_BLIND, essays.c.proposal_id), else_=annotations.c.proposal_id)
    work = (
        sa.select(essays.c.id, essays.c.sentence_count, proposal_id, WAS_BLIND, _unparsed(annotations.c.boundaries))
        .join_from(annotations, essays)
        .where(essays.c.project_id == project_id, IS_OPINION, proposal_id.is_not(None))
    )
    by_essay = defaultdict(list)
    with database.reading() as connection:
        proposed = _proposed_boundaries(connection, work.with_only_columns(proposal_id).correlate(None))
        exclusions = _exclusions(connection, project_id)
        for essay_id, sentences, used, was_blind, boundaries in connection.execute(work).all():
            offered, made = proposed[used], from_json(boundaries)
            if excluded := exclusions.get(essay_id):
                offered, made = (
                    set(as_scored(Segmentation.of(sentences, each), excluded).boundaries) for each in (offered, made)
                )
            by_essay[essay_id].append(Response(len(offered), len(offered.intersection(made)), bool(was_blind)))
    return [by_essay[essay_id] for essay_id in sorted(by_essay)]


@needs("leader")
def essays_seen_segmented(database: Database, actor: Person, project_id: int) -> set[int]:
    """The essays on which somebody finished work after seeing a method's boundaries in judging or in Compare."""
    query = sa.select(essays.c.id).join_from(annotations, essays).where(annotations.c.finished, SAW_METHOD_FIRST)
    with database.reading() as connection:
        return set(connection.scalars(query.where(essays.c.project_id == project_id)))


def _proposed_boundaries(connection: sa.Connection, ids: sa.Select[int]) -> dict[int, set[int]]:
    """The boundaries of each proposal, by its id, as numbers of the essay's current sentences."""
    query = (
        sa.select(proposals.c.id, *map(_unparsed, (proposals.c.segments, *_SPLIT)))
        .select_from(proposals.join(essays, essays.c.id == proposals.c.essay_id).join(texts))
        .where(proposals.c.id.in_(ids))
    )
    found = {}
    for proposal_id, segments, *split in connection.execute(query).all():
        cuts = {segment[0] for segment in from_json(segments)}
        found[proposal_id] = {number for number, offset in enumerate(_offsets(*split)) if offset in cuts} - {0}
    return found


def _unparsed(column: sa.ColumnElement[object]) -> sa.Cast[str]:
    """A JSON column as text for `from_json`, which reads short lists several times faster than the driver's parser."""
    return sa.cast(column, sa.Text)
