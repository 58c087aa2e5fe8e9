"""Signing in and out, and accepting an invitation. Plain forms, because only a route can set an HttpOnly cookie."""

import re
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import streamlit
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route
from starlette.templating import Jinja2Templates

from annotations.accounts import invite
from annotations.errors import SignedOutError
from annotations.passwords import MIN_LENGTH
from annotations.people import local_person
from annotations.sessions import accept_invitation, has_accounts, read_invitation, sign_in, sign_out
from annotations.tokens import LIFETIMES
from corpus.errors import InputError, UserError
from webapp.gate import set_cookie
from webapp.visitor import address_of, needs_sign_in, session_cookie, shared_database, visitor_of

Fields = Mapping[str, str]
_TEMPLATES = Jinja2Templates(Path(__file__).parent.parent / "templates")
_OWN_PAGE = re.compile(r"[\w-]*(\?[\w=&%.+-]*)?", re.ASCII)


def _sign_in(request: Request, fields: Fields) -> Response:
    database, name = shared_database(), fields.get("name", "")
    if request.method == "POST":
        try:
            return _enter(request, fields, sign_in(database, name, fields.get("password", ""), address_of(request)))
        except UserError as error:
            return _page(request, "sign-in.html", fields, error)
    try:
        visitor_of(request)
    except SignedOutError:
        return _page(request, "sign-in.html" if has_accounts(database) else "no-admin.html", fields)
    return _onward(fields)


def _join(request: Request, fields: Fields) -> Response:
    database = shared_database()
    if "token" not in fields and not needs_sign_in():
        # Whoever works alone has every right already, and so needs no link to become the first admin.
        alone = local_person(database)
        fields = {**fields, "token": invite(database, alone, alone.id)}
    token, password = fields.get("token", ""), fields.get("password", "")
    invitation = read_invitation(database, token)
    if request.method != "POST":
        return _page(request, "join.html", fields, invitation=invitation)
    try:
        if password != fields.get("repeated"):
            raise InputError("The two passwords differ.")
        return _enter(request, fields, accept_invitation(database, token, password, fields.get("name", "")))
    except InputError as error:
        return _page(request, "join.html", fields, error, invitation=invitation)


def _sign_out(request: Request, fields: Fields) -> Response:
    sign_out(shared_database(), request.cookies.get(session_cookie(), ""))
    response = RedirectResponse("sign-in", 303)
    set_cookie(request, response, session_cookie(), "", max_age=0)
    return response


def _enter(request: Request, fields: Fields, token: str) -> Response:
    sign_out(shared_database(), request.cookies.get(session_cookie(), ""))
    response = _onward(fields)
    set_cookie(request, response, session_cookie(), token, max_age=int(LIFETIMES["session"].total_seconds()))
    return response


def _onward(fields: Fields) -> Response:
    """Only to a page of ours, so that nobody can make our sign-in page lead to theirs."""
    wanted = fields.get("next", "")
    return RedirectResponse(f"./{wanted if _OWN_PAGE.fullmatch(wanted) else ''}", 303)


def _page(request: Request, template: str, fields: Fields, error: UserError | None = None, **context: Any) -> Response:
    context |= {"fields": fields, "error": error, "fonts": _fonts(), "min_length": MIN_LENGTH}
    status = 200 if error is None else getattr(error, "status", 400)
    return _TEMPLATES.TemplateResponse(request, template, context, status, {"Cache-Control": "no-store"})


@cache
def _fonts() -> dict[str, str]:
    """The app's own type faces, whose file names change with Streamlit's version."""
    root = Path(streamlit.__file__).parent / "static"
    patterns = {"Source Sans": "SourceSans*Upright*", "Source Serif": "SourceSerif*Roman*"}
    return {
        family: path.relative_to(root).as_posix()
        for family, pattern in patterns.items()
        for path in root.glob(f"static/media/{pattern}.woff2")
    }


def _form_route(path: str, handle: Callable[[Request, Fields], Response], *methods: str) -> Route:
    async def endpoint(request: Request) -> Response:
        sent = await request.form(max_files=0, max_fields=10, max_part_size=20_000)
        fields = {
            name: str(value) for name, value in (sent if request.method == "POST" else request.query_params).items()
        }
        try:
            return await run_in_threadpool(handle, request, fields)
        except UserError as error:
            return _page(request, "refused.html", fields, error)

    return Route(path, endpoint, methods=methods, name=path[1:])


ROUTES = [
    _form_route("/sign-in", _sign_in, "GET", "POST"),
    _form_route("/join", _join, "GET", "POST"),
    _form_route("/sign-out", _sign_out, "POST"),
]
