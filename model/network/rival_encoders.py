"""The two layers that the paper's Table 5 tries in place of the paired one-way blocks."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.utils import rnn

from segformer.model.network.config import ModelConfig


class LstmLayer(nn.Module):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.lstm = nn.LSTM(config.width, config.width // 2, bidirectional=True)
        self.dropout = nn.Dropout(config.dropout)

    def forward(self, x: Tensor, lengths: Sequence[int]) -> Tensor:
        """(sentences, d) to (sentences, d)"""
        return self.dropout(torch.cat([self.lstm(essay)[0] for essay in x.split(list(lengths))]))


class TransformerLayer(nn.Module):
    """Every sentence sees the whole essay, and knows its place from sinusoids."""

    def __init__(self, config: ModelConfig, *, adds_positions: bool) -> None:
        super().__init__()
        self.adds_positions = adds_positions
        self.layer = nn.TransformerEncoderLayer(
            config.width, config.heads, config.feed_forward_width, config.dropout, "gelu", batch_first=True
        )

    def forward(self, x: Tensor, lengths: Sequence[int]) -> Tensor:
        """(sentences, d) to (sentences, d)"""
        padded = rnn.pad_sequence(list(x.split(list(lengths))), batch_first=True)
        places = torch.arange(max(lengths), device=x.device)
        if self.adds_positions:
            angles = places[:, None] / 10_000 ** torch.linspace(0, 1, x.shape[-1] // 2, device=x.device)
            padded = padded + torch.cat([angles.sin(), angles.cos()], dim=-1)
        real = places < torch.tensor(lengths, device=x.device)[:, None]
        return self.layer(padded, src_key_padding_mask=~real)[real]
