import json
from contextlib import closing

from playwright.sync_api import expect

from segformer.annotations.campaign.assignments import assign_essays
from segformer.annotations.identity.accounts import add_account
from segformer.annotations.identity.people import local_person
from segformer.annotations.library.projects import default_project
from segformer.annotations.library.streaming import stream_records
from segformer.annotations.storage.database import Database
from segformer.corpus.splitting import split_essay
from tests.annotations import examples
from tests.annotations.examples import FINISH, PASSWORD, join, save, store
from tests.browser.editor import POTATO, Editor
from tests.browser.test_gold import signed_in


def test_a_validator_settles_three_opinions(server, page, tmp_path):
    essay = split_essay(POTATO, id="potato")
    coders = {"annotator-1": [0, 4, 7, 10, 14], "annotator-2": [0, 4, 11, 14, 18], "annotator-3": [0, 4, 10, 14]}
    record = {
        "id": "potato",
        "sentences": essay.sentences,
        "paragraph_starts": essay.paragraph_starts,
        "coders": coders,
    }
    (tmp_path / "coded.jsonl").write_text(json.dumps(record))
    server.run("import", tmp_path / "coded.jsonl", "--project", "Study", "--no-propose")

    editor = Editor(page).open(server.url, 1, "validator")
    decisions = page.locator(".sf-decisions li b")
    expect(decisions).to_have_text(["After 4", "After 7", "After 10 or 11", "After 14", "After 18"])
    expect(editor.divider(11)).to_contain_text("1 here, 2 above")
    assert editor.divider(10).locator(".sf-votes i").evaluate_all("(all) => all.map((i) => i.className)") == [
        "yes",
        "",
        "yes",
    ]
    assert editor.boundaries() == []

    editor.press("Shift+A")
    assert editor.boundaries() == [4, 14]
    editor.press("q", "x", "j", "a")
    assert editor.kinds() == {4: "accepted", 7: "rejected", 10: "rejected", 11: "accepted", 14: "accepted", 18: "open"}
    editor.press("Control+Enter")
    expect(page.get_by_role("dialog")).to_contain_text("1 decision still open")
    editor.press("Escape", "a", "d")
    editor.toggle(2)
    editor.finish()

    server.run("export", "--project", "Study", "--complete", "--output", tmp_path / "gold.jsonl")
    exported = json.loads((tmp_path / "gold.jsonl").read_text())
    assert [segment["start"] for segment in exported["segments"]] == [0, 2, 4, 11, 14, 19]
    history = {segment["start"]: segment["history"]["by"] for segment in exported["segments"][1:]}
    assert (history[2], history[11]) == ("me", "annotator-2")
    assert len(exported["annotations"]) == 4


def test_changed_opinions_open_decisions_and_two_near_boundaries_can_stay(server, page):
    at = examples.essay().offsets
    with closing(Database.open()) as database:
        admin = add_account(database, local_person(database), "admin", PASSWORD).person
        own = database, admin, default_project(database, admin).id
        annotators, essay_id = join(*own, "annotator", "a", "b"), store(*own, examples.essay())
        assign_essays(*own)
        for person, gap in zip(annotators, (1, 3), strict=True):
            boundaries = [("boundary", at[each], True) for each in (gap, 6, 7)]
            save(database, person, essay_id, *boundaries, ("label", at[7], "floods"), FINISH)

        editor = Editor(signed_in(page, server, "admin", f"essay?id={essay_id}&role=validator")).shown()
        heading = page.locator(".sf-decisions h2")
        for gap in (1, 3):
            editor.choose(gap)
            editor.press("a")
        editor.press("Shift+A")
        assert editor.boundaries() == [1, 3, 6, 7]
        editor.finish()

        for person in annotators:
            save(database, person, essay_id, ("boundary", at[6], False), ("label", at[7], "sources"))
        expect(heading).to_have_text("2 decisions to make")
        page.get_by_role("button", name="Remove it").click()
        page.get_by_role("button", name="sources", exact=True).click()
        expect(heading).to_have_text("Nothing left to decide")
        editor.finish()
        gold = next(stream_records(*own)).gold.segmentation
        assert (gold.boundaries, gold.segments[-1].label) == ((1, 3, 7), "sources")
