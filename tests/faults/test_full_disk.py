"""The system refuses to let a file grow."""

import resource
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
import sqlalchemy as sa

from segformer.annotations.backup.backups import restore_backup, save_backup, write_backup
from segformer.annotations.errors import DatabaseError
from segformer.annotations.identity.people import local_person
from segformer.annotations.library.importing import add_records
from segformer.annotations.library.streaming import stream_records
from segformer.annotations.model_versions import add_version
from segformer.annotations.storage.database import Database
from segformer.corpus.errors import UserError
from segformer.corpus.values.record import Record
from tests.annotations.examples import essay
from tests.faults.editor import check_it_is_to_be_sent_again, editing


@contextmanager
def no_file_beyond(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def little_room(database):
    return no_file_beyond(Path(f"{database.path}-wal").stat().st_size + 200_000)


def test_an_edit_waits_for_room_while_the_work_can_still_be_read():
    with editing() as editor:
        with little_room(editor.database):
            while (response := editor.edit()).status_code == 200:
                pass
            exported = editor.client.get("/ui/editor/download", params={"essay": editor.essay_id})
            check_it_is_to_be_sent_again(editor.client.get("/health"), "disk is full")
        check_it_is_to_be_sent_again(response, "disk is full")
        assert len(exported.json()["annotations"][0]["segments"]) == editor.saved + 1
        assert editor.edit().status_code == editor.client.get("/health").status_code == 200
    editor.check_the_next_start_has_every_saved_edit()


def test_health_sees_a_full_disk_before_anybody_saves_and_sees_room_again():
    with editing() as editor:
        with no_file_beyond(Path(f"{editor.database.path}-wal").stat().st_size):
            answer = editor.client.get("/health")
        assert (answer.status_code, answer.json()["status"]) == (503, "unavailable")
        assert editor.client.get("/health").status_code == 200


def test_an_edit_waits_for_room_on_postgresql(postgres_url, monkeypatch):
    """The server's disk is not ours to fill, so a trigger gives the answer that a full one does."""
    monkeypatch.setenv("DATABASE_URL", postgres_url)
    full = """CREATE FUNCTION refuse() RETURNS trigger AS 'BEGIN RAISE disk_full; END' LANGUAGE plpgsql;
        CREATE TRIGGER refusal BEFORE UPDATE ON annotations EXECUTE FUNCTION refuse()"""
    with editing() as editor:
        editor.edit()
        with editor.database.writing() as connection:
            connection.execute(sa.text(full))
        check_it_is_to_be_sent_again(editor.edit(), "is full")
        check_it_is_to_be_sent_again(editor.client.get("/health"), "is full")
        with editor.database.writing() as connection:
            connection.execute(sa.text("DROP FUNCTION refuse CASCADE"))
        assert editor.edit().status_code == 200
    editor.check_the_next_start_has_every_saved_edit()


def test_an_import_keeps_whole_essays_and_can_be_run_again():
    records = [Record(essay=essay(f"essay {number}", 100)) for number in range(20)]
    with editing() as editor:
        place = (editor.database, editor.me, editor.project)
        with pytest.raises(DatabaseError, match="disk is full"), little_room(editor.database):
            add_records(*place, records)
    with closing(Database.open()) as database:
        place = (database, *place[1:])
        assert 0 < sum(added.is_new for added in add_records(*place, records)) < len(records)
        assert list(stream_records(*place))[1:] == records


def test_a_backup_that_fails_leaves_the_last_one_and_no_litter(database_url, home, tmp_path):
    file = tmp_path / "backups" / "last.zip"
    with editing() as editor:
        save_backup(editor.database, editor.me, file)
        last = file.read_bytes()
        add_version(editor.database, editor.me, editor.project, archive=bytes(1_000_000), hash="", languages=[])
        with no_file_beyond(500_000):
            download = editor.client.get("/ui/backup")
            with pytest.raises(UserError, match="disk is full"):
                save_backup(editor.database, editor.me, file, overwrite=True)
    assert "disk is full" in download.json()["error"]
    assert file.read_bytes() == last and list(file.parent.iterdir()) == [file] and not list(home.glob(".*"))


def test_nothing_is_overwritten_without_room_for_its_copy(tmp_path):
    with closing(Database.open(f"sqlite:///{tmp_path}/empty.db")) as empty, (tmp_path / "empty.zip").open("wb") as file:
        write_backup(empty, local_person(empty), file)
    with editing() as editor:
        editor.edit()
        add_version(editor.database, editor.me, editor.project, archive=bytes(1_000_000), hash="", languages=[])
        with pytest.raises(UserError, match="disk is full"), no_file_beyond(500_000):
            restore_backup(editor.database, editor.me, tmp_path / "empty.zip", overwrite=True)
    editor.check_the_next_start_has_every_saved_edit()
