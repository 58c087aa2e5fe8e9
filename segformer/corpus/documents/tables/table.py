"""Reads a table from any source: finds its header, then takes one essay or one sentence per row."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from statistics import median

from segformer.corpus.formats import sentence_table
from segformer.corpus.formats.parts.fields import TEXT_NAMES, plain_name, record_from_fields, text_field
from segformer.corpus.source import NoEssaysError, Source
from segformer.corpus.splitting.marks import IDEOGRAPH, ends_sentence
from segformer.corpus.values.essay import FileName
from segformer.corpus.values.record import Record

SAMPLE_ROWS = 200
Cells = Sequence[str]
_TOTAL = re.compile(
    r"(?:(?:grand |sub-?)?totals?|sum(?:me)?|average|mean|gesamt\w*|durchschnitt|somme|moyenne|[合总]计)\W*",
    re.IGNORECASE,
)


def filled(row: Cells) -> int:
    return sum(bool(cell.strip()) for cell in row)


def names_text(row: Cells) -> bool:
    return any(len(cell) < 30 and plain_name(cell) in {*TEXT_NAMES, "sentence"} for cell in row)


def start_of(sample: Sequence[Cells]) -> tuple[int, bool]:
    """Returns the index of the table's first row, and whether it is a header. Sparse title rows are skipped."""
    usual = max(Counter(map(filled, sample)).items(), key=lambda each: each[0] * each[1])[0]
    top = list(enumerate(sample[:20]))
    wide = [index for index, row in top if filled(row) >= min(usual, max(2, 0.6 * usual))]
    named = [index for index in wide if names_text(sample[index])]
    first = wide[0] if wide else 0
    if named and not any(_holds_prose(sample[index]) for index in wide if index < named[0] and usual > 2):
        return named[0], True
    if _holds_prose(sample[first]) or _is_like_the_rest(sample[first], sample[first + 1 :]):
        return next((index for index in range(first) if _holds_prose(sample[index])), first), False
    return first, True


def _holds_prose(row: Cells) -> bool:
    return any(len(cell) > 120 or (len(cell) > 15 and ends_sentence(cell.strip()) and "?" not in cell) for cell in row)


def _is_like_the_rest(row: Cells, rest: Sequence[Cells]) -> bool:
    """Whether a row is data, not a header.

    A header can be a long question from a form. A data row has numbers, dates or codes like the rows below it.
    """
    longest = max(row, key=len).strip()
    if rest and row[0].isdecimal() and rest[0][0] == str(int(row[0][:9]) + 1) and not "".join(row[1:]).isdecimal():
        return True
    if not rest or len(longest) <= 15:
        return False
    is_as_long = len(longest) > 0.8 * median(max(map(len, each)) for each in rest)
    if "?" in longest[:-1] and is_as_long:
        return True
    shapes = [{_shape(each[place]) for each in rest if place < len(each)} for place in range(len(row))]
    coded = [
        "0" in _shape(cell) and _shape(cell) in below
        for cell, below in zip(row, shapes, strict=True)
        if cell.strip() not in (longest, "") and any("0" in shape for shape in below)
    ]
    if coded:
        return any(coded)
    is_running = longest.count(" ") > 4 or len(IDEOGRAPH.findall(longest)) > 15
    return is_running and (is_as_long or longest[0].islower()) and longest[-1] not in "?:？："


def is_total(row: Cells) -> bool:
    """Whether it is a spreadsheet's row of totals: a word such as `Total`, and otherwise only figures."""
    first, *others = [cell.strip() for cell in row if cell.strip()] or [""]
    return bool(_TOTAL.fullmatch(first)) and not any(sign.isalpha() for cell in others for sign in cell)


def _shape(cell: str) -> str:
    return re.sub(r"\d+", "0", cell.strip()[:40])


def records_from(rows: Iterable[Cells], source: Source, id: str, *, is_grid: bool = False) -> Iterator[Record]:
    """With `is_grid` (a spreadsheet), cells beyond the header are unnamed columns. Otherwise they are an error."""
    numbered = ((number, row) for number, row in enumerate(rows, 1) if filled(row) and not is_total(row))
    sample = list(islice(numbered, SAMPLE_ROWS))
    if not sample:
        raise NoEssaysError("The table is empty.")
    index, has_header = start_of([row for _, row in sample])
    header, sample = sample[index][1] if has_header else [], sample[index + has_header :]
    if not sample:
        raise NoEssaysError("The table is empty below its header.")
    widest = max(len(row) for _, row in sample)
    names = _names(header, max(len(header), widest) if is_grid else len(header) or widest)
    body = _fields(chain(sample, numbered), header, names, source, is_grid)
    if set(map(plain_name, names)) >= sentence_table.MAIN_COLUMNS and not source.options.text_column:
        plain = list(map(sentence_table.column_name, names))
        yield from sentence_table.records_from(
            ((number, dict(zip(plain, row.values(), strict=False))) for number, row in body), source
        )
        return
    source.columns = tuple(names)
    column = source.text_column = _text_column(names, [row for _, row in sample], source)
    for count, (number, fields) in enumerate(body, 1):
        with source.part(f"row {number}"):
            yield record_from_fields(fields, source, FileName(f"{id}-{count}"), column)


def _names(header: Cells, width: int) -> list[str]:
    names: dict[str, None] = {}
    for position in range(width):
        name = " ".join(header[position].split()) if position < len(header) else ""
        names[name if name and name not in names else f"{name or 'column'} {position + 1}"] = None
    return list(names)


def _fields(
    rows: Iterable[tuple[int, Cells]], header: Cells, names: list[str], source: Source, is_grid: bool
) -> Iterator[sentence_table.Row]:
    for number, row in rows:
        if not is_grid and filled(row[len(names) :]):
            source.refuse(f"row {number}: It has more cells than the header: put quotes around text with separators.")
        elif row != header:
            cells = [cell.strip() for cell in row] + [""] * len(names)
            beyond = {f"column {place + 1}": cells[place] for place in range(len(names), len(row)) if cells[place]}
            yield number, dict(zip(names, cells, strict=False)) | beyond


def _text_column(names: list[str], sample: list[Cells], source: Source) -> str:
    lengths = {
        name: sum(len(row[position]) for row in sample if position < len(row)) / len(sample)
        for position, name in enumerate(names)
    }
    column = text_field(lengths, source)
    if column is None:
        raise NoEssaysError(f"No column holds essays: name the one that does, from {', '.join(names)}.")
    rivals = [name for name in names if name != column and lengths[name] > max(50, lengths[column] / 2)]
    if rivals and not source.options.text_column:
        source.warn(f"The essays were taken from the column {column!r}, but {rivals[0]!r} holds long text too.")
    return column
