"""What `segformer finetune` costs and gains. A simulated annotator corrects essays to their true boundaries."""

from collections.abc import Iterator, Sequence
from itertools import islice, product
from pathlib import Path
from random import Random
from typing import Annotated

import typer

from benchmarks.harness.commands import Corpora, CorpusNames, First, Model
from benchmarks.harness.corpora import essays_and_truth, proposals, records, segmentations, write_corpus
from benchmarks.harness.server import temporary_folder
from benchmarks.harness.tables import Row, plus_minus, print_table
from benchmarks.harness.timing import SEGFORMER, run_python
from segformer.annotations.editor.proposals import proposal_values
from segformer.corpus.home import cache_path, home_path
from segformer.corpus.values.proposal import Proposal
from segformer.corpus.values.record import Record
from segformer.corpus.values.segmentation import Segmentation
from segformer.model.segmenting.options import Options
from segformer.model.training.finetuning.comparison import Comparison
from segformer.model.training.finetuning.dataset import FEWEST, Corrected, Dataset, is_held_out
from segformer.model.training.finetuning.teacher import Teacher

MEDIUM = Options(granularity="medium")
"""A fine-tuned model uses this granularity by default, so it is the fair one to compare with."""
ORDERS = {"in order": "#6468e6", "least certain first": "#dd9226"}
"""The orders in which essays are corrected, each with its colour in the plot."""
Curves = dict[tuple[str, str], dict[int, Comparison]]
"""By corpus and order, then by the number of corrected essays."""


def finetuning(
    corpora: Corpora,
    model: Model = "english",
    essays: Annotated[int, typer.Option(min=1, help="How many training essays are corrected.")] = 20,
    first: First = None,
    adapter: Annotated[bool, typer.Option("--adapter", help="Also train the encoder's adapter.")] = False,
    warm_cache: Annotated[bool, typer.Option("--warm-cache", help="Use your cache of vectors.")] = False,
) -> None:
    """The time of `segformer finetune` on medquad, and the gain on its test essays.

    The time is the whole command's, from an empty cache of vectors. MedQuAD's sources differ in style, so test essays
    from a source that the model learned from are also scored apart.
    """
    corrected = list(records(corpora, "medquad.train", essays))
    test, truth = essays_and_truth(corpora, "medquad.test", first)
    with temporary_folder() as home:
        taken = _finetune(home, corrected, model, *["--adapter"] * adapter, warm_cache=warm_cache)
        print(f"Fine-tuning `{model}` on {len(corrected)} essays took {taken:.0f} s.\n", flush=True)
        after = segmentations(test, model=str(home / "model"))
    sources = {record.essay.id.split("_")[1] for record in corrected}
    is_known = [essay.id.split("_")[1] in sources for essay in test]

    def rows() -> Iterator[Row]:
        for options in (Options(), MEDIUM):
            before = segmentations(test, options, model)
            for group, wanted in {"all": (True, False), "the same source": (True,), "other sources": (False,)}.items():
                if numbers := [number for number, known in enumerate(is_known) if known in wanted]:
                    found = Comparison.of(*([side[number] for number in numbers] for side in (truth, before, after)))
                    pk = (side["pk"].text(1, 100) for side in (found.before, found.after, found.change))
                    edits = (side["edits"].text(2, 1) for side in (found.before, found.after))
                    yield [f"{group}, {found.essays}", f"`{options.granularity}`", *pk, *edits]

    header = ["test essays", "granularity before", "Pk before", "Pk after", "change", "edits before", "edits after"]
    print_table(header, rows())


def learning_curve(
    corpora: Corpora,
    model: Model = "english",
    names: CorpusNames = None,
    most: Annotated[int, typer.Option(min=5, help="Stop after so many corrected essays.")] = 100,
    first: First = None,
    plot: Annotated[Path | None, typer.Option(metavar="FILE", help="Also draw the curves, as SVG or PNG.")] = None,
) -> None:
    """Pk and edits after fine-tuning on 5 to 100 essays, of medquad and textbook-en.

    The essays are corrected in the corpus's order, and again with the least certain first. As in a project, a fifth of
    them are held out. The scores are on the corpus's test essays.
    """
    sizes = [size for size in (0, 5, 10, 20, 50, 100) if size <= most]
    curves: Curves = {}

    def rows(corpus: str, order: str) -> Iterator[Row]:
        waiting = list(records(corpora, f"{corpus}.train"))
        test, truth = essays_and_truth(corpora, f"{corpus}.test", first)
        before, latest = segmentations(test, MEDIUM, model), model
        corrected: list[Record] = []
        with temporary_folder() as scratch:
            for size in sizes:
                if size and order == "least certain first":
                    waiting = _least_certain_first(waiting, latest)
                count = size - len(corrected)
                corrected, waiting = corrected + waiting[:count], waiting[count:]
                if sum(not is_held_out(each.essay.hash) for each in corrected) >= FEWEST:
                    (home := scratch / str(size)).mkdir()
                    _finetune(home, corrected, model, warm_cache=True)
                    latest = str(home / "model")
                found = Comparison.of(truth, before, segmentations(test, MEDIUM, latest))
                curves.setdefault((corpus, order), {})[size] = found
                pk = (plus_minus(side["pk"]) for side in (found.after, found.change))
                yield [f"`{corpus}`", order, str(size), *pk, found.after["edits"].text(2, 1)]

    chosen = names or ["medquad", "textbook-en"]
    all_rows = (row for corpus, order in product(chosen, ORDERS) for row in rows(corpus, order))
    print_table(["corpus", "order", "corrected essays", "Pk", "change", "edits"], all_rows)
    if plot:
        _plot(curves, chosen, plot)


