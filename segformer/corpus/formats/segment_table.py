"""CSV with one row per segment, for counting and coding in a spreadsheet. It cannot be imported back."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from typing import IO

from segformer.corpus.formats.parts.layers import Entry, Layer, rows_of
from segformer.corpus.formats.parts.spreadsheet import IMPORTED, Cell, imported_cell, write_csv
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.placed import PlacedSegment, placed_segments

_OF_ESSAY = ("essay_id", "essay_title")
_OF_SEGMENT = (
    *("level", "segment", "label", "title", "position", "first_sentence", "start_char", "end_char"),
    *("sentences", "words", "characters", "share_of_essay", "made_by", "annotator", "text"),
)
_WITHOUT_SPACES = ("zh", "ja", "th")

write_rows = write_csv


def write(entries: Iterable[Entry], stream: IO[bytes], imported: Sequence[str] = ()) -> None:
    write_rows(table(entries, imported), stream)


def table(entries: Iterable[Entry], imported: Sequence[str]) -> Iterator[Sequence[Cell]]:
    yield header(imported)
    for essay, layer in rows_of(entries):
        if layer:
            yield from rows(essay, layer, imported)


def header(imported: Sequence[str]) -> list[str]:
    return [*_OF_ESSAY, *(IMPORTED + name for name in imported), *_OF_SEGMENT]


def rows(
    essay: Essay, layer: Layer, imported: Sequence[str], only: Container[tuple[int, int]] | None = None
) -> Iterator[list[Cell]]:
    """A row for each segment, or for those whose level and first sentence are in `only`."""
    about = [str(essay.id), essay.title, *(imported_cell(essay.metadata.get(name)) for name in imported)]
    numbers: Counter[int] = Counter()
    for segment in placed_segments(layer.segmentation, essay.excluded):
        if only is None or (segment.level, segment.first) in only:
            cells = _cells(essay, segment) | {"segment": numbers[segment.level]}
            cells |= {"made_by": layer.maker.kind, "annotator": layer.maker.name}
            yield [*about, *(cells[name] for name in _OF_SEGMENT)]
        numbers[segment.level] += 1


def _cells(essay: Essay, segment: PlacedSegment) -> dict[str, Cell]:
    start, end = essay.spans[segment.first][0], essay.spans[segment.last][1]
    excluded, essay_length = set(essay.excluded), len(essay) - len(essay.excluded)
    own = [essay.sentences[number] for number in range(segment.first, segment.last + 1) if number not in excluded]
    return {
        "level": segment.level,
        "label": segment.label,
        "title": segment.title,
        "position": round(segment.before / essay_length, 4),
        "first_sentence": segment.first,
        "start_char": start,
        "end_char": end,
        "sentences": segment.length,
        "words": None if essay.language in _WITHOUT_SPACES else sum(len(each.split()) for each in own),
        "characters": end - start - sum(len(essay.sentences[n]) for n in excluded if segment.first < n < segment.last),
        "share_of_essay": round(segment.length / essay_length, 4),
        "text": essay.text[start:end],
    }
