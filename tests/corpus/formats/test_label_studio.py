"""Label Studio's exports in all their shapes."""

import json

import pytest

from segformer.corpus.errors import InputError
from segformer.corpus.writing.choice import Choice
from tests.corpus import campaign
from tests.corpus.files import essay_in, exported, read
from tests.corpus.formats.tool_files import FLAT, PAGE, SENTENCES, TEXT, TURNS, VALUES, labelled, table, task

EXPECTED = [(0, "bees"), (2, "tides")]
PROMPT = "Write about two things that you know well. Give each its own part. Use short sentences, and check them."


@pytest.mark.parametrize("format", [None, "label-studio"])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", FLAT),
        ("a.csv", table(FLAT)),
        ("a.tsv", table(FLAT, "\t")),
        ("a.csv", "Essays\n\n" + table(FLAT, ";").replace("annotation_id", "Annotation ID")),
    ],
)
def test_flat_exports_have_their_spans_under_any_name(name, content, format):
    warnings = []
    (record,) = read(name, content, warnings, format=format)
    assert (record.essay.sentences, record.essay.metadata, warnings) == (SENTENCES, {}, [])
    assert [(each.annotator, each.finished_at, labelled(each.segmentation)) for each in record.opinions] == [
        (person, "2026-01-01T00:00:00+00:00", EXPECTED) for person in ("label-studio-3", "four@example.org")
    ]


@pytest.mark.parametrize("item", [task({"text": PROMPT, "answer 1": TEXT}), TURNS, PAGE])
def test_spans_land_on_the_text_that_was_shown(item):
    warnings = []
    (record,) = read("a.json", [item], warnings)
    assert tuple(each.removeprefix("- ") for each in record.essay.sentences) == SENTENCES
    assert (labelled(record.segmentation), warnings) == (EXPECTED, [])


def test_a_span_that_cannot_be_placed_is_named():
    warnings = []
    (record,) = read("a.json", json.dumps([PAGE]).replace("/table[1]", "//*[9]"), warnings)
    assert record.segmentation is None and "could not be found were left out: 2" in warnings[0]


def test_html_is_told_from_an_essay_about_it():
    assert essay_in("a.json", task({"text": "<div><p>One.</p><p>Two.</p></div>"}, [])).sentences == ("One.", "Two.")
    assert essay_in("a.json", task({"text": "Close it with </p> always."}, [])).text == "Close it with </p> always."


@pytest.mark.parametrize(
    "item",
    [
        task({"text": "/data/local-files/?d=my essays/1.txt", "prompt": PROMPT}, []),
        task({"url": "s3://bucket/1.txt", "title": "Bees"}, []),
        task({"url": "https://example.org/1", "prompt": PROMPT}),
        FLAT[0] | {"essay": "/data/upload/3/essay.txt"},
    ],
)
def test_an_address_is_no_essay(item):
    with pytest.raises(InputError, match="address of its text"):
        read("a.json", [item])


def test_names_marked_beside_the_topics_are_left_out():
    warnings = []
    (record,) = read("a.json", [FLAT[0] | {"names": [VALUES[0] | {"start": 2, "end": 6}]}], warnings)
    assert labelled(record.segmentation) == EXPECTED
    assert len(warnings) == 1 and "those of 'names' left out" in warnings[0]


def test_the_ground_truth_is_still_its_authors_work():
    (record,) = read("a.json", [task({"text": TEXT}, ground_truth=True, created_at="2026-01-01T00:00:00Z")])
    assert [(each.annotator, each.finished_at[:10]) for each in (*record.opinions, record.gold)] == [
        ("label-studio-1", "2026-01-01")
    ] * 2


def test_people_outlive_a_stay_in_label_studio():
    (item,) = json.loads(exported([campaign.EVERYTHING], "label-studio", Choice(whose="everybody"))["essays.json"])
    for each in item["annotations"]:
        del each["annotator"]
    (record,) = read("a.json", [item])
    assert [(each.annotator, each.role, each.finished_at) for each in record.annotations] == [
        (each.annotator, each.role, each.finished_at) for each in (campaign.CORRECTED, campaign.BLIND, campaign.GOLD)
    ]


def test_a_flat_export_of_choices_holds_no_segmentation():
    (record,) = read("a.json", [{"text": TEXT, "id": 1, "annotator": 1, "annotation_id": 1, "mood": "calm"}])
    assert record.annotations == ()


def test_work_that_label_studio_credits_to_its_importer_is_still_its_authors():
    (item,) = json.loads(exported([campaign.EVERYTHING], "label-studio", Choice(whose="everybody"))["essays.json"])
    for each in item["annotations"]:
        each |= {"import_id": each["id"], "annotator": None, "completed_by": 1, "updated_at": "2030-01-01T00:00:00Z"}
    (record,) = read("a.json", [item])
    assert [(each.annotator, each.role, each.finished_at) for each in record.annotations] == [
        (each.annotator, each.role, each.finished_at) for each in (campaign.CORRECTED, campaign.BLIND, campaign.GOLD)
    ]
