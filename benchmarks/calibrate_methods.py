"""Chooses the windows and thresholds of the unsupervised methods, and what `auto` does, on validation essays alone.

python -m benchmarks.calibrate_methods CORPORA [--only english|multilingual]

It writes the methods' calibration.json. `fine` has the lowest Pk on 3 to 6 sections cut to 2 to 5 sentences,
`medium` on whole essays and joined passages, and `coarse` on top-level sections. `auto` gives each kind of text the
method with the lowest Pk on it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from statistics import fmean

import numpy as np
import torch
import typer

from benchmarks.assembled import passages, read, whole_texts
from benchmarks.markdown import print_table
from segformer.corpus.measures.metrics import score, window_errors
from segformer.corpus.values.segmentation import Segmentation
from segformer.model.methods.registry import propose_for_all, segformer_for
from segformer.model.methods.unsupervised.calibration import (
    FILE,
    FORMAT,
    Calibration,
    Choice,
    Kind,
    Setting,
    calibrations,
)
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
from segformer.model.training.trials import Trial
from segformer.model.training.validation import validate

VALIDATION = {
    "english": {"essays-en": 43, "blogs-en": 150, "textbook-en": 50, "wiki-en": 150},
    "multilingual": {"essays-en": 43, "blogs-en": 100, "wiki-de": 40, "wiki-zh": 100},
}
"""How many essays are taken of each corpus. Prose must be among them: two essays lie closer than two articles, and a
threshold for those finds nothing between these. The only prose at hand for validation is English."""
WINDOWS = {
    "transeg": (2, 4, 6, 10),
    "transeg-angular": (2, 4, 6, 10),
    "c99": (5,),
    "c99-lsa": (5,),
    "texttiling": (2, 4, 6, 10),
}
"""C99 keeps its author's mask."""
KINDS: tuple[Kind, ...] = ("single text", "joined passages", "joined texts")
PURPOSES = {
    "fine": ("short essays",),
    "medium": ("single text", "joined passages"),
    "coarse": ("top-level sections",),
    **{kind: (kind,) for kind in KINDS},
}
"""For each setting, the sets whose mean Pk it should make lowest. Medium has to serve both tasks."""

Sets = dict[str, list[Example]]
Scored = tuple[float, Choice]


def main(corpora: Path, only: str | None = None) -> None:
    chosen = dict(calibrations()) if only and FILE.exists() else {}
    for model, sizes in VALIDATION.items():
        if only in (None, model):
            chosen[model] = calibrate(model, [read(corpora, f"{name}.validation")[:n] for name, n in sizes.items()])
    FILE.write_bytes(FORMAT.dump_json(chosen, indent=1) + b"\n")


def calibrate(model: str, corpora: Sequence[Sequence[Example]]) -> Calibration:
    sets = validation_sets(corpora)
    best = {method: best_settings(method, model, sets) for method in WINDOWS}
    best["segformer"] = best_for_segformer(model, sets)
    rows = (
        [method, *(_described(found[purpose]) if purpose in found else "" for purpose in PURPOSES)]
        for method, found in best.items()
    )
    print_table([f"{model}: Pk (window, threshold)", *PURPOSES], rows)
    return Calibration(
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


def validation_sets(corpora: Sequence[Sequence[Example]]) -> Sets:
    """Texts are joined within each corpus, so that some are as closely related as the chapters of a textbook.

    Some are brief, since C99's scores rise with the length of the whole.
    """
    random = Random(0)
    examples = [example for corpus in corpora for example in corpus]

    def joined(some: Sequence[Example]) -> list[Example]:
        brief = [shapes.at_most(example, 40, random) for example in some]
        return whole_texts(some[::2], 2) + whole_texts(some[1::2], 5) + whole_texts(brief, 3)

    return {
        "single text": examples,
        "joined passages": [each for some in corpora for each in passages(some, 75, (5, 15))],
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
    """A single text gets its defaults, which were chosen for just that. Joined ones get a threshold of their own."""
    single = sets["single text"]
    proposals = propose_for_all([each.as_essay() for each in single], Options(), model=model, disk_cache=True)
    error = score([each.segmentation for each in single], [each.segmentation for each in proposals]).pk
    best = {"single text": (error, Choice("segformer"))}
    checkpoint = segformer_for("", model).checkpoint
    recipe = Recipe(encoder_training="frozen", edit_weight=0, thresholds=(*Recipe().thresholds, 0.9, 0.95, 0.98, 0.99))
    for kind in KINDS[1:]:
        learner = new_learner(checkpoint.config, recipe, sets[kind], checkpoint, disk_cache=True)
        medium = [replace(example, granularity="medium") for example in sets[kind]]
        result = validate(learner, [Trial(kind, "whole", "peak", medium)], recipe)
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


def _described(scored: Scored) -> str:
    error, choice = scored
    how = f"{choice.setting.window}, {choice.setting.threshold}" if choice.setting else choice.threshold or "defaults"
    return f"{100 * error:.1f} ({how})"


if __name__ == "__main__":
    typer.run(main)
