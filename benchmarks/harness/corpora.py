"""Reads the corpora, and segments their essays."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from segformer.cli.true_boundaries import segmented_essays
from segformer.corpus.errors import UserError
from segformer.corpus.formats.jsonl import record_line
from segformer.corpus.reading import read_path
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.proposal import Proposal
from segformer.corpus.values.record import Record
from segformer.corpus.values.segmentation import Segmentation
from segformer.model.methods.registry import propose_for_all
from segformer.model.segmenting.options import Options
from segformer.model.training.examples import Example


def corpus_file(corpora: Path, name: str) -> Path:
    """`name` includes the split, as in `wiki-en.test`."""
    file = corpora / f"{name}.jsonl.xz"
    if not file.is_file():
        raise UserError(f"{corpora} has no {file.name}: see Corpora in docs/benchmarks.md.")
    return file


def records(corpora: Path, name: str, first: int | None = None) -> Iterator[Record]:
    return islice(read_path(corpus_file(corpora, name)), first)


def essays_and_truth(corpora: Path, name: str, first: int | None = None) -> tuple[list[Essay], list[Segmentation]]:
    pairs = segmented_essays(corpus_file(corpora, name), first=first)
    return [essay for essay, _ in pairs], [truth for _, truth in pairs]


def examples(corpora: Path, name: str, first: int | None = None, *, paragraphs: bool = False) -> list[Example]:
    """The essays as lists of sections, which can be cut and joined."""
    read = map(Example.of, *essays_and_truth(corpora, name, first))
    return [each if paragraphs else each.without_paragraphs() for each in read]


def write_corpus(some: Iterable[Record], file: Path) -> Path:
    with file.open("w", encoding="utf-8") as stream:
        stream.writelines(f"{record_line(record)}\n" for record in some)
    return file


def proposals(
    essays: Iterable[Essay], options: Options | None = None, model: str | None = None, method: str = "segformer"
) -> list[Proposal]:
    """Uses the disk cache of vectors, so it suits scoring but not timing."""
    return list(propose_for_all(essays, options or Options(), method, model, disk_cache=True))


def segmentations(
    essays: Iterable[Essay], options: Options | None = None, model: str | None = None, method: str = "segformer"
) -> list[Segmentation]:
    return [each.segmentation for each in proposals(essays, options, model, method)]


class UnseenText:
    """Makes essays from consecutive sentences of English Wikipedia. No text is used twice, so none is in a cache."""

    def __init__(self, corpora: Path) -> None:
        self._sentences = (each for record in records(corpora, "wiki-en.train") for each in record.essay.sentences)

    def essay(self, sentences: int) -> Essay:
        some = list(islice(self._sentences, sentences))
        return Essay.from_sentences(some, id=some[0][:40], language="en", paragraph_starts=range(0, sentences, 4))
