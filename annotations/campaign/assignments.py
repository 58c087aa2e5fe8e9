"""Assigning a project's essays, reassigning them, and each person's progress."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from segformer.annotations.campaign.balancing import Balance, Staffing
from segformer.annotations.editor.lifecycle import HAS_GOLD, IS_DONE, IS_HELD, IS_OPINION, IS_SETTLED, SEEN
from segformer.annotations.identity.access import needs
from segformer.annotations.identity.people import Person
from segformer.annotations.library.projects import load_project, lock_project
from segformer.annotations.library.selection import GONE, Outcome
from segformer.annotations.storage.database import Database
from segformer.annotations.storage.tables import annotations, assignments, essays, memberships, people, round_essays
from segformer.corpus.errors import InputError
from segformer.corpus.values.annotation import Role


@dataclass(frozen=True)
class Plan:
    """What `assign_essays` assigns, and what it cannot for lack of people."""

    annotations: int
    validations: int
    short_of_annotators: int
    """Essays that are left with fewer annotators than the project asks for."""
    without_validator: int
    blind_essays: int = 0
    blind_lacking: int = 0
    """How far the number of blind essays falls short of the project's blind share."""


@dataclass(frozen=True, kw_only=True)
class Progress:
    """One person's assignments in one role."""

    person: Person
    role: Role
    assigned: int
    finished: int
    in_progress: int
    blind: int
    sentences: int
    seconds: float


@needs("leader")
def assign_essays(database: Database, actor: Person, project_id: int) -> Plan:
    """Gives each essay without current gold the annotators and validator that it lacks. No assignment is removed."""
    with database.writing() as connection:
        lock_project(connection, project_id)
        plan, rows = _plan(connection, project_id)
        if rows:
            connection.execute(sa.insert(assignments), rows)
    return plan


@needs("leader")
def assign_selection(
    database: Database,
    actor: Person,
    project_id: int,
    essay_ids: Iterable[int],
    *,
    to: int | None = None,
    role: Role = "annotator",
) -> Outcome:
    """Assigns these essays to the person `to` in this role, or without `to` distributes them like `assign_essays`."""
    with database.writing() as connection:
        lock_project(connection, project_id)
        if to is not None and to not in _active(connection, project_id, role):
            raise InputError(f"This person is not an active {role} of the project.")
        wanted = set(essay_ids)
        planner = _Planner(connection, project_id, wanted)
        reasons: dict[int, str | None] = {
            each: "with gold" if each in planner.staff else GONE for each in sorted(wanted)
        }
        for essay in planner.unsettled:
            reasons[essay.essay_id] = planner.fill(essay) if to is None else planner.give(essay, role, to)
        if planner.rows:
            connection.execute(sa.insert(assignments), planner.rows)
    return Outcome.of(reasons)


@needs("leader")
def preview_assignment(database: Database, actor: Person, project_id: int) -> Plan:
    with database.reading() as connection:
        return _plan(connection, project_id)[0]


@needs("leader")
def reassign(
    database: Database,
    actor: Person,
    project_id: int,
    person_id: int,
    role: Role = "annotator",
    *,
    to: int | None = None,
    limit: int | None = None,
) -> int:
    """Moves a person's unfinished essays to the person `to`, or evenly to the others, and returns how many moved.

    Essays that they have not started move first. An essay that nobody else can take stays, and work already done on one
    is kept.
    """
    with database.writing() as connection:
        lock_project(connection, project_id)
        takers = [each for each in _active(connection, project_id, role) if each != person_id and to in (None, each)]
        if not takers:
            raise InputError(f"There is no other active {role} in this project to take the essays.")
        staff = _staff(connection, project_id)
        balance = Balance(staff.values())
        theirs = (assignments.c.person_id == person_id) & (assignments.c.role == role)
        unfinished = set(connection.scalars(sa.select(assignments.c.essay_id).join(essays).where(theirs, ~IS_DONE)))
        movable = [staff[each] for each in unfinished if each in staff and staff[each].free(takers, role)]
        movable.sort(key=lambda essay: (person_id in essay.begun[role], -essay.essay_id))
        for essay in movable[:limit]:
            essay.people[role].discard(person_id)
            taker = balance.add_one(essay, role, takers)
            blind = essay.blind and taker not in essay.informed
            connection.execute(
                sa.update(assignments).where(theirs, assignments.c.essay_id == essay.essay_id),
                {"person_id": taker, "blind": blind, "returned_note": None},
            )
    return len(movable[:limit])


