"""Aligns character spans to an essay's sentences, and warns of spans that do not fit."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

from segformer.corpus.errors import InputError
from segformer.corpus.formats.parts import offsets
from segformer.corpus.formats.parts.layers import Layer, merge_subsegment, record_of
from segformer.corpus.source import OffsetUnit, Source
from segformer.corpus.splitting import Warn
from segformer.corpus.splitting.marks import IDEOGRAPH
from segformer.corpus.values.essay import Essay, Span
from segformer.corpus.values.record import Maker, Record
from segformer.corpus.values.segmentation import LEVELS, Segment, Segmentation

UNLABELLED = "(unlabelled)"
"""The placeholder for tools that require a label."""
_NON_SPACE = re.compile(r"\S")


@dataclass(frozen=True, order=True)
class Mark:
    """A span that someone marked."""

    start: int
    end: int
    label: str = ""
    heading: str = ""
    note: str = ""
    level: int = 0
    """0 if the file gives none. It is used only for a span inside another span."""


@dataclass(frozen=True)
class Marking:
    """All the spans of one person or model."""

    maker: Maker
    marks: Sequence[Mark]
    finished: bool = True
    finished_at: str | None = None


def record_from_marks(
    source: Source, essay: Essay, given_text: str, markings: Sequence[Marking], usual_unit: OffsetUnit
) -> Record:
    """Builds a record from spans whose offsets refer to `given_text`.

    The offsets are in the unit that the user names, or else in the unit that fits the sentence edges best.
    """
    units: list[OffsetUnit] = [source.options.offsets or usual_unit]
    if not source.options.offsets and offsets.has_astral(given_text):
        units.append("utf-16" if usual_unit == "code-points" else "code-points")
    converters = (offsets.from_unit(given_text, unit) for unit in units)
    readings = [
        [replace(each, marks=converted(each.marks, essay.text, convert)) for each in markings] for convert in converters
    ]
    return record_from_placed(source, essay, min(readings, key=lambda reading: _misses(essay, reading)))


def record_from_placed(source: Source, essay: Essay, placed: Sequence[Marking]) -> Record:
    """Builds a record from sorted spans whose offsets are code points in the essay's own text."""
    for mark in (mark for each in placed for mark in each.marks):
        if not 0 <= mark.start < len(essay.text) or mark.end < mark.start:
            raise InputError(f"The span {mark.start} to {mark.end} lies outside the text or ends before it starts.")
    essay = _cut_where_spans_meet(essay, placed, source.warn)
    # Cached, so that identical spans from several people give each warning only once.
    segmentation = cache(partial(_segmentation, essay, warn=source.warn))
    layers = [
        Layer(segmentation(tuple(each.marks)), each.maker, (), each.finished, each.finished_at) for each in placed
    ]
    return record_of(essay, layers)


def converted(marks: Iterable[Mark], text: str, convert: Callable[[int], int]) -> list[Mark]:
    """Sorts the marks, converts their offsets to the normalised `text`, and trims white space from their ends."""
    spans = ((mark, trimmed(text, convert(mark.start), convert(mark.end))) for mark in marks)
    return sorted(replace(mark, start=start, end=end) for mark, (start, end) in spans)


def trimmed(text: str, start: int, end: int) -> Span:
    """Trims white space from both ends of a span. A span that is all white space is unchanged."""
    stop = min(end, len(text))
    if not 0 <= start < stop or not (first := _NON_SPACE.search(text, start, stop)):
        return start, end
    while text[stop - 1].isspace():
        stop -= 1
    return first.start(), stop + max(0, end - len(text))


def _misses(essay: Essay, markings: Sequence[Marking]) -> int:
    starts, ends = set(essay.offsets), {end for _, end in essay.spans}
    return sum((mark.start not in starts) + (mark.end not in ends) for each in markings for mark in each.marks)


def _sentence_around(essay: Essay, offset: int) -> int | None:
    """The sentence that the offset cuts in two, if there is one."""
    number = bisect_right(essay.offsets, offset) - 1
    return number if number >= 0 and essay.spans[number][0] < offset < essay.spans[number][1] else None


def _excerpt(essay: Essay, offset: int) -> str:
    around = f"{essay.text[max(0, offset - 20) : offset]}|{essay.text[offset : offset + 20]}"
    return f"character {offset} (“{' '.join(around.split())}”)"


def _adjacent_spans(text: str, marks: Sequence[Mark]) -> Iterator[tuple[int, int]]:
    """Yields (end, start) for each pair of spans that have only white space between them."""
    ends = sorted(mark.end for mark in marks if mark.start < mark.end)
    for mark in marks:
        if (ended := bisect_right(ends, mark.start)) and not _NON_SPACE.search(text, ends[ended - 1], mark.start):
            yield ends[ended - 1], mark.start


