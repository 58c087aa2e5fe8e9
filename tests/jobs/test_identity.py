"""What makes two essays one, and what an export gives away about whose an essay is."""

import io
import json
import zipfile
from dataclasses import replace

import pytest

from segformer.annotations.campaign.assignments import assign_essays
from segformer.annotations.identity.accounts import add_account
from segformer.annotations.library.importing import add_records
from segformer.corpus.formats.jsonl import record_line
from segformer.corpus.values.annotation import Annotation
from segformer.corpus.values.essay import MASK, Essay, FileName
from segformer.corpus.values.masking import MaskedText
from segformer.corpus.values.record import Record
from segformer.corpus.values.segmentation import Segment, Segmentation
from segformer.corpus.writing.formats import FORMATS
from tests.annotations.examples import PASSWORD, join, save
from tests.corpus.files import docx, essay_in, read
from tests.jobs.test_exporting import export_of
from tests.jobs.test_importing import Project

PARAGRAPHS = ("Tides rise twice a day. The moon causes them.", "Bees make honey. They keep it in combs.")
TEXT = "\n\n".join(PARAGRAPHS)
FORMS = {
    "tides.docx": docx("".join(f"<w:p><w:r><w:t>{each}</w:t></w:r></w:p>" for each in PARAGRAPHS)),
    "tides.txt": f"{TEXT}\n".encode(),
    "class.csv": f'id,essay\n7,"{" ".join(PARAGRAPHS)}"\n'.encode(),
}
NAME, LINE = "Pupil Placeholder 7B", "Pupil Placeholder, 1 Madeup Street"


def ids_in(project, **options):
    return [json.loads(line)["id"] for line in export_of(project.place, **options).splitlines()]


def signed(line=LINE, name=NAME):
    """As it is stored once somebody has excluded the first line, and has finished the essay."""
    essay = replace(essay_in(f"{name}.txt", f"{line}\n\n{TEXT}\n"), excluded=(0,), title=line)
    segmentation = Segmentation(5, (Segment(0, heading=line), Segment(3, label="bees")))
    return Record(essay=essay, annotations=(Annotation(annotator="annotator-1", segmentation=segmentation),))


def test_an_essay_is_stored_once_and_has_one_subset_in_whatever_form_it_comes():
    project = Project()
    assert [project.take(name, data)[0].new for name, data in FORMS.items()] == [1, 0, 0]
    essays = [essay_in(name, data) for name, data in FORMS.items()]
    assert len({each.text for each in essays}) == 3
    assert {each.hash for each in essays} == {project.records()[0].essay.hash}


def test_an_essay_of_an_earlier_release_keeps_its_subset_when_it_moves():
    line = json.loads(record_line(Record(essay=essay_in("a.txt", TEXT))))
    del line["split_ignores_spaces"]
    first, second = Project(), Project()
    first.take("old.jsonl", json.dumps(line).encode())
    first.take("rows.csv", f"id,essay\na,{' '.join(PARAGRAPHS)}\nb,{' '.join(PARAGRAPHS)}\n".encode())
    second.take("moved.jsonl", export_of(first.place, complete=True))
    old, _ = essays = [each.essay for each in second.records()]
    assert {each.hash for each in essays} == {old.text_hash} != {old.unspaced_hash}


def test_different_essays_never_share_an_id_in_an_export():
    project = Project()
    for id, text in (("1", "Tides rise."), ("1", "Bees fly."), ("1~2", "Rivers run.")):
        project.take("class.csv", f"id,essay\n{id},{text}\n".encode())
    assert ids_in(project) == ids_in(project, complete=True) == ["1", "1~2", "1~2~2"]
    assert ids_in(project, record_id=("1~2~2",)) == ["1~2~2"]
    (report,) = project.take("back.csv", export_of(project.place, format="csv"))
    assert (report.essay_ids, report.new) == ([1, 2, 3], 0)


@pytest.mark.parametrize(
    ("name", "content", "is_file_name"),
    [
        ("a.txt", TEXT, True),
        ("a.csv", "essay,grade\nTides rise.,A\n", True),
        ("a.json", {"text": TEXT, "label": [[0, 45, "tides"]]}, True),
        ("a.json", [{"data": {"text": TEXT}}], True),
        ("a.ref", "==========\nTides rise.\n==========\n", True),
        ("a.csv", "id,essay\na-1,Tides rise.\n", False),
        ("a.jsonl", {"id": "a", "sentences": ["Tides rise."]}, False),
    ],
)
def test_readers_tell_a_files_name_from_a_stated_id(name, content, is_file_name):
    (record,) = read(name, content)
    for essay in (record.essay, essay_in("other.jsonl", record_line(record))):
        assert isinstance(essay.id, FileName) == is_file_name


