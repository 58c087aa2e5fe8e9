"""C99 (Choi, 2000): ranks the similarities between sentences, then splits to maximise the rank density in segments."""

from bisect import bisect
from collections.abc import Sequence
from itertools import product

import numpy as np

from segformer.model.methods.unsupervised.curve import Curve, Floats, squashed_z_scores
from segformer.model.methods.unsupervised.words import cosines, count_matrix

SMOOTHING = np.array([1, 2, 4, 8, 4, 2, 1])
STRETCH, MARGIN = 400, 50
"""In sentences. The matrices are quadratic in the length, so a long essay is processed in overlapping chunks."""
SENTENCES_PER_DIMENSION = 4
LATENT_NOISE = 0.1
"""Latent cosines below this count as 0. Ranking would otherwise amplify noise."""


def c99_curve(stems: Sequence[Sequence[str]], reach: int, *, lsa: bool = False) -> Curve:
    """The rank mask covers `reach` cells on either side: 5 gives the paper's 11 by 11."""
    scores = []
    for start in range(0, len(stems) - 1, STRETCH):
        first = max(0, start - MARGIN)
        counts = count_matrix(stems[first : start + STRETCH + MARGIN])
        ranks = rank_matrix(latent_cosines(counts) if lsa else cosines(counts), reach)
        scores.append(split_scores(ranks)[start - first :][:STRETCH])
    return Curve(np.concatenate(scores), np.ones(len(stems) - 1, bool))


def latent_cosines(counts: Floats) -> Floats:
    """Cosines between sentences in an LSA space that is learned from the essay itself."""
    weighted = np.log1p(counts) * np.log(len(counts) / (counts > 0).sum(axis=0))
    values, vectors = np.linalg.eigh(cosines(weighted).astype(np.float64))
    kept = max(2, len(counts) // SENTENCES_PER_DIMENSION)
    similarity = cosines(vectors[:, -kept:] * np.sqrt(values[-kept:].clip(0)) * weighted.any(axis=1)[:, None])
    return np.where(similarity < LATENT_NOISE, 0, similarity)


def rank_matrix(similarity: Floats, reach: int) -> Floats:
    """For each cell, the share of its neighbours within the mask that are lower."""
    size = len(similarity)
    # Rounded, so that the last bit of a sum does not rank cosines that are equal.
    similarity = similarity.round(5)
    padded = np.pad(similarity, reach, constant_values=np.inf)
    lower = np.zeros((size, size), np.int16)
    for down, right in product(range(2 * reach + 1), repeat=2):
        lower += padded[down : down + size, right : right + size] < similarity
    places = np.arange(size)
    sides = np.minimum(places, reach) + 1 + np.minimum(places[::-1], reach)
    return lower / (np.outer(sides, sides) - 1)


def divisions(ranks: Floats) -> tuple[list[int], Floats]:
    """Every boundary, in the order in which division adds them, and the inside density before the first and after each.

    The inside density is the sum of the ranks within segments over the area that the segments cover.
    """
    size = len(ranks)
    totals = np.pad(ranks.cumsum(axis=0).cumsum(axis=1), (1, 0))
    lost_ranks, lost_area = np.zeros(size), np.zeros(size)

    def weigh_cuts(start: int, end: int) -> None:
        """A cut takes two mirrored rectangles out of its segment's square."""
        cuts = np.arange(start + 1, end)
        lost_ranks[cuts] = 2 * (totals[cuts, end] - totals[start, end] - totals[cuts, cuts] + totals[start, cuts])
        lost_area[cuts] = 2 * (cuts - start) * (end - cuts)

    weigh_cuts(0, size)
    inside, area = totals[-1, -1], float(size**2)
    edges, order, densities = [0, size], [], [inside / area]
    uncut = np.arange(1, size)
    while len(uncut):
        cut = int(uncut[np.argmax((inside - lost_ranks[uncut]) / (area - lost_area[uncut]))])
        inside, area = inside - lost_ranks[cut], area - lost_area[cut]
        order.append(cut)
        densities.append(inside / area)
        place = bisect(edges, cut)
        weigh_cuts(edges[place - 1], cut)
        weigh_cuts(cut, edges[place])
        edges.insert(place, cut)
        uncut = uncut[uncut != cut]
    return order, np.array(densities)


def split_scores(ranks: Floats) -> Floats:
    """For each gap, the threshold below which it is cut. Division stops when the smoothed gain in density is small."""
    order, densities = divisions(ranks)
    gains = np.diff(densities)
    own = slice(len(SMOOTHING) // 2, len(SMOOTHING) // 2 + len(gains))
    smoothed = np.convolve(gains, SMOOTHING)[own] / np.convolve(np.ones(len(gains)), SMOOTHING)[own]
    scores = np.empty(len(order))
    # The slight decrease breaks ties in the order of division.
    scores[np.array(order) - 1] = np.minimum.accumulate(squashed_z_scores(smoothed)) * np.linspace(
        1, 1 - 1e-6, len(order)
    )
    return scores
