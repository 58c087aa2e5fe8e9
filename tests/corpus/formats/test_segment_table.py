import csv
import io
from dataclasses import replace
from pathlib import Path

import pytest
from openpyxl import load_workbook

from segformer.corpus.errors import UserError
from segformer.corpus.values.annotation import Annotation
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.record import Record
from segformer.corpus.values.segmentation import Segment, Segmentation
from segformer.corpus.writing.destinations import format_for
from tests.corpus.campaign import OUTLINED
from tests.corpus.files import exported


def csv_rows(record, **settings):
    (data,) = exported([record], "segments", **settings).values()
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def sheet_of(record):
    (data,) = exported([record], "segments-xlsx").values()
    return load_workbook(io.BytesIO(data)).active


def labelled(sentences, segments, **fields):
    essay = Essay.from_sentences(sentences, **{"id": "a", "language": "en", **fields})
    work = Annotation(annotator="annotator-1", segmentation=Segmentation(len(essay), tuple(segments)))
    return Record(essay=essay, annotations=(work,)).with_best_as_main()


def test_a_topic_and_its_parts_each_get_a_row_without_the_excluded_lines():
    rows = csv_rows(OUTLINED)
    assert [(row["level"], row["segment"], row["label"], row["sentences"]) for row in rows if row["level"] < "3"] == [
        ("1", "0", "bees", "7"),
        ("2", "0", "swarms", "3"),
        ("2", "1", "honey", "4"),
        ("1", "1", "wasps", "3"),
        ("2", "2", "", "3"),
    ]
    (wasps,) = (row for row in rows if row["label"] == "wasps")
    assert wasps["text"] == "Wasps build with paper. Their nests last a year. Hornets are larger."
    assert wasps["text"] == OUTLINED.essay.text[int(wasps["start_char"]) : int(wasps["end_char"])]
    figures = [wasps[name] for name in ("position", "share_of_essay", "words", "metadata.grade", "essay_title")]
    assert figures == ["0.7", "0.3", "12", "A", "Insects"]


def test_a_title_is_the_segments_own_and_never_its_label():
    segments = [Segment(0, "Bees | Swarms", "lead"), Segment(1, "Bees | Honey", level=2), Segment(2, label="claim")]
    rows = csv_rows(labelled(["One.", "Two.", "Three."], segments))
    assert [row["title"] for row in rows] == ["Bees", "Swarms", "Honey", ""]


def test_a_segment_of_excluded_lines_has_no_row():
    rows = csv_rows(labelled(["Name.", "One.", "Two."], [Segment(0), Segment(1, label="lead")], excluded=[0]))
    assert [(row["segment"], row["label"], row["position"]) for row in rows] == [("0", "lead", "0.0")]


@pytest.mark.parametrize("text", ["=1+1", "{=A1}", "007", "http://example.org", "<r>a & b</r>", "#N/A", "_x0041_"])
def test_text_stays_text_in_excel(text):
    header, row = sheet_of(labelled([text], [Segment(0, label=text)], metadata={"grade": text})).iter_rows()
    cells = {name.value: cell for name, cell in zip(header, row, strict=True)}
    for name in ("text", "label", "metadata.grade"):
        assert (cells[name].value, cells[name].data_type, cells[name].hyperlink) == (text, "s", None)
    assert cells["sentences"].value == 1


def test_a_formula_is_escaped_in_csv():
    (row,) = csv_rows(labelled(["=1+1"], [Segment(0, label="@x")]))
    assert (row["text"], row["label"]) == ("'=1+1", "'@x")


def test_a_segment_that_excel_would_cut_is_refused():
    record = labelled(["word " * 7000 + "end."], [Segment(0)])
    with pytest.raises(UserError, match=r"'long'.*choose CSV"):
        sheet_of(replace(record, essay=replace(record.essay, id="long")))


@pytest.mark.parametrize(
    ("name", "named", "format"),
    [
        ("a.csv", None, "csv"),
        ("a.csv", "segments", "segments"),
        ("a.XLSX", "segments", "segments-xlsx"),
        ("a.xlsx", None, "segments-xlsx"),
    ],
)
def test_the_suffix_chooses_between_csv_and_excel(name, named, format):
    assert format_for(Path(name), "--format", named) == format
