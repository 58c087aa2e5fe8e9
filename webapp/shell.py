"""What surrounds every page: the look, the navigation and the message for an unexpected fault."""

from collections import defaultdict

import streamlit as st
from streamlit.navigation.page import Page

from corpus.errors import UserError
from webapp.component import ASSETS
from webapp.screen import screens
from webapp.visitor import current_visitor
from webapp.widgets import plain


def show_app() -> None:
    st.set_page_config(page_title="SegFormer Studio", page_icon=str(ASSETS / "icon.svg"), layout="wide")
    st.logo(str(ASSETS / "icon.svg"), size="large")
    st.html(ASSETS / "app.css")
    visitor = current_visitor()
    menus: dict[str, list[Page]] = defaultdict(list)
    for screen in screens().values():
        menus[screen.menu].append(screen.page(visible=visitor.may(screen.right) and screen.listed(visitor)))
    st.navigation(menus, position="top").run()


def show_fault(error: Exception) -> bool:
    """Shows an error that no page caught. Streamlit has written its traceback to the server's log."""
    known = isinstance(error, UserError)
    message = str(error) if known else "Something went wrong on the server. Its log has the details."
    st.error(plain(message), icon=":material/error:")
    return True
