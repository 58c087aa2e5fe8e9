import json

from playwright.sync_api import expect

from segformer.corpus.splitting import split_essay
from tests.browser.editor import POTATO, Editor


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
