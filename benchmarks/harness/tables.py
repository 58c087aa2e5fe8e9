"""Prints results as Markdown tables, ready to paste into the docs."""

from collections.abc import Iterable, Sequence

from segformer.corpus.measures.bootstrap import Estimate

Row = list[str]


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Prints each row as soon as it is known."""
    print("|", " | ".join(header), "|")
    print("|", " | ".join("---" for _ in header), "|", flush=True)
    for row in rows:
        print("|", " | ".join(row), "|", flush=True)
    print()


def plus_minus(estimate: Estimate) -> str:
    """A percentage with the distance to the farther end of its interval, such as `31.4 ±2.7`."""
    value, low, high = estimate.value, estimate.low, estimate.high
    if value is None or low is None or high is None:
        return estimate.text(1, 100)
    return f"{100 * value:z.1f} ±{100 * max(value - low, high - value):.1f}"
