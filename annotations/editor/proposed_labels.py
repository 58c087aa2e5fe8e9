"""The marks that say which label was proposed where a person accepted, changed or removed one, and who proposed it.

A proposed label is not part of an annotation. The editor sets such a mark together with the person's own label.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Any

from pydantic import BaseModel, Field, ValidationError

from segformer.corpus.values.annotation import Annotation, ProposedLabel
from segformer.corpus.values.segmentation import LEVELS, Segment, Segmentation

PROPOSED_KINDS = {"label": "proposed_label", "label_2": "proposed_label_2", "label_3": "proposed_label_3"}
"""For each kind of label, the kind of mark that goes with it. Its value is a `_Value` in JSON."""


class _Value(BaseModel):
    label: Annotated[str, Field(min_length=1)]
    by: str
    probability: Annotated[float, Field(ge=0, le=1)] | None = None


def is_well_formed(value: str) -> bool:
    try:
        _Value.model_validate_json(value)
    except ValidationError:
        return False
    return True


def renamed_in_proposed(value: str, renames: Mapping[str, str]) -> str:
    """A value that is not well formed is returned as it is."""
    read = _Value.model_validate_json(value) if is_well_formed(value) else None
    if read is None or read.label not in renames:
        return value
    return read.model_copy(update={"label": renames[read.label]}).model_dump_json()


def proposed_labels_of(
    offsets: Sequence[int], marks: Mapping[str, Mapping[int, Any]], segmentation: Segmentation
) -> tuple[ProposedLabel, ...]:
    """For `Annotation.proposed_labels`. A mark that is left over from a removed boundary does not count."""
    if not any(marks[kind] for kind in PROPOSED_KINDS.values()):
        return ()
    found = []
    for segment in segmentation.segments:
        offset = offsets[segment.start]
        for level, kind in _label_kinds(segment).items():
            if offset in marks[kind] and (value := marks[PROPOSED_KINDS[kind]].get(offset)):
                read = _Value.model_validate_json(value)
                found.append(ProposedLabel(segment.start, level, read.label, read.by, read.probability))
    return tuple(found)


def marks_for_proposed_labels(offsets: Sequence[int], annotation: Annotation) -> Iterator[tuple[str, int, str]]:
    """The inverse of `proposed_labels_of`."""
    segments = {segment.start: segment for segment in annotation.segmentation.segments}
    for each in annotation.proposed_labels:
        if each.start in segments and (kind := _label_kinds(segments[each.start]).get(each.level)):
            if not segments[each.start].label_at(each.level):
                yield kind, offsets[each.start], ""
            value = _Value(label=each.label, by=each.proposed_by, probability=each.probability)
            yield PROPOSED_KINDS[kind], offsets[each.start], value.model_dump_json()


def _label_kinds(segment: Segment) -> dict[int, str]:
    return {level: "label" if level == segment.level else f"label_{level}" for level in LEVELS[segment.level - 1 :]}
