"""`segformer finetune`."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from segformer.cli.console import console, progress_bars, warn
from segformer.corpus.errors import UserError
from segformer.model.segmenting.options import Options

if TYPE_CHECKING:
    from segformer.corpus.values.record import Record
    from segformer.model.training.finetuning.dataset import Corrected
    from segformer.model.training.finetuning.teacher import Teacher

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
    teacher: Annotated[
        str | None,
        typer.Option(metavar="METHOD", help="Also learn from this method's proposals on the unfinished essays."),
    ] = None,
    teacher_essays: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="The most essays that the teacher labels. By default 200.")
    ] = None,
    adapter: Annotated[bool, typer.Option("--adapter", help="Also train the encoder's adapter. Far slower.")] = False,
    activate: Annotated[
        bool, typer.Option("--activate", help="If the new model does better, have the project use it.")
    ] = False,
    seed: Annotated[int, typer.Option(metavar="N", help="Decides the batches.")] = 0,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the model in the folder.")] = False,
) -> None:
    """Teach a model from corrected essays, and compare it with the old one on essays that are held out."""
    if teacher_essays and not teacher:
        raise UserError("--teacher-essays goes with --teacher.")
    taught_by = _teacher(teacher, teacher_essays) if teacher else None
    if project is not None and corpus is None:
        if test:
            raise UserError("--test goes with --corpus: a project holds out its own essays.")
        if levels is not None:
            raise UserError("--levels goes with --corpus: a project says how many levels it has.")
        _from_project(
            project,
            source,
            output,
            model,
            taught_by,
            adapter=adapter,
            seed=seed,
            activate=activate,
            overwrite=overwrite,
        )
    elif corpus is not None and project is None:
        if source or activate:
            raise UserError("--from and --activate go with --project.")
        if output is None:
            raise UserError("Name a folder for the model with --output.")
        options = Options(levels=1 if levels is None else levels)
        with _model_folder(output, overwrite=overwrite) as draft:
            _from_corpus(corpus, test, draft, model, options, taught_by, adapter=adapter, seed=seed)
        console.print(f"The model is in {output}. Use it with --model.")
    else:
        raise UserError("Name what to learn from with either --project or --corpus.")


def _teacher(name: str, most: int | None) -> "Teacher":
    from segformer.model.methods.registry import operators_method
    from segformer.model.training.finetuning.teacher import TEACHER_ESSAYS, Teacher

    if ":" in name:
        method = operators_method(name)
        return Teacher(method.name, method, most or TEACHER_ESSAYS)
    return Teacher.named(name, most or TEACHER_ESSAYS)


@contextmanager
def _model_folder(output: Path, *, overwrite: bool) -> Iterator[Path]:
    from segformer.corpus.outputs import check_output, staging_folder
    from segformer.model.checkpoints.archive import files_of_a_model

    if output.is_file():
        raise UserError(f"{output} is a file, but a model needs a folder: choose another path.")
    check_output(output, overwrite=overwrite)
    with staging_folder(output, overwrite=overwrite, earlier=files_of_a_model(output)) as draft:
        yield draft


def _from_corpus(
    corpus: Path,
    test: Path | None,
    output: Path,
    model: str | None,
    options: Options,
    teacher: "Teacher | None",
    *,
    adapter: bool,
    seed: int,
) -> None:
    from segformer.cli.finetune_view import print_report
    from segformer.model.training.finetuning.dataset import Dataset

    corrected, unfinished = _essays_in(corpus, keeps_unfinished=teacher is not None)
    dataset = Dataset.of(corrected, model, _essays_in(test)[0] if test else None, options)
    with progress_bars() as progress:
        if teacher:
            dataset = teacher.teach(dataset, unfinished, progress, console.print)
        progress("Loading the model", 0, 1)
        from segformer.model.training.finetuning import run

        report = run.finetune(dataset, output, adapter=adapter, seed=seed, progress=progress)
    print_report(report)


def _from_project(
    name: str,
    source: Literal["gold", "finished"] | None,
    output: Path | None,
    model: str | None,
    teacher: "Teacher | None",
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
    from segformer.jobs.finetuning import DEFAULT_SOURCE, essays_by_source, finetune_project
    from segformer.jobs.proposals import propose_for_project
    from segformer.model.training.finetuning.report import Report

    database = Database.open(create=False)
    me = local_person(database)
    own = (database, me, find_project(database, me, name).id)
    chosen = source or DEFAULT_SOURCE
    if (essays := essays_by_source(*own)[chosen]) and essays.note:  # Without any essays, the error says so.
        console.print(essays.note)
    with _model_folder(output, overwrite=overwrite) if output else nullcontext() as draft, progress_bars() as progress:
        version = finetune_project(
            *own,
            chosen,
            adapter=adapter,
            seed=seed,
            model=model,
            output=draft,
            teacher=teacher,
            tell=console.print,
            progress=progress,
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


def _essays_in(path: Path, *, keeps_unfinished: bool = False) -> "tuple[list[Corrected], list[Record]]":
    """The essays with true boundaries, and the rest. Unless `keeps_unfinished`, it warns that those are left out."""
    from segformer.corpus.measures.truth import true_boundaries
    from segformer.corpus.reading import read_path
    from segformer.corpus.source import ReadOptions
    from segformer.model.training.finetuning.dataset import Corrected

    records = list(read_path(path, ReadOptions(), warn=warn))
    unfinished = [each for each in records if keeps_unfinished and not each.truth]
    finished = [each for each in records if each.truth or not keeps_unfinished]
    return [Corrected(*pair) for pair in true_boundaries(finished, str(path), warn)], unfinished
