"""Uses word frequency lists to check spelling, and to guess an English word's part of speech."""

import re
from collections.abc import Mapping
from functools import cache

from spellchecker import SpellChecker

LANGUAGES = ("en", "de", "fr")
SHORTEST_PART = 3
"""The shortest part of a compound word, in letters."""
# The English list has American spellings only, and the French one no ligature.
_AS_LISTED = {
    "en": (
        (r"(?<=\w\w)our", "or"),
        (r"(?<=[iy])s(?=e|ing|ation|able)", "z"),
        (r"(?<=[tb])re(?=s?$)", "er"),
        (r"ence(?=s?$)", "ense"),
        (r"ll(?=ed|ing|er|or)", "l"),
        (r"mme(?=s?$)", "m"),
        (r"[ao]e", "e"),
    ),
    "fr": (("œ", "oe"),),
}


def is_misspelled(word: str, language: str) -> bool:
    """Always False in a language without a dictionary, and for abbreviations and names such as "eBay" and "B12"."""
    if language not in LANGUAGES:
        return False
    parts = re.split(r"[-'’]", word)
    return any(
        len(part) >= SHORTEST_PART and part.isalpha() and part[1:].islower() and not _exists(part.lower(), language)
        for part in parts
    )


def is_listed(word: str, language: str) -> bool:
    return word in _counts(language)


def is_english_verb(word: str) -> bool:
    """Whether the forms in -ed and -ing are commoner than the one in -s: "arrives", but not "projects"."""
    word = word.lower()
    bases = {word, word.removesuffix("s"), re.sub("ies$", "y", word), re.sub("(?<=[hsx])es$", "", word)}
    base = max(bases, key=_count)
    stems = {base.removesuffix("e"), base + base[-1], re.sub("y$", "i", base)}
    return sum(_count(stem + ending) for stem in stems for ending in ("ed", "ing")) > 1.2 * _count(_with_s(base))


def is_english_adjective(word: str) -> bool:
    """Whether the adverb and the superlative are commoner than the plural: "sudden", "harder", but not "friend"."""
    word = word.lower()
    if word.endswith("er") and _count(word[:-2] + "est") > _count(word + "s"):
        return True
    adverbs = {word + "ly", re.sub("y$", "ily", word), re.sub("ic$", "ically", word), re.sub("le$", "ly", word)}
    return sum(map(_count, {*adverbs, word + "est"} - {word})) > _count(_with_s(word))


def _with_s(word: str) -> str:
    return word + "es" if word.endswith(("s", "x", "ch", "sh")) else re.sub("(?<=[^aeiou])y$", "ie", word) + "s"


def _exists(word: str, language: str) -> bool:
    """Whether the word is listed as it is, in a variant spelling, or as the parts of a compound ("smartphone")."""
    counts = _counts(language)
    if word in counts or any(re.sub(theirs, listed, word) in counts for theirs, listed in _AS_LISTED.get(language, ())):
        return True
    shortest = SHORTEST_PART if language == "de" else SHORTEST_PART + 1
    splits = ((word[:place], word[place:]) for place in range(shortest, len(word) - SHORTEST_PART))
    if language == "de":
        return any(_opens_german_compound(head) and _exists(tail, language) for head, tail in splits)
    return any(head in counts and tail in counts for head, tail in splits)


def _opens_german_compound(head: str) -> bool:
    return any(form in _counts("de") for form in (head, head.removesuffix("s"), head + "e", head + "en"))


def _count(word: str) -> int:
    return _counts("en").get(word, 0)


@cache
def _counts(language: str) -> Mapping[str, int]:
    return SpellChecker(language=language).word_frequency.dictionary
