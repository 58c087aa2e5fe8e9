"""The row of `annotations` that holds one person's work on one essay, and its log of edits."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import sqlalchemy as sa

from segformer.annotations.editor.lines import LineChanges, line_changes_as_json, snippet_of
from segformer.annotations.editor.marks import (
    LABEL_KINDS,
    Edit,
    Marks,
    State,
    boundary_offsets,
    inherited_part,
    level_at,
    marks_from_json,
    segment_from_json,
)
from segformer.annotations.editor.sentences import load_essay
from segformer.annotations.storage.tables import Row, annotations, assignments, edits, essays, now, proposals, showings
from segformer.corpus.values.annotation import Role
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.segmentation import Segment

PAUSE_SECONDS = 300
"""A pause between two edits adds at most this much to a person's working time."""

# Built once, because every save runs these, and building a statement takes several times as long as running it.
_FIND = sa.select(annotations).filter_by(**{name: sa.bindparam(name) for name in ("essay_id", "person_id", "role")})
_UPDATE = sa.update(annotations).where(annotations.c.id == sa.bindparam("annotation_id"))
_APPEND = sa.insert(edits)
_SEGMENTS = sa.select(proposals.c.method, proposals.c.segments).where(proposals.c.id == sa.bindparam("proposal_id"))


def find_work(connection: sa.Connection, essay_id: int, person_id: int, role: Role) -> Row | None:
    return connection.execute(_FIND, {"essay_id": essay_id, "person_id": person_id, "role": role}).first()


def work_row(connection: sa.Connection, annotation_id: int) -> Row:
    return connection.execute(sa.select(annotations).filter_by(id=annotation_id)).one()


def ensure_work(connection: sa.Connection, essay_id: int, person_id: int, role: Role) -> Row:
    """The person's row for this essay and role, created if it is missing. The caller holds the essay's lock."""
    if work := find_work(connection, essay_id, person_id, role):
        return work
    values = {"essay_id": essay_id, "person_id": person_id, "role": role}
    return connection.execute(sa.insert(annotations).returning(annotations), values).one()


def update_work(connection: sa.Connection, annotation_id: int, **values: Any) -> None:
    connection.execute(_UPDATE, {"annotation_id": annotation_id, **values})


def lock_essay(connection: sa.Connection, essay_id: int) -> None:
    """Locks the essay's row. A transaction from `Database.writing(one_essay=True)` must call this first."""
    if connection.dialect.name != "sqlite":
        connection.execute(sa.select(essays.c.id).where(essays.c.id == essay_id).with_for_update())


def seconds_since_active(work: Row) -> float:
    return max(0, (now() - work.active_at).total_seconds()) if work.active_at else float("inf")


def shown_proposals(connection: sa.Connection, annotation_id: int) -> set[int]:
    return set(connection.scalars(sa.select(showings.c.proposal_id).filter_by(annotation_id=annotation_id)))


def record_showing(connection: sa.Connection, annotation_id: int, proposal_id: int) -> None:
    if proposal_id not in shown_proposals(connection, annotation_id):
        connection.execute(sa.insert(showings), {"annotation_id": annotation_id, "proposal_id": proposal_id})


def pin_proposal(connection: sa.Connection, annotation_id: int, default_id: int | None) -> None:
    """Bases unstarted work on the essay's proposal, or else on the first one that the person was shown."""
    personal = sa.select(showings.c.proposal_id).filter_by(annotation_id=annotation_id).order_by(showings.c.id)
    if proposal_id := default_id or connection.scalar(personal):
        record_showing(connection, annotation_id, proposal_id)
        update_work(connection, annotation_id, first_proposal_id=proposal_id, proposal_id=proposal_id)


def append_edits(connection: sa.Connection, annotation_id: int, new: Iterable[Edit]) -> None:
    if rows := [{"annotation_id": annotation_id, **vars(edit)} for edit in new]:
        connection.execute(_APPEND, rows)


def labels_ever_set(connection: sa.Connection, annotation_id: int) -> set[str]:
    query = sa.select(edits.c.value).where(edits.c.annotation_id == annotation_id, edits.c.kind.in_(LABEL_KINDS))
    return set(filter(None, connection.scalars(query)))


