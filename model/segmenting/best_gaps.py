"""Ranks the gaps that came closest to being boundaries."""

from segformer.corpus.values.essay import Essay
from segformer.corpus.values.proposal import Proposal
from segformer.model.segmenting.body import Body


def best_gaps(essay: Essay, proposal: Proposal) -> list[int]:
    """The gaps that are not boundaries, most probable first. Gaps between a heading and its text are left out."""
    body, taken = Body(essay), set(proposal.segmentation.boundaries)
    gaps = (gap for gap in map(body.boundary, range(1, len(body))) if gap not in taken)
    scored = {gap: probability for gap in gaps if (probability := proposal.probability_of(gap)) is not None}
    return sorted(scored, key=lambda gap: -scored[gap])
