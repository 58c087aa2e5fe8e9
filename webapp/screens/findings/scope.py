"""What both pages say about the work that they leave out."""

import streamlit as st

from segformer.annotations.library.projects import Project
from segformer.annotations.segments.visible import count_with_hidden_work
from segformer.corpus.counting import counted
from segformer.webapp.visitor import Visitor

NOTHING_FINISHED = (
    "No finished essay yet",
    "Open an essay from the library, correct and label its segments, and press Done. A proposal does not count.",
)


def note_hidden_work(visitor: Visitor, project: Project) -> None:
    if not visitor.may("leader", project.id):
        st.caption("This page has only your own work, and the gold of the essays that you validate.")
    elif hidden := count_with_hidden_work(visitor.database, visitor.person, project.id):
        st.caption(
            f"Other people’s work on {counted(hidden, 'essay')} is left out. You do not see it where you are "
            "assigned to annotate, or where it would show you a blind essay’s proposal."
        )
