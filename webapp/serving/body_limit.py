"""The limit on a request's size. It is enforced while the body is read, so an unauthorised body is not read at all."""

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from segformer.corpus.limits import MB
from segformer.webapp.serving.uploads import UPLOADS

LARGEST_BODY = 8 * MB


def bounded(request: Request, limit: int) -> Request:
    """The same request, with `limit` bytes in place of the usual limit. For a route that takes files."""
    request.scope["body_limit"] = limit
    return request


class BodyLimit:
    """Middleware that limits the body's size. Starlette's own answers in plain text, and before authentication."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # Streamlit limits its own uploads, with `server.maxUploadSize`.
        if scope["type"] != "http" or scope["path"].startswith(UPLOADS):
            return await self.app(scope, receive, send)
        received, announced = 0, int(Headers(scope=scope).get("content-length", 0))

        async def receive_within_limit() -> Message:
            nonlocal received
            limit = scope.get("body_limit", LARGEST_BODY)
            if announced <= limit:
                message = await receive()
                received += len(message.get("body", b""))
                if received <= limit:
                    return message
            # FastAPI turns any other kind of error into "cannot parse the body".
            raise HTTPException(413, f"The request is too large: the limit is {limit // MB:,} MB.")

        return await self.app(scope, receive_within_limit, send)
