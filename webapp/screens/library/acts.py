"""The actions on a selection of essays: each one's confirmation dialog and its report."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence

import streamlit as st

from segformer.annotations.campaign.assignments import assign_selection
from segformer.annotations.campaign.members import list_members
from segformer.annotations.jobs import current_job
from segformer.annotations.library.essays import list_essays
from segformer.annotations.library.projects import Project
from segformer.annotations.library.selection import (
    Outcome,
    delete_essays,
    discard_annotations,
    open_to_proposals,
    preview_discarding,
)
from segformer.corpus.counting import counted
from segformer.corpus.errors import UserError
from segformer.corpus.values.annotation import Role
from segformer.jobs.proposals import remote_method_of
from segformer.jobs.queue import request_proposals, submit
from segformer.webapp.parts.job_status import REFRESH_SECONDS, followed_job, job_bar, show_proposal_progress
from segformer.webapp.parts.remote_methods import tell_cost_of_proposals, tell_where_text_goes
from segformer.webapp.parts.widgets import plain
from segformer.webapp.screens.library.filter_bar import forget_choices
from segformer.webapp.visitor import Visitor

DELETED_AT_ONCE = 200
"""A larger selection is deleted by a background job."""
_NAMED = 3
_REPORT, _COUNT = "library-report", "library-acts"


def offered(visitor: Visitor, project: Project, leads: bool) -> list[str]:
    is_open = {
        "assign": leads and not visitor.person.is_local,
        "propose": leads and not visitor.is_demo and project.proposal_defaults.start != "empty",
        "export": True,
        "discard": True,
        "delete": leads,
    }
    return [act for act, is_offered in is_open.items() if is_offered]


def count() -> int:
    """How many actions this session has run. The list clears its selection when this changes."""
    return int(st.session_state.get(_COUNT, 0))


def show_outcome(visitor: Visitor, project: Project) -> None:
    """Shows the last action's report once, and the progress of any job that it started."""
    if report := st.session_state.pop(_REPORT, None):
        text, did_any = report
        (st.success if did_any else st.warning)(plain(text))
    if visitor.may("leader", project.id):
        show_proposal_progress(visitor, project)
        job = current_job(visitor.database, visitor.person, project.id, "delete")
        if job and job.is_open:
            _follow_deletion(visitor, project)
        elif job and job.id == st.session_state.pop("library-deletion", None):
            forget_choices()
            how_far = f"Deleted {job.progress.done:,} of {counted(len(job.settings['essay_ids']), 'essay')}."
            (st.success if job.state == "done" else st.warning)(plain(f"{how_far} {job.error or ''}"))


@st.fragment(run_every=REFRESH_SECONDS)
def _follow_deletion(visitor: Visitor, project: Project) -> None:
    job = followed_job(visitor, project, "delete")
    job_bar(visitor, job, f"Deleting: {job.progress.done:,} of {counted(job.progress.total, 'essay')}")


@st.dialog("Assign")
def _assign(visitor: Visitor, project: Project, essay_ids: Sequence[int]) -> None:
    place = visitor.database, visitor.person, project.id
    roles: tuple[Role, ...] = ("annotator", "validator")
    active = [each for each in list_members(*place) if each.account.status != "disabled"]
    takers = [(each.account.person, role) for role in roles for each in active if role in each.roles]
    if not takers:
        st.markdown("This project has no annotator or validator yet. Add them under Campaign, Set-up.")
        return
    st.markdown(plain(f"Give {_named(visitor, project, essay_ids)} to:"))
    names = ["The team, evenly and by the project's rules", *(f"{who.name}, as {role}" for who, role in takers)]
    chosen = st.selectbox("To whom", range(len(names)), format_func=names.__getitem__, label_visibility="collapsed")
    st.caption("Nothing is taken away from anybody.")

    def assign() -> Outcome:
        if not chosen:
            return assign_selection(*place, essay_ids)
        person, role = takers[chosen - 1]
        return assign_selection(*place, essay_ids, to=person.id, role=role)

    _confirm("Assign", assign, "Assigned")


