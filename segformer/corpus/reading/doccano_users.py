"""Recognises doccano's per-user files by the fact that each lists the same texts."""

import json
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePath
from typing import IO

from segformer.corpus.errors import InputError
from segformer.corpus.formats.tools import doccano
from segformer.corpus.source import ReadOptions, Source

_LONGEST_LINE = 1 << 24


def options_for_uploads(files: Iterable[tuple[str, IO[bytes]]], options: ReadOptions) -> list[ReadOptions]:
    """The read options for each file in one upload. The files are given as (name, stream)."""
    return _marked([_first_text(name, stream) for name, stream in files], options)


def options_for_paths(paths: Iterable[Path], options: ReadOptions) -> list[ReadOptions]:
    return _marked([_first_text_at(path) for path in paths], options)


def options_for_members(members: Iterable[Source], options: ReadOptions) -> list[ReadOptions]:
    return _marked([_first_text_in(member) for member in members], options)


def _first_text_in(member: Source) -> int | None:
    if _can_be_a_users(member.path.name):
        with suppress(InputError), member.open() as stream:  # A fault is reported when the file is read.
            return _hash_of(stream.readline(_LONGEST_LINE))
    return None


def _can_be_a_users(name: str) -> bool:
    return PurePath(name).suffix.lower() == doccano.SUFFIX and PurePath(name).stem.lower() not in doccano.NOT_PEOPLE


def _marked(first_texts: list[int | None], options: ReadOptions) -> list[ReadOptions]:
    counts = Counter(each for each in first_texts if each is not None)
    return [replace(options, shares_texts=True) if each and counts[each] > 1 else options for each in first_texts]


def _first_text_at(path: Path) -> int | None:
    try:
        if not path.is_file():  # A pipe can be read only once.
            return None
        with path.open("rb") as stream:
            return _first_text(path.name, stream)
    except OSError:
        return None  # The fault is reported when the file is read.


def _first_text(name: str, stream: IO[bytes]) -> int | None:
    """A hash of the first line's id and text, if the file can be one of doccano's. The stream is left at its start."""
    if not _can_be_a_users(name):
        return None
    stream.seek(0)
    line = stream.readline(_LONGEST_LINE)
    stream.seek(0)
    return _hash_of(line)


def _hash_of(line: bytes) -> int | None:
    try:
        item = json.loads(line)
    except (ValueError, RecursionError):
        return None
    if not (isinstance(item, dict) and "id" in item and doccano.recognises(item)):
        return None
    return hash(repr([item.get(field) for field in ("id", *doccano.TEXT)]))
