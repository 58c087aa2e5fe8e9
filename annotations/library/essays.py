"""A project's essays: list them, and get one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

import sqlalchemy as sa

from segformer.annotations.editor.lifecycle import HAS_GOLD, HAS_OUTDATED_GOLD, blind_for, note_sighting, works_blind
from segformer.annotations.editor.marks import State
from segformer.annotations.editor.sentences import load_essay
from segformer.annotations.editor.work import lock_essay
from segformer.annotations.errors import ForbiddenError
from segformer.annotations.identity.access import needs, require
from segformer.annotations.identity.people import Person
from segformer.annotations.library.filters import EssayFilter, VisibleEssays
from segformer.annotations.library.other_methods import by_disagreement, require_proposals
from segformer.annotations.library.search import Passage, passage_of, words_of
from segformer.annotations.storage.database import Database
from segformer.annotations.storage.search_index import value_text
from segformer.annotations.storage.tables import Query, annotations, essay_name, essays, golds, proposals, texts
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.natural_order import alphabetical

Order = Literal["imported", "newest", "title", "changed", "longest", "shortest"]
_CHANGED_AT = sa.func.coalesce(annotations.c.changed_at, essays.c.created_at).label("changed_at")
_SORTED_BY: Mapping[Order, sa.ColumnElement[Any]] = {
    "imported": essays.c.id,
    "newest": essays.c.id,
    "title": essay_name,
    "changed": _CHANGED_AT,
    "longest": essays.c.sentence_count,
    "shortest": essays.c.sentence_count,
}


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
    """The essay has gold."""
    opens_gold: bool
    """Whether the row shows and opens the gold, rather than the actor's own annotation."""
    is_outdated: bool
    is_blind: bool
    """Whether methods' boundaries for the essay are hidden from the actor."""
    key: str = ""
    """The `id` of the essay's record."""
    passage: Passage = ()
    """The passage that matches the search. Empty when only the title or the id matches."""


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
    order: Order = "imported",
    disagreement: tuple[str | None, str] | None = None,
    limit: int | None = 50,
    offset: int = 0,
    **conditions: Any,
) -> EssayPage:
    """One page of the essays that match `conditions`, which are fields of `EssayFilter`.

    An essay's state is that of the annotation that the actor would open. A leader may pass two methods as
    `disagreement`, as for `by_disagreement`, to get first the essays on which they differ most.
    """
    wanted = EssayFilter(**conditions)
    with database.reading() as connection:
        visible = VisibleEssays(connection, actor, project_id)
        # Select the ids first, so that one search gives both the page and the total.
        ids = _in_order(visible, wanted, order)
        if disagreement:
            require(connection, actor, "leader", project_id)
            require_proposals(connection, project_id, filter(None, disagreement))
            ids = by_disagreement(connection, project_id, ids, *disagreement)
        page = ids[max(offset, 0) :][:limit]
        rows = {row.id: row for row in connection.execute(_summaries(visible, actor).where(essays.c.id.in_(page)))}
        passages = _passages(connection, page, words_of(wanted.search))
    summaries = (EssaySummary(**rows[each]._asdict(), passage=passages.get(each, ())) for each in page)
    return EssayPage(tuple(summaries), len(ids))


def _in_order(visible: VisibleEssays, wanted: EssayFilter, order: Order) -> list[int]:
    column = _SORTED_BY[order]
    query = sa.select(essays.c.id, column)
    rows = visible.rows(wanted, visible.with_opening_work(query) if column is _CHANGED_AT else query)
    key = (lambda row: alphabetical(row[1])) if order == "title" else (lambda row: row[1])
    return [row.id for row in sorted(rows, key=key, reverse=order in ("newest", "changed", "longest"))]


def _passages(connection: sa.Connection, essay_ids: Sequence[int], words: Sequence[str]) -> dict[int, Passage]:
    query = sa.select(*texts.c["essay_id", "text", "metadata"]).where(texts.c.essay_id.in_(essay_ids))
    return {
        essay_id: passage_of([text, " · ".join(f"{name}: {value_text(each)}" for name, each in fields.items())], words)
        for essay_id, text, fields in (connection.execute(query) if words else ())
    }


def _summaries(visible: VisibleEssays, actor: Person) -> Query:
    opens_gold = sa.exists().where(golds.c.annotation_id == annotations.c.id, golds.c.standing).correlate(annotations)
    query = sa.select(
        essays.c.id,
        essays.c.key,
        essay_name,
        essays.c.language,
        essays.c.sentence_count,
        sa.func.coalesce(annotations.c.segment_count, proposals.c.segment_count).label("segment_count"),
        essays.c.snippet,
        _CHANGED_AT,
        visible.state.label("state"),
        HAS_GOLD.label("is_gold"),
        opens_gold.label("opens_gold"),
        HAS_OUTDATED_GOLD.label("is_outdated"),
        blind_for(actor).label("is_blind"),
    )
    proposed = (proposals.c.id == essays.c.proposal_id) & ~blind_for(actor)
    return visible.with_opening_work(query).outerjoin(proposals, proposed)


@needs("assignee")
def get_essay(database: Database, actor: Person, essay_id: int) -> Essay:
    """The essay with its current sentences. Unlike opening it in the editor, this does not show a proposal."""
    with database.reading() as connection:
        return load_essay(connection, essay_id)


@needs("assignee")
def authorize_method_view(database: Database, actor: Person, essay_id: int) -> None:
    """Call this before showing the actor a method's boundaries for the essay.

    Raises if the essay is blind for them. Otherwise records that they saw it, so it is never assigned to them blind.
    """
    with database.writing(one_essay=True) as connection:
        lock_essay(connection, essay_id)
        if connection.scalar(sa.select(blind_for(actor)).select_from(essays).where(essays.c.id == essay_id)):
            raise ForbiddenError("This essay is annotated without the model. You can compare methods once it has gold.")
        note_sighting(connection, essay_id, actor.id)


@needs("person")
def has_blind_work(database: Database, actor: Person) -> bool:
    """Whether any essay that the actor annotates or validates, in any project, is still blind."""
    with database.reading() as connection:
        return connection.scalar(sa.select(essays.c.id).where(works_blind(actor)).limit(1)) is not None
