"""Downloads: a project in any format, a list of segments, one essay as our record, a model, and a backup."""

import io
import string
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import fields
from tempfile import TemporaryFile
from typing import IO, Any, Literal
from urllib.parse import quote, urlencode

from pydantic import BaseModel, Field, TypeAdapter, ValidationError, create_model
from starlette.datastructures import QueryParams
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

from segformer.annotations.backup.backups import backup_name, write_backup
from segformer.annotations.editor.editing import read_essay
from segformer.annotations.errors import NotFoundError
from segformer.annotations.library.filters import EssayFilter, selected_essays
from segformer.annotations.library.projects import get_project
from segformer.annotations.library.streaming import project_snapshot
from segformer.annotations.model_versions import list_versions
from segformer.annotations.segments.query import SegmentQuery
from segformer.corpus.errors import UserError
from segformer.corpus.formats.jsonl import record_line
from segformer.corpus.formats.parts.file_names import safe_name
from segformer.corpus.home import home_folder
from segformer.corpus.invalid import describe_validation_error
from segformer.corpus.limits import MB
from segformer.corpus.values.annotation import Role
from segformer.corpus.writing.destinations import into_stream
from segformer.corpus.writing.disclosure import publishable
from segformer.corpus.writing.export import Export
from segformer.corpus.writing.options import MEANINGS, ExportOptions
from segformer.jobs.exporting import export_project
from segformer.jobs.findings import export_segments
from segformer.jobs.model_card import archive_with_card
from segformer.webapp.editor.download import as_shown
from segformer.webapp.visitor import Visitor, visitor_of

_PRINTABLE = " " + string.punctuation.replace("%", "")

_PARAMETERS: dict[str, Any] = {
    each.name: (each.type, Field(each.default, description=MEANINGS[each.name])) for each in fields(ExportOptions)
}
ExportQuery: Any = create_model("ExportOptions", **_PARAMETERS)
"""The options of an export as query parameters."""


class _ProjectRequest(BaseModel):
    project: int = Field(ge=0, lt=2**31)


class _EssayRequest(BaseModel):
    essay: int = Field(ge=0, lt=2**31)
    role: Role = "annotator"


class _ModelRequest(_ProjectRequest):
    version: int = Field(ge=0, lt=2**31)


class _SegmentsRequest(_ProjectRequest):
    format: Literal["segments", "segments-xlsx"] = "segments"


def segments_address(project_id: int, query: SegmentQuery) -> str:
    return (
        f"ui/segments?{urlencode({'project': project_id} | {name: each for name, each in vars(query).items() if each})}"
    )


def export_address(project_id: int, options: ExportOptions, selection: str = "") -> str:
    chosen = {name: value for name, value in vars(options).items() if value != getattr(ExportOptions, name)}
    chosen |= {"selection": selection} if selection else {}
    return f"ui/export?{urlencode({'project': project_id, **chosen}, doseq=True)}"


def selected(visitor: Visitor, project_id: int, selection: str) -> list[int] | None:
    """The ids of the essays that match the library's filter. None means the whole project."""
    if not selection:
        return None
    return selected_essays(visitor.database, visitor.person, project_id, EssayFilter.parse(selection))


def export_response(visitor: Visitor, project_id: int, asked: BaseModel, selection: str = "") -> Response:
    """The download for `asked`, which is an `ExportQuery`. An export of several files is sent as a ZIP."""
    export = Export.of(get_project(visitor.database, visitor.person, project_id).name, ExportOptions(**dict(asked)))
    essay_ids = selected(visitor, project_id, selection)
    with _download_file(visitor) as file, into_stream(file, zipped=not export.is_one_file) as open_file:
        contents = export_project(visitor.database, visitor.person, project_id, export, open_file, essay_ids=essay_ids)
    name = export.main_file if export.is_one_file else f"{safe_name(export.name)}-{export.format.name}.zip"
    response = _attachment(file, name)
    if remarks := " ".join([*contents.cautions(), *contents.withheld()]):
        response.headers["Segformer-Warnings"] = quote(remarks, safe=_PRINTABLE)
    return response


