"""A person's decisions outlive every proposal, and the download says whose they are. The test plays the model."""

import json
from contextlib import closing

import pytest
from playwright.sync_api import expect

from segformer.annotations.editor.proposals import add_proposal
from segformer.annotations.identity.people import local_person
from segformer.annotations.library.projects import default_project, update_project
from segformer.annotations.storage.database import Database
from segformer.webapp.editor.messages import proposal_json
from tests.annotations.examples import essay, proposal, store
from tests.browser.editor import Editor
from tests.browser.forked import ForkedServer
from tests.browser.network import intercepted

SENTENCES = 12


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with ForkedServer(tmp_path_factory.mktemp("own-decisions") / "home") as running:
        yield running


class Model:
    """Holds back each request for a proposal until the test answers it."""

    def __init__(self, database, page, name):
        self.database, self.page, self.me = database, page, local_person(database)
        project = default_project(database, self.me).id
        update_project(database, self.me, project, labels=("Costs and safety",))
        self.essay = essay(name, SENTENCES, paragraph_starts=[0, 3, 6, 9])
        self.essay_id = store(database, self.me, project, self.essay)
        self.waiting = []
        page.route("**/ui/editor/propose*", lambda route: self.waiting.append(route))
        for route in ("describe", "steps", "pass"):
            page.route(f"**/ui/editor/{route}", lambda request: request.abort())

    def answer(self, *boundaries):
        """Gives what it was asked."""
        while not self.waiting:
            self.page.wait_for_timeout(20)
        route = self.waiting.pop()
        made = proposal(*boundaries, sentences=SENTENCES, probabilities=(0.01,) * (SENTENCES - 1))
        personal = not route.request.url.endswith("first")
        made_id = add_proposal(self.database, self.me, self.essay_id, made, personal=personal)
        route.fulfill(json=proposal_json(made_id, made, self.essay))
        expect(self.page.locator(f'[data-divider="{boundaries[-1]}"]')).to_be_attached()
        return route.request.post_data_json


@pytest.fixture
def model(server, page, request, monkeypatch):
    monkeypatch.setenv("SEGFORMER_HOME", str(server.home))
    with closing(Database.open()) as database:
        yield Model(database, page, request.node.name[:30])


@pytest.fixture
def editor(server, page, model):
    return Editor(page).open(server.url, model.essay_id)


