"""The advertisement task of Bai et al., on a stand-in for their corpus: medical answers inserted into articles.

python -m benchmarks.advertisements CORPORA [--steps N] [--seeds N]
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import typer

from benchmarks.assembled import read, with_insertions
from benchmarks.markdown import plus_minus, print_table
from segformer.corpus.measures.baselines import NO_BOUNDARY, no_boundary
from segformer.corpus.measures.metrics import estimate
from segformer.corpus.values.classes import by_class
from segformer.corpus.values.segmentation import Segmentation
from segformer.model.checkpoints.checkpoint import Checkpoint
from segformer.model.methods.registry import TITLES, propose_for_all
from segformer.model.segmenting.options import Options
from segformer.model.training.corpora import Corpus
from segformer.model.training.examples import Example
from segformer.model.training.plan import Plan
from segformer.model.training.run import train


def main(corpora: Path, steps: int = 40, seeds: int = 2) -> None:
    hosts = read(corpora, "wiki-en.validation")
    training = assembled(hosts[50:], read(corpora, "medquad.train"))
    validation = assembled(hosts[:50], read(corpora, "medquad.validation"))
    test = assembled(read(corpora, "wiki-en.test")[:150], read(corpora, "medquad.test"))
    essays = [example.as_essay() for example in test]

    def segmented(method: str, model: str | None = None) -> list[Segmentation]:
        return [each.segmentation for each in propose_for_all(essays, Options(), method, model, disk_cache=True)]

    def rows() -> Iterator[list[str]]:
        yield row(NO_BOUNDARY, test, list(map(no_boundary, essays)))
        for method in ("c99", "transeg", "segformer"):
            yield row(f"{TITLES[method]}, for topics", test, segmented(method))
        for seed in range(seeds):
            changes = {"task": "classes", "encoder_training": "frozen", "batch_size": 4, "paragraphs": 0}
            changes |= {"steps": steps, "seed": seed, "validations": 1}
            plan = Plan.of("default", training, changes, Checkpoint.open("english"))
            with TemporaryDirectory() as folder:
                train(plan, [Corpus(training)], [Corpus(validation)], Path(folder))
                found = segmented("segformer", folder)
            yield row(f"SegFormer, for classes, seed {seed}", test, found, knows_classes=True)

    print_table(["method", "Pk", "F1", "sentences in the right class"], rows())


def assembled(hosts: Sequence[Example], inserts: Sequence[Example]) -> list[Example]:
    return [Example.of(each.as_essay(), by_class(each.segmentation)) for each in with_insertions(hosts, inserts)]


def row(name: str, test: Sequence[Example], found: Sequence[Segmentation], knows_classes: bool = False) -> list[str]:
    references = [example.segmentation for example in test]
    scores = estimate(references, found)
    right = fmean(a == b for a, b in zip(_classes(references), _classes(found), strict=True))
    return [name, plus_minus(scores["pk"]), plus_minus(scores["f1"]), f"{100 * right:.1f}" if knows_classes else ""]


def _classes(segmentations: Sequence[Segmentation]) -> Iterator[str | None]:
    for segmentation in segmentations:
        for segment, length in zip(segmentation.segments, segmentation.lengths, strict=True):
            yield from [segment.label] * length


if __name__ == "__main__":
    typer.run(main)
