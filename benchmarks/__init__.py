"""Programs that print the figures quoted in the docs. Run one with `python -m benchmarks.NAME`."""
