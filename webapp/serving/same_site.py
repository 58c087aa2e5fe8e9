"""Refuses cross-site requests (CSRF) and requests for an unknown host name (DNS rebinding)."""

from collections.abc import Collection
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from segformer.webapp.serving.errors import failure
from segformer.webapp.visitor import is_loopback

API = "/api/"
HEALTH = "/health"
"""Answered for any host name, since a load balancer uses the IP address."""
_HEADERS = {"Referrer-Policy": "same-origin", "X-Frame-Options": "SAMEORIGIN"}


def refusal(scope: Scope, response: Response) -> ASGIApp:
    """A WebSocket cannot be given a response, so it is closed."""
    return WebSocketClose(code=1008) if scope["type"] == "websocket" else response


class SameSiteOnly:
    """`names` are the host names to answer to besides localhost; None for any."""

    def __init__(self, app: ASGIApp, names: Collection[str] | None) -> None:
        self.app = app
        self.names = None if names is None else {name.lower() for name in names}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        app = self.app
        if scope["type"] != "lifespan" and scope["path"] != HEALTH and (reason := self._reason_to_refuse(scope)):
            is_route = scope["path"].startswith((API, "/ui/"))
            app = refusal(scope, failure(403, reason) if is_route else PlainTextResponse(reason, 403))
        await app(scope, receive, send_with_headers)

    def _reason_to_refuse(self, scope: Scope) -> str | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        try:
            name, origin = urlsplit(f"//{host}").hostname, urlsplit(headers.get("origin", f"//{host}")).netloc
        except ValueError:
            return "The request's Host or Origin is malformed."
        # DNS rebinding: a site can point its own name at this machine, and the browser then treats us as that site.
        if self.names is not None and name not in self.names and not is_loopback(name):
            return "This server does not answer to that host name. Start it with --allow-host to add one."
        # An image or a script on another site sends no Origin, so check Sec-Fetch-Site too.
        is_foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site")
        follows_link = scope.get("method") == "GET" and headers.get("sec-fetch-mode") == "navigate"
        if origin != host or (is_foreign and not follows_link):
            return "Requests from other sites are refused."
        return None
