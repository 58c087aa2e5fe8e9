"""Background jobs: their settings, progress and outcome.

The table is also the queue. A worker claims the next job, and keeps it for as long as it reports progress. A worker
that has not reported for `HEARTBEAT_TIMEOUT` is presumed dead.
"""

import secrets
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from datetime import datetime, timedelta
from typing import Any, Literal

import sqlalchemy as sa

from segformer.annotations.errors import NotFoundError
from segformer.annotations.identity.access import needs
from segformer.annotations.identity.people import Person
from segformer.annotations.library.projects import lock_project
from segformer.annotations.storage.database import Database
from segformer.annotations.storage.tables import Row, job_files, jobs, now
from segformer.corpus.errors import UserError

Kind = Literal["propose", "finetune", "import", "delete", "evaluate", "embed_one", "embed_all"]
State = Literal["waiting", "running", "done", "failed", "cancelled"]

HEARTBEAT_TIMEOUT = timedelta(seconds=30)
ATTEMPTS: dict[Kind, int] = {
    "propose": 3,
    "finetune": 1,
    "import": 3,
    "delete": 3,
    "evaluate": 3,
    "embed_one": 3,
    "embed_all": 3,
}
"""How often a job may be started. Fine-tuning may have killed its worker, so it is not retried. Other jobs resume."""
PRIORITY_KINDS: tuple[Kind, ...] = ("finetune",)
"""Claimed first, because somebody waits for them. Proposals can wait: an essay gets one when it is opened."""
WORKER_STOPPED = "The worker stopped before the job was done. Nothing saved is lost: start the job again."

_OPEN = jobs.c.state.in_(("waiting", "running"))


@dataclass(frozen=True)
class JobProgress:
    activity: str = ""
    done: int = 0
    total: int = 0
    curve: list[dict[str, Any]] = field(default_factory=list)
    """The points of a fine-tuning's curves so far."""
    reports: list[dict[str, Any]] = field(default_factory=list)
    """An import's report for each file, once all are stored. Or the one report of an evaluation."""


@dataclass(frozen=True, kw_only=True)
class Job:
    id: int
    project_id: int
    person_id: int
    kind: Kind
    settings: Mapping[str, Any]
    state: State
    attempt: int
    progress: JobProgress
    error: str | None
    created_at: datetime
    seen_at: datetime
    claim: str | None

    @property
    def is_open(self) -> bool:
        return self.state in ("waiting", "running")


@needs("leader")
def add_job(
    database: Database,
    actor: Person,
    project_id: int,
    kind: Kind,
    settings: Mapping[str, Any],
    files: Sequence[bytes] = (),
) -> Job:
    """Queues a job, or returns an identical one that is still waiting.

    A project can have only one fine-tuning at a time. `files` are kept until the job ends.
    """
    with database.writing() as connection:
        lock_project(connection, project_id)
        _release(connection, _timed_out())
        for other in _jobs(connection, sa.select(jobs).filter_by(project_id=project_id, kind=kind).where(_OPEN)):
            if kind == "finetune":
                raise UserError("This project is being fine-tuned already: wait for that, or cancel it.")
            if other.state == "waiting" and other.settings == settings and not files:
                return other
        return insert_job(connection, actor, project_id, kind, settings, files)


def insert_job(
    connection: sa.Connection,
    actor: Person,
    project_id: int,
    kind: Kind,
    settings: Mapping[str, Any],
    files: Sequence[bytes],
) -> Job:
    values = {"project_id": project_id, "person_id": actor.id, "kind": kind, "settings": dict(settings)}
    (job,) = _jobs(connection, sa.insert(jobs).values(values).returning(jobs))
    for number, data in enumerate(files):
        connection.execute(sa.insert(job_files), {"job_id": job.id, "number": number, "data": data})
    return job


@needs("leader")
def job_file(database: Database, actor: Person, project_id: int, job_id: int, number: int) -> bytes:
    query = (
        sa.select(job_files.c.data).filter_by(job_id=job_id, number=number).join(jobs).filter_by(project_id=project_id)
    )
    with database.reading() as connection:
        data: bytes | None = connection.scalar(query)
    if data is None:
        raise NotFoundError(f"Job {job_id} has ended, and its files are gone.")
    return data


@needs("leader")
def current_job(database: Database, actor: Person, project_id: int, kind: Kind) -> Job | None:
    """The oldest open job of this kind, or else the latest. A job whose worker is dead is not shown as running."""
    with database.reading() as connection:
        return open_or_latest(connection, project_id, kind)


def open_or_latest(connection: sa.Connection, project_id: int, kind: Kind) -> Job | None:
    own = sa.select(jobs).filter_by(project_id=project_id, kind=kind).limit(1)
    found = _jobs(connection, own.where(_OPEN).order_by(jobs.c.id))
    return next(iter(found or _jobs(connection, own.order_by(jobs.c.id.desc()))), None)


@needs("leader")
def cancel_jobs(database: Database, actor: Person, project_id: int, kind: Kind) -> None:
    """Marks the open jobs of this kind as cancelled. A worker finds out at its next report."""
    with database.writing() as connection:
        own = sa.update(jobs).filter_by(project_id=project_id, kind=kind)
        connection.execute(own.where(_OPEN).values(state="cancelled"))
        _delete_files_of_ended_jobs(connection)


@needs("leader")
def list_jobs(database: Database, actor: Person, project_id: int) -> list[Job]:
    """The project's jobs, newest first."""
    with database.reading() as connection:
        return _jobs(connection, sa.select(jobs).filter_by(project_id=project_id).order_by(jobs.c.id.desc()))


