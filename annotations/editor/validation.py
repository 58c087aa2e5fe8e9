"""What a validator or a leader decides: making the gold, sending an essay back, and restoring an earlier gold."""

from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa

from segformer.annotations.editor.checks import MAX_TEXT_LENGTH
from segformer.annotations.editor.draft import Draft
from segformer.annotations.editor.gold import (
    Act,
    archive_validation,
    make_current,
    reason_to_keep_gold,
    sources_of,
    validate,
)
from segformer.annotations.editor.lifecycle import essay_state, gold_of, involvement_of
from segformer.annotations.editor.marks import Edit, marks_from_json, segmentation_of
from segformer.annotations.editor.proposals import load_proposal
from segformer.annotations.editor.saving import apply_edits, require_role, set_marks
from segformer.annotations.editor.sentences import essay_row, load_essay
from segformer.annotations.editor.work import ensure_work, find_work, lock_essay, update_work, work_row
from segformer.annotations.errors import ConflictError, NotFoundError
from segformer.annotations.identity.access import leads, needs, require
from segformer.annotations.identity.people import Person, find_person
from segformer.annotations.storage.database import Database
from segformer.annotations.storage.tables import (
    Row,
    annotations,
    assignments,
    edits,
    essays,
    golds,
    memberships,
    people,
)
from segformer.corpus.errors import InputError
from segformer.corpus.values.segmentation import Segmentation

CLIENT = "send back"


@dataclass(frozen=True, kw_only=True)
class Decision:
    """One entry in the history of an essay's gold."""

    id: int
    act: Act
    author: str
    restorer: str | None
    decided_at: datetime
    segmentation: Segmentation
    stands: bool


@needs("validator")
def make_gold(
    database: Database,
    actor: Person,
    essay_id: int,
    basis: str,
    *,
    replaces: int | None = None,
    from_fewer: bool = False,
) -> None:
    """Finishes the actor's validation and makes it the gold.

    `basis` and `replaces` identify the opinions and the gold that the actor saw: if either has changed, this raises.
    With `from_fewer`, a leader accepts fewer opinions than the project asks for.
    """
    with database.writing(one_essay=True) as connection:
        lock_essay(connection, essay_id)
        _require_validator(connection, actor, essay_id)
        essay, life = essay_row(connection, essay_id), essay_state(connection, essay_id)
        if basis != life.basis:
            raise ConflictError("The opinions have just changed. Look at them again before you finish.")
        if reason := reason_to_keep_gold(life.gold, actor.id, replaces):
            raise ConflictError(reason)
        if life.shortage and not (from_fewer and leads(connection, actor, essay.project_id)):
            raise ConflictError(f"{life.shortage} Only a leader can make gold from fewer.")
        work = ensure_work(connection, essay_id, actor.id, "validator")
        set_marks(Draft(connection, work, essay), {**marks_from_json(work.marks), "finished": {0: True}})
        validate(connection, essay_id, work.id)


@needs("validator")
def send_back(
    database: Database, actor: Person, essay_id: int, annotator: str, note: str, *, withdraws: int | None = None
) -> None:
    """Reopens this annotator's finished work and withdraws any gold.

    `withdraws` is the id of the gold that the actor saw.
    """
    with database.writing() as connection:
        _require_validator(connection, actor, essay_id)
        if not 0 < len(note.strip()) <= MAX_TEXT_LENGTH:
            raise InputError(f"Say in a note of up to {MAX_TEXT_LENGTH:,} characters what should be looked at again.")
        gold = gold_of(connection, essay_id)
        if reason := reason_to_keep_gold(gold, actor.id, withdraws):
            raise ConflictError(reason)
        person = find_person(connection, annotator)
        if person is None or not _reopen(connection, find_work(connection, essay_id, person.id, "annotator")):
            raise NotFoundError(f"{annotator} has no finished annotation of this essay.")
        annotates = sa.select(memberships).filter_by(person_id=person.id, role="annotator")
        in_project = annotates.where(memberships.c.project_id == essays.c.project_id, essays.c.id == essay_id)
        if person.is_disabled or not connection.execute(in_project).first():
            raise InputError(f"{annotator} is not an active annotator of this project, so nothing can be sent back.")
        if gold:
            _reopen(connection, work_row(connection, gold.annotation_id))
        _reopen(connection, find_work(connection, essay_id, actor.id, "validator"))
        task = {"essay_id": essay_id, "person_id": person.id}
        returned = {"role": "annotator", "returned_note": note.strip()}
        if not connection.execute(sa.update(assignments).filter_by(**task).values(returned)).rowcount:
            blind = involvement_of(connection, Person(person.id, person.name), essay_id).blind
            connection.execute(sa.insert(assignments), {**task, **returned, "blind": blind})


