"""Measures how much seeing a proposal biases annotators, by comparing assisted with blind assignments."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from segformer.corpus.measures.bootstrap import FEWEST_ESSAYS, Estimate, Floats, bootstrap, ratio


class Response(NamedTuple):
    """Compares a finished annotation with the proposal that its annotator saw, or that was hidden from them."""

    proposed: int
    kept: int
    """How many of the proposed boundaries the annotation has too."""
    blind: bool


@dataclass(frozen=True, kw_only=True)
class Sway:
    """`blind` and `assisted` are the shares of the proposed boundaries that people ended up with."""

    blind: Estimate
    assisted: Estimate
    difference: Estimate
    blind_annotations: int
    assisted_annotations: int
    blind_essays: int
    """Like `assisted_essays`, this counts only essays with a proposed boundary. The others show no bias."""
    assisted_essays: int

    @property
    def has_enough_essays(self) -> bool:
        """Whether there are enough essays for confidence intervals."""
        return min(self.blind_essays, self.assisted_essays) >= FEWEST_ESSAYS


def sway(essays: Iterable[Sequence[Response]]) -> Sway | None:
    """Takes each essay's responses. None unless boundaries were proposed both for blind and for assisted work."""
    rows = []
    for responses in filter(None, essays):
        assisted, blind = [0, 0, 0], [0, 0, 0]
        for response in responses:
            counts = blind if response.blind else assisted
            counts[0] += 1
            counts[1] += response.proposed
            counts[2] += response.kept
        rows.append(assisted + blind)
    if not rows or (estimates := bootstrap(rows, _figures))["difference"].value is None:
        return None
    totals, with_any = np.sum(rows, axis=0), np.count_nonzero(rows, axis=0)
    found = Sway(
        **estimates,
        assisted_annotations=int(totals[0]),
        blind_annotations=int(totals[3]),
        assisted_essays=int(with_any[1]),
        blind_essays=int(with_any[4]),
    )
    if found.has_enough_essays:
        return found
    # Drop the intervals: with very few essays the resamples barely vary, so they would be too narrow.
    of_blind, of_assisted, difference = (
        Estimate(each.value) for each in (found.blind, found.assisted, found.difference)
    )
    return replace(found, blind=of_blind, assisted=of_assisted, difference=difference)


def _figures(totals: Floats) -> dict[str, Floats]:
    assisted, blind = (ratio(kept, proposed) for _, proposed, kept in np.split(totals, 2))
    return {"blind": blind, "assisted": assisted, "difference": assisted - blind}
