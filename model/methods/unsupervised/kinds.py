"""Tells joined texts from a single text, by how the sharing of words falls off with distance.

One text returns to its words from end to end. Joined texts do so only within each, and joined passages hardly at all.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean

import numpy as np

from segformer.model.methods.unsupervised.calibration import Kind

SHORTEST = 30
"""In sentences. A shorter essay says too little about distant ones, and is taken for a single text."""
FARTHEST = 200
"""Even one book leaves its words behind after so many sentences."""


def kind_of(stems: Sequence[Sequence[str]], weights: Mapping[Kind, Sequence[float]]) -> Kind:
    if len(stems) < SHORTEST:
        return "single text"
    profile = cohesion_profile(stems)
    return max(weights, key=lambda kind: float(np.dot(weights[kind], profile)))


def cohesion_profile(stems: Sequence[Sequence[str]]) -> list[float]:
    """1, then the logarithm of the mean cosine between sentences that are near, some way apart, and far apart."""
    sets = [set(some) for some in stems]
    span = min(len(sets), 2 * FARTHEST)

    def cohesion(lags: Iterable[int]) -> float:
        pairs = (pair for lag in lags for pair in zip(sets, sets[lag:], strict=False))
        return math.log(0.002 + fmean(len(a & b) / math.sqrt(len(a) * len(b) or 1) for a, b in pairs))

    far = np.linspace(0.4 * span, 0.8 * span, 12).astype(int)
    return [1.0, cohesion((1, 2, 3)), cohesion(range(10, 18)), cohesion(far)]
