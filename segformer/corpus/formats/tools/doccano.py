"""doccano's JSONL for sequence labelling."""

import hashlib
import json
import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise
from typing import IO, Any

from pydantic import AliasChoices, BaseModel, ConfigDict, Field

from segformer.corpus.formats.parts import extras, offsets
from segformer.corpus.formats.parts.json_items import checked
from segformer.corpus.formats.parts.layers import Entry, Layer, maker_of, rows_of
from segformer.corpus.formats.parts.spans import (
    UNLABELLED,
    Mark,
    Marking,
    other_fields,
    record_from_marks,
    span_levels,
    with_levels,
)
from segformer.corpus.source import OffsetUnit, Source
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.record import Maker, Record

SUFFIX = ".jsonl"
TEXT = ("text", "data")
_SPANS = ("label", "labels", "entities", "spans", "annotations")
_PERSON = ("annotator", "username")
# In doccano's export, these file names are not users: they hold everybody's work, and the unannotated texts.
NOT_PEOPLE = ("all", "unknown")
_SPLIT = re.compile(
    r"(?<![^\W\d_])(?:train(?:ing)?|test(?:ing)?|dev|val|valid|validation|eval)(?:set)?(?![^\W\d_])", re.I
)
_LONGEST_LABEL = 100


class _Entity(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    start: int = Field(validation_alias=AliasChoices("start_offset", "start"))
    end: int = Field(validation_alias=AliasChoices("end_offset", "end"))
    label: str | list[str] | None = Field(None, validation_alias=AliasChoices("label", "labels"))
    user: int | str | None = Field(None, validation_alias=AliasChoices("user", "user_id", "username"))
    """Up to doccano 1.2, one line holds everybody's spans."""


class _Extras(extras.Extras):
    spans_hash: str | None = None
    """Shows whether the spans have been edited since `made_by` made them."""
    long_labels: dict[str, str] = Field(default_factory=dict)
    """Maps each shortened label to the full one."""
    remarks: list[tuple[int, int, str, str]] = Field(default_factory=list)
    """The start, level, heading and note of each segment that has a heading or a note."""


class _Example(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str | None = None
    text: str = Field(validation_alias=AliasChoices(*TEXT))
    spans: list[tuple[int, int, str | None] | _Entity] = Field([], validation_alias=AliasChoices(*_SPANS))
    person: int | str | None = Field(None, validation_alias=AliasChoices(*_PERSON))
    segformer: _Extras | None = None


def recognises(item: dict[str, Any]) -> bool:
    spans = next((item[name] for name in _SPANS if name in item), None)
    has_text = any(isinstance(item.get(name), str) for name in TEXT)
    return has_text and isinstance(spans, list) and all(isinstance(span, list | dict) for span in spans)


def record_from(item: Any, source: Source, default_id: str) -> Record:
    # A project with relations keeps its work in `entities`, and gives an imported `label` back as metadata.
    is_in_entities = "relations" in item and "entities" in item
    example = checked(_Example, item | {"label": item["entities"]} if is_in_entities else item)
    fields = other_fields(item, "id", extras.FIELD, *TEXT, *_SPANS, *_PERSON)
    essay = extras.essay_of(source, example.text, example.segformer, example.id or default_id, fields)
    carried = example.segformer or _Extras()
    by_user: dict[int | str | None, list[Mark]] = {}
    for span in example.spans:
        by_user.setdefault(getattr(span, "user", None), []).append(_mark(span, carried.long_labels))
    user_of_file = _user_of_file(item, source)
    # doccano lists every text in every user's file, so a text without spans counts as not annotated.
    markings = [
        Marking(_maker(user, marks, example, user_of_file), _restored(marks, carried, source))
        for user, marks in by_user.items()
    ]
    return record_from_marks(source, essay, example.text, markings, "utf-16")


def _restored(marks: list[Mark], carried: _Extras, source: Source) -> list[Mark]:
    """Gives the marks what doccano has no place for: their levels, headings and notes."""
    if carried.span_levels and all(one.end <= other.start for one, other in pairwise(sorted(marks))):
        source.warn('Its sub-topics are gone. doccano drops them unless the project has "Allow overlapping spans".')
    remarks = {(start, level): (heading, note) for start, level, heading, note in carried.remarks}
    return [
        replace(mark, heading=remark[0], note=remark[1])
        if (remark := remarks.get((mark.start, mark.level or 1)))
        else mark
        for mark in with_levels(marks, carried.span_levels)
    ]


def _mark(span: tuple[int, int, str | None] | _Entity, long_labels: dict[str, str]) -> Mark:
    start, end, label = span if isinstance(span, tuple) else (span.start, span.end, span.label)
    label = ", ".join(label) if isinstance(label, list) else label or ""
    return Mark(start, end, long_labels.get(label, label))


def _user_of_file(item: dict[str, Any], source: Source) -> str | None:
    """The annotator's name, if the file name gives it. doccano exports a ZIP with one file per user.

    A single file could be any corpus in this format, so its name counts only if it has fields that doccano adds.
    """
    name = source.path.stem
    if name.lower() in NOT_PEOPLE or (_SPLIT.search(name) and not source.options.shares_texts):
        return None
    if source.in_archive or source.options.shares_texts:
        return name
    is_export = "id" in item and ("Comments" in item or "data" in item) and source.path.suffix.lower() == SUFFIX
    return name if is_export and not source.annotator else None


def _maker(user: int | str | None, marks: list[Mark], example: _Example, user_of_file: str | None) -> Maker:
    """Decides who made the spans.

    doccano returns our `made_by` even if somebody else has edited the text. We write no `id`, so an `id` shows that the
    text has been through doccano. There all imported spans belong to the importer, but unchanged work is its author's.
    """
    for tool, person in (("doccano", user), ("label-studio", example.person)):
        if person not in (None, ""):
            return maker_of(None, f"{tool}-{person}" if str(person).isdecimal() else str(person))
    carried = example.segformer or _Extras()
    is_unchanged = carried.spans_hash in (None, _spans_hash(marks))
    is_work = carried.spans_hash and carried.made_by and carried.made_by.kind in ("annotator", "gold")
    if carried.made_by and is_unchanged and (is_work or not (user_of_file and example.id is not None)):
        return carried.made_by
    return maker_of(None, user_of_file if example.id is not None or not carried.made_by else None)


def _spans_hash(marks: Iterable[Mark]) -> str:
    return _hash("\n".join(f"{mark.start} {mark.end} {mark.label}" for mark in sorted(marks)))


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:10]


def write(entries: Iterable[Entry], stream: IO[bytes], unit: OffsetUnit = "utf-16") -> None:
    """Writes ASCII with escapes, because doccano guesses a file's encoding, and can take UTF-8 for a Windows one."""
    stream.writelines(f"{json.dumps(_example(essay, layer, unit))}\n".encode() for essay, layer in rows_of(entries))


def _example(essay: Essay, layer: Layer | None, unit: OffsetUnit) -> dict[str, Any]:
    convert = offsets.to_unit(essay.text, unit)
    parts = layer.nested_parts(essay) if layer else ()
    marks = [
        Mark(
            convert(part.span[0]),
            convert(part.span[1]),
            (part.segment.label or "").strip() or UNLABELLED,
            part.segment.heading or "",
            part.segment.note or "",
            part.segment.level,
        )
        for part in parts
    ]
    long_labels = {_short(mark.label): mark.label for mark in marks if _short(mark.label) != mark.label}
    carried = extras.extras_of(essay, layer) | {"spans_hash": _spans_hash(marks)} | span_levels(marks)
    remarks = [(mark.start, mark.level, mark.heading, mark.note) for mark in marks if mark.heading or mark.note]
    carried |= other_fields({"long_labels": long_labels, "remarks": remarks})
    spans = [[mark.start, mark.end, _short(mark.label)] for mark in marks]
    return {"text": essay.text, "label": spans, extras.FIELD: carried}


def _short(label: str) -> str:
    """Shortens a label to doccano's limit. The hash distinguishes labels with the same beginning."""
    ending = f"… {_hash(label)}"
    return label if len(label) <= _LONGEST_LABEL else label[: _LONGEST_LABEL - len(ending)] + ending
