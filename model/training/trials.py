"""What validation shows a model: each corpus's essays, and the short ones that can be made of them, at each scale."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from random import Random

from segformer.model.network.config import ModelConfig, threshold_name
from segformer.model.segmenting.options import Granularity
from segformer.model.training import shapes
from segformer.model.training.corpora import Corpus
from segformer.model.training.examples import Example
from segformer.model.training.recipe import Recipe

MADE = 60
"""How many short essays are made of a corpus. Single paragraphs add a quarter to that."""


@dataclass(frozen=True)
class Trial:
    corpus: str
    kind: str
    threshold: str
    """The name of the threshold that it helps to choose."""
    examples: Sequence[Example]


def trials_of(corpora: Sequence[Corpus], config: ModelConfig, recipe: Recipe) -> list[Trial]:
    """The same corpora always give the same."""
    if not config.learns_scales:
        return [Trial(each.name, "whole", recipe.decoding, _half_shown(each.examples, recipe)) for each in corpora]
    trials = []
    for corpus in corpora:
        for kind, granularity, examples in _kinds(corpus):
            told = [replace(example, granularity=granularity) for example in examples]
            shown = [example for example in told if example.shows_paragraphs and recipe.paragraphs]
            for paragraphs, some in ((True, shown), (False, [example.without_paragraphs() for example in told])):
                if some:
                    trials.append(Trial(corpus.name, kind, threshold_name(granularity, paragraphs), some))
    return trials


def _half_shown(examples: Sequence[Example], recipe: Recipe) -> list[Example]:
    """One threshold serves essays with paragraphs and without."""
    return [
        each if recipe.paragraphs and index % 2 else each.without_paragraphs() for index, each in enumerate(examples)
    ]


def _kinds(corpus: Corpus) -> Iterator[tuple[str, Granularity, Sequence[Example]]]:
    yield "whole", "auto", corpus.examples
    if corpus.scale != "auto":
        yield "whole", corpus.scale or "medium", corpus.examples
    if corpus.scale in (None, "medium"):
        top = map(shapes.top_level, filter(shapes.shows_top_level, corpus.examples))
        yield "top level", "coarse", list(filter(shapes.has_long_sections, top))
    if corpus.scale is None:
        random = Random(0)
        short = [each for example in corpus.examples for each in shapes.short_essays(example, random)]
        short = random.sample(short, min(MADE, len(short)))
        singles = [each for example in corpus.examples for each in shapes.single_paragraphs(example)]
        yield "short", "auto", short + random.sample(singles, min(len(short) // 4, len(singles)))
        yield "short", "fine", short
