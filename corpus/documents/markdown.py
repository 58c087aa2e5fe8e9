"""Markdown."""

from collections.abc import Iterator

from corpus import limits
from corpus.record import Record
from corpus.source import Source
from corpus.splitting import split_essay


def read(source: Source) -> Iterator[Record]:
    text = source.text(4 * limits.ESSAY_CHARACTERS)
    yield Record(
        essay=split_essay(text, id=source.id, language=source.options.language, markdown=True, warn=source.warn)
    )
