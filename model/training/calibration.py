"""Validation of a network that learns granularity: each of its thresholds is chosen on essays of its own kind."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random
from statistics import fmean

from corpus.errors import InputError
from corpus.metrics import score
from model.options import Granularity
from model.training import shapes
from model.training.examples import Example
from model.training.learner import Learner
from model.training.recipe import Recipe
from model.training.validation import Sweep, Validation, mean_pk, sweep

LEFT_WHOLE = 0.7
"""The share of short texts on one topic that auto should leave whole: two thirds, and a margin for other essays."""
WORST_PK = {False: 0.235, True: 0.13}
"""How far short essays may suffer for that, without paragraphs and with them."""


def kinds_of_essay(examples: Sequence[Example], draws: int = 2) -> dict[str, list[Example]]:
    """What a user may bring, made from whole essays. The same examples always give the same."""
    random = Random(0)
    divided = [example for example in examples if len(example.sections) >= 3]
    return {
        "short essays": [shapes.shortened(example, random) for example in divided * draws],
        "one topic": [
            single
            for singles in map(shapes.single_sections, examples)
            for single in random.sample(singles, min(draws, len(singles)))
        ],
        "whole essays": list(examples),
        "top-level sections": [
            shapes.without_preface(shapes.top_level(example)) for example in examples if shapes.has_levels(example)
        ],
    }


def calibrate(learner: Learner, examples: Sequence[Example], recipe: Recipe) -> Validation:
    """The score is the mean Pk of auto on short and on whole essays, and of coarse on top-level sections."""
    kinds = kinds_of_essay(examples)
    if missing := [kind for kind, some in kinds.items() if not some]:
        raise InputError(f"To learn granularity, validation needs essays that give {' and '.join(missing)}.")

    def at(granularity: Granularity, kind: str, paragraphs: bool = False) -> list[Example]:
        some = (example if paragraphs else example.without_paragraphs() for example in kinds[kind])
        return [replace(example, granularity=granularity) for example in some]

    def errors(some: list[Example]) -> dict[float, float]:
        return mean_pk(some, sweep(learner, some, recipe.thresholds))

    articles = at("auto", "whole essays") + at("auto", "whole essays", paragraphs=True)
    found = sweep(learner, articles, recipe.thresholds)
    singles = sweep(learner, at("auto", "one topic") + at("auto", "one topic", paragraphs=True), recipe.thresholds)
    short = {shown: at("auto", "short essays", shown) for shown in (False, True)}
    short_found = {shown: sweep(learner, some, recipe.thresholds) for shown, some in short.items()}
    curves = {
        "fine": errors(at("fine", "short essays")),
        "coarse": errors(at("coarse", "top-level sections")),
        "long": mean_pk(articles, found),
        "short": mean_pk(short[False], short_found[False]),
    }
    thresholds = {name: min(curve, key=curve.__getitem__) for name, curve in curves.items()}
    details = {f"{name} pk": curves[name][threshold] for name, threshold in thresholds.items()}

    for opening in (each for each in found if each >= thresholds["short"]):
        pk = {shown: _opened_pk(short[shown], short_found[shown], opening, thresholds["short"]) for shown in short}
        if "opening" in thresholds and any(pk[shown] > WORST_PK[shown] for shown in pk):
            break
        thresholds["opening"] = opening
        whole = fmean(not each.boundaries for each in singles[opening])
        details |= {"opened pk": pk[False], "opened pk with paragraphs": pk[True], "left whole": whole}
        if whole >= LEFT_WHOLE:
            break

    f1 = score([example.segmentation for example in articles], found[thresholds["long"]]).f1
    return Validation(fmean(details[f"{name} pk"] for name in ("short", "long", "coarse")), f1, thresholds, details)


def _opened_pk(examples: Sequence[Example], found: Sweep, opening: float, threshold: float) -> float:
    cuts = [later if first.boundaries else first for first, later in zip(found[opening], found[threshold], strict=True)]
    return mean_pk(examples, {threshold: cuts})[threshold]
