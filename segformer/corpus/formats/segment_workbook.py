"""The table of `segment_table` as an Excel workbook. Every text is a text cell, so none can become a formula."""

import io
from collections.abc import Iterable, Sequence
from typing import IO

from xlsxwriter import Workbook

from segformer.corpus.errors import UserError
from segformer.corpus.formats.parts.layers import Entry
from segformer.corpus.formats.parts.spreadsheet import Cell
from segformer.corpus.formats.segment_table import table

_MOST_ROWS = 1_048_576
_LONGEST_CELL = 32_767
"""In UTF-16 units."""
_WIDTHS = {"essay_title": 28, "label": 20, "title": 24, "text": 100}


def write(entries: Iterable[Entry], stream: IO[bytes], imported: Sequence[str] = ()) -> None:
    write_rows(table(entries, imported), stream)


def write_rows(rows: Iterable[Sequence[Cell]], stream: IO[bytes]) -> None:
    """The first row is the header, and the first cell of every other row names its essay."""
    file = io.BytesIO()
    # In memory, because a demo visitor's text must not reach a temporary file.
    book = Workbook(file, {"in_memory": True})
    sheet, bold, plain = book.add_worksheet("Segments"), book.add_format({"bold": True}), book.add_format()
    for number, row in enumerate(rows):
        if number == _MOST_ROWS:
            raise UserError(f"An Excel sheet holds {_MOST_ROWS:,} rows, and there are more segments: choose CSV.")
        for column, cell in enumerate(row):
            if number == 0:
                sheet.set_column(column, column, _WIDTHS.get(str(cell), len(str(cell)) + 4))
                sheet.write_string(0, column, str(cell), bold)
            elif not isinstance(cell, str):
                sheet.write(number, column, cell)
            elif len(cell.encode("utf-16-le", "surrogatepass")) > 2 * _LONGEST_CELL:
                raise UserError(
                    f"An Excel cell holds {_LONGEST_CELL:,} characters, and a segment of {row[0]!r} needs more: "
                    "choose CSV, or divide that segment."
                )
            elif cell.startswith("<r>"):  # XlsxWriter would copy such a text into the file as XML.
                sheet.write_rich_string(number, column, cell[0], plain, cell[1:])
            else:
                sheet.write_string(number, column, cell)
    sheet.freeze_panes(1, 0)
    book.close()
    stream.write(file.getvalue())
