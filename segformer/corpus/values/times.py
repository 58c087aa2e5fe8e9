"""When the parts of a transcript are spoken. Times are tied to the text, so they survive any split or join."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from operator import itemgetter

from segformer.corpus.errors import InputError

TimedSpan = tuple[int, int, float, float]
"""A span of the text, such as a line of subtitles, and the seconds at which it starts and ends."""


def check_timed_spans(timed: Sequence[TimedSpan], characters: int) -> None:
    position = 0
    for start, end, began, ended in timed:
        if not position <= start < end <= characters:
            raise InputError("Each timed span must be a non-empty part of the text after the one before it.")
        if not 0 <= began <= ended < math.inf:
            raise InputError(f"A time must run forward from 0 seconds or later, but runs from {began} to {ended}.")
        position = end


def times_of(timed: Sequence[TimedSpan], span: tuple[int, int]) -> tuple[float, float]:
    """When this span of the text starts and ends. Within a timed span, each character takes equally long."""

    def at(character: int, offset: int) -> float:
        start, end, began, ended = timed[max(0, bisect_right(timed, character, key=itemgetter(0)) - 1)]
        return round(began + (ended - began) * min(1, max(0, offset - start) / (end - start)), 3)

    first = at(span[0], span[0])
    return first, max(first, at(span[1] - 1, span[1]))


def clock(seconds: float) -> str:
    """As a video player shows it: `4:05`, or `1:04:05`."""
    minutes, rest = divmod(int(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"
