from contextlib import closing

from segformer.annotations.identity.people import local_person
from segformer.annotations.library.essays import list_essays
from segformer.annotations.library.projects import default_project
from segformer.annotations.storage.database import Database
from segformer.jobs.background.worker import TASKS
from segformer.jobs.queue import submit
from tests.annotations.examples import essay, store
from tests.jobs.background.test_worker import ended, working


def test_a_job_deletes_more_than_one_batch(monkeypatch):
    monkeypatch.setattr("segformer.annotations.library.selection._BATCH", 2)
    with closing(Database.open()) as database:
        me = local_person(database)
        place = database, me, default_project(database, me).id
        ids = [store(*place, essay(name)) for name in "abcd"]
        submit(*place, "delete", {"essay_ids": ids[1:]})
        with working(database, **TASKS):
            job = ended(place, "delete")
        assert (job.state, job.progress.done) == ("done", 3)
        assert [each.name for each in list_essays(*place).essays] == ["a"]
