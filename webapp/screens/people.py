"""Every account of this installation."""

import streamlit as st

from segformer.annotations.campaign.members import set_disabled
from segformer.annotations.identity.accounts import Account, add_account, invite, list_accounts, set_admin
from segformer.webapp.parts.team_widgets import account_label, attempt, offer_first_account, show_invitations
from segformer.webapp.parts.widgets import header
from segformer.webapp.visitor import Visitor


def show(visitor: Visitor) -> None:
    header("People", "Who can sign in. Roles are given for each project, in its set-up; an admin leads them all.")
    if visitor.person.is_local:
        offer_first_account("people")
        return

    def add() -> None:
        _new_link(visitor, add_account(visitor.database, visitor.person, st.session_state["new-name"], None))
        st.session_state["new-name"] = ""

    with st.form("add-account", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        st.text_input("Name", key="new-name", width=320)
        st.form_submit_button("Add and invite", icon=":material/person_add:", on_click=attempt, args=(add,))
    with st.container():
        show_invitations(st.session_state.pop("new-link", {}))
    with st.container(key="rows-accounts", gap=None):
        for account in list_accounts(visitor.database, visitor.person):
            _row(visitor, account)


def _new_link(visitor: Visitor, account: Account) -> None:
    st.session_state["new-link"] = {account.person.name: invite(visitor.database, visitor.person, account.person.id)}


def _row(visitor: Visitor, account: Account) -> None:
    person_id, is_disabled = account.person.id, account.status == "disabled"
    acting = (visitor.database, visitor.person, person_id)
    link = "Password link" if account.status == "active" else "Invitation link"
    actions = {
        link: (_new_link, visitor, account),
        "Remove admin" if account.is_admin else "Make admin": (set_admin, *acting, not account.is_admin),
        "Enable" if is_disabled else "Disable": (set_disabled, *acting, not is_disabled),
    }
    with st.container(horizontal=True, vertical_alignment="center", key=f"account-{person_id}"):
        account_label(account)
        for label, action in actions.items():
            st.button(
                label,
                type="tertiary",
                width=110,
                key=f"{label}-{person_id}",
                disabled=account.person == visitor.person or (is_disabled and label != "Enable"),
                on_click=attempt,
                args=action,
            )
