"""An essay's stage, and who may see what of it. All other code asks this module instead of deriving them.

    not started -> annotating -> annotated -> to validate -> gold -> outdated
                       ^_____________ sent back _____________|

The conditions are SQL on the row of `essays` in the query that uses them, so that a list of thousands of essays
and the editor of one get the same answer. `gold.py` has the functions that change the gold.
"""

import hashlib
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import sqlalchemy as sa

from segformer.annotations.identity.access import assigned, has_finished, involved
from segformer.annotations.identity.people import Person
from segformer.annotations.storage.tables import (
    Query,
    annotations,
    assignments,
    essays,
    gold_sources,
    golds,
    memberships,
    people,
    projects,
    showings,
    sightings,
)
from segformer.corpus.counting import counted
from segformer.corpus.values.annotation import Role

Stage = Literal["not_started", "annotating", "annotated", "to_validate", "gold", "outdated"]
"""An "annotated" essay has too few opinions for gold, and no annotator is still working on it."""
Condition = sa.ColumnElement[bool]

# Gold

_GOLD = (golds.c.essay_id == essays.c.id, golds.c.standing)
_source = annotations.alias("source")
GOLD_IS_OUTDATED = golds.c.came_outdated | sa.exists().where(
    gold_sources.c.gold_id == golds.c.id,
    gold_sources.c.annotation_id == _source.c.id,
    gold_sources.c.revision != _source.c.revision,
).correlate(golds)
"""A condition on `golds`: an annotation that the gold was made from has changed since. See `recheck_gold`."""
HAS_GOLD = sa.exists().where(*_GOLD).correlate(essays)
HAS_OUTDATED_GOLD = sa.exists().where(*_GOLD, GOLD_IS_OUTDATED).correlate(essays)
IS_SETTLED = sa.exists().where(*_GOLD, ~GOLD_IS_OUTDATED).correlate(essays)

# Opinions

_WORK = annotations.c.essay_id == essays.c.id
_TASK = assignments.c.essay_id == essays.c.id
IS_FINISHED_ANNOTATION = annotations.c.finished & (annotations.c.role == "annotator")
IS_OPINION = IS_FINISHED_ANNOTATION & ~annotations.c.is_copy
"""A condition on `annotations`: a finished annotation that did not start as a copy of somebody else's work."""
IS_BEGUN = sa.exists().where(_WORK, annotations.c.revision > 0).correlate(essays)
HAS_ANNOTATION = sa.exists().where(_WORK, IS_FINISHED_ANNOTATION).correlate(essays)

_holder = people.alias("holder")
_own = annotations.alias("own_work")
# An import can give a validator an annotation of the essay, and nobody validates their own work.
_HAS_ANNOTATED = (
    sa.exists()
    .where(
        _own.c.essay_id == assignments.c.essay_id,
        _own.c.person_id == assignments.c.person_id,
        _own.c.role == "annotator",
        _own.c.revision > 0,
    )
    .correlate(assignments)
)
IS_HELD = (
    sa.exists()
    .where(memberships.c.project_id == essays.c.project_id, memberships.c.person_id == assignments.c.person_id)
    .where(memberships.c.role == assignments.c.role, _holder.c.id == memberships.c.person_id, ~_holder.c.is_disabled)
    .correlate(essays, assignments)
) & ((assignments.c.role == "annotator") | ~_HAS_ANNOTATED)
"""A condition on `assignments` and `essays`: the assignee is active, has the role, and may work on the essay."""
IS_DONE = sa.case((assignments.c.role == "validator", IS_SETTLED), else_=has_finished())
"""A condition on `assignments` and `essays`. A validation is done while there is current gold, whoever made it."""
HAS_VALIDATOR = sa.exists().where(_TASK, assignments.c.role == "validator", IS_HELD).correlate(essays)
_IS_AWAITED = (assignments.c.role == "annotator") & ~has_finished() & IS_HELD
_AWAITS_ANNOTATOR = sa.exists().where(_TASK, _IS_AWAITED).correlate(essays)

_has_team = sa.exists().where(memberships.c.project_id == essays.c.project_id, memberships.c.role != "leader")
_IN_CAMPAIGN = _has_team.correlate(essays) | sa.exists().where(_TASK).correlate(essays)
_OPINIONS = sa.select(sa.func.count()).where(_WORK, IS_OPINION).correlate(essays).scalar_subquery()
_ASKED = sa.select(projects.c.annotators_per_essay).where(projects.c.id == essays.c.project_id).correlate(essays)
_SOURCES = sa.select(sa.func.count()).where(*_GOLD, gold_sources.c.gold_id == golds.c.id).correlate(essays)
_asked, _sources = _ASKED.scalar_subquery(), _SOURCES.scalar_subquery()
# If a leader or an import already made gold from fewer opinions, that many are enough to make it again.
_NEEDED = sa.case((~_IN_CAMPAIGN, 0), (HAS_GOLD & (_sources < _asked), _sources), else_=_asked)
IS_READY = (HAS_ANNOTATION | HAS_GOLD) & (_OPINIONS >= _NEEDED) & ~_AWAITS_ANNOTATOR

