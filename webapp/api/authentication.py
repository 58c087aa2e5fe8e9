"""Authenticates every API request before its route runs."""

from collections.abc import Callable, Coroutine
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request, Response, Security
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer

from segformer.annotations.errors import SignedOutError
from segformer.annotations.identity.api_tokens import person_with_api_token
from segformer.annotations.identity.people import local_person
from segformer.webapp.api import PREFIX
from segformer.webapp.api.errors import REFUSALS
from segformer.webapp.api.thread_pools import quick_pool
from segformer.webapp.visitor import Visitor, needs_sign_in, shared_database

_BEARER = HTTPBearer(
    scheme_name="token",
    description="Made on the account page, or by `segformer tokens add`. A server without sign-in needs none.",
    auto_error=False,
)


def router_for(tag: str, prefix: str = "") -> APIRouter:
    """A router whose routes all require authentication."""
    return APIRouter(
        prefix=PREFIX + prefix,
        tags=[tag],
        route_class=_AuthenticatingRoute,
        dependencies=[Security(_BEARER)],
        responses=REFUSALS,
    )


class _AuthenticatingRoute(APIRoute):
    """Authenticates before the route runs. A dependency would not do: FastAPI reads the whole body before those."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def admit(request: Request) -> Response:
            request.scope["caller"] = await _identify(request)
            response = await handle(request)
            response.headers["Cache-Control"] = "no-store"
            return response

        return admit


@quick_pool
def _identify(request: Request) -> Visitor:
    """Finds the caller by their bearer token. Cookies are ignored, so another site cannot use a browser's session."""
    database = shared_database()
    scheme, _, secret = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer" and secret.strip():
        if person := person_with_api_token(database, secret.strip()):
            return Visitor(database, person)
        raise SignedOutError("This token is wrong, has expired or was revoked.")
    if needs_sign_in(request):
        raise SignedOutError("Make a token on your account page, and send it as “Authorization: Bearer TOKEN”.")
    return Visitor(database, local_person(database))


async def _caller(request: Request) -> Visitor:
    return request.scope["caller"]


Caller = Annotated[Visitor, Depends(_caller)]
