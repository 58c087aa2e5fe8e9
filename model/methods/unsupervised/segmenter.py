"""The unsupervised methods behind the interface that every segmenter has."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from segformer.corpus.values.essay import Essay
from segformer.corpus.values.proposal import Proposal
from segformer.corpus.values.segmentation import Segmentation
from segformer.model.methods.unsupervised.c99 import c99_curve
from segformer.model.methods.unsupervised.calibration import Setting
from segformer.model.methods.unsupervised.curve import Curve
from segformer.model.methods.unsupervised.texttiling import texttiling_curve
from segformer.model.methods.unsupervised.transeg import angular_distance, concordance_distance, transition_curve
from segformer.model.methods.unsupervised.words import stems_of
from segformer.model.segmenting.body import Body
from segformer.model.segmenting.levels import Search, outline
from segformer.model.segmenting.options import Options
from segformer.model.segmenting.progress import Progress

if TYPE_CHECKING:
    from segformer.model.encoding.vectors import SentenceVectors

CurveOf = Callable[[Any, int], Curve]
"""Takes the vectors or stems of two or more sentences, and the window size."""

ON_VECTORS: dict[str, CurveOf] = {
    "transeg": partial(transition_curve, distance=concordance_distance),
    "transeg-angular": partial(transition_curve, distance=angular_distance),
}
ON_STEMS: dict[str, CurveOf] = {
    "c99": c99_curve,
    "c99-lsa": partial(c99_curve, lsa=True),
    "texttiling": texttiling_curve,
}

SHORT_ESSAY = 36
"""In sentences. The granularity auto is fine below this length, and medium from there."""


@dataclass(frozen=True)
class UnsupervisedSegmenter:
    method: str
    settings: Mapping[str, Setting]
    """The settings by granularity. Auto needs no entry: it uses fine or medium."""
    vectors: "SentenceVectors | None" = None
    """Set for the methods that use sentence vectors."""

    def propose(
        self, essays: Iterable[Essay], options: Options, progress: Progress | None = None
    ) -> Iterator[Proposal]:
        for body in map(Body, essays):
            yield outline(body, options, body.heading_levels, partial(self._proposal, body, progress))

    def curve(self, body: Body, window: int, progress: Progress | None = None) -> Curve:
        if len(body) == 1:
            return Curve(np.zeros(0), np.zeros(0, bool))
        if self.vectors:
            return ON_VECTORS[self.method](self.vectors.meanings(body.sentences, progress), window)
        return ON_STEMS[self.method](stems_of(body.sentences, body.essay.language), window)

    def _proposal(self, body: Body, progress: Progress | None, search: Search) -> Proposal:
        options, given, closed = search.options, search.given, set(search.closed)
        by_length = "fine" if len(body) < SHORT_ESSAY else "medium"
        setting = self.settings.get(options.granularity) or self.settings[by_length]
        curve = self.curve(body, setting.window, progress)
        if options.paragraphs and body.paragraph_starts:
            curve = curve.snapped(body.paragraph_starts[1:])
        barriers = set(body.starts(given))
        # A candidate one sentence away from a given boundary marks the same topic change.
        curve = curve.without(closed | {start + step for start in barriers for step in (-1, 0, 1)})
        threshold = None
        if options.segments is None:
            threshold = _threshold(setting, options)
            starts = curve.above(threshold)
        else:
            missing = max(0, options.segments - 1 - len(barriers))
            starts = [start for start in curve.ranked() if start not in barriers and start not in closed][:missing]
        found = tuple(sorted(map(body.boundary, starts)))
        scores: list[float | None] = [0.0] * (len(body.essay) - 1)
        for start, score in enumerate(curve.scores.tolist(), 1):
            scores[body.boundary(start) - 1] = None if start in barriers else round(score, 4)
        return Proposal(
            segmentation=Segmentation.of(len(body.essay), (*found, *given)),
            method=self.method,
            settings=asdict(options) | {"window": setting.window},
            threshold=threshold,
            probabilities=tuple(scores),
            steps=(found,) if found else (),
        )


def _threshold(setting: Setting, options: Options) -> float:
    if options.threshold is not None:
        return options.threshold
    return round(min(1.0, max(0.0, setting.threshold - options.sensitivity * setting.spread)), 4)
