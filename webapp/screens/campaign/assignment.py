"""The part of a campaign's set-up where essays are assigned and reassigned."""

from collections.abc import Sequence
from html import escape

import streamlit as st

from segformer.annotations.campaign.assignments import Plan, Progress, assign_essays, reassign, withdraw_unopened
from segformer.annotations.campaign.members import Member
from segformer.annotations.editor.proposals import essays_lacking_proposal
from segformer.annotations.library.projects import Project
from segformer.corpus.counting import counted
from segformer.jobs.queue import request_proposals
from segformer.webapp.parts.team_widgets import attempt, meter, succeeds, tag
from segformer.webapp.parts.widgets import plain
from segformer.webapp.visitor import Visitor


def show_assignment(
    visitor: Visitor, project: Project, members: Sequence[Member], plan: Plan, progress: Sequence[Progress]
) -> None:
    acting = (visitor.database, visitor.person, project.id)
    has_work = bool(plan.annotations or plan.validations)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            "Assign the essays",
            type="primary",
            icon=":material/assignment_ind:",
            disabled=not has_work,
            on_click=attempt,
            args=(_assign, visitor, project),
        )
        if has_work:
            work = f"{counted(plan.annotations, 'annotation')} and {counted(plan.validations, 'validation')}"
            blind = f", with {counted(plan.blind_essays, 'blind essay')}" if project.blind_share else ""
            st.markdown(f"{work} to give out{blind}.")
        else:
            st.markdown("There is nothing more to give out." if progress else "Add essays and annotators first.")
        if progress:
            with st.popover("Start over", type="tertiary"):
                st.markdown("Takes back the essays that nobody has opened, to give them out under new rules or people.")
                st.button("Take back unopened essays", on_click=attempt, args=(withdraw_unopened, *acting))
    if members and plan.short_of_annotators:
        wanted = counted(project.annotators_per_essay, "annotator")
        st.warning(
            f"The team is too small to give {counted(plan.short_of_annotators, 'essay')} {wanted} each. "
            "A validator cannot make gold from fewer: add people, or lower the number under Rules."
        )
    if plan.blind_lacking:
        st.warning(
            f"The blind share falls short by {counted(plan.blind_lacking, 'essay')}. An essay cannot become blind once "
            "it is assigned, annotated or in a round of judging, or somebody has seen its proposal."
        )
    if members and plan.without_validator:
        st.info(f"No validator is free for {counted(plan.without_validator, 'essay')}. Add one, or a leader validates.")
    if progress:
        with st.container(key="rows-progress", gap=None):
            for each in progress:
                _progress_row(visitor, project, members, each)


def _assign(visitor: Visitor, project: Project) -> None:
    """Assigns the essays and requests proposals, so that annotators start alike and queues can sort by uncertainty."""
    acting = (visitor.database, visitor.person, project.id)
    assign_essays(*acting)
    if essays_lacking_proposal(*acting):
        request_proposals(*acting)


def _progress_row(visitor: Visitor, project: Project, members: Sequence[Member], progress: Progress) -> None:
    facts = [counted(progress.sentences, "sentence")]
    facts += [f"{progress.blind:,} blind"] * bool(progress.blind)
    facts += [f"{counted(round(progress.seconds / 60), 'minute')} of work"] * (progress.seconds > 30)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.html(
            f'<div class="sf-named"><b>{escape(progress.person.name)}</b>{tag(progress.role)}'
            f"<small>{' · '.join(facts)}</small></div>"
        )
        st.html(
            f'<span class="sf-aside">{progress.finished:,} of {progress.assigned:,} finished'
            f"{meter(progress.finished, progress.assigned)}</span>",
            width=190,
        )
        done = progress.finished == progress.assigned
        if st.button("Reassign", type="tertiary", key=f"reassign-{progress.role}-{progress.person.id}", disabled=done):
            _reassign_dialog(visitor, project, members, progress)


@st.dialog("Reassign essays")
def _reassign_dialog(visitor: Visitor, project: Project, members: Sequence[Member], progress: Progress) -> None:
    person, role, unfinished = progress.person, progress.role, progress.assigned - progress.finished
    others = [each.account for each in members if role in each.roles and each.account.person != person]
    takers = {0: f"The other {role}s, evenly"} | {
        account.person.id: account.person.name for account in others if account.status != "disabled"
    }
    st.markdown(f"{plain(person.name)} has {counted(unfinished, 'unfinished essay')}. Those not yet begun move first.")
    limit = st.number_input("How many", 1, unfinished, unfinished)
    to = st.selectbox("To", takers, format_func=takers.__getitem__)

    def move() -> None:
        moved = reassign(visitor.database, visitor.person, project.id, person.id, role, to=to or None, limit=limit)
        stayed = f" {limit - moved:,} stayed: nobody can be on an essay twice." if moved < limit else ""
        st.toast(f"{counted(moved, 'essay')} moved.{stayed}", duration="long")

    if st.button("Move them", type="primary") and succeeds(move):
        st.rerun()
