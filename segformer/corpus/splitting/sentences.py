"""Splits one block into sentences, using spaCy and rules that correct it."""

import re
from collections.abc import Iterator
from itertools import chain, pairwise

from segformer.corpus.splitting import pipelines
from segformer.corpus.splitting.abbreviations import Abbreviations, abbreviations_of
from segformer.corpus.splitting.habits import Habits
from segformer.corpus.splitting.marks import (
    AFTER_STOP,
    CITATION,
    CLOSERS,
    IDEOGRAPH,
    LIST_MARK,
    NARROW_STOPS,
    NOTE_MARK,
    NOTE_NUMBERS,
    STOPS,
    WIDE_STOPS,
)
from segformer.corpus.values.essay import Span

# A stop with all that still belongs to its sentence: closing quotes (spaced, in French) and note marks.
_ENDING = re.compile(
    rf"[{WIDE_STOPS}][{STOPS}”’」』）】》)]*(?:{NOTE_MARK}|{AFTER_STOP})*"
    rf"|(?P<stop>[{NARROW_STOPS}]+)(?P<closers>(?:[{re.escape(CLOSERS)}]|\s[»›](?!\w))*+)"
    rf"(?:(?:{NOTE_MARK}|[{re.escape(CLOSERS)}])++|(?P<number>{NOTE_NUMBERS})(?=\s|$))?"
    rf"(?P<signs>{AFTER_STOP}(?:{AFTER_STOP}|[\"”’)])*)?"
)
_CITATIONS = re.compile(rf"(?:\s?(?:{CITATION})(?:,(?=\s?\[))?){{1,8}}(?P<stop>\.)?(?=\s|$)")
# Brackets that number what follows, or that hold a sentence of their own.
_NO_CITATION = re.compile(
    r"\s\((?:\d{1,2}[a-z]?|[IVX]+)\)|\s\((?:A|An|The|This|It|In) [a-z]"
    r"|.*(?<!\bal)(?<![Ii]bid)(?<![Ee]bd)(?<![\d ]f)(?<!ff)[.?!][)\]]"
)
_NEXT = re.compile(r"(?P<space>\s*)(?P<opening>[^\w,;:，；：、]{0,6})(?P<word>\w*)(?P<dot>\.?)")
_ADDRESS = re.compile(r"[@\\_=]|://|www\.|\w\(|/\S*\.|\.\S*/|\.(?:com|org|net|edu|gov)\b", re.IGNORECASE)
_LAST_WORD = re.compile(r"[\w.°&'’-]*(?:/\w)?$")
_INITIALS = re.compile(r"(?:[^\W\d_]\.-?)*[^\W\d_]")
_ORDINAL = re.compile(r"\d{1,3}(?:[./–-]+\d{1,3})*|[IVX]+")
_BRACKETS = (("(", ")"), ("[", "]"), ("（", "）"), ("《", "》"))
# Words that are also the endings of addresses and files.
_SUFFIXES = frozenset({"am", "as", "at", "au", "by", "de", "es", "im", "in", "it", "la", "my", "no", "so", "to"})
_REACH = 60


def sentence_spans(text: str, block: Span, language: str, habits: Habits) -> Iterator[Span]:
    """The sentences of a block. Together they hold all of it but white space."""
    offset, end = block
    words = text[offset:end]
    cuts = pipelines.trained_starts(words, language)
    for start, stop in pairwise(chain([0], cuts or _cuts(words, language, habits), [len(words)])):
        sentence = words[start:stop]
        if sentence.strip():
            yield offset + stop - len(sentence.lstrip()), offset + start + len(sentence.rstrip())


def _cuts(words: str, language: str, habits: Habits) -> Iterator[int]:
    known = abbreviations_of(language)
    mark = LIST_MARK.match(words)
    start = 0
    for ending in _ENDING.finditer(words, mark.end() if mark else 0):
        before = words[max(start, ending.start() - _REACH) : ending.start()]
        end = _end_of(ending)
        after = _NEXT.match(words, end)
        if after is None or not (after["word"] or after["opening"].strip()) or not any(map(str.isalnum, before)):
            continue
        if _in_short_bracket(before + ending[0], words[ending.end() : ending.end() + _REACH]):
            continue
        if ending["stop"] is None or _ends_here(before, ending, after, known, language, habits):
            start = end
            yield start