def _cut_where_spans_meet(essay: Essay, markings: Sequence[Marking], warn: Warn) -> Essay:
    """Splits a sentence where two spans meet inside it, because the annotator saw a sentence end that we missed."""
    text = essay.text
    meetings = {meeting for each in markings for meeting in _adjacent_spans(text, each.marks)}
    cuts: list[tuple[int, int]] = []
    for end, start in sorted(meetings):
        number = _sentence_around(essay, start)
        if number is None or not text[start].isalnum():
            continue
        within_word = end == start and text[end - 1 : end + 1].isalnum() and not IDEOGRAPH.match(text, start)
        if not within_word and end > max(essay.spans[number][0], cuts[-1][1] if cuts else 0):
            warn(f"A span starts inside a sentence at {_excerpt(essay, start)}: the sentence was cut there.")
            cuts.append((end, start))
    if not cuts:
        return essay
    starts = sorted([*essay.offsets, *(start for _, start in cuts)])
    ends = sorted([*(end for _, end in essay.spans), *(end for end, _ in cuts)])

    def renumbered(numbers: Iterable[int]) -> tuple[int, ...]:
        return tuple(bisect_left(starts, essay.offsets[number]) for number in numbers)

    excluded = set(essay.excluded)
    return replace(
        essay,
        spans=tuple(zip(starts, ends, strict=True)),
        paragraph_starts=essay.paragraph_starts and renumbered(essay.paragraph_starts),
        headings=renumbered(essay.headings),
        excluded=tuple(n for n, start in enumerate(starts) if bisect_right(essay.offsets, start) - 1 in excluded),
    )


def _nearest_gap(essay: Essay, offset: int) -> int:
    """The number of sentences before the nearest sentence edge."""
    number = _sentence_around(essay, offset)
    if number is None:
        return bisect_left(essay.offsets, offset)
    start, end = essay.spans[number]
    return number + (offset - start > end - offset)


def _placed(essay: Essay, marks: Sequence[Mark], warn: Warn) -> Iterator[tuple[range, Mark]]:
    """Yields each mark with its range of sentences. The range is empty for a few words inside one sentence."""
    for mark in marks:
        for verb, offset in (("starts", mark.start), ("ends", mark.end)):
            if _sentence_around(essay, offset) is not None:
                warn(f"A span {verb} inside a sentence at {_excerpt(essay, offset)}: it was moved to the nearest edge.")
        if mark.end > len(essay.text):
            warn(f"A span ends at character {mark.end}, past the end of the text.")
        start, stop = _nearest_gap(essay, mark.start), _nearest_gap(essay, mark.end)
        if start == stop and _sentence_around(essay, mark.start) is not None:
            start = stop = start - (start > 0 and (start == len(essay) or essay.offsets[start] > mark.start))
        yield range(start, stop), mark


def _segmentation(essay: Essay, marks: Sequence[Mark], warn: Warn) -> Segmentation:
    """Builds a segmentation in which a span inside another becomes its sub-segment."""
    segments: dict[int, Segment] = {}
    covered: list[range] = []
    ends: dict[int, int] = {}
    """Maps the sentence after a span to the span's level, if the enclosing span or essay continues there."""
    around = [(range(len(essay) + 1), 0)]
    placed = sorted(_placed(essay, marks, warn), key=lambda each: (each[0].start, -each[0].stop, each[1].level))
    for sentences, mark in placed:
        start, stop = sentences.start, max(sentences.stop, sentences.start + 1)
        while len(around) > 1 and stop > around[-1][0].stop:
            cut, cut_level = around.pop()
            if start < cut.stop:
                warn(f"The span at {_excerpt(essay, mark.start)} overlaps the one before it, which was cut short.")
                if ends.get(cut.stop) == cut_level:
                    del ends[cut.stop]
        outer, outer_level = around[-1]
        level = min(max(outer_level + 1, mark.level if outer_level else 0), LEVELS[-1])
        is_a_part = sentences and level > outer_level and (sentences != outer or mark.level > outer_level)
        if start == len(essay) or (start in segments and not is_a_part):
            warn(f"The span at {_excerpt(essay, mark.start)} opens no sentence of its own and was left out.")
            continue
        label = None if mark.label == UNLABELLED else mark.label or None
        segment = Segment(start, mark.heading or None, label, mark.note or None, level)
        segments[start] = merge_subsegment(segments[start], segment) if start in segments else segment
        covered.append(range(start, stop))
        around.append((covered[-1], level))
        if stop < min(outer.stop, len(essay)) and (sentences or not outer_level):
            ends.setdefault(stop, level)
    bare = {start: Segment(start, level=level) for start, level in ends.items() if start not in segments}
    if bare and len(covered) > 1 and all(len(each) == 1 for each in covered):
        warn("No span is longer than a sentence, so each was read as the start of a segment.")
    elif bare:
        warn("Text that no span covers became segments without a label.")
        segments |= bare
    return Segmentation(len(essay), tuple(each for _, each in sorted(({0: Segment(0)} | segments).items())))


def span_levels(marks: Sequence[Mark]) -> dict[str, Any]:
    """The `span_levels` field for `Extras`, or an empty dict if no mark is nested."""
    levels = [(mark.start, mark.end, mark.label, mark.level) for mark in marks]
    return {"span_levels": levels} if any(mark.level > 1 for mark in marks) else {}


def with_levels(marks: Iterable[Mark], carried: Iterable[tuple[int, int, str, int]]) -> list[Mark]:
    """Restores the levels of the marks that have not changed since our export."""
    levels: dict[Mark, list[int]] = {}
    for start, end, label, level in carried:
        levels.setdefault(Mark(start, end, label), []).append(level)
    return [replace(mark, level=levels[mark].pop()) if levels.get(mark) else mark for mark in marks]


def stated_level(value: object) -> int:
    """Parses a level from a file. Returns 0 unless it is 1, 2 or 3."""
    return {str(level): level for level in LEVELS}.get(str(value), 0)


def other_fields(item: Mapping[str, Any], *known: str) -> dict[str, Any]:
    """The non-empty fields other than `known`, which are kept as metadata."""
    return {name: value for name, value in item.items() if name not in known and value not in (None, "", [], {})}
