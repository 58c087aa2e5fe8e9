"""The output of every unsupervised method: a score at each gap, and the gaps that may become boundaries."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Floats = NDArray[np.floating]


@dataclass(frozen=True)
class Curve:
    """Gap `i` lies before sentence `i + 1`. Scores run from 0 to 1, and a high one suggests a boundary."""

    scores: Floats
    candidates: NDArray[np.bool_]

    @classmethod
    def with_peaks(cls, scores: Floats, radius: int) -> Self:
        """The candidates are the gaps that score highest within `radius` gaps. In a tie, the first wins."""
        around = sliding_window_view(np.pad(scores, radius, constant_values=-1), 2 * radius + 1)
        return cls(scores, around.argmax(axis=1) == radius)

    def above(self, threshold: float) -> list[int]:
        """The boundaries at the candidates that pass the threshold."""
        return (np.flatnonzero(self.candidates & (self.scores > threshold)) + 1).tolist()

    def ranked(self) -> list[int]:
        """Every possible boundary, best first: the candidates, and then the other gaps."""
        return (np.lexsort((-self.scores, ~self.candidates)) + 1).tolist()

    def without(self, starts: Collection[int]) -> "Curve":
        """A copy in which these boundaries are no longer candidates."""
        return Curve(self.scores, self.candidates & ~np.isin(np.arange(1, len(self.scores) + 1), list(starts)))

    def snapped(self, starts: Sequence[int]) -> "Curve":
        """Moves each candidate, with its score, to the nearest of these sorted boundaries."""
        gaps, moving = np.array(starts) - 1, np.flatnonzero(self.candidates)
        targets = gaps[np.searchsorted((gaps[:-1] + gaps[1:]) / 2, moving)]
        scores, candidates = self.scores.copy(), np.zeros_like(self.candidates)
        np.maximum.at(scores, targets, self.scores[moving])
        candidates[targets] = True
        return Curve(scores, candidates)


def squashed_z_scores(values: Floats) -> Floats:
    """The sigmoid of the z-scores: the mean gives 0.5, one standard deviation more 0.73, and two 0.88.

    C99 and TextTiling state their thresholds in standard deviations. This puts them on the other methods' 0 to 1 scale.
    """
    if values.std() < 1e-9:
        return np.zeros(len(values))
    return 1 / (1 + np.exp((values.mean() - values) / values.std()))
