"""A restore brings back old work, but not old access such as a revoked token or a former password.

Access is read before the rows are replaced, and written back afterwards. Each person keeps whichever was changed
last: normally the database's, but the backup's when a copy of a server is brought up to date from a newer backup.
"""

from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

from segformer.annotations.campaign.members import release_essays
from segformer.annotations.identity.accounts import become_first_admin
from segformer.annotations.identity.people import find_person
from segformer.annotations.storage.tables import (
    Row,
    assignments,
    essays,
    installation,
    memberships,
    people,
    projects,
    tokens,
)
from segformer.corpus.errors import InputError

ProjectKey = tuple[int, datetime]
"""A project's id and when it was created. After a restore into an empty database, a new project can get an old id."""
ProjectRole = tuple[ProjectKey, str]

_ACCOUNT = ("password_hash", "is_admin", "is_disabled", "access_changed_at")
_NEVER = datetime.min.replace(tzinfo=UTC)


@dataclass(frozen=True)
class Access:
    """Who may do what in one database. Sessions are not part of it, since a restore ends them all."""

    identity: str
    local_person_id: int
    people: dict[int, Row]
    tokens: dict[int, list[dict[str, Any]]]
    """Invitation links and API tokens, by person."""
    roles: dict[int, set[ProjectRole]]
    projects: dict[ProjectKey, str]
    """The name of each project."""


def read_access(connection: sa.Connection) -> Access:
    held, roles = defaultdict(list), defaultdict(set)
    for token in connection.execute(sa.select(tokens).where(tokens.c.purpose != "session")):
        held[token.person_id].append(token._asdict())
    for row in connection.execute(sa.select(memberships, projects.c.created_at).join(projects)):
        roles[row.person_id].add(((row.project_id, row.created_at), row.role))
    own = connection.execute(sa.select(installation)).one()
    everybody = {row.id: row for row in connection.execute(sa.select(people).order_by(people.c.id))}
    names = {(row.id, row.created_at): row.name for row in connection.execute(sa.select(projects))}
    return Access(own.identity, own.local_person_id, everybody, held, roles, names)


def keep_access(connection: sa.Connection, before: Access) -> list[str]:
    """Writes the access in `before` back after a backup of the same installation was restored.

    Returns a message for each role that an admin may want to give again.
    """
    backup = read_access(connection)
    notes = []
    # Handle the first admin first, because they may take over a name that somebody else has in the backup.
    for person in sorted(before.people.values(), key=lambda each: each.id != before.local_person_id):
        is_local = person.id == before.local_person_id
        restored = backup.people[backup.local_person_id] if is_local else _named(connection, person.name)
        roles = {(project, role) for project, role in before.roles[person.id] if project in backup.projects}
        if restored is None:
            if person.password_hash or person.access_changed_at or roles or before.tokens[person.id]:
                added = connection.execute(sa.insert(people).values(name=person.name).returning(people.c.id))
                _write_access(connection, added.scalar_one(), person, before.tokens[person.id], roles)
            continue
        if _is_newer(restored, person):
            continue
        if restored.name != person.name:
            _name_first_admin(connection, person.name)
        # Deleting a project deleted its roles. Restore them only if the person's access has not changed since.
        in_deleted = {(project, role) for project, role in backup.roles[restored.id] if project not in before.projects}
        if restored.access_changed_at == person.access_changed_at:
            roles |= in_deleted
        else:
            notes += [
                f"{person.name} is no longer {role} in {backup.projects[project]}, because their access has changed "
                "since the backup. Add them again if they should be."
                for project, role in sorted(in_deleted)
            ]
        _write_access(connection, restored.id, person, before.tokens[person.id], roles)
        if person.is_disabled:
            release_essays(connection, restored.id)
        for (project_id, _), role in backup.roles[restored.id] - roles:
            in_project = assignments.c.essay_id.in_(sa.select(essays.c.id).filter_by(project_id=project_id))
            release_essays(connection, restored.id, in_project, assignments.c.role == role)
    return notes


def _named(connection: sa.Connection, name: str) -> Row | None:
    return connection.execute(sa.select(people).filter_by(name=name)).first()


def _is_newer(person: Row, other: Row) -> bool:
    """Whether `person`'s access changed later than `other`'s.

    Earlier releases did not record the time. Without it, a row with a password is newer than one without.
    """

    def age(row: Row) -> tuple[datetime, bool]:
        return row.access_changed_at or _NEVER, row.password_hash is not None

    return age(person) > age(other)


def _name_first_admin(connection: sa.Connection, name: str) -> None:
    """Renames the local person, who is still unnamed in a backup from before the first account."""
    try:
        with connection.begin_nested():
            become_first_admin(connection, name)
    except InputError:  # In the backup, they and an imported person of that name have annotated the same essay.
        if namesake := find_person(connection, name):
            connection.execute(sa.update(people).filter_by(id=namesake.id).values(name=f"{name} (imported)"))
        become_first_admin(connection, name)


def _write_access(
    connection: sa.Connection, person_id: int, account: Row, held: list[dict[str, Any]], roles: set[ProjectRole]
) -> None:
    values = {name: getattr(account, name) for name in _ACCOUNT}
    connection.execute(sa.update(people).filter_by(id=person_id).values(values))
    for table in (tokens, memberships):
        connection.execute(sa.delete(table).filter_by(person_id=person_id))
    for token in held:
        connection.execute(sa.insert(tokens), {**token, "person_id": person_id})
    for (project_id, _), role in roles:
        connection.execute(sa.insert(memberships).values(project_id=project_id, person_id=person_id, role=role))
