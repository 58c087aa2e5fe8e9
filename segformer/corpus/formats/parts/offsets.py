"""Converts character offsets between other tools' units and code points in our normalised text."""

import re
import unicodedata
from array import array
from bisect import bisect_left
from collections.abc import Callable
from itertools import accumulate

from segformer.corpus.source import OffsetUnit
from segformer.corpus.values.essay import normalised_text

# Each of these is one code point, but two UTF-16 units.
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")


def has_astral(text: str) -> bool:
    return bool(_ASTRAL.search(text))


def to_unit(text: str, unit: OffsetUnit) -> Callable[[int], int]:
    """Returns a function that converts code point offsets to `unit`."""
    astral = [match.start() for match in _ASTRAL.finditer(text)] if unit == "utf-16" else []
    return lambda offset: offset + bisect_left(astral, offset)


def from_unit(text: str, unit: OffsetUnit) -> Callable[[int], int]:
    """Returns a function from `unit` offsets in `text` to code points in the normalised text. It does not clamp."""
    matches = _ASTRAL.finditer(text) if unit == "utf-16" else ()
    astral = [match.start() + earlier for earlier, match in enumerate(matches)]
    to_normalised = _between(text, normalised_text(text))
    return lambda offset: to_normalised(offset - bisect_left(astral, offset))


def to_given(text: str) -> Callable[[int], int]:
    """Returns a function from code points in the normalised text to code points in `text`."""
    return _between(normalised_text(text), text)


def _between(one: str, other: str) -> Callable[[int], int]:
    """Maps offsets between two forms of a text, which are equal in NFD once CRLF is reduced to LF."""
    if one == other:
        return lambda offset: offset
    here, there = (_decomposed_offsets(text.replace("\r\n", "\0\n")) for text in (one, other))

    def convert(offset: int) -> int:
        within = min(max(offset, 0), len(one))
        return bisect_left(there, here[within]) + offset - within

    return convert


def _decomposed_offsets(text: str) -> "array[int]":
    """The NFD offset of each character, and of the end. NUL, which no essay contains, has length 0."""
    lengths = {character: len(unicodedata.normalize("NFD", character)) for character in set(text)} | {"\0": 0}
    return array("q", accumulate(map(lengths.__getitem__, text), initial=0))
