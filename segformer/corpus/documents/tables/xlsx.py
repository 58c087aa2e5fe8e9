"""Excel workbooks: every visible sheet that holds essays."""

import warnings
from collections.abc import Iterator
from datetime import datetime, time
from itertools import repeat
from typing import Any

from openpyxl import load_workbook
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._reader import WorkSheetParser

from segformer.corpus import limits
from segformer.corpus.documents.office.package import Package
from segformer.corpus.documents.tables import table
from segformer.corpus.source import NoEssaysError, Source, parsing
from segformer.corpus.values.record import Record

# openpyxl warns about styles and extensions that it drops, which do not affect the text.
warnings.filterwarnings("ignore", module="openpyxl")


def read(source: Source) -> Iterator[Record]:
    package = Package(source)
    with parsing("Excel workbook"):
        _check_size(package)
        workbook = load_workbook(package.file, read_only=True, data_only=True)
    sheets = [sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"]
    if len(sheets) == 1:
        yield from table.records_from(_rows(sheets[0]), source, source.id, is_grid=True)
        return
    for sheet in sheets:
        with source.part(f"sheet {sheet.title}"):
            try:
                yield from table.records_from(_rows(sheet), source, source.id_of(sheet.title), is_grid=True)
            except NoEssaysError as error:
                source.warn(f"It was skipped. {error}")


def _check_size(package: Package) -> None:
    for name in package.names:
        if not name.lower().endswith((".png", ".jpg", ".jpeg", ".gif", ".emf", ".bin")):
            size = package.measure(name)
            if name.endswith(("styles.xml", "workbook.xml", ".rels")):
                limits.check(size, limits.WORKBOOK_STYLE_BYTES, "bytes", f"Unpacked, {name}")


def _rows(sheet: Any) -> Iterator[list[str]]:
    """Yields each row up to its last value. `iter_rows` would pad it to the last styled cell, up to 16,000 columns."""
    book, last = sheet.parent, 0
    dates = {"epoch": book.epoch, "date_formats": book._date_formats, "timedelta_formats": book._timedelta_formats}
    with parsing("Excel workbook"), sheet._get_source() as part:
        for number, cells in WorkSheetParser(part, sheet._shared_strings, data_only=True, **dates).parse():
            limits.check(number, limits.LINES, "rows", "The sheet")
            values = {cell["column"]: shown for cell in cells if (shown := _shown(cell["value"]))}
            if values:
                yield from repeat([], number - last - 1)
                yield [values.get(column, "") for column in range(1, max(values) + 1)]
                last = number


def _shown(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    elif isinstance(value, datetime) and value.time() == time():
        value = value.date()
    return "" if value is None else unescape(str(value))
