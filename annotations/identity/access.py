"""Who may do what. Every function that takes `(database, actor, ...)` declares its right with `needs`."""

import functools
import inspect
from collections.abc import Callable
from typing import Literal, ParamSpec, TypeVar

import sqlalchemy as sa

from segformer.annotations.errors import ForbiddenError, NotFoundError, SignedOutError
from segformer.annotations.identity.people import Person
from segformer.annotations.storage.database import Database
from segformer.annotations.storage.tables import (
    IMPORT_CLIENT,
    annotations,
    assignments,
    edits,
    essays,
    memberships,
    now,
    people,
    projects,
    tokens,
)
from segformer.corpus.values.annotation import Role

Right = Literal["person", "member", "assignee", "validator", "leader", "admin"]
"""Who has each right. An admin counts as a leader of every project.

- "person": any active person.
- "member": any member of the project.
- "assignee": a leader, or someone to whom the essay is assigned.
- "validator": a validator or a leader.
"""

_MAX_ID = 2**31 - 1
_REFUSALS: dict[Right, str] = {
    "member": "You are not a member of this project.",
    "assignee": "You are not a member of this project.",
    "validator": "Only this project's validators and leaders may do this.",
    "leader": "Only this project's leaders may do this.",
    "admin": "Only an admin may do this.",
}

# Built once, because every call runs these, and building a statement takes several times as long as running it.
_ROLES = (
    sa.select(people.c.is_admin, memberships.c.project_id, memberships.c.role)
    .outerjoin_from(people, memberships)
    .where(people.c.id == sa.bindparam("person_id"), ~people.c.is_disabled)
)
_ROLES_IN_SESSION = _ROLES.where(
    sa.exists().where(tokens.c.hash == sa.bindparam("session"), tokens.c.expires_at > sa.bindparam("now"))
)
_PROJECT_OF_ESSAY = sa.select(essays.c.project_id).where(essays.c.id == sa.bindparam("essay_id"))

P = ParamSpec("P")
T = TypeVar("T")


def needs(right: Right) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """A decorator that checks the actor's right before each call, in the project of `project_id` or `essay_id`.

    For "assignee", it also checks the argument `role`, if the function has one.
    """

    def decorate(function: Callable[P, T]) -> Callable[P, T]:
        signature = inspect.signature(function)
        if right not in ("person", "admin") and not {"project_id", "essay_id"} & signature.parameters.keys():
            raise TypeError(f"{function.__name__} needs a project_id or an essay_id to check the right {right!r} on.")

        @functools.wraps(function)
        def checked(*args: P.args, **kwargs: P.kwargs) -> T:
            call = signature.bind(*args, **kwargs)
            call.apply_defaults()
            project_id, essay_id, role = map(call.arguments.get, ("project_id", "essay_id", "role"))
            with call.arguments["database"].reading() as connection:
                require(connection, call.arguments["actor"], right, project_id, essay_id, role)
            return function(*args, **kwargs)

        checked.right = right  # type: ignore[attr-defined]
        return checked

    return decorate


@needs("person")
def rights_of(database: Database, actor: Person, project_id: int | None = None) -> frozenset[Right]:
    """The actor's rights in this project, or in any project if none is given. Pages use it to choose what to show."""
    with database.reading() as connection:
        return _rights(roles_of(connection, actor, project_id))


def require(
    connection: sa.Connection,
    actor: Person,
    right: Right,
    project_id: int | None = None,
    essay_id: int | None = None,
    role: Role | None = None,
) -> None:
    project_id = _project_of(connection, project_id, essay_id)
    if project_id is None and right not in ("person", "admin"):
        raise NotFoundError("No project was named.")
    roles = roles_of(connection, actor, project_id)
    if right not in _rights(roles):
        raise ForbiddenError(_REFUSALS[right])
    if right == "assignee":
        _check_assignment(connection, actor, roles, essay_id, role)


def roles_of(connection: sa.Connection, actor: Person, project_id: int | None) -> set[str]:
    """The actor's roles in this project, or in any. Raises if their account is disabled or their session has ended."""
    if actor.is_local:
        return {"admin", "leader"}
    values = {"person_id": actor.id, "session": actor.session, "now": now()}
    rows = connection.execute(_ROLES if actor.session is None else _ROLES_IN_SESSION, values).all()
    if not rows:
        raise SignedOutError("You are signed out, or your account is disabled.")
    roles = {row.role for row in rows if row.role and project_id in (None, row.project_id)}
    return roles | {"admin", "leader"} if rows[0].is_admin else roles


