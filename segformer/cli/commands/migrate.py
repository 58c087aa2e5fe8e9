"""`segformer migrate`."""

import os
import signal
import sys
import threading

import typer

from segformer.cli.console import console

commands = typer.Typer()


@commands.command()
def migrate() -> None:
    """Bring the database up to this release's schema. A host's release phase runs this before it starts the rest."""
    from segformer.annotations.storage.database import Database

    database = Database.open()
    database.close()
    if database.safety_copy:
        console.print(f"What the database held before is in {database.safety_copy}.")
    console.print("The database is up to date.")
    if _is_part_of_plain_honcho_start():
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
        console.print("This process stays, because honcho stops all the others as soon as one ends.")
        threading.Event().wait()


def _is_part_of_plain_honcho_start() -> bool:
    """Whether honcho started the release process together with the others.

    honcho has no release phase, and stops every process when one ends. So this one must keep running, except under
    `honcho start release`. Only honcho's command line shows which case it is.
    """
    import psutil

    kind = os.environ.get("HONCHO_PROCESS_NAME", "").partition(".")[0]
    return kind == "release" and not any(kind in parent.cmdline() for parent in psutil.Process().parents()[:2])
