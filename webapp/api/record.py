"""The JSON response for a record."""

from typing import Any

from fastapi import Response
from pydantic_core import to_json


def record_response(record: dict[str, Any]) -> Response:
    """Writes NaN as null: an imported file's metadata can contain it, but JSON cannot."""
    return Response(to_json(record, inf_nan_mode="null"), media_type="application/json")
