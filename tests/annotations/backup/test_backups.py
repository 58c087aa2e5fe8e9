import io
import json
import sqlite3
import stat
import tracemalloc
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from random import Random

import pytest
import sqlalchemy as sa
from typer.testing import CliRunner

from segformer.annotations import jobs
from segformer.annotations.backup import copying
from segformer.annotations.backup.backups import count_contents, restore_backup, save_backup
from segformer.annotations.editor.editing import open_essay
from segformer.annotations.errors import NotFoundError
from segformer.annotations.identity.accounts import add_account
from segformer.annotations.identity.people import local_person
from segformer.annotations.identity.sessions import sign_in, signed_in_person
from segformer.annotations.identity.tokens import hashed
from segformer.annotations.library.projects import create_project, default_project, update_project
from segformer.annotations.model_versions import add_version
from segformer.annotations.storage.database import Database
from segformer.annotations.storage.search_index import INDEX
from segformer.annotations.storage.tables import search_texts
from segformer.cli.main import app
from segformer.corpus.errors import InputError, UserError
from segformer.webapp.visitor import shared_database
from tests.annotations.examples import PASSWORD, essay, proposal, save, store
from tests.webapp.client import client_for

CAMPAIGN = Path(__file__).parents[2] / "releases" / "schema-0006" / "backup.zip"
both = pytest.mark.parametrize("back_end", ["sqlite", "postgresql"])


def contents(studio):
    """Every row, by the database's own list of its tables. Each back end has a search index of its own kind."""
    with studio[0].reading() as connection:
        tables = sa.MetaData()
        search_texts.to_metadata(tables)
        tables.reflect(connection, only=lambda name, _: not name.startswith(INDEX))
        return {name: sorted(map(repr, connection.execute(sa.select(table)))) for name, table in tables.tables.items()}


def with_essay(studio, name="rivers"):
    return store(*studio, default_project(*studio).id, essay(name), proposal(3))


def test_a_campaign_moves_to_postgresql_and_back_unchanged(new_studio, file):
    first, hosted, last = new_studio(), new_studio("postgresql"), new_studio()
    restore_backup(*first, CAMPAIGN)
    for source, target in ((first, hosted), (hosted, last)):
        save_backup(*source, file, overwrite=True)
        restore_backup(*target, file)
        assert contents(target) == contents(first)
    assert sorted(name for name, rows in contents(last).items() if not rows) == [
        "job_files",
        "segment_vectors",
        "sign_in_attempts",
    ]
    assert stat.S_IMODE(file.stat().st_mode) == 0o600 and list(file.parent.iterdir()) == [file]


@both
def test_new_rows_get_new_ids_and_no_essay_that_a_browser_knew(new_studio, back_end):
    source, target = new_studio(), new_studio(back_end)
    restore_backup(*source, CAMPAIGN)
    later = with_essay(source)
    restore_backup(*target, CAMPAIGN)
    with target[0].writing() as connection:
        for table in copying.metadata.sorted_tables:
            if back_end == "postgresql" and table.autoincrement_column is not None:
                following = connection.scalar(sa.func.nextval(f"{table.name}_id_seq"))
                assert following > (connection.scalar(sa.func.max(table.c.id)) or 0)
    assert with_essay(target, "another") > 100_000
    with pytest.raises(NotFoundError):
        save(*target, later, ("note", 0, "meant for an essay that the backup lacks"))


@both
def test_a_backup_neither_waits_for_a_writer_nor_holds_its_unfinished_work(new_studio, back_end, file):
    source, target = new_studio(back_end), new_studio()
    with_essay(source)
    before = contents(source)
    with source[0].writing() as connection, ThreadPoolExecutor() as other:
        connection.execute(sa.text("DELETE FROM projects"))
        other.submit(save_backup, *source, file).result(120)
    restore_backup(*target, file)
    assert contents(target) == before != contents(source)


