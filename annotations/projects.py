"""Projects: a set of essays with its guidelines and labels."""

from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa
from sqlalchemy.exc import IntegrityError

from annotations.access import needs
from annotations.database import Database
from annotations.errors import NotFoundError
from annotations.people import Person, checked_name
from annotations.tables import projects
from corpus.errors import InputError

DEFAULT_NAME = "My essays"


@dataclass(frozen=True)
class Project:
    id: int
    name: str
    guidelines: str = ""
    labels: tuple[str, ...] = ()


@needs("person")
def list_projects(database: Database, actor: Person) -> tuple[Project, ...]:
    """The projects that the actor belongs to, oldest first."""
    with database.reading() as connection:
        return tuple(map(_project, connection.execute(sa.select(projects).order_by(projects.c.id))))


@needs("member")
def get_project(database: Database, actor: Person, project_id: int) -> Project:
    with database.reading() as connection:
        return load_project(connection, project_id)


@needs("person")
def find_project(database: Database, actor: Person, name: str) -> Project:
    known = {project.name: project for project in list_projects(database, actor)}
    name = checked_name(name, "project")
    if name not in known:
        raise NotFoundError(f"There is no project named {name!r} (there are: {', '.join(known) or 'none'}).")
    return known[name]


@needs("admin")
def create_project(database: Database, actor: Person, name: str) -> Project:
    name = checked_name(name, "project")
    try:
        with database.writing() as connection:
            return _project(connection.execute(sa.insert(projects).values(name=name).returning(projects)).one())
    except IntegrityError as error:
        raise InputError(f"There is already a project named {name!r}.") from error


@needs("person")
def find_or_create_project(database: Database, actor: Person, name: str) -> Project:
    try:
        return find_project(database, actor, name)
    except NotFoundError:
        try:
            return create_project(database, actor, name)
        except InputError:  # somebody else was quicker
            return find_project(database, actor, name)


@needs("person")
def default_project(database: Database, actor: Person) -> Project:
    """The actor's oldest project. One is created when there is none."""
    known = list_projects(database, actor)
    return known[0] if known else find_or_create_project(database, actor, DEFAULT_NAME)


def load_project(connection: sa.Connection, project_id: int) -> Project:
    return _project(connection.execute(sa.select(projects).where(projects.c.id == project_id)).one())


def _project(row: sa.Row[Any]) -> Project:
    return Project(row.id, row.name, row.guidelines, tuple(row.labels))
