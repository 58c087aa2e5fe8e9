"""Turns any error in a route, under /ui/ or /api/, into `{"error": "One sentence."}`."""

from collections.abc import Mapping
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, HTTPConnection
from starlette.responses import JSONResponse, Response

from segformer.corpus.errors import UserError
from segformer.corpus.limits import LimitError
from segformer.jobs.logs import log_fault
from segformer.model.network.config import CheckpointError

UNEXPECTED = "Something went wrong on the server. Its log has the details."

_STATUSES = {LimitError: 413, CheckpointError: 503}
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "2"}}
_LONGEST = 800


def status_of(error: UserError) -> int:
    known = (status for kind, status in _STATUSES.items() if isinstance(error, kind))
    return next(known, getattr(error, "status", 400))


def failure(status: int, message: str, headers: Mapping[str, str] | None = None) -> Response:
    # A message can quote the caller's input, which may be very long or invalid Unicode.
    sentence = message[:_LONGEST].encode(errors="replace").decode()
    return JSONResponse({"error": sentence}, status, headers or _HEADERS.get(status))


def error_response(error: Exception) -> Response:
    match error:
        case UserError():
            log_fault(error)
            return failure(status_of(error), str(error))
        case HTTPException():
            return failure(error.status_code, f"{error.detail.rstrip('.')}.", error.headers)
        case ClientDisconnect():
            return failure(400, "The request was cut off.")
        case OSError():
            return failure(503, f"The server cannot read or write a file ({error.strerror or type(error).__name__}).")
    return failure(500, UNEXPECTED)


async def _handle(_: HTTPConnection, error: Exception) -> Response:
    return error_response(error)


HANDLERS: dict[Any, Any] = dict.fromkeys((UserError, HTTPException, ClientDisconnect, OSError, Exception), _handle)
"""Routes just raise, and these handlers answer. Starlette logs the errors that only `Exception` catches."""
