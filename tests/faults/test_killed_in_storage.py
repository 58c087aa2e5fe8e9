"""A command is killed, with no chance to tidy up, in the middle of a migration, an import or a restore."""

import signal
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import sqlalchemy as sa
from alembic import command
from alembic.config import Config

from segformer.annotations.identity.people import local_person
from segformer.annotations.library.projects import find_project, list_projects
from segformer.annotations.library.streaming import stream_records
from segformer.annotations.storage import migrations
from segformer.annotations.storage.database import Database, _engine
from segformer.corpus.formats.jsonl import record_line
from tests.annotations.backup.test_backups import CAMPAIGN, run
from tests.faults.editor import editing
from tests.ledgers import finished, ledgers

DOOMED = """
import os, signal, sys, sqlalchemy
from segformer.cli.main import main

words, left = sys.argv.pop(1), int(sys.argv.pop(1))

@sqlalchemy.event.listens_for(sqlalchemy.Engine, "after_cursor_execute")
def count_down(connection, cursor, statement, *_):
    global left
    left -= words in statement
    if not left:
        os.kill(os.getpid(), signal.SIGKILL)

main()
"""


def kill_after(words, times, *arguments):
    """Runs a command until it has executed so many statements that hold these words."""
    command = [sys.executable, "-c", DOOMED, words, str(times), *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, cwd=Path(__file__).parents[2])
    assert done.returncode == -signal.SIGKILL, done.stderr


def test_a_migration_is_undone_and_runs_at_the_next_start(database_url, request, monkeypatch):
    if database_url.startswith("postgres"):
        monkeypatch.setenv(
            "DATABASE_URL", database_url := request.getfixturevalue("postgres").new_database(migrated=False)
        )
    engine = _engine(database_url)
    with engine.begin() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(migrations.FOLDER))
        command.upgrade(config, "0001")
        connection.execute(sa.text("INSERT INTO projects VALUES (1, 'Rivers', 'Cut often.', '[]', '2026-01-01')"))
    before = sa.inspect(engine).get_table_names()

    kill_after("CREATE TABLE model_versions", 1, "users", "list")
    assert sa.inspect(engine).get_table_names() == before
    engine.dispose()
    with closing(Database.open()) as database:
        assert [each.guidelines for each in list_projects(database, local_person(database))] == ["Cut often."]


def test_an_import_keeps_whole_essays_and_can_be_run_again(database_url, tmp_path):
    records, file = finished(ledgers(5)), tmp_path / "ledgers.jsonl"
    file.write_text("\n".join(map(record_line, records)))
    with editing() as editor:
        editor.edit()
        kill_after("INSERT INTO edits", 3, "import", file, "--project", "Logs")
        assert editor.edit().status_code == 200
        assert "3 essays added, 2 already there, 3 annotations added" in run("import", file, "--project", "Logs").stdout
        stored = stream_records(editor.database, editor.me, find_project(editor.database, editor.me, "Logs").id)
        assert [(each.essay, each.annotations) for each in stored] == [
            (each.essay, each.annotations) for each in records
        ]
    editor.check_the_next_start_has_every_saved_edit()


def test_a_restore_changes_nothing_and_the_next_start_deletes_its_copies(database_url, home):
    with editing() as editor:
        editor.edit()
        kill_after("INSERT INTO judgements", 1, "restore", CAMPAIGN, "--overwrite")
        assert editor.edit().status_code == 200
    assert list(home.glob(".unfinished-*"))
    editor.check_the_next_start_has_every_saved_edit()
    assert [each.name for each in home.iterdir() if not each.name.startswith("studio.db")] == []
