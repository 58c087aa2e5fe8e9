"""A whole campaign, as its four people go through it."""

import json
import re

from playwright.sync_api import expect

from segformer.annotations.identity.people import local_person
from segformer.annotations.library.projects import create_project, get_project
from segformer.annotations.storage.database import Database
from tests.annotations.examples import PASSWORD, essay, proposal, store
from tests.browser.editor import Editor
from tests.browser.forked import ForkedServer
from tests.jobs.waiting import eventually

GUIDELINES = "A *new* topic costs $5, not $10."


def accept(page, link, name=None):
    page.goto(link)
    if name:
        page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_label("Once more").fill(PASSWORD)
    page.get_by_role("button", name="Create my account").dblclick(delay=30)
    return page


def set_up(page, stored_guidelines):
    """Returns the invitation links of two annotators and a validator."""
    page.get_by_label("Annotators", exact=True).fill("annotator-1, annotator-2")
    page.get_by_label("Validators", exact=True).fill("validator-1")
    page.get_by_role("button", name="Add and invite").click()
    links = page.locator(".st-key-invitations [data-testid=stCode] code")
    expect(links).to_have_count(3)
    invitations = links.all_inner_texts()
    guidelines = page.get_by_role("textbox", name="Guidelines")
    guidelines.press_sequentially(GUIDELINES[:9])
    eventually(lambda: stored_guidelines() == GUIDELINES[:9])
    guidelines.press_sequentially(GUIDELINES[9:])
    page.reload()
    expect(guidelines).to_have_value(GUIDELINES)
    eventually(lambda: stored_guidelines() == GUIDELINES)
    for _ in range(5):
        page.get_by_role("slider").press("PageUp")
    expect(page.get_by_text("4 annotations and 2 validations to give out, with 1 blind essay.")).to_be_visible()
    page.get_by_role("button", name="Assign the essays").click()
    expect(page.get_by_text("16 sentences · 1 blind")).to_have_count(3)
    return invitations


def open_from_queue(page, name):
    page.get_by_role("link", name="My work").click()
    page.get_by_role("link", name=name).click()
    expect(page.get_by_text(f"Sentence 0 of {name}.")).to_be_visible()
    return Editor(page)


def test_from_invitation_to_exported_gold(home, new_page):
    database = Database.open()
    me = local_person(database)
    project = create_project(database, me, "Rivers")
    for name in ("rhine", "danube"):
        store(database, me, project.id, essay(name), proposal(3, method="imported"))

    with ForkedServer(home, "--allow-host", "studio.test", "--no-worker") as server:
        first_link = re.search(r"http\S+/join\?token=\S+", server.log)[0]
        leader = accept(new_page(), f"{first_link}&next=project", "leader")
        links = set_up(leader, lambda: get_project(database, me, project.id).guidelines)
        first, second, validator = (accept(new_page(), link) for link in links)

        expect(first.get_by_text(GUIDELINES)).to_be_visible()
        rows = first.locator(".st-key-rows-annotator > div")
        blind = rows.filter(has_text="blind").get_by_role("link").inner_text().strip()
        (assisted,) = {"rhine", "danube"} - {blind}
        expect(validator.get_by_text("Waiting for the annotators.")).to_be_visible()

        for page, extra in ((first, 5), (second, 6)):
            for name, proposed, added in ((blind, [], [2]), (assisted, [3], [extra])):
                editor = open_from_queue(page, name)
                assert editor.boundaries() == proposed
                editor.toggle(*added)
                editor.finish()

        editor = open_from_queue(validator, blind)
        validator.get_by_role("button", name="Send back…").click()
        validator.get_by_label("Annotator").select_option("annotator-2")
        validator.get_by_label("What should change").fill("Is the <b>end</b> one topic?")
        with validator.expect_response("**/send-back"):
            validator.get_by_role("button", name="Send back", exact=True).click()

        second.goto(f"{server.url}/queue")
        expect(second.get_by_text("Is the <b>end</b> one topic?")).to_be_visible()
        editor = open_from_queue(second, blind)
        editor.toggle(7)
        editor.finish()

        for name, gap, key in ((blind, 7, "x"), (assisted, 6, "a")):
            validator.goto(f"{server.url}/queue")
            editor = open_from_queue(validator, name)
            validator.get_by_role("button", name="Accept 1 unanimous").click()
            editor.choose(gap)
            editor.press(key)
            editor.finish()

        leader.reload()
        expect(leader.get_by_text("2 of 2 finished")).to_have_count(3)
        leader.get_by_role("link", name="Export").click()
        with leader.expect_download() as download:
            leader.get_by_role("link", name="Download").click()
        records = {record["id"]: record for record in map(json.loads, download.value.path().read_text().splitlines())}

        first.goto(f"{server.url}/account")
        first.get_by_role("textbox", name="Name").fill("script")
        first.get_by_role("button", name="Make a token").dblclick(delay=100)
        expect(first.get_by_role("button", name="Revoke")).to_be_visible()
        expect(first.get_by_text("Copy your token now.")).to_be_visible()
        expect(first.get_by_test_id("stToast")).to_have_count(0, timeout=1)

        first.get_by_role("button", name="Sign out").click()
        first.goto(f"{server.url}/library")
        first.get_by_label("Name").fill("annotator-1")
        first.get_by_label("Password").fill(PASSWORD)
        first.keyboard.press("Enter")
        expect(first.get_by_role("heading", name="Library")).to_be_visible()
        server.run("users", "disable", "annotator-1")
        first.get_by_role("link", name="My work").click()
        expect(first.get_by_text("You are signed out")).to_be_visible()

    def starts(holder):
        return [segment["start"] for segment in holder["segments"]]

    assert (starts(records[blind]), starts(records[assisted])) == ([0, 2], [0, 3, 6])
    opinions = sorted((each["role"], starts(each)) for each in records[blind]["annotations"])
    assert opinions == [("annotator", [0, 2]), ("annotator", [0, 2, 7]), ("validator", [0, 2])]
    assert "Traceback" not in server.log
