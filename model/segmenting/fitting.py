"""Chooses the most probable boundaries that keep every segment within the size limits. It suits every method.

Each gap has a cost: negative at the method's own boundaries, and higher the less probable a boundary is. A dynamic
programme finds the cheapest cuts in one pass over the essay.
"""

import math
from bisect import bisect_right
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

from segformer.corpus.measures.scored import merged
from segformer.corpus.splitting.markup import whole_blocks
from segformer.corpus.values.proposal import Proposal
from segformer.corpus.values.segmentation import LEVELS, Segment, Segmentation
from segformer.model.segmenting.body import Body
from segformer.model.segmenting.sizes import Ruler

# Costs are negative logarithms of probabilities. These are added to them.
METHODS_OWN = -2.0
PER_LEVEL = -2.0
AT_HEADING = -20.0
WITHIN_LINE, BETWEEN_LINES = 2.0, 1.0
AFTER_COLON = 2.0
UNEVEN = 0.001
# Each of these outweighs all above it.
OUTSIDE_BODY = 1e3
TOO_SHORT = 1e5
WITHIN_BLOCK = 1e7

LEAST_PROBABILITY = 5e-5
"""Probabilities are rounded to four digits."""


def within_limits(ruler: Ruler, proposal: Proposal) -> Proposal:
    """Adds boundaries for the maximums, and removes or moves some for the minimum.

    New boundaries are of the finest level, and tentative: the method did not make them.
    """
    if not ruler.limits:
        return proposal
    starts = _starts(ruler, _costs(ruler, proposal))
    kept, added = set(starts), set(starts).difference(proposal.segmentation.starts)
    return replace(
        proposal,
        segmentation=_recut(proposal.segmentation, starts, ruler.essay.offsets, proposal.settings.get("levels", 1)),
        settings={**proposal.settings, **ruler.limits.settings},
        steps=tuple(filter(None, (tuple(filter(kept.__contains__, step)) for step in proposal.steps))),
        tentative=tuple(sorted(added | kept.intersection(proposal.tentative))),
    )


def _costs(ruler: Ruler, proposal: Proposal) -> list[float]:
    """The cost of starting a segment at each sentence."""
    essay, body, levels = ruler.essay, Body(ruler.essay), proposal.segmentation.levels
    paragraphs = set(map(body.boundary, body.breaks[1:]))
    bar = _log_odds(0.5 if proposal.threshold is None else proposal.threshold)

    def margin(gap: int) -> float:
        probability = proposal.probability_of(gap)
        return 0.0 if probability is None else _log_odds(probability) - bar

    costs = [0.0] + [OUTSIDE_BODY] * (len(essay) - 1)
    for gap in map(body.boundary, range(1, len(body))):
        costs[gap] = math.log1p(math.exp(-margin(gap))) + AFTER_COLON * essay.sentences[gap - 1].endswith((":", "："))
        if gap not in paragraphs and proposal.settings.get("paragraphs", True):
            costs[gap] += BETWEEN_LINES if essay.text[essay.offsets[gap] - 1] == "\n" else WITHIN_LINE
    for sentences in proposal.segmentation.ranges:
        parts = _fewest_parts(ruler, sentences)
        for gap in sentences[1:]:
            costs[gap] += UNEVEN * abs(math.remainder((gap - sentences.start) * parts / len(sentences), 1))
    for gap, level in levels.items():
        costs[gap] = METHODS_OWN + PER_LEVEL * (LEVELS[-1] - level) - math.log1p(math.exp(margin(gap)))
        if gap in body.heading_levels:
            costs[gap] += AT_HEADING + body.heading_levels[gap]
    for block in whole_blocks(essay, lambda block: ruler.fits(block.start, block.stop)):
        costs[block.start + 1 : block.stop] = [WITHIN_BLOCK] * (len(block) - 1)
    return costs


def _log_odds(probability: float) -> float:
    return math.log(max(probability, LEAST_PROBABILITY) / max(1 - probability, LEAST_PROBABILITY))


def _fewest_parts(ruler: Ruler, sentences: range) -> int:
    most_size, most_sentences = ruler.limits.max_size, ruler.limits.max_sentences
    by_size = ruler.size(sentences.start, sentences.stop) / most_size if most_size else 1
    return math.ceil(max(by_size, len(sentences) / most_sentences if most_sentences else 1))


