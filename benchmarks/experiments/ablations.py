"""The ablations of Bai et al.: which parts of SegFormer matter."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import torch
import typer

from benchmarks.experiments.assembled import with_interference
from benchmarks.harness.commands import FAST_MODEL, Corpora, First, Seeds, Steps
from benchmarks.harness.corpora import examples
from benchmarks.harness.tables import print_table
from segformer.corpus.measures.bootstrap import Floats, bootstrap
from segformer.corpus.measures.metrics import window_errors
from segformer.model.checkpoints.checkpoint import Checkpoint
from segformer.model.network.segformer import SegFormer
from segformer.model.training.assembly import new_learner
from segformer.model.training.corpora import Corpus
from segformer.model.training.examples import Example
from segformer.model.training.learner import Learner
from segformer.model.training.loop import fit
from segformer.model.training.plan import Plan
from segformer.model.training.recipe import ABLATIONS, PAPER, Recipe
from segformer.model.training.validation import sweep
from segformer.model.training.validation_sets import validation_sets

SHORT_RUN: dict[str, Any] = {
    "width": 64,
    "feed_forward_width": 128,
    "attention_range": 32,
    "heads": 4,
    "encoder_training": "frozen",
    "batch_size": 8,
    "head_rate": 2e-3,
    "longest": 60,
    "paragraphs": 0,
    "validations": 1,
    "learns_scales": False,
    "cues": False,
    "inner_layer": 0,
    "vector_dropout": 0,
    "edit_weight": 0,
    "topic_weight": PAPER.topic_weight,
    "curriculum": PAPER.curriculum,
    "decoding": PAPER.decoding,
}
THRESHOLDS = (0.15, 0.2, 0.25, 0.3, 0.4, 0.5)
FULL = "whole network"
VARIANTS: dict[str, dict[str, Any]] = {
    FULL: {},
    "without topic loss": ABLATIONS["topic-loss"],
    "without context": ABLATIONS["context"],
    "without iteration": ABLATIONS["iteration"],
    "without iteration and aggregator": ABLATIONS["iteration"] | ABLATIONS["aggregator"],
    "without those and topic loss": ABLATIONS["iteration"] | ABLATIONS["aggregator"] | ABLATIONS["topic-loss"],
    "LSTM encoder": {"context_encoder": "lstm"},
    "Transformer encoder": {"context_encoder": "transformer"},
}
CORPORA = ("wiki-en.test", "medquad.test")
TEST_ESSAYS = 200
INTERFERENCE = {"0%": 0, "40%": 2, "60%": 3}

Errors = Mapping[str, Floats]
"""For each test set, the Pk of each essay. Over several runs: (seeds, essays)"""


def ablations(
    corpora: Corpora,
    steps: Steps = 200,
    seeds: Seeds = 2,
    first: First = None,
    keep: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Store finished runs in this folder, and do not repeat them.")
    ] = None,
    only_seed: Annotated[
        int | None, typer.Option(help="Run only this seed, so that seeds can run side by side.")
    ] = None,
) -> None:
    """SegFormer without each of its parts, with other encoders, and under interference.

    These are Tables 3 and 5 and Figure 7 of Bai et al. Each variant is a small network on fixed sentence vectors. It
    learns from medquad.train and wiki-en.validation, and is tested on medquad and 200 essays of wiki-en. "Context" is
    the paper's sentence contextualization encoder, and "iteration" its curriculum with iterative inference. The
    interference test joins five MedQuAD sections, of which some share a topic.
    """
    # The adapter that makes the vectors was trained on wiki-en.train, so these networks learn from other essays.
    wiki = examples(corpora, "wiki-en.validation")
    training = wiki[50:][:first] + examples(corpora, "medquad.train", first)
    validation = wiki[:50][:first] + examples(corpora, "medquad.validation", first)[::2]
    tests = {name: examples(corpora, name, first or TEST_ESSAYS) for name in CORPORA}
    medical = examples(corpora, "medquad.test")
    tests |= {share: with_interference(medical, alike, first or 120) for share, alike in INTERFERENCE.items()}
    table = _vectors_of([*training, *validation, *(each for some in tests.values() for each in some)])

    runs: dict[str, list[Errors]] = {name: [] for name in VARIANTS}
    for seed in range(seeds) if only_seed is None else [only_seed]:
        for name, changes in VARIANTS.items():
            file = keep / f"{name}, {steps} steps, {first or 'all'} essays, seed {seed}.npz" if keep else None
            if file and file.exists():
                errors: Errors = dict(np.load(file))
            else:
                plan = Plan.of("default", training, SHORT_RUN | changes | {"steps": steps, "seed": seed})
                plan = replace(plan, recipe=replace(plan.recipe, thresholds=THRESHOLDS))
                errors = run(plan, table, training, validation, tests)
            if file:
                file.parent.mkdir(parents=True, exist_ok=True)
                np.savez(file, allow_pickle=False, **errors)
            runs[name].append(errors)
            print(f"seed {seed}, {name}:", *(f"{100 * each.mean():.1f}" for each in errors.values()), file=sys.stderr)

    results = {name: {test: np.array([each[test] for each in some]) for test in tests} for name, some in runs.items()}
    columns = [column for corpus in CORPORA for column in (f"`{corpus}`", "each seed", "against the whole network")]
    print_table(["Pk", *columns], ablation_rows(results))
    print_table(["Pk by share of one topic", *INTERFERENCE, "60% less 0%, each seed"], interference_rows(results))


def _vectors_of(essays: Sequence[Example]) -> torch.nn.Module:
    """A table with one vector for each sentence. As in the paper, it takes nothing from the encoder's inner layers."""
    checkpoint = Checkpoint.open(FAST_MODEL)
    config = replace(checkpoint.config, inner_layer=0)
    return new_learner(config, Recipe(encoder_training="frozen"), essays, checkpoint, disk_cache=True).encoder


