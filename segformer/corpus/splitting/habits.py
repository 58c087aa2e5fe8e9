"""Detects a writer's typing habits, which decide whether an ambiguous full stop ends a sentence."""

import re
from dataclasses import dataclass
from typing import Literal

from segformer.corpus.splitting.abbreviations import abbreviations_of

_SAMPLE = 20_000
_WORD_AFTER_STOP = re.compile(r"[.?!](?:(?<=[^\W\d_]{4}.)|(?<=[^\W\d_] \.)) ([^\W\d_])")
_TYPO = re.compile(r"[a-zß-ÿ]{2}(?:[.?!][\"”]?[A-ZÀ-Þ]|,[a-z]{2}| [,.](?![.\d])|  [a-z])")
_WORD = re.compile(r"[^\W\d_]+")
_QUOTATION = re.compile(r"[\"“„«][^\"“”«»]{0,1000}[\"“”»]")
_CHARACTERS_PER_CLUE = 190
"""A text counts as unedited if it has one typo or personal word per this many characters.

This is about the highest value at which the splitting benchmark loses under 0.1 F1 on `wiki-en.validation`.
"""


@dataclass(frozen=True)
class Habits:
    capitals: Literal["always", "sometimes", "never"]
    """Whether the writer starts sentences with a capital."""
    unedited: bool
    """Whether typos or personal words are common. If so, a space or a capital may be missing after a full stop."""


def detect_habits(text: str, language: str) -> Habits:
    if text == text.lower():
        return Habits("never", True)
    sample = text[:_SAMPLE]
    starts = _WORD_AFTER_STOP.findall(sample)
    small = sum(map(str.islower, starts)) + text.lstrip()[0].islower()
    if small >= max(2, len(starts) / 12):
        return Habits("sometimes", True)
    personal = abbreviations_of(language).personal
    clues = small + len(_TYPO.findall(sample))
    clues += sum(word.lower() in personal for word in _WORD.findall(_QUOTATION.sub(" ", sample)))
    return Habits("always", max(1, clues) * _CHARACTERS_PER_CLUE >= len(sample))
