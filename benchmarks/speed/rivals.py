"""Our models beside other tools. The tools need `pip install -e ".[rivals]"`."""

import multiprocessing
import os
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from functools import cache
from importlib.util import find_spec
from itertools import accumulate
from time import perf_counter
from typing import Annotated, Any

import typer

from benchmarks.harness.commands import FAST_MODEL, Corpora, First
from benchmarks.harness.corpora import examples
from benchmarks.harness.tables import Row, print_table
from segformer.corpus.errors import UserError
from segformer.corpus.measures.metrics import estimate
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.segmentation import Segmentation
from segformer.model.methods.registry import segformer_for
from segformer.model.segmenting.options import Options
from segformer.model.segmenting.stop_words import stop_words

Tool = Callable[[Sequence[Essay]], list[Segmentation]]
CHUNKER = "semantic-chunker"
CHUNKER_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
DEFAULT_ROWS = ["english", FAST_MODEL, CHUNKER, "texttiling"]
PACKAGES = {CHUNKER: "langchain_experimental", "texttiling": "nltk"}
ESSAYS_PER_TURN = 10


def rivals(
    corpora: Corpora,
    rows: Annotated[
        list[str] | None,
        typer.Argument(
            help="Each is a model, a model with a value for SEGFORMER_PRECISION (english:int8), semantic-chunker or "
            f"texttiling. By default: {' '.join(DEFAULT_ROWS)}."
        ),
    ] = None,
    corpus: Annotated[str, typer.Option(metavar="NAME", help="Use the test essays of this corpus.")] = "wiki50",
    first: First = None,
) -> None:
    """Speed and Pk beside LangChain's SemanticChunker and NLTK's TextTiling.

    All have their default settings, and get the same sentences without paragraphs. Each runs in its own process, so
    none finds another's vectors in a cache. Loading is not timed. They take turns, so that a machine whose speed
    drifts favours none. The ratio is to SemanticChunker, or to the first row if that is left out.
    """
    names = list(dict.fromkeys(rows or DEFAULT_ROWS))
    check_installed(names, PACKAGES)
    tests = examples(corpora, f"{corpus}.test", first)
    essays = [example.as_essay(str(number)) for number, example in enumerate(tests)]
    warm_up = examples(corpora, "wiki-en.validation", 1)[0].as_essay()
    found, seconds = in_turns(_load, names, essays, warm_up)
    base, sentences = CHUNKER if CHUNKER in names else names[0], sum(map(len, essays))

    def row(name: str) -> Row:
        pk = estimate([example.segmentation for example in tests], found[name])["pk"]
        return [name, pk.text(1, 100), f"{sentences / seconds[name]:,.0f}", f"{seconds[base] / seconds[name]:.2f}"]

    title = f"{len(essays)} essays of `{corpus}`"
    print_table([title, "Pk", "sentences a second", f"times the speed of {base}"], map(row, names))


def check_installed(names: Sequence[str], packages: Mapping[str, str]) -> None:
    if missing := [name for name in names if name in packages and not find_spec(packages[name])]:
        raise UserError(f'{missing[0]} is not installed: run `pip install -e ".[rivals]"`.')


def in_turns(
    load: Callable[[str], Any],
    names: Sequence[str],
    essays: Sequence[Any],
    warm_up: object,
    clock: Callable[[], float] = perf_counter,
) -> tuple[dict[str, list[Any]], dict[str, float]]:
    """Each tool's answers and seconds. `load(name)` gives the tool, which takes a list of essays."""
    found: dict[str, list[Any]] = {name: [] for name in names}
    seconds = dict.fromkeys(names, 0.0)
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["torch", "transformers.modeling_utils", "peft"])  # Imports them only once.
    with ExitStack() as stack:
        processes = {name: stack.enter_context(ProcessPoolExecutor(1, context)) for name in names}
        for loading in [process.submit(_timed, load, clock, name, [warm_up]) for name, process in processes.items()]:
            loading.result()
        for start in range(0, len(essays), ESSAYS_PER_TURN):
            for name, process in processes.items():
                some, taken = process.submit(
                    _timed, load, clock, name, essays[start : start + ESSAYS_PER_TURN]
                ).result()
                found[name] += some
                seconds[name] += taken
            typer.echo("Seconds so far: " + ", ".join(f"{name} {seconds[name]:.1f}" for name in names), err=True)
    return found, seconds


def _timed(
    load: Callable[[str], Any], clock: Callable[[], float], name: str, essays: Sequence[Any]
) -> tuple[list[Any], float]:
    tool = load(name)
    began = clock()
    return tool(essays), clock() - began


@cache
def _load(name: str) -> Tool:
    if name == CHUNKER:
        return _semantic_chunker()
    if name == "texttiling":
        return _text_tiling()
    model, _, precision = name.partition(":")
    if precision:
        os.environ["SEGFORMER_PRECISION"] = precision
    segmenter = segformer_for("en", model)
    return lambda essays: [proposal.segmentation for proposal in segmenter.propose(essays, Options())]


def _semantic_chunker() -> Tool:
    from langchain_experimental.text_splitter import SemanticChunker
    from langchain_huggingface import HuggingFaceEmbeddings

    # It splits after each line end and keeps that in the sentence, so we can count the sentences of a chunk.
    chunker = SemanticChunker(HuggingFaceEmbeddings(model_name=CHUNKER_ENCODER), sentence_split_regex=r"(?<=\n)(?=.)")
    return lambda essays: [_from_chunks(essay, chunker.split_text(_lines(essay, "\n")), "\n") for essay in essays]


def _text_tiling() -> Tool:
    from nltk.tokenize import TextTilingTokenizer

    tokenizer = TextTilingTokenizer(stopwords=sorted(stop_words("en")))

    def segment(essay: Essay) -> Segmentation:
        try:
            chunks = tokenizer.tokenize(_lines(essay, "\n\n"))  # It cuts only between paragraphs.
        except ValueError:  # The text is too short for it.
            return Segmentation.of(len(essay), ())
        return _from_chunks(essay, [chunk.strip() + "\n\n" for chunk in chunks if chunk.strip()], "\n\n")

    return lambda essays: list(map(segment, essays))


def _lines(essay: Essay, end: str) -> str:
    return "".join(" ".join(sentence.split()) + end for sentence in essay.sentences)


def _from_chunks(essay: Essay, chunks: Sequence[str], end: str) -> Segmentation:
    *starts, total = accumulate(chunk.count(end) for chunk in chunks)
    assert total == len(essay), f"{essay.id}: the chunks hold {total} of {len(essay)} sentences."
    return Segmentation.of(total, starts)
