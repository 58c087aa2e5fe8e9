"""The segmentations of a project that somebody may see, read without the essays' texts.

Only what people have settled is read: the current gold, finished annotations and imported boundaries. A method's
proposal never is, so nobody sees one here and loses the right to annotate an essay blind.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, Literal, NamedTuple

import sqlalchemy as sa
from pydantic_core import from_json

from segformer.annotations.editor.lifecycle import (
    GOLD_IS_OUTDATED,
    IS_FINISHED_ANNOTATION,
    Condition,
    blind_for,
    oversees,
)
from segformer.annotations.editor.marks import marks_from_json, segmentation_of
from segformer.annotations.editor.own_essay import MAY_HAVE_EXCLUSIONS, annotated_essays
from segformer.annotations.editor.proposals import proposed_segmentation
from segformer.annotations.errors import ForbiddenError, NotFoundError
from segformer.annotations.identity.access import assigned, needs
from segformer.annotations.identity.people import Person
from segformer.annotations.library.filters import EssayFilter, VisibleEssays
from segformer.annotations.library.shown_labels import may_see_work
from segformer.annotations.library.stored_labels import IS_IMPORTED
from segformer.annotations.storage.database import Database
from segformer.annotations.storage.tables import (
    Query,
    annotations,
    assignments,
    essay_name,
    essays,
    golds,
    people,
    proposals,
    texts,
)
from segformer.corpus.errors import InputError
from segformer.corpus.values.placed import PlacedSegment, placed_segments
from segformer.corpus.values.proposal import Proposal
from segformer.corpus.values.record import Maker
from segformer.corpus.values.segmentation import Segmentation

Whose = Literal["best", "gold"]
"""`best` is the gold, else the latest finished annotation, else imported boundaries, as in `Record.truth`."""

_IS_GOLD = (
    sa.exists().where(golds.c.annotation_id == annotations.c.id, golds.c.standing, ~GOLD_IS_OUTDATED)
).correlate(annotations)
FINISHING_ORDER = sa.func.coalesce(annotations.c.finished_at, ""), annotations.c.id
_BATCH = 2000
_IS_CHANGED = MAY_HAVE_EXCLUSIONS | (essays.c.split_revision > 0)


class Segmented(NamedTuple):
    """One segmentation of one essay."""

    essay_id: int
    name: str
    language: str
    maker: Maker
    annotation_id: int | None
    """None for imported boundaries."""
    starts: Sequence[int]
    ends: Sequence[int]
    """The offsets of the essay's sentences."""
    excluded: Sequence[int]
    segmentation: Segmentation
    segments: Sequence[PlacedSegment]

    @property
    def length(self) -> int:
        """The essay's sentences, without the excluded ones."""
        return len(self.starts) - len(self.excluded)

    def span(self, segment: PlacedSegment) -> tuple[int, int]:
        return segment.span(self.starts, self.ends)


@needs("member")
def segmented_essays(
    database: Database, actor: Person, project_id: int, whose: Whose = "best", annotator: str | None = None
) -> list[Segmented]:
    """Each essay that has the chosen segmentation, in the order of import."""
    with database.reading() as connection:
        return VisibleSegments(connection, actor, project_id).chosen(EssayFilter(), whose, annotator)


@needs("leader")
def count_with_hidden_work(database: Database, actor: Person, project_id: int) -> int:
    """How many essays have somebody else's finished work that this leader may not see."""
    is_hidden = sa.case((_may_see(actor, True), False), else_=True)
    others = annotations.c.essay_id == essays.c.id, annotations.c.person_id != actor.id
    has_hidden = sa.exists().where(*others, _IS_GOLD | IS_FINISHED_ANNOTATION, is_hidden).correlate(essays)
    query = sa.select(sa.func.count()).select_from(essays).where(essays.c.project_id == project_id, has_hidden)
    with database.reading() as connection:
        return connection.execute(query).scalar_one()


def _may_see(actor: Person, is_leader: bool) -> Condition:
    return (oversees(actor, is_leader) & _IS_GOLD) | may_see_work(actor, is_leader)


