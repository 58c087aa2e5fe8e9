"""Levels, excluded lines and imported columns, on their way out and back."""

import csv
import io
import json
import re
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from segformer.corpus.errors import InputError, UserError
from segformer.corpus.formats.parts.layers import strip_empty_sublabels
from segformer.corpus.values.annotation import Annotation
from segformer.corpus.values.proposal import Proposal
from segformer.corpus.values.record import Record
from segformer.corpus.values.segmentation import Segment, Segmentation
from segformer.corpus.writing.export import Export
from segformer.corpus.writing.formats import FORMATS
from tests.corpus.campaign import OUTLINE, OUTLINED, OUTLINED_ESSAY
from tests.corpus.files import exported, exported_zip, read

NESTING = [name for name, each in FORMATS.items() if each.nests and each.reads_back]
READ_BACK = [name for name, each in FORMATS.items() if each.reads_back]


def back_from(format, record=OUTLINED, **settings):
    warnings = []
    (back,) = read("export.zip", exported_zip([record], format, **settings), warnings)
    assert not warnings
    return back


def first_file(format, record=OUTLINED, **settings):
    return next(iter(exported([record], format, **settings).values())).decode("utf-8-sig")


@st.composite
def outlines(draw):
    labels = st.sampled_from([None, "a", "b"])
    levels = draw(st.dictionaries(st.integers(1, 11), st.integers(1, 3))) | {0: 1}
    segments = (
        Segment(
            start, None, draw(labels), None, level, strip_empty_sublabels(draw(st.lists(labels, max_size=3 - level)))
        )
        for start, level in sorted(levels.items())
    )
    return Segmentation(12, tuple(segments))


@pytest.mark.parametrize("format", NESTING)
@settings(max_examples=15)
@given(outlines())
def test_any_outline_comes_back(format, outline):
    work = Annotation(annotator="annotator-1", segmentation=outline)
    back = back_from(format, Record(essay=OUTLINED_ESSAY, annotations=(work,)).with_best_as_main()).segmentation
    assert back.levels == outline.levels
    assert back == outline or format == "wiki727"  # It has titles, and no labels.


@pytest.mark.parametrize("format", READ_BACK)
def test_columns_and_exclusions_come_back_from_every_format_that_has_room(format):
    essay = back_from(format).essay
    assert essay.sentences == OUTLINED_ESSAY.sentences
    assert FORMATS[format].holds_columns == (format not in ("ref", "wiki727"))
    if FORMATS[format].holds_columns:
        as_text = {name: str(value) for name, value in essay.metadata.items()}
        assert as_text == {"grade": "A", "first language": "Tamil & <French>", "year": "2024"}
        assert essay.excluded == (0, 11)
    if FORMATS[format].holds_columns and not format.startswith("uima"):
        assert essay.level_of_heading == {1: 1, 4: 2}


@pytest.mark.parametrize("format", READ_BACK)
def test_one_level_is_written_flat(format):
    top = back_from(format, level=1).segmentation
    assert (top.starts, top.depth) == ((0, 8), 1)
    assert format == "wiki727" or [each.label for each in top.segments] == ["bees", "wasps"]
    if not FORMATS[format].nests:
        assert back_from(format).segmentation == OUTLINE.at(3)


def test_what_a_format_cannot_hold_is_said():
    export = Export(name="a", format=FORMATS["segeval"], complete=True)
    cautions = " ".join(export.survey([OUTLINED], {}).cautions())
    assert all(words in cautions for words in ("look alike", "stay in the text: 2", "no place: grade"))
    assert "look alike" not in " ".join(replace(export, level=2).survey([OUTLINED], {}).cautions())
    with pytest.raises(UserError, match="1, 2 or 3, but is 0"):
        replace(export, level=0)