def test_tables_that_are_copied_one_by_one_are_of_one_moment(new_studio, file, monkeypatch):
    source, target = new_studio("postgresql"), new_studio()
    essay_id = with_essay(source)
    save(*source, essay_id, ("note", 0, "before"))
    before = contents(source)

    def editing_meanwhile(database, rows_of=copying.rows_of):
        for batch in rows_of(database):
            save(*source, essay_id, ("note", 0, "meanwhile"))
            yield batch

    with monkeypatch.context() as patch:
        patch.setattr(copying, "rows_of", editing_meanwhile)
        save_backup(*source, file)
    restore_backup(*target, file)
    assert contents(target) == before != contents(source)


@both
def test_memory_does_not_grow_with_the_models(new_studio, back_end, file):
    source, target, size = new_studio(back_end), new_studio(back_end), 500_000
    for _ in range(20):
        add_version(*source, default_project(*source).id, archive=bytes(size), hash="", languages=["en"])
    tracemalloc.start()
    save_backup(*source, file)
    assert restore_backup(*target, file).contents.models == 20
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 12 * size


@pytest.mark.parametrize(
    "use",
    [
        with_essay,
        lambda studio: add_account(*studio, "leader", PASSWORD),
        lambda studio: create_project(*studio, "Lakes"),
        lambda studio: update_project(*studio, default_project(*studio).id, guidelines="Cut often."),
    ],
)
def test_data_is_not_overwritten_unasked(new_studio, use):
    use(studio := new_studio())
    before = contents(studio)
    with pytest.raises(UserError, match=r"already holds .* --overwrite"):
        restore_backup(*studio, CAMPAIGN)
    assert contents(studio) == before


@both
def test_overwriting_keeps_a_copy_that_undoes_it(new_studio, back_end):
    with_essay(studio := new_studio(back_end))
    before = contents(studio)
    restored = restore_backup(*studio, CAMPAIGN, overwrite=True)
    assert restored.contents.essays == 3
    restore_backup(*studio, restored.safety_copy, overwrite=True)
    assert contents(studio) == before


def test_a_running_server_takes_on_what_is_restored_but_no_session(new_studio, file, monkeypatch):
    monkeypatch.setattr("segformer.annotations.storage.database.IDENTITY_SECONDS", 0)
    source, served = new_studio(), new_studio()
    add_account(*source, "leader", PASSWORD)
    session = sign_in(source[0], "leader", PASSWORD, "here")
    save_backup(*source, file)
    assert hashed(session).encode() not in zipfile.ZipFile(file).read("studio.db")
    default_project(*served)
    assert served[0].identity != source[0].identity
    with closing(Database.open(served[0].engine.url)) as command:
        assert restore_backup(command, served[1], file).safety_copy is None
    assert served[0].identity == source[0].identity
    assert signed_in_person(served[0], session) is None
    assert sign_in(served[0], "leader", PASSWORD, "here")


def test_jobs_that_were_running_are_treated_as_those_of_a_dead_worker(new_studio, file, monkeypatch):
    source, target = new_studio(), new_studio()
    with_essay(source)
    project = default_project(*source).id
    for kind in ("propose", "finetune"):
        jobs.add_job(*source, project, kind, {})
        jobs.claim_job(source[0])
    save_backup(*source, file)
    restore_backup(*target, file)
    monkeypatch.setattr(jobs, "HEARTBEAT_TIMEOUT", jobs.HEARTBEAT_TIMEOUT * 0)
    assert jobs.claim_job(target[0]).kind == "propose"
    assert jobs.current_job(*target, project, "finetune").error == jobs.WORKER_STOPPED


def test_what_only_sqlite_can_store_does_not_stop_a_move(new_studio, file):
    source, target = new_studio(), new_studio("postgresql")
    project = default_project(*source).id
    essay_id = store(*source, project, essay(title="A\0B", metadata={"grade": float("nan"), "raw": "\0\ud800"}))
    save_backup(*source, file)
    restore_backup(*target, file)
    moved = open_essay(*target, essay_id).essay
    assert (moved.title, moved.metadata) == ("A\ufffdB", {"grade": None, "raw": "\0\ud800"})


