"""Runs a ModernBERT that transformers has loaded, on one text. On a CPU this takes about half of transformers' time.

In two layers of three, a token sees only its neighbours. transformers scores all pairs of tokens there and masks most
of them. Here the tokens are cut into tiles, and a tile is scored only against itself and the tiles on either side.
"""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F

MASK_BIAS = -1e4
"""Added to the attention score of a token that must not be seen."""


def states(model: Any, ids: list[int]) -> Tensor:
    """What transformers calls the last hidden state: (tokens, encoder width)"""
    device, tile, heads = model.device, model.config.sliding_window, model.config.num_attention_heads
    x = model.embeddings(torch.tensor(ids + ids[-1:] * (-len(ids) % tile), device=device))
    places = torch.arange(len(x), device=device)
    rows = places.view(-1, tile, 1)
    columns = rows[:, :1] + torch.arange(-tile, 2 * tile, device=device)
    is_near = ((rows - columns).abs() <= tile) & (columns >= 0) & (columns < len(ids))
    biases = {"full_attention": (places >= len(ids))[None, None] * MASK_BIAS, "sliding_attention": ~is_near * MASK_BIAS}
    rotations = {kind: _rotation(*model.rotary_emb(x, places[None], kind)) for kind in set(model.config.layer_types)}
    for layer, kind in zip(model.layers, model.config.layer_types, strict=True):
        qkv = layer.attn.Wqkv(layer.attn_norm(x)).unflatten(1, (3, heads, -1)).permute(2, 1, 0, 3)
        cos, sin, bias = (each.to(qkv.dtype) for each in (*rotations[kind], biases[kind]))
        # One head at a time fits a CPU's cache.
        attended = [_attention(some, cos, sin, bias) for some in qkv.split(1 if x.is_cpu else heads)]
        x = x + layer.attn.Wo(torch.cat(attended, dim=1).flatten(1))
        x = x + layer.mlp(layer.mlp_norm(x))
    return model.final_norm(x[: len(ids)]).float()


def _rotation(cos: Tensor, sin: Tensor) -> tuple[Tensor, Tensor]:
    """The rotary position embedding, with the sign that `_attention` needs: two of (tokens, head width)"""
    first, second = sin[0].chunk(2, dim=-1)
    return cos[0], torch.cat([-first, second], dim=-1)


def _attention(qkv: Tensor, cos: Tensor, sin: Tensor, bias: Tensor) -> Tensor:
    """(heads, 3, tokens, head width) to (tokens, heads, head width). `bias` is (tiles, tokens, tokens seen)."""
    width, tiles = qkv.shape[-1], len(bias)
    query, key = torch.addcmul(qkv[:, :2] * cos, qkv[:, :2].roll(width // 2, -1), sin).unbind(1)
    query, value = query.unflatten(1, (tiles, -1)), qkv[:, 2]
    key, value = (_seen_by_each_tile(each, query.shape[2], bias.shape[2]) for each in (key, value))
    # In these cases the fused kernel is far slower.
    if qkv.is_cpu and (qkv.dtype == torch.bfloat16 or qkv.requires_grad):
        attended = (query * width**-0.5 @ key.mT).add_(bias).softmax(-1) @ value
    else:
        attended = F.scaled_dot_product_attention(query, key, value, bias[None])
    return attended.flatten(1, 2).transpose(0, 1)


def _seen_by_each_tile(x: Tensor, tile: int, seen: int) -> Tensor:
    """(heads, tokens, width) to (heads, tiles, seen, width). Where all tokens see each other, they are one tile."""
    margin = (seen - tile) // 2
    return F.pad(x, (0, 0, margin, margin)).unfold(1, seen, tile).mT
