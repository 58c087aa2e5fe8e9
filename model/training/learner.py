"""Combines the encoder and the network into one module that computes the joint loss of Equation 5."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from segformer.model.encoding.windows import Window, windows_of
from segformer.model.methods.segformer.context import batch_of
from segformer.model.network.config import ModelConfig
from segformer.model.network.segformer import Context, SegFormer
from segformer.model.training.examples import Example
from segformer.model.training.recipe import Recipe
from segformer.model.training.sampler import Sample


def windows_in(config: ModelConfig, examples: Iterable[Example]) -> list[Window]:
    return [window for example in examples for window in windows_of(config, example.sentences, example.breaks)]


class VectorTable(nn.Module):
    """Replaces a frozen encoder with a lookup table of the precomputed vectors of all windows."""

    table: Tensor

    def __init__(self, encode: Callable[[Sequence[Window]], Tensor], windows: Iterable[Window]) -> None:
        super().__init__()
        distinct = list(dict.fromkeys(windows))
        edges = pairwise(accumulate(map(len, distinct), initial=0))
        self._rows = {window: range(*own) for window, own in zip(distinct, edges, strict=True)}
        self.register_buffer("table", encode(distinct), persistent=False)

    def forward(self, windows: Sequence[Window]) -> Tensor:
        """(sentences, vector width)"""
        rows = torch.tensor([row for window in windows for row in self._rows[window]], device=self.table.device)
        return F.embedding(rows, self.table)


@dataclass(frozen=True)
class Totals:
    """Counts over a whole batch, used to normalise losses so that its micro-batches add up correctly."""

    essays: int
    gaps: int
    labelled: int


class Learner(nn.Module):
    """`encoder` is a `VectorTable`, or an `Encoder` whose parameters that require gradients are trained.

    A `teacher` is frozen. It sees the same samples, and its probabilities are mixed into the labels (distillation).
    """

    def __init__(self, encoder: nn.Module, network: SegFormer, teacher: "Learner | None" = None) -> None:
        super().__init__()
        self.teacher = teacher
        self.encoder = encoder
        self.network = network
        self._topic_numbers = {topic: number for number, topic in enumerate(network.config.topics)}

    @torch.inference_mode()
    def with_precomputed_vectors(self, examples: Iterable[Example]) -> "Learner":
        """A learner with these examples' vectors precomputed by the current encoder, for repeated inference."""
        if isinstance(self.encoder, VectorTable):
            return self
        return Learner(VectorTable(self.eval().encoder, windows_in(self.network.config, examples)), self.network)

    def contextualize(self, examples: Sequence[Example]) -> Context:
        """The context of the examples, concatenated."""
        vectors = self.encoder(windows_in(self.network.config, examples))
        essays = [(example.sentences, example.breaks, example.granularity) for example in examples]
        return self.network.contextualize(batch_of(self.network.config, vectors, essays))

    def totals(self, samples: Sequence[Sample]) -> Totals:
        return Totals(len(samples), sum(map(_open_gaps, samples)), sum(map(self._labelled, samples)))

    def forward(self, samples: Sequence[Sample], totals: Totals, recipe: Recipe) -> Tensor:
        """These samples' share of the batch's loss."""
        boundaries, topics = self._logits(samples)
        rows = [row for sample in samples for row in self._targets(sample, totals, recipe)]
        is_start, gap_weights, topic, topic_weights = torch.tensor(rows, device=boundaries.device).T
        labels = F.one_hot(is_start[1:].long(), 2).float()
        scales = (each.example.scale(self.network.config) for each in samples)
        shares = [recipe.teacher_weight * (scale in recipe.teacher_scales) for scale in scales]
        if self.teacher and any(shares):
            of_gaps = labels.new_tensor(
                [share for share, each in zip(shares, samples, strict=True) for _ in range(len(each))]
            )
            with torch.no_grad():
                labels = labels.lerp(self.teacher.eval()._logits(samples)[0].float().softmax(-1), of_gaps[1:, None])
        loss = (F.cross_entropy(boundaries.float(), labels, reduction="none") * gap_weights[1:]).sum()
        if topics is None:
            return loss
        topic_loss = (F.cross_entropy(topics.float(), topic.long(), reduction="none") * topic_weights).sum()
        return loss + recipe.topic_weight * topic_loss

    def _logits(self, samples: Sequence[Sample]) -> tuple[Tensor, Tensor | None]:
        lengths = [end - start for each in samples for start, end in pairwise((0, *each.barriers, len(each)))]
        return self.network(self.contextualize([each.example for each in samples]), lengths)

    def _targets(self, sample: Sample, totals: Totals, recipe: Recipe) -> list[tuple[int, float, int, float]]:
        """For each sentence: whether a segment starts there, that gap's weight, the topic, and its weight."""
        by_essay = recipe.loss_by_essay
        gap_weight = 1 / max(1, _open_gaps(sample) * totals.essays if by_essay else totals.gaps)
        label_weight = 1 / max(1, self._labelled(sample) * totals.essays if by_essay else totals.labelled)
        boundary_weight = gap_weight / sample.mask_ratio if recipe.reweighs_boundaries else gap_weight
        rows = []
        for start, section in zip(sample.example.starts, sample.example.sections, strict=True):
            number = self._topic_numbers.get(section.label or "")
            topic = (0, 0.0) if number is None else (number, label_weight)
            rows.append((1, boundary_weight if start and start not in sample.barriers else 0.0, *topic))
            rows += [(0, gap_weight, *topic)] * (len(section.sentences) - 1)
        return rows

    def _labelled(self, sample: Sample) -> int:
        return sum(len(each.sentences) for each in sample.example.sections if each.label in self._topic_numbers)


def _open_gaps(sample: Sample) -> int:
    return len(sample) - 1 - len(sample.barriers)
