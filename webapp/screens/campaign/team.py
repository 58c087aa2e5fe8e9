"""The part of a campaign's set-up where people are added, invited and given roles."""

import re

import streamlit as st

from segformer.annotations.campaign.members import ROLES, Member, ProjectRole, add_members, invite_member, set_roles
from segformer.annotations.library.projects import Project
from segformer.corpus.errors import InputError
from segformer.webapp.parts.saved_fields import saved_field
from segformer.webapp.parts.team_widgets import (
    account_label,
    attempt,
    offer_first_account,
    show_invitations,
)
from segformer.webapp.visitor import Visitor

_TYPED_ROLES: tuple[ProjectRole, ...] = ("annotator", "validator")


def show_team(visitor: Visitor, project: Project, members: tuple[Member, ...]) -> None:
    if visitor.person.is_local:
        offer_first_account("project")
        return
    links: dict[str, str] = st.session_state.setdefault(f"invitations-{project.id}", {})

    def add() -> None:
        for role in _TYPED_ROLES:
            names = [name for name in re.split(r"[,;\n]", st.session_state[f"new-{role}s"]) if name.strip()]
            links.update(add_members(visitor.database, visitor.person, project.id, names, role))
            st.session_state[f"new-{role}s"] = ""

    with st.form("add-members", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        for role in _TYPED_ROLES:
            st.text_input(f"{role.title()}s", placeholder="Names, with commas between them", key=f"new-{role}s")
        st.form_submit_button("Add and invite", icon=":material/person_add:", on_click=attempt, args=(add,))
    if members:
        with st.container(key="rows-members", gap=None):
            for member in members:
                _member_row(visitor, project, member, links)
    waiting = {member.account.person.name for member in members if member.account.status == "invited"}
    show_invitations({name: token for name, token in links.items() if name in waiting})


def _member_row(visitor: Visitor, project: Project, member: Member, links: dict[str, str]) -> None:
    person = member.account.person
    acting = (visitor.database, visitor.person, project.id, person.id)

    def change_roles(seen: set[ProjectRole], roles: list[ProjectRole]) -> set[ProjectRole]:
        if not roles:
            raise InputError("A member needs at least one role. To take them off the project, choose Remove.")
        set_roles(*acting, roles, seen=seen)
        return set(roles)

    def renew_link() -> None:
        links[person.name] = invite_member(*acting)

    with st.container(horizontal=True, vertical_alignment="center"):
        account_label(member.account)
        if member.account.status in ("invited", "no account"):
            st.button("New link", type="tertiary", key=f"link-{person.id}", on_click=attempt, args=(renew_link,))
        st.pills(
            "Roles",
            ROLES,
            selection_mode="multi",
            format_func=str.title,
            label_visibility="collapsed",
            **saved_field(f"roles-{project.id}-{person.id}", set(member.roles), change_roles, list(member.roles)),
        )
        with st.popover("Remove", type="tertiary", key=f"leave-{person.id}"):
            st.markdown(
                "Their work stays, and what was sent back to them counts as finished again. "
                "Their unfinished essays wait until you assign them to the others."
            )
            st.button(
                "Remove from the project", key=f"remove-{person.id}", on_click=attempt, args=(set_roles, *acting, [])
            )
