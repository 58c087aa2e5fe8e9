"""The names under which people appear in a project's exports."""

import hmac

import sqlalchemy as sa

from segformer.annotations.storage.tables import people, projects

_PREFIX = "person-"


def secret_of(connection: sa.Connection, project_id: int) -> str:
    """The secret key from which the pseudonyms of the project's people and essays are derived."""
    return str(connection.execute(sa.select(projects.c.pseudonym_key).filter_by(id=project_id)).scalar_one())


def pseudonyms_in(connection: sa.Connection, project_id: int) -> dict[str, str]:
    """Each person's pseudonym, by name. It is a keyed hash of their id, since a name can be guessed or changed."""
    key = secret_of(connection, project_id).encode()
    return {
        name: _PREFIX + hmac.digest(key, str(person_id).encode(), "sha256")[:4].hex()
        for person_id, name in connection.execute(sa.select(people.c.id, people.c.name))
    }


def real_name(connection: sa.Connection, project_id: int, name: str) -> str:
    """Resolves one of the project's pseudonyms, so that a re-imported export does not add a second annotator."""
    known = pseudonyms_in(connection, project_id) if name.startswith(_PREFIX) else {}
    return next((real for real, pseudonym in known.items() if pseudonym == name), name)
