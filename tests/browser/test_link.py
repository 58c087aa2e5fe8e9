"""A copied link, opened on a server that asks for sign-in."""

import base64
import zlib
from contextlib import closing

from playwright.sync_api import expect

from segformer.annotations.identity.accounts import add_account
from segformer.annotations.identity.people import local_person
from segformer.annotations.storage.database import Database
from tests.annotations.examples import PASSWORD
from tests.webapp.editor.test_link import link


def test_a_link_survives_signing_in_even_at_the_second_try(server, page):
    with closing(Database.open()) as database:
        add_account(database, local_person(database), "leader", PASSWORD)
    packed = base64.urlsafe_b64encode(zlib.compress(link().encode())).decode().rstrip("=")
    page.goto(f"{server.url}/#essay={packed}")
    page.get_by_label("Name").fill("leader")
    page.get_by_label("Password").fill(f"not {PASSWORD}")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("wrong")
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(page.get_by_text("This link carries the essay “Bees”")).to_be_visible()