def _end_of(ending: re.Match[str]) -> int:
    """After any citation that follows the stop, and before a quote that opens the next sentence."""
    words, end = ending.string, ending.end()
    if ending["closers"] in ('"', "“") and words[end : end + 1].isalpha():
        earlier = words[max(0, end - 2000) : end - 1]
        return end if earlier.count('"') % 2 or "„" in earlier else end - 1
    cited = _CITATIONS.match(words, end)
    is_page = cited and ending[0][-1] in '"”' and cited[0].strip(" ()").isdecimal()
    if not cited or (_NO_CITATION.match(cited[0]) and not is_page):
        return end
    return cited.end() if cited["stop"] or not words[cited.end() : cited.end() + 2].islower() else end


def _in_short_bracket(before: str, after: str) -> bool:
    return any(
        before.rfind(opening) > before.rfind(closing) and closing in after.partition(opening)[0]
        for opening, closing in _BRACKETS
    )


def _ends_here(
    before: str, ending: re.Match[str], after: re.Match[str], known: Abbreviations, language: str, habits: Habits
) -> bool:
    stop, next_word = ending["stop"], after["word"]
    word = _LAST_WORD.findall(before)[0].lstrip("'’-")
    if after["opening"].startswith(tuple(STOPS)):
        return False
    if stop == "." and after["opening"].startswith("&") and not known.opens_sentence(next_word):
        return False
    if not (after["space"] or (ending["signs"] and next_word.istitle())):
        # Chinese is sometimes typed with narrow stops. Decimals and addresses have no ideograph on both sides.
        if IDEOGRAPH.match(before[-1:]) and IDEOGRAPH.match(next_word):
            return len(stop) == 1 and stop != "…"
        if not (habits.unedited and _lacks_a_space(before, word, ending, after, known)):
            return False
    if ending["number"] and not ending["closers"] and not _has_footnote_number(word, next_word, known):
        return False
    if next_word.islower() and habits.capitals != "never":
        if ending["closers"] or stop[-1] == "…" or ".." in stop or after["opening"]:
            return False
        if habits.capitals == "always" and not (habits.unedited and _lacks_a_capital(word, next_word, known)):
            return False
    if stop != ".":
        return True
    if not word or ending["closers"]:
        return not word or word.lower() not in known.anywhere or known.opens_sentence(next_word)
    return _full_stop_ends(word, next_word + after["dot"], known, language)


def _lacks_a_space(before: str, word: str, ending: re.Match[str], after: re.Match[str], known: Abbreviations) -> bool:
    """Whether a full stop without a space separates two sentences, and is not part of a URL, a file name or code."""
    next_word = after["word"]
    if not next_word.isalpha() or after["opening"] not in ("", '"', "“", "„", "«", "¿", "¡"):
        return False
    following = ending.string[ending.start() : ending.end() + _REACH].split()[0]
    if _ADDRESS.search(re.split(r"\s", before)[-1] + following):
        return False
    is_opener = next_word.lower() in known.openers
    if len(next_word) == 1:
        return is_opener and not after["dot"] and len(word) != 1 and "." not in word
    if next_word.islower():
        is_plain = not word or (len(word) > 1 and word.isalpha() and word.islower())
        return is_plain and not after["dot"] and (ending["stop"] != "." or (is_opener and next_word not in _SUFFIXES))
    if not next_word.istitle():
        return is_opener and word.isupper() and len(word) > 3 and word.isalpha()
    if ending["stop"] in ("?", "!") or ending["closers"] or not word:
        return True
    is_plain = len(word) > 1 and "." not in word and (word[-1].islower() or word[-1].isdigit())
    return is_opener or (is_plain and ending["stop"] == "." and (word[0].islower() or not after["dot"]))


def _has_footnote_number(word: str, next_word: str, known: Abbreviations) -> bool:
    """Whether digits right after this word's stop are a note's number."""
    if word[-1:].isdigit():
        return bool(re.fullmatch(r"(?:1[5-9]|20)\d\d", word)) and known.opens_sentence(next_word)
    return len(word) != 1 and word.lower() not in known.before_numbers and not next_word[:1].isdigit()


def _lacks_a_capital(word: str, next_word: str, known: Abbreviations) -> bool:
    """Whether the writer just forgot a capital. Otherwise the full stop belongs to an abbreviation or a name."""
    return word.isalpha() and word.islower() and (next_word in known.speakers or len(word) > 5)


def _full_stop_ends(word: str, next_word: str, known: Abbreviations, language: str) -> bool:
    """Whether the full stop ends a sentence. After an abbreviation, initial or ordinal, that needs an opening word."""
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
