"""The errors that a user can cause and mend."""


class UserError(Exception):
    """A mistake of the user's or a fault of their machine. The message is one sentence that names the cause.

    The command and the web app each show it in one place, without a traceback.
    """


class InputError(UserError):
    """A file or a text that cannot be read as what it should be."""
