"""What each step of training is shown. It follows from the seed and the step alone, so that a resumed run and any
number of processes see the same."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random

from segformer.model.segmenting.options import Granularity
from segformer.model.training import shapes
from segformer.model.training.corpora import Corpus, drawn, examples_of
from segformer.model.training.examples import Example
from segformer.model.training.recipe import Recipe

MASK_RATIOS = (0.25, 0.5, 0.75)
MANY_PARAGRAPHS = 9


@dataclass(frozen=True)
class Lesson:
    """An example, and those of its boundaries that stand as barriers. The others are left to predict."""

    example: Example
    barriers: tuple[int, ...]

    def __len__(self) -> int:
        return len(self.example)

    @property
    def mask_ratio(self) -> float:
        """The share of the boundaries that is left to predict. Those of headings never are, and do not count."""
        boundaries = len(self.example.sections) - 1
        return (boundaries - len(self.barriers)) / max(1, boundaries - len(self.example.given)) or 1.0


class Syllabus:
    def __init__(self, corpora: Sequence[Corpus], recipe: Recipe, learns_scales: bool = False) -> None:
        self._examples = examples_of(corpora)
        self._recipe = recipe
        self._learns_scales = learns_scales
        self.steps = recipe.steps or math.ceil(recipe.epochs * len(self._examples) / recipe.batch_size)
        self._drawn = drawn(corpora, self.steps * recipe.batch_size, recipe.seed)

    def lessons(self, step: int) -> list[list[Lesson]]:
        """Those of each essay that the step draws."""
        recipe = self._recipe
        random = Random(f"{recipe.seed} step {step}")
        essays = self._drawn[step * recipe.batch_size : (step + 1) * recipe.batch_size]
        return [[self._lesson(*essay, step, random) for _ in range(recipe.lessons)] for essay in essays]

    def mask_ratio(self, step: int, random: Random) -> float:
        """The share of an essay's boundaries that is left to predict."""
        recipe = self._recipe
        for ratio, until in zip(MASK_RATIOS, recipe.curriculum, strict=False):
            if step < until * self.steps:
                return ratio
        mixed = recipe.curriculum and recipe.mixed_ending and random.random() < 0.5
        return random.choice(MASK_RATIOS) if mixed else 1.0

    def _lesson(self, example: Example, scale: Granularity | None, step: int, random: Random) -> Lesson:
        recipe = self._recipe
        kind = self._kind(random) if self._learns_scales and scale != "auto" else None
        # That a short essay has a paragraph for each topic is soon learned, so it shows them half as often.
        shows_paragraphs = random.random() < recipe.paragraphs / (2 if kind == "short" and not scale else 1)
        if kind:
            example = self._at_a_scale(example, kind, scale, shows_paragraphs, random)
        else:
            example = self._varied(example, random)
        if recipe.longest:
            example = shapes.at_most(example, recipe.longest, random)
        if not shows_paragraphs:
            example = example.without_paragraphs()
        return Lesson(example, _barriers(example, self.mask_ratio(step, random), random))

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
        """`own` is the scale of the example's boundaries. A lesson that it cannot teach becomes a whole essay."""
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
        # Auto tells a short essay by its few paragraphs or, without them, by its length. No cut may pass for one.
        if shows_paragraphs and len((varied := self._varied(example, random)).breaks) >= MANY_PARAGRAPHS:
            return varied
        longest = self._recipe.longest or 2 * len(example)
        return shapes.at_most(example, random.randint(longest // 2, longest), random)


def dealt(essays: Sequence[Sequence[Lesson]], processes: int) -> list[list[Lesson]]:
    """A step's lessons for each process. Those of one essay stay together, and all get about as much to encode."""
    sizes = [len({sentence for lesson in lessons for sentence in lesson.example.sentences}) for lessons in essays]
    hands: list[list[int]] = [[] for _ in range(processes)]
    for essay in sorted(range(len(essays)), key=lambda essay: -sizes[essay]):
        min(hands, key=lambda hand: sum(sizes[each] for each in hand)).append(essay)
    return [[lesson for essay in sorted(hand) for lesson in essays[essay]] for hand in hands]


def _short(example: Example, random: Random) -> Example:
    """A short essay has a paragraph for each topic."""
    if len(example.breaks) < 2 or random.random() < 0.15:
        return shapes.one_paragraph_each(shapes.shortened(example, random, sections=(3, 7), sentences=(3, 8)))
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
    """One of the names by its share, or None for the rest."""
    return random.choices([*shares, None], [*shares.values(), max(0.0, 1 - sum(shares.values()))])[0]


def _barriers(example: Example, mask_ratio: float, random: Random) -> tuple[int, ...]:
    given = example.given
    others = [start for start in example.starts[1:] if start not in given]
    return tuple(sorted(given + random.sample(others, len(others) - math.ceil(mask_ratio * len(others)))))
