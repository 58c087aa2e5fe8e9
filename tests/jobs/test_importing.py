import io
import json
from dataclasses import replace

import pytest
from openpyxl import Workbook

from segformer.annotations.editor.editing import open_essay
from segformer.annotations.editor.proposals import add_proposal
from segformer.annotations.identity.people import local_person
from segformer.annotations.library.importing import add_records
from segformer.annotations.library.projects import create_project
from segformer.annotations.library.selection import delete_essays
from segformer.annotations.library.streaming import stream_records
from segformer.annotations.storage.database import Database
from segformer.corpus.formats.jsonl import record_line
from segformer.corpus.reading.containers import sources_of_bytes
from segformer.corpus.source import ReadOptions
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.proposal import Proposal
from segformer.corpus.values.record import Record
from segformer.corpus.values.segmentation import Segmentation
from segformer.corpus.writing.choice import Choice
from segformer.jobs.importing import dry_run, import_sources, outcome
from tests.corpus.campaign import EVERYTHING
from tests.corpus.files import exported, exported_zip, zipped
from tests.jobs.test_exporting import export_of

GOOD = {"sentences": ["A.", "B."], "segments": [{"start": 0}, {"start": 1}]}
MIXED = zipped(
    {
        "a-broken.pdf": b"%PDF-1.7 nothing",
        "b.txt": "Tides rise. The moon causes them.",
        "c-copy-of-b.txt": "Tides rise. The moon causes them.",
        "d.jsonl": "\n".join([json.dumps(GOOD), "{oops", json.dumps(GOOD | {"sentences": ["C.", "D."]})]),
    }
)


class Project:
    def __init__(self):
        database = Database.in_memory()
        me = local_person(database)
        self.place = (database, me, create_project(database, me, "Essays").id)

    def take(self, name, data, **settings):
        return list(import_sources(*self.place, sources_of_bytes(name, data, ReadOptions()), **settings))

    def foresee(self, name, data, **settings):
        return dry_run(*self.place, sources_of_bytes(name, data, ReadOptions()), **settings)

    def records(self):
        return list(stream_records(*self.place))


@pytest.fixture
def project():
    return Project()


def test_a_bad_file_or_line_does_not_stop_the_others(project):
    reports = project.take("all.zip", MIXED)
    assert [(each.name, each.new, each.known, len(each.errors)) for each in reports] == [
        ("all.zip/a-broken.pdf", 0, 0, 1),
        ("all.zip/b.txt", 1, 0, 0),
        ("all.zip/c-copy-of-b.txt", 0, 1, 0),
        ("all.zip/d.jsonl", 2, 0, 1),
    ]
    assert reports[3].errors[0].startswith("line 2: This is not valid JSON")
    assert outcome(reports) == "3 essays added, 1 already there, 2 files not read in full."


def test_the_preview_tells_what_the_import_will_read(project):
    seen = [(each.essays, each.errors) for each in project.foresee("all.zip", MIXED)]
    assert seen == [(each.essays, each.errors) for each in project.take("all.zip", MIXED)]


def test_importing_again_changes_nothing(project):
    project.take("all.zip", MIXED, annotator="annotator-1")
    before = project.records()
    reports = project.take("renamed.zip", MIXED, annotator="annotator-1")
    assert project.records() == before
    assert [len(record.opinions) for record in before] == [0, 1, 1]
    assert "not annotator-1's work" in reports[1].warnings[0]


def test_stored_work_is_kept_and_the_difference_is_reported(project):
    project.take("a.jsonl", json.dumps(GOOD).encode(), annotator="annotator-1")
    (report,) = project.take("a.jsonl", json.dumps(GOOD | {"segments": []}).encode(), annotator="annotator-1")
    assert "stored work differs" in report.warnings[0]
    assert project.records()[0].segmentation.boundaries == (1,)


