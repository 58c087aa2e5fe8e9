"""Model-written essays to try the app with. A file is named by its language, and its first line is its title."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

LANGUAGES = {"en": "English", "de": "Deutsch", "fr": "Français", "zh": "中文"}


@dataclass(frozen=True)
class Sample:
    language: str
    title: str
    text: str


@cache
def samples() -> tuple[Sample, ...]:
    texts = {code: (Path(__file__).parent / f"{code}.txt").read_text(encoding="utf-8") for code in LANGUAGES}
    return tuple(Sample(code, *text.split("\n\n", 1)) for code, text in texts.items())
