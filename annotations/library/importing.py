"""Importing records. An essay that the project already has is not stored again: the record is merged into it."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import sqlalchemy as sa

from segformer.annotations.editor.gold import archive_validation, keep_in_history, make_current
from segformer.annotations.editor.lifecycle import essay_state
from segformer.annotations.editor.lines import (
    line_changes_from_json,
    line_changes_only_in,
    snippet_of,
    with_explicit_exclusions,
)
from segformer.annotations.editor.marks import (
    Edit,
    marks_for,
    segment_from_json,
)
from segformer.annotations.editor.proposals import make_default, proposal_values, store_proposal
from segformer.annotations.editor.sentences import (
    ESSAYS_WITH_TEXTS,
    can_split,
    essay_of,
    essay_row,
    imported_essay_of,
    load_essay,
    with_changes,
)
from segformer.annotations.editor.work import (
    append_edits,
    ensure_work,
    find_work,
    proposed_levels,
    record_showing,
    store_lines,
    store_split,
    summary,
    update_work,
)
from segformer.annotations.identity.access import needs
from segformer.annotations.identity.people import Person, checked_name, find_person, person_id_for
from segformer.annotations.library.duplicates import (
    DuplicateFinder,
    MatchKeys,
    on_stored_text,
    split_hash_of_duplicates,
)
from segformer.annotations.library.other_methods import store_prediction
from segformer.annotations.library.projects import lock_project
from segformer.annotations.library.pseudonyms import real_name
from segformer.annotations.library.revisions import Verdict, compare_with_stored, differs, edits_to_replace, with_edits
from segformer.annotations.library.search import index_essay
from segformer.annotations.storage.database import Database
from segformer.annotations.storage.tables import IMPORT_CLIENT, Row, assignments, essays, now, proposals, texts
from segformer.corpus.errors import InputError
from segformer.corpus.measures.predictions import as_prediction
from segformer.corpus.values.annotation import Annotation
from segformer.corpus.values.essay import Essay, FileName
from segformer.corpus.values.proposal import EXTERNAL, IMPORTED
from segformer.corpus.values.record import Record, gold_among
from segformer.corpus.values.segmentation import LEVELS, Segmentation

Differences = tuple[tuple[str, Verdict], ...]
"""Each annotator whose work in a record differs from their stored work, and how the two compare."""


@dataclass(frozen=True)
class Added:
    """The result of importing one record."""

    essay_id: int
    is_new: bool
    annotations: int = 0
    """How many annotations were added."""
    differences: Differences = ()
    """Where the record differs from stored work. The stored work is kept, except under `take_revisions`."""
    displaced: bool = False
    """The record's boundaries have no annotator, and replaced earlier imported ones as the essay's starting point."""
    left_to_method: bool = False
    """`annotator` was given, but a method made the boundaries, so they were stored as its proposal."""
    left_to_author: bool = False
    """`annotator` was given, but the record says that the boundaries are somebody else's work."""
    gold_kept: bool = False
    """The essay had gold already, so the record's went into the history."""
    predicted: bool = False
    """The record's boundaries were stored as a method's prediction."""
    moved: int = 0
    """How many predicted boundaries lay inside a stored sentence, and were moved to the nearest gap."""


@needs("leader")
def add_records(
    database: Database,
    actor: Person,
    project_id: int,
    records: Iterable[Record],
    *,
    annotator: str | None = None,
    as_method: str | None = None,
    take_revisions: bool = False,
    as_new: bool = False,
    on_added: Callable[[Record, Added], None] | None = None,
    on_refused: Callable[[Record, InputError], None] | None = None,
) -> tuple[Added, ...]:
    """Imports each record in its own transaction, so editing is not blocked and an interrupted import can be rerun.

    `annotator` makes each record's main segmentation that person's finished annotation, unless it is a method's or
    another person's. With `take_revisions`, a person's revised work in a record replaces their stored work. With
    `as_new`, a record becomes a new essay even if the project has its text. A record that cannot be stored raises its
    error, unless `on_refused` is given: then that is called and the import goes on.

    `as_method` stores the main segmentation as that method's prediction, and ignores the record's other work.
    """
    annotator = annotator if annotator is None else checked_name(annotator, "person")
    results: list[Added] = []
    finder = DuplicateFinder(project_id)
    for record in records:
        try:
            if database.admit:
                database.admit(record.essay)
            with database.writing() as connection:
                if as_method:
                    added = _add_prediction(connection, project_id, as_prediction(record, as_method), finder)
                else:
                    known = None if as_new else finder
                    added = _add_record(connection, project_id, record, known, annotator, take_revisions)
        except InputError as error:
            if on_refused is None:
                raise
            on_refused(record, error)
            continue
        finder.claim(added.essay_id)
        results.append(added)
        if on_added:
            on_added(record, added)
    return tuple(results)


