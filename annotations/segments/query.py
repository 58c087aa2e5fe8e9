"""Finding segments by label, level, words, metadata, person and meaning."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import sqlalchemy as sa

from segformer.annotations.editor.lifecycle import IS_OPINION
from segformer.annotations.errors import NotFoundError
from segformer.annotations.identity.access import needs
from segformer.annotations.identity.people import Person
from segformer.annotations.library.filters import EssayFilter, VisibleEssays
from segformer.annotations.library.search import Passage, marked, words_of
from segformer.annotations.segments.vectors import Span, similarities
from segformer.annotations.segments.visible import Segmented, VisibleSegments, Whose
from segformer.annotations.storage.database import Database
from segformer.annotations.storage.search_index import folded
from segformer.annotations.storage.tables import texts
from segformer.corpus.errors import InputError
from segformer.corpus.findings.groups import with_value
from segformer.corpus.values.placed import NO_LABEL, PlacedSegment
from segformer.corpus.values.record import Maker
from segformer.corpus.values.segmentation import LEVELS

_TEXTS_AT_ONCE = 500


@dataclass(frozen=True, kw_only=True)
class SegmentQuery:
    """A segment must meet every condition that is given."""

    whose: Whose = "best"
    annotator: str | None = None
    label: str | None = None
    """`NO_LABEL` finds the segments without one."""
    level: int | None = None
    search: str = ""
    field: str | None = None
    value: str | None = None
    language: str | None = None
    disputed: str | None = None
    """Annotators' segments with `label`, to a part of which another annotator gave this label."""
    like: str | None = None
    """The `id` of a segment. Only segments in its language are found, the closest in meaning first."""

    def __post_init__(self) -> None:
        if self.level not in (None, *LEVELS):
            raise InputError(f"The level must be 1, 2 or 3, but is {self.level}.")
        if self.value and not self.field:
            raise InputError("value goes with field, which names the column that must have this value.")
        if self.disputed and (not self.label or self.whose != "best"):
            raise InputError("disputed goes with label, and compares annotators, so it cannot go with the gold.")


class Match(NamedTuple):
    essay: Segmented
    segment: PlacedSegment
    disputed_by: tuple[str, ...] = ()
    similarity: float | None = None

    @property
    def span(self) -> Span:
        return Span(self.essay.essay_id, *self.essay.span(self.segment))


@dataclass(frozen=True, kw_only=True)
class ShownSegment:
    id: str
    essay_id: int
    essay_name: str
    metadata: Mapping[str, object]
    maker: Maker
    segment: PlacedSegment
    essay_length: int
    start_char: int
    end_char: int
    passage: Passage
    """Its text without excluded sentences, in pieces that alternate between context and a searched word."""
    before: str
    after: str
    """The sentences on either side."""
    disputed_by: tuple[str, ...]
    similarity: float | None


@dataclass(frozen=True, kw_only=True)
class SegmentPage:
    segments: Sequence[ShownSegment]
    matches: Sequence[Match]
    """Those of all pages."""
    labels: Counter[str]
    """How many segments each label would give, with the other conditions as they are."""
    depth: int
    """The finest level in the essays that were searched."""
    like: ShownSegment | None = None
    uncompared: int = 0
    """With `like`, how many segments are left out because they, or `like` itself, have no vector yet."""
    without_vector: Sequence[Span] = ()


@needs("member")
def find_segments(
    database: Database, actor: Person, project_id: int, query: SegmentQuery, limit: int = 50, offset: int = 0
) -> SegmentPage:
    """One page of the segments that match, in the order of import and then of the text."""
    words = words_of(query.search)
    with database.reading() as connection:
        visible = VisibleSegments(connection, actor, project_id)
        like = _segment_with_id(visible, query.like) if query.like else None
        language = query.language or (like and like.essay.language)
        if like and language != like.essay.language:
            raise InputError("Segments can only be compared with others in their own language.")
        ids = with_value(visible.essays.values_of(query.field), query.value) if query.field and query.value else None
        field = None if query.value else query.field
        wanted = EssayFilter(search=query.search, field=field, ids=ids, language=language or None)
        if query.disputed:
            matches = list(_disputed(visible.finished(wanted, IS_OPINION), query))
        else:
            matches = _all_in(visible.chosen(wanted, query.whose, query.annotator))
        depth = max((each.segment.level for each in matches), default=1)
        if query.level:
            matches = [each for each in matches if each.segment.level == query.level]
        if words:
            matches = list(_with_words(connection, matches, words))
        labels = Counter(each.segment.label or NO_LABEL for each in matches)
        if query.label:
            matches = [each for each in matches if (each.segment.label or NO_LABEL) == query.label]
        uncompared = 0
        without_vector: Sequence[Span] = ()
        if like:
            others = [each for each in matches if not each.span.overlaps(like.span)]
            matches, without_vector = _closest_first(others, like.span, similarities(connection, project_id, like.span))
            uncompared = len(others) - len(matches)
        return SegmentPage(
            segments=_shown(connection, matches[offset : offset + limit], words),
            matches=matches,
            labels=labels,
            depth=depth,
            like=_shown(connection, [like], ())[0] if like else None,
            uncompared=uncompared,
            without_vector=without_vector,
        )


