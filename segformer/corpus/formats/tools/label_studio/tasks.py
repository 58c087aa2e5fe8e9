"""Reads a Label Studio task, in the full JSON form or the flat form of JSON-MIN and CSV."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from pydantic import AliasChoices, BaseModel, ConfigDict, Field

from segformer.corpus.errors import InputError
from segformer.corpus.formats.parts import extras
from segformer.corpus.formats.parts.fields import language_and_rest
from segformer.corpus.formats.parts.json_items import checked
from segformer.corpus.formats.parts.layers import maker_of, parse_timestamp
from segformer.corpus.formats.parts.spans import (
    Mark,
    Marking,
    other_fields,
    record_from_marks,
    record_from_placed,
    stated_level,
)
from segformer.corpus.formats.tools.label_studio import texts
from segformer.corpus.formats.tools.label_studio.people import name_of
from segformer.corpus.formats.tools.label_studio.table import ANNOTATION_FIELDS, OWN_FIELDS
from segformer.corpus.source import Source
from segformer.corpus.splitting import split_passages
from segformer.corpus.values.essay import Essay, Span
from segformer.corpus.values.record import Maker, Record

_SPAN_END = '"end"'
_UNPARSED = re.compile(r'\[\s*\{\s*"(?:start|end|text|labels)"')


class _Region(BaseModel):
    from_name: str | None = None
    to_name: str | None = None
    source: str | None = None
    type: str | None = None
    value: dict[str, Any] = {}
    meta: dict[str, Any] | None = None

    @property
    def is_span(self) -> bool:
        """Whether it is a span of text. Audio regions, which have a `channel`, are not."""
        return (self.type == "labels" or _is_span(self.value)) and "channel" not in self.value


class _Value(BaseModel):
    """`start` and `end` are character offsets, or else name the turn or HTML node that the other offsets refer to."""

    start: int | str
    end: int | str
    start_offset: int | None = Field(None, alias="startOffset", ge=0)
    end_offset: int | None = Field(None, alias="endOffset", ge=0)


class _Characters(BaseModel):
    start: int
    end: int


class _Work(BaseModel):
    """An annotation or a prediction."""

    model_config = ConfigDict(protected_namespaces=(), coerce_numbers_to_str=True)

    result: list[_Region] | None = None
    was_cancelled: bool | None = False
    skipped: bool | None = False
    """What releases before 1.0 write for `was_cancelled`."""
    ground_truth: bool | None = False
    completed_by: Any = None
    annotator: str | None = None
    """Only we write this."""
    model_version: str | None = None
    created_at: Any = None
    updated_at: Any = None
    updated_by: Any = None
    import_id: str | None = None


class _Task(BaseModel):
    id: int | str | None = None
    data: dict[str, Any]
    annotations: list[_Work] | None = Field(None, validation_alias=AliasChoices("annotations", "completions"))
    predictions: list[_Work | int] | None = None
    """Some exports give only their ids."""


class _Extras(extras.Extras):
    gold_by: str | None = None
    """The validator's name, so that their gold is not imported again as an annotator's work."""
    authors: dict[str, tuple[str | None, str | None]] = Field(default_factory=dict)
    """The author and the date of each annotation that we exported, by its id."""


def recognises(item: dict[str, Any]) -> bool:
    return isinstance(item.get("data"), dict) or item.keys() >= OWN_FIELDS or any(map(_are_spans, item.values()))


def _is_span(value: object) -> bool:
    return isinstance(value, dict) and "start" in value and "end" in value and _label_key(value) is not None


def _are_spans(value: object) -> bool:
    return isinstance(value, list) and any(map(_is_span, value))


def _label_key(value: dict[str, Any]) -> str | None:
    return next(
        (key for key, each in value.items() if key.endswith(("labels", "taxonomy")) and type(each) is list), None
    )


def record_from(item: dict[str, Any], source: Source, default_id: str) -> Record:
    task = checked(_Task, item if isinstance(item.get("data"), dict) else _in_full(item, source))
    ours = task.data.get(extras.FIELD)
    carried = checked(_Extras, ours if isinstance(ours, dict) else {})
    if carried.authors and "annotation_id" in item:
        source.warn("This export from Label Studio does not say whose work was imported there: export it as JSON.")
    works = list(_works(task, carried))
    regions = [region for _, work in works for region in work.result or () if region.is_span]
    names = [(each.source or "").removeprefix("$") or each.to_name or "" for each in regions]
    quotes = [quote for each in regions if isinstance(quote := each.value.get("text"), str) and quote.strip()]
    field = texts.field_with_text(other_fields(task.data, "id", extras.FIELD), names, quotes, source)
    text, fields = task.data[field], other_fields(task.data, field, "id", extras.FIELD)
    id = str(task.data.get("id") or "").strip() or (default_id if task.id is None else f"task-{task.id}")
    in_nodes = any("startOffset" in region.value for region in regions)
    if isinstance(text, str) and not in_nodes and (regions or carried.text_hash or not texts.looks_like_html(text)):
        essay = extras.essay_of(source, text, carried, id, fields)
        return record_from_marks(source, essay, text, _markings(works, _characters, source), "code-points")
    shown = texts.shown_html(text, source) if isinstance(text, str) else texts.shown_turns(text)
    essay = _essay(shown, id, fields, source)
    place = shown.placer(essay)

    def within_nodes(region: _Region) -> Span | None:
        if "startOffset" not in region.value:
            return None
        value = checked(_Value, region.value)
        return place(str(value.start), value.start_offset or 0, str(value.end), value.end_offset or 0)

    return record_from_placed(source, essay, _markings(works, within_nodes, source))


def _in_full(flat: dict[str, Any], source: Source) -> dict[str, Any]:
    """Converts a flat task to the full form. It holds one annotation, with spans keyed by their control's name."""
    if damaged := [name for name, value in flat.items() if isinstance(value, str) and _UNPARSED.match(value)]:
        raise InputError(f"The spans in the column {damaged[0]!r} are not valid JSON.")
    controls = [name for name, value in flat.items() if _are_spans(value)]
    result = [{"from_name": name, "value": value} for name in controls for value in flat[name] if _is_span(value)]
    work = {name: flat.get(name) for name in ("created_at", "updated_at")} | {"completed_by": flat.get("annotator")}
    data = other_fields(flat, *controls, *ANNOTATION_FIELDS)
    # Without spans it is one topic, unless the project has no spans at all and another field holds its answer.
    is_bare = len(other_fields(data, "id", extras.FIELD)) == 1
    is_submitted = result or (flat.get("annotation_id") not in (None, "") and (is_bare or source.mentions(_SPAN_END)))
    return {"data": data, "annotations": [work | {"result": result}] if is_submitted else []}


