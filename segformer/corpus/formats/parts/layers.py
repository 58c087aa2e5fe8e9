"""A simplified record for other tools' formats: an essay and its segmentations ("layers"), each with its maker."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from itertools import groupby
from typing import Any, Self, cast

from pydantic import TypeAdapter

from segformer.corpus.errors import InputError
from segformer.corpus.values.annotation import Annotation, Role
from segformer.corpus.values.essay import Essay, Span
from segformer.corpus.values.history import BoundaryHistory, History, history_as_json, main_history
from segformer.corpus.values.proposal import EXTERNAL, IMPORTED, Proposal
from segformer.corpus.values.record import Maker, Record
from segformer.corpus.values.segmentation import Segment, Segmentation, Unit

_DATETIME = TypeAdapter(datetime)


@dataclass(frozen=True)
class Layer:
    """One person's or one model's segmentation."""

    segmentation: Segmentation
    maker: Maker
    history: tuple[BoundaryHistory, ...] = ()
    finished: bool = True
    finished_at: str | None = None
    suggested_titles: Mapping[Unit, str] = field(default_factory=dict, hash=False)
    """For units that nobody has given a title."""

    @classmethod
    def main_of(cls, record: Record) -> Self | None:
        if record.segmentation is None:
            return None
        maker = record.maker or Maker("imported")
        work = filter(None, [record.gold]) if maker.kind == "gold" else record.opinions
        finished_at = next((each.finished_at for each in work if each.annotator == maker.name), None)
        return cls(record.segmentation, maker, main_history(record), finished_at=finished_at)

    @property
    def by_person(self) -> bool:
        return self.maker.kind in ("gold", "annotator")

    def parts(self, essay: Essay) -> Iterator["Part"]:
        told = {entry.start: history_as_json(entry) for entry in self.history}
        whole, numbers = self.segmentation, [0]
        by_start = (tuple(units) for _, units in groupby(whole.units(), lambda unit: unit.sentences.start))
        for segment, sentences, units in zip(whole.segments, whole.ranges, by_start, strict=True):
            numbers[segment.level - 1 :] = [numbers[segment.level - 1] + 1, *[1] * (units[-1].level - segment.level)]
            span, suggested = (
                _span(essay, sentences),
                {each.level: self.suggested_titles.get(each, "") for each in units},
            )
            yield Part(segment, sentences, span, told.get(segment.start), units, tuple(numbers), suggested)

    def nested_parts(self, essay: Essay) -> Iterator["Part"]:
        """Yields every unit before its sub-units, for formats with nested spans. Only the outermost has the history."""
        for part in self.parts(essay):
            for unit in part.units:
                is_own = unit.level == part.segment.level
                segment = part.segment if is_own else Segment(part.segment.start, label=unit.label, level=unit.level)
                span, history = _span(essay, unit.sentences), part.history if is_own else None
                yield Part(segment, unit.sentences, span, history, (unit,), part.numbers[: unit.level])


def _span(essay: Essay, sentences: range) -> Span:
    return essay.spans[sentences[0]][0], essay.spans[sentences[-1]][1]


@dataclass(frozen=True)
class Part:
    """A segment as writers need it, with the history of the boundary that opens it."""

    segment: Segment
    sentences: range
    span: Span
    history: History | None
    units: tuple[Unit, ...]
    """The units that start here, the coarsest first."""
    numbers: tuple[int, ...]
    """Its place in the outline: (2, 1) is the first part of the second topic."""
    suggested_titles: Mapping[int, str] = field(default_factory=dict, hash=False)
    """By level."""

    @property
    def levels(self) -> range:
        """The consecutive levels that start here."""
        return range(self.segment.level, len(self.numbers) + 1)

    def title_at(self, level: int) -> str:
        """The title for one level: its part of the heading's path, else its label."""
        return self.segment.title_at(level, self.levels[-1]) or (self.segment.label_at(level) or "").strip()


