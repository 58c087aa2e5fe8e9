"""Segments held-out examples at many thresholds, to choose the thresholds and the best training step."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise

import numpy as np
import torch

from segformer.corpus.measures.bootstrap import Floats
from segformer.corpus.measures.metrics import edits_between, score
from segformer.corpus.values.segmentation import Segmentation
from segformer.model.methods.segformer import decoding
from segformer.model.methods.segformer.aggregation import Aggregation
from segformer.model.network.segformer import Context, SegFormer
from segformer.model.segmenting.grouping import in_groups
from segformer.model.segmenting.options import Decoding
from segformer.model.training.examples import Example
from segformer.model.training.learner import Learner
from segformer.model.training.recipe import Recipe
from segformer.model.training.validation_sets import ValidationSet

Sweep = dict[float, list[Segmentation]]
"""For each threshold, a segmentation of each example."""


@dataclass(frozen=True)
class Validation:
    """Scores are averaged with equal weight over thresholds, and for each threshold over corpora."""

    pk: float
    f1: float
    thresholds: dict[str, float]
    """The thresholds that gave these scores, under their names in the config."""
    details: dict[str, dict[str, float]] = field(default_factory=dict)
    """The scores of each validation set."""
    sure: float = 0.5
    """The threshold that leaves the fewest edits: a boundary below it is more often wrong than right."""


def validate(learner: Learner, sets: Sequence[ValidationSet], recipe: Recipe) -> Validation:
    """The scores at the thresholds that cost least in Pk and in edits."""
    candidates = sorted(set(recipe.thresholds))
    learner = learner.with_precomputed_vectors(example for held_out in sets for example in held_out.examples)
    thresholds, details, chosen, edits = {}, {}, [], []
    for name in dict.fromkeys(held_out.threshold for held_out in sets):
        own = [held_out for held_out in sets if held_out.threshold == name]
        sweeps = [sweep(learner, held_out.examples, recipe.thresholds, recipe.decoding) for held_out in own]
        curves = [_curves(held_out.examples, found) for held_out, found in zip(own, sweeps, strict=True)]
        sets_of_corpus = Counter(held_out.corpus for held_out in own)
        mean = np.average(curves, axis=0, weights=[1 / sets_of_corpus[held_out.corpus] for held_out in own])
        best = _lowest(_costs(mean, recipe))
        thresholds[name] = candidates[best]
        chosen.append(mean[best])
        edits.append(mean[:, 2])
        for held_out, curve in zip(own, curves, strict=True):
            scores = dict(zip(("pk", "f1", "edits"), curve[best].round(3).tolist(), strict=True))
            details[f"{held_out.corpus}, {held_out.kind}, {name}"] = scores
    pk, f1, _ = np.mean(chosen, axis=0).tolist()
    return Validation(pk, f1, thresholds, details, candidates[_lowest(np.mean(edits, axis=0))])


def _curves(examples: Sequence[Example], swept: Sweep) -> Floats:
    """Pk, F1 and edits for each true boundary: (thresholds, 3)"""
    references = [example.segmentation for example in examples]
    true = sum(len(reference.boundaries) for reference in references)
    rows = []
    for found in swept.values():
        scores = score(references, found)
        rows.append((scores.pk, scores.f1, sum(map(edits_between, references, found)) / max(1, true)))
    return np.array(rows)


def _costs(curves: Floats, recipe: Recipe) -> Floats:
    return curves[:, 0] + recipe.edit_weight * curves[:, 2]


def mean_costs(examples: Sequence[Example], found: Sweep, recipe: Recipe) -> dict[float, float]:
    """Pk plus the weighted edits, for each threshold. Pk alone favours cutting everywhere when segments are short."""
    return dict(zip(found, _costs(_curves(examples, found), recipe).tolist(), strict=True))


def _lowest(costs: Floats) -> int:
    """The index of the lowest cost after smoothing, since a single dip may be chance. In a tie, the middle one."""
    smoothed = np.convolve(np.pad(costs, 1, "edge"), [0.25, 0.5, 0.25], "valid")
    tied = np.flatnonzero(smoothed == smoothed.min())
    return int(tied[len(tied) // 2])


@torch.inference_mode()
def sweep(learner: Learner, examples: Sequence[Example], thresholds: Sequence[float], rule: Decoding = "peak") -> Sweep:
    """Runs inference at each threshold. The examples are concatenated, with a barrier between each pair."""
    learner.eval()
    found: Sweep = {threshold: [] for threshold in sorted(thresholds)}
    for group in in_groups(examples, 2048):
        edges = list(accumulate(map(len, group), initial=0))
        given = [first + start for first, each in zip(edges, group, strict=False) for start in (0, *each.given)]
        decoded = _decoded(learner.network, learner.contextualize(group), given, list(found), rule)
        for threshold, added in zip(found, decoded, strict=True):
            starts = np.array([*given, *added])
            found[threshold] += [
                Segmentation.of(end - first, (starts[(starts >= first) & (starts < end)] - first).tolist())
                for first, end in pairwise(edges)
            ]
    return found


def _decoded(
    network: SegFormer, context: Context, given: list[int], thresholds: list[float], rule: Decoding
) -> Iterator[list[int]]:
    config = network.config
    if rule == "peak" and config.iterative and config.task == "topics":
        strengths = decoding.strengths(Aggregation(network, context, given), min(thresholds))
        yield from ((np.flatnonzero(strengths > threshold) + 1).tolist() for threshold in thresholds)
        return
    for threshold in thresholds:
        aggregation = Aggregation(network, context, given)
        passes = decoding.passes(aggregation, decoding.rule_for(config, rule, threshold))
        added = [start for _, starts in passes for start in starts]
        dropped = decoding.within_one_class(aggregation) if config.task == "classes" else set()
        yield [start for start in added if start not in dropped]
