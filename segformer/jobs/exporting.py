"""Exports a consistent snapshot of a project."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from segformer.annotations.identity.people import Person
from segformer.annotations.library.projects import Project, get_project
from segformer.annotations.library.streaming import Snapshot, project_snapshot
from segformer.annotations.storage.database import Database
from segformer.corpus.values.publication import Description
from segformer.corpus.values.record import Record
from segformer.corpus.writing.contents import Contents
from segformer.corpus.writing.export import Export, Opener
from segformer.model.describing.phrases.key_phrases import suggested_titles
from segformer.model.segmenting.progress import Progress


def export_project(
    database: Database,
    actor: Person,
    project_id: int,
    export: Export,
    open_file: Opener,
    progress: Progress | None = None,
    essay_ids: Iterable[int] | None = None,
) -> Contents:
    """Anyone but the project's leader gets only their own essays and their own work."""
    export = _described(export, get_project(database, actor, project_id))
    with project_snapshot(database, actor, project_id, essay_ids) as snapshot:
        export.check_columns(snapshot.columns() if export.columns else [])
        export = replace(export, essay_ids=snapshot.exported_ids(), suggest_titles=suggested_titles)
        contents = export.write(lambda: _records(snapshot, progress), open_file, snapshot.pseudonyms)
        return replace(contents, blind=snapshot.count_blind())


def survey_project(
    database: Database,
    actor: Person,
    project_id: int,
    export: Export,
    progress: Progress | None = None,
    essay_ids: Iterable[int] | None = None,
) -> Contents:
    """Counts what `export_project` would write."""
    export = _described(export, get_project(database, actor, project_id))
    with project_snapshot(database, actor, project_id, essay_ids) as snapshot:
        export = replace(export, essay_ids=snapshot.exported_ids())
        return replace(export.survey(_records(snapshot, progress), snapshot.pseudonyms), blind=snapshot.count_blind())


def _described(export: Export, project: Project) -> Export:
    labels = dict.fromkeys(project.labels, "") | dict(project.label_descriptions)
    description = Description(publication=project.publication, guidelines=project.guidelines, label_descriptions=labels)
    return replace(export, description=description)


def _records(snapshot: Snapshot, progress: Progress | None) -> Iterator[Record]:
    for done, record in enumerate(snapshot.records(), 1):
        yield record
        if progress:
            progress("Exporting essays", done, len(snapshot.essay_ids))
