"""The next person at a shared computer presses Back."""

from contextlib import closing

from playwright.sync_api import expect

from segformer.annotations.identity.accounts import add_account
from segformer.annotations.identity.people import local_person
from segformer.annotations.storage.database import Database
from tests.annotations.examples import PASSWORD


def test_back_after_sign_out_leads_to_the_sign_in_page(server, page):
    with closing(Database.open()) as database:
        add_account(database, local_person(database), "leader", PASSWORD)
    page.goto(f"{server.url}/library")
    page.get_by_label("Name").fill("leader")
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(page.get_by_text("No essays yet")).to_be_visible()
    page.get_by_role("button", name="Sign out").click()
    expect(page).to_have_url(f"{server.url}/sign-in")
    page.go_back()
    expect(page).to_have_url(f"{server.url}/sign-in?next=library")
    expect(page.get_by_label("Password")).to_be_visible()