@needs("member")
def metadata_columns(database: Database, actor: Person, project_id: int) -> dict[str, dict[int, str]]:
    """By column, and then by essay id, the values of the essays that the actor may open."""
    columns: dict[str, dict[int, str]] = {}
    with database.reading() as connection:
        for essay_id, name, value in VisibleEssays(connection, actor, project_id).metadata():
            columns.setdefault(name, {})[essay_id] = value
    return columns


@needs("member")
def annotator_names(database: Database, actor: Person, project_id: int) -> list[str]:
    """The people whose work the actor may choose."""
    with database.reading() as connection:
        visible = VisibleEssays(connection, actor, project_id)
        return [each.name for each in visible.people(finished=True)] if visible.is_leader else []


def _all_in(found: Iterable[Segmented]) -> list[Match]:
    return [Match(essay, segment) for essay in found for segment in essay.segments]


def _segment_with_id(visible: VisibleSegments, id: str) -> Match:
    span = Span.parse(id)
    wanted = EssayFilter(ids=(span.essay_id,))
    for match in _all_in([*visible.chosen(wanted), *visible.finished(wanted)]):
        if match.span == span:
            return match
    raise NotFoundError("The segment to compare with is not among yours: its boundaries may have changed.")


def _disputed(opinions: Iterable[Segmented], query: SegmentQuery) -> Iterator[Match]:
    for _, of_essay in groupby(opinions, lambda each: each.essay_id):
        matches = _all_in(of_essay)
        others = [each for each in matches if each.segment.label == query.disputed]
        for essay, own, *_ in matches if others else ():
            if own.label == query.label and query.annotator in (None, essay.maker.name):
                overlapping = (
                    str(other.maker.name)
                    for other, theirs, *_ in others
                    if other is not essay and theirs.level == own.level
                    if theirs.first <= own.last and own.first <= theirs.last
                )
                if names := tuple(dict.fromkeys(overlapping)):
                    yield Match(essay, own, names)


def _with_words(connection: sa.Connection, matches: Sequence[Match], words: Sequence[str]) -> Iterator[Match]:
    by_essay = {id: list(some) for id, some in groupby(matches, lambda each: each.essay.essay_id)}
    ids = list(by_essay)
    for first in range(0, len(ids), _TEXTS_AT_ONCE):
        query = sa.select(texts.c.essay_id, texts.c.text).order_by(texts.c.essay_id)
        for essay_id, text in connection.execute(query.where(texts.c.essay_id.in_(ids[first:][:_TEXTS_AT_ONCE]))):
            for match in by_essay[essay_id]:
                searched = folded(f"{match.segment.title or ''} {_own_text(match, text)}")
                if all(word in searched for word in words):
                    yield match


def _own_text(match: Match, text: str) -> str:
    """The segment's text without its excluded sentences."""
    essay, segment = match.essay, match.segment
    pieces, position = [], essay.starts[segment.first]
    for number in essay.excluded:
        if segment.first < number < segment.last:
            pieces.append(text[position : essay.starts[number]])
            position = essay.starts[number + 1]
    return "".join(pieces) + text[position : essay.ends[segment.last]]


def _closest_first(
    matches: Sequence[Match], like: Span, close: Mapping[Span, float | None]
) -> tuple[list[Match], list[Span]]:
    """The matches that can be compared with `like`, and the spans that have no vector."""
    spans = [each.span for each in matches]
    compared = [
        Match(match.essay, match.segment, match.disputed_by, similarity)
        for match, span in zip(matches, spans, strict=True)
        if (similarity := close.get(span)) is not None
    ]
    compared.sort(key=lambda each: -(each.similarity or 0))
    return compared, [span for span in dict.fromkeys([like, *spans]) if span not in close]


def _shown(connection: sa.Connection, matches: Sequence[Match], words: Sequence[str]) -> list[ShownSegment]:
    query = sa.select(*texts.c["essay_id", "text", "metadata"])
    rows = connection.execute(query.where(texts.c.essay_id.in_({each.essay.essay_id for each in matches})))
    stored = {row.essay_id: row for row in rows}

    def shown(match: Match) -> ShownSegment:
        essay, segment, span, row = match.essay, match.segment, match.span, stored[match.essay.essay_id]

        def nearest(numbers: range) -> str:
            kept = (number for number in numbers if number not in essay.excluded)
            return next((row.text[essay.starts[number] : essay.ends[number]] for number in kept), "")

        return ShownSegment(
            id=str(span),
            essay_id=essay.essay_id,
            essay_name=essay.name,
            metadata=row.metadata,
            maker=essay.maker,
            segment=segment,
            essay_length=essay.length,
            start_char=span.start,
            end_char=span.end,
            passage=marked(_own_text(match, row.text), words),
            before=nearest(range(segment.first - 1, -1, -1)),
            after=nearest(range(segment.last + 1, len(essay.starts))),
            disputed_by=match.disputed_by,
            similarity=match.similarity,
        )

    return list(map(shown, matches))
