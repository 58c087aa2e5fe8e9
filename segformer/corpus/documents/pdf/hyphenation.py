"""Joins words hyphenated at a line end. The document's own vocabulary shows which hyphens belong to compounds."""

import re
from collections.abc import Sequence
from itertools import pairwise

from segformer.corpus.splitting.marks import joined

_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_BROKEN = re.compile(r"(?<![^\W\d_])([^\W\d_]{1,40})-$")
_TIED = re.compile(r"\S[-–—/]")
_KEEPS_HYPHEN = {"well", "self", "half", "non", "peut", "celui", "ceux", "lui", "eux"}
_AFTER_SUSPENDED_HYPHEN = {"and", "or", "und", "oder", "bzw", "sowie", "et", "ou"}
_MIN_LINES_TO_JUDGE = 100


class Hyphenation:
    def __init__(self, lines: Sequence[str]) -> None:
        # Skip each line's first and last word, which may be halves of a hyphenated word.
        self._words = {word.lower() for line in lines for word in _WORD.findall(line)[1:-1]}
        breaks = filter(None, (_halves(*pair) for pair in pairwise(lines)))
        proven = any(first + second in self._words for first, second in breaks)
        self._is_unhyphenated = not proven and len(lines) > _MIN_LINES_TO_JUDGE

    def join_lines(self, lines: Sequence[str]) -> str:
        result = list(lines[:1])
        for above, line in pairwise(lines):
            halves = _halves(above, line)
            if not _TIED.fullmatch(above[-2:]) or (halves and halves[1] in _AFTER_SUSPENDED_HYPHEN):
                result.append(line)
            elif halves and not self._is_compound(*halves):
                result[-1] = result[-1][:-1] + line
            else:
                result[-1] += line
        return joined(result)

    def _is_compound(self, first: str, second: str) -> bool:
        if first + second in self._words:
            return False
        if "-" in second:
            return True
        known = sum(len(half) > 3 and half in self._words for half in (first, second))
        return f"{first}-{second}" in self._words or first in _KEEPS_HYPHEN or known + self._is_unhyphenated >= 2


def _halves(above: str, line: str) -> tuple[str, str] | None:
    first, second = _BROKEN.search(above[-42:]), _WORD.match(line)
    return (first[1].lower(), second[0]) if first and second and line[0].islower() else None