def click(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def downloaded(page):
    """The file's name, the state of the annotation, and what became of each boundary of the main segmentation."""
    with page.expect_download() as download:
        click(page, "Download this essay")
    record = json.loads(download.value.path().read_text())
    actions = {segment["start"]: segment["history"]["action"] for segment in record["segments"][1:]}
    return download.value.suggested_filename, record["annotations"][0]["state"], actions


def test_what_is_typed_while_a_proposal_is_computed_stays(editor, model, page):
    editor.toggle(1)
    model.answer(3, 6, 9)
    editor.press("z", "z")
    assert editor.boundaries() == [3, 6, 9], "undo takes back the boundary, and not the proposal's arrival"

    click(page, "Fine")
    editor.choose(3)
    editor.press("l")
    page.keyboard.type("Cost\n")
    editor.choose(6)
    editor.press("m")
    page.keyboard.type("half of")
    model.answer(4, 11)
    page.keyboard.type(" a note\n")
    editor.press("v")
    assert editor.boundaries() == [3, 6, 9]
    editor.press("v", "Home", "l")
    page.keyboard.type("cost")
    expect(page.get_by_role("dialog")).to_contain_text("completes it to “Costs and safety”")
    editor.press("Tab", "Enter")

    editor.saved().page.reload()
    assert editor.shown().kinds() == {3: "accepted", 4: "proposed", 6: "accepted", 11: "proposed"}
    expect(page.locator(".sf-label")).to_have_text(["Costs and safety", "Cost"])
    expect(editor.divider(6)).to_contain_text("half of a note")


def test_the_download_is_what_is_shown_before_and_after_done(editor, model, page):
    model.answer(3, 6)
    click(page, "Fine")
    model.answer(2, 4, 8)
    click(page, "Auto")
    model.answer(3, 6)
    editor.toggle(2, 5, 5)
    editor.press("r")
    assert model.answer(9, 10)["ruled_out"] == [], "setting and clearing leaves the gap open"
    editor.press("a", "x")
    expect(page.locator('[data-gap="10"]')).to_have_attribute("data-mark", "ruled out")
    editor.saved().page.reload()
    shown = {2: "added", 3: "proposed", 6: "proposed", 9: "accepted"}
    assert editor.shown().kinds() == shown
    name, state, actions = downloaded(page)
    assert (name.endswith("-in-progress.jsonl"), state, actions) == (True, "in progress", shown)

    editor.press("Shift+Enter")
    shown |= {3: "accepted", 6: "accepted"}
    name, state, actions = downloaded(page)
    assert ("in-progress" in name, state, actions, editor.kinds()) == (False, "finished", shown, shown)

    click(page, "Reopen")
    click(page, "Coarse")
    assert model.answer(7)["barriers"] == list(shown)
    assert editor.kinds() == downloaded(page)[2] == shown | {7: "proposed"}
    click(page, "Done")
    expect(page.locator(".sf-state")).to_be_visible()


def test_a_moved_boundary_that_was_removed_stays_so_under_later_proposals(editor, model, page):
    model.answer(6, 9)
    editor.choose(6)
    editor.press("Shift+U", "l")
    page.keyboard.type("Discarded\n")
    editor.press("x")
    for granularity, last in (("Fine", 10), ("Coarse", 11)):
        click(page, granularity)
        assert model.answer(3, last)["ruled_out"] == [3, 6]
        assert editor.kinds() == {last: "proposed"}
    assert downloaded(page)[2] == {11: "proposed"}
    editor.toggle(3)
    assert (editor.kinds()[3], page.locator(".sf-label").count()) == ("accepted", 0)


def test_keys_after_a_split_or_a_join_act_on_the_new_sentences_at_once(editor, model, page):
    model.answer(3, 6)
    editor.choose(2)
    with intercepted(page, "**/ui/editor/save"):
        editor.press("s", "Enter", "j", "Space", "End", "Shift+S", "Space")
        shown = editor.kinds(), page.locator(".sf-sentence").all_inner_texts()
    assert shown[0] == {3: "added", 4: "proposed", 7: "proposed", 11: "added"}
    editor.saved().page.reload()
    assert (editor.shown().kinds(), page.locator(".sf-sentence").all_inner_texts()) == shown


def test_taking_an_excluded_paragraph_back_brings_its_boundary_back(editor, model, page):
    model.answer(3, 6)
    editor.press("Home", "Shift+E", "ArrowDown", "Enter")
    assert editor.kinds() == {6: "proposed"}
    editor.saved().page.reload()
    editor.shown().press("Home", "Shift+E", "ArrowDown", "Enter")
    assert editor.kinds() == downloaded(page)[2] == {3: "proposed", 6: "proposed"}


def test_the_editor_goes_on_by_itself_when_the_server_is_back(server, model, page):
    with intercepted(page, "**/ui/editor/propose-first"):
        with intercepted(page, "**/ui/editor/open"):
            page.goto(f"{server.url}/essay?id={model.essay_id}")
            expect(page.get_by_role("alert")).to_contain_text("The server cannot be reached")
        expect(page.locator(".sf-progress")).to_contain_text("The server cannot be reached")
    model.answer(3)
    expect(page.locator(".sf-progress")).to_be_hidden()
    expect(page.locator(".sf-figures")).to_contain_text("The server cannot be reached")
    for route in ("steps", "pass"):
        page.route(f"**/ui/editor/{route}", lambda request: model.waiting.append(request))
    expect(page.locator(".sf-figures")).not_to_contain_text("The server cannot be reached")
