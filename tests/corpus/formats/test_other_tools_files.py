"""Files in the shapes that other tools save, without anything of ours in them."""

import json
from dataclasses import replace
from itertools import pairwise

import pytest
import spacy

from segformer.corpus.errors import InputError
from segformer.corpus.values.record import Maker
from segformer.corpus.values.segmentation import Segment, Segmentation
from tests.corpus import campaign
from tests.corpus.files import exported, read, zipped
from tests.corpus.formats.tool_files import labelled

FIRST, SECOND = "🐝🐝 Bees swarm. Keepers catch them.", "Tides rise. The moon causes them."
TEXT = f"{FIRST}\r\n\r\n{SECOND}"
SPANS = [[0, len(FIRST), "bees"], [len(FIRST) + 4, len(TEXT), "tides"]]
UTF_16 = [[0, len(FIRST) + 2, "bees"], [len(FIRST) + 6, len(TEXT) + 2, "tides"]]
EXPECTED = [(0, "bees"), (2, "tides")]


def regions(spans):
    values = ({"start": start, "end": end, "text": "stale", "labels": [label]} for start, end, label in spans)
    return [{"from_name": "label", "to_name": "body", "type": "labels", "value": value} for value in values]


@pytest.mark.parametrize("spans", [SPANS, UTF_16])
def test_label_studio(spans):
    work, warnings = {"result": regions(spans)}, []
    annotations = [
        work | {"completed_by": 3},
        work | {"completed_by": {"id": 4, "email": "four@example.org"}},
        work | {"completed_by": 5, "was_cancelled": True},
        work | {"completed_by": None},
        {"completed_by": 6, "result": [{"type": "choices", "value": {"choices": ["good"]}}]},
    ]
    predictions = [work | {"model_version": "v1"}, 17]
    task = {"id": 9, "data": {"body": TEXT, "grade": "A"}, "annotations": annotations, "predictions": predictions}
    (record,) = read("export.json", [task], warnings)
    assert {each.annotator: labelled(each.segmentation) for each in record.opinions} == {
        "label-studio-3": EXPECTED,
        "four@example.org": EXPECTED,
    }
    assert [(each.method, each.model) for each in record.proposals] == [("external", "v1"), ("imported", None)]
    assert record.essay.metadata == {"grade": "A"}
    assert len(warnings) == 1 and "marks no span" in warnings[0]


@pytest.mark.parametrize(
    "item",
    [
        {"text": TEXT, "label": UTF_16},
        {"data": TEXT, "label": SPANS[::-1]},
        {"text": TEXT, "entities": [{"start_offset": a, "end_offset": b, "label": label} for a, b, label in UTF_16]},
        {"text": TEXT, "label": [region["value"] for region in regions(SPANS)]},
    ],
)
def test_doccano(item):
    warnings = []
    (record,) = read("admin.jsonl", item, warnings)
    assert (labelled(record.segmentation), record.maker, warnings) == (EXPECTED, Maker("imported"), [])


def test_doccanos_zip_has_a_file_a_user():
    done, unseen = (json.dumps({"id": 1, "text": TEXT, "label": spans}) for spans in (UTF_16, []))
    records = read("export.zip", zipped({"annotator-1.jsonl": done, "annotator-2.jsonl": unseen}))
    assert [record.maker for record in records] == [Maker("annotator", "annotator-1"), None]


@pytest.mark.parametrize("name", ["train", "test", "dev", "Validation", "essays_train-01", "all"])
def test_a_split_is_no_person(name):
    (record,) = read("a.zip", zipped({f"{name}.jsonl": json.dumps({"id": 1, "text": TEXT, "label": UTF_16})}))
    assert record.maker == Maker("imported")


def test_old_doccano_has_a_user_a_span():
    spans = [(7, *UTF_16[0]), (8, 0, UTF_16[1][1], "all"), (7, *UTF_16[1])]
    annotations = [dict(zip(("user", "start_offset", "end_offset", "label"), each, strict=True)) for each in spans]
    (record,) = read("a.jsonl", {"id": 1, "text": TEXT, "annotations": annotations, "meta": {}})
    work = {each.annotator: labelled(each.segmentation) for each in record.opinions}
    assert work == {"doccano-7": EXPECTED, "doccano-8": [(0, "all")]}


@pytest.mark.parametrize(
    ("file", "changed", "maker"),
    [
        ("contest", True, Maker("annotator", "contest")),
        ("annotator-9", False, Maker("annotator", "annotator-9")),
        ("all", True, Maker("imported")),
        ("all", False, Maker("model", "english")),
    ],
)
def test_what_comes_back_from_doccano_is_not_the_models_for_having_been(file, changed, maker):
    line = json.loads(exported([campaign.record()], "doccano")["essays.jsonl"]) | {"id": 1, "Comments": []}
    line["label"][0][2] = "bees" if changed else line["label"][0][2]
    (record,) = read("a.zip", zipped({f"{file}.jsonl": json.dumps(line)}))
    assert record.maker == maker


def test_unchanged_work_in_the_importers_file_keeps_its_author_headings_and_notes():
    line = json.loads(exported([campaign.record(campaign.CORRECTED)], "doccano")["essays.jsonl"]) | {"id": 1}
    (record,) = read("a.zip", zipped({"admin.jsonl": json.dumps(line)}))
    assert (record.maker.name, record.segmentation) == ("annotator-1", campaign.CORRECTED.segmentation)


