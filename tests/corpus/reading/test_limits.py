import gzip

import pytest

from segformer.corpus import limits
from tests.corpus.files import docx, essay_in, odt, read


@pytest.mark.parametrize(
    ("name", "make", "limit"),
    [
        ("a.docx", lambda: docx("<w:p/>" * 3_100_000), "3,000,000 tags"),
        ("a.html.gz", lambda: gzip.compress(b"<p>a" * 2_000_000, 1), "1,000,000 tags"),
        ("a.md.gz", lambda: gzip.compress(b"- a\n" * 600_000, 1), "2,000,000 characters"),
    ],
)
def test_a_packed_file_is_refused_before_it_is_parsed(name, make, limit):
    data = make()
    with pytest.raises(limits.LimitError, match=f"the limit is {limit}"):
        read(name, data)


@pytest.mark.parametrize(
    ("name", "make", "limit"),
    [
        ("a.odt", lambda: odt("<text:p/>" * 101_000 + "<text:p>It rose.</text:p>"), "100,000 tags"),
        ("a.jsonl.gz", lambda: gzip.compress(b'{"text": "It rose."}' + b" " * 6 * limits.MB, 1), "5 MB"),
        ("a.txt", lambda: "It rose." + " " * 200_000, "50,000 characters"),
    ],
)
def test_the_demo_has_lower_limits(name, make, limit):
    data = make()
    assert essay_in(name, data).sentences == ("It rose.",)
    with pytest.raises(limits.LimitError, match=f"the limit is {limit}"):
        read(name, data, demo=True)


def test_a_small_markdown_table_cannot_stand_for_a_huge_one(monkeypatch):
    monkeypatch.setattr(limits, "MARKDOWN_MARKS", 1000)
    with pytest.raises(limits.LimitError, match="1,000 marks"):
        read("a.md", "|a" * 30 + "\n" + "|-" * 30 + "\n" + "a\n" * 30)


def test_an_oversized_cell_is_named():
    with pytest.raises(limits.LimitError, match=r"line 2: A cell.* the limit is 10,000,000 characters"):
        read("a.csv", "id,text\n1," + "a" * (limits.ESSAY_CHARACTERS + 2))
