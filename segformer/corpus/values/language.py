"""An essay's language, as a lower-case ISO 639 code."""

import re
from functools import cache
from typing import Any

from segformer.corpus.errors import InputError

LANGUAGE_NAMES = {
    "en": "English",
    "de": "German",
    "fr": "French",
    "zh": "Chinese",
    "ar": "Arabic",
    "cs": "Czech",
    "da": "Danish",
    "nl": "Dutch",
    "fi": "Finnish",
    "el": "Greek",
    "he": "Hebrew",
    "hi": "Hindi",
    "hu": "Hungarian",
    "id": "Indonesian",
    "it": "Italian",
    "ja": "Japanese",
    "ko": "Korean",
    "no": "Norwegian",
    "fa": "Persian",
    "pl": "Polish",
    "pt": "Portuguese",
    "ro": "Romanian",
    "ru": "Russian",
    "es": "Spanish",
    "sv": "Swedish",
    "th": "Thai",
    "tr": "Turkish",
    "uk": "Ukrainian",
    "vi": "Vietnamese",
}
"""The languages offered in menus. Detection knows many more."""

_CODES = {name.lower(): code for code, name in LANGUAGE_NAMES.items()}
# Written Wu and Cantonese are taken for Chinese: the identifier confuses them, and they are treated alike here.
_SAME_AS = {"wuu": "zh", "yue": "zh"}
# Priors, added to the log-likelihood. They decide for a few words, and are negligible for a paragraph.
_PRIORS = dict.fromkeys(LANGUAGE_NAMES, 12.0) | {"en": 20.0, "de": 16.0, "fr": 16.0, "zh": 16.0}
_SAMPLE = 1000
# A lead in log-likelihood must exceed both the absolute and the relative margin. Close languages such as Danish and
# Norwegian stay under the relative one.
_CLEAR_LEAD, _CLEAR_SHARE = 12.0, 0.1
# What tables and ISO 639 write where no language is stated.
_UNSTATED = frozenset({"na", "nan", "und", "unk", "mis", "mul", "zxx"})


def detect_language(text: str) -> str:
    """The likeliest language, judged by the start, the middle and the end. Without any evidence it is English."""
    return _likeliest(_scores(text), text)


def plausible_language(stated: object, text: str) -> str:
    """What a `language` column states, unless that is no known language or the text clearly is in another.

    In learner corpora such a column often holds the writer's first language.
    """
    code, scores = language_code(str(stated or "")), _scores(text)
    found = _likeliest(scores, text)
    if code is None or not _is_known(code):
        return found
    if code not in scores:
        return code
    lead = scores[found] - scores[code]
    return found if lead > max(_CLEAR_LEAD, _CLEAR_SHARE * abs(scores[found])) else code


def _scores(text: str) -> dict[str, float]:
    """Each language's log-likelihood. Empty for a text without letters."""
    if len(text) > 3 * _SAMPLE:
        middle = len(text) // 2
        text = " ".join((text[:_SAMPLE], text[middle : middle + _SAMPLE], text[-_SAMPLE:]))
    scores = dict(_identifier().rank(text)) if any(map(str.isalpha, text)) else {}
    scores.pop("zxx", None)  # "No language".
    return scores


def _likeliest(scores: dict[str, float], text: str) -> str:
    if len(set(scores.values())) <= 1:
        return "zh" if re.search("[一-鿿]", text) else "en"
    best = max(scores, key=lambda code: scores[code] + _PRIORS.get(code, 0.0))
    return _SAME_AS.get(best, best)


def checked_language(language: str) -> str:
    """The code for what a user typed: `de`, `DE`, `de-AT`, `deu` and `German` all give `de`."""
    code = language_code(language)
    if code is None or not _is_known(code):
        raise InputError(f"{language!r} is not a language that is known here: give a code such as en, de, fr or zh.")
    return code


def language_code(language: str) -> str | None:
    """The code for what a file says, or None when that does not look like a language."""
    typed = language.strip().lower()
    match = re.fullmatch(r"([a-z]{2,3})([-_]\w+)*", _CODES.get(typed, typed))
    if match is None or match[1] in _UNSTATED:
        return None
    if len(match[1]) == 2 or _is_known(match[1]):
        return match[1]
    from langcodes import Language

    return Language.get(match[1]).prefer_macrolanguage().language


def language_name(code: str) -> str:
    return LANGUAGE_NAMES.get(code, code)


def _is_known(code: str) -> bool:
    return code in LANGUAGE_NAMES or code in _identifier().labels


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE)