def _essay(shown: texts.Shown, id: str, fields: dict[str, Any], source: Source) -> Essay:
    source.check_length(len(shown.words))
    language, metadata = language_and_rest(fields, shown.words, source)
    title = metadata.pop("title", None)
    essay = split_passages(shown.passages, id=id, language=language, title=title and str(title), warn=source.warn)
    return replace(essay, metadata=metadata)


def _works(task: _Task, carried: _Extras) -> Iterator[tuple[list[Maker], _Work]]:
    """Yields each prediction and annotation with its makers.

    A ground truth is both gold and its author's annotation.
    """
    for work in task.predictions or ():
        if isinstance(work, _Work):
            yield [maker_of("imported" if work.model_version == "imported" else "model", work.model_version)], work
    for work in task.annotations or ():
        author, finished_at = carried.authors.get(work.import_id or "", (None, None))
        if author and not work.updated_by:
            work.updated_at = work.created_at = finished_at
        name = author or work.annotator or name_of(work.completed_by)
        is_opinion = not work.ground_truth or (name and not work.annotator and name != carried.gold_by)
        kinds = ["annotator"] * bool(is_opinion) + ["gold"] * bool(work.ground_truth)
        if not (work.was_cancelled or work.skipped):
            yield [maker_of(kind, name) for kind in kinds], work


def _characters(region: _Region) -> Span:
    value = checked(_Characters, region.value)
    return value.start, value.end


def _markings(
    works: Sequence[tuple[list[Maker], _Work]], span_of: Callable[[_Region], Span | None], source: Source
) -> list[Marking]:
    placed = [[(each, span_of(each)) for each in work.result or () if each.is_span] for _, work in works]
    control = _topic_control([pair for pairs in placed for pair in pairs], source)
    markings = []
    for (makers, work), pairs in zip(works, placed, strict=True):
        spans = [(region, span) for region, span in pairs if region.from_name == control]
        marks = sorted(_mark(region, span) for region, span in spans if span)
        if len(marks) < len(spans):
            source.warn(f"Spans whose place in the text could not be found were left out: {len(spans) - len(marks):,}.")
        if marks or not work.result:
            markings += [
                Marking(each, marks, True, parse_timestamp(work.updated_at or work.created_at)) for each in makers
            ]
        elif not spans:
            source.warn("An annotation that marks no span of text was left out.")
    return markings


def _topic_control(placed: Sequence[tuple[_Region, Span | None]], source: Source) -> str | None:
    """Picks the control whose spans cover the most text. Other controls may mark names or errors, not topics."""
    covered: dict[str | None, int] = {}
    for region, span in placed:
        covered[region.from_name] = covered.get(region.from_name, 0) + (span[1] - span[0] if span else 0)
    control = max(covered, key=covered.__getitem__, default=None)
    if others := sorted(repr(name) for name in covered if name != control):
        source.warn(f"The spans of {control!r} were taken for the topics, and those of {', '.join(others)} left out.")
    return control


def _mark(region: _Region, span: Span) -> Mark:
    labels, meta = region.value.get(_label_key(region.value) or "", []), region.meta or {}
    # A taxonomy gives each label as its path.
    label = ", ".join(" / ".join(map(str, each)) if isinstance(each, list) else str(each) for each in labels)
    notes = meta.get("text") or []
    note = "\n".join(map(str, notes)) if isinstance(notes, list) else str(notes)
    return Mark(*span, label, str(meta.get("heading") or ""), note, stated_level(meta.get("level")))
