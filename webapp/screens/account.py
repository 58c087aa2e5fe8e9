"""One's own account."""

import streamlit as st

from annotations.accounts import change_password
from annotations.passwords import MIN_LENGTH
from corpus.errors import InputError
from webapp.screen import Screen
from webapp.team_widgets import offer_first_account
from webapp.visitor import Visitor
from webapp.widgets import header


def show(visitor: Visitor) -> None:
    if visitor.person.is_local:
        header("Your account")
        offer_first_account("")
        return
    header(visitor.person.name, "Changing your password signs you out everywhere else.")
    with st.form("password", clear_on_submit=True, width=420):
        current = st.text_input("Current password", type="password", autocomplete="current-password")
        new = st.text_input("New password", type="password", placeholder=f"At least {MIN_LENGTH} characters")
        repeated = st.text_input("Once more", type="password")
        asked = st.form_submit_button("Change my password", type="primary")
    if asked:
        if new != repeated:
            raise InputError("The two new passwords differ.")
        change_password(visitor.database, visitor.person, current, new)
        st.success("Your password is changed.", width=420)


SCREEN = Screen(
    path="account", title="Account", icon="person", order=90, right="person", show=show, listed=lambda _: False
)
