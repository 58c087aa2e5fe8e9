"""An evaluation in the background. Its report is stored with the job, so it is still there after a reload."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from pydantic import TypeAdapter

from segformer.annotations.identity.people import Person
from segformer.annotations.jobs import Job
from segformer.annotations.storage.database import Database
from segformer.jobs.methods.contenders import Contender, contender_named
from segformer.jobs.methods.evaluation import evaluate_project
from segformer.jobs.methods.report import Report
from segformer.jobs.queue import submit
from segformer.model.segmenting.options import Options
from segformer.model.segmenting.progress import Progress

_REPORT = TypeAdapter(Report)


def request_evaluation(
    database: Database, actor: Person, project_id: int, contenders: Sequence[Contender], *, unvalidated: bool = False
) -> Job:
    """Has a worker call `run_evaluation`. The contenders are those that `contender_named` gave this actor."""
    chosen = [{"name": each.name, "options": asdict(each.options)} for each in contenders]
    return submit(database, actor, project_id, "evaluate", {"segmenters": chosen, "unvalidated": unvalidated})


def run_evaluation(database: Database, actor: Person, job: Job, progress: Progress) -> dict[str, Any]:
    """The report, as JSON for `report_of`."""
    own = database, actor, job.project_id
    contenders = [
        contender_named(*own, each["name"], Options(**each["options"])) for each in job.settings["segmenters"]
    ]
    report = evaluate_project(*own, contenders, progress, unvalidated=job.settings["unvalidated"])
    return dict(_REPORT.dump_python(report, mode="json"))


def report_of(job: Job) -> Report:
    """The report that a finished evaluation job stored."""
    return _REPORT.validate_python(job.progress.reports[0])
