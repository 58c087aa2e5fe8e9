"""Accounts: creating, resetting and disabling them, and who is an admin."""

from dataclasses import dataclass
from typing import Any, Literal

import sqlalchemy as sa
from sqlalchemy.exc import IntegrityError

from segformer.annotations.errors import NotFoundError
from segformer.annotations.identity import tokens
from segformer.annotations.identity.access import needs
from segformer.annotations.identity.passwords import count_attempt, forget_attempts, hash_password, password_matches
from segformer.annotations.identity.people import Person, checked_name, find_person, note_access_change, person_id_for
from segformer.annotations.storage import tables
from segformer.annotations.storage.database import Database
from segformer.annotations.storage.tables import Query, Row, annotations, installation, now, people
from segformer.corpus.errors import InputError

Status = Literal["active", "invited", "no account", "disabled"]


@dataclass(frozen=True)
class Account:
    """The status is "no account" for someone who is only named in an imported file, or whose invitation expired."""

    person: Person
    status: Status
    is_admin: bool


def accounts_query() -> Query:
    link = tables.tokens.c
    invited = sa.exists().where(link.person_id == people.c.id, link.purpose == "invitation", link.expires_at > now())
    status = sa.case(
        (people.c.is_disabled, "disabled"),
        (people.c.password_hash.is_not(None), "active"),
        (invited, "invited"),
        else_="no account",
    )
    return sa.select(*people.c["id", "name", "is_admin"], status.label("status")).order_by(sa.func.lower(people.c.name))


def account_of(row: Row) -> Account:
    return Account(Person(row.id, row.name), row.status, row.is_admin)


@needs("admin")
def list_accounts(database: Database, actor: Person) -> tuple[Account, ...]:
    with database.reading() as connection:
        return tuple(map(account_of, connection.execute(accounts_query())))


@needs("admin")
def find_account(database: Database, actor: Person, name: str) -> Account:
    with database.reading() as connection:
        person = find_person(connection, checked_name(name, "person"))
        if person is None:
            raise NotFoundError(f"There is nobody named {name!r}.")
        return account_of(connection.execute(accounts_query().where(people.c.id == person.id)).one())


@needs("admin")
def add_account(database: Database, actor: Person, name: str, password: str | None, *, admin: bool = False) -> Account:
    """Creates an account. Without a password, `invite` the person afterwards.

    The first account is an admin, and takes over the work that was done before there were accounts.
    """
    name = checked_name(name, "person")
    password_hash = None if password is None else hash_password(password)
    with database.writing() as connection:
        if not any_account(connection):
            become_first_admin(connection, name)
        person_id = person_id_for(connection, name)
        if (known := _person(connection, person_id)).password_hash is not None:
            raise InputError(f"{known.name} has an account already.")
        if admin:
            _update(connection, person_id, is_admin=True)
        if password_hash is not None:
            store_password(connection, person_id, password_hash)
    return find_account(database, actor, name)


@needs("admin")
def invite(database: Database, actor: Person, person_id: int) -> str:
    """The token of a one-time link with which the person sets a password. It replaces their earlier links."""
    with database.writing() as connection:
        return new_invitation(connection, person_id)


@needs("admin")
def set_password(database: Database, actor: Person, person_id: int, password: str) -> None:
    password_hash = hash_password(password)
    with database.writing() as connection:
        if _person(connection, person_id).password_hash is None:
            raise InputError("There is no password to reset: add an account for this person.")
        store_password(connection, person_id, password_hash)


@needs("person")
def change_password(database: Database, actor: Person, current: str, new: str) -> None:
    """Changes the actor's password and ends their other sessions."""
    with database.writing() as connection:
        count_attempt(connection, actor.name, "signed in")
        stored = _person(connection, actor.id).password_hash
    if not password_matches(stored, current):
        raise InputError("The current password is wrong.")
    password_hash = hash_password(new)
    with database.writing() as connection:
        store_password(connection, actor.id, password_hash, keep_session=actor.session)


@needs("admin")
def set_admin(database: Database, actor: Person, person_id: int, admin: bool) -> None:
    with database.writing() as connection:
        _update(connection, person_id, is_admin=admin)
        _keep_an_admin(connection)
        # A link that a project's leader made must not give access to what is now an admin's account.
        tokens.revoke(connection, person_id, tables.tokens.c.purpose == "invitation")


def any_account(connection: sa.Connection) -> bool:
    return connection.scalar(sa.select(people.c.id).where(people.c.password_hash.is_not(None)).limit(1)) is not None


def new_invitation(connection: sa.Connection, person_id: int) -> str:
    person = _person(connection, person_id)
    if not any_account(connection) and person_id != connection.scalar(sa.select(installation.c.local_person_id)):
        raise InputError("Create your own account first: once anybody has one, everybody must sign in.")
    if person.is_disabled:
        raise InputError(f"{person.name}'s account is disabled: enable it first.")
    tokens.revoke(connection, person_id, tables.tokens.c.purpose == "invitation")
    return tokens.issue(connection, person_id, "invitation")


def store_disabled(connection: sa.Connection, person_id: int, disabled: bool) -> None:
    """Disables or enables the account. `campaign.members.set_disabled` calls this, and also unassigns their essays."""
    _update(connection, person_id, is_disabled=disabled)
    if disabled:
        _keep_an_admin(connection)
        tokens.revoke(connection, person_id)


def store_password(
    connection: sa.Connection, person_id: int, password_hash: str, keep_session: str | None = None
) -> None:
    """Stores the hash, and revokes the person's links, API tokens and sessions except `keep_session`."""
    _update(connection, person_id, password_hash=password_hash)
    tokens.revoke(connection, person_id, tables.tokens.c.hash != (keep_session or ""))
    forget_attempts(connection, _person(connection, person_id).name)


def become_first_admin(connection: sa.Connection, name: str) -> None:
    """Gives the local person their name. Annotations that were imported under that name become theirs too."""
    name = checked_name(name, "person")
    local_id = connection.execute(sa.select(installation.c.local_person_id)).scalar_one()
    known = find_person(connection, name)
    if known and (namesake := known.id) != local_id:
        imported = sa.select(annotations.c.essay_id).filter_by(person_id=namesake)
        connection.execute(sa.delete(annotations).filter_by(revision=0).where(annotations.c.essay_id.in_(imported)))
        try:
            connection.execute(sa.update(annotations).filter_by(person_id=namesake).values(person_id=local_id))
        except IntegrityError as error:
            raise InputError(f"You and an imported {name} annotated the same essay: choose another name.") from error
        connection.execute(sa.delete(people).filter_by(id=namesake))
    _update(connection, local_id, name=name)


def _keep_an_admin(connection: sa.Connection) -> None:
    admins = sa.select(people.c.id).where(people.c.is_admin, ~people.c.is_disabled)
    if any_account(connection):
        admins = admins.where(people.c.password_hash.is_not(None))
    if connection.scalar(admins) is None:
        raise InputError("This is the only admin: make somebody else an admin first.")


def _person(connection: sa.Connection, person_id: int) -> Row:
    person = connection.execute(sa.select(people).filter_by(id=person_id)).first()
    if person is None:
        raise NotFoundError(f"There is no person {person_id}.")
    return person


def _update(connection: sa.Connection, person_id: int, **values: Any) -> None:
    connection.execute(sa.update(people).filter_by(id=_person(connection, person_id).id).values(**values))
    note_access_change(connection, person_id)
