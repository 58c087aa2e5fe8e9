"""Labels are proposed once three essays are finished, and the person accepts, changes and clears them."""

from playwright.sync_api import expect

from segformer.annotations.identity.people import local_person
from segformer.annotations.library.importing import add_records
from segformer.annotations.library.projects import default_project, update_project
from segformer.annotations.library.streaming import stream_records
from segformer.annotations.storage.database import Database
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.label_history import label_history_of
from segformer.corpus.values.proposal import Proposal
from segformer.corpus.values.segmentation import Segmentation
from tests.annotations.examples import store
from tests.browser.editor import Editor
from tests.browser.forked import ForkedServer
from tests.ledgers import EVENTS, OPENING, finished, ledger

FOOD, WEATHER = ([OPENING, *EVENTS[label]] for label in ("food", "weather"))
ESSAY = Essay.from_sentences([*FOOD, *WEATHER, *FOOD, *WEATHER], id="log", language="en")


def test_labels_are_proposed_after_the_third_done_and_the_record_says_what_became_of_them(home, page):
    database = Database.open()
    me = local_person(database)
    place = (database, me, default_project(database, me).id)
    update_project(*place, labels=("food", "weather"))
    add_records(*place, finished(map(ledger, (0, 4))))
    cut = Proposal(segmentation=Segmentation.of(16, [4, 8, 12]), method="segformer")
    third = store(*place, Essay.from_sentences([*WEATHER, *FOOD, *WEATHER, *FOOD], id="third", language="en"), cut)
    essay_id = store(*place, ESSAY, cut)

    with ForkedServer(home, "--no-worker") as server:
        editor, proposed = Editor(page).open(server.url, third), page.locator(".sf-proposed-label bdi")
        editor.press("2", "n", "1", "n", "2", "n", "1")
        expect(proposed).to_have_count(0)
        editor.finish()
        expect(proposed).to_have_text(["food", "weather", "food", "weather"])

        editor.press("f")
        expect(editor.divider(0).locator(".sf-label")).to_have_text("food")
        editor.press("d")
        assert editor.divider(5).locator(".sf-proposed-label bdi").all_inner_texts() == ["weather"]
        editor.press("n", "2", "n", "0", "u")
        editor.saved()
        page.reload()
        expect(proposed).to_have_text(["weather"])
        editor.press("Shift+Enter")
        expect(page.locator(".sf-label")).to_have_text(["food", "weather", "weather"])
        editor.press("z")
        expect(proposed).to_have_text(["weather"])
        editor.press("y")
        editor.saved()

    (record,) = stream_records(*place, [essay_id])
    history = label_history_of(record, record.opinions[0])
    assert [(start, each["action"], each["proposed"], each["proposed_by"]) for (start, _), each in history.items()] == [
        (0, "accepted", "food", "classifier"),
        (5, "accepted", "weather", "classifier"),
        (8, "changed", "food", "classifier"),
        (11, "removed", "weather", "classifier"),
    ]
