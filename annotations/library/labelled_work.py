"""The finished work that a project's label classifier learns from."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

import sqlalchemy as sa

from segformer.annotations.editor.lifecycle import GOLD_IS_OUTDATED, IS_FINISHED_ANNOTATION, works_blind
from segformer.annotations.editor.marks import marks_from_json, segmentation_of
from segformer.annotations.editor.own_essay import annotated_essays
from segformer.annotations.editor.proposals import load_proposal
from segformer.annotations.editor.sentences import essay_row
from segformer.annotations.identity.access import needs
from segformer.annotations.identity.people import Person
from segformer.annotations.library.stored_labels import MAY_HAVE_LABELS
from segformer.annotations.storage.database import Database
from segformer.annotations.storage.tables import annotations, essays, golds, proposals
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.segmentation import Segmentation


class Work(NamedTuple):
    """One state of one annotation."""

    annotation_id: int
    revision: int
    changed_at: datetime | None


@dataclass(frozen=True)
class WorkToLearn:
    work: tuple[Work, ...]
    """The most recently finished first."""
    is_own: bool
    """Whether it is limited to the person's own work, because they annotate blind in this project."""


@needs("assignee")
def work_to_learn(
    database: Database, actor: Person, essay_id: int, most: int, language: str | None = None
) -> WorkToLearn:
    """What the labels that are proposed to the actor for this essay may be learned from.

    That is the gold of each other essay, or else its latest finished annotation. The essay itself is left out, or its
    second annotator would be shown the first one's labels.
    """
    is_gold = sa.exists().where(golds.c.annotation_id == annotations.c.id, golds.c.standing, ~GOLD_IS_OUTDATED)
    with database.reading() as connection:
        in_project = essays.c.project_id == essay_row(connection, essay_id).project_id
        is_own = connection.scalar(sa.select(essays.c.id).where(in_project, works_blind(actor)).limit(1)) is not None
        query = (
            sa.select(*annotations.c["essay_id", "id", "revision", "changed_at"], is_gold.label("is_gold"))
            .join_from(annotations, essays)
            .outerjoin(proposals, proposals.c.id == annotations.c.proposal_id)
            .where(in_project, essays.c.id != essay_id, IS_FINISHED_ANNOTATION | is_gold, MAY_HAVE_LABELS)
            .where(annotations.c.person_id == actor.id if is_own else sa.true())
            .where(essays.c.language == language if language else sa.true())
            .order_by(sa.func.coalesce(annotations.c.finished_at, "").desc(), annotations.c.id.desc())
        )
        best: dict[int, Work] = {}
        for row in connection.execute(query.limit(most)):
            if row.is_gold or row.essay_id not in best:
                best[row.essay_id] = Work(row.id, row.revision, row.changed_at)
    return WorkToLearn(tuple(best.values()), is_own)


@needs("leader")
def read_work(
    database: Database, actor: Person, project_id: int, chosen: Collection[Work]
) -> dict[Work, tuple[Essay, Segmentation]]:
    """An annotation that has been changed or deleted meanwhile is left out."""
    query = sa.select(annotations).join(essays).where(essays.c.project_id == project_id)
    found = {}
    with database.reading() as connection:
        rows = connection.execute(query.where(annotations.c.id.in_([each.annotation_id for each in chosen]))).all()
        texts = annotated_essays(connection, essays.c.id.in_([row.essay_id for row in rows]))
        for row in rows:
            if (work := Work(row.id, row.revision, row.changed_at)) in chosen:
                essay = texts[row.essay_id]
                proposal = load_proposal(connection, row.proposal_id, essay)
                found[work] = essay, segmentation_of(essay.offsets, marks_from_json(row.marks), proposal)
    return found
