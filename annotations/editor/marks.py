"""Marks, which are the net result of a person's edits, and the segmentation that they make from a proposal."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any, Literal

from segformer.annotations.editor.lines import LINE_KINDS
from segformer.annotations.editor.proposed_labels import PROPOSED_KINDS, marks_for_proposed_labels
from segformer.corpus.values.annotation import Annotation
from segformer.corpus.values.proposal import IMPORTED, Proposal
from segformer.corpus.values.segmentation import LEVELS, Segment, Segmentation

Value = bool | int | str | None
Mark = tuple[str, int, Value]
"""A kind, an offset and a value."""
Marks = Mapping[str, Mapping[int, Any]]
"""`marks[kind][offset]` is the value of the latest edit of that kind at that offset."""

State = Literal["not_looked_at", "in_progress", "accepted", "corrected", "one_topic"]
STATE_NAMES: Mapping[State, str] = {
    "not_looked_at": "Not looked at",
    "in_progress": "In progress",
    "accepted": "Accepted unchanged",
    "corrected": "Corrected",
    "one_topic": "Confirmed as one topic",
}

VALUE_TYPES: Mapping[str, type] = {
    "boundary": bool,
    "moved_from": int,
    "taken_from": int,
    "undecided": bool,
    "level": int,
    "label": str,
    "label_2": str,
    "label_3": str,
    **dict.fromkeys(PROPOSED_KINDS.values(), str),
    "note": str,
    "heading": str,
    "seen": str,  # The opinions that a validator had on screen when deciding at this gap. See seen.js.
    "sentence": bool,
    "heading_level": int,
    "excluded": bool,
    "proposal": int,
    "finished": bool,
}
"""The type of each kind's value.

`undecided` means that the editor set the `boundary` mark there, not the person. The editor does that to keep an
imported boundary and its label when the proposal changes, and to hide a proposed boundary next to excluded sentences.
"""
BY_HAND = 0
"""The value of `taken_from` for a boundary that came from no proposal. Otherwise it is the proposal's id."""
SUBLABEL_KINDS = {2: "label_2", 3: "label_3"}
"""The kinds for the labels of sub-topics that start together with their topic, by level.

`label` is always the label of the coarsest unit that starts there, whatever its level.
"""
LABEL_KINDS = ("label", *SUBLABEL_KINDS.values())
WRITTEN_KINDS = (*LABEL_KINDS, "note", "heading")
"""`heading` is what the editor calls a title."""
ESSAY_KINDS = ("sentence", *LINE_KINDS)
"""The kinds that change the essay's sentences, not its segments. See `own_essay.py`."""


@dataclass(frozen=True)
class Edit:
    """Sets the mark of this kind at this offset to `value`; None unsets it. `client` and `seq` identify the edit."""

    client: str
    seq: int
    kind: str
    offset: int
    value: Value


def marks_from_json(stored: Mapping[str, Mapping[str, Any]]) -> dict[str, dict[int, Any]]:
    """Reads stored marks. Every kind is present in the result, so that `marks[kind]` never fails."""
    return {kind: {int(offset): value for offset, value in stored.get(kind, {}).items()} for kind in VALUE_TYPES}


def boundary_offsets(marks: Marks, proposed: Iterable[int]) -> set[int]:
    """The proposed boundaries, plus those that the person added, minus those removed or inside joined sentences."""
    own, starts = marks["boundary"], marks["sentence"]
    untouched = {offset for offset in proposed if offset not in own and starts.get(offset, True)}
    return untouched.union(compress(own, own.values()))


def joins_in(marks: Marks) -> set[int]:
    """The offsets at which the person has joined two sentences. A boundary of theirs splits them again."""
    joined = (offset for offset, starts_here in marks["sentence"].items() if not starts_here)
    return {offset for offset in joined if not marks["boundary"].get(offset)}


def level_at(offset: int, marks: Marks, proposed: int) -> int:
    """A boundary's level: the proposal's until the person accepts or sets the boundary, and their own from then on."""
    return int(marks["level"].get(offset, 1)) if offset in marks["boundary"] else proposed


def texts_of(segment: Segment) -> dict[str, str]:
    """A segment's heading, labels and note, by their kind of mark."""
    finer = {SUBLABEL_KINDS[level]: segment.label_at(level) for level in LEVELS[segment.level :]}
    texts = {"heading": segment.heading, "label": segment.label, **finer, "note": segment.note}
    return {kind: text for kind, text in texts.items() if text}


def inherited_part(segment: Segment, method: str) -> Segment:
    """What an annotation inherits from a proposal's segment. A method's label is the person's only once accepted."""
    return segment if method == IMPORTED else Segment(segment.start, segment.heading, level=segment.level)


