"""Not in the paper: the logit of each gap that the boundary classifier starts from, made of a tagger's outputs."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from segformer.model.network import tagger
from segformer.model.network.band import run_numbers
from segformer.model.network.config import ModelConfig
from segformer.model.segmenting.options import Granularity

OUTPUTS: dict[Granularity, int] = {"auto": 0, "medium": 0, "coarse": 1, "fine": 2}
"""The tagger's output that each granularity starts from."""
LENGTHS = (3, 6, 12, 24, 48, 96)
"""A blend is learned for essays of these numbers of sentences, and interpolated between them."""
RANGES = (1, 2, 5, 12)
"""A barrier has several effects on the gaps beside it, which fade out over these numbers of gaps."""


class Priors(NamedTuple):
    """Each row is for the gap before a sentence."""

    logits: Tensor
    """(sentences,)"""
    near_barrier: Tensor | None = None
    """What a barrier adds to the logit of the next gap, for each of the ranges: (sentences, ranges)"""

    def of(self, rows: Tensor) -> "Priors":
        return Priors(self.logits[rows], None if self.near_barrier is None else self.near_barrier[rows])

    def between_barriers(self, rows: Tensor, edges: Tensor, reach: int | None) -> Tensor:
        """The logits of these rows. `edges` says where each segment starts, and then where the last one ends.

        As in attention, a barrier has no effect beyond `reach`.
        """
        if self.near_barrier is None:
            return self.logits[rows]
        ends, ranges = torch.searchsorted(edges, rows, right=True), rows.new_tensor(RANGES).clamp(max=reach or 10**9)
        distances = rows - edges[ends - 1], edges[ends] - rows
        above, below = (F.relu(1 - (each[:, None] - 1) / ranges) for each in distances)
        return self.logits[rows] + (self.near_barrier[rows] * (above + below)).sum(-1)


class Blend(nn.Module):
    """A linear model for each granularity and length of essay, with and without paragraphs.

    In a short essay without breaks, for example, a topic starts where the tagger would start a paragraph, and never
    right after another. These few weights learn that from far fewer essays than the network needs.
    """

    SIZES = (tagger.COUNT, 2, len(RANGES))
    """A weight for each of the tagger's outputs, a bias within and between paragraphs, and the barriers' effects."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        shape = (len(OUTPUTS), 2, len(LENGTHS), sum(self.SIZES))
        self.weight = nn.Parameter(torch.zeros(shape)) if config.blends_outputs else None

    def forward(
        self, logits: Tensor, paragraphs: Tensor, granularities: Sequence[Granularity], lengths: Sequence[int]
    ) -> Priors:
        """`logits` are the tagger's, and the rest is as in a `Batch`."""
        essays, rows = run_numbers(lengths, logits.device), range(len(logits))
        priors = logits[rows, essays.new_tensor([OUTPUTS[each] for each in granularities])[essays]]
        if self.weight is None:
            return Priors(priors)
        places = logits.new_tensor(lengths).clamp(LENGTHS[0], LENGTHS[-1]).log2()
        nearness = F.relu(1 - (places[:, None] - logits.new_tensor(LENGTHS).log2()).abs())
        of_essays = self.weight[[list(OUTPUTS).index(each) for each in granularities]]
        of_sentences = (nearness[:, None, :, None] * of_essays).sum(2)[essays, paragraphs.clamp(max=1)]
        weights, biases, near_barrier = of_sentences.split(self.SIZES, dim=-1)
        # A barrier may only lower a gap. In training, near barriers are a sign of an author who sets many headings.
        # In inference they are the model's own guesses, and each would then bring about the next.
        near_barrier = -F.softplus(near_barrier - 4)
        return Priors(priors + (weights * logits).sum(-1) + biases[rows, paragraphs // 2], near_barrier)
