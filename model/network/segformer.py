"""SegFormer above the encoder, in the order of Bai et al. (2023), "Our Model SegFormer".

A batch has no padding: its essays lie end to end along the first axis, and `lengths` says where each ends.
Gap `i` lies between sentences `i` and `i + 1`. `d` is the network's width.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from segformer.model.network import cues
from segformer.model.network.band import Band, run_numbers
from segformer.model.network.config import ModelConfig
from segformer.model.network.prior import Blend, Priors
from segformer.model.network.rival_encoders import LstmLayer, TransformerLayer
from segformer.model.network.tagger import Tagger
from segformer.model.segmenting.options import Granularity

SCALES: tuple[Granularity, ...] = ("auto", "fine", "medium", "coarse")
"""The rows of the scale embedding. With auto, the network judges the scale from the essay."""


def cohesion(vectors: Tensor, lengths: Sequence[int], windows: Sequence[int]) -> Tensor:
    """The cosine across the gap before each sentence, then across the gap after it: (sentences, 2 × windows)"""
    count, widest = len(vectors), max(windows)
    essays = run_numbers(lengths, vectors.device)[:, None]
    padded_vectors = F.pad(vectors, (0, 0, widest, widest))
    padded_essays = F.pad(essays, (0, 0, widest, widest), value=-1)

    def neighbours(offset: int) -> Tensor:
        rows = slice(widest + offset, widest + offset + count)
        return padded_vectors[rows] * (padded_essays[rows] == essays)

    above = below = torch.zeros_like(vectors)
    cosines = {}
    for window in range(1, widest + 1):
        above, below = above + neighbours(1 - window), below + neighbours(window)
        if window in windows:
            cosines[window] = (F.normalize(above) * F.normalize(below)).sum(-1)
    after = torch.stack([cosines[window] for window in windows], dim=-1)
    # An essay's last sentence has no gap after it. The roll moves its 0 to the next essay's first sentence.
    return torch.cat([after.roll(1, 0), after], dim=-1)


@dataclass(frozen=True)
class Batch:
    """Several essays, concatenated along the first axis."""

    vectors: Tensor
    """(sentences, vector width)"""
    paragraphs: Tensor
    """(sentences,): 0 where they are unknown, 2 for a paragraph's first sentence and 1 for the others."""
    lengths: Sequence[int]
    granularities: Sequence[Granularity] = ()
    """One for each essay, if the network learns scales."""
    cues: Tensor | None = None
    """(sentences, cues), if the network takes them."""


@dataclass(frozen=True)
class Context:
    """What the network knows of each sentence before any barrier is set."""

    states: Tensor
    """From the contextualization encoder: (sentences, d)"""
    priors: Priors
    """From the tagger. Without one, they are 0."""

    def __len__(self) -> int:
        return len(self.states)


