"""CSV with one row per sentence, for spreadsheets. Any table with the `MAIN_COLUMNS` can be imported."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise
from typing import IO, Any

from segformer.corpus import limits
from segformer.corpus.errors import InputError
from segformer.corpus.formats.parts.fields import language_and_rest, plain_name
from segformer.corpus.formats.parts.label_columns import AS_EXPORTED, Labels, label_cells, segment_labels
from segformer.corpus.formats.parts.layers import Entry, Layer, maker_of, merged, rows_of
from segformer.corpus.formats.parts.sentence_list import SentenceList
from segformer.corpus.formats.parts.spans import stated_level
from segformer.corpus.formats.parts.spreadsheet import IMPORTED, imported_cell, unescape_cell, write_csv
from segformer.corpus.source import Source
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.record import Record
from segformer.corpus.values.segmentation import LEVELS

COLUMNS = (
    *("essay_id", "sentence_number", "segment", "label", "sentence", "starts_paragraph"),
    *("is_heading", "heading", "note", "title", "language", "made_by", "annotator"),
    *("action", "proposed_by", "model_hash", "proposed_at", "probability"),
    *("segment_level", "segment_1", "segment_2", "label_1", "label_2", "label_3", "heading_level", "is_excluded"),
    AS_EXPORTED,
)
MAIN_COLUMNS = {"essay_id", "segment", "sentence"}

_KEY = ("essay_id", "made_by", "annotator")
_YES = ("1", "1.0", "true", "yes", "x", "wahr", "vrai")

Row = tuple[int, dict[str, str]]


def column_name(header: str) -> str:
    return header if header.startswith(IMPORTED) else plain_name(header)


def records_from(rows: Iterable[Row], source: Source) -> Iterator[Record]:
    """Each row is its row number and a dict of cells keyed by `column_name`."""
    return merged(_records(rows, source))


def _records(rows: Iterable[Row], source: Source) -> Iterator[Record]:
    seen: set[int] = set()
    for copy in _without_strays(_copies(rows), source):
        number, first = copy[0]
        with source.part(f"row {number}"):
            # Two essays may have one id, but then each starts with its sentence 0.
            key = hash(_key(first))
            if key in seen and first.get("sentence_number") != "0":
                raise InputError(
                    f"The rows of {first['essay_id']!r} do not follow each other: sort the table by essay."
                )
            seen.add(key)
            yield _record([row for _, row in copy], source)


def _without_strays(copies: Iterable[list[Row]], source: Source) -> Iterator[list[Row]]:
    """Catches a slip in one row's id or annotator, which would cut the first or last sentence off an essay."""
    is_refused = False
    for copy, after in pairwise(chain(copies, [list[Row]()])):
        was_refused, is_refused = (
            is_refused,
            bool(after) and 1 in (len(copy), len(after)) and _runs_on(copy[-1][1], after[0][1]),
        )
        if is_refused:
            source.refuse(f"row {after[0][0]}: It continues the row above, but has another essay_id or annotator.")
        elif not was_refused:
            if len(copy) == 1 and "sentence_number" not in copy[0][1]:
                source.warn(
                    f"row {copy[0][0]}: It is an essay of one sentence, because no row beside it has its essay_id."
                )
            yield copy


def _runs_on(row: dict[str, str], after: dict[str, str]) -> bool:
    numbers = [each.get("sentence_number", "")[:9] for each in (row, after)]
    return (
        all(map(str.isdecimal, numbers))
        and int(numbers[1]) == int(numbers[0]) + 1
        and row["segment"] == after["segment"]
    )


def _key(row: dict[str, str]) -> tuple[str, ...]:
    return tuple(row.get(name, "") for name in _KEY)


def _starts_again(row: dict[str, str], first: dict[str, str]) -> bool:
    return row.get("sentence_number") == first.get("sentence_number") == "0"


def _copies(rows: Iterable[Row]) -> Iterator[list[Row]]:
    """Groups consecutive rows by essay and annotator."""
    copy: list[Row] = []
    for number, cells in rows:
        row = {name: unescape_cell(cell) for name, cell in cells.items()}
        if copy and not row["essay_id"] and not _starts_again(row, copy[0][1]):  # As below a merged cell.
            row |= {name: copy[0][1][name] for name in _KEY if row.get(name) == ""}
        if copy and (_key(row) != _key(copy[0][1]) or _starts_again(row, copy[0][1])):
            yield copy
            copy = []
        copy.append((number, row))
        limits.check(len(copy), limits.ESSAY_SENTENCES, "sentences", "The essay")
    if copy:
        yield copy