def _starts(ruler: Ruler, costs: Sequence[float]) -> list[int]:
    """Plans with optimistic estimates of the sizes, and plans again if a measured segment breaks a limit.

    A segment that ends before sentence `stop` fits if it starts at `earliest[stop]` or later, and is long enough if it
    starts at `latest[stop]` or earlier. Each new plan narrows one of these, so the planning ends.
    """
    count, most, least = len(costs), ruler.limits.max_size, ruler.limits.min_size
    earliest = [max(0, stop - (ruler.limits.max_sentences or count)) for stop in range(count + 1)]
    latest = list(range(-1, count))
    if most:
        fitting = _first_starts(count, lambda start, stop: stop - start == 1 or ruler.estimate(start, stop)[0] <= most)
        earliest = list(map(max, earliest, fitting))
    if least:
        latest = [
            start - 1 for start in _first_starts(count, lambda start, stop: ruler.estimate(start, stop)[1] < least)
        ]
    while True:
        starts, is_sound = _cheapest(costs, earliest, latest), True
        for start, stop in pairwise([*starts, count]):
            # One sentence may be too long only in an evaluation, where the true boundaries fix the sentences.
            if stop - start > 1 and not ruler.fits(start, stop):
                later = (each for each in range(start + 1, stop - 1) if ruler.fits(each, stop))
                earliest[stop], is_sound = next(later, stop - 1), False
            elif least and start <= latest[stop] and ruler.size(start, stop) < least:
                earlier = (each for each in reversed(range(earliest[stop], start)) if ruler.size(each, stop) >= least)
                latest[stop], is_sound = next(earlier, earliest[stop] - 1), False
        if is_sound:
            return starts
        earliest, latest = list(accumulate(earliest, max)), list(accumulate(reversed(latest), min))[::-1]


def _first_starts(count: int, is_small: Callable[[int, int], bool]) -> list[int]:
    """For each stop, the first start from which the sentences are small, or the stop itself if there is none."""
    starts = [0]
    for stop in range(1, count + 1):
        starts.append(next((start for start in range(starts[-1], stop) if is_small(start, stop)), stop))
    return starts


def _cheapest(costs: Sequence[float], earliest: Sequence[int], latest: Sequence[int]) -> list[int]:
    """The starts with the least total cost, in time linear in the number of sentences."""
    totals, previous = [0.0], [0]
    fitting, long_enough = _SlidingMinimum(totals), _SlidingMinimum(totals)
    for stop, cost in enumerate([*costs[1:], 0.0], 1):
        choices = [(totals[start] + TOO_SHORT, start) for start in fitting.within(earliest[stop], stop - 1)]
        choices += [(totals[start], start) for start in long_enough.within(earliest[stop], latest[stop])]
        total, start = min(choices)
        totals.append(total + cost)
        previous.append(start)
    starts = [previous[-1]]
    while starts[-1]:
        starts.append(previous[starts[-1]])
    return starts[::-1]


class _SlidingMinimum:
    """Finds the least of a list's values in a window whose two ends only move forward."""

    def __init__(self, values: Sequence[float]) -> None:
        self._values, self._candidates, self._seen = values, deque[int](), 0

    def within(self, first: int, last: int) -> list[int]:
        """The index of the least value, or nothing if the window is empty."""
        values, candidates = self._values, self._candidates
        while self._seen <= last:
            while candidates and values[candidates[-1]] > values[self._seen]:
                candidates.pop()
            candidates.append(self._seen)
            self._seen += 1
        while candidates and candidates[0] < first:
            candidates.popleft()
        return [candidates[0]] if candidates else []


def _recut(whole: Segmentation, starts: list[int], offsets: Sequence[int], finest: int) -> Segmentation:
    """A segment that lost its boundary hands its level, label and title to the nearest start."""
    heirs = defaultdict[int, list[Segment]](list)
    edges = [*starts, whole.sentence_count]
    for segment in whole.segments:
        after = bisect_right(starts, segment.start)
        start, stop = edges[after - 1 : after + 1]
        middle = (offsets[start] + offsets[min(stop, len(offsets) - 1)]) / 2
        heirs[start if offsets[segment.start] <= middle else stop].append(segment)
    flat = whole.at(LEVELS[-1])

    def segment_at(start: int) -> Segment:
        run = heirs[start] or [Segment(start, label=flat.segments[flat.segment_index_at(start)].label, level=finest)]
        return merged(start, run)

    return Segmentation(whole.sentence_count, tuple(map(segment_at, starts)))
