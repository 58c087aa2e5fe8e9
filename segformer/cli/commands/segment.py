"""`segformer segment`, `segformer figure` and `segformer evaluate`."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, redirect_stdout
from itertools import islice
from pathlib import Path
from typing import Annotated, Literal

import typer

from segformer.cli.console import console, progress_bars, warn
from segformer.corpus import limits
from segformer.corpus.counting import counted
from segformer.corpus.errors import InputError
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.proposal import Proposal
from segformer.corpus.values.record import Record
from segformer.model.describing.figures.scene import MOST_SENTENCES, View
from segformer.model.segmenting.options import Decoding, Granularity

commands = typer.Typer()

Method = Annotated[
    str,
    typer.Option(
        "--method", metavar="METHOD", help="A name that `segformer methods` lists, or your own my_module:function."
    ),
]
Model = Annotated[
    str | None,
    typer.Option(metavar="NAME|DIR", help="english, english-fast, multilingual or a folder. Default: by the language."),
]
Scale = Annotated[Granularity, typer.Option(help="How large a segment is. auto chooses from the essay.")]
Levels = Annotated[int, typer.Option(metavar="N", help="2 or 3 gives an outline: topics, and sub-topics within them.")]
Sensitivity = Annotated[float, typer.Option(help="From -1 (fewer boundaries than the granularity gives) to 1 (more).")]
Segments = Annotated[int | None, typer.Option(metavar="N", help="Cut each essay into this many segments.")]
Threshold = Annotated[
    float | None,
    typer.Option(metavar="X", help="The probability that a boundary must pass, in place of a granularity."),
]
MaxSize = Annotated[int | None, typer.Option(metavar="N", help="No segment is larger than this many characters.")]
MinSize = Annotated[int | None, typer.Option(metavar="N", help="No segment is smaller, where that is possible.")]
LengthFunction = Annotated[
    str | None,
    typer.Option(metavar="MODULE:FUNCTION", help="Measure sizes with your function, such as one that counts tokens."),
]
MaxSentences = Annotated[int | None, typer.Option(metavar="N", help="Split longer segments at their best gaps.")]
Paragraphs = Annotated[bool, typer.Option(help="Take paragraph breaks as hints.")]
DecodingRule = Annotated[
    Decoding, typer.Option(help="At each step, peak adds the best gap of each segment, and paper all that pass.")
]
Language = Annotated[str | None, typer.Option(metavar="CODE", help="The essays' language. By default it is detected.")]


@commands.command()
def segment(
    files: Annotated[
        list[Path],
        typer.Argument(metavar="FILE...", help="Texts, documents, records or folders; - for standard input."),
    ],
    method: Method = "segformer",
    model: Model = None,
    granularity: Scale = "auto",
    levels: Levels = 1,
    sensitivity: Sensitivity = 0.0,
    segments: Segments = None,
    threshold: Threshold = None,
    max_size: MaxSize = None,
    min_size: MinSize = None,
    length: LengthFunction = None,
    max_sentences: MaxSentences = None,
    paragraphs: Paragraphs = True,
    decoding: DecodingRule = "peak",
    language: Language = None,
    topics: Annotated[
        bool, typer.Option("--topics", help="Label segments with kinds of encyclopedia section, such as history.")
    ] = False,
    format: Annotated[
        Literal["text", "jsonl", "chunks"], typer.Option(help="Text to read, one record a line, or one segment a line.")
    ] = "text",
) -> None:
    """Find the topic boundaries in essays."""
    from segformer.cli.segment_view import print_segments
    from segformer.corpus.formats.jsonl import record_line
    from segformer.corpus.formats.parts.json_items import json_line
    from segformer.model.methods.protocol import MethodError
    from segformer.model.methods.registry import operators_method
    from segformer.model.methods.request import Request
    from segformer.model.segmenting.chunks import chunks_of

    with _prints_aside():
        chosen = operators_method(method)
    request = Request.of(
        method=chosen,
        model=model,
        granularity=granularity,
        levels=levels,
        sensitivity=sensitivity,
        segments=segments,
        threshold=threshold,
        max_size=max_size,
        min_size=min_size,
        length=_length(length),
        max_sentences=max_sentences,
        paragraphs=paragraphs,
        decoding=decoding,
        topics=topics,
        disk_cache=True,
    )
    keep_markup = format == "chunks" or bool(max_size or min_size)
    essays = [each.essay for file in files for each in _read(file, language, keep_markup=keep_markup, skip_empty=True)]

    def proposals() -> Iterator[tuple[Essay, Proposal | MethodError]]:
        with progress_bars() as progress:
            answers = request.cut(essays, warn, progress)
            for _ in essays:
                with _prints_aside():
                    answer = next(answers)
                yield answer

    # If results and progress bars share a terminal, print the results after the bars are gone.
    in_order = list(proposals()) if sys.stdout.isatty() and console.is_terminal else proposals()
    failed = 0
    for essay, proposal in in_order:
        if isinstance(proposal, MethodError):
            failed += 1
            console.print(f"Error: {proposal.with_detail}", style="red")
        elif format == "jsonl":
            typer.echo(record_line(Record.proposed(essay, proposal), steps=True).encode())
        elif format == "chunks":
            for chunk in chunks_of(essay, proposal.segmentation):
                known = {name: value for name, value in vars(chunk).items() if value is not None}
                typer.echo(json_line({"id": essay.id, **known}).encode())
        else:
            print_segments(essay, proposal)
    if failed:
        console.print(f"Error: {failed:,} of {counted(len(essays), 'essay')} got no boundaries.", style="red")
        raise typer.Exit(1)


@commands.command("methods")
def list_methods() -> None:
    """List the methods that --method takes by name: the built-in ones, and those that you installed."""
    from segformer.model.methods.registry import methods

    known = methods()
    width = max(map(len, known))
    for name, method in known.items():
        remote = f" It sends the text to {method.remote}." if method.remote else ""
        typer.echo(f"{name:{width}}  {method.description}{remote}".rstrip())


@commands.command()
def figure(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="One essay; - for standard input.")],
    output: Annotated[Path, typer.Option(metavar="FILE", help="Its name ends in .svg, .pdf or .png.")],
    step: Annotated[int | None, typer.Option(metavar="N", help="Show this step, from 1, and not the result.")] = None,
    head: Annotated[int | None, typer.Option(metavar="N", help="Show this head, from 1, and not the mean.")] = None,
    start: Annotated[int, typer.Option(metavar="N", help="The first sentence to show, from 1.")] = 1,
    size: Annotated[int, typer.Option(metavar="N", help="The most sentences to show.")] = MOST_SENTENCES,
    sentences: Annotated[bool, typer.Option("--sentences", help="Print the sentences beneath.")] = False,
    model: Model = None,
    granularity: Scale = "auto",
    levels: Levels = 1,
    sensitivity: Sensitivity = 0.0,
    segments: Segments = None,
    threshold: Threshold = None,
    paragraphs: Paragraphs = True,
    decoding: DecodingRule = "peak",
    language: Language = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace a file that is there.")] = False,
) -> None:
    """Draw an essay's forward and backward attention, with its segments outlined."""
    from segformer.model.describing.figures.saving import save_figure
    from segformer.model.methods.request import Request

    request = Request.of(
        model=model,
        granularity=granularity,
        levels=levels,
        sensitivity=sensitivity,
        segments=segments,
        threshold=threshold,
        paragraphs=paragraphs,
        decoding=decoding,
        disk_cache=True,
    )
    step, head = (None if number is None else number - 1 for number in (step, head))
    view = View(step=step, head=head, start=start - 1, size=size, sentences=sentences)
    records = list(islice(_read(file, language), 2))
    if len(records) != 1:
        raise InputError(f"A figure shows one essay, but {file} holds {'several' if records else 'none'}.")
    with progress_bars() as progress:
        save_figure(request, records[0].essay, view, output, overwrite=overwrite, progress=progress)


