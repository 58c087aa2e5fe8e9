"""A record of SegFormer's inference, for display. Sentence numbers are the essay's own, headings included."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from segformer.corpus.values.proposal import Proposal


@dataclass(frozen=True)
class Pass:
    """One run of the aggregator and the classifier."""

    barriers: tuple[int, ...]
    probabilities: tuple[float | None, ...]
    """One per gap: None at a barrier, and 0 after a heading."""
    added: tuple[int, ...]
    level: int = 1
    """The level of the boundaries that this pass looks for."""
    threshold: float | None = None
    """None when a number of segments was asked for."""


@dataclass(frozen=True)
class Trace:
    proposal: Proposal
    passes: tuple[Pass, ...]
    """The passes of each level in turn. Only the last one adds nothing."""


@dataclass(frozen=True, eq=False)
class Attention:
    """The aggregator's weights within a window of sentences: a row attends to the columns."""

    forward: NDArray[np.float32]
    backward: NDArray[np.float32]
