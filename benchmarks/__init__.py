"""Prints the figures that the docs quote. See `python -m benchmarks.speed --help` and `benchmarks.experiments`."""
