"""Our routes behind the server's own middleware, without Streamlit and without a socket."""

from starlette.applications import Starlette
from starlette.responses import PlainTextResponse
from starlette.routing import Route
from starlette.testclient import TestClient

from segformer.webapp.server import middleware, own_routes
from segformer.webapp.serving.errors import HANDLERS


def client_for(names=(), url="http://localhost", **options):
    page = Route("/{path:path}", lambda request: PlainTextResponse("a page"))
    app = Starlette(routes=[*own_routes(), page], middleware=middleware(names), exception_handlers=HANDLERS)
    return TestClient(app, base_url=url, follow_redirects=False, **options)
