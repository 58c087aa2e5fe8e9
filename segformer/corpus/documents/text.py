"""Plain text and Markdown."""

from collections.abc import Iterator

from segformer.corpus.source import Source
from segformer.corpus.splitting.markdown import markdown_passages
from segformer.corpus.values.essay import normalised_text
from segformer.corpus.values.record import Record


def read(source: Source) -> Iterator[Record]:
    if source.format != "markdown" or source.options.keep_markup:
        yield Record(essay=source.essay(source.text()))
        return
    text = normalised_text(source.text())
    if source.options.demo:
        source.check_length(len(text))
    passages, pictures = markdown_passages(text)
    yield Record(essay=source.essay(passages, pictures=pictures))
