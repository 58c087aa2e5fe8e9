"""The life of a gold, as the people around it meet it."""

import json
import re
from dataclasses import replace

from playwright.sync_api import expect

from segformer.annotations.campaign.assignments import assign_essays
from segformer.annotations.identity.accounts import add_account
from segformer.annotations.identity.people import local_person
from segformer.annotations.library.importing import add_records
from segformer.annotations.library.projects import default_project
from segformer.annotations.library.streaming import stream_records
from segformer.annotations.storage.database import Database
from segformer.corpus.values.record import Record
from tests.annotations.examples import FINISH, PASSWORD, essay, join, proposal, save, store, work
from tests.browser.editor import Editor
from tests.browser.forked import ForkedServer

AT = essay().offsets


def signed_in(page, server, name, path):
    page.goto(f"{server.url}/{path}")
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    return page


def press(page, name):
    page.get_by_role("button", name=name, exact=name == "Done").click()


def test_gold_is_made_corrected_outdated_restored_and_withdrawn(home, new_page):
    database = Database.open()
    me = local_person(database)
    leader = add_account(database, me, "leader", PASSWORD).person
    leading = (database, leader, default_project(database, leader).id)
    add_account(database, me, "validator", PASSWORD)
    a, b = join(*leading, "annotator", "annotator-1", "annotator-2")
    join(*leading, "validator", "validator")
    essay_id = store(*leading, essay(), proposal(3, method="imported"))
    untouched = store(*leading, essay("ponds"), proposal(3, method="imported"))
    assign_essays(*leading)
    save(database, a, essay_id, ("boundary", AT[2], True), ("label", AT[2], "floods"), FINISH)
    disputed = Record(essay=essay("lakes"), annotations=(work("leader", 2), work("annotator-1", 6)))
    add_records(*leading, [disputed])

    def gold():
        record = next(stream_records(*leading))
        return record.gold and (record.maker.name, record.segmentation.boundaries, record.gold.gold_state)

    with ForkedServer(home, "--no-worker") as server:
        validating = Editor(signed_in(new_page(), server, "validator", f"essay?id={essay_id}")).shown()
        page, notice = validating.page, validating.page.locator(".sf-notice.gold")
        press(page, "Done")
        expect(validating.message).to_contain_text("Gold needs 2 finished opinions, and this essay has 1.")

        save(database, b, essay_id, ("boundary", AT[2], True), ("label", AT[2], "sources"), FINISH)
        expect(page.locator(".sf-lanes-legend")).to_contain_text("annotator-2")
        press(page, "Accept 1 unanimous")
        expect(page.locator(".sf-decisions h2")).to_have_text("1 decision to make")
        press(page, "sources")
        press(page, "Done")
        expect(notice).to_contain_text("This is the gold.")
        assert next(stream_records(*leading)).segmentation.segments[1].label == "sources"
        press(page, "Reopen")
        expect(page.get_by_role("dialog")).to_contain_text("Withdraw the gold?")
        press(page, "Cancel")

        correcting = Editor(lead := signed_in(new_page(), server, "leader", "library"))
        expect(lead.locator(f"[data-essay='{essay_id}']")).to_contain_text("Gold")
        lead.get_by_role("link", name="rivers").click()
        assert correcting.shown().boundaries() == [2]
        with lead.expect_download() as download:
            press(lead, "Download this essay")
        assert json.loads(download.value.path().read_text())["made_by"]["kind"] == "gold"
        correcting.finish()
        correcting.toggle(5)
        expect(lead.get_by_role("dialog")).to_contain_text("This is validator's gold")
        correcting.press("Enter", "Escape")
        assert (correcting.boundaries(), len(next(stream_records(*leading)).annotations)) == ([2], 3)

        validating.toggle(7)
        expect(correcting.divider(7)).to_be_visible()
        correcting.toggle(5)
        press(lead, "Correct the gold")
        expect(correcting.divider(5)).to_be_visible()
        expect(lead).to_have_url(re.compile("role=validator"))
        assert correcting.saved() and gold() == ("validator", (2, 7), None)
        press(lead, "Done")
        press(lead, "Replace the gold")
        expect(notice).to_contain_text("This is the gold, by leader.")
        assert gold() == ("leader", (2, 5, 7), None)

        press(lead, "History")
        lead.get_by_role("button", name="Restore…").last.click()
        lead.get_by_role("button", name="Restore", exact=True).click()
        expect(validating.divider(7)).to_have_count(0)
        assert gold() == ("validator", (2,), None)

        save(database, a, essay_id, ("boundary", AT[4], True))
        expect(notice).to_contain_text("outdated")
        lead.goto(f"{server.url}/dashboard")
        expect(lead.locator(".sf-card", has_text="Gold, outdated")).to_contain_text("1")
        lead.get_by_role("link", name="lakes").click()
        expect(lead.locator(".sf-lanes-legend")).to_contain_text("annotator-1")
        correcting.toggle(4)
        expect(correcting.message).to_contain_text("nobody validates their own work")

        page.get_by_role("link", name="My work").click()
        expect(page.get_by_text("Gold outdated")).to_be_visible()
        press(page, "Validate the next essay")
        press(page, "Send back…")
        page.get_by_label("What should change").fill("Why here?")
        with page.expect_response("**/send-back"):
            press(page, "Withdraw the gold and send back")
        assert gold() is None

        correcting.open(server.url, untouched).toggle(5)
        expect(lead.get_by_role("dialog")).to_contain_text("Annotate this essay too?")
        press(lead, "Start my own annotation")
        expect(correcting.divider(5)).to_be_visible()
    assert "Traceback" not in server.log


def test_someone_alone_corrects_imported_work_unasked_and_compares_namesakes(server, page):
    database = Database.open()
    me = local_person(database)
    alone = (database, me, default_project(database, me).id)
    records = [
        Record(essay=replace(essay(name), title="Rivers"), proposals=(proposal(3),), annotations=(annotation,))
        for name, annotation in (("rhine", work("v", 4, role="validator")), ("danube", work("a", 6)))
    ]
    gold, corrected = (each.essay_id for each in add_records(*alone, records))

    for essay_id, stored in ((gold, 4), (corrected, 6)):
        editor = Editor(page).open(server.url, essay_id)
        assert editor.boundaries() == [stored]
        editor.toggle(1, 2)
        expect(editor.divider(2)).to_be_visible()
        editor.finish()
    found = [(each.maker.kind, each.segmentation.boundaries, len(each.annotations)) for each in stream_records(*alone)]
    assert found == [("gold", (1, 2, 4), 2), ("annotator", (1, 2, 6), 2)]

    page.goto(f"{server.url}/compare?essay={gold}")
    expect(page.get_by_text("Sentence 0 of rhine.").first).to_be_visible()
    page.get_by_role("combobox", name="Stored essay").click()
    page.get_by_role("option", name=f"Rivers (no. {corrected})").click()
    expect(page.get_by_text("Sentence 0 of danube.").first).to_be_visible()
