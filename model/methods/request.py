"""A method with all that a user chose for it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any, Self

from segformer.corpus.errors import InputError, UserError
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.proposal import Proposal
from segformer.model.methods import registry
from segformer.model.segmenting.max_sentences import with_max_sentences
from segformer.model.segmenting.options import Options
from segformer.model.segmenting.progress import Progress

if TYPE_CHECKING:
    from segformer.model.methods.segformer.segmenter import SegFormerSegmenter
    from segformer.model.methods.segformer.trace import Attention, Pass


@dataclass(frozen=True, kw_only=True)
class Request:
    method: str = "segformer"
    model: str | None = None
    options: Options = field(default_factory=Options)
    max_sentences: int | None = None
    disk_cache: bool = False

    def __post_init__(self) -> None:
        if self.max_sentences is not None and self.max_sentences < 1:
            raise UserError(f"The most sentences in a segment must be at least 1, but is {self.max_sentences}.")

    @classmethod
    def of(
        cls,
        *,
        method: str = "segformer",
        model: str | None = None,
        max_sentences: int | None = None,
        disk_cache: bool = False,
        **options: Any,
    ) -> Self:
        """From the names of the command's flags."""
        chosen = Options(**options)
        return cls(method=method, model=model, options=chosen, max_sentences=max_sentences, disk_cache=disk_cache)

    @property
    def settings(self) -> dict[str, Any]:
        return asdict(self.options) | ({"max_sentences": self.max_sentences} if self.max_sentences else {})

    def propose(
        self, essays: Sequence[Essay], warn: Callable[[str], None], progress: Progress | None = None
    ) -> Iterator[Proposal]:
        """One proposal an essay, in order."""
        proposals = registry.propose_for_all(
            essays, self.options, self.method, self.model, progress, disk_cache=self.disk_cache
        )
        wanted = self.options.segments
        for done, (essay, proposal) in enumerate(zip(essays, proposals, strict=True), 1):
            if progress:
                progress("Segmenting essays", done, len(essays))
            found = len(proposal.segmentation.at(1).segments)
            if wanted is not None and found != wanted:
                cause = "its headings make" if found > wanted else "it has room for only"
                warn(
                    f"{essay.name if len(essays) > 1 else 'The essay'} cannot have {wanted} segments: {cause} {found}."
                )
            yield with_max_sentences(essay, proposal, self.max_sentences) if self.max_sentences else proposal

    def segformer_for(self, essay: Essay, progress: Progress | None = None) -> "SegFormerSegmenter":
        if self.method != "segformer":
            raise InputError("Only the method segformer has attention.")
        return registry.segformer_for(essay.language, self.model, progress, disk_cache=self.disk_cache)

    def attention(self, essay: Essay, step: int, window: range, head: int | None) -> "tuple[Pass, Attention]":
        """One of SegFormer's steps, from 0, with its weights. One past the last has all the boundaries as barriers."""
        segmenter = self.segformer_for(essay)
        if not 0 <= window.start < len(essay):
            raise InputError(f"The window for attention must start at a sentence from 0 to {len(essay) - 1}.")
        passes = segmenter.trace(essay, self.options).passes
        if not 0 <= step < len(passes):
            raise InputError(f"For this essay, the step for attention must be from 0 to {len(passes) - 1}.")
        within = range(window.start, min(window.stop, len(essay)))
        shown = passes[step]
        return shown, segmenter.attention(essay, self.options, shown.barriers, within, head, shown.level)
