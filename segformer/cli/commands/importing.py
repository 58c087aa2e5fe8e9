"""`segformer import`."""

from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from segformer.cli.console import console, progress_bars, warn
from segformer.corpus.errors import UserError

if TYPE_CHECKING:
    from segformer.annotations.identity.people import Person
    from segformer.annotations.storage.database import Database
    from segformer.corpus.source import Source
    from segformer.jobs.importing import FileReport

commands = typer.Typer()

Offsets = Literal["code-points", "utf-16"]


@commands.command("import")
def import_files(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Documents, tables, corpora, folders, ZIPs.")],
    project: Annotated[str, typer.Option(metavar="NAME", help="It is created when it is missing.")],
    format: Annotated[str | None, typer.Option(metavar="F", help="By default it is detected from the content.")] = None,
    annotator: Annotated[
        str | None, typer.Option(metavar="NAME", help="Store the files' boundaries as this person's finished work.")
    ] = None,
    as_method: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Store the files' boundaries as this method's predictions, to compare."),
    ] = None,
    take_revisions: Annotated[
        bool, typer.Option("--take-revisions", help="Replace a person's stored work with the files' revised version.")
    ] = False,
    language: Annotated[str | None, typer.Option(metavar="CODE", help="By default it is detected.")] = None,
    text_column: Annotated[
        str | None, typer.Option(metavar="NAME", help="The column or field with the essays. By default it is found.")
    ] = None,
    encoding: Annotated[str | None, typer.Option(metavar="NAME", help="By default it is detected.")] = None,
    offsets: Annotated[
        Offsets | None, typer.Option(help="The unit of span offsets. By default, whichever fits the sentences.")
    ] = None,
    propose: Annotated[bool, typer.Option(help="Let the model propose for essays that have no boundaries.")] = True,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Report what is understood, and store nothing.")] = False,
) -> None:
    """Add essays, with any boundaries that they have, to a project. Importing again adds no duplicate."""
    from segformer.corpus.reading.containers import sources_of_paths
    from segformer.corpus.reading.readers import checked_format
    from segformer.corpus.source import ReadOptions
    from segformer.jobs.importing import checked_makers, revisions_left

    annotator, as_method = checked_makers(annotator, as_method)
    options = ReadOptions(
        format=format and checked_format(format),
        language=language,
        text_column=text_column,
        encoding=encoding,
        offsets=offsets,
    )
    sources = sources_of_paths(files, options)
    if dry_run:
        reports = _foreseen(project, sources, annotator, as_method)
        _tell(reports)
    else:
        reports = _imported(project, sources, annotator, as_method, take_revisions=take_revisions, propose=propose)
    if revisions_left(reports) and not take_revisions:
        warn("To replace the stored work with the files' revised version, import with --take-revisions.")
    if any(report.errors for report in reports):
        raise typer.Exit(1)


def _imported(
    project: str,
    sources: "Iterable[Source]",
    annotator: str | None,
    as_method: str | None,
    *,
    take_revisions: bool,
    propose: bool,
) -> "list[FileReport]":
    from segformer.annotations.identity.people import local_person
    from segformer.annotations.library.projects import find_or_create_project
    from segformer.annotations.storage.database import Database
    from segformer.jobs.importing import import_and_propose, outcome

    database = Database.open()
    me = local_person(database)
    own = (database, me, find_or_create_project(database, me, project).id)
    with ExitStack() as bars:

        def tell(reports: "list[FileReport]") -> None:
            bars.close()
            _tell(reports)
            typer.echo(f"{project}: {outcome(reports)}")

        progress, proposer = bars.enter_context(progress_bars()), _propose_now if propose else None
        reports, _ = import_and_propose(
            *own,
            sources,
            annotator=annotator,
            as_method=as_method,
            take_revisions=take_revisions,
            propose=proposer,
            progress=progress,
            on_stored=tell,
        )
    return reports


def _propose_now(database: "Database", actor: "Person", project_id: int) -> None:
    from segformer.jobs.proposals import propose_for_project

    try:
        with progress_bars() as progress:
            propose_for_project(database, actor, project_id, progress=progress)
    except UserError as error:
        warn(f"The essays are stored, but without the model's proposals. {error}")


def _foreseen(
    project: str, sources: "Iterable[Source]", annotator: str | None, as_method: str | None
) -> "list[FileReport]":
    """Runs the import as a dry run. A missing database or project counts as empty, and is not created."""
    from segformer.annotations.errors import NoDatabaseError, NotFoundError
    from segformer.annotations.identity.people import local_person
    from segformer.annotations.library.projects import create_project, find_project
    from segformer.annotations.storage.database import Database
    from segformer.jobs.importing import dry_run

    try:
        database = Database.open(create=False)
        found = find_project(database, local_person(database), project)
    except (NoDatabaseError, NotFoundError):
        database = Database.in_memory()
        found = create_project(database, local_person(database), project)
    return dry_run(database, local_person(database), found.id, sources, annotator=annotator, as_method=as_method)


def _tell(reports: "Iterable[FileReport]") -> None:
    for report in reports:
        if report.essays:
            typer.echo(f"{report.name}: {report.summary()}")
        for message in report.all_warnings():
            warn(f"{report.name}: {message}")
        for message in report.errors:
            console.print(f"Error: {report.name}: {message}", style="red")
