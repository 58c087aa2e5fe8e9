"""The layout pass: paragraphs, headings, list items and hard-wrapped lines. No sentence crosses a block's edge."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

from segformer.corpus import limits
from segformer.corpus.splitting.marks import IDEOGRAPH, LIST_MARK, ends_sentence
from segformer.corpus.values.essay import normalised_text

Kind = Literal["prose", "heading", "item", "never heading", "verbatim"]
""""never heading" is prose that is not guessed to be a heading however short, such as a table cell.

"verbatim" is a whole table or block of code. It counts as one sentence.
"""

_LINE = re.compile(r"\S(?:[^\n\v\f\x85\u2028\u2029]*\S)?")
_BLANK = re.compile(r"\n\s*\n|[\f\u2029]")
_HASH_HEADING = re.compile(r"(#{1,6})[ \t]+(\S.{0,200}?)(?:[ \t]+#+)?")
_UNDERLINE = re.compile(r"={3,}|-{3,}")
_SYMBOL_BULLET = re.compile("^[\uf000-\uf0ff] ?")  # Word's bullets are private characters of a symbol font.
_WRAP_WIDTHS = range(30, 141)
HEADING_WIDTH = 80
UNSTATED_DEPTH = 99
"""The depth of a heading that is recognised only by its appearance. It ranks below every stated depth."""


def depth_from_font_size(size: float, body_size: float) -> float:
    """A heading's depth from its font size: a larger font gives a smaller depth."""
    return UNSTATED_DEPTH - round(size / (body_size or 1) - 1, 1)


@dataclass(frozen=True)
class Passage:
    """A paragraph, heading or list item of a document."""

    text: str
    kind: Kind = "prose"
    depth: float = UNSTATED_DEPTH
    """A heading's depth in the document: 0 for the title, 2 for an `h2`."""
    centred: bool = False

    @classmethod
    def from_lines(cls, text: str, kind: Kind = "prose") -> list["Passage"]:
        """Splits text at the line breaks that start a paragraph, and ignores those that come from wrapping."""
        if "\n" not in text.strip():
            return [cls(text, kind)]
        return [cls(text[block.start : block.end], kind) for block in blocks_of_text(text)]


@dataclass(frozen=True, slots=True)
class Block:
    start: int
    end: int
    kind: Kind
    after_blank: bool
    depth: float = UNSTATED_DEPTH
    centred: bool = False


def blocks_of_passages(passages: Iterable[Passage]) -> tuple[str, list[Block]]:
    """The passages joined into one text, and where they lie."""
    parts: list[str] = []
    blocks: list[Block] = []
    for passage in passages:
        words = re.sub(r"[^\S\xa0\u202f\u3000]+", " ", normalised_text(passage.text.replace("\xad", ""))).strip()
        if not words:
            continue
        words, kind = _SYMBOL_BULLET.sub("• ", words), passage.kind
        if kind in ("prose", "never heading") and LIST_MARK.match(words):
            kind = "item"
        elif kind == "heading" and len(words) > 300:  # Body text in a heading's style.
            kind = "prose"
        in_list = kind == "item" and bool(blocks) and blocks[-1].kind != "heading"
        before = "" if not blocks else "\n" if in_list else "\n\n"
        start = (blocks[-1].end if blocks else 0) + len(before)
        parts += (before, words)
        blocks.append(Block(start, start + len(words), kind, not in_list, passage.depth, passage.centred))
        limits.check(blocks[-1].end, limits.ESSAY_CHARACTERS, "characters", "The essay")
        limits.check(len(blocks), limits.ESSAY_SENTENCES, "sentences", "The essay")
    return "".join(parts), blocks


def blocks_of_text(text: str) -> list[Block]:
    """Splits plain text into blocks. They cover all of it except white space and a heading's `#` or underline."""
    if not (lines := list(_lines(text))):
        return []
    width = _wrap_width(text, lines)
    blocks = lines[:1]
    for before, line in pairwise(lines):
        if line.after_blank or "heading" in (line.kind, blocks[-1].kind):
            blocks.append(line)
        elif _is_underlined(text, before, line) and blocks[-1].start == before.start:
            blocks[-1] = replace(before, kind="heading", depth=1 if text[line.start] == "=" else 2)
        elif _runs_on(text, before, line, width, in_list=blocks[-1].kind == "item"):
            blocks[-1] = replace(blocks[-1], end=line.end)
        else:
            blocks.append(line)
    return blocks


def _lines(text: str) -> Iterator[Block]:
    position = 0
    for number, line in enumerate(_LINE.finditer(text), 1):
        limits.check(number, 5 * limits.ESSAY_SENTENCES, "lines", "The essay")
        after_blank = number == 1 or bool(_BLANK.search(text, position, line.start()))
        if heading := _HASH_HEADING.fullmatch(text, *line.span()):
            yield Block(*heading.span(2), "heading", after_blank, len(heading[1]))
        else:
            yield Block(*line.span(), "item" if LIST_MARK.match(line[0]) else "prose", after_blank)
        position = line.end()


def width_of(words: str) -> int:
    return len(words) if words.isascii() else len(words) + len(IDEOGRAPH.findall(words))


def _wrap_width(text: str, lines: list[Block]) -> int | None:
    """The width at which the text was hard-wrapped, if it was: then many full lines stop in mid-sentence."""
    widths = sorted(width_of(text[line.start : line.end]) for line in lines)
    width = widths[len(widths) * 95 // 100]
    if width not in _WRAP_WIDTHS:
        return None
    inner = [(line, after) for line, after in pairwise(lines) if not after.after_blank and after.kind == "prose"]
    stopped = sum(
        _is_full(text, line, after, width) and not ends_sentence(text[line.start : line.end]) for line, after in inner
    )
    return width if stopped > len(inner) / 3 else None


def _is_full(text: str, line: Block, after: Block, width: int) -> bool:
    next_word = text[after.start : after.end].split(maxsplit=1)[0]
    needed = 2 if IDEOGRAPH.match(next_word) else len(next_word) + 1
    return width_of(text[line.start : line.end]) + needed > 0.8 * width


def _is_underlined(text: str, line: Block, after: Block) -> bool:
    words = text[line.start : line.end]
    return bool(_UNDERLINE.fullmatch(text, after.start, after.end)) and could_be_heading(words)


def _runs_on(text: str, line: Block, after: Block, width: int | None, *, in_list: bool) -> bool:
    """Whether the break between two lines only comes from wrapping."""
    words = text[line.start : line.end]
    full = width is not None and _is_full(text, line, after, width)
    finished = ends_sentence(words) or words[-1] in ":："
    if after.kind == "item":
        return full and not finished and not in_list
    if finished:
        indented = after.start - line.end > 2 and text[after.start - 2 : after.start] != "\n "
        return full and indented == in_list
    return full or words[-1] in ",，、" or (text[after.start].islower() and _is_punctuated(text, after))


def _is_punctuated(text: str, line: Block) -> bool:
    """Whether there is sentence punctuation nearby. Without it, line ends are the only sentence breaks."""
    return any(mark in text[max(0, line.start - 500) : line.end + 500] for mark in ".?!")


def could_be_heading(words: str) -> bool:
    return (
        width_of(words) <= HEADING_WIDTH
        and len(words.split()) <= 12
        and "\n" not in words
        and any(map(str.isalpha, words))
        and (words[0].isalnum() and not words[0].islower())
        and (words[-1].isalnum() or words[-1] in ")）»”’\"'")
        and not ends_sentence(words)
    )
