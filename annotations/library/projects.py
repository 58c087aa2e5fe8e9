"""Projects: a set of essays with its guidelines and labels."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from operator import attrgetter
from typing import Any, Literal, get_args

import sqlalchemy as sa
from pydantic import TypeAdapter
from sqlalchemy.exc import IntegrityError

from segformer.annotations.errors import ForbiddenError, NotFoundError, require_unchanged
from segformer.annotations.identity.access import needs, roles_of
from segformer.annotations.identity.people import Person, checked_name
from segformer.annotations.storage.database import Database
from segformer.annotations.storage.search_index import purge_index
from segformer.annotations.storage.tables import Row, memberships, projects
from segformer.corpus.errors import InputError
from segformer.corpus.values.publication import Publication
from segformer.corpus.values.segmentation import LEVELS

DEFAULT_NAME = "My essays"
MAX_ANNOTATORS = 20
MAX_GUIDELINES_LENGTH = 50_000
MAX_DESCRIPTION_LENGTH = 300
QueueOrder = Literal["in_order", "least_certain", "disagreement"]
Start = Literal["method", "paragraphs", "empty"]
Seen = Mapping[str, object]
"""The values that a form showed, such as {"publication.licence": "CC0"}. If one has changed since, nothing is saved."""


@dataclass(frozen=True, kw_only=True)
class ProposalDefaults:
    """What annotators start from.

    `set_proposal_defaults` validates the method and granularity, which needs `model/`.
    """

    start: Start = "method"
    method: str = "segformer"
    granularity: str = "auto"
    versus: str = "c99"
    """The method that each proposal is compared with, when the queue is ordered by disagreement."""
    labels: bool = True
    """Whether the editor proposes labels."""


@dataclass(frozen=True)
class Project:
    id: int
    name: str
    guidelines: str = ""
    labels: tuple[str, ...] = ()
    annotators_per_essay: int = 2
    blind_share: float = 0.0
    """The share of essays that are assigned without a proposal."""
    queue_order: QueueOrder = "in_order"
    levels: int = 1
    closed_labels: bool = False
    """Whether segments can only have labels from `labels`."""
    label_descriptions: Mapping[str, str] = field(default_factory=dict, hash=False)
    proposal_defaults: ProposalDefaults = field(default_factory=ProposalDefaults)
    publication: Publication = field(default_factory=Publication)
    renamed_labels: Mapping[str, str] = field(default_factory=dict, hash=False)
    """Each renamed label's current name. An entry is dropped when the old name is added to the list again."""


_PROJECT = TypeAdapter(Project)


@needs("person")
def list_projects(database: Database, actor: Person) -> tuple[Project, ...]:
    """The projects that the actor belongs to, oldest first."""
    with database.reading() as connection:
        query = sa.select(projects).order_by(projects.c.id)
        if "admin" not in roles_of(connection, actor, None):
            query = query.where(projects.c.id.in_(sa.select(memberships.c.project_id).filter_by(person_id=actor.id)))
        return tuple(map(_project, connection.execute(query)))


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
        except InputError:  # somebody else created it meanwhile
            return find_project(database, actor, name)


@needs("person")
def default_project(database: Database, actor: Person) -> Project:
    """The actor's oldest project. For an admin, one is created when there is none."""
    if known := list_projects(database, actor):
        return known[0]
    try:
        return find_or_create_project(database, actor, DEFAULT_NAME)
    except ForbiddenError as error:
        raise NotFoundError("You are in no project yet. Ask a project's leader to add you.") from error


@needs("leader")
def update_project(
    database: Database, actor: Person, project_id: int, *, seen: Seen | None = None, **changes: Any
) -> Project:
    """`changes` are fields of `Project`. Essays that are assigned already stay as they are."""
    with database.writing() as connection:
        project = _load_if_unchanged(connection, project_id, seen)
        return store_project(connection, replace(project, **changes, id=project_id))


@needs("leader")
def update_publication(
    database: Database, actor: Person, project_id: int, *, seen: Seen | None = None, **changes: Any
) -> Project:
    """`changes` are fields of `Publication`."""
    with database.writing() as connection:
        project = _load_if_unchanged(connection, project_id, seen)
        return store_project(connection, replace(project, publication=replace(project.publication, **changes)))


