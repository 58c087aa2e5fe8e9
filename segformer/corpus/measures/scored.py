"""Removes excluded sentences from segmentations and essays before scoring."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby

from segformer.corpus.values.essay import Essay
from segformer.corpus.values.segmentation import Segment, Segmentation


def as_scored(segmentation: Segmentation, excluded: Sequence[int]) -> Segmentation:
    """Renumbers a segmentation without the excluded sentences. A boundary on one moves to the next kept sentence.

    A segment with only excluded sentences is dropped. If all are excluded, the result has one sentence and no gap.
    """
    if not excluded:
        return segmentation
    count = segmentation.sentence_count - len(excluded)
    if not count:
        return Segmentation.of(1)
    runs = groupby(segmentation.segments, lambda segment: place_of(segment.start, excluded))
    return Segmentation(count, tuple(merged(start, list(run)) for start, run in runs if start < count))


def place_of(sentence: int, excluded: Sequence[int]) -> int:
    """A sentence's number once the excluded ones are removed. An excluded sentence gets that of the next kept one."""
    return sentence - bisect_left(excluded, sentence)


def all_as_scored(
    essays: Iterable[Essay], segmentations: Iterable[Segmentation], level: int | None = None
) -> list[Segmentation]:
    """Applies `as_scored` to each essay's segmentation. With `level`, finer boundaries are dropped."""
    pairs = zip(essays, segmentations, strict=True)
    return [as_scored(each.at(level) if level else each, essay.excluded) for essay, each in pairs]


def has_text(essay: Essay) -> bool:
    """Whether any sentence is not excluded. A fully excluded essay would get a perfect score."""
    return len(essay.excluded) < len(essay)


def without_excluded(essay: Essay) -> Essay:
    """The essay without its excluded sentences, to match `as_scored`. The text is unchanged. Requires `has_text`."""
    excluded, count = set(essay.excluded), len(essay) - len(essay.excluded)
    headings = {number: level for number, level in essay.level_of_heading.items() if number not in excluded}
    paragraphs = {place_of(start, essay.excluded) for start in essay.paragraph_starts or ()} - {count}
    return replace(
        essay,
        spans=tuple(span for number, span in enumerate(essay.spans) if number not in excluded),
        paragraph_starts=None if essay.paragraph_starts is None else tuple(sorted(paragraphs)),
        headings=tuple(place_of(number, essay.excluded) for number in headings),
        heading_levels=tuple(headings.values()),
        excluded=(),
    )


def merged(start: int, run: Sequence[Segment]) -> Segment:
    """Merges segments that now start at the same sentence: keeps the last, with the coarsest level and the labels."""
    level = min(segment.level for segment in run)
    labels: dict[int, str | None] = {}
    for segment in run:
        labels = {coarser: label for coarser, label in labels.items() if coarser < segment.level}
        labels |= dict(enumerate((segment.label, *segment.sublabels), segment.level))
    finest = max((each for each, label in labels.items() if label), default=level)
    sublabels = tuple(map(labels.get, range(level + 1, finest + 1)))
    return replace(run[-1], start=start, level=level, label=labels.get(level), sublabels=sublabels)
