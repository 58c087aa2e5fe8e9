"""What the visitor has to annotate and to validate."""

from html import escape

import streamlit as st

from segformer.annotations.campaign.queues import Task, list_queue
from segformer.annotations.editor.marks import STATE_NAMES
from segformer.annotations.library.filters import EssayFilter, selected_essays
from segformer.annotations.library.projects import Project, list_projects
from segformer.corpus.counting import counted
from segformer.corpus.values.annotation import Role
from segformer.webapp.parts.team_widgets import meter, tag
from segformer.webapp.parts.widgets import empty_state, header, project_header
from segformer.webapp.screen import go_to, link_to
from segformer.webapp.visitor import Visitor

PAGE_SIZE = 10
_VERBS: dict[Role, str] = {"annotator": "annotate", "validator": "validate"}


def show(visitor: Visitor) -> None:
    if not list_projects(visitor.database, visitor.person):
        header("My work")
        empty_state("You are in no project yet", "Your essays appear here once a project's leader has added you.")
        return
    project = project_header(visitor, "My work", "Your essays, next one first. Every edit is saved at once.")
    queues, stalled = _queues(visitor, project), len(_stalled(visitor, project))
    elsewhere = {
        each: count for each in visitor.projects() if each.id != project.id and (count := _count_due(visitor, each))
    }
    if elsewhere:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown("Waiting in your other projects:", width="content")
            for other, count in elsewhere.items():
                link_to("queue", f"{other.name}: {counted(count, 'essay')}", icon="arrow_forward", project=other.id)
    if stalled:
        _show_stalled(project, stalled)
    if not queues:
        if not stalled:
            title = "Nothing is assigned to you in this project" if elsewhere else "Nothing is assigned to you yet"
            empty_state(title, "Your essays appear here once the leader has given them out.")
        return
    if project.guidelines:
        is_new = all(task.state == "not_looked_at" for tasks in queues.values() for task in tasks)
        st.expander("Guidelines", expanded=is_new, icon=":material/menu_book:").text(project.guidelines)
    places = st.tabs([f"To {_VERBS[role]}" for role in queues]) if len(queues) > 1 else [st.container()]
    for place, (role, tasks) in zip(places, queues.items(), strict=True):
        with place:
            _queue(project, role, sorted(tasks, key=_urgency))


def _queues(visitor: Visitor, project: Project) -> dict[Role, tuple[Task, ...]]:
    return {role: tasks for role in _VERBS if (tasks := list_queue(visitor.database, visitor.person, project.id, role))}


def _stalled(visitor: Visitor, project: Project) -> list[int]:
    """The essays that wait for a leader to give them to somebody."""
    if not visitor.may("leader", project.id):
        return []
    return selected_essays(visitor.database, visitor.person, project.id, EssayFilter(state="stalled"))


def _count_due(visitor: Visitor, project: Project) -> int:
    due = {task.essay_id for tasks in _queues(visitor, project).values() for task in tasks if task.is_due}
    return len(due.union(_stalled(visitor, project)))


def _show_stalled(project: Project, count: int) -> None:
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        st.markdown(f"Waiting for you to assign an annotator or a validator: **{counted(count, 'essay')}**.")
        link_to("library", "Show in the library", icon="library_books", project=project.id, state="stalled")
        link_to("project", "Assign in Set-up", icon="assignment_ind", project=project.id)


def _urgency(task: Task) -> tuple[bool, ...]:
    return task.finished, not task.ready, task.returned_note is None and not task.outdated, task.state != "in_progress"


def _queue(project: Project, role: Role, tasks: list[Task]) -> None:
    finished, first = sum(task.finished for task in tasks), tasks[0]
    with st.container(horizontal=True, vertical_alignment="center"):
        st.html(
            f'<div class="sf-tally"><strong>{finished:,}</strong> of {counted(len(tasks), "essay")} {_VERBS[role]}d '
            f"in {escape(project.name)}{meter(finished, len(tasks))}</div>"
        )
        if not first.is_due:
            st.markdown("All done." if first.finished else "Waiting for the annotators.", width="content")
        elif st.button(f"{_VERBS[role].title()} the next essay", type="primary", icon=":material/arrow_forward:"):
            go_to("essay", id=first.essay_id, role=role)
    rows = st.container(key=f"rows-{role}", gap=None)
    page = st.pagination(-(-len(tasks) // PAGE_SIZE), key=f"page-{project.id}-{role}") if len(tasks) > PAGE_SIZE else 1
    with rows:
        for task in tasks[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]:
            _row(role, task)


def _row(role: Role, task: Task) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container(gap=None):
            link_to("essay", task.name, id=task.essay_id, role=role)
            if task.returned_note:
                st.html(f'<p class="sf-note" dir="auto">{escape(task.returned_note)}</p>')
        blind = tag("blind") if task.blind else ""
        st.html(f'<span class="sf-aside">{blind}&ensp;{counted(task.sentence_count, "sentence")}</span>', width=190)
        st.html(f'<span class="sf-aside">{_status(role, task)}</span>', width=170)


def _status(role: Role, task: Task) -> str:
    if task.finished:
        return f'<span class="sf-tag active">{"Gold" if role == "validator" else "Finished"}</span>'
    if task.outdated and task.ready:
        return '<span class="sf-tag returned">Gold outdated</span>'
    if task.returned_note:
        return '<span class="sf-tag returned">Sent back</span>'
    if not task.ready:
        return "Waiting for annotators"
    # A finished validation whose gold was withdrawn has to be done again, so it shows as in progress.
    return STATE_NAMES[task.state if task.state == "not_looked_at" else "in_progress"]