def teacher(
    corpora: Corpora,
    model: Model = "english",
    finished: Annotated[int, typer.Option(min=FEWEST, help="How many essays have their true boundaries.")] = 5,
    taught: Annotated[int, typer.Option(min=1, help="How many more the teacher labels.")] = 100,
    first: First = None,
    seed: Annotated[int, typer.Option(help="Decides the teacher's mistakes.")] = 0,
) -> None:
    """What `segformer finetune --teacher` gains on medquad, with a simulated teacher.

    The teacher gives the true boundaries, but moves or drops a fifth of them. The essays are the first training essays
    that a project would not hold out. The scores are on the test essays.
    """
    from segformer.model.training.finetuning.run import finetune

    usable = (each for each in records(corpora, "medquad.train") if not is_held_out(each.essay.hash))
    known = (Corrected(each.essay, each.truth) for each in usable if each.truth)
    alone, random = Dataset.of(list(islice(known, finished)), model), Random(seed)
    labelled = (
        Record.proposed(essay, Proposal(segmentation=with_mistakes(truth, random), method="simulated"))
        for essay, truth in known
    )
    both = Teacher("simulated", most=taught).teach(alone, labelled, lambda *_: None, print)
    runs = {f"{len(alone.learning)} finished essays": alone, f"those and {len(both.model_labelled)} taught ones": both}
    test, truth = essays_and_truth(corpora, "medquad.test", first)

    def rows() -> Iterator[Row]:
        before = None
        for title, dataset in runs.items():
            with temporary_folder() as scratch:
                finetune(dataset, scratch / "model")
                after = segmentations(test, model=str(scratch / "model"))
            found = Comparison.of(truth, before or after, after)
            change = found.change["pk"].text(1, 100) if before else ""
            yield [title, found.after["pk"].text(1, 100), change, found.after["edits"].text(2, 1)]
            before = after

    print_table(["learned from", f"Pk on {len(test)} test essays", "change", "edits"], rows())


def with_mistakes(truth: Segmentation, random: Random) -> Segmentation:
    """One boundary in ten is dropped, and one in ten is moved by one or two sentences."""
    boundaries = []
    for boundary in truth.boundaries:
        nearby = [boundary + step for step in (-2, -1, 1, 2) if 0 < boundary + step < truth.sentence_count]
        (fate,) = random.choices(("kept", "moved", "dropped"), (8, 1, 1))
        if fate == "kept":
            boundaries.append(boundary)
        elif fate == "moved" and nearby:
            boundaries.append(random.choice(nearby))
    return Segmentation.of(truth.sentence_count, boundaries)


def _finetune(home: Path, corrected: Sequence[Record], model: str, *flags: str, warm_cache: bool) -> float:
    """Writes the new model to `home / "model"`, and returns the seconds that it took."""
    corpus = write_corpus(corrected, home / "corrected.jsonl")
    cache = {"SEGFORMER_CACHE": str(cache_path(home_path))} if warm_cache else {}
    command = ("finetune", "--corpus", corpus, "--model", model, "--output", home / "model", *flags)
    return run_python(home, *SEGFORMER, *command, **cache).seconds


def _least_certain_first(waiting: Sequence[Record], model: str) -> list[Record]:
    """Sorts as an annotator's queue does."""
    uncertainty = {
        record.essay.hash: proposal_values(proposal, record.essay.offsets)["uncertainty"] or 0
        for record, proposal in zip(waiting, proposals((each.essay for each in waiting), MEDIUM, model), strict=True)
    }
    return sorted(waiting, key=lambda record: -uncertainty[record.essay.hash])


def _plot(curves: Curves, names: Sequence[str], file: Path) -> None:
    from matplotlib import pyplot

    measures = (("pk", "Pk, %", 100), ("edits", "Edits for each true boundary", 1))
    figure, axes = pyplot.subplots(2, len(names), figsize=(9, 6), sharey="row", squeeze=False, layout="constrained")
    for (corpus, order), curve in curves.items():
        for chart, (measure, title, factor) in zip(axes[:, names.index(corpus)], measures, strict=True):
            sizes, points = list(map(str, curve)), [each.after[measure] for each in curve.values()]
            value, low, high = ([factor * getattr(at, part) for at in points] for part in ("value", "low", "high"))
            chart.plot(sizes, value, "o-", color=ORDERS[order], label=order)
            chart.fill_between(sizes, low, high, color=ORDERS[order], alpha=0.13, linewidth=0)
            chart.set(title=corpus, xlabel="Corrected essays", ylabel=title)
    axes[0][0].legend(frameon=False)
    figure.savefig(file)
