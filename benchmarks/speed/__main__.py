"""Measures time and memory. docs/benchmarks.md has the results."""

from benchmarks.harness.commands import run_command_line
from benchmarks.speed import rivals, visit

run_command_line(__doc__, rivals.rivals, visit.start, visit.click)
