"""What a figure shows. Imports nothing heavy, so that the command's help can use it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from segformer.corpus.errors import InputError
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.segmentation import Segmentation
from segformer.model.describing.figures.captions import caption
from segformer.model.segmenting.options import Options

if TYPE_CHECKING:
    from segformer.model.methods.segformer.segmenter import SegFormerSegmenter
    from segformer.model.methods.segformer.trace import Attention, Trace

FigureFormat = Literal["svg", "pdf", "png"]
MOST_SENTENCES = 120


@dataclass(frozen=True, kw_only=True)
class View:
    """Which part of the attention to show. Numbers count from 0."""

    step: int | None = None
    """None shows the final segments over the first pass, since later barriers force attention into blocks anyway."""
    head: int | None = None
    start: int = 0
    size: int = MOST_SENTENCES
    sentences: bool = False
    """Whether the sentences are printed beneath the figure."""

    def __post_init__(self) -> None:
        if not 1 <= self.size <= MOST_SENTENCES:
            raise InputError(f"A figure shows from 1 to {MOST_SENTENCES} sentences, not {self.size}.")


@dataclass(frozen=True, kw_only=True)
class Scene:
    essay: Essay
    view: View
    window: range
    attention: "Attention"
    heads: int
    outlined: Segmentation
    barriers: tuple[int, ...]
    caption: str


def scene_of(
    segmenter: "SegFormerSegmenter",
    essay: Essay,
    options: Options,
    trace: "Trace",
    view: View,
    boundaries: Iterable[int] | None = None,
) -> Scene:
    """`boundaries` overrides the trace's own, for a result that has been edited."""
    heads = segmenter.config.heads
    choices = [("step", view.step, len(trace.passes)), ("head", view.head, heads), ("sentence", view.start, len(essay))]
    for name, chosen, count in choices:
        if chosen is not None and not 0 <= chosen < count:
            raise InputError(f"There is no such {name}: the figure has {count} to choose from.")
    shown = trace.passes[view.step or 0]
    if view.step is not None:
        boundaries = (*shown.barriers, *shown.added)
    elif boundaries is None:
        boundaries = trace.proposal.segmentation.boundaries
    window = range(view.start, min(view.start + view.size, len(essay)))
    return Scene(
        essay=essay,
        view=view,
        window=window,
        attention=segmenter.attention(essay, options, shown.barriers, window, view.head, shown.level),
        heads=heads,
        outlined=Segmentation.of(len(essay), boundaries),
        barriers=shown.barriers,
        caption="Attention in the first pass, with the final segments outlined."
        if view.step is None
        else caption(trace, view.step),
    )
