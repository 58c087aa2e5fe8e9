"""Fine-tuning: teach the model from a project's corrections, compare, and choose which version proposes."""

from collections.abc import Sequence
from html import escape

import streamlit as st

from segformer.annotations.jobs import Job, current_job
from segformer.annotations.library.other_methods import prediction_names
from segformer.annotations.library.projects import Project
from segformer.annotations.model_versions import Version, activated_versions, list_versions
from segformer.corpus.counting import counted
from segformer.corpus.errors import UserError
from segformer.corpus.values.language import language_name
from segformer.jobs.finetuning import DEFAULT_SOURCE, Source, essays_by_source, request_finetuning, teacher_cost
from segformer.jobs.proposals import method_of
from segformer.jobs.queue import roll_back
from segformer.model.methods.registry import everyday_methods, methods
from segformer.model.training.finetuning.dataset import FEWEST
from segformer.model.training.finetuning.report import Point
from segformer.model.training.finetuning.teacher import TEACHER_ESSAYS, Teacher
from segformer.webapp.parts import panels
from segformer.webapp.parts.component import ASSETS
from segformer.webapp.parts.job_status import REFRESH_SECONDS, followed_job, job_bar, show_proposal_progress
from segformer.webapp.parts.remote_methods import tell_where_text_goes
from segformer.webapp.parts.widgets import plain, project_header
from segformer.webapp.screens.methods.finetuning_view import show_curves
from segformer.webapp.screens.methods.model_versions import show_result, show_versions
from segformer.webapp.visitor import Visitor

_SOURCES = {"finished": "Each essay's gold, else its finished work", "gold": "Gold only"}


def show(visitor: Visitor) -> None:
    panels.load_styles()
    st.html(ASSETS / "report.css")
    st.html(ASSETS / "models.css")
    project = project_header(visitor, "Fine-tuning", "Teach the model from your corrections, so that fewer are needed.")
    own = (visitor.database, visitor.person, project.id)
    job, activated, versions = current_job(*own, "finetune"), activated_versions(*own), list_versions(*own)
    left, right = st.columns(2)
    with left.container(border=True, height="stretch", key="teach"):
        _teach(visitor, project, is_busy=bool(job and job.is_open))
    with right.container(border=True, height="stretch", key="in-use"):
        _in_use(visitor, project, activated)
    with st.container():
        show_proposal_progress(visitor, project)
    if job and job.is_open:
        _follow(visitor, project)
    else:
        _why_none(job, versions)
        show_result(visitor, project, versions, activated)
    show_versions(visitor, project, versions, activated)


def _teach(visitor: Visitor, project: Project, *, is_busy: bool) -> None:
    available = essays_by_source(visitor.database, visitor.person, project.id)
    tile = st.empty()
    with st.container(horizontal=True):
        button = st.empty()
        with st.popover("Options", icon=":material/tune:", disabled=is_busy):
            source = st.radio(
                "Learn from",
                available,
                index=list(available).index(DEFAULT_SOURCE),
                format_func=_SOURCES.__getitem__,
                captions=[counted(len(essays), "essay") for essays in available.values()],
            )
            adapter = st.checkbox("Also train the encoder")
            st.caption("That takes far longer, unless the server has a GPU.")
            teacher = _choose_teacher(visitor, project)
    essays = available[source]
    advice = f"The model learns from {len(essays.learning):,}, and is tested on the other {len(essays.testing):,}."
    if not essays.is_enough:
        advice = (
            f"Finish a few in the editor first. It takes {FEWEST} to learn from, and one in five is kept for the test."
        )
    elif not essays.testing:
        advice = "None of them is held out for testing yet, so nothing will show whether the new model is better."
    title = counted(len(essays), "essay with gold", "essays with gold") if source == "gold" else None
    tile.html(_tile("To learn from", title or counted(len(essays), "finished essay"), f"{advice} {essays.note}"))
    is_off = is_busy or not essays.is_enough
    if teacher and not is_off:
        is_off = not _announce(visitor, project, source, teacher)
    if button.button("Fine-tune", type="primary", icon=":material/school:", disabled=is_off):
        request_finetuning(visitor.database, visitor.person, project.id, source, adapter=adapter, teacher=teacher)
        st.rerun()


def _choose_teacher(visitor: Visitor, project: Project) -> Teacher | None:
    """Any method but SegFormer itself, and any whose predictions are stored."""
    titles = {name: each.title for name, each in everyday_methods().items() if not each.uses_model}
    titles |= {name: name for name in prediction_names(visitor.database, visitor.person, project.id)}
    name = st.selectbox(
        "Teacher",
        [None, *titles],
        format_func=lambda name: titles.get(name, "None"),
        help="The model also learns from this method’s proposals, on essays that nobody has finished.",
    )
    if name is None:
        return None
    return Teacher.named(name, st.number_input("The most essays that it labels", 1, value=TEACHER_ESSAYS, step=50))


def _announce(visitor: Visitor, project: Project, source: Source, teacher: Teacher) -> bool:
    """Says what the teacher will do and cost. False if it cannot teach."""
    try:
        cost = teacher_cost(visitor.database, visitor.person, project.id, source, teacher)
    except UserError as error:
        st.warning(plain(str(error)), icon=":material/warning:")
        return False
    title, most = teacher.method.title if teacher.method else teacher.name, counted(teacher.most, "unfinished essay")
    st.caption(plain(f"It also learns from the proposals of “{title}” on up to {most}. {cost or ''}"))
    tell_where_text_goes(filter(None, [teacher.method]))
    return True


def _in_use(visitor: Visitor, project: Project, activated: Sequence[Version]) -> None:
    if not any(each.uses_model and name == method_of(project) for name, each in methods().items()):
        st.caption("The project’s set-up gives its essays no proposals by this model. It still suggests in the editor.")
    if not activated:
        st.html(_tile("In use", "The shipped model", "It has learned from published texts, not from you."))
        return
    version, *earlier = activated
    languages = ", ".join(map(language_name, version.languages))
    st.html(
        _tile("In use", f"Version {version.number}", f"It proposes for essays in {languages} that nobody has begun.")
    )
    previous = f"version {earlier[0].number}" if earlier else "the shipped model"
    if st.button(f"Roll back to {previous}", icon=":material/undo:"):
        roll_back(visitor.database, visitor.person, project.id, version.number)
        st.rerun()


@st.fragment(run_every=REFRESH_SECONDS)
def _follow(visitor: Visitor, project: Project) -> None:
    job = followed_job(visitor, project, "finetune")
    with st.container(border=True, key="training"):
        job_bar(visitor, job, f"{job.progress.activity or 'Starting'}…")
        st.caption("You can close this page or go on editing. The model in use stays until you choose the new one.")
        if job.progress.curve:
            show_curves([Point(**point) for point in job.progress.curve], "live")


def _why_none(job: Job | None, versions: Sequence[Version]) -> None:
    """Says that the last fine-tuning failed or was cancelled, unless there is a newer version."""
    if job is None or (versions and versions[0].created_at > job.created_at):
        return
    if job.state == "failed":
        st.error(plain(f"The last fine-tuning failed, and changed nothing. {job.error}"), icon=":material/error:")
    elif job.state == "cancelled":
        st.info("The last fine-tuning was cancelled, and changed nothing.", icon=":material/info:")


def _tile(label: str, title: str, text: str) -> str:
    return f'<div class="sf-tile"><small>{label}</small><h2>{escape(title)}</h2><p>{escape(text)}</p></div>'
