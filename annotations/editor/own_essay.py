"""An essay as one person sees it: with their own exclusions, headings and joins on top of what everybody shares.

Those changes are marks of the person's annotation, so colleagues do not see them. Splits are shared at once, because
all annotations of an essay must use the same sentence numbers. `draft.py` decides when other changes become shared.
"""

from collections import defaultdict
from collections.abc import Container, Sequence
from typing import Any, NamedTuple, Self

import sqlalchemy as sa

from segformer.annotations.editor.lines import LINE_KINDS, LineChanges, excluded_among, line_changes_from_json
from segformer.annotations.editor.marks import Marks, joins_in, marks_from_json
from segformer.annotations.editor.sentences import ESSAYS_WITH_TEXTS, changed_starts, imported_essay_of, with_changes
from segformer.annotations.storage.tables import Row, annotations, essays, golds, texts
from segformer.corpus.values.essay import Essay


class SharedEssay(NamedTuple):
    """The essay as it was imported, and the changes to it that everybody sees."""

    imported: Essay
    splits: dict[int, bool]
    lines: LineChanges

    @classmethod
    def of(cls, row: Row) -> Self:
        return cls(imported_essay_of(row), dict(row.split_changes), line_changes_from_json(row.line_changes))

    def seen_with(self, marks: Marks, annotators: Sequence[Marks] = (), kept_apart: Container[int] = ()) -> Essay:
        """What the editor shows to the author of `marks`.

        A validator starts from the exclusions and headings of the `annotators`. Sentences that start at an offset in
        `kept_apart` are not joined to the one before.
        """
        splits = {offset: True for offset, starts_here in marks["sentence"].items() if starts_here}
        joins = {offset: False for offset in joins_in(marks) if offset not in kept_apart}
        lines = {**self.lines, **self.pooled_lines(annotators), **lines_in(marks)}
        return with_changes(self.imported, {**self.splits, **splits, **joins}, lines)

    def annotated_by(self, work: Sequence[Row]) -> Essay:
        """The essay for exports, scores and training: with the shared sentences, and with what anybody has excluded.

        If there is gold, it has the exclusions and headings that the validator sees. `work` is rows of `annotations`,
        each with a column `standing` that is true for the current gold.
        """
        gold = next((marks_from_json(each.marks) for each in work if each.standing), None)
        counted = (each for each in work if not gold or (each.role == "annotator" and not each.is_copy))
        lines = {**self.lines, **self.pooled_lines([marks_from_json(each.marks) for each in counted])}
        if gold:
            lines |= self._replace(lines=lines).pooled_lines([gold])
        return with_changes(self.imported, self.splits, lines)

    def excluded_by(self, marks: Marks) -> list[int]:
        """The offsets of the shared sentences that are excluded for the author of `marks`."""
        starts = sorted(changed_starts(self.imported.offsets, self.splits))
        return excluded_among(starts, self.imported, {**self.lines, **lines_in(marks)}, joins_in(marks))

    def pooled_lines(self, work: Sequence[Marks]) -> dict[tuple[int, str], Any]:
        """Merges these annotations' line changes.

        A sentence is excluded if any excludes it. Any heading change counts.
        """
        if not any(marks[kind] for marks in work for kind in LINE_KINDS):
            return {}
        starts = sorted(changed_starts(self.imported.offsets, self.splits))
        excluded = set().union(*map(self.excluded_by, work))
        differing = excluded.symmetric_difference(excluded_among(starts, self.imported, self.lines))
        split_off = set(starts).difference(self.imported.offsets)
        # Sorted, so that where two people disagree, a heading wins over ordinary text.
        headings = sorted(each for marks in work for each in marks["heading_level"].items())
        return {
            **{(start, "excluded"): start in excluded for start in differing | split_off},
            **{(start, "heading_level"): level for start, level in headings},
        }


def lines_in(marks: Marks) -> dict[tuple[int, str], Any]:
    return {(offset, kind): value for kind in LINE_KINDS for offset, value in marks[kind].items()}


def annotators_marks(connection: sa.Connection, essay_id: int) -> list[Marks]:
    """The annotators' marks, unfinished ones too, so that a name stays excluded while the essay is reopened."""
    query = sa.select(annotations.c.marks).filter_by(essay_id=essay_id, role="annotator", is_copy=False)
    return [marks_from_json(each) for each in connection.scalars(query)]


def annotated_essays(
    connection: sa.Connection, *conditions: sa.ColumnElement[bool], counts: sa.ColumnElement[bool] | None = None
) -> dict[int, Essay]:
    """`SharedEssay.annotated_by` for each essay that meets these conditions, by its id.

    `counts` is a condition on `annotations` and `essays` that says whose changes count. By default everybody's do.
    """
    is_gold = (golds.c.annotation_id == annotations.c.id) & golds.c.standing
    wanted = sa.select(essays.c.id).join(texts).where(*conditions).correlate(None)
    begun = sa.select(annotations, golds.c.standing).outerjoin(golds, is_gold).where(annotations.c.revision > 0)
    if counts is not None:
        begun = begun.join(essays, essays.c.id == annotations.c.essay_id).where(counts)
    work = defaultdict(list)
    for row in connection.execute(begun.where(annotations.c.essay_id.in_(wanted))):
        work[row.essay_id].append(row)
    rows = connection.execute(ESSAYS_WITH_TEXTS.where(*conditions))
    return {row.id: SharedEssay.of(row).annotated_by(work[row.id]) for row in rows}


_excludes = sa.exists().where(
    annotations.c.essay_id == essays.c.id, annotations.c.marks["excluded"].as_string() != "{}"
)
MAY_HAVE_EXCLUSIONS = texts.c.excluded.is_not(None) | essays.c.line_changes.is_not(None) | _excludes.correlate(essays)
"""A condition on `essays` joined with `texts`."""
