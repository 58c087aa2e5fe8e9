"""The errors that the database layer raises. `status` is the HTTP status that a route answers with."""

from segformer.corpus.errors import UserError


class DatabaseError(UserError):
    """The database is locked, full, damaged, gone or too new. Nothing of the failed call was stored."""

    status = 503


class NoDatabaseError(DatabaseError):
    """A command that needs an existing database found none."""


class NoSpaceError(DatabaseError):
    """The database's disk is full."""


class NotFoundError(UserError):
    """A project, essay or person does not exist, or was deleted."""

    status = 404


class ConflictError(UserError):
    """The request is valid, but conflicts with what is stored."""

    status = 409


class ForbiddenError(UserError):
    """The acting person lacks the right to do this."""

    status = 403


class SignedOutError(ForbiddenError):
    """Nobody is signed in, or the session has ended."""

    status = 401


class ThrottledError(UserError):
    """Too many requests in a short time."""

    status = 429


def require_unchanged(stored: object, seen: object) -> None:
    """Raises if a stored value differs from what the form showed, so that a stale form cannot overwrite a change."""
    if stored != seen:
        raise ConflictError("Not saved: this was changed elsewhere while you had the page open. Look at it again.")
