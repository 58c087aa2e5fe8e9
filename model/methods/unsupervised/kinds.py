"""Distinguishes joined texts from a single text, by how word overlap falls off with distance.

A single text repeats its words throughout. Joined texts do so only within each text, and joined passages hardly at all.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean

import numpy as np

from segformer.model.methods.unsupervised.calibration import Kind

SHORTEST = 30
"""In sentences. A shorter essay has too few distant pairs, and is treated as a single text."""
FARTHEST = 200
"""In sentences. Beyond this distance, even a single book shares few words."""


def kind_of(stems: Sequence[Sequence[str]], weights: Mapping[Kind, Sequence[float]]) -> Kind:
    if len(stems) < SHORTEST:
        return "single text"
    profile = cohesion_profile(stems)
    return max(weights, key=lambda kind: float(np.dot(weights[kind], profile)))


def cohesion_profile(stems: Sequence[Sequence[str]]) -> list[float]:
    """The features: a constant 1, then the log of the mean cosine between sentences at short, medium and long range."""
    sets = [set(some) for some in stems]
    span = min(len(sets), 2 * FARTHEST)

    def cohesion(lags: Iterable[int]) -> float:
        pairs = (pair for lag in lags for pair in zip(sets, sets[lag:], strict=False))
        return math.log(0.002 + fmean(len(a & b) / math.sqrt(len(a) * len(b) or 1) for a, b in pairs))

    far = np.linspace(0.4 * span, 0.8 * span, 12).astype(int)
    return [1.0, cohesion((1, 2, 3)), cohesion(range(10, 18)), cohesion(far)]
