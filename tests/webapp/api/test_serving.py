"""What holds for every route: limits, errors, threads, and the description."""

import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import anyio
import pytest

from segformer.corpus.errors import UserError
from segformer.corpus.limits import LimitError
from segformer.webapp.api.app import app
from segformer.webapp.api.thread_pools import model_pool
from segformer.webapp.routes.inference import proposing_pool
from segformer.webapp.visitor import site
from tests.annotations.examples import essay, store
from tests.jobs.waiting import eventually
from tests.webapp.api.client import api_client
from tests.webapp.client import client_for

JSON = {"Content-Type": "application/json"}


def endless_post(path, content_type="application/json", start=b""):
    """The status, and how many megabytes were read of a body that never ends."""
    chunks, sent = [], []

    async def receive():
        chunks.append(b" " * 1_000_000 if chunks else start)
        return {"type": "http.request", "body": chunks[-1], "more_body": True}

    async def send(message):
        sent.append(message)

    headers = [(b"content-type", content_type.encode()), (b"host", b"localhost")]
    scope = {"type": "http", "method": "POST", "path": path, "query_string": b"", "headers": headers}
    anyio.run(client_for().app, scope, receive, send)
    return sent[0]["status"], len(chunks[1:])


def test_a_body_is_read_only_up_to_the_limit_and_a_strangers_not_at_all(api, monkeypatch):
    monkeypatch.setattr("segformer.corpus.limits.FILE_BYTES", 2_000_000)
    part = b'--x\r\nContent-Disposition: form-data; name="file"; filename="a.txt"\r\n\r\n'
    assert endless_post("/ui/editor/save") == endless_post("/api/v1/segment") == (413, 9)
    assert endless_post("/api/v1/projects/1/import") == (413, 3)
    assert endless_post("/api/v1/projects/1/import", "multipart/form-data; boundary=x", part) == (413, 2)
    assert endless_post("/api/v1/projects/2/import") == (404, 0)
    assert "limit is 2 MB" in api.post("/projects/1/import", content=b" " * 2_000_001).json()["error"]
    monkeypatch.setattr(site, "is_exposed", True)
    assert endless_post("/api/v1/segment") == endless_post("/api/v1/projects/1/import") == (401, 0)


@pytest.mark.parametrize("body", [b'{"name": "Secret', b"\xff\xfe\xfd", b"[" * 100_000, b"9" * 5000], ids=len)
def test_bad_json_is_refused_without_an_echo(api, body):
    for path in ("/segment", "/projects/1/import"):
        response = api.post(path, content=body, headers=JSON)
        assert response.status_code == 400 and len(response.text) < 150 and "Secret" not in response.text


def test_every_failure_has_the_same_shape(api, monkeypatch):
    responses = [api.get("/nothing"), api.delete("/projects"), api.get(f"/projects/{10**30}")]
    monkeypatch.setattr("segformer.annotations.library.projects.get_project", lambda *_: {}["Secret"])
    responses.append(client_for(raise_server_exceptions=False).get("/api/v1/projects/1"))
    assert [response.status_code for response in responses] == [404, 405, 422, 500]
    assert responses[1].headers["allow"] == "GET, POST"
    assert all(response.json().keys() == {"error"} and "Secret" not in response.text for response in responses)


@pytest.mark.parametrize(
    ("error", "status"),
    [(LimitError("Too long."), 413), (OSError(28, "No space left"), 503), (KeyError("Secret"), 500)],
)
def test_the_pages_routes_and_the_api_report_a_failure_alike(api, monkeypatch, error, status):
    monkeypatch.setattr("segformer.annotations.storage.database.Database.reading", Mock(side_effect=error))
    client = client_for(raise_server_exceptions=False)
    ours = client.post("/ui/editor/open", json={"essay": 1})
    theirs = client.get("/api/v1/projects")
    assert (ours.status_code, ours.json()) == (theirs.status_code, theirs.json())
    assert ours.status_code == status and "Secret" not in ours.text


