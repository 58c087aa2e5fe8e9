"""Starting, following and cancelling a project's work in the background."""

from datetime import datetime
from typing import Annotated, Any, Literal

import anyio
from fastapi import Query, Request, Response
from pydantic import Field

from segformer.annotations import jobs
from segformer.annotations.errors import ConflictError
from segformer.annotations.jobs import Kind, State
from segformer.jobs.finetuning import DEFAULT_SOURCE, Source, essays_by_source, request_finetuning
from segformer.jobs.methods.disagreement import request_other_proposals
from segformer.jobs.queue import request_proposals
from segformer.model.training.finetuning.dataset import FEWEST
from segformer.webapp.api.authentication import Caller, router_for
from segformer.webapp.api.shapes import Answer, Body, Id, Page, Paging, Parameters
from segformer.webapp.api.thread_pools import quick_pool
from segformer.webapp.visitor import Visitor

router = router_for("Jobs", "/projects/{project_id}/jobs")

_POLL_SECONDS = 0.5


class Progress(Answer):
    activity: str = Field(examples=["Proposing boundaries"])
    done: int
    total: int
    """0 while the total is unknown."""


class Job(Answer):
    id: int = Field(examples=[1])
    project_id: int = Field(examples=[1])
    kind: Kind
    settings: dict[str, Any]
    state: State
    progress: Progress
    error: str | None
    """Why the job failed."""
    created_at: datetime


class JobPage(Page[Job]):
    pass


class JobFilter(Paging):
    kind: Kind | None = None
    state: State | None = None


class WaitOptions(Parameters):
    wait: int = Field(0, ge=0, le=50)
    """Wait up to this many seconds for the job to end before answering."""


class ProposeJob(Body):
    """Gives a proposal to each essay that has none."""

    kind: Literal["propose"]
    renew: bool = False
    """Also replace another model's proposal on essays that nobody has started."""
    method: str | None = None
    """Store this method's proposals for comparing, as with `versus` in the list of essays. Nobody starts from them."""


class FinetuneJob(Body):
    """Adds a version of the project's model, which a leader can then activate on the page Fine-tuning."""

    kind: Literal["finetune"]
    source: Source | None = None
    """By default `finished`: each essay's gold, else its latest finished annotation. `gold` takes gold alone."""
    adapter: bool = False
    """Also train the encoder's adapter, which takes longer."""


@router.get("", summary="List jobs")
@quick_pool
def list_jobs(caller: Caller, request: Request, project_id: Id, asked: Annotated[JobFilter, Query()]) -> JobPage:
    """Lists the project's jobs, newest first. Only for its leaders."""
    known = jobs.list_jobs(caller.database, caller.person, project_id)
    found = [job for job in known if asked.kind in (None, job.kind) and asked.state in (None, job.state)]
    return JobPage.of(request, asked, found)


@router.post("", summary="Start proposing or fine-tuning", status_code=202)
@quick_pool
def start_job(
    caller: Caller,
    request: Request,
    response: Response,
    project_id: Id,
    asked: Annotated[ProposeJob | FinetuneJob, Field(discriminator="kind", examples=[{"kind": "propose"}])],
) -> Job:
    """For the project's leaders. A project has one fine-tuning at a time."""
    if isinstance(asked, ProposeJob) and asked.method:
        job = request_other_proposals(caller.database, caller.person, project_id, asked.method)
    elif isinstance(asked, ProposeJob):
        job = request_proposals(caller.database, caller.person, project_id, renew=asked.renew)
    else:
        job = _finetune(caller, project_id, asked)
    response.headers["Location"] = f"{request.url.path}/{job.id}"
    return Job.model_validate(job)


@router.get("/{job_id}", summary="Follow a job")
async def get_job(caller: Caller, project_id: Id, job_id: Id, asked: Annotated[WaitOptions, Query()]) -> Job:
    """For the project's leaders. A job has ended when its state is `done`, `failed` or `cancelled`."""
    deadline = anyio.current_time() + asked.wait
    while True:
        job = await quick_pool(jobs.get_job)(caller.database, caller.person, project_id, job_id)
        if not job.is_open or anyio.current_time() >= deadline:
            return Job.model_validate(job)
        await anyio.sleep(_POLL_SECONDS)


@router.post("/{job_id}/cancel", summary="Cancel a job")
@quick_pool
def cancel_job(caller: Caller, project_id: Id, job_id: Id) -> Job:
    """For the project's leaders. The proposals made so far are kept. A job that has already ended is not changed."""
    return Job.model_validate(jobs.cancel_job(caller.database, caller.person, project_id, job_id))


def _finetune(caller: Visitor, project_id: int, asked: FinetuneJob) -> jobs.Job:
    if (other := jobs.current_job(caller.database, caller.person, project_id, "finetune")) and other.is_open:
        raise ConflictError(f"This project is being fine-tuned already: wait for job {other.id}, or cancel it.")
    available = essays_by_source(caller.database, caller.person, project_id)
    source = asked.source or DEFAULT_SOURCE
    if not available[source].is_enough:
        count = len(available[source].learning)
        lack = f"Fine-tuning needs {FEWEST} {source} essays to learn from, and this project has {count}."
        raise ConflictError(f"{lack} {available[source].note}".strip())
    return request_finetuning(caller.database, caller.person, project_id, source, adapter=asked.adapter)
