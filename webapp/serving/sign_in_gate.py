"""Redirects signed-out visitors to the sign-in page, and keeps a demo's visitors to the demo's routes."""

import secrets
from urllib.parse import urlencode

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from segformer.annotations.errors import DatabaseError, ForbiddenError, SignedOutError
from segformer.corpus.errors import UserError
from segformer.webapp import demo
from segformer.webapp.serving.errors import error_response
from segformer.webapp.serving.plain_pages import error_page
from segformer.webapp.serving.proxy import is_tls
from segformer.webapp.serving.same_site import API, HEALTH, refusal
from segformer.webapp.visitor import DEMO_COOKIE, site, visitor_of

SIGN_IN_PATHS = ("/sign-in", "/sign-out", "/join")
"""These paths need no sign-in, and neither do `PUBLIC_FILES`."""
PUBLIC_FILES = ("/ui/assets/", "/ui/plotly.min.js", "/static/", "/_stcore/health")


class Gate:
    """Middleware that requires sign-in, also for Streamlit's own routes: its socket, uploads and downloads."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self.app
        if scope["type"] != "lifespan" and not _is_open(scope["path"]):
            request = HTTPConnection(scope)
            answer = _demo_refusal(request) if site.demo else await run_in_threadpool(_sign_in_refusal, request)
            if answer is not None:
                app = refusal(scope, answer)
            elif _is_page(request):
                send = _uncached(send)
                if site.demo and not request.cookies.get(DEMO_COOKIE):
                    send = _with_demo_cookie(request, send)
        await app(scope, receive, send)


def set_cookie(request: HTTPConnection, response: Response, name: str, value: str, max_age: int | None = None) -> None:
    """Sets an HttpOnly cookie. SameSite is Lax, not Strict, so that a link from an email opens signed in."""
    response.set_cookie(name, value, max_age=max_age, httponly=True, samesite="lax", secure=is_tls(request))


def _is_open(path: str) -> bool:
    """Whether the path skips this gate. The API does, because it checks its own tokens, but a demo has no API."""
    return path == HEALTH or path.startswith(PUBLIC_FILES) or (path.startswith(API) and not site.demo)


def _sign_in_refusal(request: HTTPConnection) -> Response | None:
    path = request.scope["path"]
    try:
        if path not in SIGN_IN_PATHS:
            visitor_of(request)
    except UserError as error:
        if isinstance(error, SignedOutError) and _is_page(request):
            wanted = path[1:] + (f"?{request.url.query}" if request.url.query else "")
            return RedirectResponse(f"sign-in?{urlencode({'next': wanted})}" if wanted else "sign-in", 303)
        if isinstance(error, DatabaseError) and _is_page(request):
            return error_page(error)
        if isinstance(error, SignedOutError) and _is_read_by_person(request):
            return PlainTextResponse("You are signed out. Open SegFormer Studio again to sign in.", error.status)
        return error_response(error)
    return None


def _demo_refusal(request: HTTPConnection) -> Response | None:
    path = request.scope["path"]
    if path.startswith(("/ui/", API, *SIGN_IN_PATHS)) and not path.startswith(demo.ROUTES):
        return error_response(ForbiddenError("This is not part of the demo."))
    return None


def _is_page(request: HTTPConnection) -> bool:
    return request.scope.get("method") == "GET" and request.scope["path"].count("/") == 1


def _is_read_by_person(request: HTTPConnection) -> bool:
    """Whether a person will read the body: they followed a link, or Streamlit quotes it in its "Connection error"."""
    return request.headers.get("sec-fetch-mode") == "navigate" or "/_stcore/" in request.scope["path"]


def _uncached(send: Send) -> Send:
    """Adds `Cache-Control: no-store`. Otherwise Back after Sign out would show the browser's cached page."""

    async def send_unstored(message: Message) -> None:
        if message["type"] == "http.response.start":
            MutableHeaders(scope=message)["Cache-Control"] = "no-store"
        await send(message)

    return send_unstored


def _with_demo_cookie(request: HTTPConnection, send: Send) -> Send:
    carrier = Response()
    set_cookie(request, carrier, DEMO_COOKIE, secrets.token_urlsafe(32))

    async def send_with_cookie(message: Message) -> None:
        if message["type"] == "http.response.start":
            message["headers"] = [*message["headers"], (b"set-cookie", carrier.headers["set-cookie"].encode())]
        await send(message)

    return send_with_cookie
