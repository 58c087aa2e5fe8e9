"""Turns a user's options into the network's scale input and the threshold that a boundary must pass."""

from dataclasses import dataclass

from segformer.model.network.config import ModelConfig, threshold_name
from segformer.model.segmenting.options import Granularity, Options

FULL_SENSITIVITY = 8.0
"""A sensitivity of 1 divides the odds of the threshold by this, and -1 multiplies them."""
PAPER_ODDS = 2.0
"""The paper's rule takes every gap that passes, so it needs about twice the odds of peak decoding."""
ODDS = {"fine": 0.1, "coarse": 10.0}
"""For a granularity that was not learned, the odds of the usual threshold are multiplied by these."""


@dataclass(frozen=True)
class Scale:
    granularity: Granularity
    threshold: float
    sure: float = 0.5
    """A boundary that is less probable than this is tentative."""
    opening: float = 0.0
    """The threshold for the first boundary."""


def scale_for(config: ModelConfig, options: Options, paragraph_count: int) -> Scale:
    """For a network that learns scales. `paragraph_count` is 0 when the paragraphs are not shown."""
    granularity = config.scale_of(options.granularity, paragraph_count)
    if options.threshold is not None:
        return Scale(granularity, options.threshold, config.sure)
    usual = config.scale_thresholds[threshold_name(granularity, paragraph_count > 0)]
    factor = odds_factor(options) * (PAPER_ODDS if options.decoding == "paper" else 1)
    return Scale(granularity, shifted(usual, factor), config.sure)


def odds_factor(options: Options) -> float:
    """What the sensitivity multiplies a threshold's odds by."""
    return FULL_SENSITIVITY**-options.sensitivity


def shifted(probability: float, factor: float) -> float:
    """The probability whose odds are `factor` times as high."""
    return round(probability * factor / (1 - probability + probability * factor), 4)


def odds(probability: float) -> float:
    return max(probability, 1e-6) / max(1 - probability, 1e-6)