def _project(visitor: Visitor, query: QueryParams) -> Response:
    repeatable = {name: query.getlist(name) for name in MEANINGS if getattr(ExportOptions, name) == ()}
    asked = ExportQuery.model_validate({**query, **repeatable})
    return export_response(
        visitor, _ProjectRequest.model_validate(dict(query)).project, asked, query.get("selection", "")
    )


def _segments(visitor: Visitor, query: QueryParams) -> Response:
    asked, wanted = _SegmentsRequest.model_validate(dict(query)), TypeAdapter(SegmentQuery).validate_python(dict(query))
    own = visitor.database, visitor.person, asked.project
    options = ExportOptions(format=asked.format, metadata=tuple(query.getlist("metadata")))
    export = Export.of(f"{get_project(*own).name}-segments", options)
    with _download_file(visitor) as file:
        export_segments(*own, wanted, export, file)
    return _attachment(file, export.main_file)


def _essay(visitor: Visitor, query: QueryParams) -> Response:
    """One essay's record, with all of the person's own work. Other people's is anonymised as in an export."""
    asked, person = _EssayRequest.model_validate(dict(query)), visitor.person
    workspace = read_essay(visitor.database, person, asked.essay, asked.role)
    with project_snapshot(visitor.database, person, workspace.project.id, [asked.essay]) as snapshot:
        for record in snapshot.records():
            allowed = publishable(record, snapshot.pseudonyms, own=person.name)
            shown = as_shown(allowed, workspace, person.name, snapshot.pseudonyms)
            state = "-in-progress" if workspace.revision and not workspace.finished else ""
            name = f"{safe_name(record.essay.name.rstrip('.…'))}{state}.jsonl"
            return _attachment(io.BytesIO(f"{record_line(shown)}\n".encode()), name)
    raise NotFoundError(f"There is no essay {asked.essay} among yours.")


def _model(visitor: Visitor, query: QueryParams) -> Response:
    asked = _ModelRequest.model_validate(dict(query))
    own = (visitor.database, visitor.person, asked.project)
    for version in list_versions(*own):
        if version.number == asked.version:
            archive = io.BytesIO(archive_with_card(*own, version))
            return _attachment(archive, f"segformer-{version.name}-{version.hash[:8]}.zip")
    raise NotFoundError(f"This project's model has no version {asked.version}.")


def _backup(visitor: Visitor, _: QueryParams) -> Response:
    with _download_file(visitor) as file:
        write_backup(visitor.database, visitor.person, file)
    return _attachment(file, backup_name())


@contextmanager
def _download_file(visitor: Visitor) -> Iterator[IO[bytes]]:
    """A temporary file that stays open unless the block raises, so that a download is written in full before it is
    sent.
    """
    with ExitStack() as until_whole:
        # A demo visitor's text must never be written to disk.
        yield io.BytesIO() if visitor.is_demo else until_whole.enter_context(TemporaryFile(dir=home_folder()))
        until_whole.pop_all()


def _attachment(file: IO[bytes], name: str) -> Response:
    """Sends the file from its start, and closes it."""
    headers = {
        "Content-Disposition": f"attachment; filename*=UTF-8''{quote(name)}",
        "Content-Length": str(file.seek(0, io.SEEK_END)),
        "Cache-Control": "no-store",
    }
    return StreamingResponse(_chunks(file), media_type="application/octet-stream", headers=headers)


def _download(path: str, answer: Callable[[Visitor, QueryParams], Response]) -> Route:
    def endpoint(request: Request) -> Response:
        try:
            return answer(visitor_of(request), request.query_params)
        except ValidationError as error:
            raise UserError(describe_validation_error(error.errors(), "parameter")) from error

    return Route(f"/ui/{path}", endpoint, name=path)


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        while chunk := file.read(MB):
            yield chunk


ROUTES = [
    _download("export", _project),
    _download("segments", _segments),
    _download("editor/download", _essay),
    _download("model", _model),
    _download("backup", _backup),
]
