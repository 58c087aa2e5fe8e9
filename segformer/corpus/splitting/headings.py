"""Guesses the headings of a text that marks none."""

import re
from dataclasses import replace

from segformer.corpus.splitting.abbreviations import Abbreviations, abbreviations_of
from segformer.corpus.splitting.layout import HEADING_WIDTH, Block, could_be_heading, width_of
from segformer.corpus.splitting.marks import ends_sentence

CAPTION = re.compile(
    r"(?i:fig(?:ure|ura)?|table(?:au)?|tab(?:elle|la)?|abb(?:ildung)?|scheme|chart|[图表])\.? ?"
    r"(?:[A-Z]?\d+(?:\.\d+)?|[IVX]+\b)"
    r"(?:$|\s*[.:：|–—-](?!\d)|\s+[^\sa-zß-ÿ(])"
)
"""Matches the start of a figure or table caption, but not a sentence that mentions a figure."""

_IN_A_ROW = 3
_LONGEST_IN_TYPE = 160
_WORD = re.compile(r"[^\W\d_]+(?:'t\b)?")
_INNER_STOP = re.compile(r"[^\W\d_]{4}\. +\S+ \S+ \S")
_DATE = re.compile(r"(?:\w+,? )?(?:\d\d?\w{0,2}\.? \w+\.?,? |\w+\.? \d\d?\w{0,2},? |\d\d?[./-]\d\d?[./-])\d{2,4}")
_ASKS = re.compile(r"(?:wh|how|w[aeio]|pourquoi|comment|qu)", re.IGNORECASE)


def could_be_styled_heading(words: str) -> bool:
    """Whether a line in a bold or large font can be a heading, as opposed to a caption or an emphasised sentence."""
    is_sentence = words.endswith((",", ";", "。")) or (words.endswith(".") and words.count(" ") > 1)
    return len(words) <= _LONGEST_IN_TYPE and any(map(str.isalpha, words)) and not (is_sentence or CAPTION.match(words))


def with_guessed_headings(text: str, blocks: list[Block], language: str) -> list[Block]:
    """A short line without a full stop is a heading when prose follows. A long run of them is a list or a poem."""
    opening = next((n for n, each in enumerate(blocks) if _is_prose(text, each) and each.kind != "heading"), 0)
    marks_its_own = any(block.kind == "heading" for block in blocks[opening + 1 :])
    known = abbreviations_of(language)
    guessed = list(blocks)
    run: list[int] = []
    for number, block in enumerate(blocks[: opening + 2] if marks_its_own else blocks):
        words = text[block.start : block.end]
        fits = could_be_heading(words) or (block.centred and could_be_styled_heading(words))
        if block.kind == "heading" or (block.kind != "never heading" and fits):
            run.append(number)
            continue
        announced = bool(run) and run[0] > 0 and text[blocks[run[0] - 1].end - 1] in ":：,"
        listed = sum(blocks[each].kind == "item" for each in (*run, number)) > 1
        if run and _is_prose(text, block) and not announced and not listed:
            title = _title_among(text, blocks, run) if run[0] == 0 else []
            is_marked = any(blocks[each].kind == "heading" for each in run[1:])
            for each in title or ([] if marks_its_own or len(run) > _IN_A_ROW else run[-1:] if is_marked else run):
                line = text[blocks[each].start : blocks[each].end]
                if not _is_a_sentence(line, known, is_title=each == 0 or bool(title)):
                    guessed[each] = replace(blocks[each], kind="heading")
        run = []
    return guessed


def _is_prose(text: str, block: Block) -> bool:
    words = text[block.start : block.end]
    return ends_sentence(words) or words[-1] in ":：" or width_of(words) > 2 * HEADING_WIDTH


def _title_among(text: str, blocks: list[Block], opening: list[int]) -> list[int]:
    """The title below a block of name, course and date: the centred lines, or else the one line after the date."""
    centred = [each for each in opening if blocks[each].centred]
    if any(blocks[each].kind == "heading" for each in opening) or len(centred) > _IN_A_ROW:
        return []
    is_dated = len(opening) > 2 and _DATE.fullmatch(text, blocks[opening[-2]].start, blocks[opening[-2]].end)
    return centred or (opening[-1:] if is_dated else [])


def _is_a_sentence(line: str, known: Abbreviations, *, is_title: bool) -> bool:
    """Whether the line is a greeting or a sentence without its full stop. A title may be a full clause."""
    typed = _WORD.findall(line.replace("’", "'"))
    words = [word.lower() for word in typed]
    if not words:
        return False
    if (words[0] in known.greetings and (len(words) > 1 or not is_title)) or _INNER_STOP.search(line):
        return True
    if len(words) < 3 or line[0].isdigit() or not any(word.islower() and len(word) > 3 for word in typed):
        return False
    if typed[-1] in known.links or (words[0] in known.speakers and not line.startswith("I.")):
        return True
    has_verb = not known.verbs.isdisjoint(words) and not _ASKS.match(line)
    return not is_title and (has_verb or len(words) > 8)
