"""Writes CSV for spreadsheets. Users' text is escaped, so that none is run as a formula."""

import codecs
import csv
import re
from collections.abc import Iterable
from typing import IO, Any

from segformer.corpus.formats.parts.json_items import json_line

Cell = str | int | float | None
IMPORTED = "metadata."
"""The prefix of imported columns."""

# Text with its own leading apostrophes is escaped too, so that unescaping is unambiguous.
_FORMULA = re.compile(r"'*(?:\s*[=+\-@]|[\t\r])")


def escape_cell(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def unescape_cell(cell: str) -> str:
    """The reverse of `escape_cell`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def imported_cell(value: Any) -> Cell:
    """A value of an essay's metadata. A list or an object is written as JSON."""
    return json_line(value) if isinstance(value, list | dict) else value


def write_csv(rows: Iterable[Iterable[Cell]], stream: IO[bytes]) -> None:
    stream.write(codecs.BOM_UTF8)  # Without a BOM, Excel assumes the system's code page.
    escaped = ([escape_cell(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    csv.writer(codecs.getwriter("utf-8")(stream)).writerows(escaped)
