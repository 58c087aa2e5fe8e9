"""What each segment is about: its central sentence and its key phrases."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from segformer.corpus.values.essay import Essay
from segformer.corpus.values.segmentation import Segmentation
from segformer.model.describing.phrases.key_phrases import key_phrases
from segformer.model.segmenting.options import Options

if TYPE_CHECKING:
    from segformer.model.methods.segformer.segmenter import SegFormerSegmenter


@dataclass(frozen=True, kw_only=True)
class SegmentSummary:
    central_sentence: int
    key_phrases: tuple[str, ...]


def describe(
    segmenter: "SegFormerSegmenter", essay: Essay, segmentation: Segmentation, options: Options
) -> tuple[SegmentSummary, ...]:
    sentences = segmenter.central_sentences(essay, segmentation, options)
    return tuple(
        SegmentSummary(central_sentence=central, key_phrases=phrases)
        for central, phrases in zip(sentences, key_phrases(essay, segmentation), strict=True)
    )
