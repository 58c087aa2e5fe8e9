"""How essays use labels: how often, how long, where, and in which order.

The segments of one essay are not independent, so every interval is over essays.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import NormalDist, fmean
from typing import Literal, NamedTuple

import numpy as np

from segformer.corpus.measures.bootstrap import Estimate, Floats, bootstrap, if_reliable, ratio
from segformer.corpus.values.placed import NO_LABEL, PlacedSegment

OTHER_LABELS = "(other labels)"
MOST_LABELS = 16
START, END = "(start)", "(end)"

Figure = Literal["share", "present", "count", "length", "position"]


class Outline(NamedTuple):
    """An essay's segments of one level, and its length in sentences."""

    length: int
    segments: Sequence[PlacedSegment]

    @property
    def is_labelled(self) -> bool:
        return any(segment.label for segment in self.segments)


class Categories:
    """The labels that figures tell apart: the commonest ones, in the order in which they are `listed`."""

    def __init__(self, used: Iterable[str | None], listed: Sequence[str] = ()) -> None:
        counts = Counter(used)
        own = [label for label, _ in counts.most_common() if label and label not in (OTHER_LABELS, NO_LABEL)]
        places = {label: place for place, label in enumerate(listed)}
        self.labels = sorted(own[:MOST_LABELS], key=lambda label: places.get(label, len(places)))
        self._own = set(self.labels)
        pooled = set(map(self.of, counts))
        self.names = [*self.labels, *(name for name in (OTHER_LABELS, NO_LABEL) if name in pooled)]

    def of(self, label: str | None) -> str:
        return NO_LABEL if label in (None, "", NO_LABEL) else str(label) if label in self._own else OTHER_LABELS


@dataclass(frozen=True, kw_only=True)
class LabelUse:
    """One label in one group of essays.

    - share: the share of an essay's sentences that have it, averaged over the essays.
    - present: the share of the essays that have it.
    - count: its segments per essay.
    - length: the mean number of sentences in its segments.
    - position: where the middle of its segments lies on average, from 0 at the essay's start to 1 at its end.
    """

    essays: int
    essays_with: int
    segments: int
    figures: Mapping[Figure, Estimate]


@dataclass(frozen=True, kw_only=True)
class Transition:
    count: int
    share: Estimate
    """Of the segments with the first label, the share that the second follows."""


def by_place(essays: Iterable[Outline]) -> list[str]:
    """The labels, those that tend to come early in an essay first."""
    places = defaultdict(list)
    for essay in essays:
        for segment in essay.segments:
            places[segment.label].append(segment.before / essay.length)
    return sorted(filter(None, places), key=lambda label: fmean(places[label]))


def label_use(essays: Sequence[Outline], categories: Categories) -> dict[str, LabelUse]:
    """For each of the categories. There must be at least one essay."""
    columns = {name: column for column, name in enumerate(categories.names)}
    segments, sentences, middles = np.zeros((3, len(essays), len(columns)))
    for row, essay in enumerate(essays):
        for segment in essay.segments:
            at = row, columns[categories.of(segment.label)]
            segments[at] += 1
            sentences[at] += segment.length
            middles[at] += (segment.before + segment.length / 2) / essay.length
    shares = sentences / np.array([[essay.length] for essay in essays])

    def figures(totals: Floats) -> dict[str, Floats]:
        count, length, middle, share = np.split(totals, 4)
        found = {"share": share / len(essays), "count": count / len(essays)}
        found |= {"length": ratio(length, count), "position": ratio(middle, count)}
        return {f"{figure} {column}": row for figure, rows in found.items() for column, row in enumerate(rows)}

    estimates = bootstrap(np.hstack([segments, sentences, middles, shares]), figures)

    def use(column: int) -> LabelUse:
        having = int(np.count_nonzero(segments[:, column]))
        behind: dict[Figure, int] = {"share": len(essays), "count": len(essays), "length": having, "position": having}
        found = {name: if_reliable(estimates[f"{name} {column}"], count) for name, count in behind.items()}
        found["present"] = _wilson(having, len(essays))
        return LabelUse(essays=len(essays), essays_with=having, segments=int(segments[:, column].sum()), figures=found)

    return {name: use(column) for name, column in columns.items()}


def transitions(essays: Sequence[Outline], categories: Categories) -> dict[tuple[str, str], Transition]:
    """For each pair of labels in which the second follows the first. `START` and `END` stand around every essay."""
    steps = [Counter(pairwise([START, *(categories.of(each.label) for each in one.segments), END])) for one in essays]
    pairs = list(dict.fromkeys(pair for some in steps for pair in some))
    columns = {pair: column for column, pair in enumerate(pairs)}
    counts = np.zeros((len(essays), len(pairs)))
    for row, some in enumerate(steps):
        counts[row, [columns[pair] for pair in some]] = list(some.values())
    leaving = {first: [columns[pair] for pair in pairs if pair[0] == first] for first, _ in pairs}

    def figures(totals: Floats) -> dict[str, Floats]:
        sums = {first: totals[own].sum(axis=0) for first, own in leaving.items()}
        return {str(column): ratio(totals[column], sums[first]) for (first, _), column in columns.items()}

    estimates = bootstrap(counts, figures)
    having = {first: int(np.count_nonzero(counts[:, own].sum(axis=1))) for first, own in leaving.items()}
    return {
        pair: Transition(count=int(counts[:, column].sum()), share=if_reliable(estimates[str(column)], having[pair[0]]))
        for pair, column in columns.items()
    }


def _wilson(having: int, essays: int) -> Estimate:
    """Wilson's interval for a share of essays. Unlike resampling, it holds for few essays, and at none or all."""
    share, z = having / essays, NormalDist().inv_cdf(0.975)
    middle, shrink = share + z**2 / (2 * essays), 1 + z**2 / essays
    margin = z * math.sqrt(share * (1 - share) / essays + z**2 / (4 * essays**2))
    return Estimate(
        share, min(share, max(0, (middle - margin) / shrink)), max(share, min(1, (middle + margin) / shrink))
    )
