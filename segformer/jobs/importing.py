"""Imports files into a project, with a report on each. One bad file, line or row does not stop the others."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Literal

from segformer.annotations.identity.people import Person, checked_name
from segformer.annotations.jobs import Job
from segformer.annotations.library.duplicates import MatchKeys, count_known
from segformer.annotations.library.importing import Added, Differences, add_records, with_differences
from segformer.annotations.library.other_methods import essays_without
from segformer.annotations.library.projects import get_project
from segformer.annotations.storage.database import Database
from segformer.corpus.counting import counted, some_named
from segformer.corpus.errors import InputError
from segformer.corpus.measures.predictions import as_prediction, moved_note
from segformer.corpus.reading.readers import read_source
from segformer.corpus.source import NoEssaysError, Source
from segformer.corpus.values.language import language_name
from segformer.corpus.values.record import Record
from segformer.jobs.queue import request_proposals
from segformer.model.methods.registry import is_name_taken
from segformer.model.segmenting.progress import Progress

Proposer = Callable[[Database, Person, int], Job | None]
"""Makes or requests the proposals that a project lacks."""
Fate = Literal["undecided", "kept", "taken"]
"""What happened to a file's revisions: undecided in a preview, else the stored work was kept or the file's taken."""

_MOST_MESSAGES = 50
_MOST_REFUSALS = 1000


@dataclass
class FileReport:
    """What was read from one file and, after an import, what was stored."""

    name: str
    format: str | None = None
    columns: tuple[str, ...] = ()
    text_column: str | None = None
    essays: int = 0
    sentences: int = 0
    segmented: int = 0
    """Essays that came with boundaries."""
    languages: Counter[str] = field(default_factory=Counter)
    annotators: set[str] = field(default_factory=set)
    new: int = 0
    known: int = 0
    """Essays that the project already had."""
    annotations: int = 0
    """Annotations that were added."""
    revisions: int = 0
    """Annotations that are revised versions of stored ones."""
    revisions_taken: int = 0
    predictions: int = 0
    """Essays whose boundaries were stored as a method's predictions."""
    errors: list[str] = field(default_factory=list)
    """Why the file, or a part of it, was not read."""
    too_large: bool = False
    """Whether any of the errors is a size limit."""
    warnings: list[str] = field(default_factory=list)
    unlisted_warnings: int = 0
    essay_ids: list[int] = field(default_factory=list)
    likenesses: list[MatchKeys] = field(default_factory=list)
    """Fingerprints for finding duplicates. Only a preview keeps these."""

    def note(self, record: Record, added: Added, *, take_revisions: bool) -> None:
        self.essay_ids.append(added.essay_id)
        self.new += added.is_new
        self.known += not added.is_new
        self.annotations += added.annotations
        self.predictions += added.predicted
        if added.gold_kept:
            self.warn(f"{record.essay.name} has gold already, which was kept. The file's is in its history.")
        self.note_differences(record, added.differences, "taken" if take_revisions else "kept")

    def note_differences(self, record: Record, differences: Differences, fate: Fate) -> None:
        for name, verdict in differences:
            self.revisions += verdict == "revised"
            about = f"{record.essay.name}: {name}'s stored work"
            if verdict == "older":
                self.warn(f"{about} is newer than the file's, and stays.")
            elif fate == "taken":
                self.revisions_taken += 1
            else:
                self.warn(f"{about} differs from the file's{', and was kept' if fate == 'kept' else ''}.")

    def note_refusal(self, record: Record, error: InputError) -> None:
        self.errors.append(f"{record.essay.name}: {error}")

    def warn(self, message: str) -> None:
        if len(self.warnings) < _MOST_MESSAGES:
            self.warnings.append(message)
        else:
            self.unlisted_warnings += 1

    def refuse(self, message: str) -> None:
        if len(self.errors) >= _MOST_REFUSALS:
            raise InputError(f"After {_MOST_REFUSALS:,} faults the rest of the file was not read.")
        self.errors.append(message)

    def summary(self) -> str:
        """A one-line summary, or "" for a file without essays."""
        facts = {
            str(self.format): True,
            counted(self.essays, "essay"): True,
            counted(self.sentences, "sentence"): True,
            ", ".join(language_name(code) for code, _ in self.languages.most_common()): True,
            f"text in column “{self.text_column}”": self.text_column,
            f"{self.segmented:,} with boundaries": self.segmented,
            f"by {', '.join(sorted(self.annotators))}": self.annotators,
            f"{self.known:,} already there": self.known,
            f"{counted(self.revisions_taken, 'annotation')} revised": self.revisions_taken,
        }
        return " · ".join(fact for fact, holds in facts.items() if holds) if self.essays else ""

    def all_warnings(self) -> list[str]:
        return self.warnings + (
            [f"There are {self.unlisted_warnings:,} more warnings."] if self.unlisted_warnings else []
        )