def test_the_history_of_a_level_leaves_the_finer_ones_out():
    proposed = Segmentation.nested(12, {4: 1, 8: 1, 9: 2})
    proposal = Proposal(segmentation=proposed, method="segformer", steps=((4, 8), (9,)), tentative=(9,))
    work = Annotation(annotator="a", segmentation=OUTLINE, proposal=0, moves=((9, 10),), sources=((7, None),))
    record = Record(essay=OUTLINED_ESSAY, proposals=(proposal,), annotations=(work,))
    line = json.loads(first_file("jsonl", record, level=1))
    (written,), (annotation,) = line["proposals"], line["annotations"]
    assert (written["steps"], written["tentative"]) == ([{"added": [4, 8]}], [])
    assert [each["proposed_at"] for each in annotation["removed"]] == [4]
    assert annotation["moves"] == annotation["sources"] == []


def test_pages_nest_their_headings():
    expected = [
        *((1, "Bees"), (2, "swarms"), (2, "Honey"), (3, "harvest"), (3, "Segment 1.2.2")),
        *((1, "wasps"), (2, "Segment 2.1"), (3, "nests"), (3, "hornets")),
    ]
    markdown = re.findall(r"^#(#+) (.*?)(?: <!--.*)?$", first_file("markdown"), re.MULTILINE)
    assert [(len(hashes), words) for hashes, words in markdown] == expected
    page = re.findall(r"<h([2-4])>(?:<span[^>]*>)?([^<]*)", first_file("html"))
    assert [(int(tag) - 1, words) for tag, words in page] == expected


@pytest.mark.parametrize("format", ["markdown", "html"])
def test_a_heading_that_opens_a_segment_of_another_level_keeps_its_own(format):
    record = Record(essay=OUTLINED_ESSAY, segmentation=Segmentation.of(12, [4])).with_main_listed()
    assert re.search(r"^## Honey|<h2[^>]*><span[^>]*>Honey", first_file(format, record), re.MULTILINE)
    assert back_from(format, record).essay.level_of_heading[4] == 2


def test_tei_nests_its_divisions():
    def tree(parent):
        return [(each.findtext("{*}note"), *tree(each)) for each in parent.findall("{*}div")]

    assert tree(ElementTree.fromstring(first_file("tei")).find(".//{*}body")) == [
        ("bees", ("swarms",), ("honey", ("harvest",), (None,))),
        ("wasps", (None, ("nests",), ("hornets",))),
    ]


def edited_table(change):
    rows = list(csv.DictReader(io.StringIO(first_file("csv"))))
    change(rows)
    table = csv.DictWriter(text := io.StringIO(), rows[0])
    table.writeheader()
    table.writerows(rows)
    return read("a.csv", text.getvalue())[0].segmentation


def test_the_sentence_table_has_each_level_in_columns_and_can_be_edited():
    names = ("segment", "segment_1", "segment_2", "segment_level", "label", "label_1", "label_2", "label_3")
    rows = [tuple(map(row.get, names)) for row in csv.DictReader(io.StringIO(first_file("csv")))]
    assert rows[4:8:3] == [
        ("1", "0", "1", "2", "harvest", "bees", "honey", "harvest"),
        ("2", "0", "1", "3", "honey", "bees", "honey", ""),
    ]
    assert edited_table(lambda rows: rows[7].update(label="jars")).segments[2] == Segment(7, label="jars", level=3)
    assert edited_table(lambda rows: rows[10].update(segment_level="2.0")).levels[10] == 2
    with pytest.raises(InputError, match="segment_level must be 1, 2 or 3, but is 'B2'"):
        edited_table(lambda rows: rows[4].update(segment_level="B2"))


