"""Each granularity against medium, on essays of its own scale. On the test split, Wiki-50 and Clinical too.

python -m benchmarks.granularity CORPORA [--corpus wiki-en] [--split validation] [--model NAME|DIR]
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

import typer

from benchmarks.markdown import print_table
from cli.true_boundaries import segmented_essays
from corpus.bootstrap import bootstrap
from corpus.metrics import estimate
from model.catalogue import propose_for_all
from model.options import Granularity, Options
from model.training.calibration import kinds_of_essay
from model.training.examples import Example

SUITED: dict[str, tuple[Granularity, ...]] = {
    "short essays": ("auto", "fine"),
    "one topic": ("auto",),
    "whole essays": ("auto",),
}
"""The other kinds suit coarse."""


def cell(examples: Sequence[Example], options: Options, model: str | None) -> str:
    """Pk, or for texts on one topic the share left whole."""
    essays = [example.as_essay() for example in examples]
    found = [proposal.segmentation for proposal in propose_for_all(essays, options, model=model, disk_cache=True)]
    if all(len(example.sections) == 1 for example in examples):
        counts = [(not segmentation.boundaries, 1) for segmentation in found]
        return bootstrap(counts, lambda totals: {"whole": totals[0] / totals[1]})["whole"].text(0, 100)
    return estimate([example.segmentation for example in examples], found)["pk"].text(1, 100)


def rows(kinds: dict[str, list[Example]], model: str | None) -> Iterator[list[str]]:
    for kind, examples in kinds.items():
        name = f"{kind}, % left whole" if kind == "one topic" else kind
        for paragraphs in (False, True) if kind in SUITED else (False,):
            if not examples or (paragraphs and not any(example.breaks for example in examples)):
                continue
            medium = cell(examples, Options(granularity="medium", paragraphs=paragraphs), model)
            for granularity in SUITED.get(kind, ("coarse",)):
                own = cell(examples, Options(granularity=granularity, paragraphs=paragraphs), model)
                yield [name, str(len(examples)), "yes" if paragraphs else "no", f"`{granularity}`", own, medium]


def main(corpora: Path, corpus: str = "wiki-en", split: str = "test", model: str | None = None) -> None:
    def read(name: str) -> list[Example]:
        return [Example.of(*pair) for pair in segmented_essays(corpora / f"{name}.{split}.jsonl.xz")]

    kinds = kinds_of_essay(read(corpus))
    if (corpus, split) == ("wiki-en", "test"):
        kinds |= {f"`{name}`": read(name) for name in ("wiki50", "clinical")}
    print_table(["essays", "how many", "paragraphs", "granularity", "gives", "`medium` gives"], rows(kinds, model))


if __name__ == "__main__":
    typer.run(main)
