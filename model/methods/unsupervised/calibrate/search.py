"""Tries each method's windows and thresholds on validation essays, and keeps those with the lowest Pk."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random
from statistics import fmean

import numpy as np
import torch

from segformer.corpus.measures.metrics import score, window_errors
from segformer.corpus.values.segmentation import Segmentation
from segformer.model.methods.registry import default_model, propose_for_all, segformer_for
from segformer.model.methods.unsupervised.calibrate.joined_texts import passages, whole_texts
from segformer.model.methods.unsupervised.calibration import Calibration, Choice, Kind, Setting
from segformer.model.methods.unsupervised.curve import Curve
from segformer.model.methods.unsupervised.kinds import SHORTEST, cohesion_profile
from segformer.model.methods.unsupervised.segmenter import ON_VECTORS, UnsupervisedSegmenter
from segformer.model.methods.unsupervised.words import stems_of
from segformer.model.segmenting.body import Body
from segformer.model.segmenting.options import Options
from segformer.model.training import shapes
from segformer.model.training.assembly import new_learner
from segformer.model.training.examples import Example
from segformer.model.training.recipe import Recipe
from segformer.model.training.validation import validate
from segformer.model.training.validation_sets import ValidationSet

MOST_PASSAGES = 15
"""In one joined text. Each comes from another essay, so a corpus needs at least as many essays."""
WINDOWS = {
    "transeg": (2, 4, 6, 10),
    "transeg-angular": (2, 4, 6, 10),
    "c99": (5,),
    "c99-lsa": (5,),
    "texttiling": (2, 4, 6, 10),
}
"""The windows to try. C99 keeps the size of mask that its author chose."""
KINDS: tuple[Kind, ...] = ("single text", "joined passages", "joined texts")
PURPOSES: dict[str, tuple[str, ...]] = {
    "fine": ("short essays",),
    "medium": ("single text", "joined passages"),
    "coarse": ("top-level sections",),
    **{kind: (kind,) for kind in KINDS},
}
"""Maps what a setting is chosen for to the validation sets whose mean Pk decides it."""

Sets = dict[str, list[Example]]
Scored = tuple[float, Choice]
"""A Pk, and the choice that gave it."""


def calibrate(
    model: str, language: str, corpora: Sequence[Sequence[Example]]
) -> tuple[Calibration, dict[str, dict[str, Scored]]]:
    """Returns the calibration, and the best result of each method for each purpose.

    `model` gives the sentence vectors. SegFormer competes with the default model of `language`, which auto would run.
    """
    sets = validation_sets(corpora)
    best = {method: best_settings(method, model, sets) for method in WINDOWS}
    best["segformer"] = best_for_segformer(default_model(language), sets)
    calibration = Calibration(
        settings={
            method: {
                purpose: choice.setting
                for purpose, (_, choice) in found.items()
                if choice.setting
                if purpose not in KINDS
            }
            for method, found in best.items()
            if method in WINDOWS
        },
        kind_weights=kind_weights(sets),
        choices={kind: min((found[kind] for found in best.values()), key=lambda pair: pair[0])[1] for kind in KINDS},
    )
    return calibration, best


def validation_sets(corpora: Sequence[Sequence[Example]]) -> Sets:
    """Texts are joined within each corpus, so that some are as closely related as the chapters of a textbook.

    Some joined texts are short, because C99's scores rise with the length of the text.
    """
    random = Random(0)
    examples = [example for corpus in corpora for example in corpus]

    def joined(some: Sequence[Example]) -> list[Example]:
        brief = [shapes.at_most(example, 40, random) for example in some]
        return whole_texts(some[::2], 2) + whole_texts(some[1::2], 5) + whole_texts(brief, 3)

    return {
        "single text": examples,
        "joined passages": [each for some in corpora for each in passages(some, 75, (5, MOST_PASSAGES))],
        "joined texts": [each for some in corpora for each in joined(some)],
        "short essays": [shapes.shortened(example, random) for example in examples if len(example.sections) >= 3],
        "top-level sections": [shapes.top_level(example) for example in examples if shapes.has_levels(example)],
    }


def best_settings(method: str, model: str, sets: Sets) -> dict[str, Scored]:
    vectors = segformer_for("", model, disk_cache=True).vectors if method in ON_VECTORS else None
    segmenter = UnsupervisedSegmenter(method, {}, vectors)
    tried: dict[str, list[Scored]] = {purpose: [] for purpose in PURPOSES}
    for window in WINDOWS[method]:
        curves = {
            name: [segmenter.curve(Body(each.as_essay()), window) for each in some] for name, some in sets.items()
        }
        for purpose, names in PURPOSES.items():
            for setting in _settings_to_try(window, [curve for name in names for curve in curves[name]]):
                error = fmean(_pk(sets[name], curves[name], setting.threshold) for name in names)
                tried[purpose].append((error, Choice(method, setting)))
    return {purpose: min(scored, key=lambda pair: pair[0]) for purpose, scored in tried.items()}


def best_for_segformer(model: str, sets: Sets) -> dict[str, Scored]:
    """SegFormer's defaults were chosen for single texts, so only joined texts get a threshold of their own."""
    single = sets["single text"]
    proposals = propose_for_all([each.as_essay() for each in single], Options(), model=model, disk_cache=True)
    error = score([each.segmentation for each in single], [each.segmentation for each in proposals]).pk
    best = {"single text": (error, Choice("segformer"))}
    checkpoint = segformer_for("", model).checkpoint
    recipe = Recipe(encoder_training="frozen", edit_weight=0, thresholds=(*Recipe().thresholds, 0.9, 0.95, 0.98, 0.99))
    for kind in KINDS[1:]:
        learner = new_learner(checkpoint.config, recipe, sets[kind], checkpoint, disk_cache=True)
        medium = [replace(example, granularity="medium") for example in sets[kind]]
        result = validate(learner, [ValidationSet(kind, "whole", "peak", medium)], recipe)
        best[kind] = (result.pk, Choice("segformer", threshold=result.thresholds["peak"]))
    return best


def kind_weights(sets: Sets) -> dict[Kind, list[float]]:
    """A multinomial logistic regression. Single texts are the most numerous here, as they are in use."""
    known = [(each, number) for number, kind in enumerate(KINDS) for each in sets[kind] if len(each) >= SHORTEST]
    profiles = torch.tensor([cohesion_profile(stems_of(each.sentences, each.language)) for each, _ in known])
    kinds = torch.tensor([number for _, number in known])
    weights = torch.zeros(len(KINDS), profiles.shape[1], requires_grad=True)
    optimizer = torch.optim.LBFGS([weights], max_iter=500, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        value = torch.nn.functional.cross_entropy(profiles @ weights.T, kinds) + 1e-4 * weights[:, 1:].square().sum()
        value.backward()
        return value

    optimizer.step(loss)
    return {kind: [round(weight, 3) for weight in row] for kind, row in zip(KINDS, weights.tolist(), strict=True)}


def _settings_to_try(window: int, curves: Sequence[Curve]) -> Iterator[Setting]:
    scores = np.concatenate([curve.scores[curve.candidates] for curve in curves])
    for threshold in np.unique(np.quantile(scores, 1 - np.geomspace(0.003, 0.97, 50)).round(3)).tolist():
        yield Setting(window, threshold, round(float(scores.std()), 3))


def _pk(examples: Sequence[Example], curves: Sequence[Curve], threshold: float) -> float:
    found = [Segmentation.of(len(curve.scores) + 1, curve.above(threshold)) for curve in curves]
    return float(window_errors([example.segmentation for example in examples], found)[:, 0].mean())
