"""Chooses a fine-tuning's recipe, labels and threshold from the number of essays."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from segformer.model.labelling.labeller import FEWEST_ESSAYS, common_labels
from segformer.model.methods.segformer.scale import odds
from segformer.model.network.config import ModelConfig
from segformer.model.segmenting.options import Granularity
from segformer.model.training.examples import Example
from segformer.model.training.recipe import READER, Recipe

BATCH = 4
REHEARSED_UNDER = 40
"""With fewer essays than this, a second run trains on all of them, including the validation essays."""
DOUBT = 0.1
"""The penalty, in Pk summed over essays, for moving the threshold's odds by a factor of e."""


def recipe_for(essays: int, config: ModelConfig, *, adapter: bool, seed: int) -> Recipe:
    """10 epochs for up to 20 essays, then fewer, down to 3, so that time grows with the square root of their number."""
    recipe = Recipe(
        seed=seed,
        epochs=min(10, max(3, 10 * math.sqrt(20 / essays))),
        batch_size=BATCH,
        sentences_at_once=256 if adapter else 2048,
        encoder_training="adapter" if adapter else "frozen",
        head_rate=3e-4,
        encoder_rate=2e-4,
        curriculum=(0, 0, 0),
        paragraphs=0.7,
    )
    if not config.reader_layers:
        return recipe
    if adapter:
        return replace(recipe, longest=READER.longest, sentences_at_once=READER.sentences_at_once)
    # A reader would have to encode every augmented essay again, so there is no augmentation.
    return replace(recipe, paragraphs=1, shuffled=0, joined=0, cut=0, longest=None)


def recipe_for_labels(essays: int, config: ModelConfig, seed: int) -> Recipe:
    """Trains the topic classifier alone, at a high rate, because its rows for new labels start at random."""
    usual = recipe_for(essays, config, adapter=False, seed=seed)
    return replace(usual, steps=max(30, essays // 2), batch_size=2, head_rate=8e-3, topic_weight=1)


def scales_to_replay(config: ModelConfig, taught: Collection[Granularity]) -> tuple[Granularity, ...]:
    """The scales that need replay: a network trained on one granularity alone forgets how the others differ."""
    extremes: tuple[Granularity, ...] = ("fine", "coarse")
    return tuple(scale for scale in extremes if config.learns_scales and scale not in taught)


def replay_examples(examples: Sequence[Example], scale: Granularity) -> list[Example]:
    """Replay examples: one essay in six at a scale to preserve, with the base model's output as its target."""
    return [replace(example, granularity=scale) for example in examples[::6]]


def split_off_validation(examples: Sequence[Example]) -> tuple[Sequence[Example], Sequence[Example]]:
    """Splits into training and validation essays (one in five, at most 20). The latter choose the threshold."""
    count = min(20, max(1, round(len(examples) / 5)))
    return examples[count:], examples[:count]


def labels_of(examples: Sequence[Example]) -> tuple[str, ...]:
    """The labels that occur often enough to learn. A single label would be put on every segment, so it gives none."""
    labels = common_labels(section.label for example in examples for section in example.sections)
    essays = sum(any(section.label in labels for section in example.sections) for example in examples)
    return labels if len(labels) > 1 and essays >= FEWEST_ESSAYS else ()


def chosen_threshold(costs: Mapping[float, float], essays: int, usual: float) -> float:
    """The best threshold, pulled towards the usual one. On a few essays it is mostly luck, so the pull is stronger."""

    def cost(threshold: float) -> float:
        return essays * costs[threshold] + DOUBT * math.log(odds(threshold) / odds(usual)) ** 2

    return min(costs, key=cost)
