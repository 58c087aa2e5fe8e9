"""`segformer worker`."""

from typing import Annotated

import typer

from segformer.cli.console import console

commands = typer.Typer()


@commands.command()
def worker(until_input_ends: Annotated[bool, typer.Option("--until-input-ends", hidden=True)] = False) -> None:
    """Run fine-tunings and proposals in the background. `serve` starts one of these by itself."""
    from segformer.jobs.background.worker_process import run_worker
    from segformer.jobs.logs import start_logging

    if not until_input_ends:
        console.print("Waiting for jobs. Ctrl-C stops the worker.")
    start_logging()
    run_worker(until_input_ends=until_input_ends)
