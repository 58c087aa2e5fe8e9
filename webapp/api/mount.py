"""Hands `/api/` to the HTTP API, which is built at its first request so that the server starts without it."""

from starlette.routing import Route
from starlette.types import ASGIApp

from segformer.webapp.api.lanes import quick_lane
from segformer.webapp.late_import import imported
from segformer.webapp.serving.late import Late


@quick_lane
def _build() -> ASGIApp:
    return imported("segformer.webapp.api.app").app


API = Route("/api/{rest:path}", Late(_build), name="api")