def outcome(reports: Sequence[FileReport]) -> str:
    """A one-sentence summary of a whole import."""
    parts = [f"{counted(sum(each.new for each in reports), 'essay')} added"]
    if known := sum(each.known for each in reports):
        parts.append(f"{known:,} already there")
    if annotations := sum(each.annotations for each in reports):
        parts.append(f"{counted(annotations, 'annotation')} added")
    if predictions := sum(each.predictions for each in reports):
        parts.append(f"predictions stored for {counted(predictions, 'essay')}")
    if taken := sum(each.revisions_taken for each in reports):
        parts.append(f"{counted(taken, 'annotation')} revised")
    if left := revisions_left(reports):
        parts.append(f"{counted(left, 'revision')} not taken")
    if failed := sum(bool(each.errors) for each in reports):
        parts.append(f"{counted(failed, 'file')} not read in full")
    return f"{', '.join(parts)}."


def revisions_left(reports: Sequence[FileReport]) -> int:
    return sum(each.revisions - each.revisions_taken for each in reports)


def checked_makers(annotator: str | None, as_method: str | None) -> tuple[str | None, str | None]:
    """The name of the person or of the method whose boundaries an import stores, as it will be stored."""
    if as_method is None:
        return annotator if annotator is None else checked_name(annotator, "person"), None
    if annotator is not None:
        raise InputError("The boundaries are either a person's work or a method's predictions: give only one name.")
    if is_name_taken(name := checked_name(as_method, "method")):
        raise InputError(f"The name “{name}” is taken by a method here: choose another for the predictions.")
    return None, name


def preview(
    database: Database,
    actor: Person,
    project_id: int,
    sources: Iterable[Source],
    *,
    annotator: str | None = None,
    as_method: str | None = None,
    progress: Progress | None = None,
) -> Iterator[tuple[FileReport, Record | None]]:
    """Reads everything and stores nothing. Each report comes with its file's first record."""
    annotator, as_method = checked_makers(annotator, as_method)
    tally = _Tally(progress, "Reading essays")
    for source in sources:
        report = FileReport(source.name)
        records = _records(source, report, tally, annotator, as_method)
        first = None
        for record, differences in with_differences(database, actor, project_id, records, annotator=annotator):
            report.note_differences(record, differences, "undecided")
            first = first or record
            report.likenesses.append(MatchKeys.of(record.essay))
        yield report, first


def with_duplicates(
    database: Database, actor: Person, project_id: int, previewed: Sequence[FileReport]
) -> list[FileReport]:
    """Adds to each preview report how many essays are new, and how many the project already has."""
    counts = count_known(database, actor, project_id, (report.likenesses for report in previewed))
    return [replace(each, new=each.essays - known, known=known) for each, known in zip(previewed, counts, strict=True)]


def dry_run(
    database: Database,
    actor: Person,
    project_id: int,
    sources: Iterable[Source],
    *,
    annotator: str | None = None,
    as_method: str | None = None,
) -> list[FileReport]:
    """What an import of these files would find."""
    reports = [
        report for report, _ in preview(database, actor, project_id, sources, annotator=annotator, as_method=as_method)
    ]
    return with_duplicates(database, actor, project_id, reports)


