"""A project's essays: add, list, read back and delete them."""

from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa

from annotations.access import needs
from annotations.database import Database
from annotations.importing import Added, add_records
from annotations.marks import State
from annotations.people import Person
from annotations.search import matching
from annotations.splits import load_essay
from annotations.streaming import stream_records, stream_records_with_ids
from annotations.tables import annotations, essays, proposals
from corpus.annotation import Role
from corpus.essay import Essay

__all__ = [
    "Added",
    "EssayPage",
    "EssaySummary",
    "add_records",
    "delete_essay",
    "get_essay",
    "list_essays",
    "next_essay",
    "stream_records",
    "stream_records_with_ids",
]


@dataclass(frozen=True, kw_only=True)
class EssaySummary:
    id: int
    name: str
    language: str
    sentence_count: int
    segment_count: int | None
    """None while there is neither work nor a proposal."""
    snippet: str
    changed_at: datetime
    state: State
    is_gold: bool


@dataclass(frozen=True)
class EssayPage:
    essays: tuple[EssaySummary, ...]
    total: int
    """How many essays match, on all pages."""


@needs("member")
def list_essays(
    database: Database,
    actor: Person,
    project_id: int,
    *,
    search: str = "",
    state: State | None = None,
    limit: int | None = 50,
    offset: int = 0,
    newest_first: bool = False,
) -> EssayPage:
    """An essay's state is that of its gold, else of its latest finished annotation, else of any work begun."""
    other = annotations.alias()
    leading = (
        sa.select(other.c.id)
        .where(other.c.essay_id == essays.c.id, other.c.revision > 0)
        .order_by(other.c.finished.desc(), other.c.role.desc(), sa.func.coalesce(other.c.finished_at, "").desc())
        .order_by(other.c.id.desc())
        .limit(1)
        .correlate(essays)
        .scalar_subquery()
    )
    essay_state = sa.func.coalesce(annotations.c.state, "not_looked_at")
    query = (
        sa.select(
            essays.c.id,
            sa.func.coalesce(sa.func.nullif(essays.c.title, ""), essays.c.key).label("name"),
            essays.c.language,
            essays.c.sentence_count,
            sa.func.coalesce(annotations.c.segment_count, proposals.c.segment_count).label("segment_count"),
            essays.c.snippet,
            sa.func.coalesce(annotations.c.changed_at, essays.c.created_at).label("changed_at"),
            essay_state.label("state"),
            sa.case((annotations.c.finished & (annotations.c.role == "validator"), True), else_=False).label("is_gold"),
        )
        .outerjoin_from(essays, annotations, annotations.c.id == leading)
        .outerjoin(proposals, proposals.c.id == essays.c.proposal_id)
        .where(essays.c.project_id == project_id)
        .order_by(essays.c.id.desc() if newest_first else essays.c.id)
    )
    if search.strip():
        query = query.where(matching(search))
    if state is not None:
        query = query.where(essay_state == state)
    with database.reading() as connection:
        # The ids first, so that the texts are searched once for both the page and the total.
        ids = connection.scalars(query.with_only_columns(essays.c.id)).all()
        page = ids[max(offset, 0) :][:limit]
        rows = connection.execute(query.where(essays.c.id.between(min(page), max(page)))).all() if page else []
    return EssayPage(tuple(EssaySummary(**row._asdict()) for row in rows), len(ids))


@needs("assignee")
def get_essay(database: Database, actor: Person, essay_id: int) -> Essay:
    """The essay with today's sentences. Unlike opening it, this shows nobody a proposal."""
    with database.reading() as connection:
        return load_essay(connection, essay_id)


@needs("leader")
def delete_essay(database: Database, actor: Person, essay_id: int) -> None:
    """With its proposals and everybody's work on it."""
    with database.writing() as connection:
        connection.execute(sa.delete(essays).where(essays.c.id == essay_id))


@needs("member")
def next_essay(
    database: Database, actor: Person, project_id: int, after: int | None = None, role: Role = "annotator"
) -> int | None:
    """The next essay that the actor has not finished, going round to the first. Never `after` itself."""
    finished = sa.exists().where(
        annotations.c.essay_id == essays.c.id,
        annotations.c.person_id == actor.id,
        annotations.c.role == role,
        annotations.c.finished,
    )
    query = sa.select(essays.c.id).where(essays.c.project_id == project_id, essays.c.id != (after or 0), ~finished)
    with database.reading() as connection:
        return connection.scalar(query.order_by(essays.c.id < (after or 0), essays.c.id).limit(1))
