"""The limits on a segment's size, and how a run of sentences is measured against them."""

import math
import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, pairwise
from numbers import Real
from statistics import fmean, pstdev
from typing import Any

from segformer.corpus import limits
from segformer.corpus.errors import InputError, UserError
from segformer.corpus.formats.parts.offsets import to_given
from segformer.corpus.values.essay import Essay, Span, stripped
from segformer.model.segmenting.chunks import extents_of

Length = Callable[[str], float]

JOINS_SAMPLED = 12
# Where to cut a sentence, a table or a block of code that is too long, from the best place to the worst.
_PLACES = tuple(map(re.compile, (r"\n\s*\n", r"\n", r"[.?!]\s|[。？！]", r"[,;:]\s|[，；：、]", r"\s", r"\W(?=\w)")))


@dataclass(frozen=True, kw_only=True)
class SizeLimits:
    """`max_size` and `min_size` are in the unit of `length`. The maximums always hold, and the minimum where it can."""

    max_size: int | None = None
    min_size: int | None = None
    max_sentences: int | None = None
    length: Length = len

    def __post_init__(self) -> None:
        if self.max_sentences is not None and self.max_sentences < 1:
            raise UserError(f"The most sentences in a segment must be at least 1, but is {self.max_sentences}.")
        if self.max_size is not None and self.max_size < 1:
            raise UserError(f"The maximum size must be at least 1, but is {self.max_size}.")
        if self.min_size is not None and self.min_size < 0:
            raise UserError(f"The minimum size must be at least 0, but is {self.min_size}.")
        if self.min_size and self.max_size and self.min_size > self.max_size:
            raise UserError(f"The minimum size, {self.min_size}, must not be above the maximum, {self.max_size}.")
        if not callable(self.length):
            raise TypeError(f"length must be a function of a text, but is {type(self.length).__name__}.")

    def __bool__(self) -> bool:
        return bool(self.max_size or self.min_size or self.max_sentences)

    @property
    def settings(self) -> dict[str, Any]:
        chosen = {name: value for name, value in vars(self).items() if value and value is not len}
        return chosen | ({"length": getattr(self.length, "__name__", "function")} if "length" in chosen else {})


class Ruler:
    """Measures parts of one essay as the user will: in the string that they gave. No part is measured twice."""

    def __init__(self, essay: Essay, size_limits: SizeLimits, given: str | None = None) -> None:
        self.essay, self.limits = essay, size_limits
        self._given = essay.text if given is None else given
        self._known: dict[Span, float] = {}

    @cached_property
    def _at(self) -> Callable[[int], int]:
        return to_given(self._given)

    @cached_property
    def _extents(self) -> list[Span]:
        return extents_of(self.essay)

    def size(self, start: int, stop: int) -> float:
        """The size of the segment that would hold these sentences."""
        return self._measure((self._extents[start][0], self._extents[stop - 1][1]))

    def fits(self, start: int, stop: int) -> bool:
        most, sentences = self.limits.max_size, self.limits.max_sentences or math.inf
        return stop - start <= sentences and (not most or self.size(start, stop) <= most)

    def estimate(self, start: int, stop: int) -> tuple[float, float]:
        """The least and the most that `size` is likely to be. It is exact for characters."""
        starts, ends, spread = self._positions
        size, joins = ends[stop - 1] - starts[start], stop - start - 1
        error = 2 * spread * math.sqrt(joins + joins**2 / JOINS_SAMPLED)  # Two standard errors.
        error += self.limits.length is not len  # A function may round.
        return size - error, size + error

    @cached_property
    def _positions(self) -> tuple[list[float], list[float], float]:
        """Where each sentence starts and ends in the user's unit, and the standard deviation of a join's size.

        A tokenizer's lengths do not add up. So a few joins are measured for each kind of space between sentences.
        """
        own = [self._measure(extent) for extent in self._extents]
        spaces = [self._given[self._at(end) : self._at(start)] for (_, end), (start, _) in pairwise(self._extents)]
        samples: dict[str, list[float]] = {space: [] for space in spaces}
        for number, space in enumerate(spaces):
            if len(samples[space]) < JOINS_SAMPLED:
                samples[space].append(self.size(number, number + 2) - own[number] - own[number + 1])
        join = {space: fmean(sizes) for space, sizes in samples.items()}
        starts = [0.0, *accumulate(size + join[space] for size, space in zip(own, spaces, strict=False))]
        spread = max((pstdev(map(float, sizes)) for sizes in samples.values()), default=0)
        return starts, [start + size for start, size in zip(starts, own, strict=True)], spread

    def split_long_sentences(self) -> None:
        """Replaces the essay with one in which each sentence is within the maximum size."""
        essay, most = self.essay, self.limits.max_size
        if not most or all(self._measure(extent) <= most for extent in self._extents):
            return
        spans: list[Span] = []
        firsts = [0]
        for span, extent in zip(essay.spans, self._extents, strict=True):
            spans += [span] if self._measure(extent) <= most else self._pieces(extent, most)
            firsts.append(len(spans))
            limits.check(len(spans), limits.ESSAY_SENTENCES, "pieces", "For this maximum size, the essay")
        self.essay = replace(
            essay,
            spans=tuple(spans),
            paragraph_starts=essay.paragraph_starts and tuple(firsts[each] for each in essay.paragraph_starts),
            headings=tuple(firsts[each] for each in essay.headings),
            excluded=tuple(piece for each in essay.excluded for piece in range(firsts[each], firsts[each + 1])),
        )
        del self._extents

    def _pieces(self, span: Span, most: int) -> Iterator[Span]:
        """Halves it down to half the maximum, which leaves room for a heading or a short neighbour to join a piece."""
        (start, end), size, text = span, self._measure(span), self.essay.text
        is_word = not _PLACES[-2].search(text, start, end)
        if size <= most / 2 or (size <= most and is_word):
            yield span
        elif end - start == 1:
            raise InputError(f"The maximum size, {most}, is too small: one character of the text measures {size}.")
        else:
            cut = _middle_cut(text, start, end)
            yield from self._pieces(stripped(text, (start, cut)), most)
            yield from self._pieces(stripped(text, (cut, end)), most)

    def _measure(self, span: Span) -> float:
        if span not in self._known:
            size: Any = self.limits.length(self._given[self._at(span[0]) : self._at(span[1])])
            if not isinstance(size, Real):
                raise UserError(f"The length function must return a number, but returned a {type(size).__name__}.")
            self._known[span] = size  # type: ignore[assignment]
        return self._known[span]


def _middle_cut(text: str, start: int, end: int) -> int:
    """Where to cut: at the best kind of break that is not close to an end, as near the middle as possible."""
    middle, margin = (start + end) // 2, (end - start) // 20
    for place in _PLACES:
        if cuts := [found.end() for found in place.finditer(text, start + margin, end - margin) if found.end() < end]:
            after = bisect_left(cuts, middle)
            return min(cuts[max(0, after - 1) : after + 1], key=lambda cut: abs(cut - middle))
    return middle
