"""From a pasted essay to an export, with the real model."""

import json
import re
from itertools import pairwise

import pytest
from playwright.sync_api import expect

from segformer.webapp.samples import samples
from tests.browser.editor import POTATO, Editor
from tests.browser.forked import ForkedServer
from tests.jobs.waiting import eventually
from tests.model.essays import ESSAYS

PARAGRAPH_STARTS = {4, 7, 10, 14, 18}


def attention(page, direction):
    return page.locator("[data-figure=attention]").evaluate(
        "(figure, name) => figure.data.find((trace) => trace.name === name).z", direction
    )


def click_cell(page, subplot, row, column, size):
    box = page.locator(f'[data-figure=attention] .nsewdrag[data-subplot="{subplot}"]').bounding_box()
    x, y = box["x"] + (column + 0.5) * box["width"] / size, box["y"] + (row + 0.5) * box["height"] / size
    page.mouse.move(x - 1, y)
    page.mouse.move(x, y)
    expect(page.get_by_role("tooltip")).to_be_visible()
    hovered, card = page.get_by_role("tooltip").inner_text(), page.get_by_role("tooltip").bounding_box()
    assert 0 < max(card["y"] - y, y - card["y"] - card["height"]) < 20, "the card stands beside its cell"
    page.mouse.click(x, y)
    return hovered


def downloaded(page, button, folder):
    """Read from the folder, since Playwright has no event for a download that a script begins in Firefox."""
    earlier = set(folder.iterdir())

    def content():
        new = set(folder.iterdir()) - earlier
        is_whole = len(new) == 1 and not any(each.suffix in (".part", ".crdownload") for each in new)
        return is_whole and new.pop().read_bytes()

    page.get_by_role("button", name=button).click()
    return eventually(content)


@pytest.mark.parametrize("new_page", ["chromium", "firefox"], indirect=True)
def test_paste_step_read_correct_restart_export(server, page, downloads):
    editor = Editor(page).paste(server.url, POTATO).figures_drawn()
    proposed = editor.boundaries()
    assert len(proposed) >= 3
    assert set(proposed) <= PARAGRAPH_STARTS
    expect(page.locator(".sf-phrases").first).not_to_be_empty()
    expect(page.locator(".sf-sentence[title]")).to_have_count(len(proposed) + 1)

    # The first pass runs with no barrier: each direction sees its whole side, and only that.
    forward, backward = attention(page, "forward"), attention(page, "backward")
    assert len(forward) == 22
    assert sum(root**2 for root in forward[15]) == pytest.approx(1, abs=0.03)
    assert forward[21][0] > 0
    assert backward[0][21] > 0
    assert not any(forward[5][6:])
    assert not any(backward[5][:5])

    page.get_by_role("button", name="First step").click()
    editor.figures_drawn(step=0)
    (first,) = editor.boundaries()
    assert editor.kinds() == {first: "found"}
    page.get_by_role("button", name="Next step").click()
    editor.figures_drawn(step=1)
    assert editor.kinds()[first] == "barrier"
    expect(page.locator(".sf-steps")).to_contain_text(f"Step 2: with a barrier before sentence {first + 1},")
    assert not any(attention(page, "forward")[first + 1][:first])
    page.get_by_role("button", name="Play").click()
    expect(page.get_by_role("button", name="Result")).to_have_attribute("aria-pressed", "true")
    editor.figures_drawn(step=None)

    page.get_by_label("Attention head").select_option("Head 3")
    editor.figures_drawn(head=2)
    assert attention(page, "forward") != forward
    hovered = click_cell(page, "xy", row=11, column=10, size=22)
    assert "Brown patches spread" in hovered
    assert "late blight" in hovered
    editor.figures_drawn(cursor=12)
    expect(page.locator('[data-sentence="10"]')).to_have_attribute("style", re.compile("forward"))
    assert page.locator('.sf-sentence[style*="backward"]').first.get_attribute("data-sentence") >= "12"
    assert downloaded(page, "Save the probability chart", downloads).startswith(b"\x89PNG")

    accepted, moved, removed = proposed[:3]
    editor.choose(accepted)
    editor.press("a", "d", "l")
    page.keyboard.type("<b>$5 or $10</b>\n")
    editor.press("m")
    page.keyboard.type("=a note\n")
    editor.divider(removed).get_by_role("button", name="Remove").click()
    page.locator('[data-gap="2"]').click()
    corrected = {2: "added", accepted: "accepted", moved + 1: "moved"}
    assert editor.saved().kinds().items() >= corrected.items()
    kinds = editor.kinds()

    page.reload()
    assert editor.shown().kinds() == kinds
    server.kill()
    server.start()
    page.reload()
    assert editor.shown().kinds() == kinds
    expect(editor.divider(moved + 1).locator(".sf-label")).to_have_text("<b>$5 or $10</b>")
    editor.finish()
    expect(editor.message).to_contain_text("No other essay")

    download = downloaded(page, "Download this essay", downloads)

    page.get_by_role("link", name="Library").click()
    expect(page.locator(".sf-facts")).to_contain_text("Corrected")
    exported = server.home / "export.jsonl"
    server.run("export", "--project", "My essays", "--complete", "--output", exported)
    record = json.loads(exported.read_text())
    assert json.loads(download) == record
    segments = {segment["start"]: segment for segment in record["segments"]}
    assert list(segments) == [0, *kinds]
    assert removed not in segments
    assert segments[moved + 1]["label"] == "<b>$5 or $10</b>"
    assert segments[moved + 1]["note"] == "=a note"
    assert "Traceback" not in server.log