@pytest.mark.parametrize(
    ("edited_rows", "cells", "start", "labels"),
    [
        ([0], {"label_1": "new"}, 0, ("new", "swarms")),
        ([7], {"label_1": "new"}, 0, ("new", "swarms")),
        (range(4), {"label_2": "new"}, 0, ("bees", "new")),
        ([2], {"label": "new"}, 0, ("bees", "new")),
        ([0], {"label_2": ""}, 0, ("bees",)),
        ([10, 11], {"label_3": "new"}, 10, ("new",)),
        ([10], {"label_3": "new", "label": "new"}, 10, ("new",)),
        ([8], {"label_1": "new", "label": "newer"}, 8, ("new", None, "newer")),
    ],
)
def test_a_label_can_be_edited_in_any_of_its_cells(edited_rows, cells, start, labels):
    edited = edited_table(lambda rows: [rows[each].update(cells) for each in edited_rows])
    wanted = (replace(s, label=labels[0], sublabels=labels[1:]) if s.start == start else s for s in OUTLINE.segments)
    assert edited.segments == tuple(wanted)


def test_two_different_edits_of_one_label_are_refused():
    with pytest.raises(InputError, match="changed to both 'one' and 'two'"):
        edited_table(lambda rows: rows[10].update(label_3="one", label="two"))


@pytest.mark.parametrize(("second_row", "label", "warned"), [("old,old", "new", False), ("old,new", "old", True)])
def test_an_edit_to_a_table_of_an_earlier_release_is_taken_or_reported(second_row, label, warned):
    table, warnings = f"essay_id,segment,sentence,label,label_1\na,0,One.,old,new\na,0,Two.,{second_row}\n", []
    (record,) = read("a.csv", table, warnings)
    assert (record.segmentation.segments[0].label, bool(warnings)) == (label, warned)


@pytest.mark.parametrize(
    ("spans", "levels", "warning"),
    [
        ([(0, 2), (2, 4), (0, 4), (4, 8)], {2: 2, 4: 1}, ""),
        ([(0, 8), (0, 4), (4, 8), (4, 6), (6, 8), (7, 8)], {4: 2, 6: 3, 7: 3}, ""),
        ([(0, 6), (2, 4), (6, 8)], {2: 2, 4: 2, 6: 1}, "no span covers"),
        ([(0, 4), (2, 6), (6, 8)], {2: 1, 6: 1}, "cut short"),
    ],
)
def test_a_span_within_another_is_a_part_of_it(spans, levels, warning):
    text, warnings = " ".join(["It rose so."] * 8), []
    (record,) = read("a.jsonl", {"text": text, "label": [[12 * a, 12 * b - 1, "x"] for a, b in spans]}, warnings)
    assert record.segmentation.levels == levels
    assert [warning in each for each in warnings] == [True] * bool(warning)


def test_exclusions_are_not_lost_in_silence_when_the_text_was_edited():
    warnings = []
    (back,) = read("a.jsonl", first_file("doccano").replace("June", "July"), warnings)
    assert (back.segmentation, back.essay.excluded) == (OUTLINE, ())
    assert "no longer marked" in warnings[0]


def test_paths_give_levels_to_a_corpus_that_states_none():
    segments = [{"start": start, "heading": path} for start, path in enumerate(["A", "A | B", "C"])]
    corpus = {"sentences": ["A.", "B.", "C."], "segments": segments}
    (record,) = read("a.jsonl", corpus)
    assert record.segmentation.levels == record.imported.segmentation.levels == {1: 2, 2: 1}
    assert back_from("wiki727", record).segmentation == record.segmentation
    stated = {"segments": [each | {"level": 1} for each in segments]}
    exported_before_levels = {"text": "A. B. C.", "sentence_spans": [[0, 2], [3, 5], [6, 8]]}
    assert [read("a.jsonl", corpus | each)[0].segmentation.depth for each in (stated, exported_before_levels)] == [1, 1]


def test_null_is_no_level_and_a_column_called_excluded_stays_metadata():
    segments = [{"start": 0}, {"start": 1, "level": None, "sublabels": None}]
    (record,) = read("a.jsonl", {"sentences": ["A.", "B."], "segments": segments, "excluded": "no"})
    assert (record.segmentation.depth, record.essay.excluded, record.essay.metadata) == (1, (), {"excluded": "no"})
