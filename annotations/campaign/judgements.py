"""Rounds of judging: experts rate the boundaries of several segmenters without being told whose they are."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, get_args

import sqlalchemy as sa

from segformer.annotations.editor.lifecycle import IS_BLIND, blind_for, note_sighting
from segformer.annotations.editor.work import lock_essay
from segformer.annotations.errors import NotFoundError
from segformer.annotations.identity.access import needs
from segformer.annotations.identity.people import Person, checked_name
from segformer.annotations.storage.database import Database
from segformer.annotations.storage.tables import Row, essays, judgements, people, round_essays, rounds, texts
from segformer.corpus.errors import InputError
from segformer.corpus.measures.judging import JudgedEssay, Rating, Verdict, Verdicts
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.segmentation import Segmentation


@dataclass(frozen=True)
class Round:
    """What a judge may know of a round."""

    id: int
    name: str


@dataclass(frozen=True, kw_only=True)
class Sheet:
    """One essay as a judge sees it. `boundaries` is the union of all methods' boundaries."""

    essay_id: int
    essay: Essay
    boundaries: tuple[int, ...]
    verdicts: Verdicts


@dataclass(frozen=True, kw_only=True)
class Results:
    methods: Mapping[str, str]
    """A full description of each method, by its name."""
    essay_count: int
    judged: tuple[JudgedEssay, ...]
    """The essays that at least one judge has finished, with the finished judgements only."""


@needs("leader")
def judgeable_essays(database: Database, actor: Person, project_id: int) -> tuple[list[int], int]:
    """The essays that a round can be drawn from, and how many others are left out because they are blind."""
    blind = sa.select(sa.func.count()).select_from(essays).where(essays.c.project_id == project_id, IS_BLIND)
    with database.reading() as connection:
        return list(connection.scalars(_judgeable(project_id))), connection.execute(blind).scalar_one()


@needs("leader")
def create_round(
    database: Database,
    actor: Person,
    project_id: int,
    name: str,
    methods: Mapping[str, str],
    proposed: Mapping[int, tuple[Essay, Sequence[Segmentation]]],
) -> Round:
    """`proposed` maps an essay's id to the essay as it was segmented and one segmentation for each of `methods`."""
    name = checked_name(name, "round")
    if len(methods) < 2:
        raise InputError("Choose at least two segmenters, or the judges would know whose boundaries they rate.")
    with database.writing() as connection:
        if connection.scalar(sa.select(rounds.c.id).filter_by(project_id=project_id, name=name)):
            raise InputError(f"There is already a round named {name!r}.")
        known = set(connection.scalars(_judgeable(project_id)))
        rows = [
            {
                "essay_id": essay_id,
                "spans": essay.spans,
                "paragraph_starts": essay.paragraph_starts,
                "headings": essay.headings,
                "boundaries": {method: each.boundaries for method, each in zip(methods, segmentations, strict=True)},
            }
            for essay_id, (essay, segmentations) in proposed.items()
            if essay_id in known
        ]
        if not rows:
            raise InputError("A round needs at least one of the project's essays that is not blind.")
        values = {"project_id": project_id, "name": name, "methods": list(methods.items())}
        round_id = connection.execute(sa.insert(rounds).returning(rounds.c.id), values).scalar_one()
        connection.execute(sa.insert(round_essays).values(round_id=round_id), rows)
    return Round(round_id, name)


@needs("member")
def list_rounds(database: Database, actor: Person, project_id: int) -> tuple[Round, ...]:
    """The project's rounds, newest first."""
    query = sa.select(rounds.c.id, rounds.c.name).filter_by(project_id=project_id).order_by(rounds.c.id.desc())
    with database.reading() as connection:
        return tuple(Round(*row) for row in connection.execute(query))


@needs("leader")
def delete_round(database: Database, actor: Person, project_id: int, round_id: int) -> None:
    """Deletes the round with all its judgements."""
    with database.writing() as connection:
        connection.execute(sa.delete(rounds).filter_by(id=round_id, project_id=project_id))


@needs("member")
def judging_queue(database: Database, actor: Person, project_id: int, round_id: int) -> dict[int, bool]:
    """For each essay that the actor may judge, whether they have finished it."""
    query = _sheets(actor, project_id, round_id).with_only_columns(round_essays.c.essay_id, judgements.c.finished)
    with database.reading() as connection:
        return {row.essay_id: bool(row.finished) for row in connection.execute(query.order_by(round_essays.c.id))}


@needs("member")
def count_blind_sheets(database: Database, actor: Person, project_id: int, round_id: int) -> int:
    """How many of the round's essays the actor may not judge yet, because they are blind."""
    held = sa.select(sa.func.count()).select_from(round_essays.join(essays)).where(round_essays.c.round_id == round_id)
    with database.reading() as connection:
        return connection.execute(held.where(essays.c.project_id == project_id, blind_for(actor))).scalar_one()


