"""Where the sentences of one block end: spaCy's verdict on each stop, and the rules that repair it."""

import re
from collections.abc import Iterator
from itertools import chain, pairwise

from corpus.essay import Span
from corpus.splitting import pipelines
from corpus.splitting.abbreviations import Abbreviations, abbreviations_of
from corpus.splitting.marks import CLOSERS, IDEOGRAPH, LIST_MARK, NARROW_STOPS, STOPS, WIDE_STOPS

# A stop with all that still belongs to its sentence: closing quotes (spaced, in French) and footnote marks.
_ENDING = re.compile(
    rf"[{WIDE_STOPS}][{STOPS}”’」』）】》)]*(?:\[\d{{1,3}}\])*"
    rf"|(?P<stop>[{NARROW_STOPS}]+)(?:[{re.escape(CLOSERS)}]|\s[»›](?!\w)|\[\d{{1,3}}\]|[¹²³⁰⁴-⁹])*+"
)
_NEXT = re.compile(r"(?P<space>\s*)(?P<opening>[^\w,;:，；：、]{0,6})(?P<word>\w*)(?P<dot>\.?)")
_LAST_WORD = re.compile(r"[\w.°&'’-]*(?:/\w)?$")
_INITIALS = re.compile(r"(?:[^\W\d_]\.-?)*[^\W\d_]")
_ORDINAL = re.compile(r"\d{1,3}(?:[./–-]+\d{1,3})*|[IVX]+")
_BRACKETS = (("(", ")"), ("[", "]"), ("（", "）"), ("《", "》"))
_REACH = 60


def sentence_spans(text: str, block: Span, language: str, has_capitals: bool = True) -> Iterator[Span]:
    """The sentences of a block. Together they hold all of it but white space."""
    offset, end = block
    words = text[offset:end]
    cuts = pipelines.trained_starts(words, language)
    for start, stop in pairwise(chain([0], cuts or _cuts(words, language, has_capitals), [len(words)])):
        sentence = words[start:stop]
        if sentence.strip():
            yield offset + stop - len(sentence.lstrip()), offset + start + len(sentence.rstrip())


def _cuts(words: str, language: str, has_capitals: bool) -> Iterator[int]:
    known = abbreviations_of(language)
    mark = LIST_MARK.match(words)
    start = 0
    for ending in _ENDING.finditer(words, mark.end() if mark else 0):
        before = words[max(start, ending.start() - _REACH) : ending.start()]
        after = _NEXT.match(words, ending.end())
        if after is None or not (after["word"] or after["opening"].strip()) or not any(map(str.isalnum, before)):
            continue
        if _in_short_bracket(before + ending[0], words[ending.end() : ending.end() + _REACH]):
            continue
        if ending["stop"] is None or _ends_here(before, ending, after, known, language, has_capitals):
            start = ending.end()
            yield start


def _in_short_bracket(before: str, after: str) -> bool:
    return any(
        before.rfind(opening) > before.rfind(closing) and closing in after.partition(opening)[0]
        for opening, closing in _BRACKETS
    )


def _ends_here(
    before: str, ending: re.Match[str], after: re.Match[str], known: Abbreviations, language: str, has_capitals: bool
) -> bool:
    stop, next_word = ending["stop"], after["word"]
    if not after["space"]:
        # Chinese is sometimes typed with narrow stops. Decimals and addresses have no ideograph on both sides.
        return len(stop) == 1 and stop != "…" and bool(IDEOGRAPH.match(before[-1:]) and IDEOGRAPH.match(next_word))
    if after["opening"].startswith(tuple(STOPS)):
        return False
    if has_capitals and next_word.islower():
        return False
    if stop != ".":
        return True
    word = _LAST_WORD.findall(before)[0].lstrip("'’-")
    if ending[0] != "." or not word:
        return not word or word.lower() not in known.anywhere or known.opens_sentence(next_word)
    return _full_stop_ends(word, next_word + after["dot"], known, language)


def _full_stop_ends(word: str, next_word: str, known: Abbreviations, language: str) -> bool:
    """After an abbreviation, an initial or an ordinal, only a word that typically opens a sentence does so."""
    if "/" in word[-2:] and not word[-1].isdigit():  # A unit, such as km/h.
        return True
    lower = re.split("['’]", word.lower())[-1]
    if word in known.never_last:
        return False
    if lower in known.before_numbers and (next_word[:1].isdigit() or _ORDINAL.fullmatch(next_word.rstrip("."))):
        return False
    doubtful = (
        lower in known.anywhere
        or (known.dotted_ordinals and _ORDINAL.fullmatch(word))
        or (_INITIALS.fullmatch(word) and word.lower() != word.upper())
        or not (word[-1].isdigit() or pipelines.ends_sentence(word + ".", language))
    )
    return not doubtful or known.opens_sentence(next_word)
