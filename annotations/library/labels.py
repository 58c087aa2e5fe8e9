"""The labels of a project: how often each is used, and renaming them in everybody's work."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import sqlalchemy as sa

from segformer.annotations.editor.lifecycle import IS_BEGUN
from segformer.annotations.editor.marks import (
    LABEL_KINDS,
    Edit,
    Mark,
    marks_from_json,
    segment_as_json,
    segment_from_json,
    texts_of,
)
from segformer.annotations.editor.proposals import make_default, revised_values, store_proposal
from segformer.annotations.editor.renaming import QUOTING
from segformer.annotations.editor.work import append_edits, record_showing, update_work
from segformer.annotations.identity.access import needs
from segformer.annotations.identity.people import Person, checked_name
from segformer.annotations.library.projects import Project, load_project, lock_project, store_project
from segformer.annotations.library.stored_labels import FIRST_OFFSET, IS_IMPORTED, MAY_HAVE_LABELS, labels_in
from segformer.annotations.storage.database import Database
from segformer.annotations.storage.tables import Row, annotations, essays, gold_sources, golds, proposals
from segformer.corpus.errors import InputError

CLIENT = "renaming"
Renames = Mapping[str, str]
_Segments = Sequence[Sequence[Any]]
"""A proposal's segments, as they are stored."""


@dataclass(frozen=True)
class LabelUse:
    label: str
    is_listed: bool
    segments: int
    essays: int


@needs("leader")
def label_uses(database: Database, actor: Person, project_id: int) -> list[LabelUse]:
    """How often each label is used: first the project's list in its order, then the other labels, most used first.

    Everybody's work counts, and so do the imported boundaries of an essay that nobody has started.
    """
    own = essays.c.project_id == project_id
    worked = (
        sa.select(essays.c.id, annotations.c.marks, proposals.c.segments, FIRST_OFFSET)
        .join_from(essays, annotations)
        .outerjoin(proposals, (proposals.c.id == annotations.c.proposal_id) & IS_IMPORTED)
        .where(own, annotations.c.revision > 0, MAY_HAVE_LABELS)
    )
    imported = sa.select(essays.c.id, sa.null(), proposals.c.segments, FIRST_OFFSET).where(own, IS_IMPORTED, ~IS_BEGUN)
    used: defaultdict[str, Counter[int]] = defaultdict(Counter)
    with database.reading() as connection:
        listed = load_project(connection, project_id).labels
        for query in (worked, imported.join_from(essays, proposals, proposals.c.id == essays.c.proposal_id)):
            for essay_id, marks, segments, first in connection.execute(query):
                for label in labels_in(marks or {}, segments or (), first):
                    used[label][essay_id] += 1
    others = sorted(used.keys() - set(listed), key=lambda label: (-used[label].total(), label))
    return [LabelUse(label, label in listed, used[label].total(), len(used[label])) for label in (*listed, *others)]


@needs("leader")
def rename_labels(database: Database, actor: Person, project_id: int, labels: Collection[str], name: str) -> None:
    """Renames all these labels to `name`, at every level. This merges them, also with an existing label `name`.

    Renaming does not count as editing: finished work stays finished, and no gold becomes outdated.
    """
    name = checked_name(name, "label")
    if not (renames := {label: name for label in labels or () if label != name}):
        raise InputError("Choose a label, and a name other than its own.")
    with database.writing() as connection:
        lock_project(connection, project_id)
        store_project(connection, _with_renames(load_project(connection, project_id), renames, name))
        query = sa.select(proposals).join_from(proposals, essays, proposals.c.essay_id == essays.c.id)
        query = query.where(essays.c.project_id == project_id, IS_IMPORTED)
        imported = connection.execute(query.order_by(proposals.c.id == essays.c.proposal_id, proposals.c.id)).all()
        segments = {row.id: row.segments for row in imported}
        _rename_in_work(connection, project_id, segments, renames)
        _rename_in_golds(connection, project_id, segments, renames)
        for row in {row.essay_id: row for row in imported}.values():
            _rename_in_imported(connection, row, renames)


def _with_renames(project: Project, renames: Renames, name: str) -> Project:
    """The project after the renames. A new name takes the position and description of the first label it replaces."""
    others = {} if name in project.labels else renames
    labels = tuple(others.get(label, label) for label in project.labels if label in others or label not in renames)
    described = project.label_descriptions
    description = next(filter(None, map(described.get, (name, *renames))), "")
    earlier = {old: renames.get(new, new) for old, new in project.renamed_labels.items() if old != name}
    return replace(
        project,
        labels=labels,
        label_descriptions={**described, name: description},
        renamed_labels={**earlier, **renames},
    )