@pytest.fixture(scope="module")
def shared_server(tmp_path_factory):
    """One server for the tests below, each on an essay of its own, so that the model is loaded once."""
    with ForkedServer(tmp_path_factory.mktemp("main-job") / "home") as running:
        yield running
        assert "Traceback" not in running.log


def test_controls_and_suggestions_keep_the_persons_decisions(shared_server, page):
    editor = Editor(page).paste(shared_server.url, POTATO + "The harvest is in autumn.").figures_drawn()
    removed = editor.boundaries()[0]
    editor.toggle(removed, 2)

    page.get_by_label("Segments").fill("8")
    page.get_by_label("Segments").press("Enter")
    expect(page.locator(".sf-name")).to_contain_text("8 segments")
    assert removed not in editor.boundaries()
    assert editor.kinds()[2] == "added"
    editor.press("v")
    assert len(editor.boundaries()) < 7

    page.get_by_label("Segments").fill("2")
    page.get_by_label("Segments").press("Enter")
    expect(page.locator(".sf-name")).to_contain_text("2 segments")
    editor.press("r")
    expect(editor.message).to_contain_text("suggestion")
    suggested = [gap for gap, kind in editor.kinds().items() if kind == "suggested"]
    assert len(suggested) >= 2
    assert removed not in suggested
    assert editor.boundaries() == [2], "a suggestion changes nothing until it is accepted"
    editor.press("x", "Shift+A")
    assert editor.saved().boundaries() == [2, *suggested[1:]]


def test_headings_sentences_and_undo(shared_server, page):
    text = "# Rivers\n\nRivers carry silt deltas grow from it. Floods come.\n\n# Coins\n\nCoins are struck. They wear."
    editor = Editor(page).paste(shared_server.url, f"🐝 Bees hum.\n\n{text}").figures_drawn()
    assert editor.kinds().items() >= {1: "heading", 4: "heading"}.items()
    sentences = page.locator(".sf-sentence")

    editor.choose(2)
    editor.press("s")
    page.get_by_role("button", name="deltas").click()
    expect(sentences.nth(3)).to_have_text("deltas grow from it.")
    assert editor.kinds()[5] == "heading"
    editor.press("z")
    expect(sentences).to_have_count(7)
    editor.press("y")
    expect(sentences).to_have_count(8)
    editor.choose(7)
    editor.press("Shift+S")
    expect(sentences.last).to_have_text("Coins are struck. They wear.")
    editor.choose(5)
    editor.press("Shift+S")
    expect(editor.message).to_contain_text("Remove this boundary")

    editor.press("?")
    expect(page.get_by_role("dialog", name="Keys")).to_contain_text("Move down a sentence")


def test_a_second_level_is_chosen_in_the_editor(shared_server, page):
    editor = Editor(page).paste(shared_server.url, POTATO + "The harvest is in October.").figures_drawn()
    editor.press("n", "]")
    expect(editor.message).to_contain_text("Choose more under Levels")
    with page.expect_response("**/editor/propose"):
        page.get_by_role("button", name="2 levels").click()
    expect(page.get_by_role("tree")).to_be_visible()
    editor.choose(2)
    editor.press("]")
    assert editor.saved().levels()[2] == 2
    editor.figures_drawn()
    page.get_by_role("button", name="1 level").click()
    expect(page.get_by_role("tree")).to_be_hidden()


