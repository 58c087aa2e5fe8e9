"""A method with all that a user chose for it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import TYPE_CHECKING, Any, Self

from segformer.corpus.errors import InputError
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.proposal import Proposal
from segformer.model.methods import registry
from segformer.model.methods.protocol import Method, MethodError
from segformer.model.segmenting.fitting import within_limits
from segformer.model.segmenting.options import Options
from segformer.model.segmenting.progress import Progress
from segformer.model.segmenting.sizes import Length, Ruler, SizeLimits

if TYPE_CHECKING:
    from segformer.model.methods.segformer.segmenter import SegFormerSegmenter
    from segformer.model.methods.segformer.trace import Attention, Pass


@dataclass(frozen=True, kw_only=True)
class Request:
    method: Method = registry.BUILT_IN["segformer"]
    model: str | None = None
    options: Options = field(default_factory=Options)
    limits: SizeLimits = field(default_factory=SizeLimits)
    topics: bool = False
    """Whether a proposal without labels gets the encyclopedia's topics, where SegFormer is sure of one."""
    disk_cache: bool = False

    @classmethod
    def of(
        cls,
        *,
        method: str | Method = "segformer",
        model: str | None = None,
        max_size: int | None = None,
        min_size: int | None = None,
        max_sentences: int | None = None,
        length: Length | None = None,
        topics: bool = False,
        disk_cache: bool = False,
        **options: Any,
    ) -> Self:
        """Builds a request from keywords named like the command's flags."""
        chosen = Options(**options)
        length = len if length is None else length
        limits = SizeLimits(max_size=max_size, min_size=min_size, max_sentences=max_sentences, length=length)
        method = method if isinstance(method, Method) else registry.method_named(method)
        return cls(method=method, model=model, options=chosen, limits=limits, topics=topics, disk_cache=disk_cache)

    @property
    def settings(self) -> dict[str, Any]:
        return asdict(self.options) | self.limits.settings

    def propose(
        self, essays: Sequence[Essay], warn: Callable[[str], None], progress: Progress | None = None
    ) -> Iterator[Proposal]:
        """One proposal an essay, in order. It stops at the first essay that the method fails on."""
        for answer in self.attempt(essays, warn, progress):
            if isinstance(answer, MethodError):
                raise answer
            yield answer

    def attempt(
        self, essays: Sequence[Essay], warn: Callable[[str], None], progress: Progress | None = None
    ) -> Iterator[Proposal | MethodError]:
        """For each essay in order, its proposal or the reason why the method gave none.

        The sentences stay as they are, so one that is over the maximum size becomes a segment of its own.
        """
        for essay, answer in zip(essays, self._unlimited(essays, warn, progress), strict=True):
            yield answer if isinstance(answer, MethodError) else self._finished(Ruler(essay, self.limits), answer)

    def cut(
        self,
        essays: Sequence[Essay],
        warn: Callable[[str], None],
        progress: Progress | None = None,
        *,
        texts: Sequence[str] | None = None,
    ) -> Iterator[tuple[Essay, Proposal | MethodError]]:
        """As `attempt`, but sentences over the maximum size are split first, so each answer comes with its essay.

        Sizes are measured in `texts`, which are the essays' texts as the user gave them.
        """
        given = texts or [essay.text for essay in essays]
        rulers = [Ruler(essay, self.limits, text) for essay, text in zip(essays, given, strict=True)]
        for ruler in rulers:
            ruler.split_long_sentences()
        answers = self._unlimited([ruler.essay for ruler in rulers], warn, progress)
        for ruler, answer in zip(rulers, answers, strict=True):
            yield ruler.essay, answer if isinstance(answer, MethodError) else self._finished(ruler, answer)

    def _finished(self, ruler: Ruler, proposal: Proposal) -> Proposal:
        """Applies the limits. A model then labels the segments as they finally are."""
        fitted, has_labels = within_limits(ruler, proposal), bool(proposal.segmentation.guesses)
        if (self.limits and proposal.is_segformers) if has_labels else self.topics:
            segmenter = registry.segformer_for(ruler.essay.language, self.model, disk_cache=self.disk_cache)
            guesses = segmenter.guesses(ruler.essay, fitted.segmentation, self.options)
            return replace(fitted, segmentation=fitted.segmentation.with_guesses(guesses))
        return fitted

    def _unlimited(
        self, essays: Sequence[Essay], warn: Callable[[str], None], progress: Progress | None
    ) -> Iterator[Proposal | MethodError]:
        unchosen = asdict(Options())
        for name, value in asdict(self.options).items():
            if value != unchosen[name] and name not in self.method.options:
                warn(f"The method {self.method.name} does not take the option {name}, so it has no effect.")
        if self.method.cost and len(essays) > 1:
            cost = self.method.cost(essays, self.options, disk_cache=self.disk_cache)
            if cost.requests:
                warn(str(cost))
        answers = registry.try_for_all(
            essays, self.options, self.method, self.model, progress, disk_cache=self.disk_cache
        )
        wanted = self.options.segments if "segments" in self.method.options else None
        for done, (essay, answer) in enumerate(zip(essays, answers, strict=True), 1):
            if progress:
                progress("Segmenting essays", done, len(essays))
            if isinstance(answer, MethodError):
                yield answer
                continue
            found = len(answer.segmentation.at(1).segments)
            if wanted is not None and found != wanted:
                cause = "its headings make" if found > wanted else "it has room for only"
                cause = cause if self.method.name in registry.BUILT_IN else "the method gave"
                warn(
                    f"{essay.name if len(essays) > 1 else 'The essay'} cannot have {wanted} segments: {cause} {found}."
                )
            yield answer

    def segformer_for(self, essay: Essay, progress: Progress | None = None) -> "SegFormerSegmenter":
        if not self.method.explains:
            raise InputError("Only the method segformer has attention.")
        return registry.segformer_for(essay.language, self.model, progress, disk_cache=self.disk_cache)

    def attention(self, essay: Essay, step: int, window: range, head: int | None) -> "tuple[Pass, Attention]":
        """One of SegFormer's steps, from 0, with its weights. The last one has all the boundaries as barriers."""
        segmenter = self.segformer_for(essay)
        if not 0 <= window.start < len(essay):
            raise InputError(f"The window for attention must start at a sentence from 0 to {len(essay) - 1}.")
        passes = segmenter.trace(essay, self.options).passes
        if not 0 <= step < len(passes):
            raise InputError(f"For this essay, the step for attention must be from 0 to {len(passes) - 1}.")
        within = range(window.start, min(window.stop, len(essay)))
        shown = passes[step]
        return shown, segmenter.attention(essay, self.options, shown.barriers, within, head, shown.level)