def _record(rows: list[dict[str, str]], source: Source) -> Record:
    if all(row.get("sentence_number", "").isdecimal() for row in rows):
        rows = sorted(rows, key=lambda row: float(row["sentence_number"]))
    essay, first, starts = SentenceList(), rows[0], _segment_starts(rows)
    segments = [(starts[start], rows[start:end]) for start, end in pairwise([*starts, len(rows)])]
    labels = dict(zip(starts, segment_labels(segments, source.warn), strict=True))
    for number, row in enumerate(rows):
        if number in starts:
            label, *sublabels = (each or None for each in labels[number])
            essay.open_segment(row.get("heading"), label, row.get("note"), starts[number], sublabels)
        if row.get("starts_paragraph", "").lower() in _YES:
            essay.open_paragraph()
        heading_level = _level(row, "heading_level") if row.get("is_heading", "").lower() in _YES else 0
        essay.add(row["sentence"], heading_level=heading_level, excluded=row.get("is_excluded", "").lower() in _YES)
    maker = maker_of(first.get("made_by") or None, first.get("annotator"))
    id = first["essay_id"] or source.id
    language, other = first.get("language"), dict[str, Any]()
    if "made_by" not in first:  # Trust the stated language only in our own tables.
        language, other = language_and_rest({"language": language}, " ".join(essay.sentences), source)
    metadata = other | _metadata(rows)
    return essay.record(source, id, maker, language=language, title=first.get("title"), metadata=metadata)


def _level(row: dict[str, str], column: str) -> int:
    typed = row.get(column) or "1"
    if not (level := stated_level(re.sub(r"[.,]0+$", "", typed))):
        raise InputError(f"{column} must be 1, 2 or 3, but is {typed[:20]!r}.")
    return level


def _segment_starts(rows: list[dict[str, str]]) -> dict[int, int]:
    """The level of each segment, by the number of its first row."""
    starts, segment, has_text = {}, "", False
    for number, (row, name) in enumerate(zip(rows, _segment_names(rows), strict=True)):
        if name not in ("", segment):
            segment = name
            starts[number] = _level(row, "segment_level") if has_text else 1
        has_text = has_text or bool(row["sentence"].strip())
    return starts


def _segment_names(rows: list[dict[str, str]]) -> list[str]:
    """Each row's segment, spelled in one way. Among numbers, a cell such as `#N/A` is a slip and no new segment."""
    names = [re.sub(r"(?<=\d)[.,]0$", "", unicodedata.normalize("NFKC", row["segment"])) for row in rows]
    words = [name for name in names if name and not re.fullmatch(r"-?\d[\d.,eE+]*", name)]
    if words and 3 * len(words) <= sum(map(bool, names)):
        raise InputError(f"The essay's segments are numbered, but one of its rows has the segment {words[0][:20]!r}.")
    return [names[0] or names[1], *names[1:]] if len(names) > 2 and all(names[1:]) else names


def _metadata(rows: list[dict[str, str]]) -> dict[str, str]:
    """An extra column becomes essay metadata if all its non-empty cells have the same value."""
    said = {name: {row.get(name, "") for row in rows} - {""} for name in rows[0] if name not in COLUMNS}
    return {re.sub("^metadata[._]", "", name): values.pop() for name, values in said.items() if len(values) == 1}


def write(entries: Iterable[Entry], stream: IO[bytes], imported: Sequence[str] = ()) -> None:
    """The `imported` columns follow ours, each as `metadata.NAME`."""
    rows = (
        [*map(row.get, COLUMNS), *(imported_cell(essay.metadata.get(name)) for name in imported)]
        for essay, layer in rows_of(entries)
        for row in _rows(essay, layer)
    )
    write_csv(chain([[*COLUMNS, *(IMPORTED + name for name in imported)]], rows), stream)


def _rows(essay: Essay, layer: Layer | None) -> Iterator[dict[str, Any]]:
    paragraphs, excluded = set(essay.paragraph_starts or ()), set(essay.excluded)
    segments = _segment_cells(essay, layer) if layer else [{}] * len(essay)
    for number, (sentence, cells) in enumerate(zip(essay.sentences, segments, strict=True)):
        yield cells | {
            "essay_id": essay.id,
            "sentence_number": number,
            "sentence": sentence,
            "starts_paragraph": None if essay.paragraph_starts is None else int(number in paragraphs),
            "is_heading": int(number in essay.level_of_heading),
            "heading_level": essay.level_of_heading.get(number),
            "is_excluded": int(number in excluded),
            "title": essay.title,
            "language": essay.language,
        }


def _segment_cells(essay: Essay, layer: Layer) -> Iterator[dict[str, Any]]:
    """Yields each sentence's segment cells. `segment_2` numbers the segments of level 2, and `segment` all of them."""
    cells: dict[str, Any] = {"made_by": layer.maker.kind, "annotator": layer.maker.name}
    labels: Labels = {}
    for index, part in enumerate(layer.parts(essay)):
        segment = part.segment
        for level in LEVELS[segment.level - 1 :]:
            cells[f"segment_{level}"] = cells.get(f"segment_{level}", -1) + 1
            labels[level] = segment.label_at(level) or ""
        cells |= {"segment": index} | label_cells(labels)
        opening = {"heading": segment.heading, "note": segment.note, "segment_level": segment.level}
        yield cells | opening | (part.history or {})
        yield from [dict(cells)] * (len(part.sentences) - 1)
