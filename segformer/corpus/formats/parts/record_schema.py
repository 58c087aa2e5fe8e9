"""The schema of our JSON record, used for reading, for writing and in the API's description."""

from operator import not_
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, SkipValidation, model_validator

from segformer.corpus.values.annotation import GoldState, ProposedLabel, Role
from segformer.corpus.values.history import History, Outcome
from segformer.corpus.values.label_history import LabelHistory
from segformer.corpus.values.record import Maker

VERSION = 1
Probability = Annotated[float, Field(ge=0, le=1)]


class _Fields(BaseModel):
    """A field with a default may be missing from a file, but is always written. Derived fields are not validated."""

    model_config = ConfigDict(
        coerce_numbers_to_str=True,
        protected_namespaces=(),
        use_attribute_docstrings=True,
        json_schema_serialization_defaults_required=True,
    )


class Segment(_Fields):
    start: int
    """The number of its first sentence, from 0."""
    heading: str | None = None
    label: str | None = None
    """The label of the coarsest unit that starts here."""
    note: str | None = None
    level: int = 1
    """1 starts a topic, 2 a sub-topic, 3 a part of that."""
    sublabels: tuple[str | None, ...] = Field(default=(), exclude_if=not_)
    """The labels of the finer units that also start here, from `level` + 1 on. Left out when there are none."""
    label_probability: Probability | None = Field(default=None, exclude_if=lambda probability: probability is None)
    """How sure the model is of `label`. Left out unless a model proposed it and says."""
    sublabel_probabilities: tuple[Probability | None, ...] = Field(default=(), exclude_if=not_)
    history: SkipValidation[History | None] = Field(default=None, exclude_if=lambda history: history is None)
    label_history: SkipValidation[list[LabelHistory]] = Field(default=[], exclude_if=not_)
    """In a person's work, who proposed each label that starts here, and what the person did with it."""

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, item: Any) -> Any:
        """A table has null where a record leaves a field out."""
        return {name: value for name, value in item.items() if value is not None} if isinstance(item, dict) else item


class Step(_Fields):
    added: tuple[int, ...]
    """The starts that were found in this step."""


class Proposal(_Fields):
    method: str
    model: str | None = None
    model_hash: str | None = None
    settings: dict[str, Any] = {}
    threshold: float | None = None
    segments: list[Segment]
    probabilities: tuple[float | None, ...] | None = None
    """One per gap, starting with the gap before sentence 1. Null where the boundary was given."""
    steps: list[Step] = []
    tentative: tuple[int, ...] = ()
    """The starts of which the model is not sure."""


class Annotation(_Fields):
    annotator: str
    role: Role = "annotator"
    state: Literal["finished", "in progress"] = "finished"
    outcome: SkipValidation[Outcome] = "from scratch"
    finished_at: str | None = None
    gold_state: GoldState | None = None
    """Set on a finished validation if an annotation behind it has changed since, or if it is no longer the gold."""
    is_copy: bool = False
    """True if it started as a copy of somebody else's work. Copies are left out of agreement."""
    segments: list[Segment]
    removed: SkipValidation[list[History]] = []
    proposal: int | None = None
    """The proposal that the person corrected, as an index into `proposals`."""
    suggestions: tuple[int, ...] = ()
    moves: tuple[tuple[int, int], ...] = ()
    sources: tuple[tuple[int, int | None], ...] = ()
    """Boundaries, each with the index of the proposal that it was accepted from, or null if it was set by hand."""
    undecided: tuple[int, ...] = ()
    """In work in progress, the proposed boundaries that the person has not touched."""
    proposed_labels: tuple[ProposedLabel, ...] = Field(default=(), exclude_if=not_)
    """What was proposed wherever the person accepted, changed or removed a proposed label."""


class Record(_Fields):
    """An essay with all that is known of its topics, as in a line of a JSONL export."""

    version: SkipValidation[int] = VERSION
    id: str = ""
    id_is_file_name: bool = False
    """The id was made from a file's name, so an export replaces it with a pseudonym."""
    title: str | None = None
    language: str = ""
    sentences: tuple[str, ...] = ()
    paragraph_starts: tuple[int, ...] | None = None
    headings: tuple[int, ...] = ()
    """The sentences that are headings."""
    heading_levels: tuple[int, ...] = Field(default=(), exclude_if=not_)
    """The level of each heading. Left out when all are of level 1."""
    excluded: tuple[int, ...] = Field(default=(), exclude_if=not_)
    """The sentences that are not the essay, such as a name or references. Left out when there are none."""
    segments: list[Segment] | None = None
    """The gold, else the latest finished annotation, else the proposal."""
    made_by: Maker | None = None
    text: str = ""
    sentence_spans: tuple[tuple[int, int], ...] = ()
    """Code points into `text`, the end excluded."""
    sentence_times: tuple[tuple[float, float], ...] = Field(default=(), exclude_if=not_)
    """For a transcript, the seconds at which each sentence starts and ends."""
    timed_spans: tuple[tuple[int, int, float, float], ...] = Field(default=(), exclude_if=not_)
    """For a transcript, each subtitle line's start and end in `text`, and then in seconds. `sentence_times` follow
    from these."""
    split_ignores_spaces: bool = False
    """False for an essay from before 0.3.0, whose subset follows from its exact text."""
    metadata: dict[str, Any] = {}
    proposals: list[Proposal] = []
    annotations: list[Annotation] = []