@dataclass(frozen=True)
class Entry:
    """An essay to export, with the layers that the user chose. An unsegmented essay has none."""

    record: Record
    layers: tuple[Layer, ...]

    @property
    def essay(self) -> Essay:
        return self.record.essay


def rows_of(entries: Iterable[Entry]) -> Iterator[tuple[Essay, Layer | None]]:
    """Yields one (essay, layer) pair per segmentation, for formats that hold only one per copy of the essay."""
    for entry in entries:
        for layer in entry.layers or (None,):
            yield entry.essay, layer


def merge_subsegment(outer: Segment, inner: Segment) -> Segment:
    """Merges a segment with a sub-segment that starts at the same sentence."""
    between = map(outer.label_at, range(outer.level + 1, inner.level))
    sublabels = strip_empty_sublabels([*between, inner.label, *inner.sublabels])
    return replace(outer, heading=inner.heading or outer.heading, note=inner.note or outer.note, sublabels=sublabels)


def strip_empty_sublabels(sublabels: Iterable[str | None]) -> tuple[str | None, ...]:
    kept = [label or None for label in sublabels]
    while kept and not kept[-1]:
        kept.pop()
    return tuple(kept)


def maker_of(kind: str | None, name: str | None) -> Maker:
    """Parses a file's `made_by` and name. A name alone means an annotator, and no name means imported."""
    kind = (kind or "annotator").strip().lower()
    if kind not in ("gold", "annotator", "model", "imported"):
        raise InputError(f"made_by must be gold, annotator, model or imported, but is {kind!r}.")
    name = (name or "").strip() or None
    return Maker("imported") if kind == "imported" or not (name or kind == "model") else Maker(cast(Any, kind), name)


def parse_timestamp(stated: object) -> str | None:
    """Converts an ISO 8601 time or epoch milliseconds to ISO 8601 in UTC. Returns None if it is invalid."""
    try:
        moment = _DATETIME.validate_python(stated)
        return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).astimezone(UTC).isoformat()
    except (ValueError, OverflowError):
        return None


def record_of(essay: Essay, layers: Iterable[Layer]) -> Record:
    """People's layers become annotations, and the others proposals."""
    proposals, annotations = [], []
    for layer in layers:
        kind, name = layer.maker.kind, layer.maker.name
        if layer.by_person and name:
            role: Role = "validator" if kind == "gold" else "annotator"
            work = Annotation(annotator=name, segmentation=layer.segmentation, role=role, finished=layer.finished)
            annotations.append(replace(work, finished_at=layer.finished_at if layer.finished else None))
        else:
            method = EXTERNAL if kind == "model" else IMPORTED
            proposals.append(Proposal(segmentation=layer.segmentation, method=method, model=name))
    return Record(essay=essay, proposals=tuple(proposals), annotations=tuple(annotations)).with_best_as_main()


def merged(records: Iterable[Record]) -> Iterator[Record]:
    """Merges consecutive records of the same essay into one."""
    copies: list[Record] = []
    try:
        for record in records:
            # Annotations name proposals by their place in the record, which merging would shift.
            fits = not any(each.proposal is not None or each.suggestions for each in record.annotations)
            if copies and not (copies[0].essay == record.essay and fits and [record] != copies):
                yield _as_one(copies)
                copies = []
            copies.append(record)
    except InputError:
        # Keep the records that were read before the error.
        if copies:
            yield _as_one(copies)
        raise
    if copies:
        yield _as_one(copies)


def _as_one(copies: list[Record]) -> Record:
    if len(copies) == 1:
        return copies[0]
    listed = [each.with_main_listed() for each in copies]
    proposals = tuple(proposal for each in listed for proposal in each.proposals)
    annotations = tuple(annotation for each in listed for annotation in each.annotations)
    return replace(copies[0], proposals=proposals, annotations=annotations).with_best_as_main()