@needs("leader")
def with_differences(
    database: Database, actor: Person, project_id: int, records: Iterable[Record], *, annotator: str | None = None
) -> Iterator[tuple[Record, Differences]]:
    """A dry run of `add_records`: yields each record of one file, with how it differs from the stored work."""
    finder = DuplicateFinder(project_id)
    for record in records:
        differences: Differences = ()
        if record.has_boundaries:
            # Ignore a record that does not fit its stored essay. The import itself reports that.
            with database.reading() as connection, suppress(InputError):
                if essay_id := finder.find(connection, MatchKeys.of(record.essay)):
                    finder.claim(essay_id)
                    differences = tuple(_differences(connection, project_id, essay_id, record, annotator))
        yield record, differences


def _differences(
    connection: sa.Connection, project_id: int, essay_id: int, record: Record, annotator: str | None
) -> Iterator[tuple[str, Verdict]]:
    record = replace(record, essay=on_stored_text(connection, essay_id, record.essay))
    work = _work_in(connection, project_id, essay_id, record, annotator) if annotator else None
    record = _as_work_of(record, annotator, work) if annotator and work else record.with_main_listed()
    essay = load_essay(connection, essay_id)
    offsets = (essay.offsets[0], *record.essay.offsets[1:])
    for annotation in _with_unique_names(record.annotations):
        stored = _stored_work(connection, project_id, essay_id, annotation)
        if stored and (verdict := compare_with_stored(connection, stored, essay, annotation, offsets)) != "same":
            yield real_name(connection, project_id, annotation.annotator), verdict


def _add_prediction(connection: sa.Connection, project_id: int, record: Record, finder: DuplicateFinder) -> Added:
    """A stored essay keeps its sentences, headings and excluded lines."""
    lock_project(connection, project_id)
    if known_id := finder.find(connection, MatchKeys.of(record.essay)):
        record = replace(record, essay=on_stored_text(connection, known_id, record.essay))
    essay_id = known_id or _insert_essay(connection, project_id, record.essay)
    moved = store_prediction(connection, project_id, essay_id, record)
    return Added(essay_id, is_new=known_id is None, predicted=record.has_boundaries, moved=moved)


