import threading

import pytest

from segformer.annotations.errors import NotFoundError
from segformer.annotations.identity.people import local_person
from segformer.annotations.jobs import cancel_jobs, current_job, get_job, job_file
from segformer.annotations.library.projects import create_project
from segformer.annotations.library.streaming import stream_records
from segformer.annotations.storage.database import Database
from segformer.corpus.source import ReadOptions
from segformer.jobs.background.worker import TASKS, Worker
from segformer.jobs.queue import request_proposals
from segformer.jobs.uploads import Upload, reports_of, request_import
from tests.corpus.files import zipped
from tests.jobs.waiting import eventually

ARCHIVE = zipped(
    {
        "a.csv": "draft,essay\nA first try.,Rivers run to the sea.\n",
        "b.csv": "draft,essay\nA second try.,Bees make honey.\n",
        "c.json": '[{"draft": "A third try.", "essay": "Tides rise twice a day."}]',
    }
)
UPLOAD = Upload("all.zip", ReadOptions(language="en"), {"all.zip/b.csv": "draft", "all.zip/c.json": "draft"})


@pytest.fixture
def studio():
    database = Database.open()
    me = local_person(database)
    return database, me, create_project(database, me, "Essays").id


def test_a_busy_worker_that_shares_only_the_database_imports(studio, tmp_path, monkeypatch):
    busy = request_proposals(*studio)
    monkeypatch.setenv("SEGFORMER_HOME", str(tmp_path / "other-host"))
    stop = threading.Event()
    worker = Worker(Database.open(studio[0].engine.url), TASKS | {"propose": lambda _: stop.wait()})
    thread = threading.Thread(target=worker.work, args=[stop])
    thread.start()
    try:
        eventually(lambda: get_job(*studio, busy.id).state == "running")
        asked = request_import(*studio, [(UPLOAD, ARCHIVE)], essays=3)
        eventually(lambda: not get_job(*studio, asked.id).is_open)
        assert get_job(*studio, busy.id + 2).kind == "propose"
    finally:
        stop.set()
        thread.join()
    job = current_job(*studio, "import")
    assert (job.state, job.progress.done, job.progress.total) == ("done", 3, 3)
    assert [(each.new, each.columns) for each in reports_of(job)] == [(1, ("draft", "essay"))] * 3
    assert [each.essay.text for each in stream_records(*studio)] == [
        "Rivers run to the sea.",
        "A second try.",
        "A third try.",
    ]
    with pytest.raises(NotFoundError):
        job_file(*studio, job.id, 0)


def test_files_of_one_name_are_two_jobs_and_go_with_a_cancel(studio):
    jobs = [request_import(*studio, [(UPLOAD, data)]) for data in (b"One.", b"Two.")]
    assert [job_file(*studio, job.id, 0) for job in jobs] == [b"One.", b"Two."]
    cancel_jobs(*studio, "import")
    with pytest.raises(NotFoundError):
        job_file(*studio, jobs[0].id, 0)