def cancel_sending_back(connection: sa.Connection, essay_id: int, person_id: int) -> None:
    """Marks sent-back work as finished again, when its annotator leaves. Their changes since are kept."""
    work = find_work(connection, essay_id, person_id, "annotator")
    if work is None:
        return
    log = connection.execute(sa.select(edits).filter_by(annotation_id=work.id).order_by(edits.c.id.desc())).all()
    finishing = [edit for edit in log if edit.kind == "finished"]
    if not finishing or finishing[0].client != CLIENT:  # They had finished again, and then reopened it themselves.
        return
    # Go back to the earlier proposal, or finishing would accept a newer one's boundaries that they have not checked.
    earlier = next((edit.value for edit in log if edit.kind == "proposal" and edit.id < finishing[0].id), None)
    marks = {"proposal": {} if earlier is None else {0: earlier}, "finished": {0: True}}
    set_marks(Draft(connection, work, essay_row(connection, essay_id)), marks)
    # Restore the old date. With today's, it would become the essay's latest finished annotation.
    update_work(connection, work.id, finished_at=finishing[1].made_at.isoformat(timespec="milliseconds"))


@needs("leader")
def gold_history(database: Database, actor: Person, essay_id: int) -> tuple[Decision, ...]:
    """The history of the essay's gold, newest first."""
    restorer = people.alias()
    query = (
        sa.select(golds, annotations.c.first_proposal_id, people.c.name, restorer.c.name.label("restorer"))
        .select_from(golds.join(annotations).join(people, people.c.id == annotations.c.person_id))
        .outerjoin(restorer, restorer.c.id == golds.c.restorer_id)
        .where(golds.c.essay_id == essay_id)
        .order_by(golds.c.id.desc())
    )
    with database.reading() as connection:
        essay = load_essay(connection, essay_id)

        def decision(row: Row) -> Decision:
            marks = marks_from_json(row.marks)
            proposal = load_proposal(connection, marks["proposal"].get(0, row.first_proposal_id), essay)
            return Decision(
                id=row.id,
                act=row.act,
                author=row.name,
                restorer=row.restorer,
                decided_at=row.decided_at,
                segmentation=segmentation_of(essay.offsets, marks, proposal),
                stands=bool(row.standing),
            )

        return tuple(map(decision, connection.execute(query).all()))


@needs("leader")
def restore_gold(database: Database, actor: Person, essay_id: int, gold_id: int, *, replaces: int | None) -> None:
    """Makes an entry of the history the gold again, under its author's name and with the opinions that it had."""
    with database.writing(one_essay=True) as connection:
        lock_essay(connection, essay_id)
        earlier = connection.execute(sa.select(golds).filter_by(id=gold_id, essay_id=essay_id)).first()
        if earlier is None:
            raise NotFoundError("This essay has no such gold in its history.")
        gold = gold_of(connection, essay_id)
        if gold and gold.id != replaces:
            raise ConflictError("The gold has just changed. Look at it before you replace it.")
        work = work_row(connection, earlier.annotation_id)
        archive_validation(connection, work)
        marks = {**marks_from_json(earlier.marks), "finished": {0: True}}
        set_marks(Draft(connection, work, essay_row(connection, essay_id)), marks)
        if earlier.finished_at:
            update_work(connection, work.id, finished_at=earlier.finished_at)
        sources = sources_of(connection, gold_id)
        make_current(
            connection, work.id, "restored", sources, restorer_id=actor.id, came_outdated=earlier.came_outdated
        )


def _require_validator(connection: sa.Connection, actor: Person, essay_id: int) -> None:
    require(connection, actor, "assignee", essay_id=essay_id, role="validator")
    require_role(connection, actor, essay_id, "validator")


def _reopen(connection: sa.Connection, work: Row | None) -> bool:
    """Reopens finished work with an ordinary edit. Returns False if the work was not finished."""
    if work is None or not work.finished:
        return False
    edit = Edit(CLIENT, work.revision + 1, "finished", 0, None)
    apply_edits(Draft(connection, work, essay_row(connection, work.essay_id)), [edit])
    return True