def test_a_long_single_paragraph_gets_boundaries_and_a_window(shared_server, page):
    editor = Editor(page).paste(shared_server.url, " ".join(POTATO.split() * 12))
    editor.figures_drawn()
    assert len(editor.boundaries()) >= 12
    assert set(range(22, 264, 22)) <= set(editor.boundaries()), "Each copy starts a segment."
    figure = page.locator("[data-figure=attention]")
    assert figure.evaluate("(figure) => [figure.data[0].y0, figure.data[0].z.length]") == [1, 64]
    editor.press("End")
    editor.figures_drawn(cursor=263)
    assert figure.evaluate("(figure) => figure.data[0].y0") == 264 - 63


def test_essays_that_are_run_together_are_cut_where_they_meet_and_nowhere_else(shared_server, page):
    essays = [" ".join(file.read_text(encoding="utf-8").split()) for file in sorted(ESSAYS.glob("*-*"))]
    editor = Editor(page).paste(shared_server.url, " ".join(essays))
    expect(page.locator("[data-kind]").first).to_be_attached()
    sentences = page.locator(".sf-sentence").all_text_contents()
    cuts = pairwise([0, *editor.boundaries(), len(sentences)])
    assert [" ".join(sentences[start:end]) for start, end in cuts] == essays


def test_a_pasted_text_goes_to_the_model_before_the_click_and_a_typed_one_does_not(shared_server, page):
    page.goto(shared_server.url)
    expect(page.locator(".sf-warm-up")).to_be_visible()
    box = page.get_by_placeholder("Paste an essay here")
    with page.expect_response("**/read-ahead") as first:
        box.press_sequentially("Bees make honey, and lava flows.")
        box.fill(POTATO)
    assert (first.value.status, first.value.request.post_data_json["text"]) == (200, POTATO)


def test_odd_input_gives_a_result_or_a_message(shared_server, page):
    page.goto(shared_server.url)
    page.get_by_role("button", name="Find the topics").click()
    expect(page.get_by_role("alert")).to_contain_text("empty")
    for name, content, words in [
        ("**photo**.txt", b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 4, "**photo**.txt"),
        ("huge.txt", b"Word after word. " * 700_000, "too large"),
    ]:
        page.locator("input[type=file]").set_input_files({"name": name, "mimeType": "text/plain", "buffer": content})
        expect(page.get_by_role("alert")).to_contain_text(words)
        page.reload()
    page.locator("input[type=file]").set_input_files({"name": "a.md", "mimeType": "text/plain", "buffer": b"Hello."})
    editor = Editor(page).shown().figures_drawn()
    editor.press("j", "b", "d", ".", "r")
    expect(page.locator(".sf-name")).to_contain_text("1 sentence  ·  1 segment")

    editor.page.goto(f"{shared_server.url}/essay?id=999")
    expect(page.get_by_role("alert")).to_contain_text("There is no essay 999")


def test_samples_and_library(shared_server, page):
    for sample in samples()[1:]:
        page.goto(shared_server.url)
        page.get_by_role("button", name=sample.title).click()
        assert len(Editor(page).shown().figures_drawn().boundaries()) >= 2

    page.get_by_role("link", name="Library").click()
    page.get_by_placeholder("Search titles and text").fill("STURMFLUT")
    page.keyboard.press("Enter")
    expect(page.locator(".sf-facts")).to_have_count(1)
    expect(page.locator(".sf-facts")).to_contain_text("Not looked at")
    page.get_by_role("link", name="Das Wattenmeer").click()
    editor = Editor(page).shown()
    editor.press("Control+Enter")
    expect(page.locator(".sf-name")).to_contain_text("Le vélo")
    page.reload()
    expect(page.locator(".sf-name")).to_contain_text("Le vélo")

    page.get_by_role("link", name="Library").click()
    row = page.locator(".sf-essay", has_text="Das Wattenmeer")
    expect(row).to_contain_text("Accepted unchanged")
    row.get_by_role("button", name="Delete").click()
    page.get_by_role("button", name="Delete for good").click()
    expect(row).to_have_count(0)
