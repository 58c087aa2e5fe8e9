"""Where a campaign stands. It reads the summary columns and no text, so that thousands of essays take a moment."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import sqlalchemy as sa

from annotations.access import needs
from annotations.database import Database
from annotations.people import Person
from annotations.splits import changed_starts
from annotations.tables import Row, annotations, assignments, essay_name, essays, people, proposals, showings, texts
from corpus.agreement import Opinions
from corpus.annotation import Role
from corpus.segmentation import Segmentation
from corpus.sway import Response

Stage = Literal["not_started", "annotating", "to_validate", "gold"]
Rows = Sequence[Row]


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
    """For each number of corrections, how many finished annotations of a proposal made that many."""
    opinions: Sequence[Opinions]
    """Each is named by its essay's id."""
    responses: Sequence[Sequence[Response]]


@needs("leader")
def overview(database: Database, actor: Person, project_id: int) -> Overview:
    ours = essays.c.project_id == project_id
    who = (people.c.name, essays.c.id.label("essay_id"))
    summary = annotations.c["role", "finished", "seconds", "corrections", "boundaries", "proposal_id"]
    assisted = sa.exists().where(showings.c.annotation_id == annotations.c.id).label("assisted")
    with database.reading() as connection:
        names = dict(connection.execute(sa.select(essays.c.id, essay_name).where(ours)).all())
        assigned = connection.execute(
            sa.select(*who, assignments.c.role)
            .join_from(assignments, essays)
            .join_from(assignments, people)
            .where(ours)
        ).all()
        work = connection.execute(
            sa.select(*who, *summary, assisted, essays.c.sentence_count, essays.c.proposal_id.label("default_id"))
            .join_from(annotations, essays)
            .join_from(annotations, people)
            .where(ours, annotations.c.revision > 0)
        ).all()
        done = [row for row in work if row.finished and row.role == "annotator"]
        # Sway needs blind work to compare with. Without any, the proposals need not be read.
        any_blind = any(row.default_id and not row.assisted for row in done)
        proposed = _proposed(connection, project_id) if any_blind else {}

    opinions: defaultdict[int, dict[str, Segmentation]] = defaultdict(dict)
    responses = defaultdict(list)
    for row in done:
        opinions[row.essay_id][row.name] = own = Segmentation.of(row.sentence_count, row.boundaries)
        if proposal := proposed.get(row.proposal_id if row.assisted else row.default_id):
            responses[row.essay_id].append(Response(own, proposal, blind=not row.assisted))
    work, waiting = _live_and_waiting(work, assigned)
    return Overview(
        names=names,
        stages=_stages(names, work, waiting),
        efforts=_efforts(work, waiting),
        corrections=Counter(row.corrections for row in done if row.corrections is not None),
        opinions=[Opinions(str(essay_id), opinions[essay_id]) for essay_id in sorted(opinions)],
        responses=[responses[essay_id] for essay_id in sorted(responses)],
    )


def _proposed(connection: sa.Connection, project_id: int) -> dict[int, Segmentation]:
    """By id, the proposals that finished work rests on or was kept from, on today's sentences."""
    used = (
        sa.select(sa.func.coalesce(annotations.c.proposal_id, essays.c.proposal_id))
        .join_from(annotations, essays)
        .where(essays.c.project_id == project_id, annotations.c.finished)
    )
    query = (
        sa.select(proposals.c.id, proposals.c.segments, texts.c.starts, essays.c.split_changes)
        .join_from(proposals, essays, proposals.c.essay_id == essays.c.id)
        .join_from(essays, texts)
        .where(proposals.c.id.in_(used))
    )
    found = {}
    for proposal_id, segments, starts, changes in connection.execute(query):
        offsets = sorted(changed_starts(starts, dict(changes))) if changes else starts
        cuts = {segment[0] for segment in segments}
        found[proposal_id] = Segmentation.of(len(offsets), [n for n, offset in enumerate(offsets) if offset in cuts])
    return found


def _live_and_waiting(work: Rows, assigned: Rows) -> tuple[Rows, Rows]:
    """The work, less what was left unfinished and then given to someone else; and the assignments not begun."""
    tasks, staffed = {row[:3] for row in assigned}, {row[1:3] for row in assigned}
    begun = {row[:3] for row in work}
    live = [row for row in work if row.finished or row[:3] in tasks or row[1:3] not in staffed]
    return live, [row for row in assigned if row[:3] not in begun]


def _stages(essay_ids: Iterable[int], work: Rows, waiting: Rows) -> dict[int, Stage]:
    begun = {row.essay_id for row in work}
    gold = {row.essay_id for row in work if row.finished and row.role == "validator"}
    unfinished = [*waiting, *(row for row in work if not row.finished)]
    annotating = {row.essay_id for row in unfinished if row.role == "annotator"}

    def stage(essay_id: int) -> Stage:
        if essay_id not in begun:
            return "not_started"
        return "gold" if essay_id in gold else "annotating" if essay_id in annotating else "to_validate"

    return {essay_id: stage(essay_id) for essay_id in essay_ids}


def _efforts(work: Rows, waiting: Rows) -> list[Effort]:
    """Annotators come first, by name."""
    workers = sorted({(row.role, row.name) for row in (*work, *waiting)})
    efforts = {(role, name): Effort(name, role) for role, name in workers}
    for row in waiting:
        efforts[row.role, row.name].waiting += 1
    for row in work:
        effort = efforts[row.role, row.name]
        effort.finished += row.finished
        effort.in_progress += not row.finished
        if row.finished and row.seconds:
            effort.seconds.append(row.seconds)
    return list(efforts.values())
