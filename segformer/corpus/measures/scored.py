"""A segmentation as it is scored: without the sentences that are not the essay."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby

from segformer.corpus.values.essay import Essay
from segformer.corpus.values.segmentation import Segment, Segmentation


def as_scored(segmentation: Segmentation, excluded: Sequence[int]) -> Segmentation:
    """Renumbered without the sentences of `Essay.excluded`. A boundary among them stands at the next sentence.

    A segment that lies wholly among them is gone. If nothing is left, one sentence stands in, which has no gap.
    """
    if not excluded:
        return segmentation
    count = segmentation.sentence_count - len(excluded)
    if not count:
        return Segmentation.of(1)
    runs = groupby(segmentation.segments, lambda segment: place_of(segment.start, excluded))
    return Segmentation(count, tuple(_joined(start, list(run)) for start, run in runs if start < count))


def place_of(sentence: int, excluded: Sequence[int]) -> int:
    """Its number without the excluded sentences. For one of those, that of the next."""
    return sentence - bisect_left(excluded, sentence)


def all_as_scored(
    essays: Iterable[Essay], segmentations: Iterable[Segmentation], level: int | None = None
) -> list[Segmentation]:
    """One for each essay. With `level`, only the boundaries down to that level are left."""
    pairs = zip(essays, segmentations, strict=True)
    return [as_scored(each.at(level) if level else each, essay.excluded) for essay, each in pairs]


def has_text(essay: Essay) -> bool:
    """An essay that is excluded as a whole would count as perfectly segmented."""
    return len(essay.excluded) < len(essay)


def without_excluded(essay: Essay) -> Essay:
    """The essay that `as_scored` segmentations belong to. It must have text, which stays as it is."""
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


def _joined(start: int, run: Sequence[Segment]) -> Segment:
    """The last of segments that come to start together, at the coarsest of their levels and under their labels."""
    level = min(segment.level for segment in run)
    labels: dict[int, str | None] = {}
    for segment in run:
        labels = {coarser: label for coarser, label in labels.items() if coarser < segment.level}
        labels |= dict(enumerate((segment.label, *segment.sublabels), segment.level))
    finest = max((each for each, label in labels.items() if label), default=level)
    sublabels = tuple(map(labels.get, range(level + 1, finest + 1)))
    return replace(run[-1], start=start, level=level, label=labels.get(level), sublabels=sublabels)