def test_a_label_that_was_edited_in_the_default_csv_export_can_be_taken(project):
    labelled = GOOD | {"segments": [{"start": 0, "label": "old"}, {"start": 1}], "excluded": [1]}
    project.take("Pupil Placeholder.jsonl", json.dumps(labelled).encode(), annotator="annotator-1")
    edited = export_of(project.place, format="csv").replace(b",old,,,", b",new,,,")
    (foreseen,) = project.foresee("edited.csv", edited)
    assert foreseen.revisions == 1 and "annotator-1's stored work differs" in foreseen.warnings[0]
    reports = project.take("edited.csv", edited, take_revisions=True)
    assert outcome(reports) == "0 essays added, 1 already there, 1 annotation revised." and not reports[0].warnings
    assert [each.segmentation.segments[0].label for each in project.records()[0].opinions] == ["new"]


def doccano_file(cut, **fields):
    text = "Tides rise. Seas fall. Bees fly."
    return json.dumps({"id": 1, "text": text, "label": [[0, cut, "a"], [cut + 1, 32, "b"]], **fields}).encode()


@pytest.mark.parametrize(("annotator", "names"), [(None, ["user-1", "user-2"]), ("annotator-9", ["annotator-9"])])
def test_doccanos_files_keep_their_users_when_they_come_one_by_one(project, annotator, names):
    for name, cut in (("user-1", 11), ("user-2", 22)):
        project.take(f"{name}.jsonl", doccano_file(cut, Comments=[]), annotator=annotator)
    assert [each.annotator for each in project.records()[0].opinions] == names


def test_boundaries_without_a_name_do_not_displace_others_silently(project):
    warnings = [project.take("corpus.jsonl", doccano_file(cut))[0].warnings for cut in (11, 11, 22)]
    assert warnings[:2] == [[], []] and "other boundaries without a name (1)" in warnings[2][0]
    assert (len(project.records()[0].proposals), project.records()[0].opinions) == (2, ())


def test_a_record_that_the_database_refuses_does_not_stop_the_next(project):
    stored = {"id": "a", "text": "C. D.", "sentence_spans": [[0, 2], [3, 5]]}
    in_a_space = stored | {"sentence_spans": [[0, 2], [2, 5]], "coders": {"annotator-1": [0, 1]}}
    project.take("a.jsonl", json.dumps(stored).encode())
    lines = [in_a_space, GOOD]
    (report,) = project.take("a.jsonl", "\n".join(map(json.dumps, lines)).encode())
    assert (report.new, len(report.errors)) == (1, 1)


def test_export_import_and_export_again_are_equal(project):
    project.take("a.jsonl", record_line(EVERYTHING).encode())
    first, empty = exported(project.records(), "jsonl")["essays.jsonl"], Project()
    empty.take("a.jsonl", first)
    assert exported(empty.records(), "jsonl")["essays.jsonl"] == first == f"{record_line(EVERYTHING)}\n".encode()


def test_a_file_a_person_comes_together_as_one_essay(project):
    project.take("a.zip", exported_zip([EVERYTHING], "ref", Choice(whose="everybody")))
    (record,) = project.records()
    assert (len(record.opinions), record.gold.annotator) == (2, "leader")


SPACED = b"Tides rise  twice a day. The moon\ncauses them.\n\n\nBees make honey.   They keep it in combs.\n"


@pytest.mark.parametrize("format", ["ref", "csv", "wiki727"])
def test_an_export_that_lost_its_white_space_comes_back_to_its_essay(project, format):
    project.take("tides.txt", SPACED)
    (stored,) = project.records()
    marked = replace(stored, segmentation=Segmentation.of(4, [2]))
    (report,) = project.take("back.zip", exported_zip([marked], format), annotator="annotator-1")
    (record,) = project.records()
    assert (report.known, record.essay) == (1, stored.essay)
    assert [each.segmentation.boundaries for each in record.opinions] == [(2,)]


def test_a_bare_text_with_other_paragraphs_is_the_same_essay(project):
    project.take("tides.txt", SPACED)
    assert project.take("tides.txt", b" ".join(SPACED.split()))[0].known == 1


def test_the_preview_foresees_the_duplicates(project):
    project.take("a.jsonl", json.dumps(GOOD).encode())
    foreseen = [(each.new, each.known) for each in project.foresee("all.zip", MIXED)]
    assert foreseen == [(each.new, each.known) for each in project.take("all.zip", MIXED)]
    assert foreseen == [(0, 0), (1, 0), (0, 1), (1, 1)]