@needs("leader")
def get_job(database: Database, actor: Person, project_id: int, job_id: int) -> Job:
    with database.reading() as connection:
        found = _jobs(connection, sa.select(jobs).filter_by(project_id=project_id, id=job_id))
    if not found:
        raise NotFoundError(f"This project has no job {job_id}.")
    return found[0]


@needs("leader")
def cancel_job(database: Database, actor: Person, project_id: int, job_id: int) -> Job:
    """Cancels the job, unless it has ended already."""
    with database.writing() as connection:
        own = sa.update(jobs).filter_by(project_id=project_id, id=job_id)
        connection.execute(own.where(_OPEN).values(state="cancelled"))
        _delete_files_of_ended_jobs(connection)
    return get_job(database, actor, project_id, job_id)


@needs("person")
def any_job_running(database: Database, actor: Person) -> bool:
    with database.reading() as connection:
        return bool(connection.scalar(sa.select(sa.exists().where(jobs.c.state == "running", ~_timed_out()))))


@needs("admin")
def count_unattended_jobs(database: Database, actor: Person) -> int:
    """How many jobs are open, in all projects, if no worker has reported recently."""
    recent = jobs.c.seen_at >= now() - HEARTBEAT_TIMEOUT
    has_live_worker = sa.exists().where(recent, jobs.c.attempt > 0).correlate(None)
    with database.reading() as connection:
        return connection.execute(sa.select(sa.func.count()).where(_OPEN, ~recent, ~has_live_worker)).scalar_one()


def claim_job(database: Database, kinds: Collection[Kind] = tuple(ATTEMPTS)) -> Job | None:
    """Claims the next job that is waiting or whose worker has died. Polling an empty queue takes no write lock."""
    is_waiting = (jobs.c.state == "waiting") & jobs.c.kind.in_(kinds)
    with database.reading() as connection:
        if not connection.scalar(sa.select(sa.exists().where(is_waiting | _timed_out()))):
            return None
    first = sa.select(jobs.c.id).where(is_waiting).order_by(jobs.c.kind.in_(PRIORITY_KINDS).desc(), jobs.c.id).limit(1)
    claim = sa.update(jobs).values(state="running", attempt=jobs.c.attempt + 1, claim=secrets.token_hex(8))
    with database.writing() as connection:
        _release(connection, _timed_out())
        claimed = _jobs(connection, claim.filter_by(id=connection.scalar(first)).values(seen_at=now()).returning(jobs))
    return next(iter(claimed), None)


def report_job(
    database: Database, job: Job, progress: JobProgress, state: State = "running", error: str | None = None
) -> bool:
    """Stores a worker's progress. Returns False, and stores nothing, if the job is no longer that worker's."""
    report = sa.update(jobs).where(_is_claimed(job)).values(progress=asdict(progress), state=state, error=error)
    with database.writing() as connection:
        is_stored = connection.execute(report.values(seen_at=now())).rowcount == 1
        if state != "running":
            _delete_files_of_ended_jobs(connection)
        return is_stored


def abandon_job(database: Database, job: Job) -> None:
    """Releases the job of a worker that is shutting down, so that nobody has to wait for the heartbeat timeout."""
    with database.writing() as connection:
        _release(connection, _is_claimed(job))


def has_claim(connection: sa.Connection, job: Job) -> bool:
    """Whether the job is still this worker's. False after a restore, or once another worker has claimed it.

    A cancelled job keeps its claim, so that its worker can clean up.
    """
    return bool(connection.scalar(sa.select(sa.exists().where(jobs.c.id == job.id, jobs.c.claim == job.claim))))


def end_claims(connection: sa.Connection) -> None:
    """Takes every job from its worker. A fine-tuning fails, and the other jobs wait to be started again."""
    _release(connection, jobs.c.state == "running")
    connection.execute(sa.update(jobs).values(claim=None))


def _is_claimed(job: Job) -> sa.ColumnElement[bool]:
    """The condition that the job is running under this worker's claim.

    The id and attempt number are not enough: after a restore, another worker's job can have the same ones.
    """
    return (jobs.c.id == job.id) & (jobs.c.claim == job.claim) & (jobs.c.state == "running")


def _timed_out() -> sa.ColumnElement[bool]:
    return (jobs.c.state == "running") & (jobs.c.seen_at < now() - HEARTBEAT_TIMEOUT)


def _release(connection: sa.Connection, which: sa.ColumnElement[bool]) -> None:
    for row in connection.execute(sa.select(jobs).where(which)).all():
        connection.execute(sa.update(jobs).where(jobs.c.id == row.id, which).values(_without_worker(row)))
        _delete_files_of_ended_jobs(connection)


def _delete_files_of_ended_jobs(connection: sa.Connection) -> None:
    connection.execute(sa.delete(job_files).where(job_files.c.job_id.not_in(sa.select(jobs.c.id).where(_OPEN))))


def _without_worker(row: Row) -> dict[str, Any]:
    if row.attempt < ATTEMPTS[row.kind]:
        return {"state": "waiting"}
    return {"state": "failed", "error": WORKER_STOPPED}


def _jobs(connection: sa.Connection, statement: sa.Executable) -> list[Job]:
    found = []
    for row in connection.execute(statement):
        values = {**row._asdict(), "progress": JobProgress(**row.progress)}
        if row.state == "running" and row.seen_at < now() - HEARTBEAT_TIMEOUT:
            values |= _without_worker(row)
        found.append(Job(**values))
    return found
