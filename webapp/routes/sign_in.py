"""Signing in and out, and accepting an invitation. Plain forms, because only a route can set an HttpOnly cookie."""

import logging
import re
from collections.abc import Callable

import anyio
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from segformer.annotations.errors import SignedOutError
from segformer.annotations.identity.accounts import invite
from segformer.annotations.identity.people import local_person
from segformer.annotations.identity.sessions import accept_invitation, has_accounts, read_invitation, sign_in, sign_out
from segformer.annotations.identity.tokens import LIFETIMES
from segformer.corpus.errors import InputError, UserError
from segformer.webapp.serving.plain_pages import Fields, error_page, plain_page
from segformer.webapp.serving.sign_in_gate import set_cookie
from segformer.webapp.visitor import address_of, needs_sign_in, session_cookie, shared_database, visitor_of

_OWN_PAGE = re.compile(r"[\w-]*(\?[\w=&%.+-]*)?", re.ASCII)
_THREADS = anyio.CapacityLimiter(8)
"""Sign-in has its own threads, so that a flood of password guesses cannot keep editors from saving."""

log = logging.getLogger(__name__)


def _sign_in(request: Request, fields: Fields) -> Response:
    database, name = shared_database(), fields.get("name", "")
    if request.method == "POST":
        try:
            return _start_session(
                request, fields, sign_in(database, name, fields.get("password", ""), address_of(request))
            )
        except UserError as error:
            # The name is not logged, because people type their password into the wrong field.
            log.warning("A sign-in from %s failed: %s", address_of(request), str(error))
            return plain_page("sign-in.html", fields, error)
    try:
        visitor_of(request)
    except SignedOutError:
        return plain_page("sign-in.html" if has_accounts(database) else "no-admin.html", fields)
    return _redirect_to_next(fields)


def _join(request: Request, fields: Fields) -> Response:
    database = shared_database()
    if "token" not in fields and not needs_sign_in(request):
        # Without accounts, the local person has every right already, so they need no link to become the first admin.
        alone = local_person(database)
        fields = {**fields, "token": invite(database, alone, alone.id)}
    token, password = fields.get("token", ""), fields.get("password", "")
    invitation = read_invitation(database, token)
    if request.method != "POST":
        return plain_page("join.html", fields, invitation=invitation)
    try:
        if password != fields.get("repeated"):
            raise InputError("The two passwords differ.")
        return _start_session(request, fields, accept_invitation(database, token, password, fields.get("name", "")))
    except InputError as error:
        return plain_page("join.html", fields, error, invitation=invitation)


def _sign_out(request: Request, fields: Fields) -> Response:
    sign_out(shared_database(), request.cookies.get(session_cookie(), ""))
    response = RedirectResponse("sign-in", 303)
    set_cookie(request, response, session_cookie(), "", max_age=0)
    return response


def _start_session(request: Request, fields: Fields, token: str) -> Response:
    sign_out(shared_database(), request.cookies.get(session_cookie(), ""))
    log.info("Somebody signed in from %s.", address_of(request))
    response = _redirect_to_next(fields)
    set_cookie(request, response, session_cookie(), token, max_age=int(LIFETIMES["session"].total_seconds()))
    return response


def _redirect_to_next(fields: Fields) -> Response:
    """Redirects to the `next` field, but only if that is one of our pages. This prevents an open redirect."""
    wanted = fields.get("next", "")
    return RedirectResponse(f"./{wanted if _OWN_PAGE.fullmatch(wanted) else ''}", 303)


def _form_route(path: str, handle: Callable[[Request, Fields], Response], *methods: str) -> Route:
    async def endpoint(request: Request) -> Response:
        sent = await request.form(max_files=0, max_fields=10, max_part_size=20_000)
        fields = {
            name: str(value) for name, value in (sent if request.method == "POST" else request.query_params).items()
        }
        try:
            return await anyio.to_thread.run_sync(handle, request, fields, limiter=_THREADS)
        except UserError as error:
            return error_page(error)

    return Route(path, endpoint, methods=methods, name=path[1:])


ROUTES = [
    _form_route("/sign-in", _sign_in, "GET", "POST"),
    _form_route("/join", _join, "GET", "POST"),
    _form_route("/sign-out", _sign_out, "POST"),
]