def test_calls_that_wait_for_the_model_keep_no_editor_from_saving(api, database, me, monkeypatch):
    essay_id, released = store(database, me, 1, essay()), threading.Event()

    def slow(*_, **__):
        released.wait(120)
        raise UserError("Released.")

    def segment():
        return client.post("/segment", json={"sentences": ["Bees."], "language": "en"})

    monkeypatch.setattr("segformer.model.methods.registry.propose_for_all", slow)
    monkeypatch.setattr(model_pool, "max_waiting", 2)
    with api_client() as client, ThreadPoolExecutor(4) as pool:
        client.portal.call(lambda: setattr(anyio.to_thread.current_default_thread_limiter(), "total_tokens", 1))
        waiting = [pool.submit(segment) for _ in range(4)]
        try:
            while model_pool.limiter.statistics().tasks_waiting < 2 and not any(each.done() for each in waiting):
                time.sleep(0.01)
            edit = {"client": "tab", "seq": 1, "kind": "finished", "offset": 0, "value": True}
            saved = client.post(
                "http://localhost/ui/editor/save", json={"essay": essay_id, "client": "tab", "edits": [edit]}
            )
            listed, refused = client.get("/projects"), segment()
        finally:
            released.set()
        assert [each.result().json() for each in waiting] == [{"error": "Released."}] * 4
    assert (saved.status_code, listed.status_code, refused.status_code) == (200, 200, 429)
    assert refused.headers["retry-after"]


def test_visitors_who_wait_for_the_model_see_their_place_and_keep_nobody_from_saving(api, database, me, monkeypatch):
    essay_id, released = store(database, me, 1, essay()), threading.Event()
    threads = proposing_pool.limiter.total_tokens

    def slow(*_, **__):
        released.wait(120)
        raise UserError("Released.")

    def ask(route, **body):
        return client.post(f"/ui/editor/{route}", json={"essay": essay_id, "split_revision": 0, **body})

    monkeypatch.setattr("segformer.model.methods.registry.segformer_for", slow)
    with client_for() as client, ThreadPoolExecutor(threads + 2) as pool:
        client.portal.call(lambda: setattr(anyio.to_thread.current_default_thread_limiter(), "total_tokens", 1))
        waiting, statistics = [], proposing_pool.limiter.statistics
        try:
            for number in range(threads + 2):
                waiting.append(pool.submit(ask, "propose-first", ticket=str(number)))
                eventually(lambda: statistics().borrowed_tokens + statistics().tasks_waiting == len(waiting))
            saved = ask("save", client="tab", edits=[{"seq": 1, "kind": "finished", "offset": 0, "value": True}])
            reports = [ask("progress", ticket=str(number)).json() for number in (0, threads, threads + 1)]
        finally:
            released.set()
        assert [each.result().json() for each in waiting] == [{"error": "Released."}] * (threads + 2)
        assert ask("progress", ticket=str(threads)).json() is None
    assert saved.status_code == 200 and reports[0] is None
    assert "number 1 in the queue" in reports[1]["activity"] and "number 2 in the queue" in reports[2]["activity"]


def test_the_description_and_its_page_need_no_token_and_no_other_host(database, monkeypatch):
    monkeypatch.setattr(site, "is_exposed", True)
    client = client_for()
    description, page = client.get("/api/v1/openapi.json").json(), client.get("/api/v1/docs").text
    assert description == client.get("/api/openapi.json").json()
    for methods in description["paths"].values():
        for route in methods.values():
            assert route["security"] == [{"token": []}] and f'id="{route["operationId"]}"' in page
    assert not re.search(r'(src|href)="(https?:)?//', page)


def test_the_examples_in_the_description_work(api):
    description = app.openapi()
    for example in description["components"]["schemas"]["SegmentRequest"]["examples"]:
        assert api.post("/segment", json=example).status_code == 200
    bodies = description["paths"]["/api/v1/projects/{project_id}/import"]["post"]["requestBody"]["content"]
    assert api.post("/projects/1/import", json=bodies["application/json"]["schema"]["examples"][0]).json()["added"] == 2


def test_addresses_lie_under_the_base_path(api, monkeypatch):
    monkeypatch.setattr(site, "base_path", "/studio")
    client = client_for(url="http://localhost/studio/api/v1")
    assert client.get("/openapi.json").json()["servers"] == [{"url": "/studio"}]
    assert client.post("/projects", json={"name": "Lakes"}).headers["location"] == "/studio/api/v1/projects/2"
    assert client.get("/projects?limit=1").json()["next"] == "/studio/api/v1/projects?limit=1&offset=1"
