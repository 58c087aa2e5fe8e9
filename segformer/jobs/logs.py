"""Logging for the server and the worker, without essay text or secrets.

Messages from exceptions and libraries can quote whatever was being processed, so only our own wording is logged.
"""

import logging
import sys
import threading
import traceback
import warnings
from collections.abc import Iterator
from typing import Any

from cachetools import TTLCache

from segformer.annotations.errors import DatabaseError
from segformer.model.network.config import CheckpointError

FORMAT = "%(asctime)s %(levelname)s %(name)s: %(message)s"
REPEAT_SECONDS = 60
_OUR_PACKAGE = "segformer"
_FAULTS = (DatabaseError, CheckpointError)
"""Their messages are about the machine, and never about an essay."""

log = logging.getLogger(__name__)


def start_logging() -> None:
    """Sets up logging for the whole process. Streamlit and uvicorn add handlers, so records are cleaned on creation."""
    logging.setLogRecordFactory(_CleanRecord)
    logging.Formatter.default_msec_format = "%s.%03d"
    handler = logging.StreamHandler()
    handler.addFilter(_NoRepeatedErrors())
    logging.basicConfig(format=FORMAT, level=logging.WARNING, handlers=[handler])
    logging.getLogger(_OUR_PACKAGE).setLevel(logging.INFO)
    sys.excepthook = lambda _, error, __: log.critical("The process failed.", exc_info=error)
    threading.excepthook = lambda caught: log.error("A thread failed.", exc_info=caught.exc_value)
    warnings.showwarning = _log_warning


def log_fault(error: Exception) -> None:
    """Logs an error that was shown to a visitor, if it is a database or model fault that the operator must fix."""
    if isinstance(error, _FAULTS):
        log.error("%s", error.with_detail)


class _CleanRecord(logging.LogRecord):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        is_ours = str(self.name).partition(".")[0] == _OUR_PACKAGE
        self.msg = str(_clean(self.msg, keep_text=True)).strip().partition("\n")[0]
        if isinstance(self.args, tuple):
            self.args = tuple(_clean(each, keep_text=is_ours) for each in self.args)
        elif self.args:
            self.args = {name: _clean(each, keep_text=is_ours) for name, each in self.args.items()}
        if self.exc_info:
            self.exc_text, self.exc_info = "".join(_traceback(self.exc_info[1])).rstrip(), None

    def getMessage(self) -> str:
        try:
            return super().getMessage()
        except TypeError:  # Some arguments belonged to the lines that were cut off.
            return self.msg


class _NoRepeatedErrors(logging.Filter):
    """Drops repeats of an error. While the database is down, every request and worker poll logs the same one."""

    def __init__(self) -> None:
        super().__init__()
        self._seen: TTLCache[tuple[str, str | None], bool] = TTLCache(100, ttl=REPEAT_SECONDS)
        self._lock = threading.Lock()

    def filter(self, record: logging.LogRecord) -> bool:
        key = (record.getMessage(), record.exc_text)
        with self._lock:
            return record.levelno < logging.ERROR or (key not in self._seen and self._seen.setdefault(key, True))


def _clean(value: object, *, keep_text: bool) -> object:
    if isinstance(value, BaseException):
        return _named(value)
    return value if keep_text or isinstance(value, int | float) else "…"


def _named(error: BaseException) -> str:
    if isinstance(error, _FAULTS):
        return error.with_detail
    reason = f" ({error.strerror})" if isinstance(error, OSError) and error.strerror else ""
    return f"{type(error).__name__}{reason}"


def _traceback(error: BaseException | None, depth: int = 5) -> Iterator[str]:
    """The traceback of an error and its causes, without their messages."""
    if error is not None and depth:
        for cause in (error.__cause__ or error.__context__, *getattr(error, "exceptions", ())):
            yield from _traceback(cause, depth - 1)
        yield "Traceback (most recent call last):\n"
        yield from traceback.format_tb(error.__traceback__)
        yield f"{_named(error)}\n"


def _log_warning(message: object, category: type[Warning], filename: str, lineno: int, *_: Any, **__: Any) -> None:
    log.warning("%s at %s, line %d.", category.__name__, filename, lineno)
