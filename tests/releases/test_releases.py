import io
import json
import shutil
import zipfile
from contextlib import closing
from dataclasses import asdict, replace
from pathlib import Path

import pytest

from segformer.annotations.backup.backups import restore_backup
from segformer.annotations.campaign.judgements import list_rounds, round_results
from segformer.annotations.campaign.members import list_members
from segformer.annotations.campaign.queues import list_queue
from segformer.annotations.editor.editing import open_essay
from segformer.annotations.editor.validation import gold_history
from segformer.annotations.identity.accounts import list_accounts
from segformer.annotations.identity.api_tokens import list_api_tokens
from segformer.annotations.identity.people import local_person
from segformer.annotations.identity.sessions import sign_in, signed_in_person
from segformer.annotations.jobs import current_job
from segformer.annotations.library.essays import list_essays
from segformer.annotations.library.importing import add_records
from segformer.annotations.library.projects import find_project
from segformer.annotations.library.streaming import stream_records
from segformer.annotations.model_versions import activated_versions, finished_essays, version_archive
from segformer.annotations.storage.database import Database
from segformer.corpus.formats.jsonl import record_line
from segformer.corpus.reading import read_path
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.partition import subset_of, subset_of_hash
from segformer.corpus.values.record import Record
from segformer.corpus.writing.destinations import into_stream
from segformer.corpus.writing.export import Export
from segformer.corpus.writing.options import ExportOptions
from segformer.jobs.background.worker import TASKS
from segformer.jobs.exporting import export_project
from segformer.model.checkpoints.archive import essays_learned
from segformer.model.checkpoints.checkpoint import CONFIG, HEAD, Checkpoint
from segformer.model.training.finetuning.report import Report
from tests.annotations.examples import FINISH, PASSWORD, save
from tests.annotations.storage.test_database import rows_of
from tests.jobs.background.test_worker import ended, working

RELEASES = sorted(Path(__file__).parent.glob("schema-*"))
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)
WITH_OUTLINES = [release for release in RELEASES if (release / "outlines.jsonl").exists()]
each_with_outlines = pytest.mark.parametrize("release", WITH_OUTLINES, ids=lambda folder: folder.name)


def keeps(old, new):
    """Whether `new` says all that `old` does. A later release may add fields."""
    if isinstance(old, dict):
        return all(name in new and keeps(value, new[name]) for name, value in old.items())
    if isinstance(old, list):
        return len(old) == len(new) and all(map(keeps, old, new))
    return old == new


def lines_of(file):
    return list(map(json.loads, file.read_text(encoding="utf-8").splitlines()))


def check_records(records, release, export="export.jsonl"):
    exported = lines_of(release / export)
    assert len(exported) == 3 and keeps(exported, [json.loads(record_line(record)) for record in records])