def run(
    plan: Plan,
    table: torch.nn.Module,
    training: Sequence[Example],
    validation: Sequence[Example],
    tests: Mapping[str, Sequence[Example]],
) -> Errors:
    torch.manual_seed(plan.recipe.seed)
    learner = Learner(table, SegFormer(plan.config))
    decoding = plan.recipe.decoding
    sets = validation_sets([Corpus(validation)], plan.config, plan.recipe)
    threshold = fit(learner, [Corpus(training)], sets, plan.recipe).best.thresholds[decoding]
    errors = {}
    for name, essays in tests.items():
        found = sweep(learner, essays, [threshold], decoding)[threshold]
        errors[name] = window_errors([example.segmentation for example in essays], found)[:, 0]
    return errors


def ablation_rows(results: Mapping[str, Errors]) -> Iterator[list[str]]:
    for name, errors in results.items():
        row = [name]
        for corpus in CORPORA:
            difference = "" if name == FULL else _with_interval(errors[corpus] - results[FULL][corpus])
            row += [_with_interval(errors[corpus]), _by_seed(errors[corpus]), difference]
        yield row


def interference_rows(results: Mapping[str, Errors]) -> Iterator[list[str]]:
    for name, errors in results.items():
        yield [name, *(_with_interval(errors[share]) for share in INTERFERENCE), _by_seed(errors["60%"] - errors["0%"])]


def _with_interval(errors: Floats) -> str:
    """The mean over seeds. The interval comes from resampling essays, and so leaves out the luck of the seeds."""
    rows = [(error, 1) for error in errors.mean(axis=0)]
    return bootstrap(rows, lambda totals: {"mean": totals[0] / totals[1]})["mean"].text(1, 100)


def _by_seed(errors: Floats) -> str:
    return ", ".join(f"{100 * mean:z.1f}" for mean in errors.mean(axis=1))
