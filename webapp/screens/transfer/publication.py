"""The part of the Export page where a leader says what the corpus is called, whose it is, and how to cite it."""

from typing import Any

import streamlit as st

from segformer.annotations.library.projects import Project, update_publication
from segformer.webapp.parts.component import mount
from segformer.webapp.parts.saved_fields import show_unsaved, unsaved_texts
from segformer.webapp.screens.campaign.settings import field_name, saved
from segformer.webapp.visitor import Visitor


def publication_form(visitor: Visitor, project: Project) -> None:
    """Shows the form. Each field is saved when it loses focus, and Download waits for that."""
    if not visitor.may("leader", project.id):
        return

    def field(name: str) -> dict[str, Any]:
        stored = _lines if name == "authors" else str.strip
        return saved(visitor, project, f"publication.{name}", shown=_text, stored=stored, update=update_publication)

    with st.expander("Title, authors, licence and citation"):
        st.caption("Kept with the project. They go as typed into the data card, the TEI header and a model's card.")
        st.text_input("Title of the corpus", placeholder=project.name, **field("title"))
        left, right = st.columns(2)
        left.text_area("Authors", placeholder="One a line", **field("authors"))
        right.text_area("Source", placeholder="Who wrote the essays, where and when", **field("source"))
        st.text_input("Licence", placeholder="Its name or address, such as CC BY 4.0", **field("licence"))
        st.text_area("Citation", placeholder="As text or BibTeX", **field("citation"))
        texts = {
            field_name(project, f"publication.{name}"): _text(each) for name, each in vars(project.publication).items()
        }
        refused = [unsaved_texts().get(name) for name in texts]
        mount("save_before_download.js", key="save-before-download", stored=texts, refused=refused)
        show_unsaved(*texts)


def _text(stored: str | tuple[str, ...]) -> str:
    return stored if isinstance(stored, str) else "\n".join(stored)


def _lines(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, text.splitlines())))
