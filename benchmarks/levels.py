"""An outline of two levels against the two flat scales, on the essays whose headings have two levels or more.

python -m benchmarks.levels FILE... [--model DIR]
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

import typer

from benchmarks.markdown import print_table
from segformer.cli.true_boundaries import segmented_essays
from segformer.corpus.measures.metrics import score
from segformer.corpus.values.segmentation import Segmentation
from segformer.model.methods.registry import propose_for_all
from segformer.model.segmenting.options import Options


def pk(truth: Sequence[Segmentation], found: Sequence[Segmentation]) -> str:
    return f"{100 * score(truth, found).pk:.1f}"


def main(files: list[Path], model: str | None = None) -> None:
    def rows() -> Iterator[list[str]]:
        for file in files:
            read = ((essay, truth.with_levels_from_paths()) for essay, truth in segmented_essays(file))
            essays, truth = zip(*((essay, truth) for essay, truth in read if truth.depth > 1), strict=True)
            outlines, coarse, medium = (
                [each.segmentation for each in propose_for_all(essays, options, model=model, disk_cache=True)]
                for options in (Options(levels=2), Options(granularity="coarse"), Options(granularity="medium"))
            )
            top = [each.at(1) for each in truth]
            on_top = pk(top, [each.at(1) for each in outlines]), pk(top, coarse)
            yield [file.name, str(len(essays)), *on_top, pk(truth, outlines), pk(truth, medium)]

    print_table(["file", "essays", "top level: outline", "`coarse`", "all boundaries: outline", "`medium`"], rows())


if __name__ == "__main__":
    typer.run(main)
