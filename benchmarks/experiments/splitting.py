"""Compares our sentence splitter with spaCy's."""

import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import accumulate, pairwise
from typing import Annotated, Any

import typer

from benchmarks.harness.commands import Corpora, CorpusNames, First, Split
from benchmarks.harness.corpora import records
from benchmarks.harness.tables import Row, print_table
from segformer.corpus.splitting import split_essay
from segformer.corpus.splitting.pipelines import new_blank_pipeline
from segformer.corpus.values.essay import Essay

CORPORA = ("wiki-en", "textbook-en", "wiki-de", "vikidia-fr")
Paragraph = tuple[str, set[int]]
"""Its text, and where each sentence but the first starts."""


def splitting(
    corpora: Corpora,
    names: CorpusNames = None,
    first: First = None,
    split: Split = "test",
    show: Annotated[int, typer.Option(min=0, metavar="N", help="Print about N of our extra and missed cuts.")] = 0,
) -> None:
    """Our sentence splitter beside spaCy's sentencizer.

    The sentences of each paragraph are joined and split again. The corpora themselves were split by rule, so the
    figures show agreement, and neither splitter can reach 100.
    """

    def rows(name: str) -> Iterator[Row]:
        essays = [record.essay for record in records(corpora, f"{name}.{split}", first)]
        language, paragraphs = essays[0].language, list(_paragraphs(essays))
        pipeline = new_blank_pipeline(language)
        pipeline.add_pipe("sentencizer")
        yield [f"`{name}`", "sentencizer", *_scores(partial(_sentencizer, pipeline), paragraphs, 0)]
        yield [f"`{name}`", "ours", *_scores(partial(_ours, language), paragraphs, show)]

    header = [
        "corpus",
        "splitter",
        "F1",
        "extra cuts",
        "missed cuts",
        "paragraphs exact",
        "million characters a second",
    ]
    print_table(header, (row for name in names or CORPORA for row in rows(name)))


def _paragraphs(essays: Iterable[Essay]) -> Iterator[Paragraph]:
    for essay in essays:
        for start, stop in pairwise([*(essay.paragraph_starts or [0]), len(essay)]):
            sentences = essay.sentences[start:stop]
            yield " ".join(sentences), set(accumulate(len(sentence) + 1 for sentence in sentences[:-1]))


def _ours(language: str, text: str) -> set[int]:
    return set(split_essay(text, id="paragraph", language=language).offsets[1:])


def _sentencizer(pipeline: Any, text: str) -> set[int]:
    return {sentence.start_char for sentence in pipeline(text).sents} - {0}


def _scores(split: Callable[[str], set[int]], paragraphs: list[Paragraph], show: int) -> Row:
    split("This call warms it up. It is not timed.")
    began = time.process_time()
    found = [split(text) for text, _ in paragraphs]
    speed = sum(len(text) for text, _ in paragraphs) / (time.process_time() - began) / 1e6
    results = [(text, true, cuts) for (text, true), cuts in zip(paragraphs, found, strict=True)]
    right = sum(len(true & cuts) for _, true, cuts in results)
    extra = [(text, cut) for text, true, cuts in results for cut in cuts - true]
    missed = [(text, cut) for text, true, cuts in results for cut in true - cuts]
    for kind, places in (("extra", extra), ("missed", missed)):
        for text, cut in places[:: len(places) // show + 1] if show else ():
            typer.echo(f"{kind}: {text[max(0, cut - 35) : cut]}|{text[cut : cut + 25]}", err=True)
    f1 = 200 * right / (2 * right + len(extra) + len(missed))
    exact = 100 * sum(true == cuts for _, true, cuts in results) / len(results)
    return [f"{f1:.1f}", f"{len(extra):,}", f"{len(missed):,}", f"{exact:.1f}%", f"{speed:.2f}"]