def check_campaign(database, release):
    leader = signed_in_person(database, sign_in(database, "leader", PASSWORD, "here"))
    project = find_project(database, leader, "Waters")
    place = (database, leader, project.id)
    assert (project.guidelines, project.labels) == ("Cut where the subject changes.", ("source", "flood"))
    assert [(each.person.name, each.status, each.is_admin) for each in list_accounts(database, leader)] == [
        ("annotator-1", "active", False),
        ("annotator-2", "active", False),
        ("gone", "disabled", False),
        ("leader", "active", True),
        ("validator-1", "active", False),
    ]
    assert [each.name for each in list_api_tokens(database, leader)] == ["nightly export"] * (release != RELEASES[0])
    members = list_members(*place)
    assert [each.roles for each in members] == [("annotator",), ("annotator",), ("validator",)]
    check_records(stream_records(*place), release)
    assert [each.name for each in list_essays(*place, search="ÜBERFAHRT").essays] == ["seen"]

    _, seen, _ = stream_records(*place)
    respaced = Essay.from_sentences(seen.essay.sentences, id="seen", language="de", paragraph_starts=[0, 1])
    assert not add_records(*place, [replace(seen, essay=respaced)])[0].is_new

    (judged,) = round_results(*place, list_rounds(*place)[0].id).judged
    assert judged.by_judge == {"annotator-2": {2: "wrong", 3: "right", 5: "near", 6: "missed"}}
    assert {name: each.boundaries for name, each in judged.by_method.items()} == {"segformer": (3, 5), "c99": (2,)}
    finetuning, proposing = current_job(*place, "finetune"), current_job(*place, "propose")
    assert (finetuning.state, finetuning.progress.curve[0]["loss"], proposing.state) == ("done", 0.5, "waiting")
    (version,) = activated_versions(*place)
    assert Report.from_json(version.report).labels == ("food", "weather")
    assert zipfile.ZipFile(io.BytesIO(version_archive(*place, 1))).read(CONFIG) == (release / CONFIG).read_bytes()

    annotator = members[0].account.person
    _, returned, _ = queue = list_queue(database, annotator, project.id)
    assert [each.state for each in queue] == ["corrected", "in_progress", "not_looked_at"]
    assert returned.returned_note == "Look at the ferries again."
    save(database, annotator, returned.essay_id, FINISH)
    assert open_essay(database, annotator, returned.essay_id).finished


@each_release
def test_its_database_opens_whole(release, tmp_path):
    file = shutil.copy(release / "studio.db", tmp_path)
    columns, before = rows_of(file)
    with closing(Database.open(f"sqlite:///{file}")) as database:
        assert rows_of(file, columns)[1] == before
        check_campaign(database, release)


@each_release
def test_its_backup_is_restored_whole(release, database_url, tmp_path):
    """Before there were backups, people kept a copy of the database."""
    file = shutil.copy(release / ("studio.db" if release == RELEASES[0] else "backup.zip"), tmp_path)
    with closing(Database.open()) as database:
        restored = restore_backup(database, local_person(database), Path(file))
        assert restored.contents.edits == (46 if release in WITH_OUTLINES else 13)
        check_campaign(database, release)


@each_release
def test_the_job_that_it_queued_runs(release, tmp_path, monkeypatch):
    asked = []
    monkeypatch.setattr("segformer.jobs.proposals.propose_for_project", lambda *_, renew: asked.append(renew))
    with closing(Database.open(f"sqlite:///{shutil.copy(release / 'studio.db', tmp_path)}")) as database:
        me = local_person(database)
        with working(database, **TASKS):
            job = ended((database, me, find_project(database, me, "Waters").id), "propose")
    assert (job.id, job.state, asked) == (2, "done", [True])


@each_release
def test_its_export_is_read_whole(release):
    check_records(read_path(release / "export.jsonl"), release)


@each_release
def test_its_finetuned_checkpoint_is_understood(release, tmp_path):
    for name in (CONFIG, "finetuning.json"):
        shutil.copy(release / name, tmp_path)
    (tmp_path / HEAD).touch()
    assert keeps(json.loads((release / CONFIG).read_bytes()), asdict(Checkpoint.open(tmp_path).config))
    report = json.loads((release / "finetuning.json").read_bytes())
    assert essays_learned(tmp_path) == set(report.pop("learned")) != set()
    assert keeps(report, asdict(Report.from_json(report)))


@pytest.fixture(params=["studio.db", "backup.zip"])
def outlines(request, release, tmp_path, monkeypatch):
    """The arguments that name the second project, in the release's database or restored from its backup."""
    file = Path(shutil.copy(release / request.param, tmp_path))
    is_backup = file.suffix == ".zip"
    monkeypatch.setenv("DATABASE_URL", f"sqlite:///{tmp_path / 'restored.db' if is_backup else file}")
    with closing(Database.open()) as database:
        if is_backup:
            restore_backup(database, local_person(database), file)
        me = local_person(database)
        yield database, me, find_project(database, me, "Outlines").id


