"""Signing in and out. These functions take no actor: a password or a token identifies the person."""

from dataclasses import dataclass

import sqlalchemy as sa

from segformer.annotations.errors import NotFoundError, SignedOutError
from segformer.annotations.identity import tokens
from segformer.annotations.identity.accounts import any_account, become_first_admin, store_password
from segformer.annotations.identity.passwords import count_attempt, forget_attempts, hash_password, password_matches
from segformer.annotations.identity.people import Person, checked_name, find_person
from segformer.annotations.storage.database import Database
from segformer.annotations.storage.tables import Row
from segformer.annotations.storage.tables import tokens as token_table
from segformer.corpus.errors import InputError


@dataclass(frozen=True)
class Invitation:
    name: str | None
    """None in the first admin's invitation, because they choose their own name."""
    is_reset: bool


def has_accounts(database: Database) -> bool:
    with database.reading() as connection:
        return any_account(connection)


def sign_in(database: Database, name: str, password: str, address: str) -> str:
    """Returns a new session's token. `address` is the client's network address."""
    try:
        name = checked_name(name, "person")
    except InputError:
        name = ""
    with database.writing() as connection:
        count_attempt(connection, name, address)
        person = find_person(connection, name)
    if not password_matches(person.password_hash if person else None, password) or person is None:
        raise SignedOutError("The name or the password is wrong.")
    if person.is_disabled:
        raise SignedOutError("This account is disabled. An admin can enable it again.")
    with database.writing() as connection:
        forget_attempts(connection, name)
        return tokens.issue(connection, person.id, "session")


def signed_in_person(database: Database, token: str) -> Person | None:
    with database.reading() as connection:
        person = tokens.holder(connection, token, "session")
    return None if person is None else Person(person.id, person.name, session=tokens.hashed(token))


def sign_out(database: Database, token: str) -> None:
    with database.writing() as connection:
        connection.execute(sa.delete(token_table).filter_by(hash=tokens.hashed(token), purpose="session"))


def read_invitation(database: Database, token: str) -> Invitation:
    with database.reading() as connection:
        person = _invited(connection, token)
        return Invitation(person.name if any_account(connection) else None, person.password_hash is not None)


def accept_invitation(database: Database, token: str, password: str, name: str = "") -> str:
    """Sets the password, revokes the link and returns a session's token. Only the first admin gives a `name`."""
    read_invitation(database, token)  # reject a bad link before the slow hash
    password_hash = hash_password(password)
    with database.writing() as connection:
        person = _invited(connection, token)
        if not any_account(connection):
            become_first_admin(connection, name)
        store_password(connection, person.id, password_hash)
        return tokens.issue(connection, person.id, "session")


def _invited(connection: sa.Connection, token: str) -> Row:
    person = tokens.holder(connection, token, "invitation")
    if person is None:
        raise NotFoundError("This link was used already, has expired or was replaced. Ask for a new one.")
    return person