def import_and_propose(
    database: Database,
    actor: Person,
    project_id: int,
    sources: Iterable[Source],
    *,
    annotator: str | None = None,
    as_method: str | None = None,
    take_revisions: bool = False,
    propose: Proposer | None = request_proposals,
    progress: Progress | None = None,
    on_stored: Callable[[list[FileReport]], None] = lambda _: None,
) -> tuple[list[FileReport], Job | None]:
    """Imports files, then gets proposals for essays without boundaries. The command, page and API all use this.

    By default a worker makes the proposals, and its job is returned.
    """
    reports = list(
        import_sources(
            database,
            actor,
            project_id,
            sources,
            annotator=annotator,
            as_method=as_method,
            take_revisions=take_revisions,
            progress=progress,
        )
    )
    if (name := checked_makers(annotator, as_method)[1]) and reports:
        _note_lacking(reports[-1], name, essays_without(database, actor, project_id, name))
    on_stored(reports)
    has_bare_texts = any(report.segmented < report.essays for report in reports)
    if propose and has_bare_texts and get_project(database, actor, project_id).proposal_defaults.start != "empty":
        return reports, propose(database, actor, project_id)
    return reports, None


def _note_lacking(report: FileReport, method: str, lacking: Sequence[tuple[int, str]]) -> None:
    if lacking:
        names = some_named([name for _, name in lacking])
        report.warnings.insert(0, f"{method} has no prediction for {counted(len(lacking), 'essay')}: {names}.")


def import_sources(
    database: Database,
    actor: Person,
    project_id: int,
    sources: Iterable[Source],
    *,
    annotator: str | None = None,
    as_method: str | None = None,
    take_revisions: bool = False,
    progress: Progress | None = None,
) -> Iterator[FileReport]:
    """Stores each file lazily, as its report is consumed. `add_records` explains the options."""
    annotator, as_method = checked_makers(annotator, as_method)
    tally = _Tally(progress, "Importing")
    for source in sources:
        report = FileReport(source.name)
        records = _records(source, report, tally, annotator, as_method)
        stored = add_records(
            database,
            actor,
            project_id,
            records,
            annotator=annotator,
            as_method=as_method,
            take_revisions=take_revisions,
            on_added=partial(report.note, take_revisions=take_revisions),
            on_refused=report.note_refusal,
        )
        if moved := sum(each.moved for each in stored):
            report.warn(moved_note(moved))
        if as_method and report.new and report.known:
            report.warn(f"Essays whose text the project did not have ({report.new:,}) were added to it.")
        if annotator and report.segmented < report.essays:
            report.warn(f"Essays without boundaries ({report.essays - report.segmented:,}) are not {annotator}'s work.")
        if by_method := sum(each.left_to_method for each in stored):
            report.warn(f"Essays with a model's boundaries ({by_method:,}) are not {annotator}'s work, but proposals.")
        if by_others := sum(each.left_to_author for each in stored):
            report.warn(f"Essays whose boundaries name their author ({by_others:,}) stay that person's work.")
        if displaced := sum(each.displaced for each in stored):
            report.warn(
                f"Essays that had other boundaries without a name ({displaced:,}) now start from this file's. "
                "If the files are different people's work, import each again with its annotator's name."
            )
        yield report


@dataclass
class _Tally:
    progress: Progress | None
    activity: str
    essays: int = 0

    def count(self) -> None:
        self.essays += 1
        if self.progress:
            self.progress(self.activity, self.essays, 0)


def _records(
    source: Source, report: FileReport, tally: _Tally, annotator: str | None, as_method: str | None
) -> Iterator[Record]:
    source.warn, source.refuse, source.annotator = report.warn, report.refuse, annotator
    # A workbook's sheets, and the objects of a JSON file, may each have columns of their own.
    columns: dict[str, None] = {}
    try:
        for read in read_source(source):
            record = as_prediction(read, as_method) if as_method else read
            report.essays += 1
            report.sentences += len(record.essay)
            report.segmented += record.has_boundaries
            report.languages[record.essay.language] += 1
            report.annotators.update(each.annotator for each in record.annotations)
            columns |= dict.fromkeys(source.columns)
            report.text_column = report.text_column or source.text_column
            tally.count()
            yield record.with_best_as_main() if record.segmentation is None else record
    except InputError as error:
        if not (isinstance(error, NoEssaysError) and report.errors):
            report.errors.append(str(error))
    report.format, report.columns = source.format, tuple(columns) or source.columns
    report.too_large = source.too_large
