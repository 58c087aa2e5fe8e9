"""Groups lines into paragraphs and headings. A note or caption that interrupts a paragraph is moved after it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from segformer.corpus.documents.pdf.body import Body
from segformer.corpus.documents.pdf.hyphenation import Hyphenation
from segformer.corpus.documents.pdf.lines import Line
from segformer.corpus.documents.pdf.margins import headers_and_footers
from segformer.corpus.splitting import Passage
from segformer.corpus.splitting.headings import CAPTION, could_be_styled_heading
from segformer.corpus.splitting.layout import depth_from_font_size
from segformer.corpus.splitting.marks import IDEOGRAPH, LIST_MARK, ends_sentence

_SECTION_NUMBER = re.compile(r"(?:\d{1,2}(?:\.\d{1,2})*\.?|[IVX]+\.|[A-Z]\.(?! [A-Z]\.)) +[^\W\d_a-z]")
_SUBSECTION = re.compile(r"\d+\.\d")
_WORD = re.compile(rf"[^\W\d_]{{3}}|{IDEOGRAPH.pattern}")
# Names with their institutes' numbers, or the start of a reference.
_AUTHORS = re.compile(r"[a-z],?\d.* [A-Z]\w+,?\d|^\w+, [A-Z]\.[ ,]|\(\d{4}[a-z]?\)\. ")
_REFERS = re.compile(r"\b(?:in|see|and|of|from|by|to|und|siehe|la|le)$")
_NEIGHBOURS = 8
_LONGEST_INTERRUPTION = 200
"""Counted in paragraphs. One table or chart yields many."""


@dataclass
class _Paragraph:
    lines: list[Line]
    is_caption: bool = False
    has_space_above: bool = True

    @property
    def is_row(self) -> bool:
        return self.lines[0].cells > 2

    @property
    def is_prose(self) -> bool:
        is_running = len(self.lines) > 1 or _is_finished(self.lines[0])
        return is_running and not (self.is_caption or self.is_row)


def passages_of(pages: Sequence[Sequence[Line]]) -> list[Passage]:
    if not any(pages):
        return []
    body = Body.of([line for page in pages for line in page])
    in_margins = headers_and_footers(pages, body)
    lines = [line for page in pages for line in page if line not in in_margins]
    hyphenation, layout = Hyphenation([line.text for line in lines]), _Layout(lines, body)
    passages: list[Passage] = []
    prose_follows = False
    for paragraph in reversed(list(layout.rejoined(layout.paragraphs()))):
        text = hyphenation.join_lines([line.text for line in paragraph.lines])
        if _is_heading(paragraph, text, body, prose_follows=prose_follows):
            passages.append(Passage(text, "heading", depth_from_font_size(paragraph.lines[0].size, body.size)))
        else:
            is_aside = paragraph.is_caption or paragraph.is_row or body.is_small(paragraph.lines[0])
            passages.append(Passage(text, "never heading" if is_aside else "prose"))
            prose_follows = paragraph.is_prose or bool(LIST_MARK.match(text)) or (len(text) > 45 and not is_aside)
    return passages[::-1]


def _is_heading(paragraph: _Paragraph, text: str, body: Body, *, prose_follows: bool) -> bool:
    lines = paragraph.lines
    if len(lines) > 4 or paragraph.is_row or not _WORD.search(text) or _AUTHORS.search(text):
        return False
    if lines[-1].cells > 1 and text[-1].isdigit():  # An entry in the table of contents, or a numbered formula.
        return False
    if all(map(body.is_large, lines)):
        return could_be_styled_heading(text[-150:]) and not paragraph.is_caption
    if not could_be_styled_heading(text) or text[0].islower():
        return False
    is_numbered = bool(_SECTION_NUMBER.match(text))
    if all(map(body.stands_out, lines)):
        return prose_follows or is_numbered
    is_words = text[0].isalnum() and not (re.search(r"[=<>@{}_]|://", text) or ends_sentence(text) or text[-1] == ":")
    # Numbered headings may be in small italics, or in a bitmap font, which does not say that it is bold.
    is_hinted = lines[0].size > 1.04 * body.size or lines[0].font.is_italic_or_code or bool(_SUBSECTION.match(text))
    is_section = is_numbered and (text.isupper() or (is_hinted and paragraph.has_space_above))
    is_set_off = all(map(body.has_other_font, lines)) or is_section
    leads = prose_follows or (is_numbered and text.isupper() and paragraph.has_space_above)
    return leads and is_words and is_set_off and len(lines) <= 2 and (is_numbered or lines[0].cells == 1)


def _is_finished(line: Line) -> bool:
    return ends_sentence(line.text) or line.text[-1] in ":："


def _differ_in_size(one: Line, other: Line) -> bool:
    return abs(one.size - other.size) > 0.06 * max(one.size, other.size)


class _Layout:
    def __init__(self, lines: list[Line], body: Body) -> None:
        self._lines, self._body = lines, body
        self._numbers = {line: number for number, line in enumerate(lines)}

    def paragraphs(self) -> list[_Paragraph]:
        found: list[_Paragraph] = []
        for line in self._lines:
            is_caption = bool(CAPTION.match(line.text)) and not (found and self._refers_to(found[-1].lines[-1], line))
            if is_caption or not found or self._opens_paragraph(found[-1], line):
                found.append(_Paragraph([], is_caption, not (found and self._is_just_below(found[-1].lines[-1], line))))
            found[-1].lines.append(line)
        return found

    def rejoined(self, paragraphs: list[_Paragraph]) -> Iterator[_Paragraph]:
        """Joins the parts of a paragraph that is interrupted by notes, captions or tables."""
        joined: set[int] = set()
        for number, paragraph in enumerate(paragraphs):
            if number in joined:
                continue
            rest = self._rest_of(paragraph, paragraphs, number)
            while rest is not None and rest not in joined:
                paragraph.lines += paragraphs[rest].lines
                joined.add(rest)
                rest = self._rest_of(paragraph, paragraphs, rest)
            yield paragraph

    def _rest_of(self, paragraph: _Paragraph, paragraphs: list[_Paragraph], place: int) -> int | None:
        above, body = paragraph.lines[-1], self._body
        is_other = paragraph.is_caption or paragraph.is_row or body.stands_out(above) or above.size < 0.8 * body.size
        if is_other or _is_finished(above) or len(above.text) < 15:
            return None
        after_heading = interrupted = False
        for number in range(place + 1, min(len(paragraphs), place + _LONGEST_INTERRUPTION)):
            other = paragraphs[number]
            line = other.lines[0]
            if line.page > above.page + 2 or (body.is_small(above) and other.is_prose and line.size == body.size):
                return None
            if other.is_prose and not _differ_in_size(above, line) and above.font in line.fonts:
                goes_on = line.text[0].islower() or not (after_heading or self._ends_at(paragraph, line))
                return number if goes_on and interrupted and not self._is_short(above, line) else None
            interrupted |= other.is_caption or other.is_row or line.size < 0.94 * above.size
            after_heading |= not other.is_caption and (body.stands_out(line) or body.has_other_font(line))
        return None

    def _refers_to(self, above: Line, line: Line) -> bool:
        """Whether `Figure 2` only begins the line because the sentence was wrapped there."""
        is_next = self._is_just_below(above, line) or bool(_REFERS.search(above.text))
        return is_next and not (_is_finished(above) or _differ_in_size(above, line) or self._is_short(above, line))

    def _is_just_below(self, above: Line, line: Line) -> bool:
        line_spacing = self._body.line_spacing * max(1, line.size / self._body.size)
        return above.page == line.page and 0 < above.baseline - line.baseline <= 1.25 * line_spacing

    def _opens_paragraph(self, paragraph: _Paragraph, line: Line) -> bool:
        above, body = paragraph.lines[-1], self._body
        drop = above.baseline - line.baseline if above.page == line.page else -body.size
        just_below = self._is_just_below(above, line)
        runs_on = not _is_finished(above) and line.text[0].islower()
        # Small capitals, and the text that is recognised in a scan, vary in size within a paragraph.
        if _differ_in_size(above, line):
            is_near = just_below and abs(above.size - line.size) < body.size / 4
            is_heading = body.is_large(above) or (len(paragraph.lines) == 1 and above.fonts.isdisjoint(line.fonts))
            is_cut = not (_is_finished(above) or is_heading or self._is_short(above, line))
            return not (is_near and (runs_on or (is_cut and line.text[0].isalpha() and not body.is_large(line))))
        if abs(drop) < body.size / 2:
            return False
        if not just_below and (paragraph.is_caption or paragraph.is_row or line.cells > 2):
            return True
        if runs_on and not (paragraph.is_row and line.cells > 2):
            return False
        if (drop > 0 and not just_below) or above.cells > 2 or line.cells > 2:
            return True
        if body.stands_out(above) and body.stands_out(line):
            is_next = above.text.isupper() != line.text.isupper() or bool(_SECTION_NUMBER.match(line.text))
            at_margin = abs(above.left - line.left) < 1 and not body.is_large(line)
            return is_next or not just_below or (at_margin and self._is_short(above, line))
        if body.stands_out(above) or body.stands_out(line) or above.fonts.isdisjoint(line.fonts):
            return _is_finished(above) or len(paragraph.lines) == 1 or self._is_short(above, line)
        return self._ends_at(paragraph, line)

    def _ends_at(self, paragraph: _Paragraph, line: Line) -> bool:
        """Whether the paragraph ends before `line`. Both have the same font, so this goes by indent and length."""
        above = paragraph.lines[-1]
        finished, short = _is_finished(above), self._is_short(above, line)
        in_list = bool(LIST_MARK.match(paragraph.lines[0].text))
        if LIST_MARK.match(line.text):
            return finished or short or in_list
        margin = Counter(round(each.left) for each in self._column(line)).most_common(1)[0][0]
        indented = line.left - (above.left if self._is_just_below(above, line) else margin) > 0.8 * line.size
        return short or (finished and indented and not in_list)

    def _is_short(self, above: Line, line: Line) -> bool:
        """Whether the next word would have fitted on the line above."""
        rights = [each.right for each in self._column(above)]
        right = max(rights)
        if sum(abs(above.right - each) < 1 for each in rights) > 3:  # The longer lines belong to a wider column.
            return False
        next_word = 1 if IDEOGRAPH.match(line.text) else min(len(line.text.split()[0]) + 1, 25)
        needed = (line.right - line.left) * next_word / len(line.text) + 2 * above.size
        # In justified text, any spare room marks a short line.
        if sum(right - each < 1 for each in rights) > max(3, len(rights) / 2):
            needed = above.size / 4
        return right - above.right > (needed if _is_finished(above) else max(needed, (right - above.left) / 4))

    def _column(self, line: Line) -> list[Line]:
        number = self._numbers[line]
        around = self._lines[max(0, number - _NEIGHBOURS) : number + _NEIGHBOURS]
        beside = (each for each in around if each is not line and each.left < line.right and each.right > line.left)
        return [line, *(each for each in beside if abs(each.size - line.size) < line.size / 6)]