@needs("leader")
def withdraw_unopened(database: Database, actor: Person, project_id: int) -> int:
    """Unassigns the essays that no assignee has opened, so that they can be assigned again under new settings."""
    other = assignments.alias()
    opened = sa.exists().where(other.c.essay_id == essays.c.id, annotations.c.essay_id == other.c.essay_id)
    opened = opened.where(annotations.c.person_id == other.c.person_id)
    unopened = sa.select(essays.c.id).where(essays.c.project_id == project_id, ~opened)
    with database.writing() as connection:
        lock_project(connection, project_id)
        return connection.execute(sa.delete(assignments).where(assignments.c.essay_id.in_(unopened))).rowcount


@needs("leader")
def list_progress(database: Database, actor: Person, project_id: int) -> tuple[Progress, ...]:
    """Each person's progress, annotators first. Working time is the time between edits, with long pauses capped."""
    count = sa.func.count
    work = [annotations.c[name] == assignments.c[name] for name in ("essay_id", "person_id", "role")]
    query = (
        sa.select(
            people.c.id,
            people.c.name,
            assignments.c.role,
            count().label("assigned"),
            count().filter(IS_DONE).label("finished"),
            count().filter(annotations.c.state == "in_progress", ~IS_DONE).label("in_progress"),
            count().filter(assignments.c.blind).label("blind"),
            sa.func.sum(essays.c.sentence_count).label("sentences"),
            sa.func.coalesce(sa.func.sum(annotations.c.seconds), 0.0).label("seconds"),
        )
        .select_from(assignments.join(people).join(essays).outerjoin(annotations, sa.and_(*work)))
        .where(essays.c.project_id == project_id)
        .group_by(people.c.id, people.c.name, assignments.c.role)
        .order_by(assignments.c.role, people.c.name)
    )
    with database.reading() as connection:
        rows = [row._asdict() for row in connection.execute(query)]
    return tuple(Progress(person=Person(row.pop("id"), row.pop("name")), **row) for row in rows)


def _plan(connection: sa.Connection, project_id: int) -> tuple[Plan, list[dict[str, Any]]]:
    planner = _Planner(connection, project_id)
    for essay in planner.unsettled:
        planner.fill(essay)
    validations = sum(row["role"] == "validator" for row in planner.rows)
    short = sum(len(essay.people["annotator"]) < planner.opinions for essay in planner.unsettled)
    unvalidated = sum(not essay.people["validator"] for essay in planner.unsettled)
    blind = {row["essay_id"] for row in planner.rows if row["blind"]}
    return Plan(
        len(planner.rows) - validations, validations, short, unvalidated, len(blind), planner.lacking
    ), planner.rows


