"""`segformer export`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from segformer.cli.console import console, progress_bars, warn
from segformer.corpus.writing.options import MEANINGS, ExportOptions, Offsets, Whose

commands = typer.Typer()


@commands.command("export")
def export_files(
    project: Annotated[str, typer.Option(metavar="NAME", help="The project to export.")],
    output: Annotated[Path, typer.Option(metavar="PATH", help="A file, a folder, a .zip, or - for standard output.")],
    format: Annotated[
        str | None,
        typer.Option(metavar="F", help=f"{MEANINGS['format']} By default the output's suffix decides, else jsonl."),
    ] = None,
    whose: Annotated[Whose, typer.Option(help=MEANINGS["whose"])] = ExportOptions.whose,
    annotator: Annotated[str | None, typer.Option(metavar="NAME", help=MEANINGS["annotator"])] = None,
    finished: Annotated[bool, typer.Option("--finished", help=MEANINGS["finished"])] = False,
    language: Annotated[list[str] | None, typer.Option(metavar="CODE", help=MEANINGS["language"])] = None,
    essay: Annotated[list[str] | None, typer.Option(metavar="ID", help=MEANINGS["record_id"])] = None,
    level: Annotated[int | None, typer.Option(metavar="N", help=MEANINGS["level"])] = None,
    metadata: Annotated[list[str] | None, typer.Option(metavar="COLUMN", help=MEANINGS["metadata"])] = None,
    file_names: Annotated[bool, typer.Option("--file-names", help=MEANINGS["file_names"])] = False,
    complete: Annotated[bool, typer.Option("--complete", help=MEANINGS["complete"])] = False,
    split: Annotated[str | None, typer.Option(metavar="80/10/10", help=MEANINGS["split"])] = None,
    data_card: Annotated[bool, typer.Option("--data-card", help=MEANINGS["data_card"])] = False,
    offsets: Annotated[Offsets | None, typer.Option(help=MEANINGS["offsets"])] = None,
    min_duration: Annotated[float | None, typer.Option(metavar="SECONDS", help=MEANINGS["min_duration"])] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace the file, or the earlier export in the folder.")
    ] = False,
) -> None:
    """Write a project's essays and finished segmentations, with pseudonyms and without notes."""
    from segformer.annotations.identity.people import local_person
    from segformer.annotations.library.projects import find_project
    from segformer.annotations.storage.database import Database
    from segformer.corpus.writing.destinations import format_for, into_path, into_stream
    from segformer.corpus.writing.export import Export
    from segformer.jobs.exporting import export_project

    options = ExportOptions(
        format=format_for(output, "--format", format, is_split=split is not None),
        whose=whose,
        annotator=annotator,
        finished=finished,
        language=tuple(language or ()),
        record_id=tuple(essay or ()),
        level=level,
        metadata=tuple(metadata or ()),
        file_names=file_names,
        complete=complete,
        split=split,
        data_card=data_card,
        offsets=offsets,
        min_duration=min_duration,
    )
    export = Export.of(project, options)
    database = Database.open(create=False)
    me = local_person(database)
    project_id = find_project(database, me, project).id
    piped = str(output) in ("-", "/dev/stdout")
    destination = (
        into_stream(sys.stdout.buffer, zipped=not export.is_one_file)
        if piped
        else into_path(output, export, overwrite=overwrite)
    )
    with progress_bars() as progress, destination as open_file:
        contents = export_project(database, me, project_id, export, open_file, progress)
    for caution in contents.cautions():
        warn(caution)
    if not piped:
        typer.echo(f"Exported {contents.essays:,} of {contents.essays + contents.left_out:,} essays to {output}.")
    if withheld := " ".join(contents.withheld()):
        (console.print if piped else typer.echo)(f"{withheld} See --metadata, --file-names and --complete.")
