"""Splits segments that are too long. It goes by the order of the gaps' probabilities, so it suits every method."""

import math
from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise

from segformer.corpus.values.essay import Essay
from segformer.corpus.values.proposal import Proposal
from segformer.corpus.values.segmentation import LEVELS, Segment, Segmentation
from segformer.model.segmenting.body import Body


def with_max_sentences(essay: Essay, proposal: Proposal, most: int) -> Proposal:
    """Every boundary stays. The new ones are of the finest level, and tentative: the method did not make them."""
    # A gap outside the running text, such as the one after a heading, is the last resort.
    body, scores = Body(essay), dict.fromkeys(range(len(essay)), -math.inf)
    scores |= {gap: proposal.probability_of(gap) or 0.0 for gap in map(body.boundary, range(1, len(body)))}
    segments, added, finest = [], [], proposal.settings.get("levels", 1)
    whole = proposal.segmentation
    for segment, flat, sentences in zip(whole.segments, whole.at(LEVELS[-1]).segments, whole.ranges, strict=True):
        cuts = _needed(sentences, _cuts(sentences, scores, most), scores, most)
        segments += [segment, *(Segment(cut, label=flat.label, level=finest) for cut in cuts)]
        added += cuts
    return replace(
        proposal,
        segmentation=Segmentation(len(essay), tuple(segments)),
        settings={**proposal.settings, "max_sentences": most},
        tentative=tuple(sorted((*proposal.tentative, *added))),
    )


def _cuts(sentences: range, scores: Mapping[int, float], most: int) -> list[int]:
    """Cuts at the best gap until no piece is too long. In a tie, the gap nearest to the middle wins."""
    cuts, pieces = [], [sentences]
    while pieces:
        piece = pieces.pop()
        if len(piece) > most:
            *_, cut = max((scores[gap], -abs(2 * gap - piece.start - piece.stop), gap) for gap in piece[1:])
            cuts.append(cut)
            pieces += [range(piece.start, cut), range(cut, piece.stop)]
    return sorted(cuts)


def _needed(sentences: range, cuts: list[int], scores: Mapping[int, float], most: int) -> list[int]:
    """Removes unneeded cuts, weakest first. Adjacent high scores would otherwise create tiny segments."""
    after = dict(pairwise([sentences.start, *cuts, sentences.stop]))
    before = {stop: start for start, stop in after.items()}
    for cut in sorted(cuts, key=scores.__getitem__):
        if after[cut] - before[cut] <= most:
            start, stop = before.pop(cut), after.pop(cut)
            after[start], before[stop] = stop, start
    return [cut for cut in cuts if cut in after]