class Input(nn.Module):
    """Not in the paper: adds paragraph position, cohesion and the requested scale to each sentence's vector."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.config = config
        self.projection = nn.Linear(config.encoder_width, config.width)
        self.cohesion = nn.Linear(2 * len(config.cohesion_windows), config.width)
        self.norm = nn.LayerNorm(config.width)
        self.dropout = nn.Dropout(config.dropout)
        self.vector_dropout = nn.Dropout(config.vector_dropout)
        self.paragraph = nn.Embedding(3, config.width)
        self.wording = nn.Linear(3 * config.encoder_width, config.width, bias=False) if config.inner_layer else None
        self.cues = nn.Linear(cues.COUNT, config.width, bias=False) if config.cues else None
        self.scale = nn.Embedding(len(SCALES), config.width) if config.learns_scales else None
        # Initialised to zero, so that adding one of these to a trained head does not change its output.
        for part in (self.paragraph, self.wording, self.cues, self.scale):
            if part:
                nn.init.zeros_(part.weight)

    def forward(self, batch: Batch, gaps: Tensor | None = None) -> Tensor:
        """(sentences, d). `gaps` is what a tagger adds, already of that shape."""
        width, lengths = self.config.encoder_width, batch.lengths
        meanings, essays = batch.vectors[:, :width], run_numbers(lengths, batch.vectors.device)
        x = self.projection(self.vector_dropout(meanings * math.sqrt(width))) + self.paragraph(batch.paragraphs)
        x = x + self.cohesion(4 * cohesion(meanings, lengths, self.config.cohesion_windows))
        if self.wording:
            # Subtract the essay's mean, which reflects the author's style and says nothing about a gap.
            centred = torch.cat([each - each.mean(0) for each in batch.vectors[:, width:].split(list(lengths))])
            wording = F.layer_norm(centred.unflatten(1, (3, width)), [width]).flatten(1)
            x = x + self.wording(self.vector_dropout(wording))
        if gaps is not None:
            x = x + gaps
        if self.cues:
            x = x + self.cues(batch.cues)
        if (scale := self.scale_embedding(batch.granularities, lengths)) is not None:
            x = x + scale[essays]
        return self.dropout(self.norm(x))

    def scale_embedding(self, granularities: Sequence[Granularity], lengths: Sequence[int]) -> Tensor | None:
        """The scale embedding of each essay: (essays, d)"""
        return self.scale.weight[[SCALES.index(each) for each in granularities]] if self.scale else None


class OneWayBlock(nn.Module):
    """A Transformer block in which a sentence sees only those before it, or with `backward` only those after it."""

    def __init__(self, config: ModelConfig, *, backward: bool) -> None:
        super().__init__()
        self.config = config
        self.looks_ahead = backward
        self.qkv = nn.Linear(config.width, 3 * config.width)
        self.attention_out = nn.Linear(config.width, config.width)
        self.attention_norm = nn.LayerNorm(config.width)
        self.feed_in = nn.Linear(config.width, config.feed_forward_width)
        self.feed_out = nn.Linear(config.feed_forward_width, config.width)
        self.feed_norm = nn.LayerNorm(config.width)
        self.halve = nn.Linear(config.width, config.width // 2)
        self.dropout = nn.Dropout(config.dropout)

    def forward(self, x: Tensor, lengths: Sequence[int]) -> Tensor:
        """(sentences, d) to (sentences, d / 2). No attention passes from one run of `lengths` to another."""
        band, query, key, value = self._heads(x, lengths)
        if self.training and x.is_cpu:  # On a CPU, the fused kernel's backward pass is five times slower.
            attended = band.untiled(_attention(band, query, key) @ value)
        else:
            attended = band.untiled(F.scaled_dot_product_attention(query, key, value, band.bias.to(query.dtype)))
        h = self.attention_norm(x + self.dropout(self.attention_out(self._flip_if_backward(attended).flatten(1))))
        return self.halve(self.feed_norm(h + self.dropout(self.feed_out(F.gelu(self.feed_in(h))))))

    def weights(self, x: Tensor, lengths: Sequence[int]) -> Tensor:
        """The attention that each sentence pays at each distance, from 0: (sentences, heads, reach)"""
        band, query, key, _ = self._heads(x, lengths)
        return self._flip_if_backward(band.by_distance(_attention(band, query, key)))

    def _heads(self, x: Tensor, lengths: Sequence[int]) -> tuple[Band, Tensor, Tensor, Tensor]:
        band = Band(lengths[::-1] if self.looks_ahead else lengths, self.config, x.device)
        query, key, value = self.qkv(self._flip_if_backward(x)).chunk(3, dim=-1)
        tiles = band.rows(query), band.columns(key), band.columns(value)
        query, key, value = (each.unflatten(-1, (self.config.heads, -1)).transpose(1, 2) for each in tiles)
        return band, query, key, value

    def _flip_if_backward(self, x: Tensor) -> Tensor:
        """A backward block is a forward block that reads from the end."""
        return x.flip(0) if self.looks_ahead else x


def _attention(band: Band, query: Tensor, key: Tensor) -> Tensor:
    return (query / math.sqrt(query.shape[-1]) @ key.mT + band.bias).softmax(-1)


class PairedLayer(nn.Module):
    """Figure 3: half of a sentence's new vector comes from above it, and half from below."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.forward_block = OneWayBlock(config, backward=False)
        self.backward_block = OneWayBlock(config, backward=True)

    def forward(self, x: Tensor, lengths: Sequence[int]) -> Tensor:
        """(sentences, d) to (sentences, d)"""
        return torch.cat([self.forward_block(x, lengths), self.backward_block(x, lengths)], dim=-1)


