"""The notice that a chosen method sends the text to an outside service."""

from collections.abc import Iterable

import streamlit as st

from segformer.model.methods.protocol import Method
from segformer.webapp.parts.widgets import plain


def tell_where_text_goes(chosen: Iterable[Method]) -> None:
    for method in chosen:
        if method.remote:
            st.info(plain(f"{method.title} sends the text to {method.remote}."), icon=":material/cloud_upload:")