def test_long_labels_are_shortened_for_doccano_and_come_back_whole():
    segments = tuple(Segment(start, label="long " * 30 + str(start)) for start in (0, 2))
    work = replace(campaign.BLIND, segmentation=Segmentation(6, segments))
    data = exported([campaign.record(work)], "doccano")["essays.jsonl"]
    assert [len(label) for label in {label for *_, label in json.loads(data)["label"]}] == [100, 100]
    assert read("a.jsonl", data)[0].segmentation.segments == segments


def test_many_cuts_keep_paragraphs_and_offsets_in_a_text_that_freezing_changes():
    text = "One cafe\u0301; two cafe\u0301s; three.\r\n\r\nFour; five."
    edges = [text.index(word) for word in ("One", "two", "three", "Four", "five")]
    (record,) = read("a.jsonl", {"text": text, "label": [[*span, "x"] for span in pairwise([*edges, len(text)])]})
    assert record.essay.sentences == ("One café;", "two cafés;", "three.", "Four;", "five.")
    assert (record.essay.paragraph_starts, record.segmentation.starts) == ((0, 3), (0, 1, 2, 3, 4))


def test_the_unit_can_be_named_and_a_wrong_one_shows():
    warnings = []
    read("a.jsonl", {"text": TEXT, "label": UTF_16}, warnings, offsets="code-points")
    assert "starts inside a sentence" in warnings[0]


PLAIN = "Bees swarm in spring; keepers catch them. Honey follows. Tides rise. The moon causes them."


@pytest.mark.parametrize(
    ("spans", "starts", "warning"),
    [
        ([[0, 56], [59, 90]], (0, 2), "starts inside a sentence at character 59"),
        ([[0, 50], [57, 90]], (0, 2), "ends inside a sentence at character 50"),
        ([[0, 21], [22, 90]], (0, 1), "the sentence was cut there"),
        ([[0, 68], [57, 90]], (0, 2), "overlaps"),
        ([[0, 90], [0, 90]], (0,), "left out"),
        ([[0, 56], [69, 90]], (0, 2, 3), "no span covers"),
        ([[0, 41], [57, 68]], (0, 2), "start of a segment"),
        ([[0, 56], [57, 99]], (0, 2), "past the end"),
    ],
)
def test_a_span_that_misses_a_sentence_edge_is_reported(spans, starts, warning):
    warnings = []
    (record,) = read("a.jsonl", {"text": PLAIN, "label": [[*span, "x"] for span in spans]}, warnings)
    assert record.segmentation.starts == starts
    assert len(warnings) == 1 and warning in warnings[0]


def test_a_span_outside_the_text_is_refused():
    with pytest.raises(InputError, match="outside the text"):
        read("a.jsonl", {"text": PLAIN, "label": [[200, 300, "x"]]})


def test_wikisection():
    sections = [
        {"class": "SectionAnnotation", "begin": 0, "length": 14, "sectionHeading": "Cause", "sectionLabel": "d.cause"},
        {"class": "SectionAnnotation", "begin": 14, "length": 6, "sectionHeading": "Cure", "sectionLabel": "d.cure"},
    ]
    document = {"id": "x", "type": "d", "title": "X", "abstract": "Of X.", "text": "Mites.\nMould.\nRest.\n"}
    (record,) = read("a.json", [document | {"annotations": sections}])
    assert labelled(record.segmentation) == [(0, "d.cause"), (2, "d.cure")]
    assert (record.essay.title, record.essay.metadata) == ("X", {"type": "d", "abstract": "Of X."})


def test_ref():
    (record,) = read("0.ref", "==========\nOne . \n= two\n==========;city.history;History;\n\nThree .\n==========\n")
    assert record.essay.sentences == ("One .", "= two", "Three .")
    assert labelled(record.segmentation) == [(0, None), (2, "city.history")]


def test_wiki727():
    lines = [
        "========,1,preface.",
        "One.",
        "========,2,St. Louis, Mo..",
        "========,3,Parks.",
        "***LIST***.",
        "Two ***formula***.",
    ]
    (record,) = read("123", "\n".join(lines))
    assert record.essay.sentences == ("One.", "Two.")
    assert [each.heading for each in record.segmentation.segments] == [None, "St. Louis, Mo. | Parks"]


@pytest.mark.parametrize(
    "body",
    [
        '<p>One is <hi>here</hi>.<note>Aside.</note> Two.<milestone unit="topic"/> Three.</p>',
        '<div type="topic"><p><s>One is\n   here.</s><s>Two.</s></p></div><div type="topic"><p><s>Three.</s></p></div>',
        "<div><p>One is here. Two.</p></div><div><p>Three.</p></div>",
    ],
)
def test_tei(body):
    (record,) = read("a.xml", f'<TEI xmlns="http://www.tei-c.org/ns/1.0"><text><body>{body}</body></text></TEI>')
    assert (record.essay.sentences, record.segmentation.starts) == (("One is here.", "Two.", "Three."), (0, 2))


def test_a_docbin_keeps_its_own_sentences():
    doc = spacy.tokens.Doc(spacy.vocab.Vocab(), ["one", "two", "three"], sent_starts=[True, False, True])
    doc.spans["sc"] = [spacy.tokens.Span(doc, 0, 2, "a"), spacy.tokens.Span(doc, 2, 3, "b")]
    (record,) = read("a.spacy", spacy.tokens.DocBin(docs=[doc]).to_bytes())
    assert (record.essay.sentences, labelled(record.segmentation)) == (("one two", "three"), [(0, "a"), (1, "b")])


def test_segeval_holds_no_text():
    with pytest.raises(InputError, match="holds no text"):
        read("a.json", {"segmentation_type": "linear", "items": {"a": {"1": [2, 3]}}})
