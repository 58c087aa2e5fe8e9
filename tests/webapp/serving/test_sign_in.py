import re

import pytest
from starlette.websockets import WebSocketDisconnect

from segformer.annotations.identity.accounts import add_account
from segformer.annotations.identity.people import local_person
from segformer.webapp.server import build_app, own_routes
from segformer.webapp.visitor import shared_database, site
from tests.annotations.examples import CHEAP_HASHER, PASSWORD
from tests.webapp.client import client_for

LEADER = {"name": "leader", "password": PASSWORD}


@pytest.fixture(autouse=True)
def database(home, monkeypatch):
    monkeypatch.setattr("segformer.annotations.identity.passwords._hasher", CHEAP_HASHER)
    shared_database.cache_clear()
    yield shared_database()
    shared_database.cache_clear()


@pytest.fixture
def account(database):
    add_account(database, local_person(database), "leader", PASSWORD)


def test_alone_there_is_no_sign_in_until_one_creates_an_account():
    client, stranger = client_for(), client_for()
    assert stranger.get("/library").text == "a page"
    token = re.search(r'name="token" value="(.+?)"', client.get("/join").text)[1]
    assert "differ" in client.post("/join", data={**LEADER, "token": token, "repeated": "other"}).text
    client.post("/join", data={**LEADER, "token": token, "repeated": PASSWORD})
    assert client.get("/library").text == "a page"
    assert stranger.get("/essay?id=3").headers["location"] == "sign-in?next=essay%3Fid%3D3"
    assert stranger.get("/join").status_code == 404


@pytest.mark.parametrize("address", [("0.0.0.0", ()), ("127.0.0.1", ("studio.test",))])
def test_a_public_address_without_accounts_is_closed_and_nobody_can_make_themselves_admin(monkeypatch, address):
    monkeypatch.setattr(site, "is_exposed", False)
    monkeypatch.setattr("segformer.webapp.server.set_up_streamlit", lambda options: None)
    build_app(*address)
    client = client_for()
    assert "segformer users add" in client.get("/", follow_redirects=True).text
    assert client.get("/join").status_code == client.post("/join", data=LEADER).status_code == 404
    assert client.post("/ui/editor/open", json={"essay": 1}).status_code == 401


@pytest.mark.parametrize(
    "header",
    [
        *("Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto", "Via", "X-Real-IP"),
        *("CF-Connecting-IP", "True-Client-IP", "X-Original-URL", "X-Envoy-External-Address"),
    ],
)
def test_without_an_account_nothing_is_open_to_a_forwarded_request(header):
    assert client_for().get("/ui/backup").status_code == 200
    client = client_for(headers={header: "192.0.2.4"})
    assert "segformer users add" in client.get("/library", follow_redirects=True).text
    assert client.get("/join").status_code == client.post("/join", data=LEADER).status_code == 404
    own = [
        route.path
        for route in own_routes()
        if route.path.startswith("/ui/") and "POST" in getattr(route, "methods", ())
    ]
    answers = [*map(client.post, own), *map(client.get, ("/ui/backup", "/ui/export", "/media/a", "/api/v1/projects"))]
    assert own and {answer.status_code for answer in answers} == {401}
    with pytest.raises(WebSocketDisconnect) as closed, client.websocket_connect("ws://localhost/_stcore/stream"):
        pass
    assert closed.value.code == 1008


def test_others_wrong_passwords_from_the_same_address_keep_nobody_out(account):
    client = client_for()
    for number in range(60):
        assert client.post("/sign-in", data={"name": f"pupil-{number}", "password": "guess"}).status_code == 401
    assert client.post("/sign-in", data={**LEADER, "password": "a slip"}).status_code == 401
    assert client.post("/sign-in", data=LEADER).status_code == 303


def test_a_session_is_a_guarded_cookie_that_ends_at_sign_out(account):
    client = client_for()
    response = client.post("/sign-in", data={**LEADER, "next": "essay?id=3"})
    assert response.headers["location"] == "./essay?id=3"
    assert {"HttpOnly", "SameSite=lax"} <= set(response.headers["set-cookie"].split("; "))
    copied = client_for(cookies=dict(client.cookies))
    assert copied.get("/library").status_code == 200
    client.post("/sign-out")
    assert (dict(client.cookies), copied.get("/library").status_code) == ({}, 303)


def test_the_browser_keeps_no_copy_of_a_page_and_no_person_is_shown_json(account):
    client = client_for()
    client.post("/sign-in", data=LEADER)
    assert client.get("/library").headers["cache-control"] == "no-store"
    client.post("/sign-out")
    link = {"Sec-Fetch-Mode": "navigate"}
    for answer in (client.get("/library/_stcore/host-config"), client.get("/ui/export", headers=link)):
        assert answer.status_code == 401 and answer.text.startswith("You are signed out.")
    assert client.post("/ui/editor/save").json() == {"error": "You are signed out."}


def test_behind_tls_the_cookie_is_secure(account):
    response = client_for().post("/sign-in", data=LEADER, headers={"X-Forwarded-Proto": "https"})
    assert "Secure" in response.headers["set-cookie"]


@pytest.mark.parametrize("wanted", ["//other.test", "https://other.test", "/\\other.test", "a\r\nb"])
def test_signing_in_never_leads_to_another_site(account, wanted):
    assert client_for().post("/sign-in", data={**LEADER, "next": wanted}).headers["location"] == "./"


def test_wrong_passwords_are_throttled_and_names_stay_text(account):
    responses = [client_for().post("/sign-in", data={"name": '"><script>', "password": "guess"}) for _ in range(6)]
    assert [response.status_code for response in responses] == [401] * 5 + [429]
    assert "<script>" not in responses[0].text


def test_streamlits_own_routes_need_sign_in_too(account):
    client = client_for()
    assert client.get("/media/export.zip").status_code == client.put("/_stcore/upload_file/a/b").status_code == 401
    assert client.get("/_stcore/health").status_code == 200
    with pytest.raises(WebSocketDisconnect) as closed, client.websocket_connect("ws://localhost/_stcore/stream"):
        pass
    assert closed.value.code == 1008


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.test"},
        {"Host": "[broken"},
        {"Origin": "http://other.test"},
        {"Origin": "http://localhost:9"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "no-cors"},
    ],
)
def test_forged_requests_are_refused_without_sign_in_too(headers):
    client = client_for()
    assert client.post("/ui/editor/open", json={"essay": 1}, headers={"Origin": "http://localhost"}).status_code == 404
    assert client.post("/ui/editor/open", json={"essay": 1}, headers=headers).status_code == 403
    assert client.get("/library", headers=headers).status_code == 403
    with (
        pytest.raises(WebSocketDisconnect) as closed,
        client.websocket_connect("ws://localhost/x", headers=dict(headers)),
    ):
        pass
    assert closed.value.code == 1008


def test_a_link_from_another_site_and_an_allowed_host_name_work():
    link = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "navigate"}
    response = client_for(["Studio.test"], "http://studio.test").get("/library", headers=link)
    assert (response.text, response.headers["x-frame-options"]) == ("a page", "SAMEORIGIN")
