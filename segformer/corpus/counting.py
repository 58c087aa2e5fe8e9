"""Formats a number with its noun, as in "1 essay" or "1,200 essays"."""


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
