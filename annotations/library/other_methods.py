"""Proposals that are stored for comparing: predictions from a file, and those of a second method."""

from collections.abc import Iterable
from dataclasses import replace

import sqlalchemy as sa

from segformer.annotations.editor.proposals import make_default, proposal_values, starts_empty, store_proposal
from segformer.annotations.editor.sentences import essay_row, load_essay
from segformer.annotations.editor.work import lock_essay
from segformer.annotations.identity.access import needs
from segformer.annotations.identity.people import Person
from segformer.annotations.storage.database import Database
from segformer.annotations.storage.tables import essays, proposals
from segformer.corpus.errors import InputError
from segformer.corpus.measures.predictions import align_prediction
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.proposal import FROM_FILE, Proposal
from segformer.corpus.values.record import Record

_IN_PROJECT = proposals.join(essays, essays.c.id == proposals.c.essay_id)
_IS_FROM_FILE = proposals.c.settings[FROM_FILE].as_string().is_not(None)
_DECISIONS = ("barrier_offsets", "ruled_out_offsets")


def store_prediction(connection: sa.Connection, project_id: int, essay_id: int, record: Record) -> int:
    """Stores the prediction in a record from `as_prediction`. Returns how many boundaries had to move to a gap.

    People start from it only if they had nothing to start from.
    """
    if not record.proposals:
        return 0
    essay = load_essay(connection, essay_id)
    prediction, moved = align_prediction(record.proposals[0], record.essay, essay)
    own = sa.select(proposals).filter_by(essay_id=essay_id, method=prediction.method).where(_IS_FROM_FILE)
    earlier = {row.fingerprint for row in connection.execute(own)}

    def values(version: int) -> dict[str, object]:
        return proposal_values(replace(prediction, settings={FROM_FILE: version}), essay.offsets)

    if values(len(earlier))["fingerprint"] not in earlier:
        proposal_id, _ = store_proposal(connection, essay_id, values(len(earlier) + 1))
        default = connection.scalar(sa.select(essays.c.proposal_id).filter_by(id=essay_id))
        replaces = connection.execute(own.where(proposals.c.id == default)).first()
        if replaces or (default is None and not starts_empty(connection, project_id)):
            make_default(connection, essay_id, proposal_id)
    return moved


@needs("leader")
def prediction_names(database: Database, actor: Person, project_id: int) -> list[str]:
    """The names under which predictions were imported."""
    query = sa.select(proposals.c.method).select_from(_IN_PROJECT).where(essays.c.project_id == project_id)
    with database.reading() as connection:
        return sorted(connection.scalars(query.where(_IS_FROM_FILE).distinct()))


@needs("leader")
def essays_without(database: Database, actor: Person, project_id: int, method: str) -> list[tuple[int, str]]:
    """The id and the name of each essay that has no stored proposal by this method."""
    query = sa.select(essays.c.id, essays.c.title, essays.c.key).filter_by(project_id=project_id).order_by(essays.c.id)
    with database.reading() as connection:
        known = _boundaries(connection, project_id, method)
        return [(id, title or key) for id, title, key in connection.execute(query) if id not in known]


@needs("leader")
def add_other_proposal(database: Database, actor: Person, essay_id: int, proposal: Proposal, essay: Essay) -> None:
    """Stores a proposal for the `essay` that was segmented. Nobody is shown it, and nobody starts from it."""
    with database.writing(one_essay=True) as connection:
        lock_essay(connection, essay_id)
        essay_row(connection, essay_id)  # It raises if the essay has been deleted.
        store_proposal(connection, essay_id, proposal_values(proposal, essay.offsets))


def require_proposals(connection: sa.Connection, project_id: int, methods: Iterable[str]) -> None:
    query = sa.select(proposals.c.method).select_from(_IN_PROJECT).where(essays.c.project_id == project_id)
    known = sorted(connection.scalars(query.distinct()))
    if unknown := [method for method in methods if method not in known]:
        raise InputError(
            f"No essay has a stored proposal by {unknown[0]!r}: run that method, or import its predictions. "
            f"There are proposals by: {', '.join(known) or 'none'}."
        )


def by_disagreement(
    connection: sa.Connection, project_id: int, essay_ids: Iterable[int], method: str | None, versus: str
) -> list[int]:
    """Sorted by the share of boundaries that only one of two methods has, highest first, and then by their number.

    Without `method`, the first is the proposal that people start from. Essays that lack either come last.
    """
    first, second = (_boundaries(connection, project_id, each) for each in (method, versus))

    def disagreement(essay_id: int) -> tuple[float, int]:
        if essay_id not in first or essay_id not in second:
            return -1, 0
        differing = len(first[essay_id] ^ second[essay_id])
        return differing / max(1, len(first[essay_id] | second[essay_id])), differing

    return sorted(essay_ids, key=disagreement, reverse=True)


def _boundaries(connection: sa.Connection, project_id: int, method: str | None) -> dict[int, set[int]]:
    """By essay, the offsets in the method's latest proposal. One that followed a person's decisions does not count."""
    is_default = proposals.c.id == essays.c.proposal_id
    query = (
        sa.select(*proposals.c["essay_id", "segments", "settings"])
        .select_from(_IN_PROJECT)
        .where(essays.c.project_id == project_id, is_default if method is None else proposals.c.method == method)
        .order_by(sa.case((is_default, 1), else_=0), proposals.c.id)
    )
    return {
        essay_id: {segment[0] for segment in segments[1:]}
        for essay_id, segments, settings in connection.execute(query)
        if method is None or not any(map(settings.get, _DECISIONS))
    }
