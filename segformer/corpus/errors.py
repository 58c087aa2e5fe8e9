"""Errors that a user can cause and fix."""

from collections.abc import Iterator
from contextlib import contextmanager


class UserError(Exception):
    """A mistake of the user's or a fault of their machine. The message is one sentence that names the cause.

    The command and the web app each show it in one place, without a traceback.
    """

    def __init__(self, message: str, *, detail: str = "") -> None:
        """`detail` is private, such as a host name. The command and the log show it, but the web app does not."""
        super().__init__(message)
        self.detail = detail

    @property
    def with_detail(self) -> str:
        return f"{str(self).removesuffix('.')} ({self.detail})." if self.detail else str(self)


class MachineError(UserError):
    """The machine failed, for example with a full disk. The user's file may be fine."""

    status = 503


class InputError(UserError):
    """A file or a text is not valid in its format."""


class EmptyError(InputError):
    """A file or a text holds nothing but white space."""


@contextmanager
def naming(place: str) -> Iterator[None]:
    """Starts the message of an InputError with the file or the essay that caused it."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{place}: {error}") from error
