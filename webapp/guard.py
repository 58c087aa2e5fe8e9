"""Refuses requests that another site, or another host name for this machine, makes a browser send."""

import ipaddress
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


class SameSiteOnly:
    def __init__(self, app: ASGIApp, host: str) -> None:
        self.app = app
        self.local_only = is_loopback(host)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = None if scope["type"] == "lifespan" else self._refusal(Headers(scope=scope))
        if refusal is None:
            await self.app(scope, receive, send)
        elif scope["type"] == "websocket":
            await WebSocketClose(code=1008)(scope, receive, send)
        else:
            await PlainTextResponse(refusal, status_code=403)(scope, receive, send)

    def _refusal(self, headers: Headers) -> str | None:
        host = headers.get("host", "")
        # A site can point a name of its own at 127.0.0.1; the browser then counts us as that site.
        if self.local_only and not is_loopback(urlsplit(f"//{host}").hostname):
            return "This server answers only to localhost."
        if "origin" in headers and urlsplit(headers["origin"]).netloc != host:
            return "Requests from other sites are refused."
        return None
