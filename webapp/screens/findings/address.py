"""Controls whose values are in the page's address, so that a view can be bookmarked and Back returns to it."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from segformer.annotations.library.projects import Project
from segformer.annotations.segments.query import annotator_names
from segformer.annotations.segments.visible import Whose
from segformer.webapp.visitor import Visitor

_PERSON = "by:"


def begin(project: Project) -> None:
    """After a switch of project, the address still has the previous project's choices. This drops them."""
    if st.session_state.get("address-project", project.id) != project.id:
        st.query_params.from_dict({"project": str(project.id)})
    st.session_state["address-project"] = project.id


def chosen(name: str) -> str | None:
    return st.query_params.get(name) or None


def number(name: str) -> int | None:
    value = chosen(name) or ""
    return (int(value) or None) if value.isascii() and value.isdigit() and len(value) < 10 else None


def change(**changes: object) -> None:
    """Any change leads back to the first page, unless it names a page itself."""
    address = {**st.query_params.to_dict(), "page": None, **changes}
    st.query_params.from_dict({name: str(value) for name, value in address.items() if value})


def bound(name: str, value: object, *also_cleared: str) -> dict[str, Any]:
    """The arguments that make a widget show `value`, and write its changes into the address."""
    key = f"address-{name}"
    if st.session_state.get(key, ...) != value:
        st.session_state[key] = value
    changed = lambda: change(**dict.fromkeys(also_cleared), **{name: st.session_state[key]})  # noqa: E731
    return {"key": key, "on_change": changed, "label_visibility": "collapsed"}


def menu(name: str, label: str, options: Mapping[str, str], nothing: str, *also_cleared: str, width: int = 190) -> None:
    value = chosen(name)
    st.selectbox(
        label,
        list(dict.fromkeys([*options, *filter(None, [value])])),
        index=None,
        format_func=lambda each: options.get(each, each),
        placeholder=nothing,
        width=width,
        **bound(name, value, *also_cleared),
    )


def whose() -> tuple[Whose, str | None]:
    """Whose work is chosen, and the annotator if it is one person's."""
    value = chosen("whose") or ""
    return "gold" if value == "gold" else "best", value.removeprefix(_PERSON) if value.startswith(_PERSON) else None


def whose_menu(visitor: Visitor, project: Project, *, people: bool = True) -> None:
    """It is left out for those who have only their own work to choose."""
    if visitor.may("validator", project.id):
        names = annotator_names(visitor.database, visitor.person, project.id) if people else []
        options = {"gold": "Only the gold"} | {_PERSON + name: f"By {name}" for name in names}
        menu("whose", "Whose work", options, "The best work", "disputed", width=170)


def level_menu(depth: int, nothing: str) -> None:
    if depth > 1 or chosen("level"):
        menu("level", "Level", {str(level): f"Level {level}" for level in range(1, depth + 1)}, nothing, width=130)
