import json
import zipfile

import pytest
from typer.testing import CliRunner

from segformer.cli.main import app
from segformer.corpus.errors import UserError
from segformer.corpus.formats.jsonl import record_line
from tests.corpus.campaign import EVERYTHING
from tests.jobs.test_importing import doccano_file

TEXT = "Tides rise twice a day. The moon causes them.\n\nBread needs flour. Yeast makes it rise."


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tides.txt").write_text(TEXT)
    (tmp_path / "empty.txt").write_text("")
    (tmp_path / "bees.jsonl").write_bytes(record_line(EVERYTHING).encode())


def run(command):
    return CliRunner().invoke(app, command.split(), catch_exceptions=False)


def test_import_then_export_gives_the_models_segmentation():
    assert run("import tides.txt --project p").exit_code == 0
    done = run("export --project p --format jsonl --output -")
    assert json.loads(done.stdout)["made_by"] == {"kind": "model", "name": "english-fast"}
    assert "the model's" in done.stderr


def test_the_essays_are_kept_when_the_model_cannot_be_loaded(monkeypatch):
    def fail(*_, **__):
        raise UserError("The encoder cannot be downloaded.")

    monkeypatch.setattr("segformer.jobs.proposals.propose_for_project", fail)
    done = run("import tides.txt --project p")
    assert done.exit_code == 0 and "The encoder cannot be downloaded." in done.stderr
    assert json.loads(run("export --project p --output -").stdout)["text"] == TEXT


@pytest.mark.parametrize("files", ["users", "users/user-1.jsonl users/user-2.jsonl"])
def test_doccanos_unzipped_files_keep_their_users_and_can_be_revised(tmp_path, files):
    def starts():
        work = json.loads(run("export --project p --complete --output -").stdout)["annotations"]
        return {each["annotator"]: each["segments"][1]["start"] for each in work}

    (tmp_path / "users").mkdir()
    for name, cut in (("user-1", 11), ("user-2", 22)):
        (tmp_path / f"users/{name}.jsonl").write_bytes(doccano_file(cut))
    run(f"import {files} --project p")
    (tmp_path / "users/user-1.jsonl").write_bytes(doccano_file(22))
    for option in ("--dry-run", ""):
        assert "--take-revisions" in run(f"import {files} --project p {option}").stderr
    assert starts() == {"user-1": 1, "user-2": 2}
    assert "1 annotation revised" in run(f"import {files} --project p --take-revisions").stdout
    assert starts() == {"user-1": 2, "user-2": 2}


def test_the_suffix_of_the_output_chooses_the_format(tmp_path):
    run("import bees.jsonl --project p")
    run("export --project p --output a.csv")
    assert (tmp_path / "a.csv").read_text("utf-8-sig").startswith("essay_id,")
    with pytest.raises(UserError, match=r"ends in \.doc"):
        run("export --project p --output a.doc")


def test_a_bad_file_is_named_and_fails_the_command_after_the_others_are_in():
    done = run("import empty.txt gone.txt tides.txt --project p --no-propose")
    assert done.exit_code == 1
    assert "empty.txt: The file is empty." in done.stderr and "gone.txt: No such file" in done.stderr
    assert "p: 1 essay added" in done.stdout


def test_a_dry_run_stores_nothing(home):
    assert "tides.txt: text · 1 essay · 4 sentences · English" in run("import tides.txt --project p --dry-run").stdout
    assert not home.exists()
    run("import tides.txt --project p --no-propose")
    assert "1 already there" in run("import tides.txt --project p --dry-run").stdout
    assert "already there" not in run("import tides.txt --project q --dry-run").stdout


def test_the_choices_reach_the_export():
    run("import bees.jsonl tides.txt --project p --no-propose")
    run("export --project p --format ref --annotator annotator-2 --split 0/0/100 --data-card --output out.zip")
    with zipfile.ZipFile("out.zip") as archive:
        assert archive.namelist() == ["test/bees%2F1.ref", "DATA_CARD.md"]
        assert archive.read("test/bees%2F1.ref").count(b"==========") == 3


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--project q", "no project named 'q'"),
        ("--project p --format word", "choose from jsonl"),
        ("--project p --annotator nobody", "those who have: annotator-1, annotator-2"),
        ("--project p --annotator annotator-1 --whose gold", "no other choice"),
        ("--project p --offsets utf-16", "no offsets"),
        ("--project p --level 4", "1, 2 or 3"),
    ],
)
def test_a_mistake_in_an_export_is_named_and_writes_nothing(options, cause, tmp_path):
    run("import bees.jsonl --project p")
    with pytest.raises(UserError, match=cause):
        run(f"export {options} --output out")
    assert not list(tmp_path.glob("*out*")) + list(tmp_path.glob(".export*"))


def test_true_boundaries_outlive_the_output_of_segment(tmp_path):
    sentences = ["Tides rise twice a day.", "The moon causes them.", "Bread needs flour.", "Yeast makes it rise."]
    (tmp_path / "true.jsonl").write_text(json.dumps({"sentences": sentences, "segments": [{"start": 0}, {"start": 1}]}))
    (tmp_path / "guess.jsonl").write_text(run("segment true.jsonl --method c99 --segments 1 --format jsonl").stdout)
    with pytest.raises(UserError, match="are a model's"):
        run("evaluate guess.jsonl --method c99")
    for file in ("true.jsonl", "guess.jsonl"):
        run(f"import {file} --project p")
    exported = json.loads(run("export --project p --output -").stdout)
    assert [each["start"] for each in exported["segments"]] == [0, 1] and len(exported["proposals"]) == 2


def test_a_writers_first_language_is_not_the_essays(tmp_path):
    (tmp_path / "class.csv").write_text(f'essay,language\n"{TEXT}",Chinese\n')
    run("import class.csv --project p --no-propose")
    exported = json.loads(run("export --project p --metadata language --output -").stdout)
    assert (exported["language"], exported["metadata"]) == ("en", {"language": "Chinese"})
