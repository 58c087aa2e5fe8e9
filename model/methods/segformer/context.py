"""An essay after the contextualization encoder. Barriers do not change that part, so it is computed only once."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import torch
from numpy.typing import NDArray

from segformer.corpus.values.segmentation import Guess, Guesses, Unit
from segformer.model.encoding.vector_cache import Vectors
from segformer.model.methods.segformer.aggregation import Aggregation
from segformer.model.methods.segformer.trace import Attention
from segformer.model.network.config import ModelConfig
from segformer.model.network.cues import cues
from segformer.model.network.segformer import Batch, Context, SegFormer
from segformer.model.segmenting.body import Body, paragraph_marks, shown_paragraphs
from segformer.model.segmenting.options import Granularity

Weights = NDArray[np.float32]
"""One direction's attention by distance, from 0: (sentences, reach)"""

FIRST_PULL, LAST_PULL = 5.5, 1.8
"""The position bias of attention, measured on validation essays.

A segment's first sentence draws as much forward attention as `FIRST_PULL` other sentences, whatever it says. Its last
draws as much backward attention as `LAST_PULL`.
"""


def batch_of(
    config: ModelConfig, vectors: torch.Tensor, essays: Sequence[tuple[Sequence[str], Sequence[int], Granularity]]
) -> Batch:
    """Builds a batch from each essay's sentences, paragraph starts and granularity, in training and inference."""
    lengths = [len(sentences) for sentences, _, _ in essays]
    marks = [mark for sentences, starts, _ in essays for mark in paragraph_marks(starts, len(sentences))]
    shown = [shown_paragraphs(starts, len(sentences)) for sentences, starts, _ in essays]
    granularities = [config.scale_of(asked, len(starts)) for (*_, asked), starts in zip(essays, shown, strict=True)]
    counted = None
    if config.cues:
        meanings = np.split(vectors[:, : config.encoder_width].detach().float().cpu().numpy(), np.cumsum(lengths))
        rows = [
            cues(sentences, own, starts, granularity == "medium" and config.is_long(len(starts)))
            for (sentences, *_), own, starts, granularity in zip(essays, meanings, shown, granularities, strict=False)
        ]
        counted = torch.from_numpy(np.concatenate(rows)).to(vectors.device)
    return Batch(vectors, torch.tensor(marks, device=vectors.device), lengths, granularities, counted)


