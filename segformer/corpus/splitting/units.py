"""Cuts text that has no sentence punctuation into units of about a sentence's length."""

import re

from segformer.corpus.splitting.marks import IDEOGRAPH, ends_sentence
from segformer.corpus.values.essay import Span

_UNIT = 140
_LONGEST_SENTENCE = 2000
_LONGEST_UNPUNCTUATED = 400
# From the best place for a cut to the worst.
_PLACES = (
    re.compile(r"[,;:](?=\s)|[，；：、]"),
    re.compile(r"\S(?=\n)"),
    re.compile(r"\S(?=\s)"),
    re.compile(r"\w(?=\w)"),
)
_VISIBLE = re.compile(r"\S")


def split_if_too_long(text: str, sentence: Span, *, alone: bool) -> list[Span]:
    """Returns the sentence, or its pieces if it is too long. `alone` means that it is the whole paragraph."""
    start, end = sentence
    density = 3 if IDEOGRAPH.search(text, start, start + 10) else 1
    punctuated = ends_sentence(text[start:end]) or text[end - 1] in ":：" or not alone
    if (end - start) * density <= (_LONGEST_SENTENCE if punctuated else _LONGEST_UNPUNCTUATED):
        return [sentence]
    unit = _UNIT // density
    units = []
    while end - start > 1.5 * unit:
        cut = _best_cut(text, start + unit // 2, start + unit)
        units.append((start, start + len(text[start:cut].rstrip())))
        following = _VISIBLE.search(text, cut, end)
        start = following.start() if following else end
    return [*units, (start, end)]


def _best_cut(text: str, earliest: int, latest: int) -> int:
    for place in _PLACES:
        if cuts := [match.end() for match in place.finditer(text, earliest, latest)]:
            return cuts[-1]
    return latest
