"""Making an essay from pasted text, which has no file name to name it after."""

from dataclasses import replace
from textwrap import shorten

from segformer.corpus.errors import InputError
from segformer.corpus.splitting import Warn, split_essay
from segformer.corpus.values.essay import Essay
from segformer.webapp.samples import Sample

TITLE_LENGTH = 60


def pasted_essay(text: str, warn: Warn | None = None, language: str | None = None) -> Essay:
    if not text.strip():
        raise InputError("The box is empty: paste an essay, or try a sample.")
    return named(split_essay(text, id="pasted", language=language, warn=warn))


def sample_essay(sample: Sample) -> Essay:
    return named(split_essay(sample.text, id="sample", language=sample.language, title=sample.title))


def named(essay: Essay) -> Essay:
    opening = essay.sentences[0]
    # Text without spaces has no word at which to shorten it.
    short = shorten(opening[:500], TITLE_LENGTH, placeholder="…").lstrip("…") or f"{opening[: TITLE_LENGTH // 2]}…"
    return replace(essay, id=f"essay-{essay.hash[:8]}", title=essay.title or short)
