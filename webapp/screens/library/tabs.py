"""The three views of a project, which share one entry in the navigation."""

import streamlit as st

from segformer.annotations.library.projects import Project
from segformer.webapp.parts.component import ASSETS
from segformer.webapp.screen import link_to
from segformer.webapp.visitor import Visitor

_TABS = {
    "library": ("Essays", "article"),
    "segments": ("Segments", "segment"),
    "findings": ("Findings", "insights"),
}


def show_tabs(visitor: Visitor, project: Project, current: str) -> None:
    st.html(ASSETS / "library.css")
    if not visitor.is_demo:
        with st.container(horizontal=True, key="library-tabs"):
            for path, (title, icon) in _TABS.items():
                with st.container(key=f"tab-{'current' if path == current else path}", width="content"):
                    link_to(path, title, icon=icon, project=project.id)
