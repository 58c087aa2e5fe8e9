"""The proposal that needs no method: a boundary wherever the author began a paragraph."""

from segformer.corpus.values.essay import Essay
from segformer.corpus.values.proposal import PARAGRAPHS, Proposal
from segformer.corpus.values.segmentation import Segmentation
from segformer.model.segmenting.body import Body


def paragraph_proposal(essay: Essay, levels: int = 1) -> Proposal:
    """A heading keeps its level, and other paragraph starts get the finest level."""
    body = Body(essay)
    found = dict.fromkeys(map(body.boundary, body.breaks[1:]), levels)
    found |= {start: min(level, levels) for start, level in body.heading_levels.items()}
    return Proposal(segmentation=Segmentation.nested(len(essay), found), method=PARAGRAPHS, settings={"levels": levels})
