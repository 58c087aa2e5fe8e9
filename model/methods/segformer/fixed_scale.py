"""Granularity for checkpoints that do not take the scale as input: shifted thresholds, or a second head.

The paper preset trains checkpoints with thresholds only. We no longer train second heads, but users have stored some.
"""

import math
from collections.abc import Mapping, Sequence

import torch
from torch import Tensor, nn

from segformer.model.methods.segformer.scale import ODDS, Scale, odds, odds_factor, shifted
from segformer.model.network.config import ModelConfig
from segformer.model.network.segformer import Input, SegFormer
from segformer.model.segmenting.options import Granularity, Options

SHORT, LONG = 18, 36
"""In sentences.

Between these lengths, auto interpolates from the thresholds for short essays to that for long ones. From LONG on it
equals medium, and uses the main head.
"""

_ODDS = {**ODDS, "opening": 0.33, "short": 0.125, "long": 1.0}
_SECOND_HEAD_SURE = {"auto": 0.3, "fine": 0.3, "coarse": 0.5}
"""The `Scale.sure` of each granularity, in the order of the second head's embedding rows."""


class SecondHead(SegFormer):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__(config)
        self.input = _SecondInput(config)


class _SecondInput(Input):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__(config)
        self.granularity = nn.Parameter(torch.zeros(len(_SECOND_HEAD_SURE), config.width))
        self.shortness = nn.Parameter(torch.zeros(len(_SECOND_HEAD_SURE), config.width))

    def scale_embedding(self, granularities: Sequence[Granularity], lengths: Sequence[int]) -> Tensor:
        rows = [list(_SECOND_HEAD_SURE).index(granularity) for granularity in granularities]
        shortness = self.shortness.new_tensor([max(0.0, math.log(64 / length)) for length in lengths])[:, None]
        return self.granularity[rows] + shortness * self.shortness[rows]


def fixed_scale_for(config: ModelConfig, options: Options, sentence_count: int) -> Scale:
    """Chooses the scale and threshold. Any granularity but medium in the result selects the second head."""
    if options.threshold is not None and options.segments is None:
        return Scale("medium", options.threshold)
    granularity, medium, factor = options.granularity, config.thresholds[options.decoding], odds_factor(options)
    if granularity == "medium" or (granularity == "auto" and (config.fixed_scale or sentence_count >= LONG)):
        return Scale("medium", shifted(medium, factor))
    if config.granularity_thresholds:
        factor *= odds(medium) / odds(config.thresholds["peak"])
        threshold, opening = _for_length(config.granularity_thresholds, granularity, sentence_count)
        return Scale(granularity, shifted(threshold, factor), _SECOND_HEAD_SURE[granularity], shifted(opening, factor))
    usual, opening = _for_length(_ODDS, granularity, sentence_count)
    sure = shifted(0.5, min(usual, 1.0))
    return Scale("medium", shifted(medium, factor * usual), sure, shifted(medium, factor * opening))


def _for_length(values: Mapping[str, float], granularity: Granularity, sentence_count: int) -> tuple[float, float]:
    """Returns the value for all boundaries, and the value for the first one."""
    if granularity != "auto":
        return values[granularity], 0.0
    share = min(1.0, max(0.0, (sentence_count - SHORT) / (LONG - SHORT)))
    return (
        (1 - share) * values["short"] + share * values["long"],
        (1 - share) * values["opening"] + share * max(values["opening"], values["long"]),
    )
