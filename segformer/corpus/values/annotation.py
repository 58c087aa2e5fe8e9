"""One person's segmentation of an essay."""

from dataclasses import dataclass
from typing import Literal

from segformer.corpus.values.segmentation import Segmentation

Role = Literal["annotator", "validator"]
GoldState = Literal["outdated", "replaced"]
CLASSIFIER, DESCRIPTIONS = "classifier", "descriptions"
"""What the record names as a label's proposer, where that is no method or model."""


@dataclass(frozen=True)
class ProposedLabel:
    """A label that was proposed for the unit of that level that starts at sentence `start`."""

    start: int
    level: int
    label: str
    proposed_by: str
    """A model or a method, `classifier` for the project's own, or `descriptions` for the labels' descriptions."""
    probability: float | None = None


@dataclass(frozen=True, kw_only=True)
class Annotation:
    """A validator's finished annotation is the essay's gold. Proposals are named by their index in the record."""

    annotator: str
    segmentation: Segmentation
    role: Role = "annotator"
    finished: bool = True
    finished_at: str | None = None
    """ISO 8601, in UTC."""
    gold_state: GoldState | None = None
    """Set on a finished validation if an annotation behind it has changed since, or if it is no longer the gold."""
    is_copy: bool = False
    """True if it started as a copy of somebody else's work. Copies are left out of agreement."""
    proposal: int | None = None
    """The proposal that this person corrected; None when they saw none."""
    suggestions: tuple[int, ...] = ()
    """Other proposals that were shown to this person."""
    moves: tuple[tuple[int, int], ...] = ()
    """For each moved boundary, where it was proposed and where it stands."""
    sources: tuple[tuple[int, int | None], ...] = ()
    """Boundaries, each with the proposal that it was accepted from, or None when the person put it there."""
    undecided: tuple[int, ...] = ()
    """In unfinished work, the proposed boundaries that stand only because the person has not touched them."""
    proposed_labels: tuple[ProposedLabel, ...] = ()
    """What was proposed wherever the person accepted, changed or removed a proposed label."""
