"""Evaluation: segmenters against the gold, or by the judgement of experts."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count

import streamlit as st

from segformer.annotations.campaign.judgements import Round, delete_round, judgeable_essays, list_rounds, round_results
from segformer.annotations.campaign.overview import overview
from segformer.annotations.jobs import Job, current_job, list_jobs
from segformer.annotations.library.projects import Project
from segformer.corpus.counting import counted
from segformer.jobs.methods.evaluation import essays_to_score, evaluate_project
from segformer.jobs.methods.evaluation_job import report_of, request_evaluation
from segformer.jobs.methods.judging import essays_by_judge, judging_report, start_round
from segformer.jobs.methods.report import Report
from segformer.model.segmenting.progress import Progress
from segformer.webapp.parts import panels
from segformer.webapp.parts.job_status import REFRESH_SECONDS, followed_job, job_bar
from segformer.webapp.parts.widgets import empty_state, plain, project_header
from segformer.webapp.screen import link_to
from segformer.webapp.screens.methods.breakdown_view import show_breakdown
from segformer.webapp.screens.methods.contender_menu import choose_contenders, tell_costs
from segformer.webapp.screens.methods.report_view import show_report
from segformer.webapp.visitor import Visitor

_WAYS = {"gold": "Against gold", "judgement": "By judgement"}


def show(visitor: Visitor) -> None:
    panels.load_styles()
    project = project_header(visitor, "Evaluation", "Which segmenter does best on this project’s essays?")
    stages = overview(visitor.database, visitor.person, project.id).stages
    if not stages:
        empty_state("No essays yet", "Import essays into this project first.")
        return
    st.session_state.setdefault("way", "judgement" if st.query_params.get("by") == "judgement" else "gold")
    way = st.segmented_control(
        "Way", _WAYS, format_func=_WAYS.__getitem__, required=True, key="way", label_visibility="collapsed"
    )
    st.query_params["by"] = way or "gold"
    if way == "judgement":
        _by_judgement(visitor, project)
    else:
        _against_gold(visitor, project, sum(stage == "gold" for stage in stages.values()))


def _against_gold(visitor: Visitor, project: Project, gold: int) -> None:
    own, kept = (visitor.database, visitor.person, project.id), f"evaluation-{project.id}"
    job = current_job(*own, "evaluate")
    is_running = bool(job and job.is_open)
    with st.container(border=True):
        contenders = choose_contenders(visitor, project, at_least=1)
        with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
            started = st.button("Evaluate", type="primary", disabled=not contenders or is_running)
            unvalidated = st.checkbox(
                f"Where there is no gold, use the latest finished annotation :gray[({gold:,} have gold)]",
                value=not gold,
            )
        tell_costs(visitor, project, contenders, essays_to_score(*own, unvalidated=unvalidated))
        if started and visitor.database.is_in_memory:  # The demo has no worker.
            with _progress_bar() as progress:
                st.session_state[kept] = evaluate_project(*own, contenders, progress, unvalidated=unvalidated)
        elif started:
            request_evaluation(*own, contenders, unvalidated=unvalidated)
            st.rerun()
        if is_running:
            _follow(visitor, project)
    if not is_running and (report := _stored_report(visitor, job) if job else st.session_state.get(kept)):
        show_report(report, "evaluation-against-gold", charted=("pk", "f1"))
        show_breakdown(visitor, project, report)


@st.fragment(run_every=REFRESH_SECONDS)
def _follow(visitor: Visitor, project: Project) -> None:
    job = followed_job(visitor, project, "evaluate")
    job_bar(visitor, job, f"{job.progress.activity or 'Reading the essays'}…")
    st.caption("You can leave this page: the evaluation goes on, and its report is kept.")


def _stored_report(visitor: Visitor, latest: Job) -> Report | None:
    """The last one that was finished. Says so if a later evaluation failed."""
    job: Job | None = latest
    if latest.state != "done":
        st.warning(plain(latest.error or "The evaluation was cancelled."))
        jobs = list_jobs(visitor.database, visitor.person, latest.project_id)
        job = next((each for each in jobs if each.kind == "evaluate" and each.state == "done"), None)
    if job is None:
        return None
    st.caption(f"This report was made on {job.created_at:%Y-%m-%d, %H:%M} UTC. Evaluate again to include later work.")
    return report_of(job)


def _by_judgement(visitor: Visitor, project: Project) -> None:
    rounds = list_rounds(visitor.database, visitor.person, project.id)
    with st.expander("Start a round of judging", expanded=not rounds, key=f"new-round-{len(rounds)}"):
        taken = {each.name for each in rounds}
        free = next(name for number in count(len(rounds) + 1) if (name := f"Round {number}") not in taken)
        _new_round(visitor, project, free)
    if not rounds:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        chosen = st.selectbox(
            "Round", rounds, format_func=lambda each: each.name, width=320, label_visibility="collapsed"
        )
        link_to("judging", "Judge this round", icon="gavel", round=chosen.id)
        st.space("stretch")
        _delete_button(visitor, project, chosen)
    results = round_results(visitor.database, visitor.person, project.id, chosen.id)
    report = judging_report(project.name, chosen.name, results)
    if report is None:
        empty_state("Nobody has finished an essay yet", "Every member of the project finds the round under Judging.")
        return
    finished = (f"{judge} has finished {done:,}" for judge, done in sorted(essays_by_judge(results).items()))
    st.caption(plain(f"Of {counted(results.essay_count, 'essay')}, {', '.join(finished)}."))
    show_report(report, "evaluation-by-judgement", charted=("validated_precision", "validated_recall"))


def _new_round(visitor: Visitor, project: Project, suggested_name: str) -> None:
    st.caption(
        "This needs no gold. The project’s members rate the boundaries of two or more segmenters as right, near or "
        "wrong, without knowing whose they are, and mark those that were missed."
    )
    eligible, blind = judgeable_essays(visitor.database, visitor.person, project.id)
    essay_count = len(eligible)
    if blind or not eligible:
        left_out = f" {counted(blind, 'blind essay')} cannot, until there is gold." if blind else ""
        st.info(f"{counted(essay_count, 'essay')} can be judged.{left_out}")
    if not eligible:
        return
    contenders = choose_contenders(visitor, project, at_least=2)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input("Name, which the judges see", suggested_name, width=320)
        size = st.number_input("Essays, drawn at random", 1, essay_count, min(essay_count, 20), width=200)
        started = st.button("Start the round", type="primary", disabled=len(contenders) < 2)
    tell_costs(visitor, project, contenders, list(eligible)[:size])
    if started:
        with _progress_bar() as progress:
            start_round(visitor.database, visitor.person, project.id, name, contenders, size, progress)
        st.rerun()


def _delete_button(visitor: Visitor, project: Project, chosen: Round) -> None:
    with st.popover("Delete", icon=":material/delete:", key=f"delete-round-{chosen.id}"):
        st.write(plain(f"Every judgement in {chosen.name} will be lost."))
        if st.button("Delete the round", type="primary"):
            delete_round(visitor.database, visitor.person, project.id, chosen.id)
            st.rerun()


@contextmanager
def _progress_bar() -> Iterator[Progress]:
    bar = st.progress(0, "Reading the essays")

    def report(activity: str, done: int, total: int) -> None:
        bar.progress(min(done / total, 1.0) if total else 0, plain(activity))

    try:
        yield report
    finally:
        bar.empty()
