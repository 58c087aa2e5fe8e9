"""My work leads to everything that waits for a person."""

from contextlib import closing

from playwright.sync_api import expect

from segformer.annotations.campaign.assignments import assign_essays
from segformer.annotations.identity.accounts import add_account
from segformer.annotations.identity.people import local_person
from segformer.annotations.library.projects import create_project, default_project
from segformer.annotations.storage.database import Database
from tests.annotations.examples import PASSWORD, essay, join, store
from tests.browser.test_gold import signed_in


def test_my_work_points_to_other_projects_and_to_essays_that_nobody_has(server, page):
    with closing(Database.open()) as database:
        admin = add_account(database, local_person(database), "admin", PASSWORD).person
        default_project(database, admin)
        own = database, admin, create_project(database, admin, "*Autumn* $5").id
        join(*own, "annotator", "admin")
        store(*own, essay("assigned"))
        assign_essays(*own)
        store(*own, essay("imported later"))

    signed_in(page, server, "admin", "queue")
    page.get_by_role("link", name="*Autumn* $5: 2 essays").click()
    expect(page.get_by_role("link", name="assigned")).to_be_visible()
    page.get_by_role("link", name="Show in the library").click()
    expect(page.locator(".sf-essay a")).to_have_text(["imported later"])
