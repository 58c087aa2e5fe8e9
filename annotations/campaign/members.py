"""Who belongs to a project, and in which roles."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Literal, get_args

import sqlalchemy as sa

from segformer.annotations.editor.validation import cancel_sending_back
from segformer.annotations.errors import ForbiddenError, NotFoundError, require_unchanged
from segformer.annotations.identity import tokens
from segformer.annotations.identity.access import has_finished, leads, needs
from segformer.annotations.identity.accounts import (
    Account,
    account_of,
    accounts_query,
    any_account,
    new_invitation,
    store_disabled,
)
from segformer.annotations.identity.people import Person, checked_name, note_access_change, person_id_for
from segformer.annotations.storage import tables
from segformer.annotations.storage.database import Database
from segformer.annotations.storage.tables import assignments, essays, memberships, people
from segformer.corpus.errors import InputError

ProjectRole = Literal["annotator", "validator", "leader"]
ROLES: tuple[ProjectRole, ...] = get_args(ProjectRole)


@dataclass(frozen=True)
class Member:
    account: Account
    roles: tuple[ProjectRole, ...]


@needs("leader")
def list_members(database: Database, actor: Person, project_id: int) -> tuple[Member, ...]:
    with database.reading() as connection:
        held = defaultdict(set)
        for row in connection.execute(sa.select(memberships).filter_by(project_id=project_id)):
            held[row.person_id].add(row.role)
        rows = connection.execute(accounts_query().where(people.c.id.in_(held)))
        return tuple(Member(account_of(row), tuple(role for role in ROLES if role in held[row.id])) for row in rows)


@needs("leader")
def add_members(
    database: Database, actor: Person, project_id: int, names: Iterable[str], role: ProjectRole
) -> dict[str, str]:
    """Gives these people the role, and returns an invitation's token for each name that has no account or link yet."""
    invitations = {}
    with database.writing() as connection:
        if not any_account(connection):
            raise InputError("Create your own account first: once anybody has one, everybody must sign in.")
        for name in names:
            person_id = person_id_for(connection, checked_name(name, "person"))
            _grant(connection, project_id, person_id, [role])
            person = connection.execute(accounts_query().where(people.c.id == person_id)).one()
            if person.status == "no account" and _may_invite(connection, actor, person_id):
                invitations[person.name] = new_invitation(connection, person_id)
    return invitations


@needs("leader")
def invite_member(database: Database, actor: Person, project_id: int, person_id: int) -> str:
    """Returns a new invitation token for a member who has no password yet. Only an admin can reset a password."""
    with database.writing() as connection:
        _require_member(connection, project_id, person_id)
        if not _may_invite(connection, actor, person_id):
            raise ForbiddenError("Only an admin can make a link for this person.")
        return new_invitation(connection, person_id)


@needs("leader")
def set_roles(
    database: Database,
    actor: Person,
    project_id: int,
    person_id: int,
    roles: Collection[ProjectRole],
    *,
    seen: Collection[ProjectRole] | None = None,
) -> None:
    """Replaces a member's roles. With no roles, they leave the project.

    Their work stays, and their unfinished essays in a role that they lose are unassigned. `seen` is the roles that the
    form showed: if those have changed since, nothing is saved.
    """
    with database.writing() as connection:
        _require_member(connection, project_id, person_id)
        if seen is not None:
            held = sa.select(memberships.c.role).filter_by(project_id=project_id, person_id=person_id)
            require_unchanged(set(connection.scalars(held)), set(seen))
        connection.execute(sa.delete(memberships).filter_by(project_id=project_id, person_id=person_id))
        _grant(connection, project_id, person_id, roles)
        if not leads(connection, actor, project_id):
            raise InputError("You cannot give up leading yourself: ask another leader or an admin.")
        in_project = assignments.c.essay_id.in_(sa.select(essays.c.id).filter_by(project_id=project_id))
        release_essays(connection, person_id, in_project, assignments.c.role.not_in(roles))
        if not connection.execute(sa.select(memberships).filter_by(person_id=person_id)).first():
            _end_invitation(connection, person_id)


@needs("admin")
def set_disabled(database: Database, actor: Person, person_id: int, disabled: bool) -> None:
    """A disabled person is signed out at once. Their work stays, and their unfinished essays can be assigned anew."""
    with database.writing() as connection:
        store_disabled(connection, person_id, disabled)
        if disabled:
            release_essays(connection, person_id)


def release_essays(connection: sa.Connection, person_id: int, *conditions: sa.ColumnElement[bool]) -> None:
    """Unassigns the person's unfinished essays. What they have done on them is kept.

    Work that was sent back to them is marked finished again, or the validator and the export would never get it.
    """
    unfinished = (assignments.c.person_id == person_id, ~has_finished(), *conditions)
    returned = sa.select(assignments.c.essay_id).where(*unfinished, assignments.c.returned_note.is_not(None))
    for essay_id in connection.scalars(returned).all():
        cancel_sending_back(connection, essay_id, person_id)
    connection.execute(sa.delete(assignments).where(*unfinished))


def _grant(connection: sa.Connection, project_id: int, person_id: int, roles: Iterable[str]) -> None:
    note_access_change(connection, person_id)
    for role in roles:
        if role not in ROLES:
            raise InputError(f"{role!r} is not one of the roles {', '.join(ROLES)}.")
        row = {"project_id": project_id, "person_id": person_id, "role": role}
        if not connection.execute(sa.select(memberships).filter_by(**row)).first():
            connection.execute(sa.insert(memberships), row)


def _end_invitation(connection: sa.Connection, person_id: int) -> None:
    """Revokes the invitation of somebody who is in no project any more. An admin's link or a reset link stays."""
    if _is_unclaimed(connection, person_id):
        tokens.revoke(connection, person_id, tables.tokens.c.purpose == "invitation")


def _is_unclaimed(connection: sa.Connection, person_id: int) -> bool:
    person = connection.execute(sa.select(people).filter_by(id=person_id)).one()
    return person.password_hash is None and not person.is_admin


def _require_member(connection: sa.Connection, project_id: int, person_id: int) -> None:
    if not connection.execute(sa.select(memberships).filter_by(project_id=project_id, person_id=person_id)).first():
        raise NotFoundError("This person is not a member of the project.")


def _may_invite(connection: sa.Connection, actor: Person, person_id: int) -> bool:
    """Whether the actor may invite this person.

    The link signs in as them, so they must have no right the actor lacks.
    """
    their_projects = connection.scalars(sa.select(memberships.c.project_id).filter_by(person_id=person_id)).all()
    return _is_unclaimed(connection, person_id) and all(leads(connection, actor, each) for each in their_projects)
