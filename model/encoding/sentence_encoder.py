"""The sentence encoder: a BERT that reads each sentence alone."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F

from segformer.model.encoding.encoder import Encoder
from segformer.model.encoding.windows import Window

OPENING = 3
"""How many of a sentence's first tokens are pooled into a separate vector."""


class SentenceEncoder(Encoder):
    def loading_options(self, source: Path) -> dict[str, Any]:
        return {"add_pooling_layer": False}

    def batches(self, windows: Sequence[Window]) -> Iterator[dict[Window, Tensor]]:
        """Batches sentences of similar length, to minimise padding."""
        # A GPU is fastest with few calls. On a CPU, small batches fit the cache and leave a short essay less padding.
        tokens_per_batch = 512 if self.transformer.device.type == "cpu" else 49152
        tokens = self.tokens([window.sentences[0] for window in windows])
        waiting = sorted(range(len(tokens)), key=lambda index: -len(tokens[index]))
        while waiting:
            size = max(1, tokens_per_batch // len(tokens[waiting[0]]))
            indices, waiting = waiting[:size], waiting[size:]
            vectors = self._pooled([tokens[index] for index in indices]).split(1)
            yield {windows[index]: vector for index, vector in zip(indices, vectors, strict=True)}

    def _pooled(self, tokens: list[list[int]]) -> Tensor:
        device, longest = self.transformer.device, len(tokens[0])
        padding = [self.tokenizer.pad_token_id]
        ids = torch.tensor([row + padding * (longest - len(row)) for row in tokens]).to(device)
        mask = (torch.arange(longest) < torch.tensor([len(row) for row in tokens])[:, None]).to(device)
        layer = self.config.inner_layer
        output = self.transformer(input_ids=ids, attention_mask=mask, output_hidden_states=layer > 0)
        states = output.last_hidden_state.float()
        meaning = states[:, 0] if self.config.pooling == "cls" else F.normalize((states * mask[..., None]).sum(1))
        if not layer:
            return meaning
        inner = output.hidden_states[: layer + 1][-1].float() * mask[..., None]
        # The first and the last place hold [CLS] and [SEP].
        wording = (inner[:, 1 : 1 + OPENING].sum(1), inner.sum(1), inner[range(len(tokens)), mask.sum(1) - 2])
        return torch.cat([meaning, *map(F.normalize, wording)], dim=-1)
