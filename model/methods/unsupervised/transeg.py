"""Transeg (Labadié and Prince): a window slides over the essay, and the distance between its halves scores each gap.

The paper's 873 thesaurus concepts are not available, so the vectors are SegFormer's, and the threshold is calibrated
in place of the paper's 0.45.
"""

from collections.abc import Callable

import numpy as np

from segformer.model.methods.unsupervised.curve import Curve, Floats

Distance = Callable[[Floats, Floats], Floats]
"""The distance between corresponding rows of two arrays, from 0 to 1."""

FIRST_SENTENCE_WEIGHT = 2.0
"""Within each half of the window, weights fall linearly from this to 1.

The paper favours first sentences, but gives no value.
"""
BETA = 0.5
"""Equation 4's balance of concordance and angle, for which the paper gives no value."""
ROWS_AT_ONCE = 4096


def transition_curve(vectors: Floats, half: int, distance: Distance) -> Curve:
    """A transition zone is a run of gaps above the threshold. Its boundaries are its peaks."""
    gaps = np.arange(len(vectors) - 1)
    some_at_a_time = np.split(gaps, range(ROWS_AT_ONCE, len(gaps), ROWS_AT_ONCE))
    scores = np.concatenate([distance(*barycentres(vectors, some, half)) for some in some_at_a_time])
    curve = Curve.with_peaks(scores, radius=max(1, half // 2))
    # At either end a half is one sentence, which lies far from any barycentre.
    curve.candidates[[0, -1]] = False
    return curve


def barycentres(vectors: Floats, gaps: np.ndarray, half: int) -> tuple[Floats, Floats]:
    """The weighted means of the `half` sentences before and after each gap, fewer at the ends: 2 × (gaps, width)"""

    def barycentre(first: np.ndarray) -> Floats:
        numbers = first[:, None] + np.arange(half)
        weights = np.linspace(FIRST_SENTENCE_WEIGHT, 1, half) * ((numbers >= 0) & (numbers < len(vectors)))
        weights = (weights / weights.sum(axis=1, keepdims=True)).astype(vectors.dtype)
        return np.einsum("gs,gsw->gw", weights, vectors.take(numbers, axis=0, mode="clip"))

    return barycentre(gaps + 1 - half), barycentre(gaps + 1)


def angular_distance(a: Floats, b: Floats) -> Floats:
    """The angle as a fraction of a right angle, capped at 1."""
    lengths = np.linalg.norm(a, axis=1) * np.linalg.norm(b, axis=1)
    cosine = (a * b).sum(axis=1) / np.maximum(lengths, 1e-12)
    return np.arccos(cosine.clip(0, 1)) / (np.pi / 2)


def concordance(a: Floats, b: Floats) -> Floats:
    """P of Equations 1 to 3, on the strongest third of the components: 1 for equal vectors, 0 when they share none.

    The intensity difference is unsigned, and both differences are divided by the square of the number kept.
    """
    kept = a.shape[1] // 3
    strongest = np.argsort(-a, axis=1)[:, :kept]
    rank = np.arange(kept)
    rank_in_b = np.take_along_axis(np.argsort(-b, axis=1).argsort(axis=1), strongest, axis=1)
    rank_difference = (rank - rank_in_b) ** 2 / (kept**2 + 1 + rank / 2)
    intensity_difference = np.take_along_axis(np.abs(a - b), strongest, axis=1) / (kept**2 + (1 + rank) / 2)
    agreement = (rank_in_b < kept) / (1 + rank_difference * intensity_difference)
    return (agreement.sum(axis=1) / kept) ** 2


def concordance_distance(a: Floats, b: Floats) -> Floats:
    """Equations 4 and 5, with 1 - P where the paper prints P.

    Its text asks for a distance of 1 between vectors that share no strong component, and P would make that 0.
    """
    angle = angular_distance(a, b)

    def one_way(discord: Floats) -> Floats:
        return discord * angle / np.maximum(BETA * discord + (1 - BETA) * angle, 1e-12)

    return (one_way(1 - concordance(a, b)) + one_way(1 - concordance(b, a))) / 2
