"""Reads records from any file, folder or archive that a user gives."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from segformer.corpus.errors import InputError
from segformer.corpus.limits import LimitError
from segformer.corpus.reading.containers import sources_of_bytes, sources_of_path
from segformer.corpus.reading.readers import read_source
from segformer.corpus.source import ReadOptions, Source
from segformer.corpus.splitting import Warn
from segformer.corpus.values.record import Record


def read_path(path: Path | str, options: ReadOptions | None = None, *, warn: Warn | None = None) -> Iterator[Record]:
    """Streams the records of a file, a folder or an archive. Raises InputError at the first problem."""
    return _records(sources_of_path(Path(path), options or ReadOptions()), warn)


def read_bytes(
    name: str, data: bytes, options: ReadOptions | None = None, *, warn: Warn | None = None
) -> Iterator[Record]:
    """As `read_path`, for an upload. Nothing is written to disk."""
    return _records(sources_of_bytes(name, data, options or ReadOptions()), warn)


def _records(sources: Iterable[Source], warn: Warn | None) -> Iterator[Record]:
    for source in sources:
        if warn:
            source.warn = _naming(source.name, warn)
        try:
            yield from read_source(source)
        except InputError as error:
            if source.skips(error):
                source.warn(str(error))
                continue
            raise (LimitError if source.too_large else type(error))(f"{source.name}: {error}") from error


def _naming(name: str, warn: Warn) -> Warn:
    return lambda message: warn(f"{name}: {message}")
