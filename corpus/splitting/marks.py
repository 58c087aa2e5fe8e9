"""The punctuation that splitting goes by."""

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

_LAST_STOP = re.compile(rf"[{STOPS}](?:\s?[{re.escape(CLOSERS)}]|\[\w{{1,3}}\])*$")


def ends_sentence(words: str) -> bool:
    return bool(_LAST_STOP.search(words[-24:]))


def joined(lines: Iterable[str]) -> str:
    """Wrapped lines as one. Chinese and Japanese take no space where a line ended."""
    text: list[str] = []
    for line in filter(None, lines):
        if text and not (IDEOGRAPH.match(text[-1][-1]) or IDEOGRAPH.match(line)):
            text.append(" ")
        text.append(line)
    return "".join(text)
