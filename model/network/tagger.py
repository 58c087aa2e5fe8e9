"""Not in the paper: an MLP on the reader's vectors that scores each gap alone. SegFormer refines its logits."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from segformer.model.network.band import run_numbers
from segformer.model.network.config import ModelConfig

COUNT = 3
"""The tagger says whether a section, a top-level section and a paragraph start at a gap."""


class Tags(NamedTuple):
    meanings: Tensor
    """Each sentence's mean state, standardised and of length 1: (sentences, encoder width)"""
    gaps: Tensor
    """The tagger's hidden state and logits at the gaps before and after each sentence: (sentences, gap width)"""
    logits: Tensor
    """At the gap before each sentence: (sentences, COUNT)"""


class Tagger(nn.Module):
    centre: Tensor
    spread: Tensor

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.gap_width = 2 * (config.tagger_width + COUNT)
        self.register_buffer("centre", torch.zeros(3 * config.encoder_width))
        self.register_buffer("spread", torch.ones(3 * config.encoder_width))
        self.dropout = nn.Dropout(config.dropout)
        self.hidden = nn.Linear(3 * config.encoder_width, config.tagger_width)
        self.out = nn.Linear(config.tagger_width, COUNT)
        nn.init.constant_(self.out.bias, -2.5)  # About one gap in thirteen is a boundary.

    @torch.no_grad()
    def standardise_for(self, vectors: Tensor) -> None:
        """Sets the mean and the spread from a sample. A few of a reader's dimensions are far larger than the rest."""
        features = _gap_features(vectors)
        self.centre.copy_(features.mean(0))
        self.spread.copy_(features.std(0, correction=0) + 0.02)

    def forward(self, vectors: Tensor, lengths: Sequence[int]) -> Tags:
        features = (_gap_features(vectors) - self.centre) / self.spread
        # An essay's first sentence has no gap before it. The roll below moves its zeros to a last sentence.
        has_gap = (run_numbers(lengths, vectors.device).diff(prepend=vectors.new_tensor([-1])) == 0)[:, None]
        hidden = F.gelu(self.hidden(self.dropout(features))) * has_gap
        logits = self.out(hidden) * has_gap
        before = torch.cat([hidden, logits / 4], dim=-1)
        meanings = F.normalize(features.chunk(3, dim=-1)[1])
        return Tags(meanings, torch.cat([before, before.roll(-1, 0)], dim=-1), logits)


def _gap_features(vectors: Tensor) -> Tensor:
    """For the gap before each sentence: its mask's state, and the mean states of the sentences after and before it."""
    means, masks = vectors.chunk(2, dim=-1)
    return torch.cat([masks, means, means.roll(1, 0)], dim=-1)
