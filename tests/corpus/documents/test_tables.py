import csv
import io
from datetime import datetime

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from segformer.corpus.errors import InputError
from tests.corpus.files import read
from tests.corpus.report import saved

HEADER = ["ID", "Title", "Essay", "Grade"]
ROWS = [
    ["7", "Rivers", 'Rivers carry silt; deltas grow, slowly.\nThey call it "new land".', "A"],
    ["8", "Tides", "Tides rise twice a day, everywhere. The moon causes them.", "B"],
]
EXPECTED = [(id, title, text, {"Grade": grade}) for id, title, text, grade in ROWS]


def table(rows, **dialect):
    stream = io.StringIO()
    csv.writer(stream, **dialect).writerows(rows)
    return stream.getvalue()


def seen(records):
    return [(each.essay.id, each.essay.title, each.essay.text, each.essay.metadata) for each in records]


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return saved(book)


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize(
    "rows",
    [
        [HEADER, *ROWS],
        [["Essays, spring term"], [], HEADER, ROWS[0], ["", "", "", ""], ROWS[1], []],
        [["Essays", "", "", ""], ["Teacher:", "Room 4", "", ""], HEADER, *ROWS],
        [[" id", "TITLE ", "essay", "Grade"], *ROWS],
        [["", *row, ""] for row in (HEADER, *ROWS)],
        [HEADER, ROWS[0], HEADER, ROWS[1]],
    ],
    ids=["clean", "title and blank rows", "padded titles", "letter case", "empty columns", "repeated header"],
)
def test_a_table_is_read_however_it_was_saved(rows, delimiter):
    assert seen(read("a.csv", table(rows, delimiter=delimiter))) == EXPECTED


def test_what_excel_saves():
    assert seen(read("a.txt", table([HEADER, *ROWS], delimiter="\t").encode("utf-16"))) == EXPECTED
    assert seen(read("a.csv", "sep=;\n" + table([HEADER, *ROWS], delimiter=";"))) == EXPECTED


def test_tabs_without_quoting_and_a_single_column():
    assert seen(read("a.tsv", 'id\ttext\n1\t"Go," she said.\n2\tHe went.\n'))[0][2] == '"Go," she said.'
    assert (
        seen(read("a.csv", "Essay\nSilt, sand and clay settle.\nTides rise.\n"))[0][2] == "Silt, sand and clay settle."
    )


def test_a_table_without_a_header_loses_no_row():
    assert [each.essay.text for each in read("a.csv", table(ROWS))] == [row[2] for row in ROWS]


def test_the_text_column_is_found_by_length_or_chosen():
    text, warnings = table([["Draft", "Final"], [ROWS[1][2], ROWS[0][2]]]), []
    assert read("a.csv", text, warnings)[0].essay.text == ROWS[0][2]
    assert "'Draft' holds long text too" in warnings[0]
    assert read("a.csv", text, text_column="draft")[0].essay.text == ROWS[1][2]
    with pytest.raises(InputError, match="no column 'Essay': choose from Draft, Final"):
        read("a.csv", text, text_column="Essay")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b\n1,2\n", "No column holds essays"),
        ("id,text\n", "empty below its header"),
        ("id,text\n1,Fine.\n2,\n", "row 3: The essay is empty"),
        ("id,text\n1,Fine.\n2,Good.\n3,Silt, sand.\n", "row 4: It has more cells"),
        ('id,text\n1,Fine.\n2,"Never closed.\n3,Lost.\n', "line 3: A quote"),
    ],
)
def test_a_fault_is_named_with_its_row(text, cause):
    with pytest.raises(InputError, match=cause):
        read("a.csv", text)


def test_a_workbook_gives_every_sheet_with_essays():
    warnings = []
    data = workbook(
        Notes=[["Notes"], ["Exported on 2026-01-22"]],
        Spring=[["Essays"], [], HEADER, *([int(row[0]), *row[1:]] for row in ROWS)],
        Autumn=[["Text", "Due"], ["Leaves fall.", datetime(2026, 10, 1)]],
    )
    assert seen(read("a.xlsx", data, warnings)) == [
        *EXPECTED,
        ("a-Autumn-1", None, "Leaves fall.", {"Due": "2026-10-01"}),
    ]
    assert "sheet Notes: It was skipped" in warnings[0]


def test_json_and_parquet_of_any_shape():
    objects = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
    stream = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(objects), stream)
    for name, content in (("a.json", objects), ("a.json", {"essays": objects}), ("a.parquet", stream.getvalue())):
        assert seen(read(name, content)) == EXPECTED
    assert read("a.json", {"essay": "One.", "comments": [{"text": "Good."}]})[0].essay.text == "One."
    assert [each.essay.text for each in read("a.json", ["One.", "Two."])] == ["One.", "Two."]


@pytest.mark.parametrize("above", ["", "Spring term,\n,\n", "# Exported: 2024-03-01\n# Source: a form\n"])
@pytest.mark.parametrize("id", ["1", "n/a"])
def test_a_table_without_a_header_keeps_its_first_essay(above, id):
    texts = [
        "Why do rivers flood? The ground cannot hold the rain.",
        "Lakes freeze from the top down. Fish live on below.",
    ]
    records = read("a.csv", f"{above}{id},{texts[0]}\n2,{texts[1]}\n")
    assert [record.essay.text for record in records] == texts


@pytest.mark.parametrize("ids", [("1,", "2,"), ("ann,", "bo,"), ("", "")])
def test_a_first_essay_without_capitals_or_stops_is_no_header(ids):
    texts = ["i think rivers flood when it rains a lot", "Lakes freeze from the top down. Fish live on below the ice."]
    records = read("a.csv", "".join(f"{id}{text}\n" for id, text in zip(ids, texts, strict=True)))
    assert [record.essay.text for record in records] == texts


@pytest.mark.parametrize("total", [["Total", "", "", "15"], ["", "", "Average:", "7.5"]])
def test_a_row_of_totals_is_no_essay(total):
    assert seen(read("a.csv", table([HEADER, *ROWS, total]))) == EXPECTED


def sentence_table(first="7,0,1", second="7,1,1"):
    return f"essay_id,sentence_number,segment,sentence\n{first},A.\n{second},B.\n7,2,2,C.\n7,3,2,D.\n"


@pytest.mark.parametrize("rows", [{"first": "7,0,"}, {"first": "7,0,1.0"}, {"first": "7,0,１"}, {"second": ",1,1"}])
def test_another_spelling_of_a_cell_splits_no_essay(rows):
    (record,) = read("a.csv", sentence_table(**rows))
    assert (len(record.essay), [each.start for each in record.segmentation.segments]) == (4, [0, 2])


@pytest.mark.parametrize(
    ("first", "cause"), [("7,0,#N/A", "has the segment '#N/A'"), ("77,0,1", "row 3: It continues")]
)
def test_a_slip_that_would_split_an_essay_is_named(first, cause):
    with pytest.raises(InputError, match=cause):
        read("a.csv", sentence_table(first))
