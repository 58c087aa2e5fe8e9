"""Chooses the samples of each training step.

They depend only on the seed and the step, so they are the same in a resumed run and for any number of processes.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from random import Random

from segformer.model.segmenting.options import Granularity
from segformer.model.training import shapes
from segformer.model.training.corpora import Corpus, draw_essays, examples_of
from segformer.model.training.examples import Example, Section
from segformer.model.training.recipe import MANY_PARAGRAPHS, Recipe

MASK_RATIOS = (0.25, 0.5, 0.75)


@dataclass(frozen=True)
class Sample:
    """An example, and the boundaries that are given as barriers. The model must predict the others."""

    example: Example
    barriers: tuple[int, ...]

    def __len__(self) -> int:
        return len(self.example)

    @property
    def mask_ratio(self) -> float:
        """The share of the boundaries that must be predicted. Those of headings are always given, and do not count."""
        boundaries = len(self.example.sections) - 1
        return (boundaries - len(self.barriers)) / max(1, boundaries - len(self.example.given)) or 1.0


class Sampler:
    def __init__(self, corpora: Sequence[Corpus], recipe: Recipe, learns_scales: bool = False) -> None:
        self._examples = examples_of(corpora)
        self._recipe = recipe
        self._learns_scales = learns_scales
        self.steps = recipe.steps or math.ceil(recipe.epochs * len(self._examples) / recipe.batch_size)
        self._drawn = draw_essays(corpora, self.steps * recipe.batch_size, recipe.seed)
        self._variants: dict[int, list[Example]] = {}
        self._turns: list[int] = []
        """For each draw, how often its essay was drawn before."""
        if recipe.variants:
            self._make_variants(recipe.variants)

    def samples(self, step: int) -> list[list[Sample]]:
        """The samples of each essay that the step draws."""
        recipe = self._recipe
        random = Random(f"{recipe.seed} step {step}")

        def sample(draw: int) -> Sample:
            essay, scale = self._drawn[draw]
            if variants := self._variants.get(id(essay)):
                example = variants[self._turns[draw] % len(variants)]
            else:
                example = next(self._augmented(essay, scale, random))
            return Sample(example, _barriers(example, self.mask_ratio(step, random), random))

        draws = range(step * recipe.batch_size, (step + 1) * recipe.batch_size)
        return [[sample(draw) for _ in range(recipe.samples_per_essay)] for draw in draws]

    def examples(self) -> list[Example]:
        """Every example that the run will show, once each."""
        shown = (sample for step in range(self.steps) for samples in self.samples(step) for sample in samples)
        return list(dict.fromkeys(sample.example for sample in shown))

    def _make_variants(self, count: int) -> None:
        """Makes each essay's fixed variants.

        They depend only on the essay and the seed, so other runs hit the cache.
        """
        turns: Counter[int] = Counter()
        for essay, scale in self._drawn:
            if not turns[id(essay)]:
                random = Random(f"{self._recipe.seed} {essay.sentences[:3]!a}")
                self._variants[id(essay)] = [
                    each for _ in range(count) for each in self._augmented(essay, scale, random)
                ]
            self._turns.append(turns[id(essay)])
            turns[id(essay)] += 1

    def mask_ratio(self, step: int, random: Random) -> float:
        """The share of an essay's boundaries that is left to predict."""
        recipe = self._recipe
        for ratio, until in zip(MASK_RATIOS, recipe.curriculum, strict=False):
            if step < until * self.steps:
                return ratio
        mixed = recipe.curriculum and recipe.mixed_ending and random.random() < 0.5
        return random.choice(MASK_RATIOS) if mixed else 1.0

    def _augmented(self, essay: Example, scale: Granularity | None, random: Random) -> Iterator[Example]:
        """An augmentation of the essay and, on demand, others that cost little or no further encoding."""
        recipe = self._recipe
        kind = self._kind(random) if self._learns_scales and scale != "auto" else None
        # The model quickly learns that a short essay has one paragraph per topic, so show those half as often.
        shows_paragraphs = random.random() < recipe.paragraphs / (2 if kind == "short" and not scale else 1)
        if kind:
            example = self._at_a_scale(essay, kind, scale, shows_paragraphs, random)
        else:
            example = self._varied(essay, random)
        if recipe.longest:
            example = shapes.at_most(example, recipe.longest, random)

        def shown(each: Example) -> Example:
            return each if shows_paragraphs else each.without_paragraphs()

        yield shown(example)
        if kind and scale in (None, "medium") and set(example.sections) <= set(essay.sections):
            yield from (shown(each) for each in _at_each_scale(example) if each.granularity != example.granularity)
        if kind == "single":
            yield from map(shown, self._tiny_texts(example, random))

    def _tiny_texts(self, example: Example, random: Random) -> list[Example]:
        """A few sentences on one subject, and a few from two unrelated essays.

        Shown only single paragraphs, the network would learn that so short a text never changes its subject.
        """
        parts = shapes.joined([example, random.choice(self._examples)], random).sections
        shifting = tuple(Section(sentences=part.sentences[: random.choice((2, 2, 3))]) for part in parts)
        steady = (Section(sentences=parts[0].sentences[: random.randint(3, 5)]),)
        return [Example(sections, example.language) for sections in (shifting, steady)]

    def _varied(self, example: Example, random: Random) -> Example:
        recipe = self._recipe
        shares = {"shuffled": recipe.shuffled, "joined": recipe.joined, "cut": recipe.cut}
        match _one_of(shares, random):
            case "shuffled":
                return shapes.shuffled(example, random)
            case "joined":
                return shapes.joined([example, *random.choices(self._examples, k=random.randint(2, 7))], random)
            case "cut":
                return shapes.cut(example, random.randint(1, 5), random)
        return example

    def _kind(self, random: Random) -> str:
        recipe = self._recipe
        scales = {"fine": recipe.fine, "medium": recipe.medium, "coarse": recipe.coarse}
        return _one_of({"short": recipe.short_essays, "single": recipe.single_sections, **scales}, random) or "whole"

    def _at_a_scale(
        self, example: Example, kind: str, own: Granularity | None, shows_paragraphs: bool, random: Random
    ) -> Example:
        """`own` is the scale of the example's boundaries. If it cannot provide `kind`, it is used as a whole essay."""
        if kind == "single" and (singles := shapes.single_paragraphs(example)):
            return replace(random.choice(singles), granularity="fine" if random.random() < 0.25 else "auto")
        if own == "fine":
            if kind == "short":
                example = shapes.cut(example, random.randint(3, 7), random)
            return replace(example, granularity="fine" if kind == "fine" else "auto")
        if kind == "short":
            return shapes.cut(example, random.randint(2, 6), random) if own else _short(example, random)
        if kind == "fine":
            if len(example.breaks) < 2:
                return replace(shapes.shortened(example, random, sections=(3, 20)), granularity="fine")
            parts = shapes.by_paragraphs(example, keeps_breaks=True)
            return replace(shapes.cut(parts, random.randint(2, 16), random), granularity="fine")
        if kind == "medium" or kind == own == "coarse":
            return replace(self._varied(example, random), granularity=own or "medium")
        if kind == "coarse" and shapes.shows_top_level(example):
            return _coarse(example, random)
        # Don't crop long essays so far that they look short. Auto recognises a short essay by its few paragraphs or,
        # without them, by its length.
        if shows_paragraphs and len((varied := self._varied(example, random)).breaks) >= MANY_PARAGRAPHS:
            return varied
        longest = self._recipe.longest or 2 * len(example)
        return shapes.at_most(example, random.randint(longest // 2, longest), random)


def shard(essays: Sequence[Sequence[Sample]], processes: int) -> list[list[Sample]]:
    """Divides a step's samples among the processes, balancing the encoding work. An essay's samples stay together."""
    sizes = [len({sentence for sample in samples for sentence in sample.example.sentences}) for samples in essays]
    shards: list[list[int]] = [[] for _ in range(processes)]
    for essay in sorted(range(len(essays)), key=lambda essay: -sizes[essay]):
        min(shards, key=lambda part: sum(sizes[each] for each in part)).append(essay)
    return [[sample for essay in sorted(part) for sample in essays[essay]] for part in shards]


def _at_each_scale(example: Example) -> Iterator[Example]:
    """The example, whose sections are medium, with the boundaries of each named scale that it shows."""
    yield replace(example, granularity="medium")
    if shapes.shows_top_level(example):
        yield replace(shapes.top_level(example), granularity="coarse")
    if len(example.breaks) > len(example.sections):
        yield replace(shapes.by_paragraphs(example, keeps_breaks=True), granularity="fine")


def _short(example: Example, random: Random) -> Example:
    """Makes a short essay, with one paragraph per topic."""
    if len(example.breaks) < 2 or random.random() < 0.15:
        return shapes.one_paragraph_per_section(shapes.shortened(example, random, sections=(3, 7), sentences=(3, 8)))
    return shapes.cut(shapes.by_paragraphs(example), random.randint(3, 7), random)


def _coarse(example: Example, random: Random) -> Example:
    example = shapes.top_level(example)
    if random.random() < 0.5:
        example = shapes.without_preface(example)
    if random.random() < 0.5:
        example = shapes.cut(example, random.randint(2, 4), random)
    if random.random() < 0.3:
        example = shapes.halved(example)
    return replace(example, granularity="coarse")


def _one_of(shares: dict[str, float], random: Random) -> str | None:
    """Draws a name with its share as the probability, or None with the remaining probability."""
    return random.choices([*shares, None], [*shares.values(), max(0.0, 1 - sum(shares.values()))])[0]


def _barriers(example: Example, mask_ratio: float, random: Random) -> tuple[int, ...]:
    given = example.given
    others = [start for start in example.starts[1:] if start not in given]
    return tuple(sorted(given + random.sample(others, len(others) - math.ceil(mask_ratio * len(others)))))
