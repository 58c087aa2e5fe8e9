"""WikiSection's JSON: a list of documents, each with its sections as spans."""

from collections.abc import Iterable
from typing import IO, Any

from pydantic import BaseModel, ConfigDict, Field

from segformer.corpus.formats.parts import extras, offsets
from segformer.corpus.formats.parts.json_items import checked, write_list
from segformer.corpus.formats.parts.layers import Entry, Layer, rows_of
from segformer.corpus.formats.parts.spans import Mark, Marking, other_fields, record_from_marks
from segformer.corpus.source import OffsetUnit, Source
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.record import Maker, Record


class _Section(BaseModel):
    begin: int
    length: int
    heading: str | None = Field(None, alias="sectionHeading")
    label: str | None = Field(None, alias="sectionLabel")


class _Document(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str | None = None
    text: str
    annotations: list[_Section] = []
    segformer: extras.Extras | None = None


def recognises(item: dict[str, Any]) -> bool:
    sections = item.get("annotations")
    if not isinstance(sections, list) or "text" not in item:
        return False
    return any(isinstance(each, dict) and "begin" in each for each in sections) or "abstract" in item


def record_from(item: Any, source: Source, default_id: str) -> Record:
    document = checked(_Document, item)
    fields = other_fields(item, *_Document.model_fields)
    essay = extras.essay_of(source, document.text, document.segformer, document.id or default_id, fields)
    marks = [
        Mark(each.begin, each.begin + each.length, each.label or "", each.heading or "")
        for each in document.annotations
    ]
    maker = (document.segformer and document.segformer.made_by) or Maker("imported")
    return record_from_marks(source, essay, document.text, [Marking(maker, marks)] if marks else [], "code-points")


def write(entries: Iterable[Entry], stream: IO[bytes], unit: OffsetUnit = "code-points") -> None:
    write_list((_document(essay, layer, unit) for essay, layer in rows_of(entries)), stream)


def _document(essay: Essay, layer: Layer | None, unit: OffsetUnit) -> dict[str, Any]:
    convert = offsets.to_unit(essay.text, unit)
    parts = list(layer.parts(essay)) if layer else []
    # As in the data set, the sections tile the text: each holds the white space after it.
    edges = [0, *(convert(part.span[0]) for part in parts[1:]), convert(len(essay.text))]
    sections = [
        {
            "class": "SectionAnnotation",
            "begin": edges[number],
            "length": edges[number + 1] - edges[number],
            "sectionHeading": part.segment.heading or "",
            "sectionLabel": part.segment.label or "",
        }
        for number, part in enumerate(parts)
    ]
    return {
        "id": essay.id,
        "type": essay.metadata.get("type", ""),
        "title": essay.name,
        "abstract": essay.metadata.get("abstract", ""),
        "text": essay.text,
        "annotations": sections,
        extras.FIELD: extras.extras_of(essay, layer),
    }
