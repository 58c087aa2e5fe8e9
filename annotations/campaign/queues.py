"""What each person has to do next."""

from dataclasses import dataclass

import sqlalchemy as sa

from segformer.annotations.editor.lifecycle import (
    HAS_ANNOTATION,
    HAS_GOLD,
    HAS_OUTDATED_GOLD,
    HAS_VALIDATOR,
    IS_READY,
    IS_SETTLED,
)
from segformer.annotations.editor.marks import State
from segformer.annotations.identity.access import assigned, involved, leads, needs
from segformer.annotations.identity.people import Person
from segformer.annotations.library.other_methods import by_disagreement
from segformer.annotations.library.projects import load_project
from segformer.annotations.storage.database import Database
from segformer.annotations.storage.tables import annotations, assignments, essay_name, essays, proposals
from segformer.corpus.values.annotation import Role


@dataclass(frozen=True, kw_only=True)
class Task:
    """One essay in one person's queue."""

    essay_id: int
    name: str
    sentence_count: int
    state: State
    finished: bool
    """A validation counts as finished while the essay has current gold, whoever made it."""
    ready: bool
    """False for a validation that lacks opinions, or whose annotators have not all finished."""
    outdated: bool
    """For a validation: an annotation that the gold was made from has changed since."""
    blind: bool
    returned_note: str | None

    @property
    def is_due(self) -> bool:
        """Whether there is something to do on it now."""
        return self.ready and not self.finished


@needs("member")
def list_queue(database: Database, actor: Person, project_id: int, role: Role = "annotator") -> tuple[Task, ...]:
    """The actor's essays in this role, finished ones too, in the project's queue order.

    While no essay is assigned, a leader's queue also has the essays that nobody else has finished. A leader validates
    the essays that have no other validator.
    """
    own = annotations.alias()
    task = assignments.alias()
    validates = role == "validator"
    is_correcting = sa.func.coalesce(own.c.is_copy & ~own.c.finished, False)
    finished = IS_SETTLED & ~is_correcting if validates else sa.func.coalesce(own.c.finished, False)
    query = (
        sa.select(
            essays.c.id.label("essay_id"),
            essay_name,
            essays.c.sentence_count,
            sa.func.coalesce(own.c.state, "not_looked_at").label("state"),
            finished.label("finished"),
            (IS_READY if validates else sa.true()).label("ready"),
            (HAS_OUTDATED_GOLD if validates else sa.false()).label("outdated"),
            sa.func.coalesce(task.c.blind, False).label("blind"),
            sa.case((~finished, task.c.returned_note)).label("returned_note"),
        )
        .select_from(essays)
        .outerjoin(own, (own.c.essay_id == essays.c.id) & (own.c.person_id == actor.id) & (own.c.role == role))
        .outerjoin(task, (task.c.essay_id == essays.c.id) & (task.c.person_id == actor.id))
        .where(essays.c.project_id == project_id)
    )
    with database.reading() as connection:
        mine: sa.ColumnElement[bool] = assigned(actor, assignments.c.role == role)
        if validates:
            mine &= ~involved(actor, "annotator")
        if leads(connection, actor, project_id):
            mine |= _falls_to_leader(connection, actor, project_id, role)
        project = load_project(connection, project_id)
        if project.queue_order == "least_certain":
            query = query.outerjoin(proposals, proposals.c.id == essays.c.proposal_id)
            query = query.order_by(sa.func.coalesce(proposals.c.uncertainty, -1).desc())
        rows = connection.execute(query.where(mine).order_by(essays.c.id))
        tasks = {row.essay_id: Task(**row._asdict()) for row in rows}
        if project.queue_order == "disagreement":
            order = by_disagreement(connection, project_id, tasks, None, project.proposal_defaults.versus)
            return tuple(tasks[essay_id] for essay_id in order)
        return tuple(tasks.values())


@needs("member")
def next_essay(
    database: Database, actor: Person, project_id: int, after: int | None = None, role: Role = "annotator"
) -> int | None:
    """The next essay to do after `after`, wrapping round to the start of the queue. Essays sent back come first."""
    tasks = list_queue(database, actor, project_id, role)
    position = next((index for index, task in enumerate(tasks) if task.essay_id == after), 0)
    to_do = (task for task in (*tasks[position:], *tasks[:position]) if task.is_due and task.essay_id != after)
    chosen = min(to_do, key=lambda task: task.returned_note is None, default=None)
    return None if chosen is None else chosen.essay_id


@needs("assignee")
def role_for(database: Database, actor: Person, essay_id: int) -> Role:
    """The role in which the actor opens this essay when the link does not give one."""
    validates = involved(actor, "validator") & ~involved(actor, "annotator")
    with database.reading() as connection:
        return "validator" if connection.scalar(sa.select(validates).where(essays.c.id == essay_id)) else "annotator"


def _falls_to_leader(connection: sa.Connection, actor: Person, project_id: int, role: Role) -> sa.ColumnElement[bool]:
    if role == "annotator":
        is_campaign = connection.scalar(sa.select(assignments).join(essays).filter_by(project_id=project_id).limit(1))
        is_finished = HAS_GOLD | HAS_ANNOTATION
        return sa.false() if is_campaign else ~involved(actor, "validator") & (involved(actor, role) | ~is_finished)
    orphan = (HAS_ANNOTATION | HAS_OUTDATED_GOLD) & ~IS_SETTLED & ~HAS_VALIDATOR
    return (orphan | involved(actor, "validator")) & ~involved(actor, "annotator")
