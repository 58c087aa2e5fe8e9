"""Measures time and memory, for docs/benchmarks.md."""
