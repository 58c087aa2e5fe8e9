"""Adding essays to a project, from uploaded files or from JSON."""

from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import aclosing, asynccontextmanager, contextmanager
from functools import partial
from hashlib import sha256
from tempfile import SpooledTemporaryFile
from typing import Annotated, Any, BinaryIO, Self, cast

from fastapi import Query, Request
from pydantic import Field
from starlette.datastructures import UploadFile

from segformer.annotations.errors import ForbiddenError
from segformer.corpus import limits
from segformer.corpus.errors import InputError
from segformer.corpus.reading.containers import sources_of_bytes
from segformer.corpus.reading.doccano_users import options_for_files
from segformer.corpus.reading.readers import FORMATS, checked_format
from segformer.corpus.source import OffsetUnit, ReadOptions
from segformer.jobs.importing import FileReport, dry_run, import_and_propose
from segformer.jobs.queue import request_proposals
from segformer.webapp.api.authentication import Caller, router_for
from segformer.webapp.api.shapes import Answer, Id, Parameters
from segformer.webapp.api.thread_pools import file_pool, quick_pool
from segformer.webapp.serving.body_limit import bounded
from segformer.webapp.visitor import Visitor

router = router_for("Import and export")

MOST_FILES = 1000
_FILES = {"type": "array", "items": {"type": "string", "format": "binary"}, "minItems": 1, "maxItems": MOST_FILES}
_EXAMPLE = [
    {"id": "danube", "text": "The Danube rises in the Black Forest. It ends in the Black Sea."},
    {"id": "bees", "sentences": ["Bees make honey.", "Rivers run."], "segments": [{"start": 0}, {"start": 1}]},
]
# Written by hand, because the route reads the body itself, after checking that the caller may import.
_BODIES: dict[str, Any] = {
    "application/json": {
        "schema": {
            "description": "Texts, records, or objects with a `text`, whose other fields are kept as metadata.",
            "anyOf": [
                {"type": "object"},
                {"type": "array", "items": {"anyOf": [{"type": "object"}, {"type": "string"}]}},
            ],
            "examples": [_EXAMPLE],
        }
    },
    "multipart/form-data": {"schema": {"type": "object", "properties": {"file": _FILES}, "required": ["file"]}},
}


class ImportOptions(Parameters):
    format: str | None = Field(None, json_schema_extra={"enum": [*FORMATS, None]})
    """By default it is detected from each file's content."""
    annotator: str | None = None
    """Store the boundaries as this person's finished work."""
    as_method: str | None = None
    """Store the boundaries as the predictions of a method of this name. They are never truth, nor a person's work."""
    take_revisions: bool = False
    """Replace a person's stored work with the files' revised version."""
    language: str | None = None
    """By default it is detected."""
    text_column: str | None = None
    """The column or field with the essays' text. By default it is detected."""
    encoding: str | None = None
    """By default it is detected."""
    offsets: OffsetUnit | None = None
    """The unit of the spans' offsets. By default, whichever fits the sentences."""
    propose: bool = True
    """Start a job that proposes boundaries for the essays without any."""
    dry_run: bool = False
    """Report what is understood and what would be added, and store nothing."""


class ImportedFile(Answer):
    name: str = Field(examples=["essays.csv"])
    format: str | None
    essays: int
    """How many essays were read."""
    added: int
    duplicates: int
    """Essays whose text the project had already. Their new annotations are added."""
    annotations: int
    """How many annotations were added."""
    revisions: int
    """How many annotations are revised versions of stored ones. Only `take_revisions` stores them."""
    revisions_taken: int
    essay_ids: list[int]
    """The ids of the added essays and the duplicates, in the file's order."""
    errors: list[str]
    """Why the file, or a line or row of it, was refused."""
    warnings: list[str]

    @classmethod
    def of(cls, report: FileReport) -> Self:
        renamed = {"added": report.new, "duplicates": report.known, "warnings": report.all_warnings()}
        return cls.model_validate(vars(report) | renamed)


