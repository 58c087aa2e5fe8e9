"""Iterative inference: the boundaries of one pass are the barriers of the next, and are never removed."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from segformer.model.methods.segformer.aggregation import Aggregation
from segformer.model.network.config import ModelConfig
from segformer.model.segmenting.options import Decoding

Scores = NDArray[np.float32]
"""The probability at each gap, and CLOSED where no boundary can be added."""
Edges = NDArray[np.int_]
Rule = Callable[[Scores, Edges], list[int]]
"""Given the scores and the edges of the segments so far, the boundaries to add, in rising order."""

CLOSED = -1.0


def passes(aggregation: Aggregation, rule: Rule, ruled_out: Iterable[int] = ()) -> Iterator[tuple[Scores, list[int]]]:
    """Yields each pass's probabilities and the boundaries that it adds. Only the last pass adds none.

    It always terminates, because each earlier pass closes at least one gap.
    """
    is_open = np.ones(len(aggregation.probabilities), bool)
    is_open[[start - 1 for start in (*aggregation.edges[1:-1], *ruled_out)]] = False
    while True:
        added = rule(np.where(is_open, aggregation.probabilities, np.float32(CLOSED)), aggregation.edges)
        yield aggregation.probabilities, added
        if not added:
            return
        is_open[np.array(added) - 1] = False
        aggregation.add(added)


def rule_for(config: ModelConfig, decoding: Decoding, threshold: float) -> Rule:
    if not config.iterative:
        return once(every_gap(threshold))
    return peaks(threshold) if decoding == "peak" else every_gap(threshold)


def every_gap(threshold: float) -> Rule:
    """The paper's rule: every gap above the threshold."""
    return lambda scores, _: (np.flatnonzero(scores > threshold) + 1).tolist()


def peaks(threshold: float) -> Rule:
    """Of the gaps above the threshold, the most probable in each segment."""
    return lambda scores, edges: _best_in_each_segment(np.flatnonzero(scores > threshold), scores, edges)


def until(segments: int) -> Rule:
    """Adds the most probable gap until there are `segments` segments or no gap is open."""

    def rule(scores: Scores, edges: Edges) -> list[int]:
        missing = segments - (len(edges) - 1)
        if missing < 1:
            return []
        # While over 50 are missing, add the best 2% at once, so that thousands take only hundreds of passes.
        best = np.argsort(-scores, kind="stable")[: 1 + (missing - 1) // 50]
        return _best_in_each_segment(best[scores[best] > CLOSED], scores, edges)

    return rule


def once(rule: Rule) -> Rule:
    """Inference without iteration: only the first pass may add boundaries."""
    rules = iter([rule])
    return lambda scores, edges: next(rules, lambda *_: [])(scores, edges)


def strengths(aggregation: Aggregation, lowest: float) -> Scores:
    """For each gap, the threshold below which `peaks` makes it a boundary. One run covers all above `lowest`.

    Segments are independent, so a boundary is found whenever it and the boundaries that formed its segment pass.
    """
    strength = np.zeros(len(aggregation.probabilities), np.float32)
    ceiling = np.ones_like(strength)
    for probabilities, added in passes(aggregation, peaks(lowest)):
        for start, place in zip(added, np.searchsorted(aggregation.edges, added), strict=True):
            first, end = aggregation.edges[place - 1 : place + 1]
            strength[start - 1] = ceiling[first : end - 1] = min(probabilities[start - 1], ceiling[start - 1])
    return strength


def within_one_class(aggregation: Aggregation) -> set[int]:
    """The boundaries that have the same class on both sides. With `task="classes"` they are dropped."""
    classes = aggregation.topics().argmax(-1)
    return set(aggregation.edges[1:-1][classes[1:] == classes[:-1]].tolist())


def _best_in_each_segment(gaps: NDArray[np.int_], scores: Scores, edges: Edges) -> list[int]:
    gaps = gaps[np.argsort(-scores[gaps], kind="stable")]
    _, first_seen = np.unique(np.searchsorted(edges, gaps, side="right"), return_index=True)
    return (gaps[first_seen] + 1).tolist()
