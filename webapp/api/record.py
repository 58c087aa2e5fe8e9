"""The record that `corpus.formats.jsonl` writes, described for OpenAPI. A test holds the two together."""

from typing import Any, Literal

from fastapi import Response
from pydantic_core import to_json

from corpus.annotation import Role
from corpus.history import Action, Outcome
from webapp.api.shapes import Answer


class History(Answer):
    """Where a boundary came from."""

    action: Action
    by: str | None
    proposed_by: str | None
    model_hash: str | None
    proposed_at: int | None
    probability: float | None


class Segment(Answer):
    start: int
    """The number of its first sentence, from 0."""
    heading: str | None
    label: str | None
    note: str | None
    history: History | None = None


class Step(Answer):
    added: list[int]
    """The starts that were found in this step."""


class Maker(Answer):
    kind: Literal["gold", "annotator", "model", "imported"]
    name: str | None


class Proposal(Answer):
    method: str
    model: str | None
    model_hash: str | None
    settings: dict[str, Any]
    threshold: float | None
    segments: list[Segment]
    probabilities: list[float | None] | None
    """By gap: the first is for a boundary before sentence 1. Null where a boundary was given."""
    steps: list[Step]
    tentative: list[int]
    """The starts of which the model is not sure."""


class Annotation(Answer):
    annotator: str
    role: Role
    state: Literal["finished", "in progress"]
    outcome: Outcome
    finished_at: str | None
    segments: list[Segment]
    removed: list[History]
    proposal: int | None
    """The one that the person corrected, as an index into `proposals`."""
    suggestions: list[int]
    moves: list[tuple[int, int]]


class Record(Answer):
    """An essay with all that is known of its topics, as in a line of a JSONL export."""

    version: int
    id: str
    title: str | None
    language: str
    sentences: list[str]
    paragraph_starts: list[int] | None
    headings: list[int]
    """The sentences that are headings."""
    segments: list[Segment] | None
    """The gold, else the latest finished annotation, else the proposal."""
    made_by: Maker | None
    text: str
    sentence_spans: list[tuple[int, int]]
    """Code points into `text`, the end excluded."""
    metadata: dict[str, Any]
    proposals: list[Proposal]
    annotations: list[Annotation]


def record_response(record: dict[str, Any]) -> Response:
    """An imported file's metadata can hold NaN, which JSON cannot."""
    return Response(to_json(record, inf_nan_mode="null"), media_type="application/json")
