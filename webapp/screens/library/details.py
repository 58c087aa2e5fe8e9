"""The dialogs that edit one essay's title, metadata and language."""

import streamlit as st

from segformer.annotations.library.details import edit_details
from segformer.annotations.library.essays import get_essay
from segformer.annotations.library.filters import EssayFilter, selected_essays
from segformer.annotations.library.languages import correct_language
from segformer.annotations.library.projects import Project
from segformer.annotations.storage.search_index import value_text
from segformer.corpus.errors import InputError, UserError
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.language import LANGUAGE_NAMES, language_name
from segformer.jobs.queue import request_proposals
from segformer.webapp.parts.widgets import plain
from segformer.webapp.screens.library.filter_bar import forget_choices
from segformer.webapp.visitor import Visitor


def edit_essay(visitor: Visitor, _: Project, essay_id: int) -> None:
    _edit(visitor, essay_id, get_essay(visitor.database, visitor.person, essay_id))


@st.dialog("Title and metadata")
def _edit(visitor: Visitor, essay_id: int, essay: Essay) -> None:
    """Saves only the fields that differ from `essay`, so that another leader's edits of other fields are kept."""
    before = {name: value_text(value) for name, value in essay.metadata.items()}
    with st.form("details", border=False):
        title = st.text_input("Title", essay.title or "", placeholder=essay.id)
        typed = {
            name: (st.text_area if "\n" in text else st.text_input)(plain(name) or " ", text, key=f"{essay_id}-{name}")
            for name, text in before.items()
        }
        left, right = st.columns(2)
        name, value = left.text_input("New field").strip(), right.text_input("Its value")
        st.caption("Empty a field to remove it. Importing the essay again changes none of this.")
        if not st.form_submit_button("Save", type="primary"):
            return
    changes = {each: text or "" for each, text in typed.items() if text != before[each]}
    try:
        if bool(name) != bool(value.strip()):
            raise InputError("A new field needs both a name and a value.")
        if name in before:
            raise InputError(f"There is a field “{name}” already: change its value above.")
        changes |= {name: value} if name else {}
        new_title = None if title == (essay.title or "") else title
        edit_details(visitor.database, visitor.person, essay_id, title=new_title, metadata=changes, seen=essay)
    except UserError as error:
        st.error(plain(str(error)))
    else:
        forget_choices()
        st.rerun()


@st.dialog("Correct the language")
def choose_language(visitor: Visitor, project: Project, essay_id: int) -> None:
    own, essay = (visitor.database, visitor.person, project.id), get_essay(visitor.database, visitor.person, essay_id)
    stored = language_name(essay.language)
    st.markdown(plain(f"“{essay.name}” is stored as {stored}."))
    language = st.selectbox(
        "It is written in",
        [code for code in LANGUAGE_NAMES if code != essay.language],
        index=None,
        format_func=language_name,
        placeholder="Choose a language, or type its code",
        accept_new_options=True,
    )
    alike = selected_essays(*own, EssayFilter(language=essay.language))
    every = len(alike) > 1 and st.checkbox(plain(f"Correct all {len(alike):,} essays that are stored as {stored}"))
    st.caption("Everybody's work stays. An essay that nobody has begun is split and proposed for again.")
    if st.button("Correct", type="primary", disabled=not language) and language:
        try:
            with st.spinner("Correcting"):
                correct_language(*own, alike if every else [essay_id], language)
                if not visitor.database.is_in_memory:
                    request_proposals(*own)
        except InputError as error:
            st.error(plain(str(error)))
        else:
            forget_choices()
            st.rerun()
