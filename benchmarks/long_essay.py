"""Time and peak memory as one essay grows to 20,000 different sentences.

python -m benchmarks.long_essay CORPORA [--cached]
"""

import resource
import sys
from pathlib import Path
from time import perf_counter

import typer

from benchmarks.markdown import print_table
from segformer.cli.true_boundaries import segmented_essays
from segformer.corpus.values.essay import Essay
from segformer.model.describing.summaries import describe
from segformer.model.methods.registry import segformer_for
from segformer.model.segmenting.options import Options


def main(corpora: Path, cached: bool = False) -> None:
    """With --cached, sentence vectors come from the disk cache where it has them. The encoder is loaded either way."""
    pairs = segmented_essays(corpora / "wiki-en.validation.jsonl.xz")
    sentences = list(dict.fromkeys(sentence for essay, _ in pairs for sentence in essay.sentences))
    segmenter = segformer_for("en", disk_cache=cached)
    segmenter.warm_up()

    def row(count: int) -> list[str]:
        essay = Essay.from_sentences(sentences[:count], id="long", language="en")
        segmenter.vectors(essay.sentences)
        began = perf_counter()
        proposal = segmenter.trace(essay, Options()).proposal
        traced = perf_counter()
        segmenter.trace(essay, Options(segments=count // 10))
        counted = perf_counter()
        describe(segmenter, essay, proposal.segmentation, Options())
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        return [f"{count:,}", f"{traced - began:.1f} s", f"{counted - traced:.1f} s", f"{peak / 1e9:.2f} GB"]

    header = ["sentences", "segmenting, after the encoder", "again with `--segments`, a tenth as many", "peak memory"]
    print_table(header, map(row, (5000, 10_000, 20_000)))


if __name__ == "__main__":
    typer.run(main)
