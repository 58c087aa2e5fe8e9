"""Groups a page's characters into lines, column by column, and drops line numbers."""

import math
import re
import unicodedata
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, groupby, pairwise, product
from statistics import median, median_low

from segformer.corpus.documents.pdf.glyphs import Font, Glyph, merge_accents
from segformer.corpus.splitting.marks import IDEOGRAPH, STOPS

Piece = list[Glyph]
"""Glyphs with no more than a space between them."""
Row = list[Piece]

_SHAPED = re.compile("[\ufb00-\ufb06\u2e80-\u2fdf]")  # Ligatures, and radicals that fonts give for ideographs.
# Typesetting widens the gaps around Latin letters in Chinese, and PDFium takes those for spaces.
_WIDE_GAP = re.compile(rf"(?<={IDEOGRAPH.pattern}) | (?={IDEOGRAPH.pattern})")
_DOTTED_RULE = re.compile(r"(?:[._·] ?){6,}")
_FEWEST_IN_A_COLUMN = 3
_MOST_COLUMNS = 12


@dataclass(frozen=True, kw_only=True, eq=False, slots=True)
class Line:
    text: str
    page: int
    left: float
    right: float
    baseline: float
    size: float
    font: Font
    """The font of most of the line's letters."""
    fonts: frozenset[Font]
    cells: int
    """The number of widely separated parts, as in a table row."""

    @property
    def bold(self) -> bool:
        return all(font.bold or font.is_italic_or_code for font in self.fonts) and self.font.bold


def lines_of(glyphs: list[Glyph], page: int) -> list[Line]:
    rows = _without_line_numbers(list(_without_copies(_rows(merge_accents(glyphs)))))
    lines = (_line(row, page) for row in _in_reading_order(rows))
    return [line for line in lines if line.text]


def _rows(glyphs: list[Glyph]) -> Iterator[Row]:
    row, main = [glyphs[:1]], glyphs[0]
    for before, glyph in pairwise(glyphs):
        size, rise, gap = max(main.size, glyph.size), glyph.baseline - main.baseline, glyph.left - before.right
        after_drop_cap = len(row[0]) <= 2 and main.size > 1.8 * glyph.size and 0 <= rise < size and abs(gap) < size / 2
        # Hebrew and Arabic run to the left.
        turns_back = gap < -3 * size and unicodedata.bidirectional(glyph.text[0]) not in ("R", "AL")
        if after_drop_cap:
            row[-1].append(glyph)
            glyph.least_space, main = glyph.least_space if before.text in "AI" else size, glyph
        elif abs(rise) > 0.6 * size or turns_back:
            yield row
            row, main = [[glyph]], glyph
        else:
            if gap > 0.7 * size:
                row.append([])
            row[-1].append(glyph)
            main = glyph if glyph.size > main.size else main
    yield row


def _without_copies(rows: Iterable[Row]) -> Iterator[Row]:
    """Drops text that is drawn again in nearly the same place, as for a shadow or a false bold."""
    seen: set[tuple[str, int, int]] = set()

    def is_new(piece: Piece) -> bool:
        text, step = _text_of(piece), piece[0].size / 5
        x, y = round(piece[0].left / step), round(piece[0].baseline / step)
        is_copy = not seen.isdisjoint(product([text], (x - 1, x, x + 1), (y - 1, y, y + 1)))
        seen.add((text, x, y))
        return not is_copy

    return (kept for row in rows if (kept := list(filter(is_new, row))))


def _without_line_numbers(rows: list[Row]) -> list[Row]:
    """Line numbers are recognised as a column of evenly increasing numbers with no text among them."""
    ends = {id(piece): piece for row in rows for piece in (row[0], row[-1])}.values()
    numbers = sorted((each for each in ends if len(each) < 6 and _text_of(each).isdecimal()), key=lambda n: n[0].left)
    strips: list[list[Piece]] = []
    for number in numbers:
        if not strips or number[0].left > strips[-1][-1][-1].right:
            strips.append([])
        strips[-1].append(number)
    dropped = {
        id(each) for strip in strips[:_MOST_COLUMNS] + strips[-1:] if _are_line_numbers(strip, rows) for each in strip
    }
    return [kept for row in rows if (kept := [piece for piece in row if id(piece) not in dropped])]


def _are_line_numbers(strip: list[Piece], rows: list[Row]) -> bool:
    by_fives = all(int(_text_of(each)) % 5 == 0 for each in strip)
    if len(strip) < (2 if by_fives else _FEWEST_IN_A_COLUMN):
        return False
    downward = sorted(strip, key=lambda each: -each[0].baseline)
    step, even = Counter(int(_text_of(b)) - int(_text_of(a)) for a, b in pairwise(downward)).most_common(1)[0]
    left, right = strip[0][0].left, strip[-1][-1].right
    within = sum(piece[0].left < right and piece[-1].right > left for row in rows for piece in row)
    covers_page = step * len(strip) > min(0.25 * len(rows), 30)  # Columns and tables make many more rows than lines.
    return step in (1, 2, 5, 10) and even >= len(strip) / 2 and within - len(strip) <= len(rows) / 10 and covers_page


