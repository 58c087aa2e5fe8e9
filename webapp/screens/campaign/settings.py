"""Widgets that show a project's setting, and store it as soon as it is changed."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from segformer.annotations.library.projects import Project, update_project
from segformer.webapp.parts.team_widgets import attempt, show_stored
from segformer.webapp.visitor import Visitor


def saved(
    visitor: Visitor,
    project: Project,
    field: str,
    shown: Any,
    stored: Callable[[Any], Any] = lambda value: value,
    update: Callable[..., object] = update_project,
) -> dict[str, Any]:
    """The widget's arguments. `update` takes `field` by name."""
    key = f"{field}-{project.id}"
    show_stored(key, shown)

    def store() -> None:
        attempt(update, visitor.database, visitor.person, project.id, **{field: stored(st.session_state[key])})

    return {"key": key, "on_change": store}
