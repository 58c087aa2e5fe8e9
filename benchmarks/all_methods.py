"""Every method with its defaults on every test corpus, beside the baselines and the figures of Bai et al.

python -m benchmarks.all_methods CORPORA [NAME...]
"""

from collections.abc import Iterator, Sequence
from itertools import tee
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.markdown import plus_minus, print_table
from segformer.cli.true_boundaries import segmented_essays
from segformer.corpus.measures.baselines import EVERY_PARAGRAPH, NO_BOUNDARY, baselines
from segformer.corpus.measures.bootstrap import Estimate
from segformer.corpus.measures.metrics import estimate
from segformer.model.methods.registry import TITLES, propose_for_all
from segformer.model.segmenting.options import Options

CORPORA = ("wiki-en", "textbook-en", "medquad", "wiki50", "clinical", "choi", "wiki-de", "wiki-zh", "vikidia-fr")
IN_THE_PAPER = {"wiki50": "25.3", "clinical": "28.6"}
"""SegFormer's Pk in Table 4."""

Row = tuple[str, dict[str, dict[str, Estimate]], str]


def main(corpora: Path, names: Annotated[list[str] | None, typer.Argument()] = None) -> None:
    rows, again = tee(row for name in names or CORPORA for row in measured(corpora, name))
    columns = [*TITLES.values(), NO_BOUNDARY, EVERY_PARAGRAPH]
    print_table(
        ["Pk", *columns, "the paper"], ([name, *_cells(row, columns, "pk"), paper] for name, row, paper in rows)
    )
    print_table(["F1", *columns], ([name, *_cells(row, columns, "f1")] for name, row, _ in again))


def measured(corpora: Path, name: str) -> Iterator[Row]:
    """Without paragraphs, and then with them if the corpus has any."""
    essays, references = zip(*segmented_essays(corpora / f"{name}.test.jsonl.xz"), strict=True)
    plain = baselines(essays)
    for paragraphs in (False, True) if EVERY_PARAGRAPH in plain else (False,):
        found = dict(plain)
        for method, title in TITLES.items():
            proposals = propose_for_all(essays, Options(paragraphs=paragraphs), method, disk_cache=True)
            found[title] = [proposal.segmentation for proposal in proposals]
        scores = {title: estimate(references, segmentations) for title, segmentations in found.items()}
        yield f"`{name}`{' ¶' * paragraphs}", scores, IN_THE_PAPER.get(name, "")


def _cells(row: dict[str, dict[str, Estimate]], columns: Sequence[str], measure: str) -> list[str]:
    return [plus_minus(row[column][measure]) if column in row else "" for column in columns]


if __name__ == "__main__":
    typer.run(main)
