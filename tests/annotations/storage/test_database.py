import runpy
import shutil
import sqlite3
import threading
from contextlib import closing
from pathlib import Path

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from segformer.annotations.editor.editing import open_essay
from segformer.annotations.errors import DatabaseError
from segformer.annotations.identity.accounts import add_account
from segformer.annotations.identity.people import local_person
from segformer.annotations.library.essays import list_essays
from segformer.annotations.library.projects import create_project, default_project, list_projects
from segformer.annotations.library.streaming import stream_records
from segformer.annotations.storage import migrations, tables
from segformer.annotations.storage.database import Database
from segformer.annotations.storage.search_index import INDEX
from segformer.corpus.values.segmentation import Segment
from tests.annotations.examples import FINISH, PASSWORD, essay, save, store


def test_the_migrations_build_the_tables_that_a_backup_copies(database):
    """The module is run anew, so that a table which another module declares does not count. The database
    fills its search index by itself."""
    declared = runpy.run_path(tables.__file__)["metadata"]
    with database.reading() as connection:
        derived = {"include_name": lambda name, *_: not str(name).startswith((INDEX, "trigrams"))}
        assert compare_metadata(MigrationContext.configure(connection, opts=derived), declared) == []


def test_the_migrations_form_one_chain_in_the_order_of_their_names():
    chain = list(ScriptDirectory(str(migrations.FOLDER)).walk_revisions())[::-1]
    assert [step.revision for step in chain] == migrations.revisions()
    assert [step.down_revision for step in chain] == [None, *migrations.revisions()[:-1]]


def test_the_default_file_is_durable_and_keeps_its_identity(home):
    database = Database.open()
    with database.reading() as connection:
        settings = [
            connection.scalar(sa.text(f"PRAGMA {name}")) for name in ("journal_mode", "synchronous", "foreign_keys")
        ]
    assert (database.path.parent, settings) == (home, ["wal", 2, 1])
    assert (
        Database.open().identity == database.identity != Database.in_memory().identity != Database.in_memory().identity
    )


def test_a_newer_database_is_refused_untouched():
    database = Database.open()
    with database.writing() as connection:
        connection.execute(sa.text("UPDATE alembic_version SET version_num = '9999'"))
    database.close()
    before = database.path.read_bytes()
    with pytest.raises(DatabaseError, match="newer release"):
        Database.open()
    assert database.path.read_bytes() == before


@pytest.mark.parametrize(
    ("url", "cause"),
    [("sqlite:///{}/junk.db", "damaged"), ("sqlite:///{}/no/x.db", "cannot be opened"), ("nonsense", "not an address")],
)
def test_a_database_that_cannot_be_opened_says_why(tmp_path, monkeypatch, url, cause):
    (tmp_path / "junk.db").write_text("junk" * 100)
    monkeypatch.setenv("DATABASE_URL", url.format(tmp_path))
    with pytest.raises(DatabaseError, match=cause):
        Database.open()


def test_a_locked_database_says_so_and_still_reads(monkeypatch):
    monkeypatch.setattr("segformer.annotations.storage.database.BUSY_SECONDS", 0.01)
    database = Database.open()
    with closing(sqlite3.connect(database.path)) as other:
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(DatabaseError, match="locked"):
            create_project(database, local_person(database), "Rivers")
    assert create_project(database, local_person(database), "Rivers").name == "Rivers"


def test_a_writer_waits_for_another_programs_transaction():
    database = Database.open()
    with closing(sqlite3.connect(database.path, check_same_thread=False)) as other:
        other.execute("BEGIN IMMEDIATE")
        threading.Timer(0.2, other.commit).start()
        assert create_project(database, local_person(database), "Rivers").name == "Rivers"


def test_a_first_start_waits_for_another_that_is_creating_the_file(tmp_path):
    with closing(sqlite3.connect(tmp_path / "new.db", check_same_thread=False)) as other:
        other.execute("BEGIN IMMEDIATE")
        threading.Timer(0.2, other.commit).start()
        assert local_person(Database.open(f"sqlite:///{tmp_path}/new.db")).name == "me"


def test_a_deleted_file_takes_no_more_writes():
    database = Database.open()
    me = local_person(database)
    database.path.unlink()
    with pytest.raises(DatabaseError, match="gone"):
        create_project(database, me, "Rivers")


def test_a_full_database_keeps_what_it_had():
    database = Database.in_memory(max_bytes=500_000)
    me = local_person(database)
    project = default_project(database, me).id
    store(database, me, project, essay("small"))
    with pytest.raises(DatabaseError, match="full"):
        store(database, me, project, essay("large", 20_000))
    assert list_essays(database, me, project).total == 1


@pytest.fixture
def old_file(tmp_path):
    """Written by the release that had no accounts."""
    return Path(shutil.copy(Path(__file__).parent / "fixtures" / "schema-0001.db", tmp_path / "old.db"))


def rows_of(path, columns=None):
    with closing(sqlite3.connect(path)) as file:
        names = [name for (name,) in file.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        names = [name for name in names if not name.startswith("search_")]  # They are made from the others.
        columns = columns or {name: [row[1] for row in file.execute(f"PRAGMA table_info({name})")] for name in names}
        columns.pop("alembic_version", None)
        return columns, {
            name: file.execute(f"SELECT {', '.join(columns[name])} FROM {name} ORDER BY rowid").fetchall()
            for name in columns
        }


def test_a_database_from_before_accounts_opens_whole(old_file):
    columns, before = rows_of(old_file)
    database = Database.open(f"sqlite:///{old_file}")
    assert rows_of(old_file, columns)[1] == rows_of(f"{old_file}.0001.backup")[1] == before

    admin = add_account(database, local_person(database), "leader", PASSWORD).person
    own, coded = list_projects(database, admin)
    rivers, lakes, _ = listed = list_essays(database, admin, own.id).essays
    assert [each.state for each in listed] == ["corrected", "in_progress", "not_looked_at"]
    (record,) = stream_records(database, admin, own.id, [rivers.id])
    (annotation,) = record.annotations
    assert annotation.segmentation.segments == (Segment(0, note="unsure"), Segment(3, label="Überflutung"), Segment(5))
    assert (annotation.annotator, annotation.moves, len(record.essay)) == ("leader", ((2, 3),), 7)
    assert len(next(stream_records(database, admin, coded.id)).opinions) == 2
    save(database, admin, lakes.id, FINISH)
    assert open_essay(database, admin, lakes.id).segmentation.boundaries == (2, 4)


def test_a_migration_that_fails_half_way_changes_nothing(old_file, monkeypatch):
    def fail(*_):
        raise sqlite3.OperationalError("the power went off")

    before = rows_of(old_file)
    with monkeypatch.context() as patch, pytest.raises(DatabaseError, check=lambda e: "power" in e.detail):
        patch.setattr("alembic.op.create_table", fail)
        Database.open(f"sqlite:///{old_file}")
    assert rows_of(old_file) == before
    assert local_person(Database.open(f"sqlite:///{old_file}")).name == "me"
