"""Prints a table as the docs hold it."""

from collections.abc import Iterable, Sequence

from segformer.corpus.measures.bootstrap import Estimate


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Each row appears as soon as it is known."""
    print("|", " | ".join(header), "|")
    print("|", " | ".join("---" for _ in header), "|")
    for row in rows:
        print("|", " | ".join(row), "|", flush=True)
    print()


def plus_minus(estimate: Estimate) -> str:
    """In percent, with the longer arm of the interval, for tables that have no room for both ends."""
    value, low, high = estimate.value, estimate.low, estimate.high
    if value is None or low is None or high is None:
        return estimate.text(1, 100)
    return f"{100 * value:z.1f} ±{100 * max(value - low, high - value):.1f}"
