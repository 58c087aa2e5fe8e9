"""Measures the time of a function, and the time and memory of a process."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter

import numpy as np

from benchmarks.harness.tables import Row, print_table

SEGFORMER = ("-m", "segformer")

# On Linux a process's peak memory starts at its parent's. A benchmark may hold torch, so this script is the parent.
LAUNCHER = """
import resource, subprocess, sys, time
began = time.perf_counter()
if subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL):
    sys.exit(1)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
"""


def seconds(work: Callable[..., object], *arguments: object, **keywords: object) -> float:
    began = perf_counter()
    work(*arguments, **keywords)
    return perf_counter() - began


def wait_row(what: str, waits: Sequence[float]) -> Row:
    """`waits` are in seconds."""
    return [what, str(len(waits)), *(f"{1000 * each:,.0f}" for each in np.percentile(waits, [50, 95]))]


def print_waits(rows: Iterable[Row]) -> None:
    print_table(["wait", "times", "median ms", "p95 ms"], rows)


@dataclass(frozen=True)
class Cost:
    seconds: float
    processor_seconds: float
    peak_mb: float


def environment(home: Path) -> dict[str, str]:
    """Keeps a process away from your own database and cache: it has both in `home`."""
    inherited = {name: value for name, value in os.environ.items() if name not in ("DATABASE_URL", "SEGFORMER_CACHE")}
    return inherited | {"SEGFORMER_HOME": str(home)}


def run_python(home: Path, *arguments: object, **variables: str) -> Cost:
    """Runs Python with these arguments and environment variables, and returns what that cost."""
    command = [sys.executable, *map(str, arguments)]
    launch = [sys.executable, "-S", "-c", LAUNCHER, *command]
    done = subprocess.run(launch, env=environment(home) | variables, stdout=subprocess.PIPE)
    if done.returncode:
        sys.exit(f"Error: {' '.join(command)} failed.")
    taken, processor, peak = map(float, done.stdout.split())
    return Cost(taken, processor, megabytes(peak))


def megabytes(ru_maxrss: float) -> float:
    """`getrusage` gives the peak in bytes on macOS, and in kilobytes elsewhere."""
    return ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
