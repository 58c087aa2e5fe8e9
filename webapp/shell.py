"""What surrounds every page: the styles, the navigation and the message for an unexpected error."""

from collections import defaultdict
from html import escape

import streamlit as st
from streamlit.navigation.page import Page

from segformer.annotations.errors import SignedOutError
from segformer.corpus.errors import UserError
from segformer.webapp import demo
from segformer.webapp.navigation import SCREENS
from segformer.webapp.parts.component import ASSETS, mount
from segformer.webapp.parts.widgets import empty_state, plain
from segformer.webapp.serving.errors import UNEXPECTED
from segformer.webapp.visitor import Visitor, current_visitor


def show_app() -> None:
    # Without an icon of our own, the browser would fetch each page's Material symbol from Google.
    st.set_page_config(page_title="SegFormer Studio", page_icon=str(ASSETS / "icon.svg"), layout="wide")
    st.logo(str(ASSETS / "icon.svg"), size="large")
    st.html(ASSETS / "app.css")
    st.html(ASSETS / "team.css")
    try:
        visitor = current_visitor()
    except UserError as error:
        _show_refusal(error)
        return
    with st.container(key="who", gap=None):
        st.html(_who(visitor))
        mount("single_click.js", key="single-click")
    menus: dict[str, list[Page]] = defaultdict(list)
    for screen in SCREENS.values():
        if not visitor.is_demo or screen.path in demo.SCREENS:
            menus[screen.menu].append(screen.page(visible=visitor.may(screen.right) and screen.listed(visitor)))
    st.navigation(menus, position="top").run()


def _who(visitor: Visitor) -> str:
    if visitor.is_demo:
        return f'<p class="sf-who">Demo: nothing is kept after {demo.IDLE_MINUTES} idle minutes</p>'
    if visitor.person.is_local:
        return '<p class="sf-who"></p>'
    return (
        '<form class="sf-who" method="post" action="sign-out"><a href="account" title="Your account">'
        f'<span class="sf-icon" aria-hidden="true">person</span><b>{escape(visitor.person.name)}</b></a>'
        '<button class="sf-button">Sign out</button></form>'
    )


def _show_refusal(error: UserError) -> None:
    if isinstance(error, SignedOutError):
        empty_state("You are signed out", "Everything that was shown as saved is kept.")
        st.html('<p style="text-align: center"><a class="sf-button primary" href="sign-in">Sign in</a></p>')
    else:
        show_fault(error)


def show_fault(error: Exception) -> bool:
    """Shows an error that no page caught. Streamlit has written its traceback to the server's log."""
    known = isinstance(error, UserError)
    message = str(error) if known else UNEXPECTED
    st.error(plain(message), icon=":material/error:")
    return True
