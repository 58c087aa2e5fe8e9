"""Writing an essay's gold. Each decision adds a row to its history, and at most one row is `standing`: the current
gold.

The current gold always matches a finished annotation, so editing that annotation updates the gold too. Every caller
must hold the essay's lock.
"""

from collections.abc import Iterable
from typing import Any, Literal

import sqlalchemy as sa

from segformer.annotations.editor.lifecycle import Gold, essay_state, gold_of
from segformer.annotations.editor.marks import (
    LABEL_KINDS,
    Marks,
    marks_from_json,
    segmentation_of,
    texts_of,
)
from segformer.annotations.editor.own_essay import SharedEssay
from segformer.annotations.editor.proposals import load_proposal
from segformer.annotations.editor.sentences import ESSAYS_WITH_TEXTS, essay_of, essay_row
from segformer.annotations.editor.work import PAUSE_SECONDS, work_row
from segformer.annotations.storage.tables import Row, annotations, edits, gold_sources, golds, now, projects

Act = Literal["validated", "corrected", "imported", "restored", "set aside"]
"""How an entry of the history came about. One that was "set aside" was never gold: it is an overwritten draft."""
Sources = Iterable[tuple[int, int]]
# Built once, because every save by an annotator runs this.
_SOURCE_REVISIONS = sa.select(gold_sources.c.revision).filter_by(annotation_id=sa.bindparam("annotation_id"))


def reason_to_keep_gold(gold: Gold | None, person_id: int, named: int | None) -> str | None:
    """An error message if the gold is somebody else's and is not the one that the request `named`. Otherwise None."""
    if gold and gold.author.id != person_id and gold.id != named:
        return f"This essay has {gold.author.name}'s gold by now. Look at it before you replace or withdraw it."
    return None


def make_current(connection: sa.Connection, annotation_id: int, act: Act, sources: Sources, **columns: Any) -> None:
    """Makes the annotation the current gold, replacing any other."""
    snapshot = _snapshot(connection, annotation_id)
    replaced = withdraw(connection, snapshot["essay_id"])
    _insert(connection, {**snapshot, "act": act, "replaces_id": replaced, "standing": True, **columns}, sources)


def keep_in_history(connection: sa.Connection, annotation_id: int, act: Act, sources: Sources) -> None:
    _insert(connection, {**_snapshot(connection, annotation_id), "act": act}, sources)


def archive_validation(connection: sa.Connection, work: Row) -> None:
    """Saves a validation in the history before it is overwritten, unless it is there already."""
    kept = connection.scalars(sa.select(golds.c.marks).filter_by(annotation_id=work.id)).all()
    if _content(work.marks) not in map(_content, kept):
        keep_in_history(connection, work.id, "set aside", essay_state(connection, work.essay_id).opinions)


def withdraw(connection: sa.Connection, essay_id: int) -> int | None:
    """Withdraws the current gold and returns its id, or None if there was none."""
    ending = sa.update(golds).where(golds.c.essay_id == essay_id, golds.c.standing).values(standing=None)
    return connection.scalar(ending.returning(golds.c.id))


def validate(connection: sa.Connection, essay_id: int, annotation_id: int) -> None:
    """Makes the finished annotation the gold, and records the current opinions as its sources."""
    life = essay_state(connection, essay_id)
    gold = life.gold
    is_so = gold and gold.annotation_id == annotation_id and not gold.is_outdated
    if not (gold and is_so and sources_of(connection, gold.id) == life.opinions):
        make_current(connection, annotation_id, "validated", life.opinions)


def follow_edits(connection: sa.Connection, essay_id: int, annotation_id: int, *, finished: bool) -> None:
    """Call this after a validator's work changed.

    If it is the gold, reopening withdraws that and editing corrects it.
    """
    gold = gold_of(connection, essay_id)
    if gold is None or gold.annotation_id != annotation_id:
        return
    row = connection.execute(sa.select(golds).filter_by(id=gold.id)).one()
    snapshot = _snapshot(connection, annotation_id)
    if not finished:
        withdraw(connection, essay_id)
    elif _content(snapshot["marks"]) == _content(row.marks):
        return
    elif row.act == "corrected" and (now() - row.decided_at).total_seconds() < PAUSE_SECONDS:
        # Merge the edits of one sitting into one entry of the history.
        connection.execute(sa.update(golds).filter_by(id=gold.id), snapshot)
    else:
        sources = sources_of(connection, gold.id)
        make_current(connection, annotation_id, "corrected", sources, came_outdated=row.came_outdated)


def recheck_gold(connection: sa.Connection, annotation_id: int) -> None:
    """Call this after an annotator's work changed. A gold made from it stays current if the content is still the same.

    Only boundaries, levels, labels and exclusions count, so adding a boundary and removing it again outdates nothing.
    """
    if not (revisions := set(connection.scalars(_SOURCE_REVISIONS, {"annotation_id": annotation_id}))):
        return
    work = work_row(connection, annotation_id)
    row = essay_row(connection, work.essay_id, ESSAYS_WITH_TEXTS)
    essay = essay_of(row)
    renamed = connection.scalar(sa.select(projects.c.renamed_labels).filter_by(id=row.project_id)) or {}

    def opinion(marks: Marks) -> object:
        proposal = load_proposal(connection, marks["proposal"].get(0, work.first_proposal_id), essay)
        return SharedEssay.of(row).excluded_by(marks), [
            (each.start, each.level, [renamed.get(label, label) for label in map(texts_of(each).get, LABEL_KINDS)])
            for each in segmentation_of(essay.offsets, marks, proposal).segments
        ]

    today = opinion(marks_from_json(work.marks))
    for revision in revisions:
        if opinion(_marks_at(connection, annotation_id, revision)) == today:
            source = sa.update(gold_sources).filter_by(annotation_id=annotation_id, revision=revision)
            connection.execute(source, {"revision": work.revision})


def _marks_at(connection: sa.Connection, annotation_id: int, revision: int) -> Marks:
    """The marks at this revision, from replaying the log. Refused edits are logged under another kind, and skipped."""
    marks = marks_from_json({})
    log = sa.select(*edits.c["kind", "offset", "value"]).filter_by(annotation_id=annotation_id)
    for kind, offset, value in connection.execute(
        log.where(edits.c.kind.in_(marks)).order_by(edits.c.id).limit(revision)
    ):
        if value is None:
            marks[kind].pop(offset, None)
        else:
            marks[kind][offset] = value
    return marks


def sources_of(connection: sa.Connection, gold_id: int) -> tuple[tuple[int, int], ...]:
    query = sa.select(gold_sources.c.annotation_id, gold_sources.c.revision).filter_by(gold_id=gold_id)
    return tuple(sorted(row[:] for row in connection.execute(query)))


def _content(marks: dict[str, dict[str, object]]) -> object:
    return {kind: values for kind, values in marks.items() if values and kind not in ("finished", "seen", "sentence")}


def _snapshot(connection: sa.Connection, annotation_id: int) -> dict[str, Any]:
    query = sa.select(*annotations.c["essay_id", "revision", "marks", "finished_at"]).filter_by(id=annotation_id)
    return {**connection.execute(query).one()._asdict(), "annotation_id": annotation_id, "decided_at": now()}


def _insert(connection: sa.Connection, values: dict[str, Any], sources: Sources) -> None:
    gold_id = connection.execute(sa.insert(golds).returning(golds.c.id), values).scalar_one()
    if rows := [{"gold_id": gold_id, "annotation_id": each, "revision": revision} for each, revision in sources]:
        connection.execute(sa.insert(gold_sources), rows)
