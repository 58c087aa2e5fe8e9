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
CITATION = (
    r"[(\[](?=[^()\[\]]{0,150}?(?:\d|[Ii]bid|[Ee]bd))[^()\[\]]{1,150}[)\]]"
    r"|\((?:[\"“]?[A-Z][\w'’-]++[\"”,]? ?){1,4}\)"
)
"""A bracket that may name a source: it holds a year or a page, or nothing but names."""

_LAST_STOP = re.compile(
    rf"[{STOPS}](?:(?<=[^\W\d]{{4}}.){NOTE_NUMBERS}|(?<=\).){NOTE_NUMBERS})?(?:\s?[{re.escape(CLOSERS)}]|\s?{NOTE_MARK})*+"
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
