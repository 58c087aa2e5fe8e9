"""Essays are worked on several at once, by their number of sentences."""

from collections.abc import Iterable, Iterator, Sized
from typing import TypeVar

T = TypeVar("T", bound=Sized)


def in_groups(essays: Iterable[T], sentences: int) -> Iterator[list[T]]:
    """In order, at most so many sentences a group. A longer essay is a group by itself."""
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
