import importlib
import pkgutil
import sqlite3
from contextlib import closing

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

import annotations
from annotations import migrations
from annotations.database import Database
from annotations.errors import DatabaseError
from annotations.essays import list_essays
from annotations.people import local_person
from annotations.projects import create_project, default_project
from annotations.tables import metadata
from tests.annotations.examples import essay, store


def test_the_migrations_build_the_tables_that_the_code_declares(database):
    for module in pkgutil.iter_modules(annotations.__path__):
        importlib.import_module(f"annotations.{module.name}")
    with database.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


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
    monkeypatch.setattr("annotations.database.BUSY_SECONDS", 0.01)
    database = Database.open()
    with closing(sqlite3.connect(database.path)) as other:
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(DatabaseError, match="locked"):
            create_project(database, local_person(database), "Rivers")
    assert create_project(database, local_person(database), "Rivers").name == "Rivers"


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
