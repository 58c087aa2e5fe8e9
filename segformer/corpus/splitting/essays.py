"""Builds an essay from plain text, or from the passages of a document."""

import re
from collections.abc import Callable, Iterable

from segformer.corpus import limits
from segformer.corpus.errors import EmptyError, InputError
from segformer.corpus.splitting.habits import detect_habits
from segformer.corpus.splitting.heading_levels import heading_levels
from segformer.corpus.splitting.headings import with_guessed_headings
from segformer.corpus.splitting.layout import Block, Passage, blocks_of_passages, blocks_of_text
from segformer.corpus.splitting.markup import verbatim_spans
from segformer.corpus.splitting.sentences import sentence_spans
from segformer.corpus.splitting.units import split_if_too_long
from segformer.corpus.values.essay import Essay, Span, normalised_text, stripped
from segformer.corpus.values.language import checked_language, detect_language

Warn = Callable[[str], None]

_NEVER_IN_TEXT = re.compile("[\x00\ud800-\udfff]")
_RARE_IN_TEXT = re.compile("[\x01-\x08\x0e-\x1a\x7f\ufffd]")
_VISIBLE = re.compile(r"[^\s\u200b-\u200f\ufeff]")


def split_essay(
    text: str,
    *,
    id: str,
    language: str | None = None,
    title: str | None = None,
    markdown: bool = False,
    keep_markup: bool = False,
    warn: Warn | None = None,
) -> Essay:
    """The essay keeps the whole text. With `markdown` it holds the text as it reads, without the markup.

    With `keep_markup`, any Markdown stays in the text, and each of its tables and blocks of code is one sentence.
    """
    check_text(text)
    text = normalised_text(text)
    language = checked_language(language) if language else None
    if markdown:
        from segformer.corpus.splitting.markdown import markdown_passages

        passages, pictures = markdown_passages(text)
        report_pictures(pictures, warn)
        return split_passages(passages, id=id, language=language, title=title, warn=warn)
    verbatim = [Block(*stripped(text, span), "verbatim", True) for span in verbatim_spans(text)] if keep_markup else []
    prose = _without(text, verbatim)
    blocks = sorted([*blocks_of_text(prose), *verbatim], key=lambda block: block.start)
    return _essay(text, blocks, id, language or detect_language(prose), title, warn)


def split_passages(
    passages: Iterable[Passage],
    *,
    id: str,
    language: str | None = None,
    title: str | None = None,
    warn: Warn | None = None,
) -> Essay:
    """For a document that knows its own paragraphs, headings and list items."""
    text, blocks = blocks_of_passages(passages)
    check_text(text)
    return _essay(text, blocks, id, language, title, warn)


def report_pictures(count: int, warn: Warn | None) -> None:
    if count and warn:
        which = "1 picture was" if count == 1 else f"{count:,} pictures were"
        warn(f"{which} left out: text within a picture is not read.")


def check_text(text: str) -> None:
    """Refuses what cannot be an essay."""
    limits.check(len(text), limits.ESSAY_CHARACTERS, "characters", "The essay")
    if not _VISIBLE.search(text):
        raise EmptyError("The essay is empty.")
    sample = text[:10_000]
    if found := _NEVER_IN_TEXT.search(text):
        raise InputError(f"This is binary data, not text: character {found.start() + 1:,} is U+{ord(found[0]):04X}.")
    if len(_RARE_IN_TEXT.findall(sample)) > 3 + len(sample) / 20:
        raise InputError("This is binary data, not text.")


def _without(text: str, blocks: list[Block]) -> str:
    """The text with a paragraph break of the same length in place of each block."""
    pieces, position = [], 0
    for block in blocks:
        pieces += [text[position : block.start], "\f".ljust(block.end - block.start)]
        position = block.end
    return "".join(pieces) + text[position:]


def _essay(
    text: str, blocks: list[Block], id: str, language: str | None, title: str | None, warn: Warn | None
) -> Essay:
    language = language or detect_language(text)
    blocks = with_guessed_headings(text, blocks, language)
    habits = detect_habits(text, language)
    spans: list[Span] = []
    firsts: list[int] = []
    cut_by_length = 0
    for block in blocks:
        firsts.append(len(spans))
        whole, is_one = (block.start, block.end), block.kind in ("heading", "verbatim")
        for sentence in [whole] if is_one else sentence_spans(text, whole, language, habits):
            units = [whole] if block.kind == "verbatim" else split_if_too_long(text, sentence, alone=sentence == whole)
            cut_by_length += len(units) if len(units) > 1 else 0
            spans += units
            limits.check(len(spans), limits.ESSAY_SENTENCES, "sentences", "The essay")
    if cut_by_length and warn:
        warn(f"Text without sentence punctuation was cut by length into {cut_by_length} units.")
    headings = tuple(first for first, block in zip(firsts, blocks, strict=True) if block.kind == "heading")
    # If nearly every line is one sentence and there are blank lines too, only blank lines separate paragraphs.
    by_line = len(spans) <= 1.1 * len(blocks) and sum(block.after_blank for block in blocks) > 1
    paragraph_starts = {*headings, *(heading + 1 for heading in headings if heading + 1 < len(spans))}
    paragraph_starts |= {
        first
        for first, block in zip(firsts, blocks, strict=True)
        if block.after_blank or not (by_line or block.kind == "item")
    }
    return Essay(
        id=id,
        language=language,
        text=text,
        spans=tuple(spans),
        paragraph_starts=tuple(sorted(paragraph_starts)),
        headings=headings,
        heading_levels=heading_levels(text, blocks),
        title=title,
    )
