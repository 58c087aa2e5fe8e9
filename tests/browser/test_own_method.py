"""A user's function and imported predictions, on the pages."""

import json
from contextlib import closing

from playwright.sync_api import expect

from segformer.annotations.identity.people import local_person
from segformer.annotations.library.importing import add_records
from segformer.annotations.library.projects import default_project
from segformer.annotations.storage.database import Database
from segformer.corpus.values.record import Record
from segformer.jobs.proposals import set_proposal_defaults
from tests.annotations.examples import essay, work
from tests.browser.editor import Editor
from tests.browser.forked import ForkedServer

GOLD = {"rivers": (3, 6), "<i>bees</i>": (1, 7), "lava": (4,)}


def choose(page, menu, option):
    page.get_by_role("combobox", name=menu).click()
    page.get_by_role("option", name=option, exact=True).click()


def test_a_function_and_predictions_are_offered_on_every_page(home, page, monkeypatch, tmp_path):
    monkeypatch.setenv("SEGFORMER_METHODS", "tests.methods:every_third,tests.methods:far_away")
    with closing(Database.open()) as database:
        me = local_person(database)
        place = database, me, default_project(database, me).id
        set_proposal_defaults(*place, method="every_third")
        records = [
            Record(essay=essay(name, metadata={"year": 7 + len(own)}), annotations=(work("v", *own, role="validator"),))
            for name, own in GOLD.items()
        ]
        add_records(*place, [*records, Record(essay=essay("new"))])
    lines = (
        {"id": name, "language": "en", "sentences": essay(name).sentences, "segments": [{"start": 0}, {"start": 4}]}
        for name in GOLD
    )
    (tmp_path / "found.jsonl").write_text("\n".join(map(json.dumps, lines)))
    with ForkedServer(home) as server:
        page.route("**/ui/editor/describe", lambda request: request.abort())
        editor = Editor(page).open(server.url, 4)
        expect(page.get_by_text("This proposal is by every_third. Only SegFormer has")).to_be_visible()
        assert editor.boundaries() == [3, 6]
        expect(page.get_by_label("Sensitivity")).to_be_disabled()
        page.get_by_label("Method", exact=True).select_option("Far away")
        expect(page.get_by_text("Far away sends the text to the lab's server.")).to_be_visible()
        page.get_by_role("button", name="Suggest again").click()
        expect(editor.message).to_contain_text("1 suggestion")

        page.goto(f"{server.url}/import")
        page.locator("input[type=file]").set_input_files(tmp_path / "found.jsonl")
        page.get_by_text("Language, format, and whose").click()
        page.get_by_role("textbox", name="Or as the predictions of the method").fill("mine")
        page.keyboard.press("Enter")
        page.get_by_role("button", name="Import 3 essays").click()
        expect(page.get_by_text("mine has no prediction for 1 essay: “new”.")).to_be_attached()

        page.goto(f"{server.url}/evaluation")
        page.get_by_role("button", name="Clear all").click()
        for name in ("every_third", "mine"):
            page.get_by_role("combobox", name="Segmenters").fill(name)
            page.get_by_role("option", name=name, exact=True).click()
        page.keyboard.press("Escape")
        page.get_by_role("button", name="Evaluate").click()
        expect(page.get_by_text("Where a segmenter goes wrong")).to_be_visible()
        page.reload()
        expect(page.locator(".sf-card strong")).to_have_text(["2", "3", "1", "0"])
        page.get_by_role("button", name="lava").click()
        expect(page.locator(".sf-lanes th")).to_have_text(["Gold", "every_third"])
        expect(page.locator(".sf-lanes .lane b span")).to_have_text(["≈", "+"])
        page.get_by_text("By metadata").click()
        expect(page.locator(".sf-scores").last.locator("tbody th")).to_have_count(2)
        page.get_by_text("Against another segmenter").click()
        expect(page.get_by_text("every_third minus mine")).to_be_visible()

        page.goto(f"{server.url}/compare?essay=1")
        expect(page.locator(".sf-lanes th")).to_have_text(
            ["Gold", "SegFormer", "Transeg", "C99", "TextTiling", "every_third", "mine"]
        )
        expect(page.locator(".sf-lanes tbody td:last-child .missed")).to_have_count(1)

        page.goto(f"{server.url}/project")
        page.get_by_text("Methods disagree").click()
        choose(page, "Compare each essay’s proposal with", "Far away")
        expect(page.get_by_text("Far away sends the text")).to_be_visible()
        expect(page.get_by_role("button", name="Run it on 4 essays")).to_be_visible()
        assert "Traceback" not in server.log
