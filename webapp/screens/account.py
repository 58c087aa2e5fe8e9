"""One's own account: the password, and tokens for the HTTP API."""

from html import escape
from urllib.parse import urljoin

import streamlit as st

from segformer.annotations.identity.accounts import change_password
from segformer.annotations.identity.api_tokens import (
    DEFAULT_DAYS,
    MAX_DAYS,
    ApiToken,
    add_api_token,
    list_api_tokens,
    revoke_api_token,
)
from segformer.annotations.identity.passwords import MIN_LENGTH
from segformer.corpus.errors import InputError
from segformer.webapp.api import PREFIX
from segformer.webapp.parts.team_widgets import attempt, offer_first_account, succeeds
from segformer.webapp.parts.widgets import header, plain
from segformer.webapp.visitor import Visitor

_LIFETIMES = {30: "30 days", DEFAULT_DAYS: f"{DEFAULT_DAYS} days", 365: "A year", MAX_DAYS: "Ten years"}
_API = PREFIX.lstrip("/")
_REFERENCE = f"[HTTP API]({_API}/docs)"


def show(visitor: Visitor) -> None:
    if visitor.person.is_local:
        header("Your account")
        offer_first_account("")
        st.caption(f"Until then, programs on this machine can use the {_REFERENCE} without a token.")
        return
    header(visitor.person.name, "Your password, and the tokens with which your programs act as you.")
    left, right = st.columns([1, 2], gap="large")
    with left:
        _password(visitor)
    with right:
        _tokens(visitor)


def _password(visitor: Visitor) -> None:
    st.subheader("Password")
    st.caption("A new one ends your other sessions and your tokens.")
    with st.form("password", clear_on_submit=True, border=False):
        current = st.text_input("Current password", type="password", autocomplete="current-password")
        new = st.text_input("New password", type="password", placeholder=f"At least {MIN_LENGTH} characters")
        repeated = st.text_input("Once more", type="password")
        asked = st.form_submit_button("Change my password")

    def change() -> None:
        if new != repeated:
            raise InputError("The two new passwords differ.")
        change_password(visitor.database, visitor.person, current, new)

    if asked and succeeds(change):
        st.success("Your password is changed.")


def _tokens(visitor: Visitor) -> None:
    def add() -> None:
        name, days = st.session_state["token-name"], st.session_state["token-days"]
        st.session_state["new-token"] = add_api_token(visitor.database, visitor.person, name, days)
        st.session_state["token-name"] = ""

    st.subheader("API tokens")
    st.caption(f"A token gives access to the {_REFERENCE} with all your rights, so guard it like a password.")
    with st.form("add-token", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        st.text_input("Name", key="token-name", placeholder="What it is for", autocomplete="off")
        st.selectbox("Lasts", _LIFETIMES, index=1, format_func=_LIFETIMES.__getitem__, key="token-days", width=130)
        st.form_submit_button("Make a token", type="primary", icon=":material/key:", on_click=attempt, args=(add,))
    with st.container():
        if secret := st.session_state.pop("new-token", None):
            _show_once(secret)
    if tokens := list_api_tokens(visitor.database, visitor.person):
        with st.container(key="rows-tokens", gap=None):
            for token in reversed(tokens):
                _row(visitor, token)


def _show_once(secret: str) -> None:
    with st.container(key="new-token-box", border=True, gap="xsmall"):
        st.markdown("**Copy your token now.** It is not shown again.")
        st.code(secret, language=None)
        st.caption("With it in `TOKEN`, try:")
        address = urljoin(st.context.url or "", f"{_API}/projects")
        st.code(f'curl -H "Authorization: Bearer $TOKEN" {address}', language=None, wrap_lines=True)


def _row(visitor: Visitor, token: ApiToken) -> None:
    used = f"last used {token.used_at:%d %b %Y, %H:%M} UTC" if token.used_at else "never used"
    facts = f"Made {token.created_at:%d %b %Y} · {used} · expires {token.expires_at:%d %b %Y}"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.html(f'<div class="sf-named"><b>{escape(token.name)}</b><small>{facts}</small></div>')
        if st.button("Revoke", type="tertiary", key=f"revoke-{token.name}"):
            _revocation_dialog(visitor, token.name)


@st.dialog("Revoke this token?")
def _revocation_dialog(visitor: Visitor, name: str) -> None:
    st.markdown(f"Programs that use “{plain(name)}” are refused from now on. This cannot be undone.")
    asked = st.button("Revoke for good", type="primary")
    if asked and succeeds(lambda: revoke_api_token(visitor.database, visitor.person, name)):
        st.rerun()
