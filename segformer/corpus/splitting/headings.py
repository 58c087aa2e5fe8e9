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
_ASKS = re.compile(r"(?:wh|how|w[aeio]|pourquoi|comment|qu)", re.IGNORECASE)


def could_be_styled_heading(words: str) -> bool:
    """Whether a line in a bold or large font can be a heading, as opposed to a caption or an emphasised sentence."""
    is_sentence = words.endswith((",", ";", "。")) or (words.endswith(".") and words.count(" ") > 1)
    return len(words) <= _LONGEST_IN_TYPE and any(map(str.isalpha, words)) and not (is_sentence or CAPTION.match(words))


def with_guessed_headings(text: str, blocks: list[Block], language: str) -> list[Block]:
    """A short line without a full stop is a heading when prose follows. A long run of them is a list or a poem."""
    if any(block.kind == "heading" for block in blocks[1:]):
        return blocks
    known = abbreviations_of(language)
    guessed = list(blocks)
    run: list[int] = []
    for number, block in enumerate(blocks):
        words = text[block.start : block.end]
        if block.kind != "never heading" and could_be_heading(words):
            run.append(number)
            continue
        announced = bool(run) and run[0] > 0 and text[blocks[run[0] - 1].end - 1] in ":：,"
        listed = sum(blocks[each].kind == "item" for each in (*run, number)) > 1
        is_prose = ends_sentence(words) or words[-1] in ":：" or width_of(words) > 2 * HEADING_WIDTH
        if is_prose and len(run) <= _IN_A_ROW and not announced and not listed:
            for each in run:
                if not _is_a_sentence(text[blocks[each].start : blocks[each].end], known, is_title=each == 0):
                    guessed[each] = replace(blocks[each], kind="heading")
        run = []
    return guessed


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
