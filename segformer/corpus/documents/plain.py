"""Plain text."""

from collections.abc import Iterator

from segformer.corpus.source import Source
from segformer.corpus.values.record import Record


def read(source: Source) -> Iterator[Record]:
    yield Record(essay=source.essay(source.text()))
