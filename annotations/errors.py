"""What storage can refuse, and why. `status` is what a route answers with."""

from segformer.corpus.errors import UserError


class DatabaseError(UserError):
    """The database is locked, full, damaged, gone or too new. Nothing of the failed call was stored."""

    status = 503


class NoDatabaseError(DatabaseError):
    """None has been set up where a command that creates none was told to look."""


class NoSpaceError(DatabaseError):
    """The database's disk is full."""


class NotFoundError(UserError):
    """A project, an essay or a person that does not exist, or no longer."""

    status = 404


class ConflictError(UserError):
    """The request is sound, but what is stored stands in its way."""

    status = 409


class ForbiddenError(UserError):
    """The acting person lacks the right to do this."""

    status = 403


class SignedOutError(ForbiddenError):
    """Nobody is signed in, or no longer."""

    status = 401


class ThrottledError(UserError):
    """Too much was asked in too short a time."""

    status = 429


def require_seen(stored: object, seen: object) -> None:
    """For a form that has been open for a while: it must not overwrite a value that it never showed."""
    if stored != seen:
        raise ConflictError("Not saved: this was changed elsewhere while you had the page open. Look at it again.")
