"""An essay's current sentences: those that it was imported with, plus people's splits and joins."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import lru_cache
from itertools import compress, pairwise

import sqlalchemy as sa

from segformer.annotations.editor.lines import NO_HEADING, LineChanges, excluded_among, line_changes_from_json
from segformer.annotations.errors import NotFoundError
from segformer.annotations.storage.tables import Query, Row, essays, texts
from segformer.corpus.values.essay import Essay

_ESSAYS = sa.select(essays)
ESSAYS_WITH_TEXTS = sa.select(essays, texts).join(texts)


def load_essay(connection: sa.Connection, essay_id: int) -> Essay:
    return essay_of(essay_row(connection, essay_id, ESSAYS_WITH_TEXTS))


def essay_row(connection: sa.Connection, essay_id: int, query: Query = _ESSAYS) -> Row:
    row = connection.execute(_of_one_essay(query), {"essay_id": essay_id}).first()
    if row is None:
        raise NotFoundError(f"There is no essay {essay_id}: it may have been deleted.")
    return row


@lru_cache(maxsize=32)
def _of_one_essay(query: Query) -> Query:
    return query.where(essays.c.id == sa.bindparam("essay_id"))


def essay_of(row: Row) -> Essay:
    return with_changes(imported_essay_of(row), dict(row.split_changes), line_changes_from_json(row.line_changes))


def imported_essay_of(row: Row) -> Essay:
    return Essay(
        id=row.key,
        title=row.title,
        language=row.language,
        text=row.text,
        spans=tuple(zip(row.starts, row.ends, strict=True)),
        paragraph_starts=None if row.paragraph_starts is None else tuple(row.paragraph_starts),
        headings=tuple(row.headings),
        heading_levels=tuple(row.heading_levels or ()),
        excluded=tuple(row.excluded or ()),
        timed_spans=tuple(map(tuple, row.timed_spans or ())),
        metadata=row.metadata,
    )


def changed_starts(starts: Iterable[int], changes: Mapping[int, bool]) -> set[int]:
    return set(starts).difference(changes).union(compress(changes, changes.values()))


def can_split(essay: Essay, offset: int) -> bool:
    """Whether `offset` is a visible character of one of the essay's sentences."""
    number = bisect_right(essay.offsets, offset) - 1
    return number >= 0 and offset < essay.spans[number][1] and not essay.text[offset].isspace()


def with_changes(essay: Essay, changes: Mapping[int, bool], lines: LineChanges) -> Essay:
    """The essay with these splits, joins and line changes applied.

    A paragraph start is kept while a sentence still starts there. A heading is kept unless it is joined to ordinary
    text.
    """
    if not changes and not lines:
        return essay
    starts = sorted(changed_starts(essay.offsets, changes))
    old_numbers = {offset: number for number, offset in enumerate(essay.offsets)}
    ends = [
        essay.spans[old_numbers[following] - 1][1]
        if following in old_numbers
        else start + max(1, len(essay.text[start:following].rstrip()))
        for start, following in pairwise(starts)
    ]
    spans = tuple(zip(starts, [*ends, essay.spans[-1][1]], strict=True))
    paragraphs, headings = set(essay.paragraph_starts or ()), set(essay.headings)

    def heading_level(start: int, end: int) -> int:
        first = old_numbers.get(start, -1)
        lasts = first in headings and headings.issuperset(range(first, bisect_left(essay.offsets, end)))
        return int(lines.get((start, "heading_level"), essay.level_of_heading[first] if lasts else NO_HEADING))

    levels = {number: level for number, span in enumerate(spans) if (level := heading_level(*span))}
    return replace(
        essay,
        spans=spans,
        paragraph_starts=None
        if essay.paragraph_starts is None
        else tuple(number for number, start in enumerate(starts) if old_numbers.get(start) in paragraphs),
        headings=tuple(levels),
        heading_levels=tuple(levels.values()),
        excluded=tuple(bisect_left(starts, start) for start in excluded_among(starts, essay, lines)),
    )
