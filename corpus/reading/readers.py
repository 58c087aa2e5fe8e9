"""Which reader a file gets: the one that the user names, else the one that its content calls for."""

import importlib
from collections.abc import Iterator

from corpus.errors import InputError
from corpus.record import Record
from corpus.source import Source

# Imported when they are needed, since most rest on a library of their own.
_READERS = {
    "text": "corpus.documents.plain",
    "markdown": "corpus.documents.markdown",
    "jsonl": "corpus.formats.jsonl",
}
FORMATS = tuple(_READERS)
SUFFIXES = (".txt", ".md", ".markdown", ".json", ".jsonl", ".gz", ".xz", ".zip")


def read_source(source: Source) -> Iterator[Record]:
    """The records of one file. Its errors do not name the file."""
    by_suffix = {".md": "markdown", ".markdown": "markdown", ".json": "jsonl", ".jsonl": "jsonl"}
    source.format = source.options.format or by_suffix.get(source.path.suffix.lower(), "text")
    if source.format not in _READERS:
        raise InputError(f"{source.format!r} is not a format that can be read: choose from {', '.join(FORMATS)}.")
    yield from importlib.import_module(_READERS[source.format]).read(source)
