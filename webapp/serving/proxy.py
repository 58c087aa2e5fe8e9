"""Support for a reverse proxy, which may serve the app under a base path and terminate TLS."""

import re
from urllib.parse import urlsplit

from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from segformer.corpus.errors import UserError
from segformer.webapp.serving.same_site import HEALTH, refusal

_BASE_PATH = re.compile(r"(/[\w~-][\w.~-]*)*", re.ASCII)


def checked_base_path(given: str) -> str:
    """Normalises a base path to a leading slash and no trailing one. Empty if there is none."""
    path = f"/{given.strip('/')}".rstrip("/")
    if not _BASE_PATH.fullmatch(path):
        raise UserError(f"{given!r} is not a base path: give one such as /studio, of letters, digits and - _ . ~")
    return path


class BehindProxy:
    """Strips the base path from requests and adds it to redirects and cookies, so that no route needs to know it.

    Behind TLS it marks every cookie Secure. Streamlit does that for its cookies only when it terminates TLS itself.
    """

    def __init__(self, app: ASGIApp, base_path: str) -> None:
        self.app = app
        self.base_path = base_path

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)

        async def send_outwards(message: Message) -> None:
            if message["type"] == "http.response.start":
                request = HTTPConnection(scope)
                message["headers"] = [
                    (name, self._outer_header(request, name.lower(), value.decode("latin-1")).encode("latin-1"))
                    for name, value in message.get("headers", ())
                ]
            await send(message)

        path, query = scope["path"], scope["query_string"].decode("latin-1")
        if path.startswith(f"{self.base_path}/"):
            inner = path.removeprefix(self.base_path)
            app, scope = self.app, {**scope, "path": inner, "raw_path": None}
        elif path == self.base_path:
            app = refusal(scope, RedirectResponse(f"/?{query}" if query else "/", 307))
        elif path in (HEALTH, "/_stcore/health"):
            app = self.app
        else:
            advice = f"SegFormer Studio is under {self.base_path}/. A proxy must pass that part of the path on."
            app = refusal(scope, PlainTextResponse(advice, 404))
        return await app(scope, receive, send_outwards)

    def _outer_header(self, request: HTTPConnection, name: bytes, value: str) -> str:
        if name == b"location":
            address = urlsplit(value)
            if address.path.startswith("/") and address.netloc in ("", request.headers.get("host")):
                return address._replace(path=self.base_path + address.path).geturl()
        elif name == b"set-cookie":
            cookie, *attributes = value.split("; ")
            kept = [each for each in attributes if not each.lower().startswith(("path=", "secure"))]
            return "; ".join([cookie, f"Path={self.base_path or '/'}", *kept, *["Secure"] * is_tls(request)])
        return value


def is_tls(request: HTTPConnection) -> bool:
    """Whether the browser uses TLS. Any sender's header is trusted, since a lie only makes their cookies stricter."""
    return "https" in (request.scope.get("scheme"), request.headers.get("x-forwarded-proto", "").partition(",")[0])
