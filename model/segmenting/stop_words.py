"""The words of a language that say nothing about a topic."""

import json
from functools import cache
from pathlib import Path

# A copy of spaCy's lists: importing them takes seconds, and the lexical methods are calibrated on these very words.
_LISTS = Path(__file__).with_suffix(".json")


@cache
def stop_words(language: str) -> frozenset[str]:
    """Empty for a language that has no list."""
    return frozenset(json.loads(_LISTS.read_bytes()).get(language, ()))