STAGE = sa.case(
    (HAS_GOLD, sa.case((HAS_OUTDATED_GOLD, "outdated"), else_="gold")),
    (~IS_BEGUN, "not_started"),
    (_AWAITS_ANNOTATOR | ~HAS_ANNOTATION, "annotating"),
    (_OPINIONS >= _NEEDED, "to_validate"),
    else_="annotated",
)


def is_stalled(leader: Person) -> Condition:
    """The condition that an essay in a campaign lacks gold, and neither the team nor this leader can work on it next.

    It waits for the leader to assign an annotator or a validator.
    """
    other = essays.alias("other")
    has_assignments = essays.c.project_id.in_(
        sa.select(other.c.project_id).join_from(assignments, other).correlate(None)
    )
    can_be_validated = IS_READY & (HAS_VALIDATOR | ~involved(leader, "annotator"))
    return (_IN_CAMPAIGN | has_assignments) & ~IS_SETTLED & ~_AWAITS_ANNOTATOR & ~can_be_validated


# Blindness

IS_BLIND = sa.exists().where(_TASK, assignments.c.blind).correlate(essays) & ~HAS_GOLD
"""The condition that an essay is assigned blind to somebody, and has no gold yet."""
SEEN = sa.union(
    sa.select(sightings.c.essay_id, sightings.c.person_id),
    sa.select(annotations.c.essay_id, annotations.c.person_id).join(showings),
).subquery("seen")
"""Who has been shown a method's boundaries for which essay."""
_was_assigned_blind = sa.exists().where(
    assignments.c.essay_id == sightings.c.essay_id,
    assignments.c.person_id == sightings.c.person_id,
    assignments.c.blind,
)
SAW_METHOD_FIRST = (
    sa.exists()
    .where(sightings.c.essay_id == annotations.c.essay_id, sightings.c.person_id == annotations.c.person_id)
    # If the time is unknown: somebody who was assigned the essay blind saw nothing until it had gold.
    .where(sa.func.coalesce(sightings.c.seen_at <= annotations.c.changed_at, ~_was_assigned_blind.correlate(sightings)))
    .correlate(annotations)
)
"""A condition on `annotations`: before their last edit, the author saw a method's boundaries, as in judging."""
WAS_BLIND = (
    ~sa.exists().where(showings.c.annotation_id == annotations.c.id).correlate(annotations)
    & ~SAW_METHOD_FIRST
    & sa.exists()
    .where(assignments.c.essay_id == annotations.c.essay_id, assignments.c.person_id == annotations.c.person_id)
    .where(assignments.c.blind)
    .correlate(annotations)
)
"""A condition on `annotations`: it was assigned blind, and its author saw no method's boundaries."""


def blind_for(person: Person) -> Condition:
    """The condition that the editor, Compare and judging hide methods' boundaries for an essay from this person.

    It also holds for people who are not assigned to a blind essay, since they may be asked to work on it later.
    """
    own = sa.select(assignments.c.blind).where(_TASK, assignments.c.person_id == person.id).correlate(essays)
    return IS_BLIND & sa.func.coalesce(own.scalar_subquery(), ~_has_seen(person))


def works_blind(person: Person) -> Condition:
    """The condition that the person annotates or validates a blind essay.

    Exports and the API hide its proposals too.
    """
    return blind_for(person) & (involved(person, "annotator") | involved(person, "validator"))


def note_sighting(connection: sa.Connection, essay_id: int, person_id: int) -> None:
    """Records that the person saw a method's boundaries outside the editor. The caller holds the essay's lock."""
    row = {"essay_id": essay_id, "person_id": person_id}
    if not connection.execute(sa.select(sightings).filter_by(**row)).first():
        connection.execute(sa.insert(sightings), row)


def _has_seen(person: Person) -> Condition:
    outside = sa.exists().where(sightings.c.essay_id == essays.c.id, sightings.c.person_id == person.id)
    inside = sa.exists().where(
        _WORK, annotations.c.person_id == person.id, showings.c.annotation_id == annotations.c.id
    )
    return outside.correlate(essays) | inside.correlate(essays)


# Which annotation opens


def oversees(person: Person, is_leader: bool) -> Condition:
    """The condition that the person may see others' work on an essay: they lead, and need not annotate it."""
    return ~assigned(person, assignments.c.role == "annotator") if is_leader else sa.false()


