from playwright.sync_api import expect

from segformer.annotations.identity.people import local_person
from segformer.annotations.library.importing import add_records
from segformer.annotations.library.projects import default_project
from segformer.annotations.storage.database import Database
from segformer.corpus.measures.metrics import score
from segformer.corpus.values.annotation import Annotation
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.record import Record
from segformer.corpus.values.segmentation import Segmentation
from tests.model.methods.unsupervised.test_segmenters import PASSAGES, SENTENCES, propose

MARKUP = "The <b>keeper</b> takes $5, not $10, for **honey** and wax from the hive."
ESSAY = Essay.from_sentences([*SENTENCES[:4], MARKUP, *SENTENCES[5:]], id="<i>three</i> topics", language="en")
GOLD = Segmentation.of(18, [6, 13])


def store_with_gold():
    database = Database.open()
    me = local_person(database)
    gold = Annotation(annotator="validator-1", role="validator", segmentation=GOLD)
    (added,) = add_records(database, me, default_project(database, me).id, [Record(essay=ESSAY, annotations=(gold,))])
    database.close()
    return added.essay_id


def starts_in_lane(page, title):
    """The sentences, from 0, beside which the lane shows a segment's start."""
    column = page.locator(".sf-lanes th").all_inner_texts().index(title)
    cells = page.locator(f".sf-lanes tbody td:nth-child({column + 3})").all_inner_texts()
    return {number: text for number, text in enumerate(cells) if text}


def test_methods_are_compared_on_a_stored_essay_a_sample_and_pasted_text(server, page):
    page.goto(f"{server.url}/essay?id={store_with_gold()}&role=annotator")
    page.get_by_role("link", name="Compare methods on this essay").click()
    lanes = page.locator(".sf-lanes th")
    expect(lanes).to_have_text(["Gold", "SegFormer", "Transeg", "C99", "TextTiling"])
    expect(page.locator(".sf-lanes .sentence").nth(4)).to_have_text(MARKUP)
    assert starts_in_lane(page, "Gold") == {0: "1", 6: "2", 13: "3"}
    found, shown = propose("c99", ESSAY).segmentation, starts_in_lane(page, "C99")
    assert tuple(shown) == found.starts
    assert (shown[6][-1], shown[12][-1]) == ("✓", "≈")
    scores = score([GOLD], [found])
    cells = page.locator(".sf-method-scores tbody td:nth-of-type(3)")
    expect(cells).to_have_text(
        [f"{each:.1%}" for each in (scores.pk, scores.window_diff, scores.f1, scores.tolerant_f1)]
    )
    expect(page.locator(".ytick")).to_have_text(["TextTiling", "C99", "Transeg", "SegFormer"])

    page.goto(f"{page.url}&method=auto")
    expect(page.get_by_text("Took it for a single text, and ran SegFormer.")).to_be_visible()
    expect(lanes).to_have_count(6)
    assert starts_in_lane(page, "Auto") == starts_in_lane(page, "SegFormer")

    page.get_by_text("Sample", exact=True).click()
    expect(page.locator(".sf-lanes .sentence").first).to_contain_text("potato")
    expect(page.locator(".sf-method-scores")).to_have_count(0)

    page.get_by_text("Paste", exact=True).click()
    for text, sentences in ((" ".join(PASSAGES[:2]), 12), ("One sentence alone.", 1)):
        page.get_by_label("Your text").fill(text)
        page.get_by_role("button", name="Compare", exact=True).click()
        expect(page.locator(".sf-lanes .sentence")).to_have_count(sentences)
    expect(page.locator(".sf-card strong")).to_have_text(["1"] * 5)
    assert "Traceback" not in server.log
