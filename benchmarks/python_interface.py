"""How long `import segformer` takes, and how fast many texts are segmented in Python beside the command.

python -m benchmarks.python_interface [CORPUS] [--essays 20]
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
from itertools import islice
from pathlib import Path
from statistics import median

from segformer.corpus.reading import read_path

TIMED = "import sys, time; start = time.perf_counter(); {}; print(time.perf_counter() - start, 'torch' in sys.modules)"
TEXTS = "import json, segformer; texts = [json.loads(line)['text'] for line in open('texts.jsonl')]; "
WAYS = {
    "the command": ["-m", "segformer", "segment", "texts.jsonl"],
    "one call": ["-c", TEXTS + "segformer.segment(texts)"],
}


def python(*arguments: str, **options: object) -> str:
    return subprocess.check_output([sys.executable, *arguments], text=True, **options)  # type: ignore[call-overload]


def time_imports() -> None:
    for statement in ("import segformer", "from segformer import segment"):
        seconds, torch = zip(*(python("-c", TIMED.format(statement)).split() for _ in range(5)), strict=True)
        print(f"{statement}: {median(map(float, seconds)):.3f} s, torch loaded: {torch[0]}")


def time_ways(corpus: Path, essays: int) -> None:
    """Each way is a new process with an empty cache, and its start counts."""
    lines = [json.dumps({"text": record.essay.text}) for record in islice(read_path(corpus), essays)]
    for name, arguments in WAYS.items():
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "texts.jsonl").write_text("\n".join(lines))
            before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
            python(*arguments, cwd=folder, env=os.environ | {"SEGFORMER_HOME": f"{folder}/home"})
            print(f"{name}: {sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before:.1f} s of processor time")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, nargs="?")
    parser.add_argument("--essays", type=int, default=20)
    arguments = parser.parse_args()
    time_imports()
    if arguments.corpus:
        time_ways(arguments.corpus, arguments.essays)


if __name__ == "__main__":
    main()
