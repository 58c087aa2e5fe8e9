"""The caller, their projects, and the essays in them."""

from datetime import datetime
from typing import Annotated

from fastapi import Query, Request, Response
from pydantic import Field

from segformer.annotations.editor.marks import State
from segformer.annotations.errors import ConflictError, NotFoundError
from segformer.annotations.identity.people import checked_name
from segformer.annotations.library import essays, projects
from segformer.annotations.library.streaming import stream_records
from segformer.corpus.errors import InputError
from segformer.corpus.formats.jsonl import record_as_json
from segformer.corpus.formats.parts.record_schema import Record
from segformer.corpus.values.language import checked_language
from segformer.webapp.api.authentication import Caller, router_for
from segformer.webapp.api.record import record_response
from segformer.webapp.api.shapes import Answer, Body, Id, Page, Paging
from segformer.webapp.api.thread_pools import quick_pool

router = router_for("Projects and essays")


class Me(Answer):
    name: str = Field(examples=["leader"])
    is_admin: bool


class Project(Answer):
    id: int = Field(examples=[1])
    name: str = Field(examples=["Rivers"])
    guidelines: str
    labels: list[str]
    annotators_per_essay: int
    blind_share: float
    """The share of essays that are assigned without a proposal."""


class ProjectPage(Page[Project]):
    pass


class ProjectFilter(Paging):
    name: str | None = None
    """Only the project of exactly this name."""


class NewProject(Body):
    name: str = Field(min_length=1, max_length=100, examples=["Rivers"])


class EssaySummary(Answer):
    id: int = Field(examples=[1])
    record_id: str = Field(validation_alias="key", examples=["danube"])
    """The `id` that the essay was imported with."""
    name: str
    """Its title, else `record_id`."""
    language: str
    sentence_count: int
    segment_count: int | None
    """Null while there is neither work nor a proposal that the caller may see."""
    snippet: str
    passage: list[str]
    """With `search`, the matching passage of the text or metadata, in pieces that alternate context and match."""
    state: State
    """The state of the caller's own work, or else of the gold, or else of the latest finished work they may see."""
    is_gold: bool
    """Whether the essay has gold."""
    is_outdated: bool
    """Whether an annotation that the gold was made from has changed since."""
    changed_at: datetime


class EssayPage(Page[EssaySummary]):
    pass


class EssayFilter(Paging):
    search: str = ""
    """Words that must all occur in the id, title, metadata or text.

    They match in any order and case, and also inside longer words.
    """
    state: State | None = None
    language: str | None = None
    """A code such as `de`."""
    versus: str | None = None
    """For leaders: list first the essays on which this method's stored proposal differs most from that of `method`.
    Essays that lack either come last."""
    method: str | None = None
    """With `versus`. By default it is the proposal that each essay starts from."""


@router.get("/me", summary="Whose token this is")
@quick_pool
def get_me(caller: Caller) -> Me:
    """The person who owns the token."""
    return Me(name=caller.person.name, is_admin=caller.may("admin"))


@router.get("/projects", summary="List projects")
@quick_pool
def list_projects(caller: Caller, request: Request, asked: Annotated[ProjectFilter, Query()]) -> ProjectPage:
    """The projects that the caller belongs to, oldest first. An admin gets all."""
    known = projects.list_projects(caller.database, caller.person)
    return ProjectPage.of(request, asked, [each for each in known if asked.name in (None, each.name)])


@router.post("/projects", summary="Create a project", status_code=201)
@quick_pool
def create_project(caller: Caller, request: Request, response: Response, asked: NewProject) -> Project:
    """Only for admins."""
    name = checked_name(asked.name, "project")
    try:
        project = projects.create_project(caller.database, caller.person, name)
    except InputError as taken:
        raise ConflictError(str(taken)) from taken
    response.headers["Location"] = f"{request.url.path}/{project.id}"
    return Project.model_validate(project)


@router.get("/projects/{project_id}", summary="Get a project")
@quick_pool
def get_project(caller: Caller, project_id: Id) -> Project:
    """For the project's members."""
    return Project.model_validate(projects.get_project(caller.database, caller.person, project_id))


@router.get("/projects/{project_id}/essays", summary="List essays")
@quick_pool
def list_essays(caller: Caller, request: Request, project_id: Id, asked: Annotated[EssayFilter, Query()]) -> EssayPage:
    """In the order of import. A leader gets all, and other members those that are assigned to them."""
    if asked.method and not asked.versus:
        raise InputError("method goes with versus, which names the method to compare it with.")
    filters = asked.model_dump(exclude={"method", "versus"})
    filters["disagreement"] = (asked.method, asked.versus) if asked.versus else None
    filters["language"] = checked_language(asked.language) if asked.language else None
    found = essays.list_essays(caller.database, caller.person, project_id, **filters)
    return EssayPage.of(request, asked, found.essays, found.total)


@router.get("/projects/{project_id}/essays/{essay_id}", summary="Get an essay's record", response_model=Record)
@quick_pool
def get_essay(caller: Caller, project_id: Id, essay_id: Id) -> Response:
    """A leader gets everybody's work. Others get their own, and the proposals that the editor has shown them."""
    record = next(stream_records(caller.database, caller.person, project_id, [essay_id]), None)
    if record is None:
        raise NotFoundError(f"You have no essay {essay_id} in this project.")
    return record_response(record_as_json(record))
