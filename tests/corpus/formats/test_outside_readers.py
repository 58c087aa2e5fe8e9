"""Other people's libraries open our exports."""

import csv
import io
import json
from dataclasses import replace
from importlib import resources
from xml.etree import ElementTree

import pytest
import segeval
import spacy
from lxml import etree
from markdown_it import MarkdownIt

from segformer.corpus.formats.tools.uima.cas import SENTENCE
from segformer.corpus.values.record import Record
from segformer.corpus.writing.choice import Choice
from tests.corpus.campaign import CORRECTED, ESSAY, EVERYTHING, OUTLINED, SENTENCES, record
from tests.corpus.files import exported, read
from tests.corpus.writing.test_publication import DESCRIPTION

EVERYBODY = Choice(whose="everybody")
MOVED = {
    "action": "moved",
    "by": "annotator-1",
    "proposed_by": "english",
    "model_hash": "abc123",
    "proposed_at": 1,
    "probability": 0.6,
}
TEI = "{http://www.tei-c.org/ns/1.0}"


def test_spacy_opens_a_docbin_of_several_batches():
    records = [replace(record(CORRECTED), essay=replace(ESSAY, id=str(number))) for number in range(205)]
    docbin = spacy.tokens.DocBin(store_user_data=True).from_bytes(exported(records, "spacy")["essays.spacy"])
    docs = list(docbin.get_docs(spacy.blank("en").vocab))
    assert [doc.user_data["id"] for doc in docs] == [str(number) for number in range(205)]
    assert docs[-1].text == ESSAY.text
    assert tuple(sentence.text.strip() for sentence in docs[-1].sents) == SENTENCES
    assert [(span.text, span.label_) for span in docs[-1].spans["sc"]][1:3] == [
        (SENTENCES[2], "=sums"),
        (SENTENCES[3], ""),
    ]


@pytest.mark.parametrize(
    ("format", "loader"), [("parquet", "from_parquet"), ("jsonl", "from_json"), ("csv", "from_csv")]
)
def test_datasets_opens_a_file_whose_columns_start_empty(format, loader, tmp_path):
    from datasets import Dataset

    bare = Record(essay=replace(ESSAY, title=None, metadata={}, paragraph_starts=None))
    (tmp_path / "essays").write_bytes(exported([bare] * 250 + [record(CORRECTED)], format)[f"essays.{format}"])
    rows = getattr(Dataset, loader)(str(tmp_path / "essays"), cache_dir=str(tmp_path / "cache"))
    if format == "csv":
        assert (len(rows), rows[-1]["label"]) == (251 * 6, "河")
    else:
        assert (len(rows), rows[0]["segments"], tuple(rows[-1]["sentences"])) == (251, None, SENTENCES)
        assert rows[-1]["segments"][1]["history"] == pytest.approx(MOVED)


def test_an_xml_parser_opens_tei():
    root = ElementTree.fromstring(exported([record(CORRECTED)], "tei")["essays.xml"])
    topics = root.findall(f'.//{TEI}div[@type="topic"]')
    assert [len(topic.findall(f"{TEI}p/{TEI}s")) for topic in topics] == [2, 1, 1, 2]
    assert [paragraph.get("part") for paragraph in root.iter(f"{TEI}p")] == ["I", "F", "I", "F"]
    assert tuple(sentence.text for sentence in root.iter(f"{TEI}s")) == SENTENCES
    assert {each.get("name"): each.text for each in topics[1].iter(f"{TEI}f")} == {k: str(v) for k, v in MOVED.items()}


def test_tei_follows_the_schema_that_trafilatura_ships():
    """That is TEI P5's schema for corpora. It lacks the modules for `s` and `fs`, so `hi` and `note` stand in."""
    schema = etree.DTD(str(resources.files("trafilatura") / "data" / "tei_corpus.dtd"))
    written = exported([EVERYTHING, OUTLINED, Record(essay=ESSAY)], "tei", EVERYBODY, description=DESCRIPTION)
    root = etree.fromstring(written["essays.xml"])
    for each in root.iter(f"{TEI}s", f"{TEI}fs", f"{TEI}f"):
        each.tag = f"{TEI}hi" if each.tag == f"{TEI}s" else f"{TEI}note"
        each.attrib.clear()
    assert schema.validate(root), schema.error_log