def _add_record(
    connection: sa.Connection,
    project_id: int,
    record: Record,
    finder: DuplicateFinder | None,
    annotator: str | None,
    take_revisions: bool,
) -> Added:
    lock_project(connection, project_id)
    if known_id := finder and finder.find(connection, MatchKeys.of(record.essay)):
        record = replace(record, essay=on_stored_text(connection, known_id, record.essay))
    essay_id = known_id or _insert_essay(connection, project_id, record.essay)
    work = _work_in(connection, project_id, essay_id, record, annotator) if annotator else None
    is_others = bool(annotator and not work and record.segmentation and not record.is_by_method)
    record = _as_work_of(record, annotator, work) if annotator and work else record.with_main_listed()
    essay = _split_at_boundaries(connection, essay_id, record) if known_id else record.essay
    offsets = (essay.offsets[0], *record.essay.offsets[1:])
    stored = [store_proposal(connection, essay_id, proposal_values(each, offsets)) for each in record.proposals]
    displaced = False
    if known_id:
        _merge_lines(connection, essay_id, essay, record.essay)
        if record.essay.timed_spans and not essay.timed_spans:
            timed = sa.update(texts).filter_by(essay_id=essay_id)
            connection.execute(timed, {"timed_spans": record.essay.timed_spans})
        displaced = _update_default_proposal(connection, essay_id, record, stored)
    elif stored:
        make_default(connection, essay_id, stored[-1][0])
    added: list[tuple[int, Annotation]] = []
    revised: list[tuple[int, Annotation]] = []
    differences = []
    proposal_ids = [proposal_id for proposal_id, _ in stored]
    for annotation in _with_unique_names(record.annotations):
        name = real_name(connection, project_id, annotation.annotator)
        row = ensure_work(connection, essay_id, person_id_for(connection, name), annotation.role)
        if row.revision == 0:
            _store_annotation(connection, row, annotation, record, proposal_ids, offsets, essay)
            added.append((row.id, annotation))
        elif (verdict := compare_with_stored(connection, row, essay, annotation, offsets)) != "same":
            differences.append((name, verdict))
            if verdict == "revised" and take_revisions:
                if row.role == "validator":
                    archive_validation(connection, row)
                _store_annotation(connection, row, annotation, record, proposal_ids, offsets, essay)
                revised.append((row.id, annotation))
    return Added(
        essay_id,
        is_new=known_id is None,
        annotations=len(added),
        differences=tuple(differences),
        displaced=displaced,
        left_to_method=bool(annotator and record.segmentation and not work and not is_others),
        left_to_author=is_others,
        gold_kept=_store_golds(connection, essay_id, [*added, *revised]),
    )


def _store_golds(connection: sa.Connection, essay_id: int, added: Sequence[tuple[int, Annotation]]) -> bool:
    """Stores the record's golds, and returns True if the essay's existing gold was kept instead of the record's.

    An existing gold is replaced only by its own author's revision.
    """
    validations = [(id, each) for id, each in added if each.finished and each.role == "validator"]
    if not validations:
        return False
    life, gold = essay_state(connection, essay_id), gold_among(each for _, each in validations)
    standing = next((each for id, each in validations if life.gold and life.gold.annotation_id == id), None)
    standing = standing if life.gold else gold
    for annotation_id, annotation in sorted(validations, key=lambda pair: pair[1] is standing):
        if annotation is standing:
            is_outdated = annotation.gold_state == "outdated"
            make_current(connection, annotation_id, "imported", life.opinions, came_outdated=is_outdated)
        else:
            keep_in_history(connection, annotation_id, "imported", life.opinions)
    return gold is not None and gold is not standing


def _work_in(
    connection: sa.Connection, project_id: int, essay_id: int, record: Record, annotator: str
) -> Segmentation | None:
    """The segmentation in the record that can be credited to this annotator, if any.

    A file still names a method or a person after somebody has corrected its boundaries in another tool. So the
    boundaries count as corrected only if they differ from everything that this method or person made for the essay.
    """
    main = record.segmentation
    if main is None:
        return None
    if not record.is_by_method:
        same = [each for each in record.with_main_listed().annotations if each.segmentation == main]
        is_theirs = any((each.annotator.casefold(), each.role) == (annotator.casefold(), "annotator") for each in same)
        return (
            main
            if is_theirs or all(_was_changed(connection, project_id, essay_id, each, record) for each in same)
            else None
        )
    offsets, name = record.essay.offsets, record.maker and record.maker.name
    stored = connection.execute(sa.select(proposals).filter_by(essay_id=essay_id)).mappings()
    made = [
        {held[0]: segment_from_json(0, held).level for held in each["segments"][1:]}
        for each in (*stored, *(proposal_values(proposal, offsets) for proposal in record.proposals))
        if each["method"] not in (IMPORTED, EXTERNAL) and name in (None, EXTERNAL, each["model"], each["method"])
    ]
    levels = {offsets[start]: level for start, level in main.levels.items()}
    if made and not any(_is_same(levels, each) for each in made):
        return main
    return record.imported.segmentation if record.imported and not record.annotations else None


