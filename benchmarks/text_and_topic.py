"""The experiment of Labadié and Prince: boundaries between joined texts, and topic boundaries inside texts.

python -m benchmarks.text_and_topic CORPORA
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import typer

from benchmarks.assembled import passages, read, whole_texts
from benchmarks.markdown import plus_minus, print_table
from segformer.corpus.measures.baselines import NO_BOUNDARY, no_boundary
from segformer.corpus.measures.metrics import estimate, paired_difference, score
from segformer.model.methods.registry import TITLES, propose_for_all
from segformer.model.methods.unsupervised.calibration import Kind
from segformer.model.segmenting.options import Options
from segformer.model.training.examples import Example

METHODS = ("segformer", "transeg", "c99", "c99-lsa", "texttiling")
MEASURES = {"pk": "Pk", "tolerant_precision": "precision", "tolerant_recall": "recall", "tolerant_f1": "F"}


def main(corpora: Path) -> None:
    english, french = read(corpora, "wiki-en.test"), read(corpora, "vikidia-fr.test")
    tasks: list[tuple[str, Kind, list[Example]]] = [
        ("English, `choi`", "joined passages", read(corpora, "choi.test")),
        ("English, whole articles", "joined texts", whole_texts(english)),
        ("English, inside articles", "single text", english),
        ("French, passages", "joined passages", passages(french, 100)),
        ("French, whole articles", "joined texts", whole_texts(french)),
        ("French, inside articles", "single text", french),
    ]
    verdicts: list[list[str]] = []
    rows = (row for task in tasks for row in measured(*task, verdicts))
    print_table(["boundaries", "method", *MEASURES.values()], rows)
    print_table(["boundaries", "essays", "kind told right", "best other method", "Auto's Pk less that one's"], verdicts)


def measured(name: str, kind: Kind, examples: Sequence[Example], verdicts: list[list[str]]) -> Iterator[list[str]]:
    """Yields a row a method, and adds how auto fared to `verdicts`."""
    essays, references = [each.as_essay() for each in examples], [each.segmentation for each in examples]
    proposed = {
        TITLES[method]: list(propose_for_all(essays, Options(), method, disk_cache=True))
        for method in (*METHODS, "auto")
    }
    found = {title: [each.segmentation for each in proposals] for title, proposals in proposed.items()}
    found[NO_BOUNDARY] = list(map(no_boundary, essays))
    for number, (title, segmentations) in enumerate(found.items()):
        scores = estimate(references, segmentations, count_first=True)
        yield ["" if number else name, title, *(plus_minus(scores[measure]) for measure in MEASURES)]

    auto = found.pop(TITLES["auto"])
    best = min(found, key=lambda title: score(references, found[title]).pk)
    told = Counter(proposal.settings["kind"] for proposal in proposed[TITLES["auto"]])
    difference = paired_difference(references, auto, found[best])["pk"]
    verdicts.append([name, str(len(essays)), str(told[kind]), best, difference.text(1, 100)])


if __name__ == "__main__":
    typer.run(main)
