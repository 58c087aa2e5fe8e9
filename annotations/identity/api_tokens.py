"""API tokens, with which a program acts as a person. A new password or disabling the account revokes them."""

import secrets
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta

import sqlalchemy as sa

from segformer.annotations.errors import DatabaseError, ForbiddenError, NotFoundError
from segformer.annotations.identity.access import needs
from segformer.annotations.identity.people import Person, checked_name
from segformer.annotations.identity.tokens import hashed, holder, revoke
from segformer.annotations.storage.database import Database
from segformer.annotations.storage.tables import now, people, tokens
from segformer.corpus.errors import InputError

PREFIX = "segformer_"
"""The prefix lets a person or a secret scanner recognise a leaked token."""
DEFAULT_DAYS = 90
MAX_DAYS = 3650
MAX_TOKENS = 50
_LAST_USE_RESOLUTION = timedelta(minutes=1)
_IS_API = tokens.c.purpose == "api"


@dataclass(frozen=True)
class ApiToken:
    name: str
    created_at: datetime
    used_at: datetime | None
    expires_at: datetime


@needs("person")
def add_api_token(database: Database, actor: Person, name: str, days: int = DEFAULT_DAYS) -> str:
    """Creates a token for the actor and returns its secret, which cannot be shown again."""
    name = checked_name(name, "token")
    if not 1 <= days <= MAX_DAYS:
        raise InputError(f"A token can last 1 to {MAX_DAYS:,} days, not {days:,}.")
    secret = PREFIX + secrets.token_urlsafe(32)
    with database.writing() as connection:
        if connection.scalar(sa.select(sa.exists().where(tokens.c.hash == actor.session, _IS_API))):
            raise ForbiddenError("A token cannot make another token.")
        if connection.scalar(sa.select(people.c.password_hash).filter_by(id=actor.id)) is None:
            raise InputError(f"{actor.name} has no account with a password yet, and so cannot have a token.")
        revoke(connection, actor.id, tokens.c.expires_at <= now())
        names = connection.scalars(sa.select(tokens.c.name).filter_by(person_id=actor.id).where(_IS_API)).all()
        if name in names:
            raise InputError(f"There is already a token named “{name}”: choose another name, or revoke it first.")
        if len(names) >= MAX_TOKENS:
            raise InputError(f"A person can have {MAX_TOKENS} tokens: revoke one first.")
        row = {"hash": hashed(secret), "person_id": actor.id, "purpose": "api", "name": name, "created_at": now()}
        connection.execute(sa.insert(tokens).values(**row, expires_at=now() + timedelta(days=days)))
    return secret


@needs("person")
def list_api_tokens(database: Database, actor: Person) -> tuple[ApiToken, ...]:
    """The actor's tokens that have not expired, oldest first."""
    own = sa.select(*tokens.c["name", "created_at", "used_at", "expires_at"]).filter_by(person_id=actor.id)
    with database.reading() as connection:
        rows = connection.execute(own.where(_IS_API, tokens.c.expires_at > now()).order_by(tokens.c.created_at))
        return tuple(ApiToken(*row) for row in rows)


@needs("person")
def revoke_api_token(database: Database, actor: Person, name: str) -> None:
    name = checked_name(name, "token")
    with database.writing() as connection:
        if not revoke(connection, actor.id, tokens.c.name == name, _IS_API):
            raise NotFoundError(f"There is no token named {name!r}.")


def person_with_api_token(database: Database, secret: str) -> Person | None:
    """The token's owner.

    Records the time of use at most once a minute, so that reads rarely wait for the write lock.
    """
    this = tokens.c.hash == hashed(secret)
    with database.reading() as connection:
        person = holder(connection, secret, "api")
        used_at = connection.scalar(sa.select(tokens.c.used_at).where(this))
    if person is None:
        return None
    if used_at is None or now() - used_at > _LAST_USE_RESOLUTION:
        # Ignore a failed write, so that the work can still be exported when the disk is full.
        with suppress(DatabaseError), database.writing() as connection:
            connection.execute(sa.update(tokens).where(this).values(used_at=now()))
    return Person(person.id, person.name, session=hashed(secret))
