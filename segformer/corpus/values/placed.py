"""Segments as they are listed and counted: each with its place and its length in the essay's own text."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from segformer.corpus.values.segmentation import Segmentation

NO_LABEL = "(no label)"
"""Stands for a missing label in filters, tables and figures."""


class PlacedSegment(NamedTuple):
    """A topic or a part of one. Excluded sentences count for neither its place nor its length."""

    level: int
    label: str | None
    title: str | None
    first: int
    """The number of its first sentence that is not excluded. `last` is that of its last."""
    last: int
    before: int
    """How many sentences come before it."""
    length: int
    """In sentences."""

    def span(self, starts: Sequence[int], ends: Sequence[int]) -> tuple[int, int]:
        """Its offsets in the text, given those of the essay's sentences."""
        return starts[self.first], ends[self.last]


def placed_segments(segmentation: Segmentation, excluded: Sequence[int] = ()) -> list[PlacedSegment]:
    """The segments of all levels, each before its parts. One that has only excluded sentences is left out."""
    units, left_out = segmentation.units(), set(excluded)
    by_start = dict(zip(segmentation.starts, segmentation.segments, strict=True))
    finest = {unit.sentences.start: unit.level for unit in units}
    placed = []
    for unit in units:
        start = unit.sentences.start
        if kept := [each for each in unit.sentences if each not in left_out] if left_out else unit.sentences:
            title = by_start[start].heading and by_start[start].title_at(unit.level, finest[start])
            before = start - bisect_left(excluded, start)
            placed.append(PlacedSegment(unit.level, unit.label, title or None, kept[0], kept[-1], before, len(kept)))
    return placed
