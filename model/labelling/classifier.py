"""A logistic regression on a segment's features, corrected by which label tends to follow which.

The constants were chosen on validation essays: see "Propose labels" in docs/experiments.md.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from segformer.model.encoding.vector_cache import Vectors
from segformer.model.labelling.features import PLACE_WIDTH, Outline, unit_length

TEXT_VARIANCES = (4.0, 4.0, 5.0)
PLACE_VARIANCE = 0.6
BIAS_VARIANCE = 9.0
"""The prior variance of the weights for meaning, contrast and wording, for the place, and for the bias."""
SEQUENCE_WEIGHT = 0.7
"""How much the order of labels counts. It is below 1 because the place already tells a part of it."""
ITERATIONS = 60


@dataclass(frozen=True)
class Classifier:
    """For the units of one level. The label None stands for leaving a unit without one."""

    labels: tuple[str | None, ...]
    mean: Vectors
    spread: Vectors
    """Like `mean`, of each feature in the training essays: (features,)"""
    weights: Vectors
    """The last row is the bias: (features + 1, labels)"""
    follows: Vectors
    """How much likelier than by chance the column's label comes after the row's: (labels, labels)"""

    @classmethod
    def fit(cls, outlines: Sequence[Outline], labels: Sequence[str | None]) -> Self:
        """Units with a label that is not among `labels` count as None, or are left out if that is not there either."""
        numbers = {label: number for number, label in enumerate(labels)}
        by_essay = [[numbers.get(label, numbers.get(None, -1)) for label in each.labels] for each in outlines]
        targets, features = np.concatenate(by_essay), np.concatenate([_features(each) for each in outlines])
        mean, spread = features.mean(0), features.std(0)
        # With few essays a feature can be constant by chance, and must not be blown up.
        spread += 0.1 * np.median(spread) + 1e-6
        inputs = _inputs((features - mean)[targets >= 0], spread, outlines[0].meaning.shape[1])
        weights = _regression(inputs, targets[targets >= 0], len(labels))
        return cls(tuple(labels), mean, spread, weights, _follows(by_essay, len(labels)))

    def probabilities(self, outline: Outline) -> Vectors:
        """(units, labels)"""
        logits = _inputs(_features(outline) - self.mean, self.spread, outline.meaning.shape[1]) @ self.weights
        alone = np.exp(logits - logits.max(1, keepdims=True))
        # The forward-backward algorithm, which weighs each unit's labels by those of all the others.
        before, after = np.ones_like(alone), np.ones_like(alone)
        for earlier, later in pairwise(range(len(alone))):
            before[later] = _shares((before[earlier] * alone[earlier]) @ self.follows)
            after[-1 - later] = _shares(self.follows @ (after[-later] * alone[-later]))
        return _shares(before * alone * after)

    def fits(self, vector_width: int, encoder_width: int) -> bool:
        """Whether its arrays have the shapes for these vectors, and hold usable numbers."""
        features, labels = vector_width + encoder_width + PLACE_WIDTH, len(self.labels)
        arrays = self.mean, self.spread, self.weights, self.follows
        return (
            [each.shape for each in arrays] == [(features,), (features,), (features + 1, labels), (labels, labels)]
            and all(np.isfinite(each).all() for each in arrays)
            and all(each.size and each.min() > 0 for each in (self.spread, self.follows))
        )


def _features(outline: Outline) -> Vectors:
    return np.hstack([outline.meaning, outline.contrast, outline.wording, outline.place])


def _inputs(centred: Vectors, spread: Vectors, encoder_width: int) -> Vectors:
    """Scales each group of features, so that one penalty on all weights gives each group its prior variance."""
    text = np.split((centred / spread)[:, :-PLACE_WIDTH], [encoder_width, 2 * encoder_width], axis=1)
    groups = [*map(unit_length, text), centred[:, -PLACE_WIDTH:], np.ones((len(centred), 1), np.float32)]
    variances = (*TEXT_VARIANCES, PLACE_VARIANCE, BIAS_VARIANCE)
    return np.hstack([group * variance**0.5 for group, variance in zip(groups, variances, strict=True)])


def _regression(inputs: Vectors, targets: np.ndarray, labels: int) -> Vectors:
    import torch  # Slow to import, and not needed to open an essay.

    rows, wanted = torch.from_numpy(inputs), torch.from_numpy(targets)
    weights = torch.zeros(inputs.shape[1], labels, requires_grad=True)
    optimizer = torch.optim.LBFGS([weights], max_iter=ITERATIONS, history_size=10, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        total = torch.nn.functional.cross_entropy(rows @ weights, wanted, reduction="sum") + weights.square().sum() / 2
        total.backward()
        return total

    optimizer.step(loss)
    return weights.detach().numpy()


def _follows(by_essay: Sequence[Sequence[int]], labels: int) -> Vectors:
    counts = np.zeros((labels, labels), np.float32)
    for pair in (pair for targets in by_essay for pair in pairwise(targets) if min(pair) >= 0):
        counts[pair] += 1
    by_chance = np.outer(counts.sum(1), counts.sum(0)) / max(1, counts.sum())
    return ((counts + 1) / (by_chance + 1)) ** SEQUENCE_WEIGHT


def _shares(values: Vectors) -> Vectors:
    return values / values.sum(-1, keepdims=True)