def _in_reading_order(rows: list[Row]) -> list[Row]:
    """Keeps the drawing order, unless it jumps back to an earlier column. Then the rows are sorted by column."""
    gutters = _gutters([piece for row in rows for piece in row if _is_wide(piece)])

    def column(piece: Piece) -> int:
        return bisect(gutters, piece[0].left)

    def spans(piece: Piece) -> bool:
        return bisect(gutters, piece[-1].right) > column(piece)

    def is_across(row: Row) -> bool:
        is_running_head = row[0][0].size != usual_size != row[-1][-1].size and column(row[0]) != column(row[-1])
        return is_running_head or any(map(spans, row))

    usual_size = median_low([piece[-1].size for row in rows for piece in row] or [0])
    across = sorted(-row[0][0].baseline for row in rows if is_across(row))
    placed: list[tuple[tuple[int, int], Row]] = []
    for row in rows:
        band = bisect(across, -row[0][0].baseline)
        if is_across(row):
            placed.append(((band, -1), row))
        else:
            placed += [((band, number), list(part)) for number, part in groupby(row, column)]
    places = [place for place, row in placed if place[1] >= 0 and any(map(_is_wide, row))]
    if not any(before[0] == place[0] and before[1] > place[1] for before, place in pairwise(places)):
        return rows
    return [row for _, row in sorted(placed, key=lambda each: each[0])]


def _is_wide(piece: Piece) -> bool:
    return piece[-1].right - piece[0].left > 9 * piece[0].size


def _gutters(wide: list[Piece]) -> list[float]:
    """The x positions of the gaps between columns: just left of where prose starts beside other prose."""
    by_start = defaultdict(list)
    for piece in wide:
        by_start[round(piece[0].left)].append(piece[0].baseline)
    gutters = []
    for start, baselines in sorted(by_start.items(), key=lambda each: -len(each[1]))[:_MOST_COLUMNS]:
        bottom, top = min(baselines) - 5, max(baselines) + 5
        beside = [each for each in wide if bottom < each[0].baseline < top and each[0].left < start - 3]
        clear = sum(each[-1].right < start - 3 for each in beside)
        if min(len(baselines), clear) >= _FEWEST_IN_A_COLUMN and clear > 0.7 * len(beside):
            gutters.append(start - 3.0)
    # Drop gutters that are close together, which are only indents.
    return [gutter for before, gutter in pairwise([-math.inf, *sorted(gutters)]) if gutter - before > 50]


def _line(row: Row, page: int) -> Line:
    glyphs = list(chain.from_iterable(row))
    letters = [each for each in glyphs if each.text.isalpha()] or glyphs
    sizes = sorted(each.size for each in letters)
    size = sizes[(len(sizes) - 1) * 5 // 6]  # A high percentile ignores small capitals, indices and a drop cap.
    baseline = median(each.baseline for each in letters if each.size == size)
    fonts = Counter(each.font for each in letters)
    return Line(
        text=_cleaned(" ".join(_words(piece, baseline, size) for piece in row)),
        page=page,
        left=min(each.left for each in glyphs),
        right=max(each.right for each in glyphs),
        baseline=baseline,
        size=size,
        font=fonts.most_common(1)[0][0],
        fonts=frozenset(fonts),
        cells=_cells(row, size),
    )


def _cells(row: Row, size: float) -> int:
    """Counts the row's table cells. A justified line can have wide gaps too, but they are all equal."""
    gaps = [(after[0].left - piece[-1].right) / size for piece, after in pairwise(row)]
    if len(gaps) > 1 and max(gaps) - min(gaps) < 0.15 and any(_text_of(piece).islower() for piece in row[1:]):
        return 1
    return 1 + sum(gap > 1.5 for gap in gaps)


def _words(piece: Piece, baseline: float, size: float) -> str:
    """Joins glyphs, adding spaces. A footnote mark gets no space after a full stop, and one before the note's text."""
    gaps = [max(glyph.left - before.right, before.left - glyph.right) / size for before, glyph in pairwise(piece)]
    letter_spacing = median(gaps) if len(gaps) > 3 and _text_of(piece).isupper() else 0
    raised = [each.size < 0.9 * size and each.baseline > baseline + size / 6 for each in piece]
    parts, opening = [piece[0].text], True
    for glyph, gap, (was_raised, is_raised) in zip(piece[1:], gaps, pairwise(raised), strict=True):
        opening &= was_raised
        spaced = gap > 1.6 * letter_spacing if letter_spacing > 0.07 else gap > glyph.least_space
        if is_raised and parts[-1][-1] in STOPS:
            spaced = False
        parts.append(" " * (spaced or (opening and not is_raised and glyph.text.isupper())) + glyph.text)
    return "".join(parts)


def _text_of(piece: Piece) -> str:
    return "".join(glyph.text for glyph in piece)


def _cleaned(words: str) -> str:
    words = words.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    words = _SHAPED.sub(lambda match: unicodedata.normalize("NFKC", match[0]), _WIDE_GAP.sub("", words))
    # PDFium reports a hyphen at the end of a line as U+0002 or U+FFFE.
    words = re.sub("[\x02\ufffe]|[\u2010\xad]$", "-", words)
    return re.sub("[\0-\x1f]", "", _DOTTED_RULE.sub(" ", words)).strip()
