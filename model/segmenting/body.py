"""The body of an essay, which segmenters read: no excluded lines, and no headings (these always start a segment)."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise

from segformer.corpus.splitting.markup import is_markdown, whole_blocks
from segformer.corpus.values.essay import Essay

LONG_PARAGRAPH = 20
"""A paragraph of more sentences than this may well hold several topics."""
LONG_LIST = 2000
"""So may a list of more characters than this."""


class Body:
    """The sentences that the model reads, numbered from 0, with conversions to and from the essay's numbers."""

    def __init__(self, essay: Essay) -> None:
        self.essay = essay
        self._excluded = set(essay.excluded)
        kept = [number for number in range(len(essay)) if number not in self._excluded]
        self.numbers = [number for number in kept if number not in essay.asides] or kept or [0]
        """The essay's number for each sentence. Headings are read if there is nothing else. It is never empty."""

    def __len__(self) -> int:
        return len(self.numbers)

    @property
    def sentences(self) -> list[str]:
        return [self.essay.sentences[number] for number in self.numbers]

    def place_of(self, number: int) -> int:
        """The body's number for the essay's sentence `number`, or for the next sentence that is in the body."""
        return bisect_left(self.numbers, number)

    def starts(self, boundaries: Iterable[int]) -> list[int]:
        """Converts the essay's boundaries to the body's. Drops any that has no body text before or after it."""
        return sorted({self.place_of(boundary) for boundary in boundaries} - {0, len(self)})

    def boundary(self, start: int) -> int:
        """Converts a body's boundary to the essay's, placing it before any headings above that sentence."""
        between = range(self.numbers[start - 1] + 1, self.numbers[start])
        return next((number for number in between if number not in self._excluded), between.stop)

    @cached_property
    def heading_levels(self) -> dict[int, int]:
        """The boundaries that headings make, in the essay's numbers, with levels. No segment has only headings."""
        levels: dict[int, int] = {}
        for number, level in self.essay.level_of_heading.items():
            place = self.place_of(number)
            if 0 < place < len(self) and self.numbers[place] != number and number not in self._excluded:
                boundary = self.boundary(place)
                levels[boundary] = min(level, levels.get(boundary, level))
        return levels

    @cached_property
    def within_markup(self) -> list[int]:
        """The body's gaps within the lists, tables and code of a text in Markdown. No boundary belongs there."""
        spans = self.essay.spans
        if not is_markdown(self.essay.text):
            return []
        blocks = whole_blocks(self.essay, lambda block: spans[block[-1]][1] - spans[block[0]][0] <= LONG_LIST)
        return self.starts(gap for block in blocks for gap in block[1:])

    @cached_property
    def paragraph_starts(self) -> list[int] | None:
        """The body's paragraph starts, including 0. None if they are unknown or would mislead the model."""
        return self.breaks if paragraphs_help(self.breaks, len(self)) else None

    @cached_property
    def breaks(self) -> list[int]:
        """The body's paragraph starts, whether they help or not. Empty when they are unknown."""
        starts = self.essay.paragraph_starts
        return [] if starts is None else [0, *self.starts([*starts, *self.heading_levels])]


def paragraph_marks(starts: Sequence[int], sentence_count: int) -> list[int]:
    """The network's input: 2 for a paragraph's first sentence and 1 for the others, or 0 where they would not help."""
    if not paragraphs_help(starts, sentence_count):
        return [0] * sentence_count
    firsts = set(starts)
    return [2 if place in firsts else 1 for place in range(sentence_count)]


def shown_paragraphs(starts: Sequence[int], sentence_count: int) -> Sequence[int]:
    """The paragraph starts that the model is shown: all or none."""
    return starts if paragraphs_help(starts, sentence_count) else ()


def paragraphs_help(starts: Sequence[int], sentence_count: int) -> bool:
    """Whether to show the model the paragraphs. It takes each break for a hint, and puts no boundary inside one.

    So they are hidden if there is only one, if nearly every sentence is one, or if a third of the text is in very long
    ones.
    """
    lengths = [end - start for start, end in pairwise((*starts, sentence_count))]
    in_long_ones = sum(length for length in lengths if length > LONG_PARAGRAPH)
    return 1 < len(lengths) < 0.9 * sentence_count and in_long_ones < sentence_count / 3
