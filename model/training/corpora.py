"""The training corpora: how often each is sampled, and which scale its boundaries have."""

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
    """The granularity of its boundaries. The corpus trains this one and auto, or with "auto" only auto.

    None means medium, and that its paragraphs also serve as the topics of short essays. That suits prose, but not an
    encyclopedia.
    """
    share: float | None = None
    """The percentage of draws. Corpora without one share the rest in proportion to their numbers of essays."""


def examples_of(corpora: Sequence[Corpus]) -> list[Example]:
    return [example for corpus in corpora for example in corpus.examples]


def shares_of(corpora: Sequence[Corpus]) -> list[float]:
    """The shares as fractions that add up to 1. If every corpus has a share, they are normalised."""
    given = sum(corpus.share or 0 for corpus in corpora)
    others = sum(len(corpus.examples) for corpus in corpora if corpus.share is None)
    if others and given >= 100:
        name = next(corpus.name for corpus in corpora if corpus.share is None)
        raise UserError(f"The shares add up to {given:g} percent, which leaves nothing for {name}.")
    percents = [corpus.share or (100 - given) * len(corpus.examples) / others for corpus in corpora]
    return [percent / sum(percents) for percent in percents]


def draw_essays(corpora: Sequence[Corpus], draws: int, seed: int) -> list[tuple[Example, Granularity | None]]:
    """Draws the essays for a whole run. Each corpus is spread evenly, and uses all its essays before repeating any."""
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
