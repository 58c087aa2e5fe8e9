"""An essay's language, as a lower-case ISO 639 code."""

import re
from functools import cache
from typing import Any

from corpus.errors import InputError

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
"""The languages that a list offers. The identifier knows many more."""

_CODES = {name.lower(): code for code, name in LANGUAGE_NAMES.items()}
# Written Wu and Cantonese are taken for Chinese: the identifier confuses them, and they are treated alike here.
_SAME_AS = {"wuu": "zh", "yue": "zh"}
# Head starts in log-likelihood. They decide for a few words and count for nothing against a paragraph.
_HEAD_STARTS = dict.fromkeys(LANGUAGE_NAMES, 12.0) | {"en": 20.0, "de": 16.0, "fr": 16.0, "zh": 16.0}
_SAMPLE = 1000


def detect_language(text: str) -> str:
    """The likeliest language, judged by the start, the middle and the end. Without any evidence it is English."""
    if len(text) > 3 * _SAMPLE:
        middle = len(text) // 2
        text = " ".join((text[:_SAMPLE], text[middle : middle + _SAMPLE], text[-_SAMPLE:]))
    if not any(map(str.isalpha, text)):
        return "en"
    scores = dict(_identifier().rank(text))
    scores.pop("zxx", None)  # "No language".
    if len(set(scores.values())) == 1:
        return "en" if text.isascii() or not re.search("[一-鿿]", text) else "zh"
    best = max(scores, key=lambda code: scores[code] + _HEAD_STARTS.get(code, 0.0))
    return _SAME_AS.get(best, best)


def checked_language(language: str) -> str:
    """The code for what a user typed: `de`, `DE`, `de-AT` and `German` all give `de`."""
    code = language_code(language)
    if code is None or (code not in LANGUAGE_NAMES and code not in _identifier().labels):
        raise InputError(f"{language!r} is not a language that is known here: give a code such as en, de, fr or zh.")
    return code


def language_code(language: str) -> str | None:
    """The code for what a file says, or None when that does not look like a language."""
    typed = language.strip().lower()
    match = re.fullmatch(r"([a-z]{2,3})([-_]\w+)*", _CODES.get(typed, typed))
    return match[1] if match else None


def language_name(code: str) -> str:
    return LANGUAGE_NAMES.get(code, code)


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE)
