"""The queue and the worker, with tasks that need no model."""

import threading
import time
from contextlib import contextmanager
from datetime import timedelta

import pytest
import sqlalchemy as sa

from segformer.annotations import jobs
from segformer.annotations.errors import DatabaseError
from segformer.annotations.identity.people import local_person
from segformer.annotations.jobs import JobProgress, cancel_jobs, claim_job, current_job, report_job
from segformer.annotations.library.projects import default_project
from segformer.annotations.storage.database import Database
from segformer.corpus.errors import UserError
from segformer.jobs.background import worker
from segformer.jobs.background.worker import Worker
from segformer.jobs.queue import submit
from tests.jobs.waiting import eventually


@pytest.fixture
def studio(database_url, monkeypatch):
    monkeypatch.setattr(worker, "REPORT_SECONDS", 0.02)
    database = Database.open()
    me = local_person(database)
    yield database, me, default_project(database, me).id
    database.close()


@contextmanager
def working(database, **tasks):
    stop = threading.Event()
    thread = threading.Thread(target=Worker(database, tasks).work, args=[stop])
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def ended(studio, kind):
    return eventually(lambda: not (job := current_job(*studio, kind)).is_open and job)


def endless(run):
    run.add_point({"loss": 1.5})
    while True:
        run.progress("Learning", 3, 10)
        time.sleep(0.005)


def fall_silent(database):
    with database.writing() as connection:
        connection.execute(
            sa.update(jobs.jobs).values(seen_at=jobs.now() - jobs.HEARTBEAT_TIMEOUT - timedelta(seconds=1))
        )


def test_a_job_shows_its_progress_and_cancelling_frees_the_worker(studio):
    submit(*studio, "finetune", {})
    with working(studio[0], finetune=endless, propose=lambda run: run.progress("Proposing", 2, 2)):
        eventually(lambda: current_job(*studio, "finetune").progress == JobProgress("Learning", 3, 10, [{"loss": 1.5}]))
        with pytest.raises(UserError, match="already"):
            submit(*studio, "finetune", {})
        submit(*studio, "propose", {})
        cancel_jobs(*studio, "finetune")
        job = ended(studio, "propose")
    assert (job.state, job.progress.done, current_job(*studio, "finetune").state) == ("done", 2, "cancelled")


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (UserError("Too few essays."), "Too few essays."),
        (OSError(28, "No space left on device"), "No space left on device"),
        (KeyError("a sentence of an essay"), "Something went wrong"),
    ],
)
def test_a_failed_job_says_why(studio, error, message):
    def fail(run):
        raise error

    submit(*studio, "finetune", {})
    with working(studio[0], finetune=fail):
        job = ended(studio, "finetune")
    assert job.state == "failed"
    assert message in job.error


def test_two_workers_run_each_job_once(studio):
    ran = []
    first = submit(*studio, "propose", {"renew": True})
    assert submit(*studio, "propose", {"renew": True}) == first
    second = submit(*studio, "propose", {"renew": False})
    with working(studio[0], propose=ran.append), working(studio[0], propose=ran.append):
        ended(studio, "propose")
    assert sorted(run.job.id for run in ran) == [first.id, second.id]


def test_a_finetuning_goes_first_and_the_others_in_turn(studio):
    older, newer = (submit(*studio, "propose", {"renew": renew}) for renew in (True, False))
    finetuning = submit(*studio, "finetune", {})
    assert [claim_job(studio[0]).id for _ in range(3)] == [finetuning.id, older.id, newer.id]


def test_a_dead_workers_finetuning_fails_even_with_no_worker_left(studio):
    database = studio[0]
    submit(*studio, "finetune", {})
    job = claim_job(database)
    assert current_job(*studio, "finetune").state == "running"
    fall_silent(database)
    assert current_job(*studio, "finetune").error == jobs.WORKER_STOPPED
    assert submit(*studio, "finetune", {}).state == "waiting"
    assert not report_job(database, job, JobProgress(), "done")


def test_proposing_is_taken_over_from_a_dead_worker_but_not_for_ever(studio):
    database = studio[0]
    job_id = submit(*studio, "propose", {}).id
    first = claim_job(database)
    for _ in range(jobs.ATTEMPTS["propose"] - 1):
        fall_silent(database)
        assert claim_job(database).id == job_id
        assert not report_job(database, first, JobProgress(), "done")
    fall_silent(database)
    assert claim_job(database) is None
    assert current_job(*studio, "propose").state == "failed"


def test_a_worker_that_is_stopped_gives_up_its_job_at_once(studio):
    submit(*studio, "finetune", {})
    with working(studio[0], finetune=endless):
        eventually(lambda: current_job(*studio, "finetune").progress.done)
    assert current_job(*studio, "finetune").error == jobs.WORKER_STOPPED


def test_a_database_in_memory_has_no_queue():
    database = Database.in_memory()
    me = local_person(database)
    with pytest.raises(UserError, match="in memory"):
        submit(database, me, default_project(database, me).id, "propose", {})


def test_a_proposing_that_lost_the_database_goes_on_and_its_end_waits_to_be_stored(studio, monkeypatch):
    outages = [DatabaseError("The database is away.") for _ in range(4)]

    def report(database, job, progress, state="running", error=None):
        if state != "running" and outages:
            raise outages.pop()
        return report_job(database, job, progress, state, error)

    def propose(run):
        if run.job.attempt == 1:
            raise outages.pop()

    monkeypatch.setattr(worker, "report_job", report)
    submit(*studio, "propose", {})
    with working(studio[0], propose=propose):
        eventually(lambda: current_job(*studio, "propose").state == "done")
    assert (current_job(*studio, "propose").attempt, outages) == (2, [])
