"""What pages, commands and evaluation know of every method."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from typing import Any, Protocol

from segformer.corpus.errors import UserError
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.proposal import Proposal
from segformer.model.methods.cost import Cost
from segformer.model.segmenting.options import Options
from segformer.model.segmenting.progress import Progress

ALL_OPTIONS = frozenset(each.name for each in fields(Options))
FAILURES_NAMED = 5


class Segmenter(Protocol):
    def propose(
        self, essays: Iterable[Essay], options: Options, progress: Progress | None = None
    ) -> Iterator[Proposal]:
        """One proposal an essay, in order. A heading in an essay starts a segment.

        It raises `MethodError` in place of the proposal that it cannot make, after all those before it.
        """
        ...


class MethodError(UserError):
    """A method failed on one essay, or gave a wrong answer for it. It can still be run on other essays."""

    results: Sequence[Any] = ()
    """From `segformer.segment`: the result for each text, or None for one that the method failed on."""

    @classmethod
    def on(cls, essay: Essay, method: str, cause: str, *, detail: str = "") -> "MethodError":
        return cls(f"The method {method} failed on “{essay.name}”: {cause.removesuffix('.')}.", detail=detail)

    @classmethod
    def summary(cls, errors: Sequence["MethodError"], essays: int) -> "MethodError":
        """One error that sums up the failures of a run. `essays` is how many were tried."""
        if essays == 1:
            return errors[0]
        more = f" And {len(errors) - FAILURES_NAMED:,} more." if len(errors) > FAILURES_NAMED else ""
        named = " ".join(map(str, errors[:FAILURES_NAMED]))
        return cls(f"{len(errors):,} of {essays:,} essays got no proposal. {named}{more}", detail=errors[0].detail)


@dataclass(frozen=True, kw_only=True)
class Method:
    """An entry of the registry."""

    name: str
    """For `--method`, the API and stored proposals."""
    title: str
    """For menus and reports."""
    description: str
    factory: Callable[..., Segmenter]
    """Called as `factory(language, model, progress, disk_cache=...)`."""
    uses_model: bool = False
    """It runs a SegFormer model, so a project gives it the version that is active there."""
    explains: bool = False
    """It has steps and attention to show."""
    remote: str | None = None
    """Where it sends the text, in words for the page. None if the text stays on this machine."""
    everyday: bool = True
    """Menus show it. The others are chosen by name."""
    options: frozenset[str] = ALL_OPTIONS
    """The fields of `Options` that it follows."""
    cost: Callable[..., Cost] | None = None
    """For a method that is paid for. Called as `cost(essays, options, disk_cache=...)`, and sends nothing."""

    @property
    def where_text_goes(self) -> str | None:
        return f"{self.title} sends the text to {self.remote}." if self.remote else None
