"""The secrets behind sessions, invitation links and API tokens. Only their hashes are stored."""

import hashlib
import secrets
from datetime import timedelta
from typing import Literal

import sqlalchemy as sa

from segformer.annotations.identity.people import note_access_change
from segformer.annotations.storage.tables import Row, now, people, tokens

Purpose = Literal["session", "invitation", "api"]
LIFETIMES: dict[Purpose, timedelta] = {"session": timedelta(days=30), "invitation": timedelta(days=7)}
_HOLDER = (
    sa.select(people)
    .join(tokens)
    .filter_by(hash=sa.bindparam("hash"), purpose=sa.bindparam("purpose"))
    .where(tokens.c.expires_at > sa.bindparam("now"), ~people.c.is_disabled)
)


def hashed(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def issue(connection: sa.Connection, person_id: int, purpose: Purpose) -> str:
    connection.execute(sa.delete(tokens).where(tokens.c.expires_at < now()))
    token = secrets.token_urlsafe(32)
    row = {"hash": hashed(token), "person_id": person_id, "purpose": purpose, "expires_at": now() + LIFETIMES[purpose]}
    connection.execute(sa.insert(tokens), row)
    return token


def holder(connection: sa.Connection, token: str, purpose: Purpose) -> Row | None:
    """The active person for whom this token is valid."""
    return connection.execute(_HOLDER, {"hash": hashed(token), "purpose": purpose, "now": now()}).first()


def revoke(connection: sa.Connection, person_id: int, *conditions: sa.ColumnElement[bool]) -> int:
    """Returns how many tokens were revoked."""
    note_access_change(connection, person_id)
    return connection.execute(sa.delete(tokens).where(tokens.c.person_id == person_id, *conditions)).rowcount
