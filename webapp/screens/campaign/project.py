"""Setting up a campaign, in the order in which a leader does it."""

from html import escape

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from segformer.annotations.campaign.assignments import list_progress, preview_assignment
from segformer.annotations.campaign.members import list_members
from segformer.annotations.library.essays import list_essays
from segformer.annotations.library.projects import MAX_ANNOTATORS, Project, create_project, delete_project
from segformer.corpus.counting import counted
from segformer.webapp.parts.component import mount
from segformer.webapp.parts.saved_fields import show_unsaved
from segformer.webapp.parts.team_widgets import succeeds
from segformer.webapp.parts.widgets import choose_project, plain, project_header
from segformer.webapp.screen import link_to
from segformer.webapp.screens.campaign.assignment import show_assignment
from segformer.webapp.screens.campaign.labels import show_labels
from segformer.webapp.screens.campaign.proposal_defaults import show_proposal_defaults
from segformer.webapp.screens.campaign.queue_order import show_second_method
from segformer.webapp.screens.campaign.settings import field_name, saved
from segformer.webapp.screens.campaign.team import show_team
from segformer.webapp.visitor import Visitor

_ORDERS = {"in_order": "In order", "least_certain": "Least certain first", "disagreement": "Methods disagree"}


def show(visitor: Visitor) -> None:
    project = project_header(visitor, "Set up the campaign", "Every change is saved at once, and can be changed later.")
    acting = (visitor.database, visitor.person, project.id)
    members, progress, plan = list_members(*acting), list_progress(*acting), preview_assignment(*acting)
    essay_count = list_essays(*acting, limit=0).total

    with _step(1, "Essays", "A project holds the essays, their rules and their team.", done=essay_count > 0):
        _essays(visitor, project, essay_count)
    with _step(2, "Team", "Annotators never see one another's work. Validators make the gold.", bool(members)):
        show_team(visitor, project, members)
    with _step(3, "Proposals", "What new essays start from. Imported boundaries stay as they are.", bool(progress)):
        show_proposal_defaults(visitor, project)
    with _step(4, "Rules", "Annotators see the guidelines in the editor.", bool(progress)):
        _rules(visitor, project)
    with _step(5, "Labels", "Optional. Annotators see them in the editor, with what they are for.", bool(progress)):
        show_labels(visitor, project)
    assigned = bool(progress) and not plan.annotations and not plan.validations
    with _step(6, "Assignment", "The load and the pairs of annotators come out even.", assigned):
        show_assignment(visitor, project, members, plan, progress)


def _step(number: int, title: str, lead: str, done: bool) -> DeltaGenerator:
    """Shows the step's heading, and returns the place for its content."""
    heading, content = st.container(key=f"step-{number}").columns([1, 3], gap="large")
    badge = f'<span class="{"done" * done}">{number}</span>'
    heading.html(f'<div class="sf-step">{badge}<h2>{escape(title)}</h2><p>{escape(lead)}</p></div>')
    return content


def _essays(visitor: Visitor, project: Project, essay_count: int) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.text_input("Project name", **saved(visitor, project, "name"))
        if visitor.may("admin"):
            if st.button("New project", icon=":material/add:"):
                _new_project_dialog(visitor)
            if st.button("Delete", icon=":material/delete:", type="tertiary"):
                _deletion_dialog(visitor, project, essay_count)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"It has **{counted(essay_count, 'essay')}**.", width="content")
        link_to("import", "Import essays", icon="upload", project=project.id)
    show_unsaved(field_name(project, "name"))


def _rules(visitor: Visitor, project: Project) -> None:
    count, blind, order = st.columns([3, 3, 6], gap="medium")
    count.number_input(
        "Annotators for each essay",
        1,
        MAX_ANNOTATORS,
        **saved(visitor, project, "annotators_per_essay"),
    )
    blind.slider(
        "Blind essays",
        0,
        100,
        step=5,
        format="%d%%",
        help="These are annotated without the model's proposal, which shows how far proposals sway people.",
        **saved(
            visitor,
            project,
            "blind_share",
            shown=lambda share: round(share * 100),
            stored=lambda percent: percent / 100,
        ),
    )
    order.segmented_control(
        "Each person's queue",
        _ORDERS,
        format_func=_ORDERS.__getitem__,
        required=True,
        **saved(visitor, project, "queue_order"),
    )
    if project.queue_order == "disagreement":
        show_second_method(visitor, project)
    st.text_area(
        "Guidelines",
        height=130,
        placeholder="What counts as a change of topic here? How short may a segment be?",
        **saved(visitor, project, "guidelines"),
    )
    # Saving labels drops empty lines, so they are not saved at a pause in typing, which would remove a new line.
    typed = [field_name(project, setting) for setting in ("guidelines", "labels")]
    mount("keep_typed.js", key="keep-typed", pause=typed[:1], leaving=typed)
    show_unsaved(field_name(project, "guidelines"))


@st.dialog("New project")
def _new_project_dialog(visitor: Visitor) -> None:
    with st.form("new-project", border=False):
        name = st.text_input("Name")
        asked = st.form_submit_button("Create it", type="primary")
    if asked and succeeds(lambda: choose_project(create_project(visitor.database, visitor.person, name))):
        st.rerun()


@st.dialog("Delete this project?")
def _deletion_dialog(visitor: Visitor, project: Project, essay_count: int) -> None:
    lost = f"{counted(essay_count, 'essay')} and everybody's work"
    st.markdown(f"“{plain(project.name)}” will be deleted with its {lost}. This cannot be undone.")
    with st.form("delete-project", border=False):
        typed = st.text_input("Type its name to confirm")
        asked = st.form_submit_button("Delete for good", type="primary")
    if asked and typed.strip() != project.name:
        st.error("That is not its name.")
    elif asked and succeeds(lambda: delete_project(visitor.database, visitor.person, project.id)):
        st.query_params.clear()
        st.rerun()
