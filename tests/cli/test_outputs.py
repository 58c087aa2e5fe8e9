"""Nothing is destroyed unasked."""

import json
import shutil
from pathlib import Path

import pytest

from segformer.corpus.errors import UserError
from tests.cli.test_transfer import run


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def project():
    record = {"language": "en", "segments": [{"start": 0}, {"start": 1}]}
    lines = (json.dumps(record | {"id": f"e{n}", "sentences": [f"Essay {n}.", "It ends."]}) for n in range(30))
    Path("in.jsonl").write_text("\n".join(lines))
    run("import in.jsonl --project p --no-propose")


def files_in(folder):
    return {
        each.relative_to(folder).as_posix(): each.read_bytes() for each in Path(folder).rglob("*") if each.is_file()
    }


@pytest.mark.parametrize(
    ("command", "mine"),
    [
        ("export --project p --output out/a.jsonl", "a.jsonl"),
        ("export --project p --output out/a.zip", "a.zip"),
        ("export --project p --data-card --output out/a.jsonl", "a-DATA_CARD.md"),
        ("export --project p --format ref --output out", "e1.ref"),
        ("backup out/a.zip", "a.zip"),
    ],
)
def test_a_file_is_replaced_only_when_asked(project, command, mine):
    Path("out").mkdir()
    Path("out", mine).write_text("mine")
    with pytest.raises(UserError, match="add --overwrite"):
        run(command)
    assert files_in("out") == {mine: b"mine"}
    assert run(f"{command} --overwrite").exit_code == 0 and files_in("out")[mine] != b"mine"


@pytest.mark.parametrize(
    "path", ["home/studio.db", "home/studio.db-wal", "link", "other.db", "kept.zip", "home/models/a", "home/cache/a"]
)
def test_stored_data_is_never_replaced(project, path):
    run("backup kept.zip")
    Path("link").symlink_to("home/studio.db")
    shutil.copy("home/studio.db", "other.db")
    with pytest.raises(UserError, match=r"stored data|is a backup"):
        run(f"export --project p --format jsonl --overwrite --output {path}")
    assert "30 essays" in run("restore kept.zip --overwrite").stdout


@pytest.mark.parametrize("format", ["jsonl", "wiki727"])
def test_exporting_again_replaces_the_earlier_export_whole_and_nothing_else(project, format):
    run(f"export --project p --format {format} --split 60/20/20 --data-card --output out")
    Path("out/notes.txt").write_text("mine")
    for output in ("out --overwrite", "fresh"):
        run(f"export --project p --format {format} --split 80/20/0 --output {output}")
    assert files_in("out") == files_in("fresh") | {"notes.txt": b"mine"} and not Path("out/test").exists()
    assert "0 essays added, 30 already there" in run("import fresh --project p --no-propose").stdout


def test_a_data_card_does_not_outlive_its_export(project):
    run("export --project p --data-card --output out/a.jsonl")
    run("export --project p --essay e1 --overwrite --output out/a.jsonl")
    assert list(files_in("out")) == ["a.jsonl"]


def test_an_export_without_its_list_of_files_is_neither_deleted_nor_mixed_in(project):
    run("export --project p --format ref --split 60/20/20 --output out")
    Path("out/.segformer-export").unlink()
    before = files_in("out")
    with pytest.raises(UserError, match="would mix"):
        run("export --project p --format ref --split 80/10/10 --overwrite --output out")
    assert files_in("out") == before


def test_a_list_of_files_cannot_reach_out_of_its_folder(project):
    run("export --project p --format ref --output out")
    Path("out/up").symlink_to(Path.cwd())
    Path("out/.segformer-export").write_text(f"../in.jsonl\nup/in.jsonl\n{Path('in.jsonl').absolute()}\n")
    run("export --project p --format ref --overwrite --output out")
    assert Path("in.jsonl").exists()


@pytest.mark.parametrize("format", ["parquet", "ref"])
def test_no_empty_subset_is_written(project, format):
    done = run(f"export --project p --format {format} --essay e1 --split 34/33/33 --output out")
    assert len(list(Path("out").glob("[!.]*"))) == 1 and done.stderr.count("so none is written") == 2


READERS = ("backup .", "export --project p --output a", "agreement --project p", "users list", "tokens list")


@pytest.mark.parametrize("command", [*READERS, "finetune --project p", "users reset a"])
def test_a_command_that_needs_a_database_creates_none(command):
    with pytest.raises(UserError, match="There is no database at"):
        run(command)
    assert not list(Path().iterdir())


def test_no_tables_are_created_in_postgresql_either(postgres, monkeypatch):
    monkeypatch.setenv("DATABASE_URL", postgres.new_database(migrated=False))
    for command in READERS:
        with pytest.raises(UserError, match="There is no database at"):
            run(command)


def test_an_empty_database_makes_no_backup():
    run("migrate")
    with pytest.raises(UserError, match="nothing to back up"):
        run("backup .")
    assert not list(Path().glob("*.zip"))
