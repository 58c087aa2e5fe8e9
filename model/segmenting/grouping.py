"""Batches essays by their number of sentences."""

from collections.abc import Iterable, Iterator, Sized
from typing import TypeVar

T = TypeVar("T", bound=Sized)


def in_groups(essays: Iterable[T], sentences: int) -> Iterator[list[T]]:
    """Yields consecutive groups of at most `sentences` sentences. A longer essay gets a group of its own."""
    group: list[T] = []
    size = 0
    for essay in essays:
        if group and size + len(essay) > sentences:
            yield group
            group, size = [], 0
        group.append(essay)
        size += len(essay)
    if group:
        yield group
