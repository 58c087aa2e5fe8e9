"""Who is using a page or a route, and on which database."""

import ipaddress
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property

import streamlit as st
from starlette.requests import HTTPConnection

from segformer.annotations.errors import ForbiddenError, SignedOutError
from segformer.annotations.identity.access import Right, rights_of
from segformer.annotations.identity.people import Person, local_person
from segformer.annotations.identity.sessions import has_accounts, signed_in_person
from segformer.annotations.library.projects import Project, default_project, list_projects
from segformer.annotations.storage.database import Database
from segformer.webapp.demo import Demo

DEMO_COOKIE = "segformer_demo"
_PROXY_HEADER = re.compile(r"forwarded|^via$|(real|client|connecting)-ip|^x-(original|envoy)-", re.IGNORECASE)


@dataclass(frozen=True)
class Visitor:
    database: Database
    person: Person
    page_right: Right = "person"
    """The right that the current page requires."""

    @property
    def is_demo(self) -> bool:
        return self.database.is_in_memory

    @property
    def browser_key(self) -> str | None:
        """The key under which the browser stores unsent edits. None in the demo, which stores nothing there either."""
        return None if self.is_demo else f"{self.database.identity}:{self.person.id}"

    def projects(self) -> tuple[Project, ...]:
        """The projects for which this page can be shown. There is always at least one."""
        known = list_projects(self.database, self.person) or (default_project(self.database, self.person),)
        return tuple(each for each in known if self.may("admin") or self.may(self.page_right, each.id)) or known

    def may(self, right: Right, project_id: int | None = None) -> bool:
        """Whether the visitor has this right, in this project or in any.

        It only hides controls: `annotations` enforces it.
        """
        return right in (self._rights if project_id is None else rights_of(self.database, self.person, project_id))

    @cached_property
    def _rights(self) -> frozenset[Right]:
        return rights_of(self.database, self.person)


@dataclass
class Site:
    """How this process was started."""

    is_exposed: bool = False
    """Whether other machines can reach it, directly or through a proxy."""
    demo: Demo | None = None
    base_path: str = ""
    """Such as "/studio". Routes see their paths without it, and pages link to each other relatively."""


site = Site()


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


@cache
def shared_database() -> Database:
    if site.demo is not None:
        raise ForbiddenError("The demo has no stored data.")
    return Database.open()


def needs_sign_in(request: HTTPConnection | None) -> bool:
    """False only for a local request while there are no accounts, and in the demo.

    None means the current page's request.
    """
    return site.demo is None and (site.is_exposed or _is_forwarded(request) or has_accounts(shared_database()))


def _is_forwarded(request: HTTPConnection | None) -> bool:
    # By default nginx adds no forwarding header, but it uses HTTP/1.0, which no browser does.
    if request is not None and request.scope.get("http_version") == "1.0":
        return True
    return any(map(_PROXY_HEADER.search, st.context.headers if request is None else request.headers))


def session_cookie() -> str:
    """The session cookie's name. It includes the database's id, because browsers share cookies among a host's ports.

    It also includes the base path, or a cookie from before the base path was set would shadow the new one.
    """
    return f"segformer_{shared_database().identity}{site.base_path.replace('/', '_')}"


def current_visitor() -> Visitor:
    """The current page's visitor.

    The session is looked up every time, since Streamlit's copy of the cookie is stale.
    """
    return _visitor(st.context.cookies, current_address(), None)


def current_address() -> str:
    return st.context.ip_address or "127.0.0.1"


def visitor_of(request: HTTPConnection) -> Visitor:
    """The request's visitor. It is cached on the request, since both the gate and the route ask for it."""
    if "visitor" not in request.scope:
        request.scope["visitor"] = _visitor(request.cookies, address_of(request), request)
    return request.scope["visitor"]


def address_of(request: HTTPConnection) -> str:
    return request.client.host if request.client else ""


def _visitor(cookies: Mapping[str, str], address: str, request: HTTPConnection | None) -> Visitor:
    if site.demo is not None:
        if not cookies.get(DEMO_COOKIE):
            raise ForbiddenError("The demo needs a cookie to keep your essay apart from others: allow it and reload.")
        path = None if request is None else request.scope["path"]
        database = site.demo.database_for(cookies[DEMO_COOKIE], address, path)
        return Visitor(database, local_person(database))
    database = shared_database()
    token = cookies.get(session_cookie())
    if token and (person := signed_in_person(database, token)):
        return Visitor(database, person)
    if needs_sign_in(request):
        raise SignedOutError("You are signed out.")
    return Visitor(database, local_person(database))
