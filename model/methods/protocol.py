"""The one interface that pages, commands and evaluation use for every method."""

from collections.abc import Iterable, Iterator
from typing import Protocol

from segformer.corpus.values.essay import Essay
from segformer.corpus.values.proposal import Proposal
from segformer.model.segmenting.options import Options
from segformer.model.segmenting.progress import Progress


class Segmenter(Protocol):
    def propose(
        self, essays: Iterable[Essay], options: Options, progress: Progress | None = None
    ) -> Iterator[Proposal]:
        """One proposal an essay, in order. A heading in an essay starts a segment."""
        ...
