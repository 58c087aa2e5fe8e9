"""Comparing methods on one essay: which essays a person may compare, and what to score the methods against."""

from dataclasses import dataclass

from segformer.annotations.errors import NotFoundError
from segformer.annotations.identity.people import Person
from segformer.annotations.library.essays import authorize_method_view
from segformer.annotations.library.streaming import stream_records
from segformer.annotations.storage.database import Database
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.proposal import Proposal
from segformer.corpus.values.record import Record
from segformer.corpus.values.segmentation import Segmentation


@dataclass(frozen=True)
class Reference:
    title: str
    source: str
    segmentation: Segmentation


def stored_essay(database: Database, actor: Person, project_id: int, essay_id: int) -> tuple[Essay, Reference | None]:
    """Only a leader gets other people's work as the reference."""
    record = _record(database, actor, project_id, essay_id)
    return record.essay, _reference(record)


def stored_predictions(database: Database, actor: Person, project_id: int, essay_id: int) -> dict[str, Proposal]:
    """The essay's imported predictions, by name. Anybody but a leader gets only those that the editor has shown."""
    return _record(database, actor, project_id, essay_id).predictions


def _record(database: Database, actor: Person, project_id: int, essay_id: int) -> Record:
    record = next(stream_records(database, actor, project_id, [essay_id]), None)
    if record is None:
        raise NotFoundError(f"You have no essay {essay_id} in this project.")
    authorize_method_view(database, actor, essay_id)
    return record


def _reference(record: Record) -> Reference | None:
    if record.segmentation and record.maker and record.maker.kind == "gold":
        return Reference("Gold", f"Validated by {record.maker.name}", record.segmentation)
    if record.segmentation and record.maker and record.maker.kind == "annotator":
        return Reference("Annotation", f"Finished by {record.maker.name}", record.segmentation)
    return Reference("Imported", "Came with the file", record.imported.segmentation) if record.imported else None
