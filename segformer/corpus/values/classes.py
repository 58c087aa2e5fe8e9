"""Segmentation by class, as in the advertisement task: a boundary stands only where the label changes."""

from itertools import groupby

from segformer.corpus.errors import InputError
from segformer.corpus.values.segmentation import LEVELS, Segmentation


def by_class(segmentation: Segmentation) -> Segmentation:
    """Joins neighbouring segments that have the same label, whatever their topics and levels."""
    segmentation = segmentation.at(LEVELS[-1])
    for segment in segmentation.segments:
        if segment.label is None:
            raise InputError(
                f"Segmenting by class needs a label on every segment, but the one at sentence {segment.start} has none."
            )
    runs = groupby(segmentation.segments, lambda segment: segment.label)
    return Segmentation(segmentation.sentence_count, tuple(next(run) for _, run in runs))
