"""Turns Pydantic's validation errors into messages for the user."""

from collections.abc import Mapping, Sequence
from typing import Any

_CAUSES = {"missing": "is missing", "extra_forbidden": "is not known"}
_LONGEST_NAME = 80


def describe_validation_error(errors: Sequence[Mapping[str, Any]], noun: str = "field", *, skip: int = 0) -> str:
    """Describes the first of `ValidationError.errors()` in one sentence, without the value, which may be private.

    `skip` drops the first parts of the error's location, such as FastAPI's `body`.
    """
    first = errors[0]
    place = ".".join(map(str, first["loc"][skip:]))[:_LONGEST_NAME]
    cause = _CAUSES.get(first["type"], f"is wrong ({first['msg']})")
    return f"The {noun} {place} {cause}." if place else f"The content {cause}."
