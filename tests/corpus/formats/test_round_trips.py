import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from segformer.corpus.errors import InputError
from segformer.corpus.formats.jsonl import record_as_json, record_line
from segformer.corpus.values.annotation import Annotation
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.proposal import IMPORTED
from segformer.corpus.values.record import Maker, Record
from segformer.corpus.values.segmentation import Segment, Segmentation
from segformer.corpus.writing.choice import Choice
from segformer.corpus.writing.formats import FORMATS
from tests.corpus import campaign
from tests.corpus.files import exported, exported_zip, folded, read

READ_BACK = [name for name, each in FORMATS.items() if each.reads_back]
PIECES = [
    "=",
    "==========",
    "========,2,A.",
    "'",
    "-",
    "#",
    "1.",
    "🐝",
    "👩‍🔬",
    "河",
    "。",
    "Word",
    "e\u0301",
    " ",
    "\r\n",
]
PIECES += [".", ",", ";", '"', "<b>", "&amp;", "*", "\\", "-->", "\u2028", "\t"]
WORDS = st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map("".join).map(str.strip).filter(bool)
LABELS = st.none() | WORDS.map(lambda words: " ".join(words.split()))


@st.composite
def records(draw):
    sentences = draw(st.lists(WORDS, min_size=1, max_size=7))
    numbers = st.sets(st.integers(0, len(sentences) - 1))
    essay = Essay.from_sentences(
        sentences,
        id=draw(st.sampled_from(["one", "../two", "3.model", "河 🐝"])),
        language=draw(st.sampled_from(["en", "zh"])),
        paragraph_starts=draw(st.none() | numbers.map(lambda starts: sorted({0, *starts}))),
        headings=sorted(draw(numbers))[:1],
    )
    segments = tuple(Segment(start, label=draw(LABELS)) for start in sorted({0, *draw(numbers)}))
    annotation = Annotation(annotator="annotator-1", segmentation=Segmentation(len(essay), segments))
    return Record(essay=essay, annotations=(annotation,)).with_best_as_main()


@pytest.mark.parametrize("format", READ_BACK)
@settings(max_examples=30)
@given(records())
def test_a_round_trip_keeps_boundaries_sentences_and_labels(format, record):
    warnings = []
    (back,) = read("export.zip", exported_zip([record], format), warnings, language=record.essay.language)
    assert back.segmentation.boundaries == record.segmentation.boundaries
    assert folded(back.essay.sentences) == folded(record.essay.sentences)
    assert back.essay.id == record.essay.id
    assert not warnings
    if format != "wiki727":  # It has titles, and no labels.
        assert [each.label for each in back.segmentation.segments] == [
            each.label for each in record.segmentation.segments
        ]


@pytest.mark.parametrize("format", READ_BACK)
def test_everybody_keeps_their_name_and_unfinished_work_is_nobodys(format):
    back = read("export.zip", exported_zip([campaign.EVERYTHING], format, Choice(whose="everybody")))
    finished = [each for record in back for each in record.annotations if each.finished]
    assert {(each.annotator, each.role, each.segmentation.boundaries) for each in finished} == {
        ("annotator-1", "annotator", (2, 3, 4)),
        ("annotator-2", "annotator", (3,)),
        ("leader", "validator", (2, 3)),
    }


@pytest.mark.parametrize("format", READ_BACK)
def test_a_proposal_stays_the_models(format):
    (back,) = read("export.zip", exported_zip([campaign.record(campaign.UNFINISHED)], format))
    assert (back.maker.kind, back.segmentation.boundaries, back.opinions) == ("model", (1, 3, 5), ())


@pytest.mark.parametrize("format", READ_BACK)
def test_a_format_is_recognised_whatever_its_name_and_line_ends(format):
    data = next(iter(exported([campaign.record(campaign.CORRECTED)], format).values()))
    if format not in ("parquet", "spacy", "csv"):
        data = data.replace(b"\n", b"\r\n")
    (back,) = read("renamed.dat", data)
    assert (back.essay.sentences, back.segmentation.boundaries) == (campaign.SENTENCES, (2, 3, 4))


@pytest.mark.parametrize("format", [name for name in READ_BACK if not FORMATS[name].needs_boundaries])
def test_a_bare_text_stays_bare(format):
    (back,) = read("export.zip", exported_zip([Record(essay=campaign.ESSAY)], format))
    assert (back.essay.sentences, back.segmentation) == (campaign.SENTENCES, None)


def test_the_record_loses_nothing():
    assert read("a.jsonl", record_line(campaign.EVERYTHING)) == [campaign.EVERYTHING]


@given(records())
def test_any_record_comes_back_equal_from_one_line(record):
    assert len(record_line(record).splitlines()) == 1
    assert read("a.jsonl", record_line(record)) == [record]


def test_steps_stand_at_the_top_when_asked_for():
    assert record_as_json(campaign.record(), steps=True)["steps"] == [{"added": (3,)}, {"added": (1, 5)}]


def test_a_book_can_stand_on_the_first_line():
    book = json.dumps({"language": "en", "sentences": ["A long sentence. " * 50] * 2000})
    assert [len(each.essay) for each in read("a.jsonl", f'{book}\n{{"sentences": ["A."]}}')] == [2000, 1]


def test_the_short_forms():
    sentences = ["A. Never split.", "B.", "C."]
    lines = [
        {"sentences": sentences, "segments": [{"start": 0}, {"start": 2}]},
        {"sentences": sentences, "coders": {"a": [0, 1]}},
    ]
    unnamed, coded = read("a.jsonl", "\n\n".join(map(json.dumps, lines)))
    assert unnamed.essay.sentences == tuple(sentences)
    assert (unnamed.maker, unnamed.proposals[0].method) == (Maker("imported"), IMPORTED)
    assert coded.opinions == (Annotation(annotator="a", segmentation=Segmentation.of(3, [1])),)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"segments": [{"start": 0}, {"start": 5}]}, "starts at sentence 5"),
        ({"segments": [{"start": 0.5}]}, "segments.0.start"),
        ({"sentences": ["A.", " "]}, "Sentence 1 is empty"),
        ({"paragraph_starts": [1, 0]}, "Paragraph starts"),
        ({"text": "A. C.", "sentence_spans": [[0, 2], [3, 5]]}, "differ"),
        ({"version": 2, "text": "A. B.", "sentence_spans": [[0, 2], [3, 5]]}, "newer release"),
    ],
)
def test_a_bad_record_is_refused_with_its_line(fields, cause):
    good = {"sentences": ["A.", "B."]}
    with pytest.raises(InputError, match=f"a.jsonl: line 2: .*{cause}"):
        read("a.jsonl", f"{json.dumps(good)}\n{json.dumps(good | fields)}")
