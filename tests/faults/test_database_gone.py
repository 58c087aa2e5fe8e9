"""The database goes away under a running web app and worker, and comes back."""

import shutil
import threading
from contextlib import contextmanager

import pytest

from segformer.annotations.errors import DatabaseError
from segformer.annotations.jobs import current_job
from segformer.annotations.storage.database import Database
from segformer.jobs.queue import submit
from tests.faults.editor import check_it_is_to_be_sent_again, editing
from tests.jobs.background.test_worker import working
from tests.jobs.waiting import eventually


@pytest.fixture
def outage(database_url, request, tmp_path):
    """Takes the database away for a block, and gives the cause and the place, which only the log may name."""

    @contextmanager
    def moved(database):
        database.path.rename(tmp_path / "elsewhere.db")
        yield "is gone", str(database.path)
        (tmp_path / "elsewhere.db").rename(database.path)

    @contextmanager
    def crashed(_):
        server = request.getfixturevalue("postgres")
        server.stop()
        try:
            yield "cannot be reached", f"127.0.0.1:{server.port}"
        finally:
            server.start()

    return moved if database_url.startswith("sqlite") else crashed


def test_editing_and_jobs_go_on_when_it_is_back(outage, monkeypatch, caplog):
    monkeypatch.setattr("segformer.jobs.background.worker.REPORT_SECONDS", 0.02)
    begun, may_end = threading.Event(), threading.Event()

    def finetune(run):
        begun.set()
        may_end.wait(120)

    with editing() as editor, working(editor.database, finetune=finetune, propose=lambda run: None):
        place = (editor.database, editor.me, editor.project)
        submit(*place, "finetune", {})
        assert begun.wait(120) and editor.edit().status_code == 200
        with outage(editor.database) as (cause, where):
            may_end.set()
            check_it_is_to_be_sent_again(refused := editor.edit(), cause)
            for answer in (refused, *map(editor.client.get, ("/library", "/sign-in", "/health", "/api/v1/projects"))):
                assert (answer.status_code, cause in answer.text) == (503, True)
                assert not any(part in answer.text for part in where.split(":"))
            with pytest.raises(DatabaseError, match=cause):
                Database.open()
            eventually(lambda: cause in caplog.text and where in caplog.text)
        assert editor.edit().status_code == editor.client.get("/library").status_code == 200
        submit(*place, "propose", {})
        eventually(lambda: {current_job(*place, kind).state for kind in ("finetune", "propose")} == {"done"})
    assert (editor.database.engine.url.password or "no password") not in refused.text + caplog.text
    editor.check_the_next_start_has_every_saved_edit()


def test_a_copy_in_the_files_place_takes_no_edit_until_a_restart(tmp_path):
    """A move to another disk and back does this. Open connections would go on writing to the deleted file."""
    with editing() as editor:
        editor.edit()
        shutil.move(shutil.copy(editor.database.path, tmp_path), editor.database.path)
        check_it_is_to_be_sent_again(editor.edit(), "replaced by another file")
    editor.check_the_next_start_has_every_saved_edit()
