"""A banded attention mask, whose size grows linearly with the number of sentences."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional as F

from segformer.model.network.config import ModelConfig


def run_numbers(lengths: Sequence[int], device: torch.device) -> Tensor:
    """The index of each sentence's run, for concatenated runs of these lengths: (sentences,)"""
    return torch.repeat_interleave(torch.tensor(lengths)).to(device)


class Band:
    """The mask of forward attention over runs of sentences (essays or segments) that lie end to end.

    A sentence sees itself and the `reach - 1` before it, within its own run. So the sentences are cut into tiles of
    `reach` rows, and a tile needs only the columns of the tile before it and its own.
    """

    def __init__(self, lengths: Sequence[int], config: ModelConfig, device: torch.device) -> None:
        if not lengths or min(lengths) < 1:
            raise ValueError(f"Expected runs of at least one sentence, but got lengths {list(lengths)}.")
        self.sentences = sum(lengths)
        self.reach = min(max(lengths), config.attention_range or self.sentences)

        runs = run_numbers(lengths, device)[:, None] + 1  # The padding is run 0.
        places = torch.arange(2 * self.reach, device=device)
        distance = places[self.reach :, None] - places
        visible = (self.rows(runs) == self.columns(runs).mT) & (distance >= 0) & (distance < self.reach)

        heads = torch.arange(1, config.heads + 1, device=device)
        slopes = 2 ** (-8 * heads / config.heads) if config.distance_bias else torch.zeros(1, device=device)
        self.bias = torch.where(visible[:, None], -slopes[:, None, None] * distance, -math.inf)
        """What is added to the scores: (tiles, heads, reach, 2 reach)"""

    def rows(self, x: Tensor) -> Tensor:
        """(sentences, width) to (tiles, reach, width)"""
        return F.pad(x, (0, 0, 0, -self.sentences % self.reach)).unflatten(0, (-1, self.reach))

    def columns(self, x: Tensor) -> Tensor:
        """(sentences, width) to (tiles, 2 reach, width)"""
        tiles = F.pad(self.rows(x), (0, 0, 0, 0, 1, 0))
        return torch.cat([tiles[:-1], tiles[1:]], dim=1)

    def untiled(self, x: Tensor) -> Tensor:
        """(tiles, heads, reach, any) to (sentences, heads, any)"""
        return x.transpose(1, 2).flatten(0, 1)[: self.sentences]

    def by_distance(self, weights: Tensor) -> Tensor:
        """(tiles, heads, reach, 2 reach) to (sentences, heads, reach), where the last index is the distance."""
        places = torch.arange(self.reach, device=weights.device)
        columns = places[:, None] + self.reach - places
        return self.untiled(weights.gather(-1, columns.expand(*weights.shape[:2], -1, -1)))
