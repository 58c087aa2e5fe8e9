"""Parts of the server that are imported after it has started, so that the browser can begin to load the page."""

import threading
from collections.abc import Awaitable, Callable

from starlette.types import ASGIApp, Receive, Scope, Send

import_lock = threading.RLock()
"""Hold this while importing such a part. If two threads import one package at once, each can find it half loaded."""


class LazyApp:
    """An ASGI application that is built at its first request."""

    def __init__(self, build: Callable[[], Awaitable[ASGIApp]]) -> None:
        self._build = build
        self._app: ASGIApp | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self._app = self._app or await self._build()
        await self._app(scope, receive, send)
