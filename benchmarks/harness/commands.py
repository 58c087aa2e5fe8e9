"""The command line of the benchmarks, and the options that several of them take."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from segformer.corpus.errors import UserError

FAST_MODEL = "english-fast"
"""The English model that encodes each sentence alone, as the paper's does."""

Corpora = Annotated[
    Path, typer.Argument(exists=True, file_okay=False, help="The folder of corpora that docs/benchmarks.md describes.")
]
CorpusNames = Annotated[
    list[str] | None, typer.Option("--corpus", metavar="NAME", help="Only this corpus. May be repeated.")
]
First = Annotated[int | None, typer.Option(min=1, metavar="N", help="Use only the first N essays of a corpus.")]
Model = Annotated[str, typer.Option(metavar="NAME|DIR", help="A shipped model, or a model's folder.")]
OtherModel = Annotated[
    str | None, typer.Option(metavar="NAME|DIR", help="Use this model in place of the language's default.")
]
Seeds = Annotated[int, typer.Option(min=1, help="How often each network is trained, from another seed.")]
Split = Annotated[str, typer.Option(help="test or validation.")]
Steps = Annotated[int, typer.Option(min=1, help="The length of each training run.")]
Size = Annotated[float, typer.Option(min=0.01, help="Multiplies the size of every input.")]


def command_line(description: str | None, *commands: Callable[..., None]) -> typer.Typer:
    """Each function becomes a command with the same name, and its docstring becomes the help."""
    app = typer.Typer(
        help=description,
        no_args_is_help=True,
        add_completion=False,
        context_settings={"max_content_width": 120, "terminal_width": 120},
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    for command in commands:
        app.command()(command)
    return app


def run(app: typer.Typer) -> None:
    try:
        app()
    except UserError as error:
        sys.exit(f"Error: {error}")
