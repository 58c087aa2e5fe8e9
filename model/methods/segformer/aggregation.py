"""The aggregator and the classifiers during inference, as barriers are added."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
import torch
from numpy.typing import NDArray

from segformer.model.network.segformer import Context, SegFormer


class Aggregation:
    """Holds the boundary probability of each gap, given the barriers so far. Barriers are segment starts."""

    @torch.inference_mode()
    def __init__(self, network: SegFormer, context: Context, barriers: Iterable[int] = ()) -> None:
        self._network = network
        self._states, self._priors = context.states, context.priors
        self.edges = np.array(sorted({0, *barriers, len(context)}))
        """Where each segment starts, and then where the last one ends."""
        self._aggregated = network.aggregate(context.states, np.diff(self.edges).tolist()).clone()
        self.probabilities = self._classified(np.arange(len(context) - 1))
        """One per gap. The value at a barrier is meaningless."""

    @torch.inference_mode()
    def add(self, barriers: Sequence[int]) -> None:
        """Adds barriers, and recomputes only the sentences within their attention range."""
        self.edges = np.union1d(self.edges, barriers)
        reach = self._network.config.attention_range or len(self._states)
        places = np.searchsorted(self.edges, barriers)
        starts = self.edges[places]
        below, below_lengths = _runs(starts, np.minimum(self.edges[places + 1], starts + reach))
        above, above_lengths = _runs(np.maximum(self.edges[places - 1], starts - reach), starts)
        if (aggregator := self._network.aggregator) is not None:
            half = self._states.shape[1] // 2
            self._aggregated[below, :half] = aggregator.forward_block(self._states[below], below_lengths)
            self._aggregated[above, half:] = aggregator.backward_block(self._states[above], above_lengths)
        gaps = np.unique(np.concatenate([below[below < len(self.probabilities)], above[above > 0] - 1, starts - 1]))
        self.probabilities = self.probabilities.copy()
        self.probabilities[gaps] = self._classified(gaps)

    @torch.inference_mode()
    def topics(self) -> NDArray[np.float32]:
        """The mean probability of each topic over each segment: (segments, topics)"""
        if self._network.topic is None:
            return np.zeros((len(self.edges) - 1, 0), np.float32)
        by_sentence = self._network.topic(self._aggregated).float().softmax(-1).cpu().numpy()
        return np.array([by_sentence[start:end].mean(0) for start, end in pairwise(self.edges)])

    def _classified(self, gaps: NDArray[np.int_]) -> NDArray[np.float32]:
        rows, edges = (torch.from_numpy(each).to(self._states.device) for each in (gaps + 1, self.edges))
        priors = self._priors.between_barriers(rows, edges, self._network.config.attention_range)
        logits = self._network.boundary(self._aggregated[gaps], self._aggregated[gaps + 1], priors)
        return logits.float().softmax(-1)[:, 1].cpu().numpy()


def _runs(starts: NDArray[np.int_], ends: NDArray[np.int_]) -> tuple[NDArray[np.int_], list[int]]:
    sentences = np.concatenate([np.arange(start, end) for start, end in zip(starts, ends, strict=True)])
    return sentences, (ends - starts).tolist()
