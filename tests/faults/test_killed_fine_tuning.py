"""The real worker and the real server, each killed during a fine-tuning."""

from datetime import timedelta

import psutil

from segformer.annotations import jobs
from segformer.annotations.identity.people import local_person
from segformer.annotations.jobs import current_job
from segformer.annotations.library.importing import add_records
from segformer.annotations.library.projects import create_project, default_project
from segformer.annotations.library.streaming import stream_records
from segformer.annotations.model_versions import list_versions
from segformer.annotations.storage.database import Database
from segformer.jobs.finetuning import finetune_project, request_finetuning
from segformer.jobs.queue import request_proposals
from tests.browser.server import Server
from tests.jobs.waiting import eventually
from tests.ledgers import finished, ledgers


def workers_of(server):
    return [child for child in psutil.Process(server.process.pid).children() if is_alive(child)]


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def begin_fine_tuning(studio):
    request_finetuning(*studio, "finished")
    eventually(lambda: current_job(*studio, "finetune").progress.curve)


def see_that_a_worker_works(database, me, name):
    nothing_to_do = (database, me, create_project(database, me, name).id)
    request_proposals(*nothing_to_do)
    eventually(lambda: current_job(*nothing_to_do, "propose").state == "done")


def test_killing_the_worker_and_then_the_server_loses_nothing_and_leaves_no_half_model(home, monkeypatch):
    database = Database.open()
    me = local_person(database)
    studio = (database, me, default_project(database, me).id)
    add_records(*studio, finished(ledgers(39)) + finished(ledgers(3, first=500), "validator"))
    saved = list(stream_records(*studio))

    def see_that_it_failed_cleanly():
        error = eventually(lambda: current_job(*studio, "finetune").error)
        assert "worker stopped" in error and "start the job again" in error
        assert (list_versions(*studio), list(home.glob("models/*"))) == ((), [])
        assert list(stream_records(*studio)) == saved

    with Server(home) as server:
        see_that_a_worker_works(database, me, "At first")
        (first,) = workers_of(server)
        assert first.nice() >= min(19, psutil.Process().nice() + 10)
        assert not any("torch" in each.path for each in first.memory_maps())

        begin_fine_tuning(studio)
        first.kill()
        with monkeypatch.context() as patch:
            patch.setattr(jobs, "HEARTBEAT_TIMEOUT", timedelta(seconds=1))
            see_that_it_failed_cleanly()
            jobs.claim_job(database)

        begin_fine_tuning(studio)
        assert "The worker ended with status -9, and is started again." in server.log
        (second,) = workers_of(server)
        server.kill()
        eventually(lambda: not is_alive(second))
        assert "is given up" in server.log
        see_that_it_failed_cleanly()

        server.start()
        see_that_a_worker_works(database, me, "At last")
    assert finetune_project(*studio, "gold").number == 1
