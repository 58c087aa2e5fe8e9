"""The names under which people appear in a project's exports."""

import hmac

import sqlalchemy as sa

from segformer.annotations.storage.tables import people, projects

_PREFIX = "person-"


def secret_of(connection: sa.Connection, project_id: int) -> str:
    """What the pseudonyms of the project's people and essays are derived from."""
    return str(connection.execute(sa.select(projects.c.pseudonym_key).filter_by(id=project_id)).scalar_one())


def pseudonyms_in(connection: sa.Connection, project_id: int) -> dict[str, str]:
    """By name. They follow from a secret of the project's and not from the name, which can be guessed, or change."""
    key = secret_of(connection, project_id).encode()
    return {
        name: _PREFIX + hmac.digest(key, str(person_id).encode(), "sha256")[:4].hex()
        for person_id, name in connection.execute(sa.select(people.c.id, people.c.name))
    }


def real_name(connection: sa.Connection, project_id: int, name: str) -> str:
    """Work that comes back from the project's own export is its author's, and no second opinion."""
    known = pseudonyms_in(connection, project_id) if name.startswith(_PREFIX) else {}
    return next((real for real, pseudonym in known.items() if pseudonym == name), name)