def test_segeval_measures_the_annotators():
    items = json.loads(exported([EVERYTHING, EVERYTHING], "segeval", EVERYBODY)["essays.json"])["items"]
    assert items == {name: {"annotator-1": [2, 1, 1, 2], "annotator-2": [3, 3]} for name in ("bees/1", "bees/1~2")}
    assert float(segeval.boundary_similarity(*items["bees/1"].values())) == pytest.approx(1 / 3)
    assert 0 < segeval.fleiss_pi_linear(segeval.Dataset(items)) < 1


def test_label_studios_sdk_accepts_the_tasks_and_their_config():
    from label_studio_sdk.label_interface import LabelInterface

    files = exported([EVERYTHING, record()], "label-studio", EVERYBODY)
    interface = LabelInterface(files["labelling-config.xml"].decode())
    interface.validate()
    annotated, proposed = json.loads(files["essays.json"])
    first = annotated["annotations"][0]
    assert (first["completed_by"], first["updated_at"]) == (
        {"email": "annotator-1@segformer.invalid"},
        CORRECTED.finished_at,
    )
    assert all(interface.validate_annotation(each) for each in annotated["annotations"])
    assert interface.validate_prediction(proposed["predictions"][0])
    region = annotated["annotations"][0]["result"][1]
    assert annotated["data"]["text"][region["value"]["start"] : region["value"]["end"]] == SENTENCES[2]
    assert region["meta"]["history"] == MOVED
    region["value"]["labels"] = ["not in the config"]
    assert not interface.validate_annotation(annotated["annotations"][0])


@pytest.mark.parametrize("format", ["uima-xmi", "uima-json"])
def test_cassis_opens_a_cas_and_what_it_saves_comes_back(format):
    import cassis

    files = exported([record(CORRECTED)], format)
    (name, data), types = next(iter(files.items())), cassis.load_typesystem(files["TypeSystem.xml"].decode())
    is_xmi = format == "uima-xmi"
    # INCEpTION reads it with DKPro's own types, so ours must agree with those.
    for known in (types, cassis.merge_typesystems(cassis.load_dkpro_core_typesystem(), types)):
        cas = (
            cassis.load_cas_from_xmi(data.decode(), known)
            if is_xmi
            else cassis.load_cas_from_json(data.decode(), known)
        )
        assert (cas.sofa_string, cas.document_language, cas.typecheck()) == (ESSAY.text, "en", [])
        assert tuple(each.get_covered_text() for each in cas.select(SENTENCE)) == SENTENCES
        topics = [(ESSAY.offsets.index(each.begin), each.label) for each in cas.select("webanno.custom.Topic")]
        assert topics == [(0, "bees"), (2, "=sums"), (3, None), (4, "河")]
    (back,) = read(name, cas.to_xmi() if is_xmi else cas.to_json())
    assert (back.segmentation, back.essay.title, back.essay.id) == (CORRECTED.segmentation, "Bees & co", "bees/1")


def test_doccano_gets_the_unit_that_is_chosen():
    usual, chosen = (exported([record(CORRECTED)], "doccano", offsets=unit) for unit in (None, "code-points"))
    starts = [json.loads(files["essays.jsonl"])["label"][1][0] for files in (usual, chosen)]
    assert starts == [ESSAY.offsets[2] + 1, ESSAY.offsets[2]]
    assert usual["essays.jsonl"].isascii()


def test_a_spreadsheet_finds_no_formula():
    data = exported([record(CORRECTED)], "csv")["essays.csv"]
    rows = list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))
    assert data.startswith(b"\xef\xbb\xbf")
    assert (rows[2]["sentence"], rows[2]["label"], rows[2]["action"]) == (f"'{SENTENCES[2]}", "'=sums", "moved")


def test_pages_show_users_text_as_typed():
    markdown = exported([record(CORRECTED)], "markdown")["bees%2F1.md"].decode()
    for page in (MarkdownIt().render(markdown), exported([record(CORRECTED)], "html")["bees%2F1.html"].decode()):
        assert "The tag &lt;b&gt;bold&lt;/b&gt; &amp; *stars* stay." in page
        assert page.count("<h2>") == 4