class ImportReport(Answer):
    added: int
    duplicates: int
    refused: int
    """How many files, lines or rows could not be read. `files` says why."""
    job_id: int | None
    """The job that proposes boundaries, if one was started."""
    files: list[ImportedFile]


@router.post(
    "/projects/{project_id}/import",
    summary="Import essays",
    openapi_extra={"requestBody": {"required": True, "content": _BODIES}},
)
async def import_essays(
    caller: Caller, request: Request, project_id: Id, asked: Annotated[ImportOptions, Query()]
) -> ImportReport:
    """For the project's leaders. Send JSON, or upload files in any format that the page Import takes.

    A part that cannot be read does not stop the others, so look at `refused`. When no part can be read, the
    answer is an error. Sending again adds no duplicate.
    """
    if not await quick_pool(caller.may)("leader", project_id):
        raise ForbiddenError("Only a project's leaders can import into it.")
    if request.headers.get("content-type", "").lower().startswith("application/json"):
        asked.format = asked.format or "json"  # Or broken JSON would be read as a plain-text essay.
    async with _uploads(bounded(request, limits.FILE_BYTES)) as uploads:
        return await _import(caller, project_id, uploads, asked)


@asynccontextmanager
async def _uploads(request: Request) -> AsyncIterator[Sequence[UploadFile]]:
    """The uploaded files, spooled to disk until a thread is free. A body that is not a form counts as one file."""
    if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        async with aclosing(request.stream()) as chunks:
            with SpooledTemporaryFile(limits.MB) as file:
                body, digest = UploadFile(cast(BinaryIO, file)), sha256()
                async for chunk in chunks:
                    digest.update(chunk)
                    await body.write(chunk)
                # Essays without an id are named after their file, so each body needs a name of its own.
                body.filename = f"request-{digest.hexdigest()[:10]}"
                await body.seek(0)
                yield [body]
        return
    async with request.form(max_files=MOST_FILES) as form:
        files = [value for _, value in form.multi_items() if isinstance(value, UploadFile)]
        if not files or len(files) < len(form.multi_items()):
            raise InputError("The form must hold files and nothing else: options go in the address.")
        yield files


@contextmanager
def _peeking(upload: UploadFile) -> Iterator[BinaryIO]:
    """Lends the file, and leaves it open and at its start."""
    try:
        yield upload.file
    finally:
        upload.file.seek(0)


@file_pool
def _import(caller: Visitor, project_id: int, uploads: Sequence[UploadFile], asked: ImportOptions) -> ImportReport:
    given = asked.model_dump(include={"language", "text_column", "encoding", "offsets"})
    options = ReadOptions(format=asked.format and checked_format(asked.format), **given)
    own_options = options_for_files(((upload.filename or "", partial(_peeking, upload)) for upload in uploads), options)
    sources = (
        source
        for upload, own in zip(uploads, own_options, strict=True)
        for source in sources_of_bytes(upload.filename or "", upload.file.read(), own)
    )
    where, job = (caller.database, caller.person, project_id), None
    if asked.dry_run:
        reports = dry_run(*where, sources, annotator=asked.annotator, as_method=asked.as_method)
    else:
        propose = request_proposals if asked.propose else None
        reports, job = import_and_propose(
            *where,
            sources,
            annotator=asked.annotator,
            as_method=asked.as_method,
            take_revisions=asked.take_revisions,
            propose=propose,
        )
    if not any(report.essays for report in reports):
        raise _refusal(reports)
    return ImportReport(
        added=sum(report.new for report in reports),
        duplicates=sum(report.known for report in reports),
        refused=sum(len(report.errors) for report in reports),
        job_id=job.id if job else None,
        files=[ImportedFile.of(report) for report in reports],
    )


def _refusal(reports: Sequence[FileReport]) -> InputError:
    """The error for an import in which no essay could be read."""
    for report in reports:
        if report.errors:
            return (limits.LimitError if report.too_large else InputError)(f"{report.name}: {report.errors[0]}")
    return InputError("The request holds no essay.")
