"""What an edit does to an annotation and to its essay's sentences. The browser's annotation.js does the same."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import sqlalchemy as sa

from segformer.annotations.editor.brief import ProjectBrief, brief_of
from segformer.annotations.editor.lines import LINE_KINDS, line_changes_from_json, with_splits_settled
from segformer.annotations.editor.marks import (
    BY_HAND,
    WRITTEN_KINDS,
    Edit,
    Mark,
    boundary_offsets,
    marks_from_json,
    texts_of,
)
from segformer.annotations.editor.sentences import (
    ESSAYS_WITH_TEXTS,
    changed_starts,
    essay_row,
    imported_essay_of,
    with_changes,
)
from segformer.annotations.editor.work import (
    begun_work,
    labels_ever_set,
    proposed_levels,
    proposed_segments,
    record_showing,
    shown_proposals,
    store_lines,
    store_split,
    summary,
    update_work,
)
from segformer.annotations.storage.tables import Row, essays, now, texts
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.segmentation import Segment

_STARTS = sa.select(texts.c.starts).join(essays)


class Draft:
    """An annotation while a batch of edits is folded into it, inside the transaction that holds its essay's lock."""

    def __init__(self, connection: sa.Connection, work: Row, essay: Row) -> None:
        self.connection = connection
        self.work = work
        self.marks = marks_from_json(work.marks)
        self.revision: int = work.revision
        self.essay = essay
        self.split_revision: int = self.essay.split_revision
        self.split_changes: dict[int, bool] = dict(self.essay.split_changes)
        self.line_changes = line_changes_from_json(self.essay.line_changes)
        self._splits_are_settled = False
        self._proposed: dict[int | None, dict[int, Segment]] = {None: {}}

    def implied_by(self, edit: Edit) -> list[Mark]:
        """What must be set before this edit, so that no other proposal can take a person's decision away."""
        if edit.kind in (*WRITTEN_KINDS, "level") and edit.value:
            return list(self._keeping(edit.offset))
        # False takes Done back, as undo does. None reopens, and what Done accepted stays accepted.
        if edit.kind == "finished" and edit.value is None and self.finished:
            return [mark for offset in self._standing() for mark in self._keeping(offset)]
        if edit.kind == "proposal":
            return [mark for offset in self._standing() for mark in self._keeping_texts(offset)]
        return []

    def fold(self, edit: Edit) -> None:
        """The latest edit of a kind at an offset wins."""
        kind, offset, value = edit.kind, edit.offset, edit.value
        if value is None:
            self.marks[kind].pop(offset, None)
        else:
            self.marks[kind][offset] = value
        self.revision += 1
        if kind == "sentence":
            self._set_sentence(offset, self.is_imported_start(offset) if value is None else bool(value))
        elif kind in LINE_KINDS:
            self._set_line(offset, kind, value)
        elif kind == "boundary" and value:
            # Somebody may have joined these sentences while the edit was on its way. The boundary wins.
            self._set_sentence(offset, True)
        elif kind == "proposal" and isinstance(value, int):
            record_showing(self.connection, self.work.id, value)
            self.shown.add(value)

    def store(self, **values: Any) -> None:
        starts = changed_starts(self._imported_starts, self.split_changes)
        if self.split_changes != dict(self.essay.split_changes):
            store_split(self.connection, self.work.essay_id, self.split_changes, starts)
            self.split_revision += 1
        if self.line_changes != line_changes_from_json(self.essay.line_changes):
            store_lines(self.connection, self.work.essay_id, self.line_changes)
            self.split_revision += 1
        levels = {offset: segment.level for offset, segment in self.proposed.items()}
        columns = summary(starts, self.marks, None if self.proposal_id is None else levels)
        if columns["finished"] != self.work.finished:
            columns["finished_at"] = now().isoformat(timespec="milliseconds") if columns["finished"] else None
        columns |= {"marks": self.marks, "revision": self.revision, "proposal_id": self.proposal_id}
        update_work(self.connection, self.work.id, **columns | values, changed_at=now())

    @property
    def finished(self) -> bool:
        return bool(self.marks["finished"].get(0))

    @property
    def proposal_id(self) -> int | None:
        return self.marks["proposal"].get(0, self.work.first_proposal_id)

    @property
    def proposed(self) -> dict[int, Segment]:
        """Where each segment of the proposal starts, and what it hands on."""
        if (proposal_id := self.proposal_id) is not None and proposal_id not in self._proposed:
            self._proposed[proposal_id] = proposed_segments(self.connection, proposal_id)
        return self._proposed[proposal_id]

    @cached_property
    def shown(self) -> set[int]:
        return shown_proposals(self.connection, self.work.id)

    @cached_property
    def project(self) -> ProjectBrief:
        return brief_of(self.connection, self.essay.project_id)

    @cached_property
    def earlier_labels(self) -> set[str]:
        """Those that this work has had or inherits."""
        inherited = (each for segment in self.proposed.values() for each in (segment.label, *segment.sublabels))
        return labels_ever_set(self.connection, self.work.id).union(filter(None, inherited))

    @cached_property
    def boundaries_of_others(self) -> set[int]:
        found: set[int] = set()
        for other in begun_work(self.connection, self.work.essay_id):
            if other.id != self.work.id:
                proposed = proposed_levels(self.connection, other.proposal_id) or ()
                found |= boundary_offsets(marks_from_json(other.marks), proposed)
        return found

    @cached_property
    def first_offset(self) -> int:
        return min(self._imported_starts)

    @cached_property
    def imported_essay(self) -> Essay:
        return imported_essay_of(essay_row(self.connection, self.work.essay_id, ESSAYS_WITH_TEXTS))

    def is_imported_start(self, offset: int) -> bool:
        return offset in self._imported_starts

    def is_start(self, offset: int) -> bool:
        return self.split_changes.get(offset, offset in self._imported_starts)

    @cached_property
    def _imported_starts(self) -> set[int]:
        return set(essay_row(self.connection, self.work.essay_id, _STARTS).starts)

    def _set_sentence(self, offset: int, starts_here: bool) -> None:
        if starts_here != self.is_start(offset):
            self.split_changes[offset] = starts_here
            self._splits_are_settled = False

    def _set_line(self, offset: int, kind: str, value: Any) -> None:
        if kind == "excluded" and self.split_changes and not self._splits_are_settled:
            today = with_changes(self.imported_essay, self.split_changes, self.line_changes)
            self.line_changes = with_splits_settled(self.imported_essay, today, self.line_changes)
            self._splits_are_settled = True
        if value is None:
            self.line_changes.pop((offset, kind), None)
        else:
            self.line_changes[offset, kind] = value

    def _standing(self) -> list[int]:
        return [each for each in self.proposed if self.is_start(each) and self.marks["boundary"].get(each, True)]

    def _keeping(self, offset: int) -> Iterator[Mark]:
        if offset != self.first_offset and offset not in self.marks["boundary"]:
            yield "boundary", offset, True
            yield "taken_from", offset, self.proposal_id if offset in self.proposed else BY_HAND
            level = self.proposed[offset].level if offset in self.proposed else 1
            if level != self.marks["level"].get(offset, 1):
                yield "level", offset, level if level > 1 else None

    def _keeping_texts(self, offset: int) -> Iterator[Mark]:
        texts = texts_of(self.proposed[offset])
        inherited = {kind: texts[kind] for kind in WRITTEN_KINDS if kind in texts and offset not in self.marks[kind]}
        if inherited or any(self.marks[kind].get(offset) for kind in WRITTEN_KINDS):
            yield from self._keeping(offset)
            yield from ((kind, offset, text) for kind, text in inherited.items())
