"""The worker: runs one job of each group at a time, each in a thread. The main thread saves progress every second."""

import logging
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from segformer.annotations.errors import DatabaseError
from segformer.annotations.identity.people import Person, local_person
from segformer.annotations.jobs import (
    ATTEMPTS,
    Job,
    JobProgress,
    Kind,
    State,
    abandon_job,
    claim_job,
    has_claim,
    report_job,
)
from segformer.annotations.library.selection import delete_essays
from segformer.annotations.storage.database import Connection, Database
from segformer.corpus.errors import UserError
from segformer.corpus.home import home_path
from segformer.corpus.scratch import remove_leftovers
from segformer.jobs import finetuning, proposals, similar, uploads
from segformer.jobs.methods.disagreement import propose_with_other
from segformer.jobs.methods.evaluation_job import run_evaluation
from segformer.model.training.finetuning.teacher import Teacher

REPORT_SECONDS = 1.0
"""An idle worker looks for a job four times as often."""
CLEANING_SECONDS = 60
"""How often the worker deletes what a killed backup, restore or export has left in the data folder."""
JOB_GROUPS: tuple[tuple[Kind, ...], ...] = (
    ("propose", "finetune"),
    ("import", "delete"),
    ("evaluate",),
    ("embed_one",),
    ("embed_all",),
)
"""The kinds of job in one group run one after another. Groups run side by side, so no import waits for the model."""

log = logging.getLogger("segformer.jobs.worker")


class Cancelled(BaseException):
    """Raised to stop a cancelled job. Like KeyboardInterrupt, it is not caught by `except Exception`."""


@dataclass
class Run:
    """A running job. `progress` is cheap to call, and raises `Cancelled` once the job should stop."""

    _database: Database
    job: Job
    state: JobProgress = field(default_factory=JobProgress)
    wanted: bool = True

    @property
    def database(self) -> Database:
        """The database, with a check on every write that this worker still holds the job.

        Waiting for the next report would be too late: after a restore, a deletion would go on to delete the restored
        essays.
        """

        def check(connection: Connection) -> None:
            if not has_claim(connection, self.job):
                self.wanted = False
                raise Cancelled

        return self._database.with_write_check(check)

    @property
    def actor(self) -> Person:
        """Acts with full permissions, because they were checked when the job was submitted."""
        return replace(local_person(self.database), id=self.job.person_id)

    def progress(self, activity: str, done: int, total: int) -> None:
        is_new = activity != self.state.activity
        self.state = replace(self.state, activity=activity, done=done, total=total)
        if is_new:  # Report at once, so that a job that was just cancelled does not go on to store its model.
            with suppress(DatabaseError):
                self.report()
        if not self.wanted:
            raise Cancelled

    def add_point(self, point: Mapping[str, Any]) -> None:
        self.state = replace(self.state, curve=[*self.state.curve, dict(point)])

    def keep_reports(self, reports: list[dict[str, Any]]) -> None:
        self.state = replace(self.state, reports=reports)

    def report(self, state: State = "running", error: str | None = None) -> None:
        if not report_job(self._database, self.job, self.state, state, error):
            self.wanted = False


def _propose(run: Run) -> None:
    propose = propose_with_other if "method" in run.job.settings else proposals.propose_for_project
    propose(run.database, run.actor, run.job.project_id, run.progress, **run.job.settings)


def _finetune(run: Run) -> None:
    settings = dict(run.job.settings)
    if "teacher" in settings:
        settings["teacher"] = Teacher.named(settings["teacher"], settings.pop("teacher_essays"))
    finetuning.finetune_project(
        run.database,
        run.actor,
        run.job.project_id,
        **settings,
        progress=run.progress,
        on_point=lambda point: run.add_point(asdict(point)),
    )


def _import(run: Run) -> None:
    uploads.import_uploads(run.database, run.actor, run.job, run.progress, run.keep_reports)


def _delete(run: Run) -> None:
    delete_essays(run.database, run.actor, run.job.project_id, run.job.settings["essay_ids"], run.progress)


def _evaluate(run: Run) -> None:
    run.keep_reports([run_evaluation(run.database, run.actor, run.job, run.progress)])


def _embed(run: Run) -> None:
    similar.embed_segments(run.database, run.actor, run.job, run.progress)


TASKS: dict[Kind, Callable[[Run], None]] = {
    "propose": _propose,
    "finetune": _finetune,
    "import": _import,
    "delete": _delete,
    "evaluate": _evaluate,
    "embed_one": _embed,
    "embed_all": _embed,
}


class Worker:
    def __init__(self, database: Database, tasks: Mapping[Kind, Callable[[Run], None]] = TASKS) -> None:
        self._database = database
        self._tasks = tasks
        self._current: dict[tuple[Kind, ...], Run] = {}
        self._cleaned_at = float("-inf")

    def work(self, until: threading.Event) -> None:
        """Runs jobs until the event is set. A job still running then is abandoned, but its thread may linger."""
        log.info("The worker has started.")
        try:
            self._poll()
            while not until.wait(REPORT_SECONDS if self._current else REPORT_SECONDS / 4):
                self._poll()
        finally:
            for run in list(self._current.values()):
                run.wanted = False
                log.warning("Job %d is given up, because the worker was told to stop.", run.job.id)
                with suppress(DatabaseError):  # The job will then time out for lack of reports.
                    abandon_job(self._database, run.job)
            log.info("The worker has stopped.")

    def _poll(self) -> None:
        if time.monotonic() - self._cleaned_at >= CLEANING_SECONDS:
            self._cleaned_at = time.monotonic()
            remove_leftovers(home_path())
        try:
            for group in JOB_GROUPS:
                if run := self._current.get(group):
                    run.report()
                elif job := claim_job(self._database, group):
                    self._current[group] = run = Run(self._database, job)
                    threading.Thread(target=self._run, args=[group, run], name="job", daemon=True).start()
        except Exception as error:
            log.error("The worker cannot reach the database, and will try again: %s", error)

    def _run(self, group: tuple[Kind, ...], run: Run) -> None:
        job = run.job
        log.info("Job %d has begun: %s for project %d, attempt %d.", job.id, job.kind, job.project_id, job.attempt)
        begun = time.monotonic()
        try:
            state, error = self._outcome(run)
            _store_outcome(run, state, error)
            outcome = state if run.wanted else "cancelled, or taken from this worker"
            log.info("Job %d has ended after %.0f s: %s.", job.id, time.monotonic() - begun, outcome)
        finally:
            del self._current[group]

    def _outcome(self, run: Run) -> tuple[State, str | None]:
        job = run.job
        try:
            self._tasks[job.kind](run)
        except Cancelled:
            return "cancelled", None
        except UserError as error:
            log.warning("Job %d failed: %s", job.id, error)
            goes_on_later = isinstance(error, DatabaseError) and job.attempt < ATTEMPTS[job.kind]
            return ("waiting", None) if goes_on_later else ("failed", str(error))
        except OSError as error:
            log.warning("Job %d failed: %s", job.id, error)
            return "failed", f"The worker could not read or write a file ({error.strerror or error})."
        except Exception:
            log.exception("Job %d failed.", job.id)
            return "failed", "Something went wrong in the worker. Its log has the details."
        return "done", None


def _store_outcome(run: Run, state: State, error: str | None) -> None:
    """Retries while the database is down. Otherwise the job would look as if its worker had died."""
    while run.wanted:
        with suppress(DatabaseError):
            run.report(state, error)
            return
        time.sleep(REPORT_SECONDS)
