"""The validation sets: each corpus's essays, and short essays made from them, at each scale."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from random import Random

from segformer.model.network.config import ModelConfig, threshold_name
from segformer.model.segmenting.options import Granularity
from segformer.model.training import shapes
from segformer.model.training.corpora import Corpus
from segformer.model.training.examples import Example
from segformer.model.training.recipe import Recipe

SHORT_ESSAYS_PER_CORPUS = 60
"""How many short essays are made from each corpus. A quarter as many single paragraphs are added."""


@dataclass(frozen=True)
class ValidationSet:
    corpus: str
    kind: str
    threshold: str
    """The name of the threshold that it helps to choose."""
    examples: Sequence[Example]


def validation_sets(corpora: Sequence[Corpus], config: ModelConfig, recipe: Recipe) -> list[ValidationSet]:
    """The validation sets for these corpora. The result is deterministic."""
    if not config.learns_scales:
        return [
            ValidationSet(each.name, "whole", recipe.decoding, _hide_half_of_paragraphs(each.examples, recipe))
            for each in corpora
        ]
    sets = []
    for corpus in corpora:
        for kind, granularity, examples in _kinds(corpus):
            at_scale = [replace(example, granularity=granularity) for example in examples]
            shown = [example for example in at_scale if example.shows_paragraphs and recipe.paragraphs]
            for paragraphs, some in ((True, shown), (False, [example.without_paragraphs() for example in at_scale])):
                for scale in dict.fromkeys(example.scale(config) for example in some):
                    alike = [example for example in some if example.scale(config) == scale]
                    sets.append(ValidationSet(corpus.name, kind, threshold_name(scale, paragraphs), alike))
    return sets


def _hide_half_of_paragraphs(examples: Sequence[Example], recipe: Recipe) -> list[Example]:
    """Hides the paragraphs of every other essay, because one threshold must work with and without them."""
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
        short = random.sample(short, min(SHORT_ESSAYS_PER_CORPUS, len(short)))
        singles = [each for example in corpus.examples for each in shapes.single_paragraphs(example)]
        yield "short", "auto", short + random.sample(singles, min(len(short) // 4, len(singles)))
        yield "short", "fine", short
        with_breaks = (example for example in corpus.examples if example.shows_paragraphs)
        yield "paragraphs", "fine", [shapes.by_paragraphs(example, keeps_breaks=True) for example in with_breaks]
