"""Who is using a page or a route, and on which database."""

from dataclasses import dataclass
from functools import cache

from starlette.requests import Request

from annotations.access import Right
from annotations.database import Database
from annotations.people import Person, local_person
from annotations.projects import Project, default_project, list_projects


@dataclass(frozen=True)
class Visitor:
    database: Database
    person: Person

    def projects(self) -> tuple[Project, ...]:
        """The projects to choose from; never none."""
        return list_projects(self.database, self.person) or (default_project(self.database, self.person),)

    def may(self, right: Right) -> bool:
        """Whether to offer what needs this right. It grants nothing: rights are checked in `annotations`."""
        return self.person.is_local


@cache
def shared_database() -> Database:
    return Database.open()


def current_visitor() -> Visitor:
    """The visitor of the page that is being run."""
    return Visitor(shared_database(), local_person(shared_database()))


def visitor_of(request: Request) -> Visitor:
    return Visitor(shared_database(), local_person(shared_database()))
