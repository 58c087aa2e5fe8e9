"""Baseline segmentations, which ignore the essay's content."""

from collections.abc import Sequence

from segformer.corpus.measures.scored import without_excluded
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.segmentation import Segmentation

NO_BOUNDARY = "no boundary"
EVERY_PARAGRAPH = "every paragraph"


def no_boundary(essay: Essay) -> Segmentation:
    return Segmentation.of(len(essay))


def every_paragraph(essay: Essay) -> Segmentation:
    """An essay whose paragraphs are unknown counts as one paragraph. A heading stays with the text below it."""
    below_headings = {heading + 1 for heading in essay.headings}
    return Segmentation.of(len(essay), set(essay.paragraph_starts or ()) - below_headings)


def baselines(essays: Sequence[Essay]) -> dict[str, list[Segmentation]]:
    """Each baseline's segmentations as they are scored. "Every paragraph" is left out when no essay has two."""
    scored = [without_excluded(essay) if essay.excluded else essay for essay in essays]
    found = {NO_BOUNDARY: [no_boundary(essay) for essay in scored]}
    by_paragraph = [every_paragraph(essay) for essay in scored]
    if any(segmentation.boundaries for segmentation in by_paragraph):
        found[EVERY_PARAGRAPH] = by_paragraph
    return found
