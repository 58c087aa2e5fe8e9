"""UIMA's CAS and INCEpTION's projects, as other programs save them."""

import io
import re
import zipfile
from dataclasses import replace

import pytest

from segformer.corpus import limits
from segformer.corpus.errors import InputError
from segformer.corpus.formats.tools.uima.cas import DKPRO, SENTENCE
from segformer.corpus.reading import read_path
from segformer.corpus.reading.opinion_files import read_opinions
from segformer.corpus.values.record import Maker
from segformer.corpus.writing.choice import Choice
from segformer.corpus.writing.destinations import into_stream
from segformer.corpus.writing.export import Export
from segformer.corpus.writing.formats import FORMATS
from tests.corpus import campaign
from tests.corpus.files import essay_in, exported, read, zipped
from tests.corpus.formats import tool_files as files
from tests.corpus.formats.tool_files import GIVEN, PARTS, SENTENCES, labelled, layer, span, xmi

EXPECTED = [(0, "bees"), (2, "tides")]
NAMES = [(f"{DKPRO}ner.type.NamedEntity", {"begin": 3, "end": 7, "value": "animal"})]


@pytest.mark.parametrize("saved", [xmi, files.cas_json, files.legacy_json])
def test_a_projects_own_layer_is_read_without_its_type_system(saved):
    warnings = []
    (record,) = read("a.dat", saved(files.as_inception_saves("first", PARTS + NAMES)), warnings)
    assert (record.essay.id, record.essay.sentences, record.essay.paragraph_starts) == ("bees", SENTENCES, (0, 2))
    assert (labelled(record.segmentation), record.maker) == (EXPECTED, Maker("annotator", "first"))
    assert len(warnings) == 1 and "Part was taken" in warnings[0] and "NamedEntity" in warnings[0]


@pytest.mark.parametrize(
    ("structures", "segments"),
    [
        (layer("my.TopicStart", (0, 0, "bees"), (2, 2, "tides"), feature="about"), EXPECTED),
        (layer("my.Part", (0, 1, ["a", "b"]), (2, 3, ["c"])), [(0, "a, b"), (2, "c")]),
        (layer("my.Voice", (0, 2, "a"), (3, 3, "b")) + layer("my.Section", (0, 1, "bees"), (2, 3, "tides")), EXPECTED),
        (layer("my.Mood", *((number, number, "calm") for number in range(4))), None),
        (layer("my.Theme", *((number, number, "given") for number in range(4))), None),
        (layer("my.Grade", (0, 3, "good")), None),
        (layer("org.dkpro.core.api.pdf.type.PdfChunk", (0, 1, ""), (2, 3, "")), None),
        (layer(f"{DKPRO}segmentation.type.Paragraph", (0, 1, ""), (2, 3, "")), None),
    ],
)
def test_only_a_layer_of_topics_gives_boundaries(structures, segments):
    (record,) = read("a.xmi", xmi(GIVEN + structures))
    assert (record.segmentation and labelled(record.segmentation)) == segments


def test_given_sentences_stand_and_the_rest_is_split():
    paragraphs = layer(f"{DKPRO}segmentation.type.Paragraph", (0, 2, ""), (3, 3, ""))
    essay = essay_in("a.xmi", xmi([("my.Sentence", span(0, 1)), ("my.Sentence", span(1, 1)), *paragraphs]))
    assert (essay.sentences, essay.paragraph_starts) == ((" ".join(SENTENCES[:2]), *SENTENCES[2:]), (0, 2))


def test_sentences_that_do_not_fit_the_text_are_never_taken_silently():
    warnings = []
    read("a.xmi", xmi(GIVEN, f"Now {files.TEXT}"), warnings)
    assert "start inside a word" in warnings[0]
    with pytest.raises(InputError, match="outside the text"):
        read("a.xmi", xmi(GIVEN, "Too short."))


def test_what_java_writes_and_libxml2_refuses():
    saved = xmi(GIVEN + PARTS).replace('"1.0"', '"1.1"').replace("🐝", "&#55357;&#56349;").replace("&#13;", "&#12;")
    (record,) = read("a.xmi", saved)
    assert (record.essay.sentences, labelled(record.segmentation)) == (SENTENCES, EXPECTED)


@pytest.mark.parametrize("format", [None, "uima-xmi"])
@pytest.mark.parametrize("is_external", [True, False])
def test_entities_are_refused(format, is_external, tmp_path):
    (tmp_path / "private").write_text("Private words.")
    doubling = "".join(f'<!ENTITY e{n} "{f"&e{n + 1};" * 10}">' for n in range(9)) + '<!ENTITY e9 "Ha. ">'
    entities = f'<!ENTITY e0 SYSTEM "{(tmp_path / "private").as_uri()}">' if is_external else doubling
    saved = xmi([], "TEXT").replace("?>", f"?><!DOCTYPE x [{entities}]>").replace("TEXT", "&e0;")
    with pytest.raises(InputError, match="declares a document type or entities"):
        read("a.xmi", saved, format=format)