def _is_same(in_file: Mapping[int, int], stored: Mapping[int, int]) -> bool:
    """Compares two maps from offset to level. A file with one level matches the stored boundaries at any one depth."""
    if set(in_file.values()) - {1}:
        return in_file == stored
    return any(in_file.keys() == {at for at, level in stored.items() if level <= depth} for depth in LEVELS)


def _was_changed(connection: sa.Connection, project_id: int, essay_id: int, work: Annotation, record: Record) -> bool:
    """Whether the record's work differs from its author's stored work.

    Work with a finishing date comes from our own record format, not from another tool, so it counts as unchanged.
    """
    stored = _stored_work(connection, project_id, essay_id, work)
    if not stored or work.finished_at:
        return False
    essay = load_essay(connection, essay_id)
    return differs(connection, stored, essay, work, (essay.offsets[0], *record.essay.offsets[1:]))


def _stored_work(connection: sa.Connection, project_id: int, essay_id: int, annotation: Annotation) -> Row | None:
    """What the annotation's author has done on the essay, in the same role."""
    author = find_person(connection, real_name(connection, project_id, annotation.annotator))
    stored = author and find_work(connection, essay_id, author.id, annotation.role)
    return stored if stored and stored.revision else None


def _as_work_of(record: Record, annotator: str, work: Segmentation) -> Record:
    others = (each for each in record.annotations if (each.annotator, each.role) != (annotator, "annotator"))
    stands_in = record.proposals and not record.annotations and record.proposals[-1].is_imported
    return replace(
        record,
        proposals=record.proposals[:-1] if stands_in else record.proposals,
        annotations=(*others, Annotation(annotator=annotator, segmentation=work)),
    )


def _update_default_proposal(
    connection: sa.Connection, essay_id: int, record: Record, stored: Sequence[tuple[int, bool]]
) -> bool:
    """Updates the proposal that people start from, and returns True if it replaced other imported boundaries.

    The record's imported boundaries win. A method's new proposal replaces only another method's.
    """
    pairs = zip(record.proposals, stored, strict=True)
    # Skip imported boundaries that are stored already and listed before a method's: the method's were chosen over them.
    fresh = [id for each, (id, is_new) in pairs if each.is_imported and (is_new or each is record.proposals[-1])]
    default = sa.select(proposals.c.id).join(essays, essays.c.proposal_id == proposals.c.id)
    imported_id = connection.scalar(default.where(essays.c.id == essay_id, proposals.c.method == IMPORTED))
    if fresh:
        make_default(connection, essay_id, fresh[-1])
    elif stored and stored[-1][1] and imported_id is None:
        make_default(connection, essay_id, stored[-1][0])
    return bool(fresh and imported_id and imported_id not in (id for id, _ in stored))


def _insert_essay(connection: sa.Connection, project_id: int, essay: Essay) -> int:
    essay_id = connection.execute(
        sa.insert(essays).returning(essays.c.id),
        {
            "project_id": project_id,
            "key": str(essay.id),
            "key_is_file_name": isinstance(essay.id, FileName),
            "title": essay.title,
            "language": essay.language,
            "hash": essay.text_hash,
            "split_hash": split_hash_of_duplicates(connection, project_id, essay) or essay.hash,
            "unspaced_hash": essay.unspaced_hash,
            "snippet": snippet_of(essay),
            "sentence_count": len(essay),
        },
    ).scalar_one()
    connection.execute(
        sa.insert(texts),
        {
            "essay_id": essay_id,
            "starts": essay.offsets,
            "ends": [end for _, end in essay.spans],
            "paragraph_starts": essay.paragraph_starts,
            "headings": essay.headings,
            "heading_levels": essay.heading_levels or None,
            "excluded": essay.excluded or None,
            "timed_spans": essay.timed_spans or None,
            "metadata": dict(essay.metadata),
            "text": essay.text,
        },
    )
    index_essay(connection, essay_id, essay)
    return essay_id


