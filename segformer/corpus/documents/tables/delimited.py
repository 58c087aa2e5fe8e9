"""CSV and TSV. The separator is detected."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from segformer.corpus import limits
from segformer.corpus.documents.tables import table
from segformer.corpus.errors import InputError
from segformer.corpus.source import Source
from segformer.corpus.values.record import Record

# Tab-separated files often use no quoting, so a quotation mark in them may be part of the essay.
_DIALECTS: list[dict[str, Any]] = [
    *({"delimiter": each, "strict": True, "skipinitialspace": True} for each in ",;\t|"),
    {"delimiter": "\t", "quoting": csv.QUOTE_NONE},
    *({"delimiter": each, "skipinitialspace": True} for each in ",;"),
]
_EXCEL_HINT = re.compile(r'"?sep=."?\s*', re.IGNORECASE)

csv.field_size_limit(max(csv.field_size_limit(), limits.ESSAY_CHARACTERS + 1))


def read(source: Source) -> Iterator[Record]:
    start = source.start_of_text()
    dialect = max(_DIALECTS, key=lambda each: _fit(start, each))
    return table.records_from(_rows(source, dialect), source, source.id)


def _fit(start: str, dialect: dict[str, Any]) -> tuple[bool, bool, float, int]:
    """Scores a dialect. The right one finds a header with a text column, and rows as wide as that header."""
    sample: list[list[str]] = []
    with suppress(csv.Error):
        sample += islice(filter(table.filled, csv.reader(io.StringIO(start, newline=""), **dialect)), table.SAMPLE_ROWS)
    if not sample:
        return False, False, 0, 0
    header, *body = sample[table.start_of(sample)[0] :]
    alike = sum(len(row) == len(header) for row in body) / len(body) if body else 0
    has_columns = len(header) > 1 and (alike > 0.5 or not body)
    return table.names_text(header), has_columns, alike, len(header)


def _rows(source: Source, dialect: dict[str, Any]) -> Iterator[list[str]]:
    lines = source.lines()
    first = next(lines, "")
    reader = csv.reader(chain(["" if _EXCEL_HINT.fullmatch(first) else first], lines), **dialect)
    line = 0
    try:
        for row in reader:
            line = reader.line_num
            yield row
    except csv.Error as error:
        if "field limit" in str(error):
            subject = f"line {line + 1}: A cell, or all that follows a quote that is never closed,"
            limits.check(csv.field_size_limit() + 1, limits.ESSAY_CHARACTERS, "characters", subject)
        raise InputError(f"line {line + 1}: A quote is out of place or never closed ({error}).") from error
