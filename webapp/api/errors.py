"""The API's error statuses, and messages for the errors that FastAPI raises. No message echoes the request."""

from typing import Any

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException
from starlette.routing import compile_path

from segformer.corpus.invalid import describe_validation_error
from segformer.webapp.serving import errors
from segformer.webapp.serving.errors import error_response, failure


class Error(BaseModel):
    error: str = Field(examples=["Only this project's leaders may do this."])


MEANINGS = {
    400: "What was asked cannot be done, such as segmenting an empty text.",
    401: "The token is missing, wrong, expired or revoked.",
    403: "The token's owner is not allowed to do this.",
    404: "There is no such project, essay or job.",
    409: "The name is taken, or the project cannot be fine-tuned now.",
    413: "The request or the essay is too large.",
    422: "A field or a parameter is missing, unknown or of the wrong kind.",
    429: "Too many calls are waiting. Try again after `Retry-After` seconds.",
    503: "The database or the model cannot be used now.",
}
REFUSALS: dict[int | str, dict[str, Any]] = {
    status: {"model": Error, "description": meaning} for status, meaning in MEANINGS.items()
}


async def _malformed(_: Request, error: RequestValidationError) -> Response:
    first = error.errors()[0]
    part, *place = first["loc"]
    if first["type"] == "json_invalid":
        return failure(400, f"The body is not valid JSON ({first['ctx']['error']}, at character {place[0]}).")
    if part == "body" and not place:
        return failure(422, "The body must be a JSON object, sent with “Content-Type: application/json”.")
    return failure(422, describe_validation_error([first], "field" if part == "body" else "parameter", skip=1))


async def _http(request: Request, error: HTTPException) -> Response:
    if error.status_code == 404:
        return failure(404, "There is no such route in the API.")
    if error.status_code == 405:
        # The router names only the method of the first route at this path.
        paths = request.app.openapi()["paths"]
        methods = next((paths[path] for path in paths if compile_path(path)[0].match(request.scope["path"])), ["get"])
        allowed = ", ".join(methods).upper()
        return failure(405, f"This route takes only {allowed}.", {"Allow": allowed})
    return error_response(error)


HANDLERS = {**errors.HANDLERS, RequestValidationError: _malformed, HTTPException: _http}
