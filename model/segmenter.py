"""The one interface that pages, commands and evaluation use for every method."""

from collections.abc import Callable, Iterable, Iterator
from typing import Protocol

from corpus.essay import Essay
from corpus.proposal import Proposal
from model.options import Options

Progress = Callable[[str, int, int], None]
"""Told what is being done ("Downloading the encoder", "Reading sentences"), how much is done, and of how much."""


class Segmenter(Protocol):
    def propose(
        self, essays: Iterable[Essay], options: Options, progress: Progress | None = None
    ) -> Iterator[Proposal]:
        """One proposal an essay, in order. A heading in an essay starts a segment."""
        ...
