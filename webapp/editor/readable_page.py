"""An essay with its segments, steps and heatmaps, as one HTML file that needs nothing else."""

import base64
from collections import defaultdict
from dataclasses import replace
from typing import TYPE_CHECKING

from segformer.corpus.values.essay import Essay
from segformer.corpus.values.placed import placed_segments
from segformer.corpus.values.segmentation import Segmentation
from segformer.model.describing.figures.captions import caption
from segformer.model.describing.figures.scene import View, scene_of
from segformer.model.describing.phrases.key_phrases import unit_phrases
from segformer.webapp.editor.segmenting import Settings, trace_of
from segformer.webapp.parts.templates import render

if TYPE_CHECKING:
    from segformer.model.methods.segformer.segmenter import SegFormerSegmenter

STEPS_DRAWN = 6
DPI = 110


def readable_page(
    segmenter: "SegFormerSegmenter",
    essay: Essay,
    settings: Settings,
    view: View,
    segmentation: Segmentation,
) -> str:
    """Renders the page. `segmentation` is what the editor shows. Only the head and the window of `view` are used."""
    from segformer.model.describing.figures.drawing import figure_file

    trace = trace_of(segmenter, essay, settings)

    def picture(step: int | None) -> str:
        shown = replace(view, step=step, sentences=False)
        scene = scene_of(segmenter, essay, settings, trace, shown, segmentation.boundaries)
        return base64.b64encode(figure_file(scene, "png", dpi=DPI)).decode()

    steps = range(len(trace.passes))
    return render(
        "readable-page.html",
        essay=essay,
        breaks={*(essay.paragraph_starts or ()), *essay.headings, *(each + 1 for each in essay.headings)},
        model=trace.proposal.model,
        segments=segmentation.ranges,
        titles=_titles(essay, segmentation),
        is_result=segmentation.levels == trace.proposal.segmentation.levels,
        # The model's result repeats the boundaries that it was given, and avoids the gaps that were ruled out.
        was_guided=bool(settings.barrier_offsets or settings.ruled_out_offsets),
        has_labels=any(unit.label for unit in segmentation.units()),
        result=picture(None),
        steps=[(caption(trace, step), picture(step) if step < STEPS_DRAWN else None) for step in steps],
    )


def _titles(essay: Essay, segmentation: Segmentation) -> dict[int, list[tuple[tuple[int, ...], int, str]]]:
    """For each start, the units that begin there: each one's number in the outline, level and title."""
    titles = defaultdict(list)
    counts: dict[int, int] = {}
    given = {(each.first, each.level): each.title for each in placed_segments(segmentation)}
    for unit, phrases in zip(segmentation.units(), unit_phrases(essay, segmentation), strict=True):
        counts = {level: count for level, count in counts.items() if level <= unit.level}
        counts[unit.level] = counts.get(unit.level, 0) + 1
        number = tuple(counts.get(level, 1) for level in range(1, unit.level + 1))
        title = given[unit.sentences.start, unit.level] or " · ".join(phrases)
        titles[unit.sentences.start].append((number, unit.level, ": ".join(filter(None, (unit.label, title)))))
    return titles
