"""What the editor offers when a proposal finds too little. The proposals are stored, so no model runs."""

from contextlib import closing

import pytest
from playwright.sync_api import expect

from segformer.annotations.identity.people import local_person
from segformer.annotations.library.projects import default_project
from segformer.annotations.storage.database import Database
from segformer.corpus.values.essay import Essay
from tests.annotations.examples import proposal, store
from tests.browser.editor import Editor
from tests.browser.forked import ForkedServer

SENTENCES = [
    *("School should start later.", "We are tired."),
    *("First of all, sleep keeps us well.", "Doctors agree.", "“However” is no answer to them."),
    *("Grades would <b>rise</b> too.", "Awake pupils learn."),
    *("Finally, the roads would be safer.", "Tired drivers crash."),
]
PROBABILITIES = (0.01, 0.05, 0.002, 0.004, 0.3, 0.003, 0.08, 0.001)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with ForkedServer(tmp_path_factory.mktemp("weak-proposal") / "home") as running:
        yield running


@pytest.fixture
def editor(server, page, request, monkeypatch):
    monkeypatch.setenv("SEGFORMER_HOME", str(server.home))
    name = request.node.name
    essay = Essay.from_sentences([*SENTENCES[:-1], f"{name}."], id=name, language="en", paragraph_starts=(0, 2, 5, 7))
    whole = proposal(sentences=len(essay), method="c99", probabilities=PROBABILITIES, threshold=0.5)
    with closing(Database.open()) as database:
        me = local_person(database)
        essay_id = store(database, me, default_project(database, me).id, essay, whole)
    for route in ("describe", "steps", "pass"):
        page.route(f"**/ui/editor/{route}", lambda request: request.abort())
    return Editor(page).open(server.url, essay_id)


def cursor(page):
    return page.locator("[data-cursor]").evaluate("({dataset}) => Number(dataset.gap ?? dataset.divider)")


def test_no_boundary_is_said_and_one_click_takes_the_best_gap(editor, page):
    note = page.locator(".sf-prose").get_by_role("note")
    expect(note).to_contain_text("No boundary was found")
    expect(note).to_contain_text("at 30%, is before sentence 6: Grades would <b>rise</b> too.")
    note.get_by_role("button", name="Add this boundary").click()
    assert editor.saved().kinds() == {5: "added"}
    expect(note).to_have_count(0)
    editor.press("z", "x")
    expect(note).to_contain_text("before sentence 8")


def test_the_best_gaps_are_walked_in_order_and_taken_with_a(editor, page):
    visited = []
    for key in ("g", "g", "g", "g", "Shift+G"):
        editor.press(key)
        visited.append(cursor(page))
    assert visited == [5, 7, 2, 1, 2]
    editor.press("a", "g", "x", "g", "a")
    assert editor.saved().boundaries() == [2, 4]
    page.reload()
    editor.shown().press("q", "a", "g", "g")
    assert editor.boundaries() == [2, 4, 5], "Q leads to a near miss, and A takes it"
    assert cursor(page) == 6, "after 7, since what was taken or ruled out is skipped"


def test_a_boundary_moves_by_paragraph_but_not_over_another(editor):
    editor.toggle(7, 3)
    editor.press("Shift+D")
    assert editor.boundaries() == [5, 7]
    editor.press("Shift+D")
    expect(editor.message).to_contain_text("single paragraph")
    editor.press("Shift+U")
    assert editor.saved().boundaries() == [2, 7]


def test_signposts_are_marked_and_jumped_between(editor, page):
    marked = page.locator(".with-signposts .sf-signpost")
    expect(marked).to_have_count(0)
    editor.press("t", "t", "t", "Shift+T")
    assert cursor(page) == 4
    expect(page.locator('[data-sentence="4"]')).to_have_text(SENTENCES[4])
    page.reload()
    expect(marked).to_have_text(["First of all", "“However", "Finally"])
    page.get_by_role("button", name="Mark signposts").click()
    expect(marked).to_have_count(0)
    editor.press("?")
    for words in ("Next signpost", "Best remaining gap", "Move down a paragraph"):
        expect(page.get_by_role("dialog", name="Keys")).to_contain_text(words)
