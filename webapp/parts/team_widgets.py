"""Parts that the pages about people and their work share."""

from collections.abc import Callable, Mapping
from html import escape
from typing import Any
from urllib.parse import urljoin, urlsplit

import streamlit as st

from segformer.annotations.identity.accounts import Account
from segformer.annotations.identity.tokens import LIFETIMES
from segformer.corpus.errors import UserError
from segformer.webapp.parts.widgets import plain
from segformer.webapp.visitor import is_loopback, site


def attempt(action: Callable[..., object], *arguments: Any, **keywords: Any) -> None:
    """Runs a widget's callback, and shows a `UserError` as a toast instead of breaking the page."""
    succeeds(lambda: action(*arguments, **keywords))


def succeeds(action: Callable[[], object]) -> bool:
    try:
        action()
    except UserError as error:
        st.toast(plain(str(error)), icon=":material/error:", duration="long")
        return False
    return True


def account_label(account: Account) -> None:
    tags = ["admin"] * account.is_admin + [account.status] * (account.status != "active")
    st.html(f'<div class="sf-named"><b>{escape(account.person.name)}</b>{"".join(map(tag, tags))}</div>')


def tag(text: str) -> str:
    return f'<span class="sf-tag {escape(text)}">{escape(text)}</span>'


def meter(done: int, total: int) -> str:
    return f'<span class="sf-meter"><i style="width: {done / max(total, 1):.1%}"></i></span>'


def offer_first_account(next_page: str) -> None:
    st.markdown("You are working alone, without sign-in. To invite others, create your own account first.")
    st.html(f'<a class="sf-button primary" href="join?next={next_page}">Create my account</a>')


def show_invitations(tokens: Mapping[str, str]) -> None:
    """Shows each person's link, from `tokens` by name. This works only once, since just the hashes are stored."""
    if not tokens:
        return
    here = st.context.url or ""
    with st.container(key="invitations", gap="xsmall"):
        st.markdown(
            "**Send each person their link.** "
            f"It works once, for {LIFETIMES['invitation'].days} days, and is not shown again."
        )
        for name, token in tokens.items():
            with st.container(horizontal=True, vertical_alignment="center"):
                st.html(f'<div class="sf-named"><b>{escape(name)}</b></div>', width=130)
                st.code(urljoin(here, f"join?token={token}"), language=None)
    if is_loopback(urlsplit(here).hostname):
        advice = "put this machine's name in place of it" if site.is_exposed else "serve with `--host 0.0.0.0`"
        st.caption(f"The address in these links works on this machine only. For others, {advice}.")
