"""A leader and an annotator find essays in the library, and act on them."""

import re
from contextlib import closing

from playwright.sync_api import expect

from segformer.annotations.identity.accounts import add_account
from segformer.annotations.identity.people import local_person
from segformer.annotations.library.projects import default_project
from segformer.annotations.storage.database import Database
from tests.annotations.examples import FINISH, PASSWORD, essay, join, proposal, save, store
from tests.browser.editor import Editor
from tests.browser.forked import ForkedServer
from tests.browser.test_gold import signed_in


def press(page, name):
    page.get_by_role("button", name=name).last.click()


def choose(page, menu, option):
    page.get_by_role("combobox", name=menu).click()
    page.get_by_role("option", name=option).click()


def test_filters_last_and_a_selection_is_acted_on(home, new_page):
    with closing(Database.open()) as database, ForkedServer(home, "--no-worker") as server:
        me = local_person(database)
        leader = add_account(database, me, "leader", PASSWORD).person
        add_account(database, me, "annotator", PASSWORD)
        place = database, leader, default_project(database, leader).id
        (annotator,) = join(*place, "annotator", "annotator")
        ids = [
            store(*place, essay(f"<b>{n}</b>", metadata={"class": ("north", "south")[n > 21]}), proposal(3))
            for n in range(25)
        ]

        page = signed_in(new_page(), server, "leader", "library")
        count = page.locator(".sf-selected")
        press(page, "Filters")
        choose(page, "Metadata", "class")
        choose(page, "Value", "north")
        expect(count).to_have_text("22 essays")
        page.get_by_label("Search", exact=True).fill("OF sentence")
        page.keyboard.press("Enter")
        expect(page.locator("mark").first).to_have_text("Sentence")
        page.reload()
        page.get_by_role("link", name="<b>0</b>").click()
        Editor(page).shown()
        page.get_by_role("link", name="Library").first.click()
        expect(count).to_have_text("22 essays")
        expect(page).to_have_url(re.compile("value=north"))

        page.get_by_test_id("stPagination").get_by_text("2", exact=True).click()
        expect(page.locator(".sf-essay")).to_have_count(2)
        page.get_by_test_id("stPagination").get_by_text("1", exact=True).click()
        expect(page.locator(".sf-essay")).to_have_count(20)
        page.get_by_label("Select this page").check()
        press(page, "Select all 22")
        page.get_by_label("Select <b>3</b>").uncheck()
        expect(count).to_have_text("21 essays selected")
        press(page, "Export")
        expect(page.get_by_text("Only the 21 essays selected in the library.")).to_be_visible()
        page.get_by_role("link", name="Library").first.click()
        page.get_by_label("Select <b>3</b>").check()
        press(page, "Assign")
        choose(page, "To whom", "annotator, as annotator")
        page.get_by_role("dialog").get_by_role("button", name="Assign").click()
        expect(page.get_by_text("Assigned 22 essays.")).to_be_visible()

        page.locator(".sf-essay").first.get_by_role("button", name="Edit").click()
        page.get_by_label("Title", exact=True).fill("Costs $5, not $10")
        page.get_by_label("class", exact=True).fill("south")
        press(page, "Save")
        expect(count).to_have_text("21 essays")
        choose(page, "Value", "south")
        page.get_by_label("Select Costs $5, not $10").check()
        page.get_by_label("Select <b>22</b>").check()
        page.locator(".sf-acts").get_by_role("button", name="Delete").click()
        expect(page.get_by_role("dialog")).to_contain_text("2 essays (“Costs $5, not $10”")
        press(page, "Delete for good")
        expect(count).to_have_text("2 essays")

        save(database, annotator, ids[1], FINISH)
        phone = new_page(viewport={"width": 390, "height": 800})
        signed_in(phone, server, "annotator", f"library?person={leader.id}&state=to_validate&page=9")
        expect(phone.locator(".sf-selected")).to_have_text("21 essays")
        phone.get_by_label("Select this page").check()
        press(phone, "Select all 21")
        expect(phone.get_by_role("button", name=re.compile("Delete|Assign|Edit"))).to_have_count(0)
        press(phone, "Discard my annotation")
        press(phone, "Discard for good")
        expect(phone.get_by_role("status").first).to_contain_text("on 1 essay. Skipped: 20 essays without work")