@pytest.fixture(scope="module")
def pupils():
    """Two essays that differ in nothing but their excluded lines."""
    project = Project()
    add_records(*project.place, [signed(), signed(LINE.replace("1", "2"), "Pupil Placeholder 7C")])
    return project


@pytest.mark.parametrize("format", [name for name, each in FORMATS.items() if not each.needs_times])
def test_no_format_tells_whose_an_essay_is_and_each_comes_back_to_its_essay(pupils, format):
    data = export_of(pupils.place, format=format, data_card=True)
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        files = [name.encode() + archive.read(name) for name in archive.namelist()]
    assert not any(word in file for file in files for word in (b"Placeholder", b"Madeup"))
    if not FORMATS[format].reads_back:
        return
    assert "Placeholder" not in repr(records := read("back.zip", data))
    assert {each.essay.sentences[0] for each in records} == {MASK * len(LINE)}
    before = pupils.records()
    assert sum(each.known for each in pupils.foresee("back.zip", data)) == 2
    found = [essay_id for report in pupils.take("back.zip", data) for essay_id in report.essay_ids]
    assert dict(zip((each.essay.id for each in records), found, strict=True)) == dict(
        zip(ids_in(pupils), (1, 2), strict=True)
    )
    assert [each.essay for each in pupils.records()] == [each.essay for each in before]


def test_offsets_and_pseudonyms_stay_and_a_complete_export_keeps_everything(pupils):
    public, complete = (json.loads(export_of(pupils.place, complete=each).splitlines()[0]) for each in (False, True))
    assert (complete["id"], complete["title"], complete["sentences"][0]) == (NAME, LINE, LINE)
    assert public["sentence_spans"] == complete["sentence_spans"]
    assert public["text"] == complete["text"].replace(LINE, MASK * len(LINE))
    assert ids_in(pupils, record_id=(NAME,)) == ids_in(pupils, record_id=(public["id"],)) == [public["id"]]
    assert ids_in(pupils, file_names=True)[0] == NAME
    moved = Project()
    moved.take("moved.jsonl", export_of(pupils.place, complete=True))
    assert b"Placeholder" not in export_of(moved.place)


def test_a_line_is_masked_as_soon_as_one_of_its_annotators_has_excluded_it():
    project = Project()
    database, me, project_id = project.place
    project.take(f"{NAME}.txt", f"{LINE}\n\n{TEXT}".encode())
    admin = add_account(database, me, "admin", PASSWORD).person
    first, _ = join(database, admin, project_id, "annotator", "annotator-1", "annotator-2")
    assign_essays(*project.place)
    save(database, first, 1, ("excluded", 0, True))
    assert b"Placeholder" not in export_of(project.place)
    assert b"Madeup" in export_of(project.place, complete=True)


def test_a_model_knows_an_essay_that_it_learned_from_with_and_without_masks(pupils):
    stored, (exported, _) = pupils.records()[0].essay, read("a.jsonl", export_of(pupils.place))
    assert exported.essay.is_among(stored.hashes) and stored.is_among(exported.essay.hashes)


def test_work_on_a_masked_text_finds_its_essay_without_an_id():
    project, record = Project(), signed()
    add_records(*project.place, [Record(essay=record.essay)])
    text = json.loads(export_of(project.place))["text"].replace("\n\n", " ")
    spans = [[0, text.index("Bees"), "tides"], [text.index("Bees"), len(text), "bees"]]
    project.take("all.jsonl", json.dumps({"text": text, "label": spans}).encode(), annotator="annotator-2")
    (stored,) = project.records()
    assert (stored.essay, stored.opinions[0].segmentation.boundaries) == (record.essay, (3,))


def test_masks_fit_only_the_text_that_they_were_made_of():
    essay = Essay.from_sentences(
        ["姓名：某某", "七年级", "河很长。"], id="a", language="zh", paragraph_starts=(0, 1, 2)
    )
    listed = MaskedText.of(
        Essay.from_sentences(replace(essay, excluded=(0, 1)).masked().sentences, id="a", language="zh")
    )
    assert listed.filled_from(essay.text) == "".join(essay.sentences)
    for other in (essay.text.replace("长", "短"), essay.text + "。", essay.text[:-1], essay.text[1:]):
        assert listed.filled_from(other) is None


@pytest.mark.parametrize("format", ["jsonl", "doccano", "wikisection"])
def test_a_number_that_json_cannot_hold_leaves_exports_valid(format):
    project = Project()
    proposal = '{"method": "m", "threshold": 1e999, "settings": {"k": 1e999}, "segments": []}'
    line = f'{{"sentences": ["Tides rise."], "score": 1e999, "more": [-1e999, NaN], "proposals": [{proposal}]}}'
    project.take("a.jsonl", line.encode())
    assert project.records()[0].essay.metadata == {"score": "Infinity", "more": ["-Infinity", None]}
    assert json.loads(export_of(project.place, format=format, complete=True), parse_constant=pytest.fail)
