"""What the data card and the TEI header say of a corpus."""

import io
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from segformer.corpus.errors import InputError
from segformer.corpus.values.annotation import Annotation
from segformer.corpus.values.proposal import Proposal
from segformer.corpus.values.publication import Description, Publication
from segformer.corpus.values.record import Record
from segformer.corpus.values.segmentation import Segment, Segmentation
from segformer.corpus.writing.choice import Choice
from segformer.corpus.writing.destinations import into_stream
from segformer.corpus.writing.export import Export
from segformer.corpus.writing.formats import FORMATS
from tests.corpus.campaign import OUTLINE, OUTLINED_ESSAY
from tests.corpus.files import exported, read

PUBLICATION = Publication(
    title="Insects <2024>",
    authors=("Author One", "Author & Two"),
    licence="CC BY 4.0 (https://creativecommons.org/licenses/by/4.0/)",
    source="Model-written essays",
    citation="@misc{insects,\n  year = {2024}\n}",
)
DESCRIPTION = Description(
    publication=PUBLICATION,
    guidelines="Cut at a <b>new</b> subject.\n\nAsk me, Reader or reader-2. Readers differ.",
    label_descriptions={"bees": "As Reader defines them", "ants": ""},
)
PSEUDONYMS = {"First Reader": "person-1", "reader-2": "person-2", "me": "person-3"}
OTHER = Segmentation(12, (Segment(0, label="bees"), Segment(5, level=2), Segment(8, label="wasps")))
RECORD = Record(
    essay=OUTLINED_ESSAY,
    proposals=(Proposal(segmentation=OTHER, method="c99"),),
    annotations=(
        Annotation(annotator="First Reader", segmentation=OTHER),
        Annotation(annotator="reader-2", segmentation=OUTLINE, proposal=0),
    ),
)


def described(format):
    return exported([RECORD], format, data_card=True, description=DESCRIPTION)


def test_the_data_card():
    card = described("jsonl")["DATA_CARD.md"].decode()
    page = MarkdownIt().enable("table").render(card)
    for shown in ("<h1>Insects &lt;2024&gt;</h1>", "Author One; Author &amp; Two", PUBLICATION.licence, "&lt;b&gt;new"):
        assert shown in page
    assert f"<code>{PUBLICATION.citation}" in page
    rows = ("segments at level 1 | 2", "segments at level 3 | 5", "excluded sentences | 2", "swarms | 1", "ants | 0")
    for row in (*rows, "bees | 1 | As Reader defines them", "boundary similarity, level 1 | 1.00", "c99"):
        assert f"| {row}" in card
    assert "| share of sentences with the same label | 1.00" in card


def test_the_tei_header():
    data = described("tei")["essays.xml"]
    root = ElementTree.fromstring(data)

    def said(path):
        return [each.text for each in root.findall(f"{{*}}teiHeader//{{*}}{path}")]

    assert [said(each) for each in ("title", "author", "licence", "sourceDesc/{*}ab", 'note[@type="citation"]')] == [
        list(value) if isinstance(value, tuple) else [value] for value in vars(PUBLICATION).values()
    ]
    assert root.find("{*}TEI//{*}licence").get("target") == "https://creativecommons.org/licenses/by/4.0/"
    assert said("segmentation/{*}p") == DESCRIPTION.guidelines.split("\n\n")
    assert (said("catDesc"), said('note[@type="proposed-by"]')) == (["As Reader defines them", "ants"], ["c99"])
    assert "3 segments at level 2" in said("measure")
    assert any(each.startswith("boundary similarity, level 1: 1.00") for each in said("note"))
    assert read("a.xml", data)[0].essay.title == "Insects"


@pytest.mark.parametrize("format", [name for name in FORMATS if name not in ("parquet", "spacy", "segments-xlsx")])
def test_only_what_was_picked_goes_out_and_nobody_is_named(format):
    export = Export(name="a", format=FORMATS[format], choice=Choice(whose="everybody"), data_card=True)
    export, stream = replace(export, columns=("first language",), description=DESCRIPTION), io.BytesIO()
    with into_stream(stream, zipped=False) as open_file:
        timed = replace(RECORD, essay=replace(RECORD.essay, timed_spans=((0, 5, 0, 1),)))
        contents = export.write(lambda: [timed], open_file, PSEUDONYMS)
    text = stream.getvalue().decode()
    assert ("Tamil" in text, "grade" in text) == (export.format.holds_columns, False)
    assert "Ask me, \\[name\\] or \\[name\\]. Readers differ." in text
    assert "reader" not in text.replace("Readers", "").lower()
    assert "names are left out of the guidelines" in " ".join(contents.withheld())


def test_a_field_has_a_limit():
    with pytest.raises(InputError, match="citation"):
        Publication(citation="a" * 5001)
