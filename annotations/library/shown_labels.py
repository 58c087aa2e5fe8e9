"""The labels that somebody may see on each essay, read without the essays' texts."""

import json
from collections import defaultdict

import sqlalchemy as sa

from segformer.annotations.editor.lifecycle import Condition, blind_for, opening_work, oversees
from segformer.annotations.identity.people import Person
from segformer.annotations.library.stored_labels import FIRST_OFFSET, IS_IMPORTED, MAY_HAVE_LABELS, labels_in
from segformer.annotations.storage.tables import annotations, essays, proposals

_IMPORTED_SEGMENTS = sa.case((IS_IMPORTED, proposals.c.segments))


def may_see_work(actor: Person, is_leader: bool) -> Condition:
    """A condition on `annotations` and `essays`: the actor would open it, or oversees the annotator's work."""
    is_overseen = (annotations.c.role == "annotator") & (annotations.c.proposal_id.is_(None) | ~blind_for(actor))
    return (oversees(actor, is_leader) & is_overseen) | (annotations.c.id == opening_work(actor, is_leader))


def shown_labels(
    connection: sa.Connection, actor: Person, is_leader: bool, which: Condition, wanted: str | None = None
) -> dict[int, set[str]]:
    """The labels on each essay, by id: those of the annotation that the actor would open.

    Somebody who oversees an essay also gets the labels of everybody's annotations. With `wanted`, only annotations that
    may have this label are read.
    """
    opening, in_view = opening_work(actor, is_leader), ~blind_for(actor)
    may_see = may_see_work(actor, is_leader)
    may_have: Condition = MAY_HAVE_LABELS
    if wanted:
        may_have = sa.cast(annotations.c.marks, sa.Text).contains(json.dumps(wanted), autoescape=True) | IS_IMPORTED
    worked = (
        sa.select(essays.c.id, annotations.c.marks, _IMPORTED_SEGMENTS, FIRST_OFFSET)
        .join_from(essays, annotations)
        .outerjoin(proposals, proposals.c.id == annotations.c.proposal_id)
        # A CASE makes the database evaluate the cheaper condition first.
        .where(which, annotations.c.revision > 0, sa.case((may_have, may_see), else_=False))
    )
    imported = (
        sa.select(essays.c.id, sa.null(), proposals.c.segments, FIRST_OFFSET)
        .join_from(essays, proposals, proposals.c.id == essays.c.proposal_id)
        .where(which, sa.case((IS_IMPORTED, in_view & opening.is_(None)), else_=False))
    )
    found: dict[int, set[str]] = defaultdict(set)
    for query in (worked, imported):
        for essay_id, marks, segments, first in connection.execute(query):
            found[essay_id].update(labels_in(marks or {}, segments or (), first))
    return found
