"""The part of the Export page where a leader says what the corpus is called, whose it is, and how to cite it."""

from dataclasses import replace
from typing import Any

import streamlit as st

from segformer.annotations.library.projects import Project, get_project, update_project
from segformer.webapp.visitor import Visitor


def publication_form(visitor: Visitor, project: Project) -> None:
    """Each field is saved when it is left, so that no download lacks what the page shows."""
    if not visitor.may("leader", project.id):
        return
    stored = project.publication
    typed = vars(stored) | {"authors": "\n".join(stored.authors)}

    def field(name: str, **more: str) -> dict[str, Any]:
        # With the stored text in its key, a field shows what another leader has saved, and never writes it back.
        key = f"publication-{project.id}-{name}-{hash(typed[name])}"
        return {"value": typed[name], "key": key, "on_change": _save, "args": (visitor, project.id, name, key), **more}

    with st.expander("Title, authors, licence and citation"):
        st.caption("Kept with the project. They go as typed into the data card, the TEI header and a model's card.")
        st.text_input("Title of the corpus", **field("title", placeholder=project.name))
        left, right = st.columns(2)
        left.text_area("Authors", **field("authors", placeholder="One a line"))
        right.text_area("Source", **field("source", placeholder="Who wrote the essays, where and when"))
        st.text_input("Licence", **field("licence", placeholder="Its name or address, such as CC BY 4.0"))
        st.text_area("Citation", **field("citation", placeholder="As text or BibTeX"))


def _save(visitor: Visitor, project_id: int, name: str, key: str) -> None:
    text = st.session_state[key].strip()
    value: Any = tuple(filter(None, map(str.strip, text.splitlines()))) if name == "authors" else text
    stored = get_project(visitor.database, visitor.person, project_id).publication
    update_project(visitor.database, visitor.person, project_id, publication=replace(stored, **{name: value}))
