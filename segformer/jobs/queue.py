"""Submits background jobs. A job waits in the database until a worker claims it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from segformer.annotations.identity.people import Person
from segformer.annotations.jobs import Job, Kind, add_job
from segformer.annotations.model_versions import activate_version, retire_version
from segformer.annotations.storage.database import Database
from segformer.corpus.errors import UserError


def submit(
    database: Database,
    actor: Person,
    project_id: int,
    kind: Kind,
    settings: Mapping[str, Any],
    files: Sequence[bytes] = (),
) -> Job:
    """Returns at once. Follow the job with `segformer.annotations.jobs.current_job`."""
    if database.is_in_memory:
        raise UserError("Work in the background needs a database that is kept, and this one is in memory.")
    return add_job(database, actor, project_id, kind, settings, files)


def request_proposals(
    database: Database, actor: Person, project_id: int, *, renew: bool = False, essay_ids: Iterable[int] | None = None
) -> Job:
    """Has a worker run `segformer.jobs.proposals.propose_for_project`."""
    chosen = {} if essay_ids is None else {"essay_ids": sorted(essay_ids)}
    return submit(database, actor, project_id, "propose", {"renew": renew, **chosen})


def use_version(database: Database, actor: Person, project_id: int, number: int | None) -> None:
    """Activates a version, or with None the shipped models, and asks for new proposals."""
    activate_version(database, actor, project_id, number)
    request_proposals(database, actor, project_id, renew=True)


def roll_back(database: Database, actor: Person, project_id: int, number: int) -> None:
    """Goes back to what was in use before version `number`, and asks for new proposals."""
    retire_version(database, actor, project_id, number)
    request_proposals(database, actor, project_id, renew=True)
