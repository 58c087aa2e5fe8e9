"""Finds what is printed around the text: page numbers, page headers and footers, and watermarks."""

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
    outer = [line for margin in margins for line in margin if line.size != body.size or not ends_sentence(line.text)]
    most_pages = max(3, len(pages) / 2)
    for lines in _group_by_key_and_height((re.sub(r"[\d\s]", "", line.text), line) for line in outer):
        # `Question 1` and `Question 2` may each open a page, and are headings, not page headers.
        is_plain = not body.stands_out(lines[0]) or (len({each.text for each in lines}) == 1 and len(pages) == 2)
        if _pages(lines) >= (2 if is_plain and not body.is_large(lines[0]) else min(most_pages, 5)):
            found.update(lines)
    numbered = ((line, _NUMBER_AT_AN_END.search(line.text)) for line in outer if line.cells > 1)
    for lines in _group_by_key_and_height((int(number[0]) - line.page, line) for line, number in numbered if number):
        found.update(lines if _pages(lines) > 2 else ())
    # A page header that changes with the chapter is found by its position.
    places = Counter(map(_place, found))
    found.update(line for line in outer if places[_place(line)] >= most_pages)
    unusual = (line for page in pages for line in page if line.size != body.size)
    for lines in _group_by_key_and_height(((line.text, round(line.left)), line) for line in unusual):
        found.update(lines if _pages(lines) >= max(3, 0.8 * len(pages)) else ())
    return found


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
