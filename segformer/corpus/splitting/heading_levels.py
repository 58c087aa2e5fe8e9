"""Maps a document's heading depths, which may start anywhere and skip values, to levels 1 to 3."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from segformer.corpus.splitting.layout import Block
from segformer.corpus.splitting.marks import ends_sentence
from segformer.corpus.values.segmentation import LEVELS

_SECTION_NUMBER = re.compile(
    r"(?P<digits>(?:\d{1,2}|[IVX]{1,5}\.[A-Z]|[A-Z]\.\d)(?:\.\d{1,2})*)(?=\.?\s)"
    r"|\(?(?:(?P<roman>[IVX]{1,5})|(?P<capital>[A-Z])|(?P<small>[a-z])|(?P<bracketed>\d{1,2}))(?=[.)]\s)"
)
_DEEPEST_STATED = 10
_FEWEST_IN_CAPITALS = 3
"""Fewer all-capitals headings than this may just be acronyms."""


def nesting_levels(depths: Iterable[Any]) -> Iterator[int]:
    """Puts each heading one level below the nearest earlier heading of smaller depth, down to level 3 at most."""
    open_depths: list[Any] = []
    for depth in depths:
        while open_depths and open_depths[-1] >= depth:
            open_depths.pop()
        open_depths.append(depth)
        yield min(len(open_depths), LEVELS[-1])


def heading_levels(text: str, blocks: Sequence[Block]) -> tuple[int, ...]:
    """The level of each heading. An opening title gets level 1, and does not push later headings down a level."""
    headings = [block for block in blocks if block.kind == "heading"]
    signs = ([each.depth for each in headings], _depths_by_number(text, headings), _depths_by_case(text, headings))
    depths = list(zip(*signs, strict=True))
    prose = (each.start for each in blocks if each.kind != "heading" and ends_sentence(text[each.start : each.end]))
    prose_start = next(prose, 0)
    opening = max(1, sum(each.start < prose_start for each in headings))
    top = min(depths[opening:], default=None)
    titles = max((place + 1 for place, depth in enumerate(depths[:opening]) if top is None or depth < top), default=0)
    return (1,) * titles + tuple(nesting_levels(depths[titles:]))


def _depths_by_number(text: str, headings: Sequence[Block]) -> Iterator[int]:
    """Depths from section numbers: `2.1` is below an earlier `2`, and `A.` below an earlier `I.`."""
    numbers = [_SECTION_NUMBER.match(text, heading.start, heading.end) for heading in headings]
    last_in_digits = max((place for place, each in enumerate(numbers) if each and each[0][0].isdigit()), default=0)
    depths: dict[str, int] = {}
    latest: dict[str | None, str] = {}  # The latest number of each style, from the outermost style to the innermost.
    for place, number in enumerate(numbers):
        if not number:
            yield 1
            continue
        style, value = number.lastgroup, number[0].lstrip("(")
        if style == "roman" and "capital" in latest and value == chr(ord(latest["capital"]) + 1):  # `I.` after `H.`
            style = "capital"
        if style == "capital" and list(latest) == ["digits"] and place > last_in_digits:  # An appendix.
            latest.clear()
        latest[style] = value
        depths[value] = depths.get(value.rpartition(".")[0], list(latest).index(style)) + 1
        yield depths[value]


def _depths_by_case(text: str, headings: Sequence[Block]) -> list[int]:
    """Ranks all-capitals headings above the others, among headings with no stated depth."""
    in_capitals = [each.depth > _DEEPEST_STATED and text[each.start : each.end].isupper() for each in headings]
    is_a_habit = sum(in_capitals) >= _FEWEST_IN_CAPITALS
    return [int(is_a_habit and not each) for each in in_capitals]