def _rename_in_work(
    connection: sa.Connection, project_id: int, segments: Mapping[int, _Segments], renames: Renames
) -> None:
    query = sa.select(*annotations.c["id", "revision", "marks", "proposal_id"]).join(essays)
    for work in connection.execute(query.where(essays.c.project_id == project_id, annotations.c.revision > 0)).all():
        if changes := list(_changes(work.marks, segments.get(work.proposal_id, ()), renames)):
            revision = work.revision + len(changes)
            edits = (Edit(CLIENT, seq, *mark) for seq, mark in enumerate(changes, work.revision + 1))
            append_edits(connection, work.id, edits)
            update_work(connection, work.id, marks=_with(work.marks, changes), revision=revision)
            for table in (gold_sources, golds):
                as_of = sa.update(table).filter_by(annotation_id=work.id, revision=work.revision)
                connection.execute(as_of, {"revision": revision})


def _rename_in_golds(
    connection: sa.Connection, project_id: int, segments: Mapping[int, _Segments], renames: Renames
) -> None:
    """Renames in every gold, past ones too, so that restoring one does not bring an old name back."""
    query = sa.select(golds.c.id, golds.c.marks, annotations.c.first_proposal_id).join_from(golds, annotations)
    for gold in connection.execute(query.join_from(golds, essays).where(essays.c.project_id == project_id)).all():
        proposal_id = marks_from_json(gold.marks)["proposal"].get(0, gold.first_proposal_id)
        if changes := list(_changes(gold.marks, segments.get(proposal_id, ()), renames)):
            connection.execute(sa.update(golds).filter_by(id=gold.id), {"marks": _with(gold.marks, changes)})


def _rename_in_imported(connection: sa.Connection, row: Row, renames: Renames) -> None:
    """Proposals are immutable, so this stores a renamed copy for everybody who has not started the essay."""
    found = {label for *_, label in _inherited(row.segments) if label in renames}
    if not found:
        return

    def renamed(stored: Sequence[Any]) -> list[Any]:
        segment = segment_from_json(0, stored)
        label, *finer = (each and renames.get(each, each) for each in (segment.label, *segment.sublabels))
        return segment_as_json(stored[0], replace(segment, label=label, sublabels=tuple(finer)))

    history = [*row.settings.get("renamed_labels", ()), *([old, renames[old]] for old in sorted(found))]
    changes = {"segments": list(map(renamed, row.segments)), "settings": {**row.settings, "renamed_labels": history}}
    copy_id, _ = store_proposal(connection, row.essay_id, revised_values(row, **changes))
    if connection.scalar(sa.select(essays.c.proposal_id).filter_by(id=row.essay_id)) == row.id:
        make_default(connection, row.essay_id, copy_id)
    opened = sa.select(annotations.c.id).filter_by(essay_id=row.essay_id, revision=0, proposal_id=row.id)
    for annotation_id in connection.scalars(opened).all():
        record_showing(connection, annotation_id, copy_id)
        update_work(connection, annotation_id, first_proposal_id=copy_id, proposal_id=copy_id)


def _inherited(segments: _Segments) -> Iterator[tuple[str, int, str]]:
    for stored in segments:
        texts = texts_of(segment_from_json(0, stored))
        yield from ((kind, stored[0], texts[kind]) for kind in LABEL_KINDS if kind in texts)


def _changes(stored: Mapping[str, Any], segments: _Segments, renames: Renames) -> Iterator[Mark]:
    """The edits that rename the labels. Removed boundaries are included, since restoring one restores its label."""
    labels = {(kind, offset): label for kind, offset, label in _inherited(segments)}
    labels |= {(kind, int(at)): label for kind in LABEL_KINDS for at, label in stored.get(kind, {}).items()}
    yield from ((kind, offset, renames[label]) for (kind, offset), label in labels.items() if label in renames)
    for kind, rename in QUOTING.items():
        for offset, value in stored.get(kind, {}).items():
            if (renamed := rename(value, renames)) != value:
                yield kind, int(offset), renamed


def _with(stored: Mapping[str, Any], changes: Sequence[Mark]) -> dict[str, Any]:
    marks = {kind: dict(values) for kind, values in stored.items()}
    for kind, offset, value in changes:
        marks.setdefault(kind, {})[str(offset)] = value
    return marks
