"""The demo's limits, in front of a route that reads a form as Streamlit's does. tests/browser has the real one."""

import httpx
import pytest
from starlette.applications import Starlette
from starlette.responses import Response
from starlette.routing import Route
from starlette.testclient import TestClient

from segformer.webapp import demo
from segformer.webapp.server import middleware
from segformer.webapp.serving import uploads
from segformer.webapp.visitor import DEMO_COOKIE, site
from tests.jobs.waiting import eventually

MIB = 1024 * 1024


@pytest.fixture
def kept():
    """For each file in Streamlit's memory, whether it was written to disk on its way."""
    return {}


@pytest.fixture
def client(kept, monkeypatch):
    async def keep(request):
        async with request.form() as form:
            kept[request.path_params["file"]] = not form["file"]._in_memory
        return Response(status_code=204)

    monkeypatch.setattr(site, "demo", demo.Demo())
    monkeypatch.setattr(uploads, "_delete", lambda session, file: kept.pop(file, None))
    app = Starlette(routes=[Route(uploads.UPLOADS + "tab/{file}", keep, methods=["PUT"])], middleware=middleware(()))
    with TestClient(app, "http://localhost", cookies={DEMO_COOKIE: "visitor"}) as client:
        yield client


def upload(client, file, size=10, *, announced=True):
    form = httpx.Request("PUT", "http://localhost", files={"file": ("essay.txt", bytes(size))})
    content = form.read() if announced else iter([form.read()])
    headers = {"Content-Type": form.headers["Content-Type"]}
    return client.put(f"{uploads.UPLOADS}tab/{file}", content=content, headers=headers)


@pytest.mark.parametrize("announced", [True, False])
def test_no_file_reaches_the_disk_and_a_refusal_names_the_limit(client, kept, announced):
    assert upload(client, "largest", MIB - 500, announced=announced).status_code == 204
    refused = upload(client, "larger", MIB + 1, announced=announced)
    assert refused.status_code == 413 and "up to 1 MB" in refused.json()["error"]
    assert kept == {"largest": False}


def test_a_new_cookie_does_not_lift_the_limit_and_each_visitor_has_one_file(client, kept):
    statuses = []
    for number in range(40):
        client.cookies = {DEMO_COOKIE: f"visitor-{number % 2}"}
        statuses.append(upload(client, number).status_code)
    assert (statuses, list(kept)) == ([204] * 30 + [429] * 10, ["28", "29"])


def test_without_a_cookie_nothing_is_taken(client, kept):
    client.cookies.clear()
    assert (upload(client, "a").status_code, kept) == (403, {})


def test_a_file_that_no_page_reads_is_deleted(client, kept, monkeypatch):
    monkeypatch.setattr(uploads, "SECONDS_KEPT", 0.01)
    assert upload(client, "a").status_code == 204
    eventually(lambda: not kept)
