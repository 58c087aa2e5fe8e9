"""Recognises doccano's per-user files by the fact that each lists the same texts."""

import json
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from pathlib import PurePath
from typing import IO

from segformer.corpus.errors import InputError
from segformer.corpus.formats.tools import doccano
from segformer.corpus.source import ReadOptions

_Opener = Callable[[], AbstractContextManager[IO[bytes]]]

_LONGEST_LINE = 1 << 24


def options_for_files(files: Iterable[tuple[str, _Opener]], options: ReadOptions) -> list[ReadOptions]:
    """The read options for each of the files, given by name, that are imported together."""
    firsts = [_first_text(PurePath(name), opener) for name, opener in files]
    counts = Counter(filter(None, firsts))
    return [replace(options, shares_texts=True) if counts[each] > 1 else options for each in firsts]


def _first_text(path: PurePath, opener: _Opener) -> int:
    """A hash of the first line's id and text, or 0 if the file cannot be a doccano user's."""
    if path.suffix.lower() == doccano.SUFFIX and path.stem.lower() not in doccano.NOT_PEOPLE:
        # Any fault is reported when the file is read.
        with suppress(InputError, OSError, ValueError, RecursionError), opener() as stream:
            item = json.loads(stream.readline(_LONGEST_LINE))
            if isinstance(item, dict) and "id" in item and doccano.recognises(item):
                return hash(repr([item.get(field) for field in ("id", *doccano.TEXT)]))
    return 0
