"""`segformer backup` and `segformer restore`."""

from pathlib import Path
from typing import Annotated

import typer

from segformer.cli.console import warn

commands = typer.Typer()


@commands.command()
def backup(
    path: Annotated[Path, typer.Argument(metavar="PATH", help="A file, or an existing folder to put a dated file in.")],
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the file if it exists.")] = False,
) -> None:
    """Back up everything, including accounts and fine-tuned models, to one file. Editing can continue meanwhile."""
    from segformer.annotations.backup.backups import backup_name, save_backup
    from segformer.annotations.identity.people import local_person
    from segformer.annotations.storage.database import Database

    database = Database.open(create=False)
    path = path / backup_name() if path.is_dir() else path
    contents = save_backup(database, local_person(database), path, overwrite=overwrite)
    typer.echo(f"Backed up {contents} to {path}.")


@commands.command()
def restore(
    path: Annotated[Path, typer.Argument(metavar="PATH", help="A backup, from SQLite or from PostgreSQL.")],
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace all that the database holds, after backing it up.")
    ] = False,
) -> None:
    """Read a backup into an empty SQLite or PostgreSQL database."""
    from segformer.annotations.backup.backups import restore_backup
    from segformer.annotations.identity.people import local_person
    from segformer.annotations.storage.database import Database

    database = Database.open()
    restored = restore_backup(database, local_person(database), path, overwrite=overwrite)
    typer.echo(f"Restored {restored.contents} to {database.name}.")
    if restored.safety_copy:
        typer.echo(f"What it held before is in {restored.safety_copy}.")
    for note in restored.notes:
        warn(note)
