"""Opening an essay for one person, and starting their work as a copy of somebody else's."""

from collections.abc import Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from segformer.annotations.editor.brief import ProjectBrief, brief_of
from segformer.annotations.editor.draft import Draft
from segformer.annotations.editor.gold import archive_validation
from segformer.annotations.editor.lifecycle import (
    IS_OPINION,
    EssayState,
    Gold,
    Involvement,
    essay_state,
    gold_of,
    involvement_of,
    note_sighting,
)
from segformer.annotations.editor.marks import Marks, marks_from_json, segmentation_of
from segformer.annotations.editor.own_essay import SharedEssay, annotators_marks
from segformer.annotations.editor.proposals import load_proposal, starts_empty
from segformer.annotations.editor.saving import require_role, set_marks
from segformer.annotations.editor.sentences import ESSAYS_WITH_TEXTS, essay_row
from segformer.annotations.editor.work import (
    PAUSE_SECONDS,
    boundaries_in,
    ensure_work,
    find_work,
    lock_essay,
    pin_proposal,
    record_showing,
    seconds_since_active,
    shown_proposals,
    update_work,
    work_row,
)
from segformer.annotations.errors import ConflictError, ForbiddenError
from segformer.annotations.identity.access import leads, needs
from segformer.annotations.identity.people import Person
from segformer.annotations.storage.database import Database
from segformer.annotations.storage.tables import Row, annotations, assignments, edits, now, people
from segformer.corpus.values.annotation import Annotation, Role
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.proposal import Proposal
from segformer.corpus.values.segmentation import Segmentation


@dataclass(frozen=True, kw_only=True)
class OthersWork:
    """Somebody else's finished work, which the editor shows to a person who has none of their own."""

    annotation_id: int
    revision: int
    author: str
    role: Role
    """"validator" if the work is the gold."""


@dataclass(frozen=True, kw_only=True)
class Situation:
    """The state that others can change while a person has an essay open, limited to what that person may know."""

    project: ProjectBrief
    blind: bool
    leads: bool
    lent: OthersWork | None = None
    bar: str | None = None
    """Why the essay is read-only for this person, if it is."""
    has_gold: bool = False
    life: EssayState | None = None
    """Only leaders and the essay's validator get this."""
    is_uninvited: bool = False
    """Whether the essay is assigned to others, so that an edit would make this person an extra annotator."""
    returned_note: str | None = None
    """Why a validator sent this work back, until it is finished again."""

    @property
    def gold(self) -> Gold | None:
        return self.life.gold if self.life else None


@dataclass(frozen=True, kw_only=True)
class Workspace:
    """All that one person needs to work on one essay."""

    essay_id: int
    essay: Essay
    """The essay with this person's own exclusions, headings and joins."""
    role: Role
    situation: Situation
    proposal_id: int | None
    proposal: Proposal | None
    """The proposal that the annotation is based on, mapped onto the current sentences."""
    awaits_proposal: bool
    """Whether the editor should ask for a first proposal.

    It should not for work that was ever finished, was imported, or was copied from a colleague.
    """
    marks: Marks
    """The person's own marks, or those of `situation.lent` if that is set."""
    revision: int
    """The revision of the person's own work."""
    split_revision: int
    opinions: tuple[Annotation, ...] = ()
    """For a validator, the annotators' finished work."""

    @property
    def project(self) -> ProjectBrief:
        return self.situation.project

    @property
    def segmentation(self) -> Segmentation:
        return segmentation_of(self.essay.offsets, self.marks, self.proposal)

    @property
    def finished(self) -> bool:
        return bool(self.marks["finished"].get(0))

    @property
    def blind(self) -> bool:
        return self.situation.blind


@needs("assignee")
def open_essay(database: Database, actor: Person, essay_id: int, role: Role = "annotator") -> Workspace:
    """Opens an essay and records what the person is shown. Opening does not count as starting work.

    Until their first edit, they get the essay's latest proposal.
    """
    with database.writing(one_essay=True) as connection:
        lock_essay(connection, essay_id)
        row = essay_row(connection, essay_id)
        situation = _situation(connection, actor, row, role)
        if situation.lent:
            # Somebody who has seen others' work must not be asked to annotate. An empty validator's row records that.
            ensure_work(connection, essay_id, actor.id, "validator")
            if work_row(connection, situation.lent.annotation_id).proposal_id:
                note_sighting(connection, essay_id, actor.id)
        else:
            work = ensure_work(connection, essay_id, actor.id, role)
            is_behind = work.proposal_id is None or row.proposal_id not in (None, work.proposal_id)
            if role == "annotator" and not situation.blind and work.revision == 0 and is_behind:
                pin_proposal(connection, work.id, row.proposal_id)
            if seconds_since_active(work) >= PAUSE_SECONDS:
                update_work(connection, work.id, active_at=now())
        return _workspace(connection, actor, essay_id, role, situation)


@needs("assignee")
def read_essay(database: Database, actor: Person, essay_id: int, role: Role = "annotator") -> Workspace:
    """Like `open_essay`, but read-only, so it never waits for a writer. An essay never opened has no proposal yet."""
    with database.reading() as connection:
        situation = _situation(connection, actor, essay_row(connection, essay_id), role)
        return _workspace(connection, actor, essay_id, role, situation)


@needs("assignee")
def read_situation(database: Database, actor: Person, essay_id: int, role: Role = "annotator") -> Situation:
    """The state that an open editor polls every few seconds."""
    with database.reading() as connection:
        return _situation(connection, actor, essay_row(connection, essay_id), role)


