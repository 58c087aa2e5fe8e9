"""Times `segformer finetune` on the first 20 essays of MedQuAD, and scores the model on the test essays.

python -m benchmarks.finetuning CORPORA [--adapter] [--warm-cache]
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import typer

from benchmarks.markdown import print_table
from segformer.cli.true_boundaries import segmented_essays
from segformer.corpus.formats.jsonl import record_line
from segformer.corpus.reading import read_path
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.segmentation import Segmentation
from segformer.model.methods.registry import propose_for_all
from segformer.model.segmenting.options import Options
from segformer.model.training.finetuning.comparison import Comparison

ESSAYS = 20


def main(corpora: Path, adapter: bool = False, warm_cache: bool = False, scores: bool = True) -> None:
    """The time is the whole command's, from an empty cache of vectors unless --warm-cache is given."""
    records = list(islice(read_path(corpora / "medquad.train.jsonl.xz"), ESSAYS))
    with tempfile.TemporaryDirectory() as scratch:
        corpus, model = Path(scratch, "corrected.jsonl"), Path(scratch, "model")
        corpus.write_text("\n".join(map(record_line, records)), encoding="utf-8")
        command = [sys.executable, "-m", "segformer", "finetune", "--corpus", str(corpus), "--output", str(model)]
        cache = {} if warm_cache else {"SEGFORMER_CACHE": str(Path(scratch, "cache"))}
        began = time.monotonic()
        subprocess.run([*command, *["--adapter"] * adapter], env=os.environ | cache, check=True)
        print(f"\nThe command took {time.monotonic() - began:.0f} s.\n")
        if scores:
            _score(corpora, model, {_source(record.essay) for record in records})


def _score(corpora: Path, model: Path, sources: set[str]) -> None:
    essays, truth = zip(*segmented_essays(corpora / "medquad.test.jsonl.xz"), strict=True)
    after = _segmented(essays, str(model), Options())
    groups = {
        "all": range(len(essays)),
        "the same source": [number for number, essay in enumerate(essays) if _source(essay) in sources],
        "other sources": [number for number, essay in enumerate(essays) if _source(essay) not in sources],
    }
    for options in (Options(), Options(granularity="medium")):
        before = _segmented(essays, "english", options)
        rows = []
        for name, numbers in groups.items():
            found = Comparison.of(*([side[number] for number in numbers] for side in (truth, before, after)))
            pk = (side["pk"].text(1, 100) for side in (found.before, found.after, found.change))
            edits = (side["edits"].text(2, 1) for side in (found.before, found.after))
            rows.append([f"{name}, {found.essays}", *pk, *edits])
        print(f"Before is english at granularity {options.granularity}.\n")
        print_table(["test essays", "Pk before", "Pk after", "change", "edits before", "edits after"], rows)


def _source(essay: Essay) -> str:
    return essay.id.split("_")[1]


def _segmented(essays: Sequence[Essay], model: str, options: Options) -> list[Segmentation]:
    return [each.segmentation for each in propose_for_all(essays, options, model=model, disk_cache=True)]


if __name__ == "__main__":
    typer.run(main)
