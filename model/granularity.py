"""From a user's options to the head that reads an essay and the threshold that it must pass."""

from dataclasses import dataclass

import numpy as np

from model.config import ModelConfig
from model.options import Granularity, Options

SHORT, LONG = 24, 48
"""In sentences. Between these lengths, auto moves from the threshold for short essays to that for long ones."""

ODDS = {"fine": 0.08, "short": 0.12, "long": 1.0, "coarse": 3.0}
"""For a checkpoint that has not learned granularity: its threshold's odds are multiplied by these."""

FULL_SENSITIVITY = 8.0
"""A sensitivity of 1 divides the odds of the threshold by this, and -1 multiplies them."""


@dataclass(frozen=True)
class Scale:
    learned: Granularity | None
    """What the granularity head is asked for. None when the main head reads the essay."""
    threshold: float
    sure: float
    """A boundary that is less probable than this is tentative."""


def scale_for(config: ModelConfig, options: Options, sentence_count: int) -> Scale:
    granularity = options.granularity
    if options.threshold is not None and options.segments is None:
        return Scale(None, options.threshold, 0.5)
    learned, sure = None, 0.5
    medium = config.thresholds[options.decoding]
    if granularity == "medium" or (granularity == "auto" and config.fixed_scale):
        threshold = medium
    elif config.granularity_thresholds:
        learned = granularity
        threshold = _for_length(config.granularity_thresholds, granularity, sentence_count)
        # These were chosen for peak decoding. The paper's rule needs as much more here as it does at medium.
        threshold = shifted(threshold, _odds(medium) / _odds(config.thresholds["peak"]))
    else:
        factor = _for_length(ODDS, granularity, sentence_count)
        threshold, sure = shifted(medium, factor), shifted(sure, factor)
    if options.sensitivity:
        threshold = shifted(threshold, FULL_SENSITIVITY**-options.sensitivity)
    return Scale(learned, threshold, sure)


def shifted(probability: float, factor: float) -> float:
    """The probability whose odds are `factor` times as high."""
    return round(probability * factor / (1 - probability + probability * factor), 4)


def _odds(probability: float) -> float:
    return max(probability, 1e-6) / max(1 - probability, 1e-6)


def _for_length(values: dict[str, float], granularity: Granularity, sentence_count: int) -> float:
    if granularity != "auto":
        return values[granularity]
    return float(np.interp(sentence_count, (SHORT, LONG), (values["short"], values["long"])))
