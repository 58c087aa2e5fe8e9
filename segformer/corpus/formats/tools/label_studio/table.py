"""Label Studio's CSV and TSV: JSON-MIN with a row for each item, and JSON in the cells."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from segformer.corpus import limits
from segformer.corpus.errors import InputError
from segformer.corpus.formats.parts.fields import plain_name
from segformer.corpus.formats.parts.json_items import parsed
from segformer.corpus.source import Source

OWN_FIELDS = {"annotation_id", "annotator"}
"""The columns that identify a table as a Label Studio export."""
ANNOTATION_FIELDS = (*OWN_FIELDS, "created_at", "updated_at", "lead_time", "agreement")
"""Columns that describe the annotation, and so are not essay metadata."""
_TOP_LINES = 20

csv.field_size_limit(max(csv.field_size_limit(), limits.ESSAY_CHARACTERS + 1))


def separator_in(start: str) -> str | None:
    """The table's separator, or None if the file is not a Label Studio table."""
    lines = start[:50_000].splitlines()[:_TOP_LINES]
    return next((each for line in lines for each in ",;\t|" if _names(line.split(each)) >= OWN_FIELDS), None)


def _names(cells: list[str]) -> set[str]:
    return {plain_name(cell) for cell in cells if len(cell) < 30}


def rows(source: Source, separator: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yields the rows. Cells are not trimmed, because span offsets count from the text's first character."""
    table = csv.reader(source.lines(), delimiter=separator, skipinitialspace=separator != "\t")
    header: list[str] = []
    try:
        for number, row in enumerate(table, 1):
            if _names(row) >= OWN_FIELDS:
                header = [_field(cell.strip()) for cell in row]
            elif header and "".join(row[len(header) :]).strip():
                source.refuse(
                    f"row {number}: It has more cells than the header: put quotes around text with separators."
                )
            elif header and "".join(row).strip():
                yield f"row {number}", {name: _value(cell) for name, cell in zip(header, row, strict=False) if name}
    except csv.Error as error:
        raise InputError(
            f"line {table.line_num}: A quote is out of place, or a cell is too large ({error})."
        ) from error


def _field(name: str) -> str:
    return plain_name(name) if plain_name(name) in (*ANNOTATION_FIELDS, "id") else name


def _value(cell: str) -> Any:
    with suppress(InputError):
        return parsed(cell) if re.match(r'\s*(?:\[\s*[{"]|\{\s*")', cell) else cell
    return cell