def segmentation_of(offsets: Sequence[int], marks: Marks, proposal: Proposal | None) -> Segmentation:
    """The segmentation that the marks make from the proposal. `offsets` are the essay's sentence starts."""
    inherited = _inherited(offsets, proposal)
    starts = boundary_offsets(marks, inherited) | {offsets[0]}

    def segment(number: int, offset: int) -> Segment:
        proposed = inherited.get(offset) or Segment(number)
        level, texts = level_at(offset, marks, proposed.level) if number else 1, texts_of(proposed)

        def text(kind: str) -> str | None:
            return marks[kind].get(offset, texts.get(kind)) or None

        sublabels = [text(SUBLABEL_KINDS[finer]) for finer in LEVELS[level:]]
        while sublabels and not sublabels[-1]:
            sublabels.pop()
        return Segment(number, text("heading"), text("label"), text("note"), level, tuple(sublabels))

    segments = (segment(number, offset) for number, offset in enumerate(offsets) if offset in starts)
    return Segmentation(len(offsets), tuple(segments))


def moves_of(offsets: Sequence[int], marks: Marks, segmentation: Segmentation) -> tuple[tuple[int, int], ...]:
    """For each moved boundary that still exists, the sentence where it was proposed and the one where it is now."""
    if not marks["moved_from"]:
        return ()
    numbers = {offset: number for number, offset in enumerate(offsets)}
    moves = ((numbers.get(marks["moved_from"].get(offsets[start], -1)), start) for start in segmentation.boundaries)
    return tuple((origin, start) for origin, start in moves if origin is not None and origin != start)


def sources_of(
    offsets: Sequence[int], marks: Marks, segmentation: Segmentation, indexes: Mapping[int, int]
) -> tuple[tuple[int, int | None], ...]:
    """Which proposal each boundary came from, for `Annotation.sources`.

    `indexes` maps its id to its place in the record.
    """
    taken = marks["taken_from"]
    return tuple(
        (start, None if offsets[start] in marks["moved_from"] else indexes.get(taken[offsets[start]]))
        for start in segmentation.boundaries
        if offsets[start] in taken
    )


def undecided_of(offsets: Sequence[int], marks: Marks, segmentation: Segmentation) -> tuple[int, ...]:
    """The proposed boundaries that the person has not accepted, one by one or by finishing."""
    if marks["finished"].get(0):
        return ()
    decided = marks["boundary"].keys() - marks["undecided"].keys()
    return tuple(start for start in segmentation.boundaries if offsets[start] not in decided)


def marks_for(
    offsets: Sequence[int], annotation: Annotation, proposal: Proposal | None, proposal_ids: Sequence[int]
) -> list[Mark]:
    """The marks that represent this annotation: the inverse of `segmentation_of` and the other functions above."""
    inherited = _inherited(offsets, proposal)
    own = {offsets[segment.start]: segment for segment in annotation.segmentation.segments}
    as_proposed = (offset for offset in own.keys() & inherited.keys() if own[offset].level == inherited[offset].level)
    undecided = {offset for offset in as_proposed if own[offset].start in annotation.undecided}
    marks: list[Mark] = [
        ("boundary", offset, offset in own) for offset in sorted({*own, *inherited} - {offsets[0], *undecided})
    ]
    marks += [("level", at, each.level) for at, each in own.items() if each.level > 1 and at not in undecided]
    marks += [("moved_from", offsets[start], offsets[origin]) for origin, start in annotation.moves]
    marks += [
        ("taken_from", offsets[start], BY_HAND if index is None else proposal_ids[index])
        for start, index in annotation.sources
    ]
    for offset, segment in own.items():
        cleared = dict.fromkeys(texts_of(inherited[offset]) if offset in inherited else (), "")
        marks += [(kind, offset, text) for kind, text in (cleared | texts_of(segment)).items()]
    marks += [("undecided", offsets[at], True) for at in annotation.undecided if offsets[at] not in undecided]
    return [*marks, *marks_for_proposed_labels(offsets, annotation)]


def _inherited(offsets: Sequence[int], proposal: Proposal | None) -> dict[int, Segment]:
    if proposal is None:
        return {}
    return {offsets[each.start]: inherited_part(each, proposal.method) for each in proposal.segmentation.segments}


def segment_as_json(offset: int, segment: Segment) -> list[Any]:
    """A segment as it is stored in a proposal.

    Level 1 and missing probabilities are omitted, so that proposals keep their old fingerprints.
    """
    sure = [list(segment.label_probabilities)] if segment.label_probabilities else []
    levels = [segment.level, list(segment.sublabels)] if segment.level > 1 or segment.sublabels or sure else []
    return [offset, segment.heading, segment.label, segment.note, *levels, *sure]


def segment_from_json(start: int, stored: Sequence[Any]) -> Segment:
    _, heading, label, note, *levels = stored
    level, sublabels, *sure = levels or (1, ())
    return Segment(start, heading, label, note, level, tuple(sublabels), tuple(*sure))
