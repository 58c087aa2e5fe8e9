"""What Pydantic refused, in words for the user."""

from collections.abc import Mapping, Sequence
from typing import Any

_CAUSES = {"missing": "is missing", "extra_forbidden": "is not known"}
_LONGEST_NAME = 80


def first_fault(errors: Sequence[Mapping[str, Any]], noun: str = "field", *, skip: int = 0) -> str:
    """One sentence on the first of a `ValidationError.errors()`. It never repeats the value: that may be private.

    `skip` leaves out the first parts of the place, such as FastAPI's `body`.
    """
    first = errors[0]
    place = ".".join(map(str, first["loc"][skip:]))[:_LONGEST_NAME]
    cause = _CAUSES.get(first["type"], f"is wrong ({first['msg']})")
    return f"The {noun} {place} {cause}." if place else f"The content {cause}."