@pytest.mark.parametrize("saved", [xmi, files.cas_json])
@pytest.mark.parametrize("name", ["a", "annotation/a/INITIAL_CAS"])
def test_the_limits_of_xml_and_json_hold(saved, name, monkeypatch):
    monkeypatch.setattr(limits, "DEMO_MARKS", 100)
    data = zipped({f"{name}.{'xmi' if saved is xmi else 'json'}": saved([(SENTENCE, span(0, 0))] * 100)})
    assert read("a.zip", data)
    with pytest.raises(limits.LimitError, match=r"the limit is 100 (tags|values)"):
        read("a.zip", data, demo=True)


@pytest.mark.parametrize("format", ["uima-xmi", "uima-json"])
def test_the_default_export_names_nobody_and_has_no_notes(format):
    stream = io.BytesIO()
    with into_stream(stream, zipped=True) as open_file:
        export = Export(name="a", format=FORMATS[format], choice=Choice(whose="everybody"))
        export.write(lambda: [campaign.record(campaign.CORRECTED)], open_file, {"annotator-1": "person-7"})
    with zipfile.ZipFile(stream) as archive:
        cas, _ = archive.namelist()
        text = archive.read(cas).decode()
    assert cas.startswith("bees~x2F1.by-person-7.") and "=sums" in text
    assert not any(word in text for word in ("annotator-1", "Unsure", "grade"))


def test_file_names_are_those_that_inception_takes():
    work = replace(campaign.BLIND, annotator="one@example.org")
    record = replace(campaign.record(work), essay=replace(campaign.ESSAY, id="-Q&A/100% #1"))
    (name, data), _ = exported([record], "uima-xmi", Choice(whose="everybody")).items()
    assert re.fullmatch(r"[\w~][\w~. -]+", name)
    untouched = zipped({f"annotation/{name}/INITIAL_CAS.xmi": data})
    assert [(each.essay.id, each.maker.name) for each in read("a.zip", untouched)] == [("-Q&A/100% #1", work.annotator)]


def work_in(record):
    return {(each.annotator, each.role, each.finished): each.segmentation.starts for each in record.annotations}


@pytest.mark.parametrize("folder", ["", "zipped again/"])
def test_a_project_comes_with_its_annotators_and_its_curation(folder):
    warnings = []
    bees, unopened = read("a.zip", zipped({folder + path: data for path, data in files.project().items()}), warnings)
    assert work_in(bees) == {
        ("first", "annotator", True): (0, 2),
        ("second.one", "annotator", True): (0, 1),
        ("third", "annotator", False): (0, 1),
        ("fourth", "annotator", True): (0,),
        ("curator", "validator", True): (0, 2),
    }
    assert (bees.essay.id, bees.maker.kind, labelled(bees.segmentation), bees.proposals) == (
        "bees",
        "gold",
        EXPECTED,
        (),
    )
    assert (bees.opinions[0].finished_at, bees.gold.finished_at) == (
        "2026-01-01T00:00:00+00:00",
        "2026-01-02T00:00:00+00:00",
    )
    assert (unopened.essay.id, len(unopened.essay), unopened.segmentation) == ("unopened", 2, None)
    assert len(warnings) == 1 and "third is not marked as finished" in warnings[0]


def test_an_unpacked_project_whose_curation_has_only_begun_has_no_gold(tmp_path):
    zipfile.ZipFile(io.BytesIO(zipped(files.project("CURATION_IN_PROGRESS")))).extractall(tmp_path)
    bees, _ = read_path(tmp_path)
    assert bees.gold is None and ("curator", "validator", False) in work_in(bees)
    assert list(read_opinions(tmp_path)[0].by_annotator) == ["first", "fourth", "second.one"]


def test_our_proposal_stays_the_models_in_a_project():
    untouched = xmi(files.as_inception_saves("INITIAL_CAS", PARTS))
    (record,) = read("a.zip", zipped({"annotation/bees~x2F1.model.xmi/INITIAL_CAS.xmi": untouched}))
    assert (record.essay.id, record.maker.kind) == ("bees/1", "model")


def test_a_project_without_a_cas_is_refused_with_the_remedy():
    kept = {path: data for path, data in files.project().items() if not path.startswith(("annotation/", "curation/"))}
    with pytest.raises(InputError, match="secondary format"):
        read("a.zip", zipped(kept | {"annotation/bees.txt/first.conll": "Bees O"}))