class BoundaryClassifier(nn.Module):
    """Equation 3. Unless it is linear, as in the paper, it also sees the product of the two sides."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        linear = config.boundary_classifier == "linear"
        self.hidden = None if linear else nn.Linear(3 * config.width // 2, config.width)
        self.out = nn.Linear(config.width, 2)
        if config.reader_layers:  # An untrained network then outputs its tagger's logits.
            nn.init.zeros_(self.out.weight)
            nn.init.zeros_(self.out.bias)

    def forward(self, before: Tensor, after: Tensor, priors: Tensor) -> Tensor:
        """The aggregated vectors of the sentences around each gap, (gaps, d), to logits (gaps, 2). 1 is a boundary."""
        above, below = before.chunk(2, dim=-1)[0], after.chunk(2, dim=-1)[1]
        if self.hidden is None:
            x = torch.cat([above, below], dim=-1)
        else:
            x = F.gelu(self.hidden(torch.cat([above, below, above * below], dim=-1)))
        return self.out(x) + F.pad(priors[:, None], (1, 0))


class SegFormer(nn.Module):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.config = config
        self.input = Input(config) if config.input_features else None
        self.context = nn.ModuleList(_context_layer(config, depth) for depth in range(config.context_layers))
        self.aggregator = PairedLayer(config) if config.aggregator else None
        self.boundary = BoundaryClassifier(config)
        self.topic = nn.Linear(config.width, len(config.topics)) if config.topics else None
        self.tagger = Tagger(config) if config.reader_layers else None
        self.blend = Blend(config)
        self.gaps = nn.Linear(self.tagger.gap_width, config.width, bias=False) if self.tagger else None

    def contextualize(self, batch: Batch) -> Context:
        """The sentence contextualization encoder, which barriers do not touch."""
        x, priors = self._inputs(batch)
        for layer in self.context:
            x = layer(x, batch.lengths)
        return Context(x, priors)

    def aggregate(self, states: Tensor, segment_lengths: Sequence[int]) -> Tensor:
        """The context aggregator, which sees no further than the barriers between segments: [F; B], (sentences, d)"""
        return states if self.aggregator is None else self.aggregator(states, segment_lengths)

    def forward(self, context: Context, segment_lengths: Sequence[int]) -> tuple[Tensor, Tensor | None]:
        """The logits of boundaries (sentences - 1, 2) and, by Equation 1, of topics (sentences, topics)."""
        aggregated = self.aggregate(context.states, segment_lengths)
        rows = torch.arange(1, len(context), device=aggregated.device)
        edges = rows.new_tensor([0, *segment_lengths]).cumsum(0)
        priors = context.priors.between_barriers(rows, edges, self.config.attention_range)
        boundaries = self.boundary(aggregated[:-1], aggregated[1:], priors)
        return boundaries, None if self.topic is None else self.topic(aggregated)

    def _inputs(self, batch: Batch) -> tuple[Tensor, Priors]:
        """The first layer's input, and the priors."""
        if self.input and self.tagger and self.gaps:
            tags = self.tagger(batch.vectors, batch.lengths)
            x = self.input(replace(batch, vectors=tags.meanings), self.gaps(tags.gaps))
            return x, self.blend(tags.logits, batch.paragraphs, batch.granularities, batch.lengths)
        x = batch.vectors[:, : self.config.encoder_width] if self.input is None else self.input(batch)
        return x, Priors(x.new_zeros(len(x)))


def _context_layer(config: ModelConfig, depth: int) -> nn.Module:
    if config.context_encoder == "lstm":
        return LstmLayer(config)
    if config.context_encoder == "transformer":
        return TransformerLayer(config, adds_positions=depth == 0)
    return PairedLayer(config)