class _Planner:
    """Collects new rows of `assignments` for the project's essays, or for those in `only`.

    `fill` and `give` return None if they added a row, and otherwise the reason why not.
    """

    def __init__(self, connection: sa.Connection, project_id: int, only: set[int] | None = None) -> None:
        project = load_project(connection, project_id)
        self.opinions = project.annotators_per_essay
        self.staff = _staff(connection, project_id)
        self.rows: list[dict[str, Any]] = []
        to_assign = self.staff.keys() if only is None else only
        ids = sa.select(essays.c.id).filter_by(project_id=project_id)
        settled = set(connection.scalars(ids.where(IS_SETTLED)))
        cannot_be_blind = set(
            connection.scalars(ids.where(HAS_GOLD | essays.c.id.in_(sa.select(round_essays.c.essay_id))))
        )
        # The blind share is a share of the assigned essays. As a share of all, it would make a small first batch blind.
        given_out = [essay for essay in self.staff.values() if essay.essay_id in to_assign or not essay.is_fresh]
        self.lacking = _draw_blind(given_out, project.blind_share, cannot_be_blind, seed=project_id)
        # Assign blind essays as a group, so that everybody gets some. Long essays go first, so short ones even the
        # load.
        self.unsettled = [essay for essay in given_out if essay.essay_id in to_assign and essay.essay_id not in settled]
        self.unsettled.sort(key=lambda essay: (not essay.blind, -essay.sentence_count))
        self._team = [_active(connection, project_id, role) for role in ("annotator", "validator")]
        self._balance = Balance(self.staff.values())

    def fill(self, essay: Staffing) -> str | None:
        added = self._balance.fill(essay, self.opinions, *self._team)
        for role, person in added:
            self._add(essay, role, person)
        if added:
            return None
        is_full = essay.people["validator"] and len(essay.people["annotator"]) >= self.opinions
        return "fully assigned already" if is_full else "for which nobody else is free"

    def give(self, essay: Staffing, role: Role, person: int) -> str | None:
        if person in essay.people[role]:
            return "theirs already"
        if not essay.free([person], role):
            return "on which they have another role, or have seen others' work"
        if role == "validator" and essay.people[role]:
            return "with another validator"
        if essay.blind and person in essay.informed:
            return "blind, whose proposal they have seen"
        self._add(essay, role, person)
        return None

    def _add(self, essay: Staffing, role: Role, person: int) -> None:
        blind = essay.blind and person not in essay.informed
        self.rows.append({"essay_id": essay.essay_id, "person_id": person, "role": role, "blind": blind})


def _draw_blind(staff: Sequence[Staffing], share: float, cannot_be_blind: set[int], seed: int) -> int:
    """Marks random essays as blind until they reach `share`, and returns how many are still missing.

    A share above zero means at least one essay. An essay is blind for all its annotators, since one who saw the
    proposal would carry it into the gold.
    """
    wanted = max(1, round(share * len(staff))) if share and staff else 0
    missing = max(0, wanted - sum(essay.blind for essay in staff))
    candidates = [
        essay for essay in staff if essay.is_fresh and essay.essay_id not in cannot_be_blind and not essay.informed
    ]
    for essay in random.Random(seed).sample(candidates, min(missing, len(candidates))):
        essay.blind = True
    return max(0, missing - len(candidates))


def _staff(connection: sa.Connection, project_id: int) -> dict[int, Staffing]:
    """Who works on each essay. A finished annotation fills an annotator's place even without an assignment."""
    in_project = essays.c.project_id == project_id
    sizes = connection.execute(sa.select(essays.c.id, essays.c.sentence_count).where(in_project).order_by(essays.c.id))
    staff = {essay_id: Staffing(essay_id, sentence_count) for essay_id, sentence_count in sizes}
    for row in connection.execute(sa.select(assignments, IS_HELD.label("is_held")).join(essays).where(in_project)):
        essay = staff[row.essay_id]
        (essay.people[row.role] if row.is_held else essay.barred).add(row.person_id)
        essay.blind |= row.blind
    work = sa.select(*annotations.c["essay_id", "person_id", "role", "is_copy"], IS_OPINION.label("is_opinion"))
    # Merely opening an essay as its validator shows the annotators' work.
    has_begun = (annotations.c.revision > 0) | (annotations.c.role == "validator")
    for row in connection.execute(work.join(essays).where(in_project, has_begun)):
        essay = staff[row.essay_id]
        essay.begun[row.role].add(row.person_id)
        if row.is_opinion:
            essay.people["annotator"].add(row.person_id)
        elif row.is_copy and row.role == "annotator":
            essay.barred.add(row.person_id)
    seen = sa.select(SEEN).join(essays, essays.c.id == SEEN.c.essay_id).where(in_project)
    for essay_id, person_id in connection.execute(seen):
        staff[essay_id].informed.add(person_id)
    return staff


def _active(connection: sa.Connection, project_id: int, role: Role) -> Sequence[int]:
    query = sa.select(people.c.id).join(memberships).filter_by(project_id=project_id, role=role)
    return connection.scalars(query.where(~people.c.is_disabled).order_by(people.c.id)).all()
