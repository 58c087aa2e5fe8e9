"""People, with or without an account."""

import unicodedata
from dataclasses import dataclass, field

import sqlalchemy as sa

from segformer.annotations.storage.database import Database
from segformer.annotations.storage.tables import Row, installation, now, people
from segformer.corpus.errors import InputError

MAX_NAME_LENGTH = 100


@dataclass(frozen=True)
class Person:
    """A person. Their rights are not stored here but looked up at every call, so that revoking one works at once."""

    id: int
    name: str
    is_local: bool = False
    """True for somebody with direct access to the database, such as a command. They have every right."""
    session: str | None = field(default=None, repr=False, compare=False)
    """The hash of the session in which the person acts. When it ends, so do their rights."""


def local_person(database: Database) -> Person:
    """The person who uses the app while there are no accounts. Commands act as this person too."""
    with database.reading() as connection:
        row = connection.execute(sa.select(people.c.id, people.c.name).join(installation)).one()
    return Person(row.id, row.name, is_local=True)


def person_id_for(connection: sa.Connection, name: str) -> int:
    """The id of the person with this name, who is created without an account if there is none."""
    if known := find_person(connection, name):
        return known.id
    return connection.execute(sa.insert(people).values(name=name).returning(people.c.id)).scalar_one()


def note_access_change(connection: sa.Connection, person_id: int) -> None:
    """Call this when a person's account, roles, links or API tokens change. A restore keeps the latest change."""
    connection.execute(sa.update(people).filter_by(id=person_id).values(access_changed_at=now()))


def find_person(connection: sa.Connection, name: str) -> Row | None:
    """The person with this name, ignoring case. An exact match wins if two stored names differ only in case."""
    if exact := connection.execute(sa.select(people).filter_by(name=name)).first():
        return exact
    # Compared in Python, because SQLite ignores case for ASCII letters only.
    everybody = connection.execute(sa.select(people).order_by(people.c.id)).all()
    return next((each for each in everybody if each.name.casefold() == name.casefold()), None)


def checked_name(name: str, of: str) -> str:
    """Normalises a typed name, and raises if it is empty, too long or unprintable. `of` is the noun for the error."""
    name = " ".join(unicodedata.normalize("NFC", name).split())
    if not 0 < len(name) <= MAX_NAME_LENGTH or any(unicodedata.category(each) in ("Cc", "Cs") for each in name):
        raise InputError(f"The name of a {of} must have 1 to {MAX_NAME_LENGTH} printable characters.")
    return name
