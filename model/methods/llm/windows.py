"""A long essay is sent in overlapping windows, and the answers are joined."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

from segformer.corpus.values.segmentation import Segment

SENTENCES = 150
TOKENS = 5000
"""A window holds no more than these, unless it would then have fewer than `FEWEST` sentences."""
FEWEST = 8


def tokens_in(text: str) -> int:
    """An estimate: 4 characters of English make a token, and a Chinese character is one."""
    ascii_characters = len(text.encode("ascii", "ignore"))
    return round(ascii_characters / 4 + (len(text.encode(errors="replace")) - ascii_characters) / 3)


def windows_of(sentences: Sequence[str]) -> list[range]:
    """Each begins in the last quarter of the one before."""
    before = list(accumulate(map(tokens_in, sentences), initial=0))
    windows, start = [], 0
    while True:
        fitting = bisect_right(before, before[start] + TOKENS) - 1 - start
        window = range(start, min(start + min(max(fitting, FEWEST), SENTENCES), len(sentences)))
        windows.append(window)
        if window.stop == len(sentences):
            return windows
        start = window.stop - len(window) // 4


def halves_of(window: range) -> list[range]:
    """Two overlapping windows for one that was too long for the model. Empty if it is too short to divide."""
    if len(window) <= FEWEST:
        return []
    middle, overlap = window.start + len(window) // 2, len(window) // 8
    return [range(window.start, middle + overlap), range(middle - overlap, window.stop)]


def joined(windows: Sequence[range], answers: Sequence[Sequence[Segment]]) -> list[Segment]:
    """Where two windows overlap, each decides the half in which it saw more text on both sides.

    An answer counts sentences from the start of its window, and the result from the start of the first.
    """
    if not windows:
        return []
    handovers = [(after.start + before.stop + 1) // 2 for before, after in pairwise(windows)]
    zones = pairwise((windows[0].start, *handovers, windows[-1].stop))
    return [
        replace(segment, start=window.start + segment.start - windows[0].start)
        for window, answer, (first, end) in zip(windows, answers, zones, strict=True)
        for segment in answer
        if first <= window.start + segment.start < end
    ]
