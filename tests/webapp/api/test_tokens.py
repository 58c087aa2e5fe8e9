from datetime import timedelta

import pytest
from streamlit.components.v2.component_manager import BidiComponentManager
from streamlit.runtime.context import ContextProxy
from streamlit.testing.v1 import AppTest
from typer.testing import CliRunner

from segformer.annotations.campaign.members import set_disabled
from segformer.annotations.errors import ForbiddenError, NotFoundError
from segformer.annotations.identity.accounts import add_account, change_password, set_password
from segformer.annotations.identity.api_tokens import (
    add_api_token,
    list_api_tokens,
    person_with_api_token,
    revoke_api_token,
)
from segformer.annotations.identity.sessions import sign_in
from segformer.annotations.storage import tables
from segformer.cli.main import app
from segformer.corpus.errors import UserError
from segformer.webapp import demo
from segformer.webapp.visitor import session_cookie, site
from tests.annotations.examples import PASSWORD
from tests.webapp.api.client import api_client
from tests.webapp.client import client_for


@pytest.fixture
def engineer(database, me):
    add_account(database, me, "leader", PASSWORD)
    return add_account(database, me, "engineer", PASSWORD).person


@pytest.fixture
def token(database, engineer):
    return add_api_token(database, engineer, "script")


def test_a_token_acts_as_its_person_and_its_use_is_noted(database_url, database, engineer, token):
    assert list_api_tokens(database, engineer)[0].used_at is None
    assert api_client(token).get("/me").json() == {"name": "engineer", "is_admin": False}
    (listed,) = list_api_tokens(database, engineer)
    assert listed.created_at <= listed.used_at < listed.expires_at
    with database.reading() as connection:
        assert token not in repr(connection.execute(tables.tokens.select()).all())
    revoke_api_token(database, engineer, "script")
    refused = api_client(token).get("/me")
    assert (refused.status_code, refused.headers["www-authenticate"]) == (401, "Bearer")


@pytest.mark.parametrize("end", ["disabled", "reset", "changed", "expired"])
def test_a_token_ends(end, database, me, engineer, token, monkeypatch):
    if end == "disabled":
        set_disabled(database, me, engineer.id, True)
        set_disabled(database, me, engineer.id, False)
    elif end == "reset":
        set_password(database, me, engineer.id, PASSWORD)
    elif end == "changed":
        change_password(database, engineer, PASSWORD, PASSWORD)
    else:
        for module in ("tokens", "api_tokens"):
            monkeypatch.setattr(
                f"segformer.annotations.identity.{module}.now", lambda: tables.now() + timedelta(days=91)
            )
    assert api_client(token).get("/me").status_code == 401
    assert list_api_tokens(database, engineer) == ()
    assert add_api_token(database, engineer, "script")


def test_a_session_is_no_token_and_a_token_no_session(database, token):
    session = sign_in(database, "engineer", PASSWORD, "here")
    assert api_client(session).get("/me").status_code == 401
    assert api_client(cookies={session_cookie(): session}).get("/me").status_code == 401
    assert client_for(cookies={session_cookie(): session}).get("/library").status_code == 200
    browser = client_for(cookies={session_cookie(): token}, headers={"Authorization": f"Bearer {token}"})
    assert browser.get("/library").status_code == 303


def test_a_token_makes_no_token_and_nobody_revokes_anothers(database, me, token):
    with pytest.raises(ForbiddenError):
        add_api_token(database, person_with_api_token(database, token), "another")
    with pytest.raises(NotFoundError):
        revoke_api_token(database, me, "script")


def test_alone_no_token_is_needed_but_other_sites_are_refused(api, monkeypatch):
    assert api.get("/me").json() == {"name": "me", "is_admin": True}
    assert api_client("wrong").get("/me").status_code == 401
    assert api.post("/projects", json={"name": "A"}, headers={"Origin": "http://other.test"}).status_code == 403
    monkeypatch.setattr(site, "is_exposed", True)
    assert api.get("/me").status_code == 401


def test_the_demo_has_no_api(home, monkeypatch):
    monkeypatch.setattr(site, "demo", demo.Demo())
    assert api_client().post("/segment", json={"text": "Bees."}).json() == {"error": "This is not part of the demo."}
    assert not home.exists()


def account_page():
    from segformer.webapp.navigation import SCREENS

    SCREENS["account"].run()


def test_the_page_shows_a_token_once_and_a_new_password_ends_it(database, engineer, monkeypatch):
    def submit(button, *texts):
        for box, text in zip(page.text_input, texts, strict=True):
            box.set_value(text)
        next(each for each in page.button if each.label == button).click().run()

    monkeypatch.setattr(BidiComponentManager, "discover_and_register_components", lambda *_, **__: None)
    monkeypatch.setattr(ContextProxy, "cookies", {session_cookie(): sign_in(database, "engineer", PASSWORD, "here")})
    page = AppTest.from_function(account_page, default_timeout=120).run()
    submit("Make a token", "", "", "", "script")
    client = api_client(page.code[0].value)
    assert client.get("/me").status_code == 200 and not page.run().code
    submit("Change my password", PASSWORD, "another password", "another password", "")
    assert page.success and client.get("/me").status_code == 401


def tokens(*arguments):
    return CliRunner().invoke(app, ["tokens", *arguments], catch_exceptions=False).stdout


def test_the_command_adds_lists_and_revokes(engineer):
    client = api_client(tokens("add", "engineer", "nightly export", "--days", "2").strip())
    person, name, _, used, _ = tokens("list").split("\t")
    assert (person, name, used) == ("engineer", "nightly export", "never")
    assert client.get("/me").status_code == 200
    tokens("revoke", "engineer", "nightly export")
    assert (client.get("/me").status_code, tokens("list")) == (401, "")


def test_the_command_names_a_mistake(database, me, token):
    add_account(database, me, "invited", None)
    mistakes = {
        "already a token": ("add", "engineer", "script"),
        "1 to 3,650 days": ("add", "engineer", "other", "--days", "0"),
        "no account": ("add", "invited", "script"),
        "no token named": ("revoke", "engineer", "other"),
    }
    for cause, arguments in mistakes.items():
        with pytest.raises(UserError, match=cause):
            tokens(*arguments)
