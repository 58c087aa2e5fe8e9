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
from segformer.webapp.serving.plain_pages import Fields, closed_door, door
from segformer.webapp.serving.sign_in_gate import set_cookie
from segformer.webapp.visitor import address_of, needs_sign_in, session_cookie, shared_database, visitor_of

_OWN_PAGE = re.compile(r"[\w-]*(\?[\w=&%.+-]*)?", re.ASCII)
_THREADS = anyio.CapacityLimiter(8)
"""Of their own, so that a flood of guesses at passwords keeps no editor from saving."""

log = logging.getLogger(__name__)


def _sign_in(request: Request, fields: Fields) -> Response:
    database, name = shared_database(), fields.get("name", "")
    if request.method == "POST":
        try:
            return _enter(request, fields, sign_in(database, name, fields.get("password", ""), address_of(request)))
        except UserError as error:
            # Without the name, because people type their password into the wrong field.
            log.warning("A sign-in from %s failed: %s", address_of(request), str(error))
            return door("sign-in.html", fields, error)
    try:
        visitor_of(request)
    except SignedOutError:
        return door("sign-in.html" if has_accounts(database) else "no-admin.html", fields)
    return _onward(fields)


def _join(request: Request, fields: Fields) -> Response:
    database = shared_database()
    if "token" not in fields and not needs_sign_in(request):
        # Whoever works alone has every right already, and so needs no link to become the first admin.
        alone = local_person(database)
        fields = {**fields, "token": invite(database, alone, alone.id)}
    token, password = fields.get("token", ""), fields.get("password", "")
    invitation = read_invitation(database, token)
    if request.method != "POST":
        return door("join.html", fields, invitation=invitation)
    try:
        if password != fields.get("repeated"):
            raise InputError("The two passwords differ.")
        return _enter(request, fields, accept_invitation(database, token, password, fields.get("name", "")))
    except InputError as error:
        return door("join.html", fields, error, invitation=invitation)


def _sign_out(request: Request, fields: Fields) -> Response:
    sign_out(shared_database(), request.cookies.get(session_cookie(), ""))
    response = RedirectResponse("sign-in", 303)
    set_cookie(request, response, session_cookie(), "", max_age=0)
    return response


def _enter(request: Request, fields: Fields, token: str) -> Response:
    sign_out(shared_database(), request.cookies.get(session_cookie(), ""))
    log.info("Somebody signed in from %s.", address_of(request))
    response = _onward(fields)
    set_cookie(request, response, session_cookie(), token, max_age=int(LIFETIMES["session"].total_seconds()))
    return response


def _onward(fields: Fields) -> Response:
    """Only to a page of ours, so that nobody can make our sign-in page lead to theirs."""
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
            return closed_door(error)

    return Route(path, endpoint, methods=methods, name=path[1:])


ROUTES = [
    _form_route("/sign-in", _sign_in, "GET", "POST"),
    _form_route("/join", _join, "GET", "POST"),
    _form_route("/sign-out", _sign_out, "POST"),
]
