"""Every edit that the editor showed reaches the database, whatever happens to the tab or the server."""

import pytest
from playwright.sync_api import expect

from segformer.annotations.editor.editing import open_essay
from segformer.annotations.identity.people import local_person
from segformer.annotations.library.importing import add_records
from segformer.annotations.library.projects import default_project
from segformer.annotations.library.selection import delete_essays
from segformer.annotations.storage.database import Database
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.proposal import IMPORTED, Proposal
from segformer.corpus.values.record import Record
from segformer.corpus.values.segmentation import Segmentation
from tests.browser.editor import Editor
from tests.browser.forked import ForkedServer
from tests.browser.network import intercepted

SAVE = "**/ui/editor/save"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with ForkedServer(tmp_path_factory.mktemp("no-edit-lost") / "home") as running:
        yield running


class StoredEssay:
    """An essay of 120 sentences with no boundary, and a view of it that does not pass through the server."""

    def __init__(self, database, name):
        self.database, self.me = database, local_person(database)
        essay = Essay.from_sentences([f"Sentence {number} of {name}." for number in range(120)], id=name, language="en")
        record = Record(essay=essay, proposals=(Proposal(segmentation=Segmentation.of(120), method=IMPORTED),))
        self.id = add_records(database, self.me, default_project(database, self.me).id, [record])[0].essay_id

    @property
    def boundaries(self):
        return list(open_essay(self.database, self.me, self.id).segmentation.boundaries)


@pytest.fixture
def stored(server, request, monkeypatch):
    monkeypatch.setenv("SEGFORMER_HOME", str(server.home))
    database = Database.open()
    yield StoredEssay(database, request.node.name)
    database.close()


def opened(page, server, stored):
    # These tests are about saving. Without the model's routes the server need not load torch after each restart.
    for route in ("describe", "steps", "pass"):
        page.route(f"**/ui/editor/{route}", lambda request: request.abort())
    page.on("dialog", lambda dialog: dialog.accept())
    return Editor(page).open(server.url, stored.id)


def set_boundaries(editor, count):
    editor.press(*["j", "b"] * count)


def test_a_hundred_quick_key_presses(server, stored, page):
    editor = opened(page, server, stored)
    page.keyboard.type("jb" * 100)
    assert editor.saved().boundaries() == stored.boundaries == list(range(1, 101))
    page.keyboard.type("z" * 60 + "y" * 10)
    assert editor.saved().boundaries() == stored.boundaries == list(range(1, 51))


def test_a_reload_with_edits_pending(server, stored, page):
    editor = opened(page, server, stored)
    with intercepted(page, SAVE):
        set_boundaries(editor, 5)
        expect(editor.status).to_contain_text("Offline")
        with page.expect_event("dialog") as warning:
            page.reload()
        assert warning.value.type == "beforeunload"
        assert editor.shown().boundaries() == [1, 2, 3, 4, 5]
        assert stored.boundaries == []
    editor.saved()
    assert stored.boundaries == [1, 2, 3, 4, 5]
    assert page.evaluate("Object.keys(localStorage).filter((name) => name.includes('edits'))") == []


def test_a_tab_closed_and_reopened(server, stored, page):
    editor = opened(page, server, stored)
    page.route(SAVE, lambda request: request.abort())
    set_boundaries(editor, 30)
    editor.press("d")
    other = page.context.new_page()
    page.close()
    assert stored.boundaries == []
    assert opened(other, server, stored).saved().boundaries() == stored.boundaries == [*range(1, 30), 31]


def test_an_answer_lost_on_the_way(server, stored, page):
    editor = opened(page, server, stored)

    def deliver_then_fail(request):
        request.fetch()
        request.abort()

    with intercepted(page, SAVE, deliver_then_fail):
        set_boundaries(editor, 3)
        editor.press("b")
        expect(editor.status).to_contain_text("Offline")
    editor.saved()
    assert stored.boundaries == [1, 2]


def test_the_server_killed_while_typing(server, stored, page):
    editor = opened(page, server, stored)
    set_boundaries(editor, 10)
    page.evaluate(
        """() => new MutationObserver((changes) => {
          window.interrupted ||= changes.some(({addedNodes}) => [...addedNodes].some((n) => n.matches?.(".stDialog")));
        }).observe(document.body, {childList: true})"""
    )
    server.kill()
    set_boundaries(editor, 10)
    expect(editor.status).to_contain_text("Offline")
    # Streamlit notices too, after a while. Its dialog must not take the keys.
    page.wait_for_function("window.interrupted")
    set_boundaries(editor, 10)
    editor.press("l")
    page.keyboard.type("typed offline\n")
    server.start()
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-connection-state", "CONNECTED")
    set_boundaries(editor, 10)
    assert editor.saved().boundaries() == stored.boundaries == list(range(1, 41))
    expect(editor.divider(30)).to_contain_text("typed offline")


def test_the_same_essay_in_two_tabs(server, stored, page):
    one, other = opened(page, server, stored), opened(page.context.new_page(), server, stored)
    for gap in range(1, 11):
        one.toggle(gap)
        other.toggle(gap + 10)
    expect(other.divider(3)).to_be_attached()
    other.toggle(3)
    expect(one.divider(20)).to_be_attached()
    expect(one.divider(3)).not_to_be_attached()
    expected = [gap for gap in range(1, 21) if gap != 3]
    assert one.saved().boundaries() == other.saved().boundaries() == stored.boundaries == expected


def test_an_essay_deleted_meanwhile_says_so(server, stored, page):
    editor = opened(page, server, stored)
    delete_essays(stored.database, stored.me, 1, [stored.id])
    set_boundaries(editor, 1)
    expect(page.get_by_role("alert")).to_contain_text("deleted")


def test_a_proxys_page_of_not_found_is_no_deletion(server, stored, page):
    editor = opened(page, server, stored)
    with intercepted(page, SAVE, lambda request: request.fulfill(status=404, body="<h1>Not Found</h1>")):
        set_boundaries(editor, 1)
        expect(editor.status).to_contain_text("Offline")
    assert editor.saved().boundaries() == stored.boundaries == [1]


def test_an_editor_that_did_not_load_says_so_and_comes_with_a_reload(server, stored, page):
    editor = opened(page, server, stored)
    page.route("**/editor/main.js", lambda request: request.abort(), times=1)
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text("did not load")
    page.reload()
    assert editor.shown().boundaries() == stored.boundaries


def test_refused_edits_of_one_essay_are_kept_and_hold_up_no_other(server, stored, page):
    other = StoredEssay(stored.database, "another essay")

    def refuse_the_first(request):
        if request.request.post_data_json["essay"] == stored.id:
            request.fulfill(status=403, json={"error": "This essay is not assigned to you."})
        else:
            request.fallback()

    editor = opened(page, server, stored)
    with intercepted(page, SAVE, refuse_the_first):
        set_boundaries(editor, 2)
        expect(editor.status).to_contain_text("Not saved: This essay is not assigned to you.")
        set_boundaries(editor.open(server.url, other.id), 3)
        assert editor.saved().boundaries() == other.boundaries == [1, 2, 3]
    assert editor.open(server.url, stored.id).saved().boundaries() == stored.boundaries == [1, 2]
