"""Formats a number with its noun, as in "1 essay" or "1,200 essays"."""

from collections.abc import Sequence


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def some_named(names: Sequence[str], most: int = 10) -> str:
    """For example "“a”, “b” and 3 more"."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(f"“{name}”" for name in names[:most]) + more
