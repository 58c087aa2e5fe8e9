"""`segformer finetune`."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from segformer.cli.console import console, progress_bars
from segformer.corpus.errors import UserError
from segformer.model.segmenting.options import Options

if TYPE_CHECKING:
    from segformer.model.training.finetuning.dataset import Corrected

commands = typer.Typer()


@commands.command()
def finetune(
    project: Annotated[
        str | None, typer.Option(metavar="NAME", help="Learn from this project, and add a version of its model.")
    ] = None,
    corpus: Annotated[Path | None, typer.Option(metavar="FILE", help="Learn from these segmented essays.")] = None,
    output: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A folder for the model. Optional with --project.")
    ] = None,
    model: Annotated[
        str | None, typer.Option(metavar="NAME|DIR", help="The model to start from. By default the language chooses.")
    ] = None,
    source: Annotated[
        Literal["gold", "finished"] | None,
        typer.Option("--from", help="By default each essay's gold, else its finished work. Or the gold alone."),
    ] = None,
    test: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Test on these essays, and hold out none of --corpus.")
    ] = None,
    levels: Annotated[
        int | None, typer.Option(metavar="N", help="Learn an outline of so many levels from --corpus.")
    ] = None,
    adapter: Annotated[bool, typer.Option("--adapter", help="Also train the encoder's adapter. Far slower.")] = False,
    activate: Annotated[
        bool, typer.Option("--activate", help="If the new model does better, have the project use it.")
    ] = False,
    seed: Annotated[int, typer.Option(metavar="N", help="Decides the batches.")] = 0,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the model in the folder.")] = False,
) -> None:
    """Teach a model from corrected essays, and compare it with the old one on essays that are held out."""
    if project is not None and corpus is None:
        if test:
            raise UserError("--test goes with --corpus: a project holds out its own essays.")
        if levels is not None:
            raise UserError("--levels goes with --corpus: a project says how many levels it has.")
        _from_project(
            project, source, output, model, adapter=adapter, seed=seed, activate=activate, overwrite=overwrite
        )
    elif corpus is not None and project is None:
        if source or activate:
            raise UserError("--from and --activate go with --project.")
        if output is None:
            raise UserError("Name a folder for the model with --output.")
        options = Options(levels=1 if levels is None else levels)
        with _model_folder(output, overwrite=overwrite) as draft:
            _from_corpus(corpus, test, draft, model, options, adapter=adapter, seed=seed)
        console.print(f"The model is in {output}. Use it with --model.")
    else:
        raise UserError("Name what to learn from with either --project or --corpus.")


@contextmanager
def _model_folder(output: Path, *, overwrite: bool) -> Iterator[Path]:
    from segformer.corpus.outputs import check_output, written_aside
    from segformer.model.checkpoints.archive import files_of_a_model

    if output.is_file():
        raise UserError(f"{output} is a file, but a model needs a folder: choose another path.")
    check_output(output, overwrite=overwrite)
    with written_aside(output, overwrite=overwrite, earlier=files_of_a_model(output)) as draft:
        yield draft


def _from_corpus(
    corpus: Path, test: Path | None, output: Path, model: str | None, options: Options, *, adapter: bool, seed: int
) -> None:
    from segformer.cli.finetune_view import print_report
    from segformer.model.training.finetuning.dataset import Dataset

    dataset = Dataset.of(_corrected(corpus), model, _corrected(test) if test else None, options)
    with progress_bars() as progress:
        progress("Loading the model", 0, 1)
        from segformer.model.training.finetuning import run

        report = run.finetune(dataset, output, adapter=adapter, seed=seed, progress=progress)
    print_report(report)


def _from_project(
    name: str,
    source: Literal["gold", "finished"] | None,
    output: Path | None,
    model: str | None,
    *,
    adapter: bool,
    seed: int,
    activate: bool,
    overwrite: bool,
) -> None:
    from segformer.annotations.identity.people import local_person
    from segformer.annotations.library.projects import find_project
    from segformer.annotations.model_versions import activate_version
    from segformer.annotations.storage.database import Database
    from segformer.cli.finetune_view import print_report
    from segformer.jobs.finetuning import DEFAULT_SOURCE, finetune_project, supplies
    from segformer.jobs.proposals import propose_for_project
    from segformer.model.training.finetuning.report import Report

    database = Database.open(create=False)
    me = local_person(database)
    own = (database, me, find_project(database, me, name).id)
    chosen = source or DEFAULT_SOURCE
    if (supply := supplies(*own)[chosen]) and supply.note:  # Without any essays, the error says so.
        console.print(supply.note)
    with _model_folder(output, overwrite=overwrite) if output else nullcontext() as draft, progress_bars() as progress:
        version = finetune_project(
            *own, chosen, adapter=adapter, seed=seed, model=model, output=draft, progress=progress
        )
    report = Report.from_json(version.report or {})
    print_report(report)
    console.print(f"The model is version {version.number} of {name}{f', and is in {output}' if output else ''}.")
    if activate and report.comparison.is_offered:
        activate_version(*own, version.number)
        with progress_bars() as progress:
            count = propose_for_project(*own, progress, renew=True)
        console.print(f"It is in use. Essays with a new proposal: {count:,}.")
    else:
        console.print("It is not in use. The Fine-tuning page activates it.")


def _corrected(path: Path) -> "list[Corrected]":
    from segformer.cli.true_boundaries import segmented_essays
    from segformer.model.training.finetuning.dataset import Corrected

    return [Corrected(*pair) for pair in segmented_essays(path)]
