"""How far annotators agree on labels. They cut in different places, so labels are compared sentence by sentence."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

from segformer.corpus.measures.agreement import Opinions
from segformer.corpus.measures.bootstrap import Estimate, Floats, bootstrap, ratio
from segformer.corpus.values.segmentation import LEVELS, Segmentation

_Pairs = Counter[tuple[str, str]]
"""For two labels, the sentences to which one annotator gave the first and another the second."""
_Run = tuple[int, str | None]
"""Where a unit ends, and its label."""


class Confusion(NamedTuple):
    labels: tuple[str, str]
    sentences: int


@dataclass(frozen=True, kw_only=True)
class LabelAgreement:
    """Over the sentences that both annotators of a pair labelled. A sentence counts once for each such pair."""

    same_label: Estimate
    label_kappa: Estimate
    essays: int
    sentences: int
    confusions: tuple[Confusion, ...]
    """The pairs of different labels that were given to the same sentences, most frequent first."""


def label_agreement(essays: Iterable[Opinions], seed: int = 0) -> dict[int, LabelAgreement]:
    """The agreement for each level at which at least one sentence was labelled by two annotators."""
    labelled = [[each for each in essay.by_annotator.values() if _is_labelled(each)] for essay in essays]
    by_level = {level: [pairs for each in labelled if (pairs := _pairs(each, level))] for level in LEVELS}
    return {level: _agreement(pairs, seed) for level, pairs in by_level.items() if pairs}


def _is_labelled(segmentation: Segmentation) -> bool:
    return any(segment.label or segment.sublabels for segment in segmentation.segments)


def _pairs(segmentations: Sequence[Segmentation], level: int) -> _Pairs:
    pairs: _Pairs = Counter()
    runs = [label_runs(each, level) for each in segmentations if each.depth >= level]
    for first, second in combinations(runs, 2):
        for one, other, sentences in _overlaps(first, second):
            if one and other:
                pairs[min(one, other), max(one, other)] += sentences
    return pairs


def label_runs(segmentation: Segmentation, level: int) -> list[_Run]:
    units = [segment for segment in segmentation.segments if segment.level <= level]
    ends = [*(unit.start for unit in units[1:]), segmentation.sentence_count]
    return [(end, unit.label_at(level)) for end, unit in zip(ends, units, strict=True)]


def _overlaps(first: Sequence[_Run], second: Sequence[_Run]) -> Iterator[tuple[str | None, str | None, int]]:
    start = i = j = 0
    while i < len(first) and j < len(second):
        end = min(first[i][0], second[j][0])
        yield first[i][1], second[j][1], end - start
        start, i, j = end, i + (first[i][0] == end), j + (second[j][0] == end)


def _agreement(essays: Sequence[_Pairs], seed: int) -> LabelAgreement:
    pooled: _Pairs = Counter()
    for pairs in essays:
        pooled.update(pairs)
    given: Counter[str] = Counter()
    for labels, sentences in pooled.items():
        for label in labels:
            given[label] += sentences
    total = given.total()
    chance = sum((count / total) ** 2 for count in given.values())

    def row(pairs: _Pairs) -> tuple[float, ...]:
        same = sum(count for (one, other), count in pairs.items() if one == other)
        commonness = sum(count * (given[one] + given[other]) / total for (one, other), count in pairs.items())
        return pairs.total(), same, commonness

    def figures(totals: Floats) -> dict[str, Floats]:
        sentences, same, commonness = totals
        # Chance agreement is exact for the full set, and a first-order approximation for a resample. An exact one would
        # need a column for each label, and free-text labels are too many.
        by_chance = commonness / sentences - chance
        return {"same_label": same / sentences, "label_kappa": ratio(same / sentences - by_chance, 1 - by_chance)}

    confusions = (Confusion(labels, count) for labels, count in pooled.items() if labels[0] != labels[1])
    return LabelAgreement(
        **bootstrap([row(pairs) for pairs in essays], figures, seed),
        essays=len(essays),
        sentences=pooled.total(),
        confusions=tuple(sorted(confusions, key=lambda each: (-each.sentences, each.labels))),
    )
