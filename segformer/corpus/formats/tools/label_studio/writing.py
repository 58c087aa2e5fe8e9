"""Writes Label Studio's tasks, and the labelling config that goes with them."""

import zlib
from collections.abc import Iterable
from typing import IO, Any

from lxml import etree

from segformer.corpus.formats.marked_up.markup import xml_safe
from segformer.corpus.formats.parts import extras, offsets
from segformer.corpus.formats.parts.json_items import write_list
from segformer.corpus.formats.parts.layers import Entry, Layer
from segformer.corpus.formats.parts.sentence_list import one_line
from segformer.corpus.formats.parts.spans import UNLABELLED, other_fields
from segformer.corpus.formats.tools.label_studio.people import email_of
from segformer.corpus.source import OffsetUnit
from segformer.corpus.values.essay import Essay

_FROM_NAME, _TO_NAME = "topic", "text"


def write(entries: Iterable[Entry], stream: IO[bytes], unit: OffsetUnit = "code-points") -> None:
    write_list((_task(entry, unit) for entry in entries), stream)


def _task(entry: Entry, unit: OffsetUnit) -> dict[str, Any]:
    annotations, predictions, carried = [], [], extras.extras_of(entry.essay)
    for layer in entry.layers:
        name, result = layer.maker.name, _result(entry.essay, layer, unit)
        if layer.by_person:
            who = {"completed_by": {"email": email_of(name or "")}, "annotator": name}
            when = other_fields({"created_at": layer.finished_at, "updated_at": layer.finished_at})
            flags = {"was_cancelled": False, "ground_truth": layer.maker.kind == "gold"}
            # Label Studio resets the dates, and exports authors as numbers. But it gives `id` back as `import_id`.
            id = zlib.crc32(f"{layer.maker.kind} {name}".encode()) >> 1
            carried.setdefault("authors", {})[str(id)] = (name, layer.finished_at)
            annotations.append({"id": id, **who, **when, **flags, "result": result})
            carried |= {"gold_by": name} if layer.maker.kind == "gold" else {}
        else:
            known = [each.probability for each in layer.history if each.probability is not None]
            score = {"score": sum(known) / len(known)} if known else {}
            predictions.append({"model_version": name or layer.maker.kind, **score, "result": result})
    data = {"text": entry.essay.text, "id": entry.essay.id, extras.FIELD: carried}
    return {"data": data, "annotations": annotations, "predictions": predictions}


def _result(essay: Essay, layer: Layer, unit: OffsetUnit) -> list[dict[str, Any]]:
    convert = offsets.to_unit(essay.text, unit)
    regions, is_nested = [], layer.segmentation.depth > 1
    for part in layer.nested_parts(essay):
        (start, end), segment = part.span, part.segment
        value = {"start": convert(start), "end": convert(end), "text": essay.text[start:end]}
        meta: dict[str, Any] = {
            "text": segment.note and [segment.note],
            "heading": segment.heading,
            "history": part.history,
        }
        meta |= {"level": segment.level} if is_nested else {}
        regions.append(
            {
                "id": f"segment-{segment.start}" + f"-{segment.level}" * (segment.level > 1),
                "from_name": _FROM_NAME,
                "to_name": _TO_NAME,
                "type": "labels",
                "value": value | {"labels": [_label(segment.label)]},
                "meta": other_fields(meta),
            }
        )
    return regions


def _label(label: str | None) -> str:
    return one_line(xml_safe(label or "")) or UNLABELLED


def companion(labels: Iterable[str]) -> str:
    """The labelling config."""
    view = etree.Element("View")
    choices = etree.SubElement(view, "Labels", name=_FROM_NAME, toName=_TO_NAME)
    for label in sorted({UNLABELLED, *map(_label, labels)}):
        etree.SubElement(choices, "Label", value=label)
    etree.SubElement(view, "Text", name=_TO_NAME, value="$text")
    return str(etree.tostring(view, encoding="unicode", pretty_print=True))
