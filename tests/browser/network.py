"""Faults of the network between a page and the server."""

from contextlib import contextmanager


@contextmanager
def intercepted(page, pattern, handle=lambda request: request.abort()):
    """Afterwards the route stays and lets requests pass: Playwright can fail to remove one that holds a request."""
    is_on = True
    page.route(pattern, lambda request: handle(request) if is_on else request.fallback())
    yield
    is_on = False