@needs("assignee")
def begin_from(database: Database, actor: Person, essay_id: int, annotation_id: int, role: Role = "annotator") -> None:
    """Starts the actor's work as a copy of the work that the editor showed them. The original is not changed.

    A validator can also start again from somebody else's gold. Their previous work goes into the gold's history.
    """
    with database.writing(one_essay=True) as connection:
        lock_essay(connection, essay_id)
        require_role(connection, actor, essay_id, role)
        essay = essay_row(connection, essay_id)
        work = ensure_work(connection, essay_id, actor.id, role)
        is_leader = leads(connection, actor, essay.project_id)
        gold = gold_of(connection, essay_id)
        offered = involvement_of(connection, actor, essay_id, role, is_leader=is_leader).opening_id
        if annotation_id == work.id or annotation_id != (
            gold and gold.annotation_id if role == "validator" else offered
        ):
            raise ConflictError("This essay has just changed. Look at it again.")
        if work.revision:
            archive_validation(connection, work)
        original = work_row(connection, annotation_id)
        for proposal_id in sorted(shown_proposals(connection, original.id)):
            record_showing(connection, work.id, proposal_id)
        update_work(connection, work.id, is_copy=True, active_at=now())
        if not work.revision:
            update_work(connection, work.id, first_proposal_id=original.proposal_id)
        rests_on = {} if original.proposal_id is None else {0: original.proposal_id}
        marks = {**marks_from_json(original.marks), "proposal": rests_on, "finished": {0: False}}
        if (original.role, role) == ("validator", "annotator"):
            # A gold also shows its annotators' exclusions and headings. An annotation does not, so copy them.
            shared = SharedEssay.of(essay_row(connection, essay_id, ESSAYS_WITH_TEXTS))
            for (offset, kind), value in shared.pooled_lines(annotators_marks(connection, essay_id)).items():
                marks[kind].setdefault(offset, value)
        set_marks(Draft(connection, work_row(connection, work.id), essay), marks)


def _situation(connection: sa.Connection, actor: Person, essay: Row, role: Role) -> Situation:
    is_leader = leads(connection, actor, essay.project_id)
    involvement = involvement_of(connection, actor, essay.id, role, is_leader=is_leader)
    # A leader may look at the opinions side by side even where one of them is their own.
    if (bar := involvement.bar(role)) and not (is_leader and role == "validator"):
        raise ForbiddenError(bar)
    life = essay_state(connection, essay.id)
    tasks = {row.person_id: row for row in connection.execute(sa.select(assignments).filter_by(essay_id=essay.id))}
    task = tasks.get(actor.id)
    return Situation(
        project=brief_of(connection, essay.project_id),
        blind=involvement.blind,
        leads=is_leader,
        lent=_lent(connection, actor, involvement, role),
        bar=bar,
        has_gold=life.gold is not None,
        life=life if is_leader or role == "validator" else None,
        is_uninvited=role == "annotator" and bool(tasks) and not involvement.annotates,
        returned_note=task.returned_note if task and role == "annotator" and actor.name in life.awaited else None,
    )


def _lent(connection: sa.Connection, actor: Person, involvement: Involvement, role: Role) -> OthersWork | None:
    query = sa.select(*annotations.c["id", "person_id", "role", "revision"], people.c.name).join(people)
    work = involvement.opening_id and connection.execute(query.where(annotations.c.id == involvement.opening_id)).one()
    if not work or (work.person_id, work.role) == (actor.id, role):
        return None
    return OthersWork(annotation_id=work.id, revision=work.revision, author=work.name, role=work.role)


def _workspace(connection: sa.Connection, actor: Person, essay_id: int, role: Role, situation: Situation) -> Workspace:
    row, lent = essay_row(connection, essay_id, ESSAYS_WITH_TEXTS), situation.lent
    work = work_row(connection, lent.annotation_id) if lent else find_work(connection, essay_id, actor.id, role)
    marks, proposal_id = marks_from_json(work.marks if work else {}), work.proposal_id if work else None
    opinions = _opinion_rows(connection, essay_id) if role == "validator" else ()
    inherited = annotators_marks(connection, essay_id) if "validator" in (role, lent and lent.role) else ()
    essay = SharedEssay.of(row).seen_with(marks, inherited, boundaries_in(connection, opinions))
    return Workspace(
        essay_id=essay_id,
        essay=essay,
        role=role,
        situation=situation,
        proposal_id=proposal_id,
        proposal=load_proposal(connection, proposal_id, essay),
        awaits_proposal=proposal_id is None
        and not (starts_empty(connection, row.project_id) or (work and _was_ever_finished(connection, work.id))),
        marks=marks,
        revision=work.revision if work and not lent else 0,
        split_revision=row.split_revision,
        opinions=_opinions(connection, opinions, essay),
    )


def _was_ever_finished(connection: sa.Connection, annotation_id: int) -> bool:
    return bool(
        connection.scalar(sa.select(edits.c.id).filter_by(annotation_id=annotation_id, kind="finished").limit(1))
    )


def _opinion_rows(connection: sa.Connection, essay_id: int) -> Sequence[Row]:
    query = sa.select(annotations, people.c.name).filter_by(essay_id=essay_id).where(IS_OPINION)
    return connection.execute(query.join(people).order_by(people.c.name)).all()


def _opinions(connection: sa.Connection, rows: Sequence[Row], essay: Essay) -> tuple[Annotation, ...]:
    """The finished annotations, sorted by name, with their labels and notes but without their proposals."""
    return tuple(
        Annotation(
            annotator=work.name,
            segmentation=segmentation_of(
                essay.offsets, marks_from_json(work.marks), load_proposal(connection, work.proposal_id, essay)
            ),
            finished_at=work.finished_at,
        )
        for work in rows
    )
