"""A division of an essay's sentences into segments.

A boundary is named by the sentence that starts the next segment. Gap `i` lies between sentences `i` and `i + 1`,
so a boundary at gap `i` is the boundary `i + 1`.
"""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Self

from corpus.errors import InputError


@dataclass(frozen=True)
class Segment:
    """A run of sentences on one topic, from sentence `start` to the next segment."""

    start: int
    heading: str | None = None
    label: str | None = None
    note: str | None = None


@dataclass(frozen=True)
class Segmentation:
    """Segments that cover `sentence_count` sentences in order, none of them empty."""

    sentence_count: int
    segments: tuple[Segment, ...]

    def __post_init__(self) -> None:
        starts = self.starts
        if self.sentence_count < 1:
            raise InputError(f"A segmentation needs at least one sentence, but has {self.sentence_count}.")
        for start in starts:
            if type(start) is not int:
                raise InputError(f"A segment's start must be a sentence number, but is {start!r}.")
        if not starts or starts[0] != 0:
            raise InputError("The first segment must start at sentence 0.")
        for before, after in pairwise(starts):
            if after <= before:
                raise InputError(f"Segment starts must rise, but {after} follows {before}.")
        if starts[-1] >= self.sentence_count:
            raise InputError(
                f"A segment starts at sentence {starts[-1]}, but the last sentence is {self.sentence_count - 1}."
            )

    @classmethod
    def of(cls, sentence_count: int, boundaries: Iterable[int] = ()) -> Self:
        """Unlabelled segments from their starts, in any order, with or without 0."""
        return cls(sentence_count, tuple(Segment(start) for start in sorted({0, *boundaries})))

    @classmethod
    def from_lengths(cls, lengths: Iterable[int]) -> Self:
        """Unlabelled segments from the number of sentences in each."""
        *starts, sentence_count = accumulate(lengths, initial=0)
        return cls(sentence_count, tuple(Segment(start) for start in starts))

    @cached_property
    def starts(self) -> tuple[int, ...]:
        """The first sentence of every segment, 0 included."""
        return tuple(segment.start for segment in self.segments)

    @property
    def boundaries(self) -> tuple[int, ...]:
        """The first sentence of every segment but the first."""
        return self.starts[1:]

    @property
    def ranges(self) -> tuple[range, ...]:
        """The sentences of every segment."""
        return tuple(range(start, end) for start, end in pairwise((*self.starts, self.sentence_count)))

    @property
    def lengths(self) -> tuple[int, ...]:
        """The number of sentences in every segment."""
        return tuple(len(sentences) for sentences in self.ranges)

    def index_of(self, sentence: int) -> int:
        """The index of the segment that holds `sentence`."""
        return bisect_right(self.starts, sentence) - 1
