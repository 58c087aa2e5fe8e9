"""An import of uploaded files in the background, so that it goes on when the person leaves the page."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from pydantic import TypeAdapter

from segformer.annotations.identity.people import Person
from segformer.annotations.jobs import Job, job_file
from segformer.annotations.storage.database import Database
from segformer.corpus.reading.containers import sources_of_bytes
from segformer.corpus.source import ReadOptions, Source
from segformer.jobs.importing import FileReport, checked_makers, import_and_propose
from segformer.jobs.queue import submit
from segformer.model.segmenting.progress import Progress

_REPORT = TypeAdapter(FileReport)


@dataclass(frozen=True)
class Upload:
    """How an uploaded file is to be read."""

    name: str
    options: ReadOptions
    text_columns: Mapping[str, str] = field(default_factory=dict)
    """The chosen text column for the file, or for each file in an archive, keyed by the name in its report."""

    def sources(self, data: bytes) -> Iterator[Source]:
        for source in sources_of_bytes(self.name, data, self.options):
            if column := self.text_columns.get(source.name):
                source.options = replace(source.options, text_column=column)
            yield source


def request_import(
    database: Database,
    actor: Person,
    project_id: int,
    files: Sequence[tuple[Upload, bytes]],
    *,
    annotator: str | None = None,
    as_method: str | None = None,
    take_revisions: bool = False,
    essays: int = 0,
) -> Job:
    """Has a worker run `import_uploads`. `essays` is how many the preview found, for the progress bar."""
    annotator, as_method = checked_makers(annotator, as_method)
    settings = {
        "uploads": [asdict(upload) for upload, _ in files],
        "annotator": annotator,
        "as_method": as_method,
        "take_revisions": take_revisions,
        "essays": essays,
    }
    return submit(database, actor, project_id, "import", settings, [data for _, data in files])


def import_uploads(
    database: Database, actor: Person, job: Job, progress: Progress, on_reports: Callable[[list[dict[str, Any]]], None]
) -> None:
    """Safe to retry, because stored essays are not added twice. `on_reports` gets the data that `reports_of` reads."""
    uploads = enumerate(TypeAdapter(list[Upload]).validate_python(job.settings["uploads"]))
    sources = (
        source
        for number, upload in uploads
        for source in upload.sources(job_file(database, actor, job.project_id, job.id, number))
    )

    def keep(reports: list[FileReport]) -> None:
        on_reports([_REPORT.dump_python(each, mode="json", exclude={"essay_ids"}) for each in reports])

    import_and_propose(
        database,
        actor,
        job.project_id,
        sources,
        annotator=job.settings["annotator"],
        as_method=job.settings.get("as_method"),
        take_revisions=job.settings.get("take_revisions", False),
        progress=lambda activity, done, _: progress(activity, done, job.settings["essays"]),
        on_stored=keep,
    )


def reports_of(job: Job) -> list[FileReport]:
    return [_REPORT.validate_python(each) for each in job.progress.reports]