@commands.command()
def evaluate(
    corpus: Annotated[Path, typer.Argument(metavar="CORPUS", help="Essays with their true boundaries.")],
    method: Method = "segformer",
    predictions: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Score the boundaries in this file, and run no method.")
    ] = None,
    model: Model = None,
    granularity: Scale = "auto",
    levels: Levels = 1,
    sensitivity: Sensitivity = 0.0,
    segments: Segments = None,
    threshold: Threshold = None,
    max_size: MaxSize = None,
    min_size: MinSize = None,
    length: LengthFunction = None,
    max_sentences: MaxSentences = None,
    paragraphs: Paragraphs = True,
    decoding: DecodingRule = "peak",
    language: Language = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print one object, with fractions, and with the figures of each essay.")
    ] = False,
) -> None:
    """Score a method against a corpus's true boundaries: Pk, WindowDiff and F1, and its labels if it gives any."""
    from segformer.cli.segment_view import print_scores
    from segformer.model.methods.evaluation import evaluation_of, evaluation_of_predictions
    from segformer.model.methods.registry import operators_method
    from segformer.model.methods.request import Request

    with _prints_aside():
        chosen = operators_method(method)
    request = Request.of(
        method=chosen,
        model=model,
        granularity=granularity,
        levels=levels,
        sensitivity=sensitivity,
        segments=segments,
        threshold=threshold,
        max_size=max_size,
        min_size=min_size,
        length=_length(length),
        max_sentences=max_sentences,
        paragraphs=paragraphs,
        decoding=decoding,
        disk_cache=True,
    )
    records = _read(corpus, language)
    if predictions:
        found = _read(predictions, language)
        result = evaluation_of_predictions(found, predictions.name, request, records, str(corpus), warn)
    else:
        with progress_bars() as progress, _prints_aside():
            result = evaluation_of(request, records, str(corpus), warn, progress)
    if as_json:
        typer.echo(json.dumps(result.as_json()))
    else:
        print_scores(corpus.name, result)


def _prints_aside() -> AbstractContextManager[object]:
    """What a user's function prints goes to standard error, so that the results stay valid JSON."""
    return redirect_stdout(sys.stderr)


def _length(place: str | None) -> Callable[[str], float] | None:
    from segformer.model.methods.installed import imported_length

    with _prints_aside():
        return imported_length(place) if place else None


def _read(path: Path, language: str | None, *, keep_markup: bool = False, skip_empty: bool = False) -> Iterator[Record]:
    from segformer.corpus.reading import read_bytes, read_path
    from segformer.corpus.source import ReadOptions

    options = ReadOptions(language=language, keep_markup=keep_markup, skip_empty=skip_empty)
    if str(path) != "-":
        return read_path(path, options, warn=warn)
    data = sys.stdin.buffer.read(limits.FILE_BYTES + 1)
    limits.check(len(data), limits.FILE_BYTES, "bytes", "Standard input")
    return read_bytes("stdin", data, options, warn=warn)
