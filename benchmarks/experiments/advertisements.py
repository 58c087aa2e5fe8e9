"""The advertisement task of Bai et al."""

from collections.abc import Iterator, Sequence
from statistics import fmean

from benchmarks.experiments.assembled import with_insertions
from benchmarks.harness.commands import FAST_MODEL, Corpora, First, Seeds, Steps
from benchmarks.harness.corpora import examples, segmentations
from benchmarks.harness.server import temporary_folder
from benchmarks.harness.tables import plus_minus, print_table
from segformer.corpus.measures.baselines import NO_BOUNDARY, no_boundary
from segformer.corpus.measures.metrics import estimate
from segformer.corpus.values.classes import by_class
from segformer.corpus.values.segmentation import Segmentation
from segformer.model.checkpoints.checkpoint import Checkpoint
from segformer.model.methods.registry import BUILT_IN
from segformer.model.training.corpora import Corpus
from segformer.model.training.examples import Example
from segformer.model.training.plan import Plan
from segformer.model.training.run import train


def advertisements(corpora: Corpora, steps: Steps = 40, seeds: Seeds = 2, first: First = None) -> None:
    """Whether `train --task classes` learns to find inserted passages.

    We lack the paper's corpus of advertisements, so medical answers are inserted into Wikipedia articles.
    """
    hosts = examples(corpora, "wiki-en.validation")
    training = assembled(hosts[50:][:first], examples(corpora, "medquad.train"))
    validation = assembled(hosts[:50][:first], examples(corpora, "medquad.validation"))
    test = assembled(examples(corpora, "wiki-en.test", first or 150), examples(corpora, "medquad.test"))
    essays = [example.as_essay() for example in test]

    def rows() -> Iterator[list[str]]:
        yield row(NO_BOUNDARY, test, list(map(no_boundary, essays)))
        for method, model in (("c99", None), ("transeg", None), ("segformer", FAST_MODEL)):
            yield row(f"{BUILT_IN[method].title}, for topics", test, segmentations(essays, model=model, method=method))
        for seed in range(seeds):
            changes = {"task": "classes", "encoder_training": "frozen", "batch_size": 4, "paragraphs": 0}
            changes |= {"steps": steps, "seed": seed, "validations": 1}
            plan = Plan.of("default", training, changes, Checkpoint.open(FAST_MODEL))
            with temporary_folder() as folder:
                train(plan, [Corpus(training)], [Corpus(validation)], folder)
                found = segmentations(essays, model=str(folder))
            yield row(f"SegFormer, for classes, seed {seed}", test, found, knows_classes=True)

    print_table(["method", "Pk", "F1", "sentences in the right class"], rows())


def assembled(hosts: Sequence[Example], inserts: Sequence[Example]) -> list[Example]:
    return [Example.of(each.as_essay(), by_class(each.segmentation)) for each in with_insertions(hosts, inserts)]


def row(name: str, test: Sequence[Example], found: Sequence[Segmentation], knows_classes: bool = False) -> list[str]:
    references = [example.segmentation for example in test]
    scores = estimate(references, found)
    right = fmean(a == b for a, b in zip(_classes(references), _classes(found), strict=True))
    return [name, plus_minus(scores["pk"]), plus_minus(scores["f1"]), f"{100 * right:.1f}" if knows_classes else ""]


def _classes(some: Sequence[Segmentation]) -> Iterator[str | None]:
    for segmentation in some:
        for segment, length in zip(segmentation.segments, segmentation.lengths, strict=True):
            yield from [segment.label] * length
