from urllib.parse import parse_qs, urlsplit

import pytest
from typer.testing import CliRunner

from segformer.annotations.errors import SignedOutError
from segformer.annotations.identity.people import local_person
from segformer.annotations.identity.sessions import accept_invitation, sign_in
from segformer.annotations.library.projects import create_project
from segformer.annotations.storage.database import Database
from segformer.cli.main import app
from segformer.corpus.errors import UserError
from tests.annotations.examples import CHEAP_HASHER, PASSWORD


@pytest.fixture(autouse=True)
def cheap_hashes(monkeypatch):
    monkeypatch.setattr("segformer.annotations.identity.passwords._hasher", CHEAP_HASHER)


def users(*arguments, password=PASSWORD):
    result = CliRunner().invoke(app, ["users", *arguments], input=f"{password}\n", catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_accounts_are_added_listed_reset_and_disabled():
    database = Database.open()
    create_project(database, local_person(database), "Rivers")
    users("add", "leader")
    link = users("add", "annotator-1", "--project", "Rivers", "--link", "https://studio.test/").strip()
    assert users("list") == "annotator-1\tinvited\tannotator in Rivers\nleader\tactive\tadmin\n"
    assert accept_invitation(database, link.removeprefix("https://studio.test/join?token="), PASSWORD)
    users("reset", "annotator-1", password="another password")
    users("disable", "annotator-1")
    with pytest.raises(SignedOutError, match="disabled"):
        sign_in(database, "annotator-1", "another password", "here")
    users("enable", "annotator-1")
    assert sign_in(database, "annotator-1", "another password", "here")


@pytest.mark.parametrize(
    ("arguments", "password", "cause"),
    [
        (("add", "leader"), PASSWORD, "already"),
        (("add", "other"), "short", "at least 10"),
        (("add", "other", "--project", "Lakes"), PASSWORD, "no project named"),
        (("reset", "other"), PASSWORD, "nobody named"),
        (("disable", "leader"), "", "only admin"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(arguments, password, cause):
    users("add", "leader")
    with pytest.raises(UserError, match=cause):
        users(*arguments, password=password)
    assert users("list") == "leader\tactive\tadmin\n"


def test_the_first_admin_can_be_given_a_link():
    query = parse_qs(urlsplit(users("add", "the leader", "--link", "https://studio.test/studio").strip()).query)
    assert accept_invitation(Database.open(), *query["token"], PASSWORD, *query["name"])
    assert users("list") == "the leader\tactive\tadmin\n"