class VisibleSegments:
    """It shows the work whose labels the library shows, and the gold to those who oversee the essay."""

    def __init__(self, connection: sa.Connection, actor: Person, project_id: int) -> None:
        self._connection, self._actor = connection, actor
        self.essays = VisibleEssays(connection, actor, project_id)
        self._oversees = oversees(actor, self.essays.is_leader)
        self._may_see = _may_see(actor, self.essays.is_leader)

    def chosen(self, wanted: EssayFilter, whose: Whose = "best", annotator: str | None = None) -> list[Segmented]:
        """At most one segmentation of each essay that matches."""
        if annotator is None:
            kind = _IS_GOLD if whose == "gold" else _IS_GOLD | IS_FINISHED_ANNOTATION
        elif whose == "gold":
            raise InputError("Choose either the gold or one annotator's work.")
        else:
            kind = IS_FINISHED_ANNOTATION & (annotations.c.person_id == self._person_id(annotator))
        best = (
            sa.select(annotations.c.id)
            .where(annotations.c.essay_id == essays.c.id, kind, self._may_see)
            .order_by((annotations.c.role == "validator").desc(), *(each.desc() for each in FINISHING_ORDER))
            .limit(1)
            .correlate(essays)
        )
        imported = self._imported() if (whose, annotator) == ("best", None) else sa.null()
        return self._read(wanted, annotations.c.id == best.scalar_subquery(), imported)

    def finished(self, wanted: EssayFilter, kind: Condition = IS_FINISHED_ANNOTATION) -> list[Segmented]:
        """Every finished annotation of the essays that match, or those of this `kind`."""
        return self._read(wanted, (annotations.c.essay_id == essays.c.id) & kind & self._may_see, sa.null())

    def _person_id(self, name: str) -> int:
        if name == self._actor.name:
            return self._actor.id
        if not self.essays.is_leader:
            raise ForbiddenError("Only this project's leaders may filter by other people's work.")
        if not (found := [each.id for each in self.essays.people() if each.name == name]):
            raise NotFoundError(f"Nobody named {name!r} has worked in this project.")
        return found[0]

    def _imported(self) -> sa.ScalarSelect[int]:
        """The id of the essay's imported boundaries, unless the essay is blind for the actor."""
        is_blind = blind_for(self._actor) | assigned(self._actor, assignments.c.blind)
        is_offered = self._oversees | (proposals.c.id == essays.c.proposal_id)
        query = sa.select(sa.func.max(proposals.c.id)).where(proposals.c.essay_id == essays.c.id, IS_IMPORTED)
        return query.where(is_offered, ~is_blind).correlate(essays).scalar_subquery()

    def _read(self, wanted: EssayFilter, is_work: Condition, imported: sa.ColumnElement[Any]) -> list[Segmented]:
        based_on = sa.case((annotations.c.id.is_(None), imported), else_=annotations.c.proposal_id)
        stored = texts.c.starts, texts.c.ends, proposals.c.segments, annotations.c.marks
        query = (
            sa.select(essays.c.id, _IS_CHANGED, essay_name, essays.c.language, people.c.name)
            .add_columns(*annotations.c["id", "role"], proposals.c.method, *(sa.cast(each, sa.Text) for each in stored))
            .join_from(essays, texts)
            .outerjoin(annotations, is_work)
            .outerjoin(people, people.c.id == annotations.c.person_id)
            .outerjoin(proposals, proposals.c.id == based_on)
            .order_by(essays.c.id)
        )
        ids = [row.id for row in self.essays.rows(wanted)]
        batches = (ids[first : first + _BATCH] for first in range(0, len(ids), _BATCH))
        return [each for batch in batches for each in self._segmented(query.where(essays.c.id.in_(batch)))]

    def _segmented(self, query: Query) -> Iterator[Segmented]:
        rows = self._connection.execute(query).all()
        # An annotator's exclusions do not show to their colleagues.
        counts = self._oversees | (annotations.c.person_id == self._actor.id) | self._may_see
        ids = {essay_id for essay_id, is_changed, *_ in rows if is_changed}
        changed = annotated_essays(self._connection, essays.c.id.in_(ids), counts=counts) if ids else {}
        for essay_id, _, name, language, person, work_id, role, method, starts, ends, segments, marks in rows:
            if not (work_id or method):
                continue
            if essay := changed.get(essay_id):
                starts, ends, excluded = essay.offsets, [end for _, end in essay.spans], essay.excluded
            else:
                starts, ends, excluded = tuple(from_json(starts)), from_json(ends), ()
            maker = Maker("gold" if role == "validator" else "annotator", person) if work_id else Maker("imported")
            made = _segments(starts, excluded, method, segments, marks)
            yield Segmented(essay_id, name, language, maker, work_id, starts, ends, excluded, *made)


@lru_cache(maxsize=16_384)
def _segments(
    offsets: tuple[int, ...], excluded: tuple[int, ...], method: str | None, proposed: str | None, marks: str | None
) -> tuple[Segmentation, Sequence[PlacedSegment]]:
    """Cached by all that it is made from, so that no entry can be out of date."""
    proposal = None
    if method and proposed:
        proposal = Proposal(segmentation=proposed_segmentation(from_json(proposed), offsets), method=method)
    segmentation = segmentation_of(offsets, marks_from_json(from_json(marks or "{}")), proposal)
    return segmentation, tuple(placed_segments(segmentation, excluded))