def proposed_segments(connection: sa.Connection, proposal_id: int) -> dict[int, Segment]:
    """What an annotation inherits from each of the proposal's segments, by offset. Their `start` is the offset too."""
    method, segments = connection.execute(_SEGMENTS, {"proposal_id": proposal_id}).one()
    return {each[0]: inherited_part(segment_from_json(each[0], each), method) for each in segments}


def proposed_levels(connection: sa.Connection, proposal_id: int | None) -> dict[int, int] | None:
    """The level of each of the proposal's segments, by offset."""
    if proposal_id is None:
        return None
    return {offset: segment.level for offset, segment in proposed_segments(connection, proposal_id).items()}


def summary(starts: set[int], marks: Marks, proposed: Mapping[int, int] | None) -> dict[str, Any]:
    """The cached columns that let lists and dashboards skip loading the essay. `starts` are the current sentences."""
    offsets = sorted(starts)
    gaps = starts - {offsets[0]}
    offered = gaps.intersection(proposed or ())
    own = gaps & boundary_offsets(marks, offered)
    added = own - offered
    moved = {origin for offset, origin in marks["moved_from"].items() if offset in added} & (offered - own)
    finished = bool(marks["finished"].get(0))
    kept = ((offset, level) for offset, level in (proposed or {}).items() if offset in own)
    changes = len(own ^ offered) + sum(level_at(offset, marks, level) != level for offset, level in kept)
    state: State = "one_topic" if not own else "corrected" if changes else "accepted"
    return {
        "state": state if finished else "in_progress",
        "finished": finished,
        "boundaries": [bisect_left(offsets, offset) for offset in sorted(own)],
        "segment_count": len(own) + 1,
        "corrections": None if proposed is None else changes - len(moved),
    }


def begun_work(connection: sa.Connection, essay_id: int) -> Sequence[Row]:
    query = sa.select(annotations).where(annotations.c.essay_id == essay_id, annotations.c.revision > 0)
    return connection.execute(query).all()


def boundaries_in(connection: sa.Connection, work: Iterable[Row]) -> set[int]:
    """The offsets at which any of these annotations has a boundary."""
    found: set[int] = set()
    for each in work:
        found |= boundary_offsets(marks_from_json(each.marks), proposed_levels(connection, each.proposal_id) or ())
    return found


def is_alone_with(connection: sa.Connection, essay_id: int, person_id: int) -> bool:
    """Whether the essay is assigned to nobody, and no other person has opened it or has work on it."""
    is_assigned = sa.exists().where(assignments.c.essay_id == essay_id)
    has_others = sa.exists().where(annotations.c.essay_id == essay_id, annotations.c.person_id != person_id)
    return not connection.scalar(sa.select(is_assigned | has_others))


def store_lines(connection: sa.Connection, essay_id: int, changes: LineChanges) -> None:
    """Changes headings and exclusions for everybody. It raises the split revision, so that open editors reload."""
    values = {"line_changes": line_changes_as_json(changes), "split_revision": essays.c.split_revision + 1}
    connection.execute(sa.update(essays).where(essays.c.id == essay_id).values(values))
    store_snippet(connection, essay_id, load_essay(connection, essay_id))


def store_snippet(connection: sa.Connection, essay_id: int, essay: Essay) -> None:
    connection.execute(sa.update(essays).where(essays.c.id == essay_id).values(snippet=snippet_of(essay)))


def store_split(connection: sa.Connection, essay_id: int, changes: Mapping[int, bool], starts: set[int]) -> None:
    """Stores changed sentences, and renumbers everybody's cached boundaries."""
    connection.execute(
        sa.update(essays)
        .where(essays.c.id == essay_id)
        .values(
            split_changes=sorted(changes.items()),
            split_revision=essays.c.split_revision + 1,
            sentence_count=len(starts),
        )
    )
    for work in begun_work(connection, essay_id):
        proposed = proposed_levels(connection, work.proposal_id)
        update_work(connection, work.id, **summary(starts, marks_from_json(work.marks), proposed))
