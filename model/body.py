"""An essay as a segmenter reads it: without its headings, which start segments by themselves."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise

from corpus.essay import Essay

LONG_PARAGRAPH = 20
"""A paragraph of more sentences than this may well hold several topics."""


class Body:
    """The sentences that are not headings, numbered from 0, and the way between their numbers and the essay's."""

    def __init__(self, essay: Essay) -> None:
        self.essay = essay
        headings = set(essay.headings)
        self.numbers = [number for number in range(len(essay)) if number not in headings] or list(range(len(essay)))
        """The essay's number for each sentence. An essay of nothing but headings is read as it stands."""

    def __len__(self) -> int:
        return len(self.numbers)

    @property
    def sentences(self) -> list[str]:
        return [self.essay.sentences[number] for number in self.numbers]

    def place_of(self, number: int) -> int:
        """The first sentence of the body that is the essay's sentence `number` or follows it."""
        return bisect_left(self.numbers, number)

    def starts(self, boundaries: Iterable[int]) -> list[int]:
        """The essay's boundaries as the body's. One with no body before it, or none after it, drops out."""
        return sorted({self.place_of(boundary) for boundary in boundaries} - {0, len(self)})

    def boundary(self, start: int) -> int:
        """The body's boundary as the essay's: it stands before the headings that lead up to that sentence."""
        return self.numbers[start - 1] + 1

    @cached_property
    def heading_boundaries(self) -> tuple[int, ...]:
        """The essay's boundaries that its headings make. No segment is left with headings alone."""
        return tuple(before + 1 for before, after in pairwise(self.numbers) if after > before + 1)

    @cached_property
    def paragraph_starts(self) -> list[int] | None:
        """The body's, 0 included. None when they are unknown or would mislead."""
        if self.essay.paragraph_starts is None:
            return None
        starts = [0, *self.starts([*self.essay.paragraph_starts, *self.essay.headings])]
        return starts if paragraphs_help(starts, len(self)) else None

    def paragraph_marks(self, wanted: bool) -> list[int]:
        """The network's input: 2 for a paragraph's first sentence and 1 for the others, or 0 throughout."""
        starts = set(self.paragraph_starts or ()) if wanted else set()
        return [1 + (place in starts) if starts else 0 for place in range(len(self))]


def paragraphs_help(starts: Sequence[int], sentence_count: int) -> bool:
    """A model that is shown paragraphs puts no boundary inside one, and takes each break for a hint.

    So it is not shown them when there is one alone, a sentence a line, or a third of the text in very long ones.
    """
    lengths = [end - start for start, end in pairwise((*starts, sentence_count))]
    in_long_ones = sum(length for length in lengths if length > LONG_PARAGRAPH)
    return 1 < len(lengths) < 0.9 * sentence_count and in_long_ones < sentence_count / 3