def leads(connection: sa.Connection, actor: Person, project_id: int) -> bool:
    return "leader" in roles_of(connection, actor, project_id)


def assigned(actor: Person, *conditions: sa.ColumnElement[bool]) -> sa.Exists:
    """The condition that an essay is assigned to the actor, in a role that they still hold."""
    return (
        sa.exists()
        .where(assignments.c.essay_id == essays.c.id, assignments.c.person_id == actor.id, *conditions)
        .where(memberships.c.project_id == essays.c.project_id, memberships.c.person_id == actor.id)
        .where(memberships.c.role == assignments.c.role)
        .correlate(essays)
    )


def may_open(actor: Person, role: Role | None = None) -> sa.ColumnElement[bool]:
    """The condition under which a member who is no leader may open an essay.

    It is assigned to them, or has work imported under their name, in a role that they still hold.
    """
    own = annotations.alias()
    has_imported_work = (
        sa.exists()
        .where(own.c.essay_id == essays.c.id, own.c.person_id == actor.id, own.c.role == role if role else sa.true())
        .where(edits.c.annotation_id == own.c.id, edits.c.client == IMPORT_CLIENT)
        .where(memberships.c.project_id == essays.c.project_id, memberships.c.person_id == actor.id)
        .where(memberships.c.role == own.c.role)
        .correlate(essays)
    )
    return assigned(actor, assignments.c.role == role if role else sa.true()) | has_imported_work


def involved(actor: Person, role: Role) -> sa.ColumnElement[bool]:
    """The condition that the actor has started an essay in this role, or is assigned to it."""
    own = annotations.alias()
    begun = sa.exists().where(
        own.c.essay_id == essays.c.id, own.c.person_id == actor.id, own.c.role == role, own.c.revision > 0
    )
    return begun.correlate(essays) | assigned(actor, assignments.c.role == role)


def has_finished() -> sa.Exists:
    """The condition that an assignment's person has finished their work on it."""
    own = annotations.alias()
    same = (own.c[name] == assignments.c[name] for name in ("essay_id", "person_id", "role"))
    return sa.exists().where(*same, own.c.finished).correlate(assignments)


def _rights(roles: set[str]) -> frozenset[Right]:
    held: dict[Right, bool] = {
        "person": True,
        "member": bool(roles),
        "assignee": bool(roles),
        "validator": bool(roles & {"validator", "leader"}),
        "leader": "leader" in roles,
        "admin": "admin" in roles,
    }
    return frozenset(right for right, is_held in held.items() if is_held)


def _project_of(connection: sa.Connection, project_id: int | None, essay_id: int | None) -> int | None:
    if essay_id is not None:
        found = connection.scalar(_PROJECT_OF_ESSAY, {"essay_id": essay_id}) if 0 < essay_id <= _MAX_ID else None
        if found is None or project_id not in (None, found):
            raise NotFoundError(f"There is no essay {essay_id}: it may have been deleted.")
        return found
    query = sa.select(projects.c.id).where(projects.c.id == project_id)
    if project_id is not None and not (0 < project_id <= _MAX_ID and connection.scalar(query)):
        raise NotFoundError(f"There is no project {project_id}: it may have been deleted.")
    return project_id


def _check_assignment(
    connection: sa.Connection, actor: Person, roles: set[str], essay_id: int | None, role: Role | None
) -> None:
    if role not in (None, "annotator", "validator"):
        raise ForbiddenError("One works on an essay as its annotator or as its validator.")
    if "leader" not in roles and not connection.scalar(_is_assigned(actor.id, role), {"essay_id": essay_id}):
        raise ForbiddenError(f"This essay is not assigned to you{f' as its {role}' if role else ''}.")


@functools.lru_cache(maxsize=512)
def _is_assigned(person_id: int, role: Role | None) -> sa.Select[bool]:
    mine = may_open(Person(person_id, ""), role)
    return sa.select(mine).select_from(essays).where(essays.c.id == sa.bindparam("essay_id"))