@each_with_outlines
def test_its_levels_lines_and_golds_are_kept(release, outlines):
    database, me, _ = outlines
    assert find_project(database, me, "Outlines").levels == 2
    bees, chess, again = stream_records(*outlines)
    # That release still chose outdated gold as the main segmentation.
    assert (chess.maker.kind, chess.maker.name) == ("annotator", "annotator-2")
    check_records([bees, chess.with_annotation_as_main(chess.outdated_gold), again], release, "outlines.jsonl")
    assert bees.essay.sentences[2:4] == ("She lays eggs;", "workers feed them.")
    assert (bees.essay.level_of_heading, bees.essay.excluded) == ({0: 1, 4: 3}, (0, 7))
    assert bees.annotations[0].segmentation.segments[0].sublabels == ("queen",)
    assert (bees.gold.gold_state, chess.outdated_gold.gold_state) == (None, "outdated")
    (found,) = list_essays(*outlines, search="NECTAR queen").essays
    assert [(each.act, each.stands, each.segmentation.levels) for each in gold_history(database, me, found.id)] == [
        ("corrected", True, {4: 1, 6: 2}),
        ("validated", False, {4: 1, 6: 2}),
    ]


@each_with_outlines
def test_its_essays_that_differ_in_white_space_stay_two_with_their_work(release, outlines):
    _, chess, again = stream_records(*outlines)
    assert again.essay.text == chess.essay.text + "\n"
    assert [{work.annotator: work.segmentation.boundaries for work in each.annotations} for each in (chess, again)] == [
        {"annotator-1": (1, 2), "annotator-2": (1,), "validator-1": (1,)},
        {"annotator-2": (2,)},
    ]
    assert sorted(each.name for each in list_essays(*outlines, search="rook").essays) == ["chess", "chess-again"]


@each_with_outlines
def test_its_people_keep_their_pseudonyms(release, outlines):
    with into_stream(file := io.BytesIO(), zipped=False) as open_file:
        export_project(*outlines, Export.of("Outlines", ExportOptions()), open_file)
    earlier, now = lines_of(release / "outlines-pseudonyms.jsonl"), list(map(json.loads, file.getvalue().splitlines()))
    assert keeps(*([each["annotations"] for each in lines] for lines in (earlier, now)))
    assert [each["id"][:6] for each in now[1:]] == ["essay-", "essay-"]  # They came from chess.txt and chess-again.txt.


@each_with_outlines
def test_its_essays_keep_their_subsets_and_twins_fall_into_one(release, outlines):
    bees, chess, again = (record.essay for record in stream_records(*outlines))
    assert [subset_of_hash(each.text_hash) for each in (bees, chess, again)] == ["test", "validation", "test"]
    assert [subset_of(each) for each in (bees, chess, again)] == ["test", "validation", "validation"]
    held_out_by = [text_hash for _, text_hash, *_ in finished_essays(*outlines)]
    assert held_out_by == [bees.hash, chess.hash, again.hash]
    copies = [Record(essay=replace(again, id="copy")), Record(essay=replace(again, id="other", text=again.text + " "))]
    assert [each.essay_id for each in add_records(*outlines, copies)] == [6, 5]


@each_with_outlines
def test_the_file_that_it_queued_is_imported(release, outlines, monkeypatch):
    monkeypatch.setattr("segformer.jobs.proposals.propose_for_project", lambda *_, renew: None)
    with working(outlines[0], **TASKS):
        assert ended(outlines, "import").state == "done"
    *_, deltas = stream_records(*outlines)
    (work,) = deltas.annotations
    assert (deltas.essay.id, work.annotator, work.segmentation.boundaries) == ("deltas", "annotator-1", (2,))


@each_with_outlines
def test_its_export_with_levels_is_read_whole(release):
    check_records(read_path(release / "outlines.jsonl"), release, "outlines.jsonl")