@needs("member")
def open_sheet(database: Database, actor: Person, project_id: int, round_id: int, essay_id: int) -> Sheet:
    with database.writing(one_essay=True) as connection:
        lock_essay(connection, essay_id)
        row = _sheet_row(connection, actor, project_id, round_id, essay_id)
        note_sighting(connection, essay_id, actor.id)
        about = sa.select(essays.c.key, essays.c.title, essays.c.language, texts.c.text).join(texts)
        key, title, language, text = connection.execute(about.where(essays.c.id == essay_id)).one()
    essay = Essay(
        id=key,
        title=title,
        language=language,
        text=text,
        spans=tuple(map(tuple, row.spans)),
        paragraph_starts=None if row.paragraph_starts is None else tuple(row.paragraph_starts),
        headings=tuple(row.headings),
    )
    return Sheet(essay_id=essay_id, essay=essay, boundaries=_to_rate(row), verdicts=dict(row.verdicts or ()))


@needs("member")
def save_verdicts(
    database: Database,
    actor: Person,
    project_id: int,
    round_id: int,
    essay_id: int,
    changes: Mapping[int, Verdict | None],
    *,
    finish: bool = False,
) -> None:
    """Stores the actor's verdicts, by boundary. None removes a "missed".

    Saving the same changes twice is harmless. A finished essay stays finished.
    """
    with database.writing(one_essay=True) as connection:
        lock_essay(connection, essay_id)
        row = _sheet_row(connection, actor, project_id, round_id, essay_id)
        to_rate = set(_to_rate(row))
        for boundary, verdict in changes.items():
            allowed = get_args(Rating) if boundary in to_rate else ("missed", None)
            if not 0 < boundary < len(row.spans) or verdict not in allowed:
                raise InputError(f"The gap before sentence {boundary} cannot be marked {verdict or 'as unrated'}.")
        verdicts = {**dict(row.verdicts or ()), **changes}
        if finish and to_rate - verdicts.keys():
            raise InputError("Rate every boundary before you finish the essay.")
        values = {
            "verdicts": [(boundary, verdict) for boundary, verdict in verdicts.items() if verdict],
            "finished": finish or bool(row.finished),
        }
        own = {"round_essay_id": row.id, "person_id": actor.id}
        if not connection.execute(sa.update(judgements).filter_by(**own), values).rowcount:
            connection.execute(sa.insert(judgements), {**own, **values})


@needs("leader")
def round_results(database: Database, actor: Person, project_id: int, round_id: int) -> Results:
    ours = round_essays.c.round_id == round_id
    with database.reading() as connection:
        methods = connection.scalar(sa.select(rounds.c.methods).filter_by(id=round_id, project_id=project_id))
        if methods is None:
            raise NotFoundError("This round of judging does not exist: it may have been deleted.")
        rows = connection.execute(sa.select(round_essays).where(ours).order_by(round_essays.c.id)).all()
        finished = sa.select(judgements, people.c.name).join(people).join_from(judgements, round_essays)
        by_judge: defaultdict[int, dict[str, Verdicts]] = defaultdict(dict)
        for each in connection.execute(finished.where(ours, judgements.c.finished).order_by(judgements.c.id)):
            by_judge[each.round_essay_id][each.name] = dict(each.verdicts)
    judged = (
        JudgedEssay(
            str(row.essay_id),
            {method: Segmentation.of(len(row.spans), boundaries) for method, boundaries in row.boundaries.items()},
            by_judge[row.id],
        )
        for row in rows
        if row.id in by_judge
    )
    return Results(methods=dict(methods), essay_count=len(rows), judged=tuple(judged))


def _judgeable(project_id: int) -> sa.Select[int]:
    query = sa.select(essays.c.id).where(essays.c.project_id == project_id, essays.c.sentence_count > 1, ~IS_BLIND)
    return query.order_by(essays.c.id)


def _sheets(actor: Person, project_id: int, round_id: int) -> sa.Select[Any]:
    """The round's essays with the actor's verdicts, except those that are blind for them: judging shows proposals."""
    blind = sa.select(essays.c.id).where(essays.c.project_id == project_id, blind_for(actor))
    own = (judgements.c.round_essay_id == round_essays.c.id) & (judgements.c.person_id == actor.id)
    return (
        sa.select(round_essays, judgements.c.verdicts, judgements.c.finished)
        .select_from(round_essays.join(rounds).outerjoin(judgements, own))
        .where(rounds.c.id == round_id, rounds.c.project_id == project_id, round_essays.c.essay_id.not_in(blind))
    )


def _sheet_row(connection: sa.Connection, actor: Person, project_id: int, round_id: int, essay_id: int) -> Row:
    row = connection.execute(_sheets(actor, project_id, round_id).where(round_essays.c.essay_id == essay_id)).first()
    if row is None:
        raise NotFoundError("This essay is not among those that you are asked to judge.")
    return row


def _to_rate(row: Row) -> tuple[int, ...]:
    return tuple(sorted({boundary for boundaries in row.boundaries.values() for boundary in boundaries}))