@needs("leader")
def describe_label(
    database: Database, actor: Person, project_id: int, name: str, description: str = "", *, seen: str | None = None
) -> Project:
    """Sets a label's description. `seen` is the one that the form showed: if that has changed, nothing is saved."""
    with database.writing() as connection:
        lock_project(connection, project_id)
        project = load_project(connection, project_id)
        if name not in project.labels:
            raise NotFoundError(f"{name!r} is not in the list of labels: it may have been renamed.")
        if seen is not None:
            require_unchanged(project.label_descriptions.get(name, ""), seen)
        described = {**project.label_descriptions, name: description}
        return store_project(connection, replace(project, label_descriptions=described))


@needs("admin")
def delete_project(database: Database, actor: Person, project_id: int) -> None:
    """Deletes the project with its essays and everybody's work on them."""
    with database.writing() as connection:
        connection.execute(sa.delete(projects).filter_by(id=project_id))
        purge_index(connection)


def lock_project(connection: sa.Connection, project_id: int) -> None:
    """Call this in a write transaction: raises if the project was deleted while we waited for the write lock."""
    if not connection.scalar(sa.select(projects.c.id).filter_by(id=project_id)):
        raise NotFoundError(f"There is no project {project_id}: it may have been deleted.")


def store_project(connection: sa.Connection, project: Project) -> Project:
    project = _checked(project)
    try:
        connection.execute(sa.update(projects).filter_by(id=project.id), asdict(project))
    except IntegrityError as error:
        raise InputError(f"There is already a project named {project.name!r}.") from error
    return project


def load_project(connection: sa.Connection, project_id: int) -> Project:
    return _project(connection.execute(sa.select(projects).where(projects.c.id == project_id)).one())


def tidy_labels(lines: Iterable[str]) -> tuple[str, ...]:
    """The labels, normalised, without empty lines and duplicates."""
    return tuple(dict.fromkeys(checked_name(label, "label") for label in lines if label.strip()))


def _load_if_unchanged(connection: sa.Connection, project_id: int, seen: Seen | None) -> Project:
    lock_project(connection, project_id)
    project = load_project(connection, project_id)
    for setting, value in (seen or {}).items():
        require_unchanged(attrgetter(setting)(project), value)
    return project


def _project(row: Row) -> Project:
    return _PROJECT.validate_python({name: value for name, value in row._asdict().items() if value is not None})


def _checked(project: Project) -> Project:
    if not 1 <= project.annotators_per_essay <= MAX_ANNOTATORS:
        raise InputError(f"An essay can have 1 to {MAX_ANNOTATORS} annotators, not {project.annotators_per_essay}.")
    if not 0 <= project.blind_share <= 1:
        raise InputError(f"The blind share must lie between 0 and 1, but is {project.blind_share}.")
    if project.queue_order not in get_args(QueueOrder):
        raise InputError(f"The order of a queue must be one of {', '.join(get_args(QueueOrder))}.")
    if project.proposal_defaults.start not in get_args(Start):
        raise InputError(f"What essays start from must be one of {', '.join(get_args(Start))}.")
    if type(project.levels) is not int or project.levels not in LEVELS:
        raise InputError(f"A project can have 1, 2 or 3 levels, not {project.levels}.")
    if len(project.guidelines) > MAX_GUIDELINES_LENGTH:
        raise InputError(f"Guidelines can have at most {MAX_GUIDELINES_LENGTH:,} characters.")
    labels = tidy_labels(project.labels)
    described = {label: " ".join(project.label_descriptions.get(label, "").split()) for label in labels}
    if any(len(description) > MAX_DESCRIPTION_LENGTH for description in described.values()):
        raise InputError(f"The description of a label can have at most {MAX_DESCRIPTION_LENGTH} characters.")
    return replace(
        project,
        name=checked_name(project.name, "project"),
        labels=labels,
        label_descriptions={label: description for label, description in described.items() if description},
        renamed_labels={old: new for old, new in project.renamed_labels.items() if old not in labels},
    )
