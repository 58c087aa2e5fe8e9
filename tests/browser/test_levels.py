"""A two-level essay is corrected by keyboard by two people, validated and exported."""

import json

from playwright.sync_api import expect

from segformer.annotations.campaign.assignments import assign_essays
from segformer.annotations.identity.accounts import add_account
from segformer.annotations.identity.people import local_person
from segformer.annotations.library.projects import default_project, update_project
from segformer.annotations.storage.database import Database
from segformer.corpus.values.proposal import Proposal
from segformer.corpus.values.segmentation import Segmentation
from tests.annotations.examples import PASSWORD, essay, join, store
from tests.browser.editor import Editor
from tests.browser.forked import ForkedServer
from tests.browser.test_gold import signed_in

ESSAY = essay(sentences=14, paragraph_starts=[0, 1, 3, 6, 9, 12], headings=[4])
PROPOSED = Proposal(segmentation=Segmentation.nested(len(ESSAY), {3: 2, 6: 1, 9: 2, 12: 1}), method="segformer")
LABELS = {"Cause": "Why it happened", "Effect": "What came of it", "Remedy": "What to do"}


def test_two_people_correct_an_outline_and_a_third_validates_it(home, new_page, tmp_path):
    database = Database.open()
    leader = add_account(database, local_person(database), "leader", PASSWORD).person
    project = default_project(database, leader)
    leading = (database, leader, project.id)
    update_project(*leading, levels=2, labels=tuple(LABELS), label_descriptions=LABELS, closed_labels=True)
    for name in ("annotator-1", "annotator-2", "validator"):
        add_account(database, leader, name, PASSWORD)
    join(*leading, "annotator", "annotator-1", "annotator-2")
    join(*leading, "validator", "validator")
    address = f"essay?id={store(*leading, ESSAY, PROPOSED)}"
    assign_essays(*leading)

    with ForkedServer(home, "--no-worker") as server:
        first, second = (Editor(signed_in(new_page(), server, f"annotator-{n}", address)).shown() for n in (1, 2))
        rows, tree = first.page.get_by_role("treeitem"), first.page.get_by_role("tree")
        assert first.levels() == PROPOSED.segmentation.levels
        assert rows.locator("small").all_inner_texts() == ["1–6", "1–3", "4–6", "7–12", "7–9", "10–12", "13–14"]

        first.press("1", "Shift+L")
        expect(first.page.get_by_role("dialog", name="Label this sub-topic (1–3)")).to_contain_text("What came of it")
        first.page.keyboard.type("Other\n")
        first.press("Control+a", "2", "n", "[")
        assert first.levels()[3] == 1
        first.press("z", "n", "n", "[")
        assert first.levels() == {3: 2, 6: 1, 9: 1, 12: 1}

        first.press("o", "Home", "ArrowLeft")
        expect(tree).to_be_focused()
        expect(rows.first).to_have_attribute("aria-expanded", "false")
        expect(rows).to_have_count(4)
        first.press("ArrowRight", "ArrowDown", "ArrowDown", "3", "End", "Enter")
        assert rows.locator(".labelled").all_inner_texts() == ["Cause", "Effect", "Remedy"]

        first.press("Shift+E", "ArrowDown", "Enter")
        assert 12 not in first.levels()
        first.press("Home", "e", "j", "j", "j", "j", "Shift+H", "j", "Shift+H", "z", "Shift+Enter")
        first.saved()
        second.page.reload()
        assert second.shown().page.locator("[data-excluded]").count() == 0
        assert second.page.locator("h3.sf-block").count() == 1
        second.press("1", "n", "2", "End", "k", "x", "Shift+Enter")
        second.saved()

        validating = Editor(signed_in(new_page(), server, "validator", address)).shown()
        decisions = validating.page.locator(".sf-decisions")
        assert validating.page.locator("[data-excluded]").count() == 3
        validating.press("Shift+A")
        assert decisions.locator("[data-state=open] b").all_inner_texts() == [
            "Sub-topic's label from 4",
            "Level after 9",
        ]
        assert validating.divider(9).locator(".sf-votes i").all_inner_texts() == ["1", "2"]
        validating.press("q", "3", "q", "]")
        expect(decisions).to_contain_text("Nothing left to decide")
        validating.press("Shift+Enter")
        expect(validating.page.locator(".sf-notice.gold")).to_contain_text("This is the gold.")
        server.run("export", "--project", project.name, "--complete", "--output", tmp_path / "gold.jsonl")
    database.close()

    record = json.loads((tmp_path / "gold.jsonl").read_text())
    assert [(each["start"], each.get("level", 1), each["label"]) for each in record["segments"]] == [
        (0, 1, "Cause"),
        (3, 2, "Remedy"),
        (6, 1, None),
        (9, 2, None),
    ]
    assert record["segments"][0]["sublabels"] == ["Effect"]
    assert (record["made_by"]["kind"], record["headings"], record["excluded"]) == ("gold", [], [0, 12, 13])
    assert [each.get("level", 1) for each in record["annotations"][0]["segments"]] == [1, 2, 1, 1]
