"""A transcript's segments get titles in the editor, and go out as chapters."""

import zipfile

from playwright.sync_api import expect

from segformer.annotations.identity.people import local_person
from segformer.annotations.library.projects import default_project
from segformer.annotations.storage.database import Database
from segformer.corpus.values.proposal import Proposal
from segformer.corpus.values.segmentation import Segment, Segmentation
from tests.annotations.examples import store
from tests.browser.editor import Editor
from tests.browser.forked import ForkedServer
from tests.jobs.test_chapters import TALK

TYPED = "<b>Rivers</b> & $5 silt"


def test_titles_and_times_reach_the_chapters(home, page):
    database = Database.open()
    me = local_person(database)
    proposed = Proposal(segmentation=Segmentation(6, (Segment(0), Segment(3, "Hot rock"))), method="llm")
    essay_id = store(database, me, default_project(database, me).id, TALK, proposed)
    with ForkedServer(home, "--no-worker") as server:
        editor = Editor(page).open(server.url, essay_id)
        expect(page.locator('[data-sentence="5"]')).to_have_attribute("data-time", "1:00:05")
        expect(editor.divider(0).locator(".sf-phrases")).to_contain_text("Deltas")
        editor.choose(1)
        editor.press("c")
        assert "Deltas" in page.get_by_role("textbox", name="Title").input_value()
        page.keyboard.type(f"{TYPED}\n")
        editor.choose(3)
        editor.press("d")
        editor.saved().open(server.url, essay_id)
        expect(editor.divider(0).locator(".sf-phrases")).to_have_text(TYPED)
        expect(editor.divider(4).locator(".sf-phrases, .sf-time")).to_have_text(["Hot rock", "0:25"])
        editor.finish()

        page.goto(f"{server.url}/export")
        page.get_by_text("Chapters (list)", exact=True).click()
        expect(page.get_by_role("spinbutton", name="Shortest chapter")).to_have_value("10")
        with page.expect_download() as download:
            page.get_by_role("link", name="Download Chapters (list)").click()
        with zipfile.ZipFile(download.value.path()) as archive:
            assert archive.read(archive.namelist()[0]).decode() == f"0:00 {TYPED}\n0:25 Hot rock\n"
