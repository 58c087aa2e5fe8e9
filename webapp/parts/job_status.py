"""How far a background job has got, for the pages that start one."""

from datetime import UTC, datetime, timedelta

import streamlit as st

from segformer.annotations.jobs import Job, Kind, any_job_running, cancel_jobs, current_job
from segformer.annotations.library.projects import Project
from segformer.corpus.counting import counted
from segformer.jobs.proposals import PROPOSING
from segformer.jobs.queue import submit
from segformer.webapp.parts.widgets import plain
from segformer.webapp.visitor import Visitor

REFRESH_SECONDS = 1
_WORKER_EXPECTED_WITHIN = timedelta(seconds=15)
_WORK = {
    "propose": "Proposing boundaries",
    "finetune": "Fine-tuning",
    "import": "The import",
    "delete": "Deleting",
    "evaluate": "The evaluation",
    "embed_one": "Comparing",
    "embed_all": "Comparing",
}
_SUCCESS_SHOWN_FOR = timedelta(minutes=1)


def show_proposal_progress(visitor: Visitor, project: Project) -> None:
    """A bar that refreshes itself while proposals are being made, and then how that ended."""
    job = current_job(visitor.database, visitor.person, project.id, "propose")
    if job is None or (project.proposal_defaults.start == "empty" and "method" not in job.settings):
        return
    if job.is_open:
        _follow_proposals(visitor, project)
    elif job.state != "done":
        with st.container(horizontal=True, vertical_alignment="center"):
            st.warning(plain(f"Some essays may still lack a new proposal. {job.error or 'The job was cancelled.'}"))
            if st.button("Go on proposing", icon=":material/play_arrow:"):
                submit(visitor.database, visitor.person, project.id, "propose", job.settings)
                st.rerun()
    elif job.progress.total and datetime.now(UTC) - job.seen_at < _SUCCESS_SHOWN_FOR:
        st.success(f"New proposals are ready for {counted(job.progress.total, 'essay')}.", icon=":material/check:")


def is_proposing(visitor: Visitor, project: Project) -> bool:
    job = current_job(visitor.database, visitor.person, project.id, "propose")
    return job is not None and job.is_open


def followed_job(visitor: Visitor, project: Project, kind: Kind) -> Job:
    """The open job, for a fragment that shows its progress. Reruns the whole page once the job has ended."""
    job = current_job(visitor.database, visitor.person, project.id, kind)
    if job is None or not job.is_open:
        st.rerun()
    return job


def job_bar(visitor: Visitor, job: Job, text: str) -> None:
    """A progress bar with a Cancel button. `text` says what the job is doing while it runs."""
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        progress_bar(visitor, job, text)
        if st.button("Cancel", key=f"cancel-{job.kind}", icon=":material/close:"):
            cancel_jobs(visitor.database, visitor.person, job.project_id, job.kind)
            st.rerun()


def progress_bar(visitor: Visitor, job: Job, text: str) -> None:
    share = min(1.0, job.progress.done / job.progress.total) if job.progress.total else 0.0
    st.progress(share, plain(text if job.state == "running" else _why_waiting(visitor, job)))


@st.fragment(run_every=REFRESH_SECONDS)
def _follow_proposals(visitor: Visitor, project: Project) -> None:
    job = followed_job(visitor, project, "propose")
    now = job.progress
    count = f": {now.done:,} of {counted(now.total, 'essay')}" if now.activity == PROPOSING else "…"
    job_bar(visitor, job, f"{now.activity or 'Starting'}{count}")


def _why_waiting(visitor: Visitor, job: Job) -> str:
    work = _WORK[job.kind]
    if any_job_running(visitor.database, visitor.person):
        return f"{work} waits for another job to end…"
    if datetime.now(UTC) - job.seen_at > _WORKER_EXPECTED_WITHIN:
        return f"{work} waits for a worker. Start one on the server with “segformer worker”."
    return "Starting…"