def opening_work(person: Person, is_leader: bool, role: Role | None = None) -> sa.ScalarSelect[int]:
    """The id of the annotation that the editor and the library show this person. Null if they get the proposal.

    That is the person's own, else the gold, else the latest finished annotation, as far as they may see those. A gold
    of theirs that was replaced does not count as their own.
    """
    work = annotations.alias("opening")
    is_gold = sa.exists().where(golds.c.annotation_id == work.c.id, golds.c.standing).correlate(work)
    is_replaced = work.c.finished & (work.c.role == "validator") & HAS_GOLD & ~is_gold
    is_own = (work.c.person_id == person.id) & (work.c.role == role if role else sa.true())
    validates = sa.true() if role == "validator" else assigned(person, assignments.c.role == "validator")
    is_annotation = work.c.finished & (work.c.role == "annotator") & (work.c.proposal_id.is_(None) | ~blind_for(person))
    may_see = (validates & is_gold) | (oversees(person, is_leader) & (is_gold | (~validates & is_annotation)))
    return (
        sa.select(work.c.id)
        .where(work.c.essay_id == essays.c.id, work.c.revision > 0, ~is_replaced, is_own | may_see)
        .order_by(is_own.desc(), is_gold.desc(), sa.func.coalesce(work.c.finished_at, "").desc(), work.c.id.desc())
        .limit(1)
        .correlate(essays)
        .scalar_subquery()
    )


# One essay


@dataclass(frozen=True)
class Gold:
    id: int
    annotation_id: int
    author: Person
    is_outdated: bool


@dataclass(frozen=True, kw_only=True)
class EssayState:
    """The state of one essay's annotation and validation."""

    gold: Gold | None
    had_gold: bool
    """Whether it has a history of golds, with or without a current one."""
    opinions: tuple[tuple[int, int], ...]
    """The id and the revision of each finished annotation."""
    needed: int
    """How many opinions its gold needs."""
    awaited: tuple[str, ...]
    """The names of the assigned annotators who have not finished."""

    @property
    def shortage(self) -> str | None:
        """A message if there are too few opinions for gold. A leader can override it."""
        if len(self.opinions) >= self.needed:
            return None
        return f"Gold needs {counted(self.needed, 'finished opinion')}, and this essay has {len(self.opinions)}."

    @property
    def basis(self) -> str:
        """A hash of the current opinions, so that a request can say which ones the validator saw."""
        return hashlib.sha256(repr(self.opinions).encode()).hexdigest()[:16]


_THIS = essays.c.id == sa.bindparam("essay_id")
_GOLD_OF = (
    sa.select(golds.c.id, golds.c.annotation_id, people.c.id, people.c.name, GOLD_IS_OUTDATED)
    .select_from(golds.join(annotations).join(people, people.c.id == annotations.c.person_id))
    .where(golds.c.essay_id == sa.bindparam("essay_id"), golds.c.standing)
)
_OPINIONS_OF = sa.select(annotations.c.id, annotations.c.revision).join(essays).where(_THIS, IS_OPINION)
_FACTS_OF = sa.select(_NEEDED, sa.exists().where(golds.c.essay_id == essays.c.id)).select_from(essays).where(_THIS)
_AWAITED_BY = sa.select(people.c.name).select_from(assignments.join(essays).join(people)).where(_THIS, _IS_AWAITED)


def gold_of(connection: sa.Connection, essay_id: int) -> Gold | None:
    row = connection.execute(_GOLD_OF, {"essay_id": essay_id}).first()
    return row and Gold(row[0], row[1], Person(row[2], row[3]), bool(row[4]))


def essay_state(connection: sa.Connection, essay_id: int) -> EssayState:
    this = {"essay_id": essay_id}
    needed, had_gold = connection.execute(_FACTS_OF, this).one()
    return EssayState(
        had_gold=bool(had_gold),
        gold=gold_of(connection, essay_id),
        opinions=tuple(sorted(row[:] for row in connection.execute(_OPINIONS_OF, this))),
        needed=needed,
        awaited=tuple(sorted(connection.scalars(_AWAITED_BY, this))),
    )


@dataclass(frozen=True, kw_only=True)
class Involvement:
    """One person's relation to one essay."""

    blind: bool
    """Blind work stays blind in the editor after the essay has gold, since it may still be sent back."""
    annotates: bool
    validates: bool
    opening_id: int | None

    def bar(self, role: Role) -> str | None:
        """Why the person cannot work on the essay in this role, or None if they can."""
        if role == "validator" and self.annotates:
            return "You annotate this essay, and nobody validates their own work."
        if role == "annotator" and self.validates and not self.annotates:
            return "You validate this essay, so you cannot annotate it too."
        return None


def involvement_of(
    connection: sa.Connection, person: Person, essay_id: int, role: Role | None = None, *, is_leader: bool = False
) -> Involvement:
    row = connection.execute(_involvement_query(person.id, is_leader, role), {"essay_id": essay_id}).one()
    return Involvement(blind=bool(row[0]), annotates=bool(row[1]), validates=bool(row[2]), opening_id=row[3])


@lru_cache(maxsize=512)
def _involvement_query(person_id: int, is_leader: bool, role: Role | None) -> Query:
    """Cached, because every save runs it, and building the statement takes many times as long as running it."""
    person = Person(person_id, "")
    blind = blind_for(person) | assigned(person, assignments.c.blind)
    facts = blind, involved(person, "annotator"), involved(person, "validator")
    return sa.select(*facts, opening_work(person, is_leader, role)).select_from(essays).where(_THIS)