def _split_at_boundaries(connection: sa.Connection, essay_id: int, record: Record) -> Essay:
    """Splits stored sentences where the record has a human boundary inside one, and returns the updated essay."""
    row = essay_row(connection, essay_id, ESSAYS_WITH_TEXTS)
    essay = essay_of(row)
    by_people = [each.segmentation for each in record.annotations]
    by_people += [each.segmentation for each in record.proposals if each.is_imported]
    needed = {record.essay.offsets[start] for each in by_people for start in each.boundaries}
    missing = needed - set(essay.offsets)
    if not missing:
        return essay
    imported = imported_essay_of(row)
    if not all(offset in imported.offsets or can_split(imported, offset) for offset in missing):
        raise InputError(f"{record.essay.name} has a boundary outside the sentences of the stored essay with its text.")
    changes = dict(row.split_changes) | dict.fromkeys(missing, True)
    essay = with_changes(imported, changes, line_changes_from_json(row.line_changes))
    store_split(connection, essay_id, changes, set(essay.offsets))
    return essay


def _merge_lines(connection: sa.Connection, essay_id: int, essay: Essay, copy: Essay) -> None:
    """Adds the headings and exclusions from `copy`, except on lines that somebody has already edited here."""
    if gained := line_changes_only_in(copy, essay):
        row = essay_row(connection, essay_id, ESSAYS_WITH_TEXTS)
        decided = line_changes_from_json(row.line_changes)
        if gained.keys() - decided.keys():
            store_lines(connection, essay_id, with_explicit_exclusions(imported_essay_of(row), essay, gained | decided))


def _with_unique_names(annotations: Sequence[Annotation]) -> Iterable[Annotation]:
    """Numbers a repeated annotator, as in "Ann (2)". Other tools let one person annotate an essay twice."""
    seen: Counter[tuple[str, str]] = Counter()
    for annotation in annotations:
        seen[annotation.annotator.casefold(), annotation.role] += 1
        count = seen[annotation.annotator.casefold(), annotation.role]
        yield annotation if count == 1 else replace(annotation, annotator=f"{annotation.annotator} ({count})")


def _store_annotation(
    connection: sa.Connection,
    work: Row,
    annotation: Annotation,
    record: Record,
    proposal_ids: Sequence[int],
    offsets: Sequence[int],
    essay: Essay,
) -> None:
    """Stores an imported annotation as a series of edits, on top of the stored work if there is any."""
    index = annotation.proposal
    proposal, proposal_id = (None, None) if index is None else (record.proposals[index], proposal_ids[index])
    if annotation.proposal is not None or annotation.suggestions:
        # Work that was done with a proposal in view does not count as blind, whatever was planned for it here.
        connection.execute(
            sa.update(assignments).filter_by(essay_id=work.essay_id, person_id=work.person_id).values(blind=False)
        )
    for shown in (index, *annotation.suggestions):
        if shown is not None:
            record_showing(connection, work.id, proposal_ids[shown])
    steps = marks_for(offsets, annotation, proposal, proposal_ids)
    is_gold = annotation.role == "validator" and annotation.finished
    if is_gold and any(each.segmentation.depth > 1 for each in record.annotations):
        # Set level 1 explicitly. Otherwise the level would count as undecided wherever the annotators disagree on it.
        steps += [("level", offsets[at], 1) for at, level in annotation.segmentation.levels.items() if level == 1]
    steps.append(("finished", 0, annotation.finished or None))
    columns = {"first_proposal_id": proposal_id, "finished_at": annotation.finished_at, "is_copy": annotation.is_copy}
    if work.revision:
        steps = edits_to_replace(connection, work, steps, proposal_id)
        proposal_id = proposal_id or work.proposal_id
        columns = {"finished_at": annotation.finished_at or work.finished_at}
    numbered = enumerate(steps, work.revision + 1)
    append_edits(connection, work.id, (Edit(IMPORT_CLIENT, seq, *step) for seq, step in numbered))
    marks = with_edits(work.marks, steps)
    update_work(
        connection,
        work.id,
        **summary(set(essay.offsets), marks, proposed_levels(connection, proposal_id)),
        **columns,
        marks=marks,
        revision=work.revision + len(steps),
        proposal_id=proposal_id,
        changed_at=now(),
    )
