"""spaCy's part in splitting: a blank pipeline for each language, or a trained one that the user names."""

import os
import threading
from functools import cache, lru_cache
from typing import Any

from segformer.corpus.errors import UserError

SETTING = "SEGFORMER_SPACY"
"""Trained pipelines by language, such as `en=en_core_web_sm,de=de_core_news_sm`."""

# French takes seconds to load, for hyphenated words that end no sentence. Chinese is tokenised by character.
_USE_MULTILINGUAL = {"fr", "zh"}
_lock = threading.RLock()


@lru_cache(maxsize=50_000)
def ends_sentence(word: str, language: str) -> bool:
    """Whether spaCy's sentencizer starts a sentence after this word. It does not after an abbreviation.

    spaCy tokenises word by word, so testing the word alone gives the same result as tokenising the whole text.
    """
    with _lock:
        return bool(_sentencizer(language)(f"{word} A")[-1].is_sent_start)


def trained_starts(paragraph: str, language: str) -> list[int] | None:
    """Where a trained pipeline starts sentences; None when the user has named none for this language."""
    name = _trained_names().get(language)
    if name is None:
        return None
    with _lock:
        pipeline = _trained_pipeline(name)
        if len(paragraph) > pipeline.max_length:
            return None
        return [sentence.start_char for sentence in pipeline(paragraph).sents]


def new_blank_pipeline(language: str) -> Any:
    import spacy

    try:
        return spacy.blank(language)
    except ImportError:  # spaCy does not know the language, or needs another package for it.
        return spacy.blank("xx")


@cache
def _sentencizer(language: str) -> Any:
    pipeline = new_blank_pipeline("xx" if language in _USE_MULTILINGUAL else language)
    pipeline.add_pipe("sentencizer")
    return pipeline


def _trained_names() -> dict[str, str]:
    pairs = [pair.partition("=") for pair in os.environ.get(SETTING, "").split(",") if pair.strip()]
    if not all(name for _, _, name in pairs):
        raise UserError(f"{SETTING} must name a pipeline for each language, such as en=en_core_web_sm.")
    return {language.strip(): name.strip() for language, _, name in pairs}


@cache
def _trained_pipeline(name: str) -> Any:
    import spacy

    try:
        pipeline = spacy.load(name)
    except OSError as error:
        raise UserError(f"The spaCy pipeline {name}, which {SETTING} names, is not installed.") from error
    if not pipeline("One. Two.").has_annotation("SENT_START"):
        raise UserError(f"The spaCy pipeline {name}, which {SETTING} names, does not find sentences.")
    return pipeline
