"""A backup is restored while a worker is in the middle of a job."""

import threading

import pytest

from segformer.annotations.backup.backups import count_contents, restore_backup, save_backup
from segformer.annotations.editor.proposals import essays_lacking_proposal
from segformer.annotations.jobs import JobProgress, claim_job, current_job, report_job
from segformer.annotations.library.selection import delete_essays
from segformer.jobs.proposals import propose_for_project, set_proposal_defaults
from segformer.jobs.queue import submit
from tests.annotations.examples import essay, store
from tests.faults.editor import editing
from tests.jobs.background.test_worker import working
from tests.jobs.waiting import eventually


@pytest.fixture
def project(database_url, monkeypatch):
    monkeypatch.setattr("segformer.jobs.background.worker.REPORT_SECONDS", 0.02)
    with editing() as editor:
        yield editor.database, editor.me, editor.project


def test_a_proposal_job_starts_again_and_skips_no_essay(project, tmp_path):
    studio, file = project[:2], tmp_path / "backup.zip"
    for number in range(4):
        store(*project, essay(f"essay {number}", 5 + number))
    set_proposal_defaults(*project, start="paragraphs")

    def propose(run):
        def progress(activity, done, total):
            if (run.job.attempt, done) == (1, 1):
                save_backup(*studio, file)
            if (run.job.attempt, done) == (1, 3):
                restore_backup(*studio, file, overwrite=True)
            run.progress(activity, done, total)

        propose_for_project(run.database, run.actor, run.job.project_id, progress)

    submit(*project, "propose", {})
    with working(project[0], propose=propose):
        eventually(lambda: not current_job(*project, "propose").is_open)
    assert (current_job(*project, "propose").state, essays_lacking_proposal(*project)) == ("done", ())


def test_a_deletion_does_not_go_on_among_the_restored_essays(project, tmp_path):
    studio, file, has_ended = project[:2], tmp_path / "backup.zip", threading.Event()
    save_backup(*studio, file)

    def delete(run):
        try:
            restore_backup(*studio, file, overwrite=True)
            delete_essays(run.database, run.actor, run.job.project_id, essays_lacking_proposal(*project))
        finally:
            has_ended.set()

    submit(*project, "delete", {})
    with working(project[0], delete=delete):
        assert has_ended.wait(120)
    assert (count_contents(*studio).essays, current_job(*project, "delete")) == (1, None)


def test_the_old_worker_cannot_end_the_job_that_another_has_claimed_since(project, tmp_path):
    submit(*project, "propose", {})
    save_backup(*project[:2], tmp_path / "backup.zip")
    old = claim_job(project[0])
    restore_backup(*project[:2], tmp_path / "backup.zip", overwrite=True)
    new = claim_job(project[0])
    assert (new.id, new.attempt) == (old.id, old.attempt)
    assert [report_job(project[0], job, JobProgress(), "done") for job in (old, new)] == [False, True]
