"""The encoder and the network as one module that turns lessons into the joint loss of Equation 5."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from segformer.model.methods.segformer.context import batch_of
from segformer.model.network.segformer import SegFormer
from segformer.model.training.examples import Example
from segformer.model.training.recipe import Recipe
from segformer.model.training.sampler import Lesson


class VectorTable(nn.Module):
    """Stands in for an encoder: holds the vector of every sentence of the examples."""

    table: Tensor

    def __init__(self, encode: Callable[[Sequence[str]], Tensor], examples: Iterable[Example]) -> None:
        super().__init__()
        sentences = list(dict.fromkeys(sentence for example in examples for sentence in example.sentences))
        self._rows = {sentence: row for row, sentence in enumerate(sentences)}
        self.register_buffer("table", encode(sentences), persistent=False)

    def forward(self, sentences: Sequence[str]) -> Tensor:
        """(sentences, vector width)"""
        rows = torch.tensor([self._rows[sentence] for sentence in sentences], device=self.table.device)
        return F.embedding(rows, self.table)


@dataclass(frozen=True)
class Totals:
    """Of a whole batch, so that the losses of its parts add up to the batch's."""

    essays: int
    gaps: int
    labelled: int


class Learner(nn.Module):
    """`encoder` is a `VectorTable`, or a `SentenceEncoder` whose parameters that require gradients are trained."""

    def __init__(self, encoder: nn.Module, network: SegFormer) -> None:
        super().__init__()
        self.encoder = encoder
        self.network = network
        self._topic_numbers = {topic: number for number, topic in enumerate(network.config.topics)}

    @torch.inference_mode()
    def having_read(self, examples: Iterable[Example]) -> "Learner":
        """For inference on these examples, however often, with the encoder as it is now."""
        if isinstance(self.encoder, VectorTable):
            return self
        return Learner(VectorTable(self.eval().encoder, examples), self.network)

    def contextualize(self, examples: Sequence[Example]) -> Tensor:
        """The examples end to end: (sentences, d)"""
        vectors = self.encoder([sentence for example in examples for sentence in example.sentences])
        essays = [(example.sentences, example.breaks, example.granularity) for example in examples]
        return self.network.contextualize(batch_of(self.network.config, vectors, essays))

    def totals(self, lessons: Sequence[Lesson]) -> Totals:
        return Totals(len(lessons), sum(map(_open_gaps, lessons)), sum(map(self._labelled, lessons)))

    def forward(self, lessons: Sequence[Lesson], totals: Totals, recipe: Recipe) -> Tensor:
        """These lessons' share of the batch's loss."""
        segment_lengths: list[int] = []
        rows: list[tuple[int, float, int, float]] = []
        for lesson in lessons:
            segment_lengths += [end - start for start, end in pairwise((0, *lesson.barriers, len(lesson)))]
            rows += self._targets(lesson, totals, recipe)
        boundaries, topics = self.network(self.contextualize([each.example for each in lessons]), segment_lengths)
        is_start, gap_weights, topic, topic_weights = torch.tensor(rows, device=boundaries.device).T
        loss = (F.cross_entropy(boundaries.float(), is_start[1:].long(), reduction="none") * gap_weights[1:]).sum()
        if topics is None:
            return loss
        topic_loss = (F.cross_entropy(topics.float(), topic.long(), reduction="none") * topic_weights).sum()
        return loss + recipe.topic_weight * topic_loss

    def _targets(self, lesson: Lesson, totals: Totals, recipe: Recipe) -> list[tuple[int, float, int, float]]:
        """For each sentence: whether a segment starts there, that gap's weight, the topic, and its weight."""
        by_essay = recipe.loss_by_essay
        gap_weight = 1 / max(1, _open_gaps(lesson) * totals.essays if by_essay else totals.gaps)
        label_weight = 1 / max(1, self._labelled(lesson) * totals.essays if by_essay else totals.labelled)
        boundary_weight = gap_weight / lesson.mask_ratio if recipe.reweighs_boundaries else gap_weight
        rows = []
        for start, section in zip(lesson.example.starts, lesson.example.sections, strict=True):
            number = self._topic_numbers.get(section.label or "")
            topic = (0, 0.0) if number is None else (number, label_weight)
            rows.append((1, boundary_weight if start and start not in lesson.barriers else 0.0, *topic))
            rows += [(0, gap_weight, *topic)] * (len(section.sentences) - 1)
        return rows

    def _labelled(self, lesson: Lesson) -> int:
        return sum(len(each.sentences) for each in lesson.example.sections if each.label in self._topic_numbers)


def _open_gaps(lesson: Lesson) -> int:
    return len(lesson) - 1 - len(lesson.barriers)
