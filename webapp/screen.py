"""A page of the app, and navigation between pages."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, NoReturn

import streamlit as st
from streamlit.navigation.page import Page

from segformer.annotations.errors import ForbiddenError
from segformer.annotations.identity.access import Right
from segformer.corpus.errors import UserError
from segformer.jobs.logs import log_fault
from segformer.webapp.parts.widgets import plain
from segformer.webapp.visitor import Visitor, current_visitor

_AUDIENCES: dict[Right, str] = {
    "member": "a project's members",
    "assignee": "a project's members",
    "validator": "a project's validators and leaders",
    "leader": "a project's leaders",
    "admin": "admins",
}


@dataclass(frozen=True)
class Screen:
    path: str
    """The page's address, without a slash; "" for the first screen."""
    show: Callable[[Visitor], None]
    """Draws the page."""
    _: KW_ONLY
    title: str
    icon: str
    """The name of a Material symbol."""
    right: Right
    """The right that a visitor needs, in at least one project, to see the page."""
    menu: str = ""
    """The drop-down menu that holds the page; "" for the bar itself."""
    listed: Callable[[Visitor], bool] = lambda _: True
    """An extra condition for listing the page in the navigation."""

    def page(self, *, visible: bool = True) -> Page:
        return st.Page(
            self.run,
            title=self.title,
            icon=f":material/{self.icon}:",
            **_address(self.path),
            visibility="visible" if visible else "hidden",
        )

    def run(self) -> None:
        try:
            visitor = replace(current_visitor(), page_right=self.right)
            if not self.path and not visitor.may("leader"):
                go_to("queue")
            if not visitor.may(self.right):
                raise ForbiddenError(f"This page is for {_AUDIENCES[self.right]} only.")
            self.show(visitor)
        except UserError as error:
            log_fault(error)
            st.error(plain(str(error)), icon=":material/error:")


def _address(path: str) -> dict[str, Any]:
    return {"url_path": path or "home", "default": not path}


def _page_at(path: str) -> Page:
    """A stand-in for the page at `path`.

    Streamlit matches pages by path, so one can link to another without importing it.
    """
    return st.Page(st.stop, **_address(path))


def go_to(path: str, **query: object) -> NoReturn:
    st.switch_page(_page_at(path), query_params={name: str(value) for name, value in query.items()})


def link_to(path: str, label: str, /, *, icon: str | None = None, **query: object) -> None:
    """A link that changes the page without loading the app again. `label` is shown as typed."""
    st.page_link(
        _page_at(path),
        label=plain(label),
        icon=f":material/{icon}:" if icon else "",
        query_params={name: str(value) for name, value in query.items()},
    )
