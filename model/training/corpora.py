"""The corpora of a run: how often each is drawn from, and which scale its boundaries stand for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count, islice
from random import Random

from segformer.corpus.errors import UserError
from segformer.model.segmenting.options import Granularity
from segformer.model.training.examples import Example


@dataclass(frozen=True)
class Corpus:
    examples: Sequence[Example]
    name: str = "essays"
    scale: Granularity | None = None
    """Its boundaries teach this granularity and auto. With auto they teach nothing else. Without one they teach
    medium, and its paragraphs are the topics of short essays, as they are in prose but not in an encyclopedia."""
    share: float | None = None
    """In percent of the essays drawn. Corpora without one divide the rest by their numbers of essays."""


def examples_of(corpora: Sequence[Corpus]) -> list[Example]:
    return [example for corpus in corpora for example in corpus.examples]


def shares_of(corpora: Sequence[Corpus]) -> list[float]:
    """As fractions that add up to 1. Where every corpus has a share, only their proportions count."""
    given = sum(corpus.share or 0 for corpus in corpora)
    others = sum(len(corpus.examples) for corpus in corpora if corpus.share is None)
    if others and given >= 100:
        name = next(corpus.name for corpus in corpora if corpus.share is None)
        raise UserError(f"The shares add up to {given:g} percent, which leaves nothing for {name}.")
    percents = [corpus.share or (100 - given) * len(corpus.examples) / others for corpus in corpora]
    return [percent / sum(percents) for percent in percents]


def drawn(corpora: Sequence[Corpus], draws: int, seed: int) -> list[tuple[Example, Granularity | None]]:
    """Each corpus is spread evenly over the run, and shows all its essays before it repeats one."""
    random = Random(seed)
    timed = [
        ((turn + random.random()) / share, example, corpus.scale)
        for corpus, share in zip(corpora, shares_of(corpora), strict=True)
        for turn, example in enumerate(islice(_epochs(corpus, seed), int(draws * share) + 1))
    ]
    return [(example, scale) for _, example, scale in sorted(timed, key=lambda each: each[0])[:draws]]


def _epochs(corpus: Corpus, seed: int) -> Iterator[Example]:
    orders = (Random(f"{seed} epoch {epoch}").sample(corpus.examples, len(corpus.examples)) for epoch in count())
    return chain.from_iterable(orders)
