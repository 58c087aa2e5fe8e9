"""Small parts that pages share."""

import html
import re

import streamlit as st

from segformer.annotations.errors import NotFoundError
from segformer.annotations.library.projects import Project
from segformer.webapp.visitor import Visitor


def plain(text: str) -> str:
    """Users' text, made safe for anything that Streamlit reads as Markdown: labels, alerts, captions, titles."""
    # Streamlit finds emoji codes, URLs and arrows after it has undone the escapes. A word joiner hides them.
    unlinked = re.sub(r"(?<=[:@])(?=\S)|(?<=www)(?=\.)|(?<=[-<>~])(?=[->=])", "\u2060", " ".join(text.split()))
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", unlinked)


def header(title: str, lead: str = "") -> None:
    st.html(f'<header class="sf-header"><h1>{html.escape(title)}</h1><p>{html.escape(lead)}</p></header>')


def project_header(visitor: Visitor, title: str, lead: str = "") -> Project:
    """The heading of a page about one project, with the menu that changes the project."""
    left, right = st.columns([3, 1], vertical_alignment="center")
    with left:
        header(title, lead)
    with right:
        return project_menu(visitor)


def project_menu(visitor: Visitor) -> Project:
    """Shows the project menu and returns the choice, which is kept in the session and, for reloads, in the URL."""
    projects = {str(project.id): project for project in visitor.projects()}
    wanted = (st.query_params.get("project"), st.session_state.get("project"))
    if wanted[0] and wanted[0] not in projects:
        raise NotFoundError("This address names a project that is gone, or in which this page is not open to you.")
    chosen = next((each for each in wanted if each in projects), next(iter(projects)))
    if len(projects) > 1:
        key = f"project-menu-{chosen}"
        st.selectbox(
            "Project",
            projects,
            index=list(projects).index(chosen),
            format_func=lambda each: projects[each].name,
            key=key,
            on_change=lambda: choose_project(projects[st.session_state[key]]),
        )
        st.query_params["project"] = chosen
    st.session_state["project"] = chosen
    return projects[chosen]


def choose_project(project: Project) -> None:
    st.session_state["project"] = st.query_params["project"] = str(project.id)


def how_to_add_essays(visitor: Visitor) -> str:
    return f"Paste an essay on the Segment page{'' if visitor.is_demo else ', or import many at once'}."


def empty_state(title: str, advice: str) -> None:
    """What a page shows in place of its content when there is none yet."""
    st.html(f'<div class="sf-empty"><h3>{html.escape(title)}</h3><p>{html.escape(advice)}</p></div>')
