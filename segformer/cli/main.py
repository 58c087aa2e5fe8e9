"""The entry point: gathers the commands and shows a user's mistake as one sentence."""

import gc
import os
import sys
from importlib.metadata import version
from typing import Annotated

import typer

from segformer.cli.commands import (
    agreement,
    backups,
    exporting,
    finetune,
    importing,
    migrate,
    segment,
    serve,
    tokens,
    train,
    users,
    worker,
)
from segformer.corpus.errors import UserError

COLLECTION_THRESHOLD = 100_000
"""Python's default triggers garbage collection constantly during large imports and on pages with many rows."""

app = typer.Typer(
    name="segformer",
    help="Find the topic boundaries in essays, correct them, and export the corpus.",
    no_args_is_help=True,
    add_completion=False,
    context_settings={"max_content_width": 120},
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # Rich's help shows a flag as if it took a <bool>.
)
for module in (
    serve,
    segment,
    importing,
    exporting,
    agreement,
    finetune,
    train,
    users,
    tokens,
    backups,
    migrate,
    worker,
):
    app.add_typer(module.commands)


def _print_version(asked: bool) -> None:
    if asked:
        typer.echo(f"segformer {version('segformer-studio')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version and exit.")
    ] = False,
) -> None:
    pass


def main() -> None:
    gc.set_threshold(COLLECTION_THRESHOLD)
    try:
        app()
    except UserError as error:
        sys.exit(f"Error: {error.with_detail}")
    except BrokenPipeError:
        # The reader, such as `head`, closed the pipe. Redirect stdout, or the flush at exit fails again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        sys.exit(f"Error: {error.filename}: {error.strerror}." if error.filename else f"Error: {error}.")
