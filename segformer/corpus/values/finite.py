"""Replaces infinity and NaN, which JSON cannot hold. Input can produce them: Python reads 1e999 as infinity."""

import math
from collections.abc import Mapping
from typing import Any


def json_safe(value: Any) -> Any:
    """The value with infinity as the text "Infinity" and NaN as None, also within lists and objects."""
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"
    if isinstance(value, Mapping):
        return {name: json_safe(each) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return (list if isinstance(value, list) else tuple)(map(json_safe, value))
    return value


def finite_or_none(number: float | None) -> float | None:
    return number if number is not None and math.isfinite(number) else None
