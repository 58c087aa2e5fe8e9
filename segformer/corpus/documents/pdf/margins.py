"""Finds what is printed around the text: page numbers, page headers and footers, and watermarks."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from segformer.corpus.documents.pdf.body import Body
from segformer.corpus.documents.pdf.lines import Line
from segformer.corpus.splitting.marks import ends_sentence

_PAGE_NUMBER = re.compile(
    r"[-–—\[( ]*(?:(?:page|seite|p\.|s\.|第) ?)?(?:\d{1,4}|[ivx]{1,5})(?: ?(?:/|of|von|sur|de) ?\d+)? ?页?[-–—\]) ]*",
    re.IGNORECASE,
)
_NUMBER_AT_AN_END = re.compile(r"^\d{1,4}(?= )|(?<= )\d{1,4}$")
_OUTERMOST = 4


def headers_and_footers(pages: Sequence[Sequence[Line]], body: Body) -> set[Line]:
    margins = [_margin(page, side, body) for page in pages if page for side in (1, -1)]
    found = {line for margin in margins for line in _page_numbers(margin, body)}
    outer = [line for margin in margins for line in margin if not _is_end_of_prose(line, body)]
    most_pages = max(3, len(pages) / 2)
    for lines in _group_by_key_and_height((re.sub(r"[\d\s]", "", line.text), line) for line in outer):
        found.update(lines if _recur(lines, len(pages), body) or _alternate(lines) else ())
    numbered = ((_page_offset(line), line) for line in outer if line.cells > 1)
    for lines in _group_by_key_and_height(each for each in numbered if each[0] is not None):
        found.update(lines if _pages(lines) > 2 else ())
    # In a short paper, a page header may occur only once. It has the page's number, and lies above all text.
    top = max((line.baseline for line in {line for page in pages for line in page}.difference(outer)), default=math.inf)
    above = (line for line in outer if line.cells == 2 and line.baseline > top + 1.5 * body.line_spacing)
    found.update(line for line in above if _page_offset(line) == 1 and line.page and not line.bold)
    # A page header that changes with the chapter is found by its position.
    places = Counter(map(_place, found))
    found.update(line for line in outer if places[_place(line)] >= most_pages)
    unusual = (line for page in pages for line in page if line.size != body.size)
    for lines in _group_by_key_and_height(((line.text, round(line.left)), line) for line in unusual):
        found.update(lines if _pages(lines) >= max(3, 0.8 * len(pages)) else ())
    return found


def _is_end_of_prose(line: Line, body: Body) -> bool:
    return line.size == body.size and body.font in line.fonts and line.cells == 1 and ends_sentence(line.text)


def _page_offset(line: Line) -> int | None:
    """How far the number at an end of the line is ahead of the page's index. That is constant for page numbers."""
    number = _NUMBER_AT_AN_END.search(line.text)
    return int(number[0]) - line.page if number else None


def _recur(lines: list[Line], page_count: int, body: Body) -> bool:
    """Whether lines that differ only in their digits are on enough pages to be page headers.

    `Question 1` and `Question 2` may each open a page, and are headings. So a line that stands out needs more pages.
    """
    is_alike = len({line.text for line in lines}) == 1 or lines[0].cells > 1
    if not body.stands_out(lines[0]) or (is_alike and _pages(lines) >= page_count - 1):
        return _pages(lines) >= 2
    return _pages(lines) >= min(max(3, page_count / 2), 5)


def _alternate(lines: list[Line]) -> bool:
    """Whether the lines are on every second page, as a journal's heads are, with no other number than the page's."""
    steps = {after - page for page, after in pairwise(sorted({line.page for line in lines}))}
    offsets = {*map(_page_offset, lines)} - {None}
    is_alike = len({line.text for line in lines}) == 1 or offsets == {_page_offset(lines[0])}
    return 2 in steps and all(step % 2 == 0 for step in steps) and is_alike


def _margin(page: Sequence[Line], side: int, body: Body) -> list[Line]:
    """The top or bottom lines that a wide gap separates from the rest. Without such a gap, the outermost line."""
    inward = sorted(page, key=lambda line: side * line.baseline)[: _OUTERMOST + 1]
    gaps = (abs(outer.baseline - inner.baseline) for outer, inner in pairwise(inward))
    count = max((count for count, gap in enumerate(gaps, 1) if gap > 1.3 * body.line_spacing), default=1)
    return inward[:count]


def _page_numbers(margin: list[Line], body: Body) -> Iterator[Line]:
    for line in margin:
        if _PAGE_NUMBER.fullmatch(line.text) and line.size < 1.5 * body.size:
            yield line
        elif not body.is_small(line) and abs(line.baseline - margin[0].baseline) > 1:
            return


def _group_by_key_and_height(keyed: Iterable[tuple[object, Line]]) -> Iterator[list[Line]]:
    """Groups the lines that have the same key and about the same height on the page."""
    groups = defaultdict(list)
    for key, line in keyed:
        groups[key].append(line)
    for lines in groups.values():
        level: list[Line] = []
        for line in sorted(lines, key=lambda each: each.baseline):
            if level and line.baseline - level[0].baseline > 4:
                yield level
                level = []
            level.append(line)
        yield level


def _pages(lines: list[Line]) -> int:
    return len({line.page for line in lines})


def _place(line: Line) -> tuple[int, float]:
    return round(line.baseline), line.size
