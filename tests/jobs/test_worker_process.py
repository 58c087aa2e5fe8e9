"""The real worker, beside the real server."""

from datetime import timedelta

import psutil

from annotations import jobs
from annotations.database import Database
from annotations.essays import add_records
from annotations.jobs import current_job
from annotations.models import list_versions
from annotations.people import local_person
from annotations.projects import create_project, default_project
from jobs.finetuning import request_finetuning
from jobs.queue import request_proposals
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


def test_a_killed_worker_leaves_no_model_is_replaced_and_ends_with_a_killed_server(home, monkeypatch):
    database = Database.open()
    me = local_person(database)
    studio = (database, me, default_project(database, me).id)
    with Server(home) as server:
        request_proposals(*studio)
        eventually(lambda: current_job(*studio, "propose").state == "done")
        (first,) = workers_of(server)
        assert first.nice() >= min(19, psutil.Process().nice() + 10)
        assert not any("torch" in each.path for each in first.memory_maps())

        add_records(*studio, finished(ledgers(39)))
        request_finetuning(*studio, "finished")
        eventually(lambda: current_job(*studio, "finetune").progress.curve)
        first.kill()
        monkeypatch.setattr(jobs, "SILENCE", timedelta(seconds=1))
        assert eventually(lambda: current_job(*studio, "finetune").error) == jobs.WORKER_STOPPED
        assert (list_versions(*studio), list(home.glob("models/*"))) == ((), [])

        nothing_to_do = (database, me, create_project(database, me, "Empty").id)
        request_proposals(*nothing_to_do)
        eventually(lambda: current_job(*nothing_to_do, "propose").state == "done")
        (second,) = workers_of(server)
    eventually(lambda: not is_alive(second))
