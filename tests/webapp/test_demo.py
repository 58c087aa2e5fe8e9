import gc
import time
import weakref

import pytest
from limits import parse

from segformer.annotations.errors import ThrottledError
from segformer.annotations.identity.people import local_person
from segformer.annotations.library.projects import default_project
from segformer.corpus.errors import InputError
from segformer.webapp import demo
from segformer.webapp.visitor import DEMO_COOKIE, site
from tests.annotations.examples import essay, store
from tests.webapp.client import client_for


@pytest.fixture(autouse=True)
def running(monkeypatch):
    monkeypatch.setattr(site, "demo", demo.Demo())
    return site.demo


def paste(database, text):
    me = local_person(database)
    return store(database, me, default_project(database, me).id, text)


def test_visitors_see_only_their_own_essay_and_nothing_reaches_the_disk(running, home):
    first, second = client_for(), client_for()
    assert first.post("/ui/editor/open", json={"essay": 1}).status_code == 403
    assert "HttpOnly" in first.get("/").headers["set-cookie"]
    second.get("/")
    essay_id = paste(running.database_for(first.cookies[DEMO_COOKIE], "here", None), essay())
    assert first.post("/ui/editor/open", json={"essay": essay_id}).json()["name"] == "rivers"
    assert second.post("/ui/editor/open", json={"essay": essay_id}).status_code == 404
    assert not home.exists()


def test_a_long_essay_is_refused(running):
    with pytest.raises(InputError, match="50,000 characters"):
        paste(running.database_for("a", "here", None), essay(sentences=3000))


def test_one_address_can_add_only_so_many_essays(running, monkeypatch):
    monkeypatch.setitem(demo.RATES, "essays", parse("1 per minute"))
    paste(running.database_for("a", "here", None), essay())
    with pytest.raises(ThrottledError, match="limit on essays"):
        paste(running.database_for("b", "here", None), essay())
    assert paste(running.database_for("c", "there", None), essay())


def test_a_new_cookie_does_not_lift_the_limit_on_the_model(monkeypatch):
    monkeypatch.setitem(demo.RATES, "proposals", parse("2 per minute"))
    responses = [client_for(cookies={DEMO_COOKIE: name}).post("/ui/editor/propose-first", json={}) for name in "abc"]
    assert [response.status_code for response in responses] == [422, 422, 429]


def test_a_full_demo_turns_newcomers_away_until_somebody_has_left(monkeypatch):
    monkeypatch.setattr(demo, "VISITORS", 1)
    running = demo.Demo()
    first = weakref.ref(running.database_for("a", "here", None))
    with pytest.raises(ThrottledError, match="full"):
        running.database_for("b", "there", None)
    assert running.database_for("a", "here", None) is first()
    running._databases.expire(time.monotonic() + demo.IDLE_MINUTES * 60 + 1)
    gc.collect()
    assert first() is None
    assert running.database_for("b", "there", None).is_in_memory


def test_a_tab_from_a_dropped_visit_reaches_no_essay_of_the_next(running):
    client = client_for(cookies={DEMO_COOKIE: "a"})
    old = {"essay": paste(running.database_for("a", "here", None), essay())}
    running._databases.clear()
    new = {"essay": paste(running.database_for("a", "here", None), essay("bees"))}
    edits = [{"seq": 1, "kind": "note", "offset": 0, "value": "About rivers"}]
    assert client.post("/ui/editor/save", json={**old, "client": "tab", "edits": edits}).status_code == 404
    assert client.get("/ui/editor/download", params=old).status_code == 404
    assert client.post("/ui/editor/open", json=new).json()["marks"] == []