def test_rows_with_one_text_stay_apart_and_are_found_again(project):
    def table(ids):
        return ("id,text\n" + "".join(f"{each},No answer.\n" for each in ids)).encode()

    (first,) = project.take("a.csv", table("abc"))
    (second,) = project.take("b.csv", table("cxyz"))
    assert (first.new, second.new) == (3, 1)
    assert second.essay_ids[:3] == [first.essay_ids[at] for at in (2, 0, 1)]


def test_an_essay_that_is_deleted_during_an_import_is_stored_again(project):
    def records():
        yield EVERYTHING
        yield EVERYTHING
        delete_essays(*project.place, [1])
        yield EVERYTHING

    assert [each.is_new for each in add_records(*project.place, records())] == [True, False, True]


def guessed(boundary=1):
    essay = Essay.from_sentences(["Bees fly.", "They hum. Tides rise.", "Seas fall."], id="a", language="en")
    proposal = Proposal(segmentation=Segmentation.of(3, [boundary]), method="segformer", model="english")
    return Record(essay=essay, proposals=(proposal,)).with_best_as_main()


TRUE = {"sentences": ["Bees fly.", "They hum.", "Tides rise.", "Seas fall."], "segments": [{"start": 0}, {"start": 2}]}
FILES = {"true": json.dumps(TRUE).encode(), "guess": record_line(guessed()).encode()}


@pytest.mark.parametrize("order", ["true guess", "guess true", "true guess true guess"])
def test_true_boundaries_outlive_a_methods(project, order):
    for name in order.split():
        project.take(f"{name}.jsonl", FILES[name])
    line = json.loads(exported(project.records(), "jsonl")["essays.jsonl"])
    assert (line["sentences"], [each["start"] for each in line["segments"]]) == (TRUE["sentences"], [0, 2])
    assert [each.method for each in project.records()[0].proposals] == ["segformer", "imported"]


def test_importing_again_lets_people_start_from_displaced_boundaries(project):
    project.take("true.jsonl", FILES["true"])
    add_proposal(*project.place[:2], 1, Proposal(segmentation=Segmentation.of(4, [1]), method="segformer"))
    assert project.records()[0].segmentation.boundaries == (2,)
    project.take("true.jsonl", FILES["true"])
    assert open_essay(*project.place[:2], 1).segmentation.boundaries == (2,)


@pytest.mark.parametrize("format", ["jsonl", "doccano", "ref"])
def test_a_methods_boundaries_become_a_persons_only_by_being_corrected(project, format):
    project.take("guess.jsonl", FILES["guess"])
    (report,) = project.take("back.zip", exported_zip([guessed()], format), annotator="annotator-1")
    assert "not annotator-1's work" in report.warnings[0] and not project.records()[0].annotations
    corrected = replace(guessed(), segmentation=Segmentation.of(3, [2]))
    files = {"jsonl": zipped({"a.jsonl": record_line(corrected)})}
    project.take("back.zip", files.get(format) or exported_zip([guessed(2)], format), annotator="annotator-1")
    assert [each.segmentation.boundaries for each in project.records()[0].opinions] == [(2,)]


def test_a_last_sheet_without_essays_leaves_the_columns_alone(project):
    workbook, stream = Workbook(), io.BytesIO()
    for sheet, rows in (
        (workbook.active, [["id", "essay"], [1, "Rivers run to the sea."]]),
        (workbook.create_sheet(), [["grade", "count"], ["A", 3]]),
    ):
        for row in rows:
            sheet.append(row)
    workbook.save(stream)
    (report,) = project.take("class.xlsx", stream.getvalue())
    assert (report.new, report.columns, report.text_column) == (1, ("id", "essay"), "essay")


def test_an_essay_may_be_named_like_the_data_card(project):
    names = ["DATA_CARD", "my-DATA_CARD"]
    records = [replace(guessed(), essay=replace(guessed().essay, id=name)) for name in names]
    reports = project.take("a.zip", exported_zip(records, "markdown", data_card=True))
    assert [each.essays for each in reports] == [1, 1]