def rewritten(folder, sql="", **manifest):
    with zipfile.ZipFile(CAMPAIGN) as old, zipfile.ZipFile(stream := io.BytesIO(), "w") as new:
        with closing(sqlite3.connect(database := old.extract("studio.db", folder))) as connection:
            connection.executescript(sql)
        new.writestr("backup.json", json.dumps(json.loads(old.read("backup.json")) | manifest))
        new.write(database, "studio.db")
    return stream.getvalue()


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda _: b"", "is not a backup"),
        (lambda _: b'{"sentences": ["A."]}', "is not a backup"),
        (lambda _: b"PK\5\6" + bytes(18), "is not a backup"),
        (lambda folder: rewritten(folder, format="other"), "is not a backup"),
        (lambda folder: rewritten(folder, "DROP TABLE installation"), "is not a backup"),
        (lambda _: CAMPAIGN.read_bytes()[:-40], "was not copied in full"),
        (lambda _: CAMPAIGN.with_name("studio.db").read_bytes()[:50_000], "was not copied in full"),
        (lambda folder: rewritten(folder, "DELETE FROM essays"), "is damaged"),
        (lambda folder: rewritten(folder, version=2), "newer release"),
        (lambda folder: rewritten(folder, "UPDATE alembic_version SET version_num = '9999'"), "newer release"),
    ],
)
def test_a_file_that_cannot_be_restored_says_why(new_studio, tmp_path, make, cause):
    (file := tmp_path / "given.zip").write_bytes(make(tmp_path))
    with_essay(studio := new_studio())
    before = contents(studio)
    with pytest.raises(InputError, match=f"given.zip .*{cause}"):
        restore_backup(*studio, file, overwrite=True)
    assert contents(studio) == before


def test_a_changed_byte_is_noticed(new_studio, tmp_path):
    studio, whole, file = new_studio(), CAMPAIGN.read_bytes(), tmp_path / "given.zip"
    for position in Random(0).sample(range(300, len(whole) - 300), 20):
        file.write_bytes(whole[:position] + bytes([whole[position] ^ 255]) + whole[position + 1 :])
        with pytest.raises(InputError, match="damaged"):
            restore_backup(*studio, file)
    assert count_contents(*studio).is_empty


def test_a_backup_that_a_browser_unpacked_is_restored(new_studio, tmp_path):
    zipfile.ZipFile(CAMPAIGN).extractall(tmp_path / "downloaded")
    assert restore_backup(*new_studio(), tmp_path / "downloaded").contents.edits == 13


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def test_the_commands(tmp_path, home):
    held = "1 project, 3 essays, 13 edits, 5 accounts and 1 fine-tuned model"
    assert run("restore", CAMPAIGN).stdout == f"Restored {held} to {home / 'studio.db'}.\n"
    assert held in run("backup", tmp_path).stdout
    (dated,) = tmp_path.glob("segformer-backup-2*.zip")
    assert "before-restore" in run("restore", dated, "--overwrite").stdout
    with pytest.raises(UserError, match="exists already"):
        run("backup", dated)
    assert run("backup", dated, "--overwrite").exit_code == 0
    (tmp_path / "link").symlink_to(home / "studio.db")
    for live in (home / "studio.db", home / "studio.db-wal", tmp_path / "link"):
        with pytest.raises(UserError, match="stored data"):
            run("backup", live, "--overwrite")
    with pytest.raises(UserError, match=r"missing.zip .*No such file"):
        run("restore", tmp_path / "missing.zip")


def test_whoever_works_alone_downloads_a_backup(new_studio, tmp_path):
    shared_database.cache_clear()
    with closing(shared_database()) as database:
        with_essay(served := (database, local_person(database)))
        (tmp_path / "download.zip").write_bytes(client_for().get("/ui/backup").content)
        restore_backup(*(target := new_studio()), tmp_path / "download.zip")
        assert contents(target) == contents(served)
    shared_database.cache_clear()
