"""Punctuation patterns for sentence splitting."""

import re
from collections.abc import Iterable

WIDE_STOPS = "。！？｡"
"""These need no space after them."""
NARROW_STOPS = ".!?…‼⁇⁈⁉؟۔।॥։።။។\u037e"
STOPS = NARROW_STOPS + WIDE_STOPS
CLOSERS = "\"'”’“‘»«›‹)]}）】》」』*_"
"""What may stand between a stop and the space after it. German closes with the quotes that others open with."""

IDEOGRAPH = re.compile("[\u3001-\u30ff\u3400-\u9fff\uff01-\uff60]")
LIST_MARK = re.compile(
    r"(?:[-*+•◦▪‣·●■]|\(?(?:\d{1,2}(?:\.\d{1,2})*|[a-z])[.)]|[IVX]{2,4}\.)[ \t]+(?=\S)(?![A-Za-z]\.)"
)

_NUMBERS = r"\d{1,3}(?:[,;–-] ?\d{1,3}){0,12}"
_RAISED = "¹²³⁰⁴-⁹"
NOTE_MARK = (
    rf"(?:\[(?:{_NUMBERS}|\^?\w{{1,4}}|[^\W\d][\w ]{{2,25}}\??)\](?::\s?\d{{1,4}}(?:[–-]\d{{1,4}})?|[,–-] ?(?=\[\d))?"
    rf"|\({_NUMBERS}\)|[{_RAISED}](?:[,˒⁻–-](?=[{_RAISED}]))?|[†‡]|\^\d{{1,3}})"
)
"""A footnote or citation mark that is unambiguous right after a full stop."""
NOTE_NUMBERS = rf"{_NUMBERS}(?:(?: \d{{1,3}}){{1,4}}(?= [A-Z]|$)|\))?"
"""A footnote number that has lost its superscript. It could also be the end of `Fig.3` or `2.5`."""
_IN_BRACKETS = r"(?:[^()\[\]]|[(\[][^()\[\]]{1,30}[)\]])"
CITATION = (
    rf"[(\[](?={_IN_BRACKETS}{{0,150}}?[(\[]?(?:\d|[Ii]bid|[Ee]bd)){_IN_BRACKETS}{{1,150}}+[)\]]"
    r"|\((?:[\"“]?[A-Z][\w'’-]++[\"”,]? ?){1,4}\)"
)
"""A bracket that may name a source: it holds a year or a page, or nothing but names."""
AFTER_STOP = (
    r"(?:[\xad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff\ufe0f\u2300-\u23ff\u2600-\u27bf\u2b00-\u2bff"
    r"\U0001f000-\U0001faff\U000e0020-\U000e007f]| ?[:;]-?[()DP](?!\w))"
)
"""An invisible character, an emoji or a smiley. It stays with the stop that it follows."""

_LAST_STOP = re.compile(
    rf"[{STOPS}](?:(?<=[^\W\d]{{4}}.){NOTE_NUMBERS}|(?<=\).){NOTE_NUMBERS})?"
    rf"(?:\s?(?:[{re.escape(CLOSERS)}]|{NOTE_MARK}|{AFTER_STOP}))*+"
    rf"(?:(?<!al\.)\s?(?:{CITATION})|(?<=[\"”’)]){NOTE_NUMBERS})?$"
)


def ends_sentence(words: str) -> bool:
    return words[-1:] == "." or bool(_LAST_STOP.search(words[-60:]))


def joined(lines: Iterable[str]) -> str:
    """Joins wrapped lines with spaces, except in Chinese and Japanese."""
    text: list[str] = []
    for line in filter(None, lines):
        if text and not (IDEOGRAPH.match(text[-1][-1]) or IDEOGRAPH.match(line)):
            text.append(" ")
        text.append(line)
    return "".join(text)