@st.dialog("Propose again")
def _propose(visitor: Visitor, project: Project, essay_ids: Sequence[int]) -> None:
    place = visitor.database, visitor.person, project.id

    def propose() -> Outcome:
        outcome = open_to_proposals(*place, essay_ids)
        if outcome.essay_ids:
            request_proposals(*place, essay_ids=outcome.essay_ids)
        return outcome

    question = "The project's defaults will make a new proposal for {}. Earlier proposals are kept."
    if _show_preview(visitor, project, foreseen := open_to_proposals(*place, essay_ids), question):
        tell_where_text_goes(filter(None, [remote_method_of(project)]))
        tell_cost_of_proposals(visitor, project, foreseen.essay_ids)
        _confirm("Propose", propose, "Asked for new proposals for")


@st.dialog("Discard your annotation?")
def _discard(visitor: Visitor, project: Project, essay_ids: Sequence[int]) -> None:
    place = visitor.database, visitor.person, project.id
    preview = preview_discarding(*place, essay_ids)
    question = "Your boundaries, labels and notes on {} will be deleted. Others' work stays. This cannot be undone."
    if _show_preview(visitor, project, preview, question):

        def discard() -> Outcome:
            done = discard_annotations(*place, preview.essay_ids)
            return Outcome(done.essay_ids, Counter(done.skipped) + Counter(preview.skipped))

        _confirm("Discard for good", discard, "Discarded your work on")


@st.dialog("Delete?")
def _delete(visitor: Visitor, project: Project, essay_ids: Sequence[int]) -> None:
    place = visitor.database, visitor.person, project.id
    named = _named(visitor, project, essay_ids)
    st.markdown(plain(f"This deletes {named}, with everybody's work and any gold. It cannot be undone."))
    if len(essay_ids) <= DELETED_AT_ONCE or visitor.is_demo:
        _confirm("Delete for good", lambda: delete_essays(*place, essay_ids), "Deleted")
        return

    def ask_for_job() -> Outcome:
        st.session_state["library-deletion"] = submit(*place, "delete", {"essay_ids": list(essay_ids)}).id
        return Outcome(tuple(essay_ids), {})

    _confirm("Delete for good", ask_for_job, "You can leave this page while a job deletes")


def _show_preview(visitor: Visitor, project: Project, outcome: Outcome, question: str) -> bool:
    """Shows what an action would do, and returns whether it applies to any essay."""
    named = outcome.essay_ids and _named(visitor, project, outcome.essay_ids)
    st.markdown(plain(question.format(named) if named else "This applies to none of the selected essays."))
    if outcome.skipped:
        st.caption(plain(_skipped(outcome)))
    return bool(named)


def _confirm(label: str, act: Callable[[], Outcome], done: str) -> None:
    with st.container(horizontal=True, horizontal_alignment="right"):
        if st.button("Cancel"):
            st.rerun()
        is_confirmed = st.button(label, type="primary")
    if not is_confirmed:
        return
    try:
        outcome = act()
    except UserError as error:
        st.error(plain(str(error)))
        return
    text = f"{done} {counted(len(outcome.essay_ids), 'essay')}. {_skipped(outcome)}"
    st.session_state.update({_REPORT: (text, bool(outcome.essay_ids)), _COUNT: count() + 1})
    forget_choices()
    st.rerun()


def _skipped(outcome: Outcome) -> str:
    reasons = "; ".join(f"{counted(number, 'essay')} {reason}" for reason, number in outcome.skipped.items())
    return reasons and f"Skipped: {reasons}."


def _named(visitor: Visitor, project: Project, essay_ids: Sequence[int]) -> str:
    first = list_essays(visitor.database, visitor.person, project.id, ids=tuple(essay_ids[:_NAMED])).essays
    names = ", ".join(f"“{each.name}”" for each in first)
    if len(essay_ids) == 1 and names:
        return names
    return f"{counted(len(essay_ids), 'essay')} ({names}{', …' if len(essay_ids) > _NAMED else ''})"


DIALOGS: Mapping[str, Callable[[Visitor, Project, Sequence[int]], None]] = {
    "assign": _assign,
    "propose": _propose,
    "discard": _discard,
    "delete": _delete,
}
