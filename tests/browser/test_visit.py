"""A reader of the paper visits the demo, on a laptop and on a phone."""

import numpy as np
import pytest
from playwright.sync_api import expect

from segformer.webapp.samples import samples
from tests.browser.editor import Editor
from tests.browser.forked import ForkedServer
from tests.browser.test_main_job import attention
from tests.doc_examples import ROOT
from tests.model.describing.figures.svg import Svg

SAMPLE = samples()[0]
AXE = ROOT / "node_modules" / "axe-core" / "axe.min.js"


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    with ForkedServer(tmp_path_factory.mktemp("visit") / "home", "--demo") as running:
        yield running
        assert "Traceback" not in running.log


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def test_steps_a_figure_a_page_and_a_link_on_a_laptop(demo, new_page, tmp_path):
    page = new_page(permissions=["clipboard-read", "clipboard-write"])
    page.goto(demo.url)
    page.get_by_role("button", name=SAMPLE.title).click()
    editor = Editor(page).shown().figures_drawn()
    editor.press("z")
    expect(editor.message).to_be_visible()
    editor.press("#")
    assert editor.message.is_hidden()
    number = page.locator('[data-sentence="4"]').evaluate("(each) => getComputedStyle(each, '::before').content")
    assert number.startswith('"5')

    button(page, "The paper's").click()
    expect(button(page, "The paper's")).to_have_attribute("aria-pressed", "true")
    editor.figures_drawn()
    page.get_by_label("Attention head").click()
    page.get_by_label("Attention head").select_option("Head 2")
    editor.press(".", ".")
    editor.figures_drawn(step=1, head=1)
    caption, kinds = page.locator(".sf-steps .sf-caption").inner_text(), editor.kinds()

    button(page, "Save figure").click()
    page.get_by_label("Print the sentences beneath").check()
    with page.expect_download() as figure:
        button(page, "Save").click()
    svg, sentences = Svg(figure.value.path().read_bytes()), page.locator(".sf-sentence").all_inner_texts()
    assert figure.value.suggested_filename == f"{SAMPLE.title}-attention-step-2.svg"
    assert svg.roots("backward") == pytest.approx(np.array(attention(page, "backward")), abs=0.01)
    assert svg.numbers("forward-rows") == list(range(1, len(sentences) + 1))
    assert [first - 1 for first, _ in svg.segments("forward")] == [0, *kinds]
    assert caption in " ".join(svg.texts) and sentences[-1] in " ".join(svg.texts)

    link = copied_link(editor)
    assert link.startswith(f"{demo.url}/#")
    friend = new_page()
    friend.goto(link[:-40])
    expect(friend.get_by_role("alert")).to_contain_text("damaged or cut short")
    friend.goto(link)
    assert Editor(friend).shown().figures_drawn(step=1).kinds() == kinds
    assert friend.locator(".sf-steps .sf-caption").inner_text() == caption

    editor.press("Escape")
    editor.choose(0)
    editor.press("l")
    page.keyboard.type("<b>$5</b>\n")
    page.get_by_role("button", name="Share").click()
    with page.expect_download() as saved:
        page.get_by_role("button", name="Save a readable page").click()
    friend.goto("about:blank")
    friend.context.set_offline(True)
    friend.set_content(saved.value.path().read_text())
    assert friend.locator("section span").all_inner_texts() == sentences
    assert friend.locator("section").count() == len(editor.boundaries()) + 1
    assert friend.locator("h3").first.inner_text().startswith("1. <b>$5</b>")
    assert caption in friend.locator("summary").all_inner_texts()
    expect(friend.locator(".aside")).to_contain_text("and so are the segments, but not their labels.")
    assert friend.evaluate("document.images.length > 2 && [...document.images].every((each) => each.naturalWidth)")

    page.get_by_role("link", name="About").click()
    expect(page.get_by_text("bai2023segformer")).to_be_visible()
    card = page.get_by_role("tabpanel", name="english", exact=True)
    expect(card.get_by_role("columnheader", name="every paragraph")).to_be_visible()
    expect(card.get_by_text("It reads English only")).to_be_visible()


def copied_link(editor):
    editor.page.get_by_role("button", name="Share").click()
    editor.page.get_by_role("button", name="Copy link").click()
    expect(editor.message).to_contain_text("Link copied")
    return editor.page.evaluate("navigator.clipboard.readText()")


def ask_for_segments(page, count):
    with page.expect_response("**/editor/propose"):
        page.get_by_label("Segments").fill(str(count))
        page.get_by_label("Segments").press("Enter")
    expect(page.locator(".sf-name")).to_contain_text(f"{count} segments")


def test_each_link_opens_its_own_result_and_a_page_says_whose_the_segments_are(demo, new_page):
    page, friend = new_page(permissions=["clipboard-read", "clipboard-write"]), new_page()
    page.goto(demo.url)
    page.get_by_role("button", name=SAMPLE.title).click()
    editor = Editor(page).shown().figures_drawn()
    for count in (2, 7):
        ask_for_segments(page, count)
        friend.goto(copied_link(editor))
        expect(friend.locator(".sf-name")).to_contain_text(f"{count} segments")
        assert Editor(friend).saved().boundaries() == editor.boundaries()

    editor.toggle(1)
    ask_for_segments(page, 3)
    page.get_by_role("button", name="Share").click()
    with page.expect_download() as saved:
        page.get_by_role("button", name="Save a readable page").click()
    assert "as they stood in the editor, and rest on a person's decisions." in saved.value.path().read_text()


