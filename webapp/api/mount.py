"""Mounts the HTTP API at `/api/`. It is imported at its first request, so that the server starts sooner."""

from starlette.routing import Route
from starlette.types import ASGIApp

from segformer.webapp.api.thread_pools import quick_pool
from segformer.webapp.serving.lazy import LazyApp, import_lock


@quick_pool
def _build() -> ASGIApp:
    with import_lock:
        from segformer.webapp.api.app import app
    return app


API = Route("/api/{rest:path}", LazyApp(_build), name="api")
