"""One essay in the editor."""

from typing import get_args

import streamlit as st

from segformer.annotations.campaign.queues import role_for
from segformer.corpus.values.annotation import Role
from segformer.webapp.parts.component import mount
from segformer.webapp.parts.widgets import empty_state, plain
from segformer.webapp.screen import link_to
from segformer.webapp.visitor import Visitor

WARNINGS = "essay-warnings"
"""The session key under which another page leaves warnings about the essay that it opens."""


def show(visitor: Visitor) -> None:
    essay_id = st.query_params.get("id", "")
    if not (essay_id.isascii() and essay_id.isdigit() and len(essay_id) < 10) or st.query_params.get("role") not in (
        None,
        *get_args(Role),
    ):
        empty_state("This address has no valid essay id", "Choose one in the library.")
        link_to("library", "Go to the library", icon="library_books")
        return
    if "role" not in st.query_params and role_for(visitor.database, visitor.person, int(essay_id)) == "validator":
        st.query_params["role"] = "validator"
    mount("editor/main.js", key="editor", owner=visitor.browser_key)
    for warning in st.session_state.pop(WARNINGS, ()):
        st.toast(plain(warning), icon=":material/warning:", duration="long")
