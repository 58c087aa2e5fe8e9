"""Pk, and a simulated annotator's edits, against the number of corrected essays.

python -m benchmarks.learning_curve CORPORA RESULTS.jsonl [--plot FILE.svg]

The simulated annotator corrects essays of a training set to their true boundaries. At each size the model is
fine-tuned as a project's is, so a fifth of those essays are held out, and is scored on the corpus's test set.
"""

import json
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import product
from pathlib import Path
from typing import Any

import typer

from benchmarks.markdown import plus_minus, print_table
from segformer.annotations.editor.proposals import proposal_values
from segformer.cli.true_boundaries import segmented_essays
from segformer.corpus.measures.bootstrap import Estimate
from segformer.corpus.values.proposal import Proposal
from segformer.model.methods.registry import propose_for_all
from segformer.model.segmenting.options import Options
from segformer.model.training.finetuning.comparison import Comparison
from segformer.model.training.finetuning.material import FEWEST, Corrected, Material, is_held_out
from segformer.model.training.finetuning.run import finetune

SIZES = (0, 5, 10, 20, 50, 100)
CORPORA = ("medquad", "textbook-en")
ORDERS = {"in order": "#6468e6", "least certain first": "#dd9226"}
TITLES = {"pk": "Pk, %", "edits": "Edits for each true boundary"}

Curves = dict[tuple[str, str], list[dict[str, Any]]]


def main(corpora: Path, results: Path, plot: Path | None = None) -> None:
    """Each curve is added to RESULTS when it is done, and one that is there already is not measured again."""
    curves: Curves = {}
    if results.exists():
        curves = {
            (corpus, order): points for corpus, order, points in map(json.loads, results.read_text().splitlines())
        }
    for corpus, order in product(CORPORA, ORDERS):
        if (corpus, order) not in curves:
            curves[corpus, order] = [asdict(each) for each in _curve(corpora, corpus, order)]
            with results.open("a") as stream:
                print(json.dumps([corpus, order, curves[corpus, order]]), file=stream)
    for side, name in (("after", "pk"), ("after", "edits"), ("change", "pk")):
        shown = plus_minus if name == "pk" else lambda figure: figure.text(2, 1)
        rows = ([", ".join(key), *(shown(Estimate(**each[side][name])) for each in curves[key])] for key in curves)
        print_table([f"{TITLES[name]}, {side}", *map(str, SIZES)], rows)
    if plot:
        _plot(curves, plot)


def _curve(corpora: Path, corpus: str, order: str) -> Iterator[Comparison]:
    waiting, test = (
        [Corrected(*pair) for pair in segmented_essays(corpora / f"{corpus}.{part}.jsonl.xz")]
        for part in ("train", "test")
    )
    model, corrected = "english", []
    before = [each.segmentation for each in _proposed(test, model)]
    with tempfile.TemporaryDirectory() as scratch:
        for size in SIZES:
            count = size - len(corrected)
            if count and order == "least certain first":
                waiting = _least_certain_first(waiting, model)
            corrected, waiting = corrected + waiting[:count], waiting[count:]
            if sum(not is_held_out(each.essay.hash) for each in corrected) >= FEWEST:
                model = str(Path(scratch, str(size)))
                finetune(Material.of(corrected, "english"), Path(model))
            after = [each.segmentation for each in _proposed(test, model)]
            found = Comparison.of([each.segmentation for each in test], before, after)
            typer.echo(f"{corpus}, {order}, {size}: Pk {found.after['pk'].text(1, 100)}", err=True)
            yield found


def _least_certain_first(essays: Sequence[Corrected], model: str) -> list[Corrected]:
    """As an annotator's queue orders them."""
    doubts = {
        each.essay.hash: proposal_values(proposal, each.essay.offsets)["uncertainty"] or 0
        for each, proposal in zip(essays, _proposed(essays, model), strict=True)
    }
    return sorted(essays, key=lambda each: -doubts[each.essay.hash])


def _proposed(essays: Sequence[Corrected], model: str) -> Iterator[Proposal]:
    """For a fine-tuned model, medium is what it does with no options."""
    return propose_for_all([each.essay for each in essays], Options(granularity="medium"), model=model, disk_cache=True)


def _plot(curves: Curves, file: Path) -> None:
    from matplotlib import pyplot

    pyplot.rcParams.update({"svg.fonttype": "none", "axes.spines.top": False, "axes.spines.right": False})
    figure, axes = pyplot.subplots(2, 2, figsize=(9, 6), sharex=True, sharey="row", layout="constrained")
    places = range(len(SIZES))
    for (row, name), (column, corpus) in product(enumerate(TITLES), enumerate(CORPORA)):
        chart = axes[row][column]
        for order, colour in ORDERS.items():
            value, low, high = (
                [(100 if name == "pk" else 1) * each["after"][name][part] for each in curves[corpus, order]]
                for part in ("value", "low", "high")
            )
            chart.plot(places, value, "o-", color=colour, label=order)
            chart.fill_between(places, low, high, color=colour, alpha=0.13, linewidth=0)
        chart.grid(axis="y", alpha=0.25)
        chart.set_xticks(places, map(str, SIZES))
        chart.set(title="" if row else corpus, xlabel="Corrected essays" * row, ylabel="" if column else TITLES[name])
    for chart in axes[:, 0]:
        chart.set_ylim(bottom=0)
    axes[0][0].legend(frameon=False, loc="lower left")
    figure.savefig(file, metadata={"Date": None})


if __name__ == "__main__":
    typer.run(main)
