"""What storage can refuse, and why."""

from corpus.errors import UserError


class DatabaseError(UserError):
    """The database is locked, full, damaged, gone or too new. Nothing of the failed call was stored."""


class NotFoundError(UserError):
    """A project, an essay or a person that does not exist, or no longer."""


class ForbiddenError(UserError):
    """The acting person lacks the right to do this."""
