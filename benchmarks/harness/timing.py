"""Measures the time of a function, and the time and memory of a process."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from resource import struct_rusage
from time import perf_counter

import numpy as np

from benchmarks.harness.tables import Row, print_table

SEGFORMER = ("-m", "segformer")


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
    began = perf_counter()
    process = subprocess.Popen(command, env=environment(home) | variables, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"Error: {' '.join(command)} failed.")
    return Cost(perf_counter() - began, usage.ru_utime + usage.ru_stime, peak_mb(usage))


def peak_mb(usage: struct_rusage) -> float:
    return usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