def test_levels_and_exclusions_travel_in_a_link_and_a_page(demo, new_page):
    page = new_page(permissions=["clipboard-read", "clipboard-write"])
    page.goto(demo.url)
    page.get_by_role("button", name=SAMPLE.title).click()
    editor = Editor(page).shown().figures_drawn()
    with page.expect_response("**/editor/open"):
        editor.press("e")
    button(page, "3 levels").click()
    rows = page.get_by_role("treeitem")
    expect(rows.first).to_be_visible()
    editor.figures_drawn()
    levels = editor.levels()
    assert max(levels.values()) > 1
    editor.press(",")
    expect(page.locator(".sf-steps .sf-caption")).to_contain_text("level 3")
    editor.press("Escape")

    friend = new_page()
    friend.goto(copied_link(editor))
    expect(friend.get_by_role("tree")).to_be_visible()
    assert (Editor(friend).levels(), friend.locator("[data-excluded]").count()) == (levels, 1)

    page.get_by_role("button", name="Share").click()
    with page.expect_download() as saved:
        page.get_by_role("button", name="Save a readable page").click()
    friend.goto("about:blank")
    friend.set_content(saved.value.path().read_text())
    titles = friend.locator("section :is(h3, h4, h5)").evaluate_all("(all) => all.map((each) => each.tagName[1] - 2)")
    assert titles == rows.evaluate_all("(all) => all.map((each) => Number(each.ariaLevel))")
    assert friend.locator("s").count() == 1


def test_reading_correcting_and_stepping_by_touch_on_a_phone(demo, new_page):
    page = new_page(viewport={"width": 390, "height": 844}, has_touch=True, is_mobile=True)
    page.goto(demo.url)
    page.get_by_role("button", name=SAMPLE.title).tap()
    editor, sentences = Editor(page).shown(), page.locator(".sf-sentence")
    expect(page.locator("[data-kind]").first).to_be_attached()
    assert page.locator(".sf-prose").bounding_box()["height"] > 600
    count = sentences.count()

    sentences.nth(1).tap()
    button(page, "Join").tap()
    expect(sentences).to_have_count(count - 1)
    sentences.nth(0).tap()
    button(page, "Split").tap()
    page.locator(".sf-words button:focus").tap()
    expect(sentences).to_have_count(count)
    sentences.nth(1).tap()
    button(page, "Boundary").tap()
    assert editor.saved().kinds()[1] == "added"

    button(page, "Steps").tap()
    editor.figures_drawn()
    button(page, "Next step").tap()
    editor.figures_drawn(step=0)
    cells = page.locator('[data-figure=attention] .nsewdrag[data-subplot="xy"]')
    cells.scroll_into_view_if_needed()
    cells.tap(position={"x": 3, "y": 2.5 * cells.bounding_box()["height"] / count})
    editor.figures_drawn(cursor=3)

    button(page, "More tools").tap()
    button(page, "3 levels").tap()
    page.get_by_role("button", name="outline").tap()
    button(page, "More tools").tap()
    button(page, "Steps").tap()
    finer = page.get_by_role("treeitem", level=3)
    finer.last.tap()
    expect(page.locator('.sf-divider[data-cursor][data-level="3"]')).to_be_in_viewport()
    page.locator("[data-cursor] [data-tool=raise]").tap()
    expect(page.locator(".sf-divider[data-cursor]")).to_have_attribute("data-level", "2")
    button(page, "Fold all").tap()
    expect(finer).to_have_count(0)

    button(page, "More tools").tap()
    page.get_by_role("link", name="Compare methods on this essay").tap()
    table = page.locator(".sf-lanes").bounding_box()
    assert table["x"] + table["width"] <= 390


@pytest.mark.skipif(not AXE.exists(), reason="`npm ci` installs axe-core")
@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_nothing_serious_in_the_editor(demo, new_page, scheme):
    def findings():
        found = page.evaluate("axe.run('.sf-editor', {resultTypes: ['violations']})")["violations"]
        serious = [each for each in found if each["impact"] in ("serious", "critical")]
        return [(node["target"], node["failureSummary"]) for each in serious for node in each["nodes"]]

    page = new_page(color_scheme=scheme, viewport={"width": 1440, "height": 2000})
    page.goto(demo.url)
    page.get_by_role("button", name=SAMPLE.title).click()
    editor = Editor(page).shown().figures_drawn()
    page.add_script_tag(path=AXE)
    editor.toggle(1, 2, 3)
    editor.press("#", "n", "a", "g")
    assert findings() == []
    editor.press(".", ".")
    editor.figures_drawn(step=1)
    assert findings() == []
    button(page, "3 levels").click()
    expect(page.get_by_role("tree")).to_be_visible()
    editor.press("End", "k", "]", "l", "a", "Enter", "k", "]", "]", "o", "Home", "e")
    editor.saved().figures_drawn(step=None)
    assert findings() == []
