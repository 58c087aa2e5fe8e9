"""Hands `/api/` to the HTTP API, which is built at its first request so that the server starts without it."""

from starlette.routing import Route
from starlette.types import ASGIApp

from segformer.webapp.api.lanes import quick_lane
from segformer.webapp.serving.late import Late, import_lock


@quick_lane
def _build() -> ASGIApp:
    with import_lock:
        from segformer.webapp.api.app import app
    return app


API = Route("/api/{rest:path}", Late(_build), name="api")
