"""A division of an essay's sentences into segments.

A boundary is named by the sentence that starts the next segment. Gap `i` lies between sentences `i` and `i + 1`, so a
boundary at gap `i` is the boundary `i + 1`.

A boundary has a level, and is a boundary at every finer level too. So the segments are always one flat list, and code
that ignores levels sees every boundary.
"""

from bisect import bisect_right
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate, pairwise, takewhile
from typing import NamedTuple, Self

from segformer.corpus.errors import InputError

LEVELS = (1, 2, 3)
"""Topics, their sub-topics, and the parts of those."""
PATH_SEPARATOR = " | "


class Guess(NamedTuple):
    """A label that a method proposes."""

    label: str
    probability: float | None = None


Guesses = Mapping[tuple[int, int], Guess]
"""By the unit's first sentence and its level."""


@dataclass(frozen=True)
class Segment:
    """A run of sentences on one topic, from sentence `start` to the next segment."""

    start: int
    heading: str | None = None
    """The heading, preceded by those of the enclosing sections: `A | B`."""
    label: str | None = None
    """The label of the coarsest unit that starts here."""
    note: str | None = None
    level: int = 1
    sublabels: tuple[str | None, ...] = ()
    """The labels of the finer units that also start here, from `level + 1` on."""
    label_probabilities: tuple[float | None, ...] = field(default=(), compare=False, repr=False)
    """In a proposal, how sure the model is of `label` and of each of `sublabels`. Empty if it does not say."""

    @property
    def path(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.heading or "").split(PATH_SEPARATOR)))

    def label_at(self, level: int) -> str | None:
        """The label of the unit of that level that starts here."""
        return dict(enumerate((self.label, *self.sublabels), self.level)).get(level)

    def probability_at(self, level: int) -> float | None:
        """The probability of that label."""
        return dict(enumerate(self.label_probabilities, self.level)).get(level)

    def title_at(self, level: int, finest: int) -> str:
        """The part of the heading's path for the unit of that level. The `finest` that starts here gets the rest."""
        rest = self.path[min(self.level, len(self.path)) - 1 :][level - self.level :]
        return PATH_SEPARATOR.join(rest if level == finest else rest[:1]).strip()


@dataclass(frozen=True)
class Unit:
    """An entry of the outline: a topic, or a part of one."""

    level: int
    sentences: range
    label: str | None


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
        for segment in self.segments:
            if type(segment.level) is not int or segment.level not in LEVELS:
                raise InputError(f"A segment's level must be 1, 2 or 3, but is {segment.level!r}.")
            if segment.level + len(segment.sublabels) > LEVELS[-1]:
                raise InputError(f"The segment at sentence {segment.start} has sublabels for more than three levels.")
        if not starts or starts[0] != 0:
            raise InputError("The first segment must start at sentence 0.")
        if self.segments[0].level != 1:
            raise InputError("The first segment must be of level 1.")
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
    def nested(cls, sentence_count: int, levels: Mapping[int, int]) -> Self:
        """Unlabelled segments from the level of each boundary."""
        segments = (Segment(start, level=level) for start, level in sorted({**levels, 0: 1}.items()))
        return cls(sentence_count, tuple(segments))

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

    @property
    def levels(self) -> dict[int, int]:
        """The level of every boundary."""
        return {segment.start: segment.level for segment in self.segments[1:]}

    @property
    def depth(self) -> int:
        """The finest level that has a boundary or a label."""
        return max(segment.level + len(segment.sublabels) for segment in self.segments)

    def at(self, level: int) -> Self:
        """The flat segmentation at that level. A segment without a label there inherits its parent's."""
        if self.depth == 1:
            return self
        segments = []
        labels: list[tuple[str | None, float | None]] = []
        for segment in self.segments:
            if segment.level <= level:
                own = range(segment.level, level + 1)
                labels[segment.level - 1 :] = ((segment.label_at(each), segment.probability_at(each)) for each in own)
                finest, probability = next((each for each in reversed(labels) if each[0]), (None, None))
                sure = () if probability is None else (probability,)
                segments.append(replace(segment, label=finest, level=1, sublabels=(), label_probabilities=sure))
        return replace(self, segments=tuple(segments))

    def units(self) -> tuple[Unit, ...]:
        """The outline, each unit before its sub-units. An undivided unit gets a sub-unit only if that has a label."""
        units = []
        ends = dict.fromkeys(LEVELS, self.sentence_count)
        for segment in reversed(self.segments):
            has_parts = False
            for level in reversed(LEVELS[segment.level - 1 :]):
                label = segment.label_at(level)
                if has_parts or level == segment.level or label or ends[level] < ends[level - 1]:
                    has_parts = True
                    units.append(Unit(level, range(segment.start, ends[level]), label))
                ends[level] = segment.start
        return tuple(reversed(units))

    def within(self, levels: int) -> Self:
        """All the boundaries in at most so many levels. Deeper ones count as the finest."""
        if levels == 1 or self.depth <= levels:
            return self.at(LEVELS[-1]) if levels == 1 else self
        segments = (
            replace(each, level=min(each.level, levels), sublabels=each.sublabels[: max(0, levels - each.level)])
            for each in self.segments
        )
        return replace(self, segments=tuple(segments))

    @property
    def guesses(self) -> Guesses:
        """Its labels, each with its probability."""
        labels = ((each, level, each.label_at(level)) for each in self.segments for level in LEVELS)
        return {(each.start, level): Guess(label, each.probability_at(level)) for each, level, label in labels if label}

    def with_guesses(self, guesses: Guesses) -> Self:
        """A copy that has these labels, and no others."""

        def labelled(segment: Segment) -> Segment:
            own = [guesses.get((segment.start, level)) for level in LEVELS[segment.level - 1 :]]
            while len(own) > 1 and not own[-1]:
                own.pop()
            label, *finer = (each.label if each else None for each in own)
            sure = tuple(each.probability if each else None for each in own)
            return replace(segment, label=label, sublabels=tuple(finer), label_probabilities=sure if any(sure) else ())

        return replace(self, segments=tuple(map(labelled, self.segments)))

    def with_levels_from_paths(self) -> Self:
        """Infers levels from where each `A | B` heading first differs from the previous one, unless levels are set."""
        if self.depth > 1:
            return self

        def level_of(before: Segment, segment: Segment) -> int:
            pairs = zip(before.path, segment.path[: min(len(segment.path), len(LEVELS)) - 1], strict=False)
            return 1 + sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))

        others = (replace(segment, level=level_of(before, segment)) for before, segment in pairwise(self.segments))
        return replace(self, segments=(self.segments[0], *others))

    def segment_index_at(self, sentence: int) -> int:
        """The index of the segment that holds `sentence`."""
        return bisect_right(self.starts, sentence) - 1