class EssayContext:
    @torch.inference_mode()
    def __init__(
        self, network: SegFormer, body: Body, vectors: Vectors, paragraphs: bool, granularity: Granularity
    ) -> None:
        self.network = network
        self.body = body
        on_device = torch.from_numpy(vectors).to(next(network.parameters()).device)
        essay = (body.sentences, body.breaks if paragraphs else (), granularity)
        self.context = network.contextualize(batch_of(network.config, on_device, [essay]))
        self._central: dict[range, int] = {}
        self._meanings = _meanings(vectors, network.config) if network.config.reader_layers else None

    def aggregation(self, barriers: Sequence[int]) -> Aggregation:
        return Aggregation(self.network, self.context, self.body.starts(barriers))

    def attention(self, barriers: Sequence[int], window: range, head: int | None) -> Attention:
        """The attention matrices for a window. Computes only the window and the attention range on either side."""
        forward, backward = np.zeros((2, len(window), len(window)), np.float32)
        first, end = self.body.place_of(window.start), self.body.place_of(window.stop)
        if first < end:
            reach = self.network.config.attention_range or len(self.body)
            first, end = max(0, first - reach), min(len(self.body), end + reach)
            edges = [first, *(start for start in self.body.starts(barriers) if first < start < end), end]
            cells = np.array(self.body.numbers[first:end]) - window.start
            both = self._weights([range(*pair) for pair in pairwise(edges)], head)
            for matrix, weights, step in zip((forward, backward), both, (-1, 1), strict=True):
                rows, distances = np.nonzero(weights)
                pairs = np.stack([cells[rows], cells[rows + step * distances]])
                shown = ((pairs >= 0) & (pairs < len(window))).all(0)
                matrix[*pairs[:, shown]] = weights[rows, distances][shown]
        return Attention(forward, backward)

    def central_sentences(self, segments: Sequence[range]) -> list[int]:
        """The sentence of each segment that stands for it best. The results of the last call are cached."""
        known, places = self._central.copy(), self._places(segments)
        if new := [segment for segment in places if segment not in known]:
            for segment, centrality in zip(new, self._centralities([places[each] for each in new]), strict=True):
                known[segment] = self.body.numbers[places[segment][centrality.argmax()]]
        self._central = central = {segment: known.get(segment, segment.start) for segment in segments}
        return list(central.values())

    def topics(self, units: Sequence[Unit]) -> Guesses:
        """What the network's topic classifier says of each unit."""
        places = self._places([unit.sentences for unit in units])
        units = [unit for unit in units if unit.sentences in places]
        runs = [places[unit.sentences] for unit in units]
        found = Aggregation(self.network, self._context_of(runs), _edges(runs)).topics()
        return {
            (unit.sentences.start, unit.level): best_topic(probabilities, self.network.config)
            for unit, probabilities in zip(units, found, strict=True)
        }

    def _centralities(self, runs: Sequence[range]) -> list[NDArray[np.float64]]:
        """The attention that each sentence gets, or its likeness to the segment where attention follows distance."""
        if self._meanings is not None:
            return [(own := self._meanings[run].astype(np.float64)) @ own.sum(0) for run in runs]
        forward, backward = self._weights(runs, None)
        return [_centrality(forward[start:end], backward[start:end]) for start, end in pairwise(_edges(runs))]

    def _places(self, segments: Sequence[range]) -> dict[range, range]:
        """The body's sentences for each segment that has any."""
        places = {each: range(self.body.place_of(each.start), self.body.place_of(each.stop)) for each in segments}
        return {segment: run for segment, run in places.items() if run}

    def _context_of(self, runs: Sequence[range]) -> Context:
        rows = torch.tensor([row for run in runs for row in run])
        return Context(self.context.states[rows], self.context.priors.of(rows))

    @torch.inference_mode()
    def _weights(self, runs: Sequence[range], head: int | None) -> list[Weights]:
        """The forward and backward attention weights for these ranges of the body, concatenated."""
        context, lengths = self._context_of(runs).states, [len(run) for run in runs]
        if (aggregator := self.network.aggregator) is None:
            return [np.ones((len(context), 1), np.float32)] * 2
        both = (block.weights(context, lengths) for block in (aggregator.forward_block, aggregator.backward_block))
        return [(weights.mean(1) if head is None else weights[:, head]).cpu().numpy() for weights in both]


def best_topic(probabilities: NDArray[np.float32], config: ModelConfig) -> Guess:
    return Guess(config.topics[probabilities.argmax()], min(1.0, float(probabilities.max())))


def _edges(runs: Sequence[range]) -> list[int]:
    return np.cumsum([0, *map(len, runs)]).tolist()


def _meanings(vectors: Vectors, config: ModelConfig) -> NDArray[np.float16]:
    """Each sentence's mean state, standardised within the essay and of length 1."""
    means = vectors[:, : config.encoder_width].astype(np.float32)
    scaled = (means - means.mean(0)) / (means.std(0) + 1e-6)
    return (scaled / (np.linalg.norm(scaled, axis=1, keepdims=True) + 1e-6)).astype(np.float16)


def _centrality(forward: Weights, backward: Weights) -> NDArray[np.float64]:
    """The attention that each sentence of a segment receives, divided by what its position alone predicts."""
    got, expected = _received(forward, FIRST_PULL) + _received(backward[::-1], LAST_PULL)[:, ::-1]
    return got / expected


def _received(weights: Weights, edge_pull: float) -> NDArray[np.float64]:
    """The forward attention that each sentence receives, and what its position predicts: (2, sentences)"""
    rows, distances = np.nonzero(np.tri(*weights.shape))
    columns = rows - distances
    pulls = np.where(columns == 0, edge_pull, 1.0)
    expected = pulls / np.bincount(rows, pulls)[rows]
    return np.stack([np.bincount(columns, each) for each in (weights[rows, distances], expected)])
