"""Each granularity on essays of each scale, made from one corpus. On the test split, Wiki-50 and Clinical too.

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

GRANULARITIES: tuple[Granularity, ...] = ("auto", "fine", "medium", "coarse")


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
        for paragraphs in (False, True):
            if examples and (not paragraphs or any(example.breaks for example in examples)):
                options = (Options(granularity=each, paragraphs=paragraphs) for each in GRANULARITIES)
                name = f"{kind}, % left whole" if kind == "one topic" else kind
                shown = "yes" if paragraphs else "no"
                yield [name, str(len(examples)), shown, *(cell(examples, each, model) for each in options)]


def main(corpora: Path, corpus: str = "wiki-en", split: str = "test", model: str | None = None) -> None:
    def read(name: str) -> list[Example]:
        return [Example.of(*pair) for pair in segmented_essays(corpora / f"{name}.{split}.jsonl.xz")]

    kinds = kinds_of_essay(read(corpus))
    if (corpus, split) == ("wiki-en", "test"):
        kinds |= {f"`{name}`": read(name) for name in ("wiki50", "clinical")}
    print_table(["essays", "how many", "paragraphs", *GRANULARITIES], rows(kinds, model))


if __name__ == "__main__":
    typer.run(main)
