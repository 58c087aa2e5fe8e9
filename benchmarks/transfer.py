"""Imports many essays, then exports them in every format, each in a process of its own: time and peak memory.

    python -m benchmarks.transfer CORPORA [--essays 10000] [--formats jsonl csv]

Memory is flat when the peak for all essays is close to the peak for a tenth of them.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from segformer.corpus.reading import read_path
from segformer.corpus.writing.formats import FORMATS

SENTENCES = 30


def write_essays(corpus: Path, count: int, path: Path) -> None:
    """The openings of real articles, about as long as a student's essay."""
    with path.open("w", encoding="utf-8") as file:
        for record in islice(read_path(corpus), count):
            starts = record.segmentation.starts if record.segmentation else (0,)
            essay = {"id": record.essay.id, "language": "en", "sentences": record.essay.sentences[:SENTENCES]}
            print(json.dumps(essay | {"segments": [{"start": n} for n in starts if n < SENTENCES]}), file=file)


def measured(home: Path, *arguments: object) -> tuple[float, float]:
    """Seconds, and the peak of resident memory in MB."""
    environment = {name: value for name, value in os.environ.items() if name != "DATABASE_URL"}
    command = [sys.executable, "-m", "segformer", *map(str, arguments)]
    began = time.perf_counter()
    process = subprocess.Popen(command, env=environment | {"SEGFORMER_HOME": str(home)}, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{' '.join(command)} failed.")
    return time.perf_counter() - began, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--essays", type=int, default=10_000)
    parser.add_argument("--formats", nargs="+", default=list(FORMATS), choices=FORMATS)
    arguments = parser.parse_args()
    counts = (arguments.essays // 10, arguments.essays)
    print(f"| | MB for {counts[0]:,} essays | MB for {counts[1]:,} | seconds for {counts[1]:,} |")
    with TemporaryDirectory() as name:
        home = Path(name)

        def report(title: str, runs: list[tuple[float, float]]) -> None:
            print(f"| {title} | {runs[0][1]:.0f} | {runs[1][1]:.0f} | {runs[1][0]:.1f} |", flush=True)

        for count in counts:
            write_essays(arguments.corpora / "wiki-en.train.jsonl.xz", count, home / f"{count}.jsonl")
        report("import", [measured(home, "import", home / f"{n}.jsonl", "--project", n) for n in counts])
        for format in arguments.formats:
            export = ("export", "--format", format, "--overwrite", "--output", home / "export.zip", "--project")
            report(format, [measured(home, *export, count) for count in counts])


if __name__ == "__main__":
    main()
