"""`segformer train`."""

import json
import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from segformer.cli.console import console, progress_bars
from segformer.corpus.errors import UserError
from segformer.model.network.config import ContextEncoder
from segformer.model.training.recipe import ABLATIONS, EncoderTraining, Preset

if TYPE_CHECKING:
    from segformer.model.training.loop import Report

commands = typer.Typer()

LIST_OPTIONS = ("--train", "--validation", "--share", "--scale", "--first")


class ManyValues(typer.core.TyperCommand):
    """Lets an option take several values, as from a shell glob: `--train a b` means `--train a --train b`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        spelled: list[str] = []
        option = None
        for argument in args:
            if argument.startswith("-"):
                option = argument.partition("=")[0]
            elif option in LIST_OPTIONS and spelled[-1] != option:
                spelled.append(str(option))
            spelled.append(argument)
        return super().parse_args(ctx, spelled)


@commands.command(cls=ManyValues)
def train(
    train: Annotated[list[Path], typer.Option(metavar="FILE...", help="Segmented essays to learn from.")],
    validation: Annotated[list[Path], typer.Option(metavar="FILE...", help="Essays to choose the thresholds on.")],
    output: Annotated[Path, typer.Option(metavar="DIR", help="A new folder for the model.")],
    preset: Annotated[
        Preset,
        typer.Option(help="The recipe: granularity trains only the head of --model, paper follows Bai et al."),
    ] = "default",
    model: Annotated[str | None, typer.Option(metavar="NAME|DIR", help="Start from this model.")] = None,
    teacher: Annotated[
        str | None, typer.Option(metavar="NAME|DIR", help="Also learn from this model's probabilities.")
    ] = None,
    encoder: Annotated[str | None, typer.Option(metavar="NAME|DIR", help="Another base encoder.")] = None,
    encoder_training: Annotated[
        EncoderTraining | None, typer.Option(help="How much of the encoder is trained.")
    ] = None,
    epochs: Annotated[float | None, typer.Option(metavar="X", help="Passes over the essays.")] = None,
    steps: Annotated[int | None, typer.Option(metavar="N", help="Train for N steps instead of epochs.")] = None,
    batch_size: Annotated[int | None, typer.Option(metavar="N", help="Essays per step, over all processes.")] = None,
    essays: Annotated[int | None, typer.Option(metavar="N", min=1, help="Train on a sample of N essays.")] = None,
    share: Annotated[
        list[str] | None, typer.Option(metavar="CORPUS=PERCENT...", help="A corpus's share of the essays drawn.")
    ] = None,
    scale: Annotated[
        list[str] | None, typer.Option(metavar="CORPUS=SCALE...", help="The granularity of a corpus's boundaries.")
    ] = None,
    first: Annotated[
        list[str] | None, typer.Option(metavar="CORPUS=N...", help="Learn only from a corpus's first N essays.")
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="The random seed for the initial weights and batches.")] = 0,
    task: Annotated[
        Literal["topics", "classes"] | None, typer.Option(help="With classes, a boundary is a change of label.")
    ] = None,
    without: Annotated[
        list[str] | None, typer.Option(metavar="PART", help=f"Leave out a part: {', '.join(ABLATIONS)}.")
    ] = None,
    context_encoder: Annotated[
        ContextEncoder | None, typer.Option(help="The paper's one-way blocks, or an alternative.")
    ] = None,
    settings: Annotated[
        list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Any other field of the recipe or network.")
    ] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Continue the unfinished run in the folder.")] = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the model in the folder.")] = False,
) -> None:
    """Train a model on segmented essays, on whatever processors Accelerate finds.

    A file's name up to its first dot names its corpus.
    """
    from segformer.cli.training_corpora import Mix, read_corpora
    from segformer.model.checkpoints.checkpoint import Checkpoint

    named = {"encoder": encoder, "encoder_training": encoder_training, "epochs": epochs, "steps": steps}
    named |= {"batch_size": batch_size, "seed": seed, "task": task, "context_encoder": context_encoder}
    changes: dict[str, Any] = {name: value for name, value in named.items() if value is not None}
    for part in without or ():
        if part not in ABLATIONS:
            raise UserError(f"--without takes one of {', '.join(ABLATIONS)}, but got {part!r}.")
        changes |= ABLATIONS[part]
    changes |= dict(map(_setting, settings or ()))
    start, taught_by = (Checkpoint.open(name) if name else None for name in (model, teacher))
    classes = changes.get("task", start and start.config.task) == "classes"
    training, held_out = read_corpora(train, validation, Mix(share or (), scale or (), first or (), essays), classes)

    from segformer.model.training import run
    from segformer.model.training.corpora import examples_of
    from segformer.model.training.plan import Plan

    is_main_process = os.environ.get("RANK", "0") == "0"
    with progress_bars() as progress:

        def show(report: "Report") -> None:
            progress("Training", report.step, report.steps)
            if report.validation:
                loss = "" if report.loss is None else f"loss {report.loss:.3f}, "
                console.print(f"Step {report.step} of {report.steps}: {loss}validation Pk {report.validation.pk:.1%}")

        best = run.train(
            replace(Plan.of(preset, examples_of(training), changes, start, progress), teacher=taught_by),
            training,
            held_out,
            output,
            sources={"train": [file.name for file in train], "validation": [file.name for file in validation]},
            resume=resume,
            overwrite=overwrite,
            progress=progress if is_main_process else None,
            on_report=show if is_main_process else None,
        )
    if is_main_process:
        typer.echo(f"Wrote {output}: Pk {best.pk:.1%} and F1 {best.f1:.1%} on validation.")


def _setting(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not equals:
        raise UserError(f"--set takes NAME=VALUE, but got {text!r}.")
    try:
        return name.replace("-", "_"), json.loads(value)
    except ValueError:
        return name.replace("-", "_"), value
