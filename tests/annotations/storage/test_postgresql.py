"""What is particular to PostgreSQL. The other tests of storage run on both back ends."""

import os
import shutil
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
import sqlalchemy as sa

from segformer.annotations.editor.editing import open_essay
from segformer.annotations.editor.validation import gold_history
from segformer.annotations.editor.work import lock_essay
from segformer.annotations.errors import DatabaseError
from segformer.annotations.identity.people import local_person
from segformer.annotations.library.essays import list_essays
from segformer.annotations.library.projects import create_project, default_project, find_project
from segformer.annotations.library.streaming import stream_records
from segformer.annotations.storage.database import Database
from segformer.annotations.storage.migrations import run_steps
from segformer.annotations.storage.postgresql import engine_for
from segformer.corpus.errors import UserError
from segformer.corpus.values.record import Maker
from tests.annotations.examples import essay, save, store
from tests.annotations.storage.test_database import rows_of
from tests.cli.test_transfer import run


@pytest.fixture
def database(postgres_url):
    with closing(Database.open(postgres_url)) as database:
        yield database


def test_only_the_writers_of_different_essays_run_side_by_side(database, me, project, monkeypatch):
    rivers, lakes = (store(database, me, project, essay(name)) for name in ("rivers", "lakes"))
    monkeypatch.setattr("segformer.annotations.storage.database.BUSY_SECONDS", 0.05)
    with database.writing(one_essay=True) as connection:
        lock_essay(connection, rivers)
        assert save(database, me, lakes, ("note", 0, "meanwhile")).revision == 1
        with pytest.raises(DatabaseError, match="locked"):
            save(database, me, rivers, ("note", 0, "meanwhile"))
        with pytest.raises(DatabaseError, match="locked"):
            create_project(database, me, "Seas")


def test_more_editors_than_connections_take_turns(database, me, project):
    essay_id = store(database, me, project, essay())
    with ThreadPoolExecutor(40) as pool:
        list(pool.map(lambda number: save(database, me, essay_id, ("note", 0, str(number))), range(40)))
    assert open_essay(database, me, essay_id).revision == 40


def test_nul_is_stored_as_a_stand_in(database, me, project):
    store(database, me, project, essay(title="A\0B"))
    assert [each.name for each in list_essays(database, me, project, search="a\0b").essays] == ["A\ufffdB"]


def test_a_database_without_an_encoding_holds_any_text(postgres):
    with closing(Database.open(postgres.new_database(migrated=False, options="ENCODING SQL_ASCII"))) as database:
        place = (database, me := local_person(database), default_project(database, me).id)
        store(*place, essay("Überfahrt 🌊"))
        assert [each.name for each in list_essays(*place, search="überfahrt").essays] == ["Überfahrt 🌊"]


def test_a_narrow_encoding_is_refused(postgres):
    with pytest.raises(DatabaseError, match="LATIN1"):
        Database.open(postgres.new_database(migrated=False, options="ENCODING LATIN1"))


@pytest.mark.parametrize(
    ("password", "name", "cause"),
    [
        ("wrong-secret", "postgres", "password authentication failed"),
        ("with@secret", "postgres", "%40"),
        (None, "missing", '"missing" does not exist'),
    ],
)
def test_a_wrong_address_is_explained_without_its_password(postgres, password, name, cause):
    with pytest.raises(DatabaseError) as raised:
        Database.open(postgres.url(name).replace(postgres.password, password or postgres.password))
    said = raised.value.with_detail
    assert cause in said and "secret" not in said and postgres.password not in said


def test_a_newer_database_is_refused(database, postgres_url):
    with database.writing() as connection:
        connection.execute(sa.text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(DatabaseError, match="newer release"):
        Database.open(postgres_url)


@pytest.fixture
def old_database(postgres, tmp_path, monkeypatch):
    """The campaign that the release of schema 0006 stored, on PostgreSQL. Gives the same as an SQLite file."""
    monkeypatch.setenv("DATABASE_URL", url := postgres.new_database(migrated=False))
    file = shutil.copy(Path(__file__).parents[2] / "releases" / "schema-0006" / "studio.db", tmp_path)
    source, target, schema = sa.create_engine(f"sqlite:///{file}"), engine_for(sa.make_url(url)), sa.MetaData()
    with source.connect() as reading, target.begin() as writing:
        run_steps(writing, "0006")
        schema.reflect(writing)
        writing.execute(sa.text(f"TRUNCATE {', '.join(schema.tables)}"))
        for table in schema.sorted_tables:
            for row in reading.execute(sa.select(table)).mappings():
                writing.execute(sa.insert(table), {name: value for name, value in row.items() if value is not None})
    source.dispose()
    target.dispose()
    return file


def test_it_is_copied_before_it_is_migrated(old_database, home, monkeypatch):
    told = run("migrate").stderr
    (copy,) = home.glob("*.0006.backup")
    assert str(copy) in told and copy.stat().st_mode & 0o077 == 0
    columns, before = rows_of(old_database)
    copied = rows_of(copy, columns)[1]
    assert {name: Counter(rows) for name, rows in copied.items()} == {n: Counter(rows) for n, rows in before.items()}
    monkeypatch.delenv("DATABASE_URL")
    assert "3 essays, 13 edits" in run(f"restore {copy}").stdout


@pytest.mark.parametrize("on_sqlite", [False, True])
@pytest.mark.parametrize(("finished_at", "gold"), [("2999", "leader"), (None, "validator-1")])
def test_of_two_validations_the_one_that_was_exported_becomes_the_gold(old_database, on_sqlite, finished_at, gold):
    url = sa.make_url(f"sqlite:///{old_database}" if on_sqlite else os.environ["DATABASE_URL"])
    engine = sa.create_engine(url) if on_sqlite else engine_for(url)
    with engine.begin() as connection:
        work = sa.Table("annotations", sa.MetaData(), autoload_with=connection)
        first = connection.execute(sa.select(work).where(work.c.role == "validator", work.c.finished)).one()
        leader = connection.scalar(sa.text("SELECT id FROM people WHERE name = 'leader'"))
        second = {"id": 100, "person_id": leader, "finished_at": finished_at}
        connection.execute(sa.insert(work), first._asdict() | second)
    engine.dispose()
    with closing(Database.open(url)) as database:
        me = local_person(database)
        (record,) = stream_records(database, me, find_project(database, me, "Waters").id, [first.essay_id])
        history = gold_history(database, me, first.essay_id)
    assert (record.maker, record.gold.gold_state) == (Maker("gold", gold), None)
    assert [(each.author == gold, each.stands) for each in history] == [(True, True), (False, False)]


def test_it_is_not_migrated_without_a_copy(old_database, home):
    home.write_text("in the way")
    with pytest.raises(UserError, match="cannot be"):
        run("migrate")
    home.unlink()
    assert ".0006.backup" in run("migrate").stderr
