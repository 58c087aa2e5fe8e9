"""Comparing and merging a person's work in a file with their stored work on the same essay."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal

import sqlalchemy as sa

from segformer.annotations.editor.marks import (
    ESSAY_KINDS,
    LABEL_KINDS,
    Mark,
    Marks,
    marks_from_json,
    segmentation_of,
    texts_of,
)
from segformer.annotations.editor.proposals import load_proposal
from segformer.annotations.editor.proposed_labels import PROPOSED_KINDS
from segformer.annotations.editor.work import proposed_segments
from segformer.annotations.storage.tables import IMPORT_CLIENT, Row, edits
from segformer.corpus.values.annotation import Annotation
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.segmentation import LEVELS, Segment, Segmentation

Verdict = Literal["same", "older", "revised"]
"""How the file's version compares with the stored one."""

_TO_THE_SECOND = slice(len("2000-01-01T00:00:00"))
_SOURCE_KINDS = ("moved_from", "taken_from")


def compare_with_stored(
    connection: sa.Connection, work: Row, essay: Essay, annotation: Annotation, offsets: Sequence[int]
) -> Verdict:
    """Compares a file's annotation with the stored work.

    `essay` is the stored essay, and `offsets` are where the file's sentences start in it. A version that differs is
    "revised", unless something shows that it is older: it is unfinished, it has an earlier date, or it was imported
    before and has been edited here since.
    """
    stored = _segmentation(connection, work, essay, marks_from_json(work.marks))
    if _has_all_of(stored, essay, annotation, offsets) and (work.finished or not annotation.finished):
        return "same"
    file_date, stored_date = ((each or "")[_TO_THE_SECOND] for each in (annotation.finished_at, work.finished_at))
    if (work.finished and not annotation.finished) or (file_date and file_date < stored_date):
        return "older"
    imported = _as_imported(connection, work.id)
    if not imported or bool(imported["finished"].get(0)) != annotation.finished:
        return "revised"
    was_imported = _has_all_of(_segmentation(connection, work, essay, imported), essay, annotation, offsets)
    return "older" if was_imported else "revised"


def differs(connection: sa.Connection, work: Row, essay: Essay, annotation: Annotation, offsets: Sequence[int]) -> bool:
    """Whether a file's annotation differs from the stored work in its boundaries, levels or labels."""
    stored = _segmentation(connection, work, essay, marks_from_json(work.marks))
    return not _has_segments(stored, essay, annotation.segmentation, offsets)


def edits_to_replace(
    connection: sa.Connection, work: Row, wanted: Sequence[Mark], proposal_id: int | None
) -> list[Mark]:
    """The edits that turn stored work into the file's, which has the marks `wanted` and the proposal `proposal_id`.

    Most formats have no notes, headings or history. So a boundary that stays keeps whichever of those the file omits.
    """
    stored, marks = marks_from_json(work.marks), {(kind, offset): value for kind, offset, value in wanted}
    removed = {offset for (kind, offset), value in marks.items() if kind == "boundary" and not value}
    standing = {offset for kind, offset in marks if kind == "boundary"} - removed
    gone = {offset for offset in stored["boundary"] if offset not in standing}
    kept_kinds = ["note", "heading", *PROPOSED_KINDS.values()]
    if proposal_id is not None:
        marks["proposal", 0] = proposal_id
    elif work.proposal_id is not None:
        # The person has seen this proposal, so keep it as the base, and override it where the file differs.
        kept_kinds += _SOURCE_KINDS
        marks["proposal", 0] = work.proposal_id
        for number, (offset, segment) in enumerate(proposed_segments(connection, work.proposal_id).items()):
            if number:
                marks.setdefault(("boundary", offset), False)
            for kind in texts_of(segment).keys() & LABEL_KINDS:
                marks.setdefault((kind, offset), "")
    for kind in kept_kinds:
        for offset in stored[kind].keys() - gone:
            if not marks.get((kind, offset)):
                marks[kind, offset] = stored[kind][offset]
    unset = ((kind, offset) for kind in stored if kind not in ESSAY_KINDS for offset in stored[kind])
    return [
        *((kind, offset, None) for kind, offset in unset if (kind, offset) not in marks),
        *((kind, offset, value) for (kind, offset), value in marks.items()),
    ]


def _as_imported(connection: sa.Connection, annotation_id: int) -> Marks | None:
    """The marks that the latest import left. None for work that was never imported."""
    query = sa.select(*edits.c["kind", "offset", "value"]).filter_by(annotation_id=annotation_id, client=IMPORT_CLIENT)
    log = connection.execute(query.order_by(edits.c.seq)).all()
    return with_edits({}, ((each.kind, each.offset, each.value) for each in log)) if log else None


def with_edits(stored: Mapping[str, Any], steps: Iterable[Mark]) -> Marks:
    """The marks that an annotation's row holds, after these edits."""
    marks = marks_from_json(stored)
    for kind, offset, value in steps:
        if value is None:
            marks[kind].pop(offset, None)
        else:
            marks[kind][offset] = value
    return marks


def _segmentation(connection: sa.Connection, work: Row, essay: Essay, marks: Marks) -> Segmentation:
    return segmentation_of(essay.offsets, marks, load_proposal(connection, work.proposal_id, essay))


def _has_all_of(stored: Segmentation, essay: Essay, annotation: Annotation, offsets: Sequence[int]) -> bool:
    """Whether the stored work has the file's segments and notes. Exports omit notes, so a missing one is ignored."""
    notes = {essay.offsets[each.start]: each.note for each in stored.segments}
    new = annotation.segmentation
    has_notes = all(each.note == notes.get(offsets[each.start]) for each in new.segments if each.note)
    return has_notes and _has_segments(stored, essay, new, offsets)


def _has_segments(stored: Segmentation, essay: Essay, new: Segmentation, offsets: Sequence[int]) -> bool:
    def said(segmentation: Segmentation, starts: Sequence[int]) -> list[object]:
        return [
            (starts[each.start], each.level, *map(texts_of(each).get, LABEL_KINDS)) for each in segmentation.segments
        ]

    # A format without levels has either one level of the work, or all boundaries flattened.
    flat = [
        *map(stored.at, LEVELS),
        replace(stored, segments=tuple(Segment(each.start, label=each.label) for each in stored.segments)),
    ]
    return any(said(each, essay.offsets) == said(new, offsets) for each in (stored, *flat))
