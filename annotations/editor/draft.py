"""Applying edits to an annotation and to its essay's sentences. The browser's annotation.js follows the same rules."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import sqlalchemy as sa

from segformer.annotations.editor.brief import ProjectBrief, brief_of
from segformer.annotations.editor.lifecycle import essay_state
from segformer.annotations.editor.lines import LINE_KINDS, line_changes_from_json
from segformer.annotations.editor.marks import (
    BY_HAND,
    ESSAY_KINDS,
    WRITTEN_KINDS,
    Edit,
    Mark,
    joins_in,
    marks_from_json,
    texts_of,
)
from segformer.annotations.editor.own_essay import SharedEssay, annotated_essays, annotators_marks
from segformer.annotations.editor.sentences import (
    ESSAYS_WITH_TEXTS,
    changed_starts,
    essay_row,
    imported_essay_of,
)
from segformer.annotations.editor.work import (
    begun_work,
    boundaries_in,
    is_alone_with,
    labels_ever_set,
    proposed_segments,
    record_showing,
    shown_proposals,
    store_lines,
    store_snippet,
    store_split,
    summary,
    update_work,
)
from segformer.annotations.storage.tables import Row, essays, now, texts
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.segmentation import Segment

_STARTS = sa.select(texts.c.starts).join(essays)


class Draft:
    """An annotation in memory while a batch of edits is applied, inside the transaction that holds its essay's lock."""

    def __init__(self, connection: sa.Connection, work: Row, essay: Row) -> None:
        self.connection = connection
        self.work = work
        self.marks = marks_from_json(work.marks)
        self.revision: int = work.revision
        self.essay = essay
        self.split_revision: int = self.essay.split_revision
        self.split_changes: dict[int, bool] = dict(self.essay.split_changes)
        self.line_changes = line_changes_from_json(self.essay.line_changes)
        self._edited_kinds: set[str] = set()
        self._undone_splits: set[int] = set()
        self._proposed: dict[int | None, dict[int, Segment]] = {None: {}}

    def implied_by(self, edit: Edit) -> list[Mark]:
        """The marks to set before this edit, so that later changes neither undo nor add to the person's decisions.

        For example, labelling a proposed segment also accepts its boundary.
        """
        kind, offset, value = edit.kind, edit.offset, edit.value
        if kind in (*WRITTEN_KINDS, "level"):
            return list(self._accepting(offset)) if value or self._is_kept_for_texts(offset) else []
        if kind == "boundary":
            is_joined = value and self.marks["sentence"].get(offset) is False
            return [*self._deciding(offset), *[("sentence", offset, True)] * bool(is_joined)]
        if kind == "sentence" and value:
            return list(self._ruling_out_joined(self.proposed.keys() & {offset}))
        if kind == "excluded":
            return list(self._keeping_split_parts())
        if kind == "finished" and value:
            return list(self._ruling_out_joined(self.proposed))
        # False undoes Done. None reopens the essay, and the boundaries that Done accepted stay accepted.
        if kind == "finished" and value is None and self.finished:
            return [mark for start in self._remaining_starts() for mark in self._accepting(start)]
        if kind == "proposal" and value != self.proposal_id:
            following = self._segments_of(value if isinstance(value, int) else self.work.first_proposal_id)
            return [
                *self._dropping_texts(),
                *(mark for start in self._remaining_starts() for mark in self._keeping_texts(start)),
                *self._ruling_out_joined({*self.proposed, *following}),
            ]
        return []

    def apply(self, edit: Edit) -> None:
        """Applies one edit. It replaces any earlier edit of the same kind at the same offset."""
        kind, offset, value = edit.kind, edit.offset, edit.value
        if kind == "sentence" and value is None:
            value = self.is_imported_start(offset)
        if kind == "sentence" and not value and self.marks[kind].get(offset) and not self.is_imported_start(offset):
            self._undone_splits.add(offset)
        if value is None:
            self.marks[kind].pop(offset, None)
        else:
            self.marks[kind][offset] = value
        self.revision += 1
        self._edited_kinds.add(kind)
        if kind in ("sentence", "boundary") and value:
            # A boundary also splits, since the sentences may have been joined while the edit was pending.
            self._share_sentence(offset, True)
        elif kind in LINE_KINDS and self._is_alone:
            self._share_line(offset, kind, value)
        elif kind == "proposal" and isinstance(value, int):
            record_showing(self.connection, self.work.id, value)
            self.shown.add(value)

    def store(self, **values: Any) -> None:
        starts = changed_starts(self._imported_starts, self.split_changes)
        levels = {offset: segment.level for offset, segment in self.proposed.items()}
        columns = summary(starts, self.marks, None if self.proposal_id is None else levels)
        if columns["finished"] != self.work.finished:
            columns["finished_at"] = now().isoformat(timespec="milliseconds") if columns["finished"] else None
        columns |= {"marks": self.marks, "revision": self.revision, "proposal_id": self.proposal_id}
        update_work(self.connection, self.work.id, **columns | values, changed_at=now())
        self._store_essay()

    @property
    def finished(self) -> bool:
        return bool(self.marks["finished"].get(0))

    @property
    def proposal_id(self) -> int | None:
        return self.marks["proposal"].get(0, self.work.first_proposal_id)

    @property
    def proposed(self) -> dict[int, Segment]:
        """What the annotation inherits from each of the proposal's segments, by the segment's offset."""
        return self._segments_of(self.proposal_id)

    def _segments_of(self, proposal_id: int | None) -> dict[int, Segment]:
        if proposal_id is not None and proposal_id not in self._proposed:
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
        """The labels that this work has ever had, or inherits from its proposal."""
        inherited = (each for segment in self.proposed.values() for each in (segment.label, *segment.sublabels))
        return labels_ever_set(self.connection, self.work.id).union(filter(None, inherited))

    @cached_property
    def first_offset(self) -> int:
        return min(self._imported_starts)

    @cached_property
    def imported_essay(self) -> Essay:
        return imported_essay_of(essay_row(self.connection, self.work.essay_id, ESSAYS_WITH_TEXTS))

    def is_imported_start(self, offset: int) -> bool:
        return offset in self._imported_starts

    def is_start(self, offset: int) -> bool:
        """Whether a sentence starts here for this person."""
        return bool(self.marks["boundary"].get(offset) or self.marks["sentence"].get(offset, self._is_shared(offset)))

    @cached_property
    def _imported_starts(self) -> set[int]:
        return set(essay_row(self.connection, self.work.essay_id, _STARTS).starts)

    # Changes to the essay itself

    @cached_property
    def _is_alone(self) -> bool:
        """Whether nobody else is on the essay, as when a leader prepares it.

        Then changes to its lines apply to everybody.
        """
        return is_alone_with(self.connection, self.work.essay_id, self.work.person_id)

    def _is_shared(self, offset: int) -> bool:
        return self.split_changes.get(offset, offset in self._imported_starts)

    def _share_sentence(self, offset: int, starts_here: bool) -> None:
        if starts_here != self._is_shared(offset):
            self.split_changes[offset] = starts_here

    def _share_line(self, offset: int, kind: str, value: Any) -> None:
        if value is None:
            self.line_changes.pop((offset, kind), None)
        else:
            self.line_changes[offset, kind] = value

    def _store_essay(self) -> None:
        """Stores the changes to the essay that everybody shares.

        Joins are shared once no annotator is still working on the essay, and an undone split is shared at once. When
        the annotators have finished, the library's snippet is also updated to leave out excluded lines.
        """
        essay_id = self.work.essay_id
        if self._edited_kinds & {*ESSAY_KINDS, "finished"}:
            work = begun_work(self.connection, essay_id)
            if any(each.marks.get(kind) for each in work for kind in ESSAY_KINDS):
                is_over = self.finished and not essay_state(self.connection, essay_id).awaited
                self._share_joins(work, None if is_over or self._is_alone else self._undone_splits)
                if is_over:
                    essay = annotated_essays(self.connection, essays.c.id == essay_id)[essay_id]
                    store_snippet(self.connection, essay_id, essay)
        if self.line_changes != line_changes_from_json(self.essay.line_changes):
            store_lines(self.connection, essay_id, self.line_changes)
            self.split_revision += 1
        # Private changes raise the split revision too, so that the person's other open editors fetch the essay again.
        needs_new_revision = (
            self._edited_kinds.intersection(ESSAY_KINDS) and self.split_revision == self.essay.split_revision
        )
        if needs_new_revision or self.split_changes != dict(self.essay.split_changes):
            starts = changed_starts(self._imported_starts, self.split_changes)
            store_split(self.connection, essay_id, self.split_changes, starts)
            self.split_revision += 1

    def _share_joins(self, work: Sequence[Row], only: set[int] | None) -> None:
        """Applies people's joins for everybody, except where somebody has a boundary or has split the sentence."""
        marks = [marks_from_json(each.marks) for each in work]
        joins = set().union(*map(joins_in, marks))
        needed = boundaries_in(self.connection, work)
        needed.update(offset for each in marks for offset, starts_here in each["sentence"].items() if starts_here)
        for offset in (joins if only is None else joins & only) - needed:
            self._share_sentence(offset, False)

    # Marks that edits imply

    def _remaining_starts(self) -> list[int]:
        """The segment starts from this or an earlier proposal that the person has not removed."""
        offered = sorted({*self.proposed, *self.marks["undecided"]})
        return [each for each in offered if self.is_start(each) and self.marks["boundary"].get(each, True)]

    def _is_kept_for_texts(self, offset: int) -> bool:
        return bool(self.marks["undecided"].get(offset) and self.marks["boundary"].get(offset))

    def _deciding(self, offset: int) -> Iterator[Mark]:
        if offset in self.marks["undecided"]:
            yield "undecided", offset, None

    def _accepting(self, offset: int) -> Iterator[Mark]:
        if self._is_kept_for_texts(offset):
            yield from self._deciding(offset)
        elif offset != self.first_offset and offset not in self.marks["boundary"]:
            yield "boundary", offset, True
            yield "taken_from", offset, self.proposal_id if offset in self.proposed else BY_HAND
            level = self.proposed[offset].level if offset in self.proposed else 1
            if level != self.marks["level"].get(offset, 1):
                yield "level", offset, level if level > 1 else None

    def _keeping_texts(self, offset: int) -> Iterator[Mark]:
        """Copies an imported label or note, and its boundary, into the marks, so that a new proposal does not lose
        them.

        The boundary is marked as undecided, because the person has not accepted it. A title keeps its boundary only if
        the person set it, or a method that gives titles could never propose anew.
        """
        texts = texts_of(replace(self.proposed[offset], heading=None)) if offset in self.proposed else {}
        inherited = {kind: texts[kind] for kind in WRITTEN_KINDS if kind in texts and offset not in self.marks[kind]}
        yield from ((kind, offset, text) for kind, text in inherited.items())
        has_text = inherited or any(self.marks[kind].get(offset) for kind in WRITTEN_KINDS)
        if has_text and offset != self.first_offset and offset not in self.marks["boundary"]:
            yield from self._accepting(offset)
            yield "undecided", offset, True

    def _dropping_texts(self) -> Iterator[Mark]:
        """Clears labels and notes left at gaps without a boundary, or they would appear on a new proposal's boundary
        there.
        """
        for kind in WRITTEN_KINDS:
            open_gaps = self.marks[kind].keys() - self.marks["boundary"].keys() - self.proposed.keys()
            yield from ((kind, offset, None) for offset in sorted(open_gaps - {self.first_offset}))

    def _ruling_out_joined(self, proposed: Iterable[int]) -> Iterator[Mark]:
        """Removes proposed boundaries inside joined sentences.

        The editor cannot show them, so Done must not accept them.
        """
        for offset in sorted(proposed):
            if not self.is_start(offset) and offset not in self.marks["boundary"]:
                yield "boundary", offset, False
                yield "undecided", offset, True

    def _keeping_split_parts(self) -> Iterator[Mark]:
        """Pins whether each split-off sentence is excluded, so that excluding the first part does not exclude the
        second.
        """
        split_off = (each for each in self.split_changes if self.is_start(each) and not self.is_imported_start(each))
        if unmarked := [offset for offset in split_off if offset not in self.marks["excluded"]]:
            inherited = annotators_marks(self.connection, self.work.essay_id) if self.work.role == "validator" else ()
            shared = SharedEssay(self.imported_essay, self.split_changes, self.line_changes)
            seen = shared.seen_with(self.marks, inherited)
            excluded = {seen.offsets[number] for number in seen.excluded}
            yield from (("excluded", offset, offset in excluded) for offset in unmarked)
