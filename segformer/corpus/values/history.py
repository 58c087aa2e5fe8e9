"""Where each boundary came from, and what a person did with a proposal."""

from dataclasses import dataclass
from typing import Literal

from typing_extensions import TypedDict  # Pydantic refuses typing.TypedDict on Python 3.11.

from segformer.corpus.values.annotation import Annotation
from segformer.corpus.values.proposal import Proposal
from segformer.corpus.values.record import Record

Action = Literal["proposed", "accepted", "moved", "added", "removed"]
Outcome = Literal["in progress", "accepted unchanged", "corrected", "confirmed as one topic", "from scratch"]


@dataclass(frozen=True, kw_only=True)
class BoundaryHistory:
    """A boundary that stands at `start`, or that stood there until it was removed."""

    start: int
    action: Action
    """`proposed` when no person has judged it."""
    by: str | None = None
    proposal: Proposal | None = None
    """None for a boundary that a person added."""
    proposed_at: int | None = None

    @property
    def probability(self) -> float | None:
        """The probability at the gap where it was proposed."""
        if self.proposal is None or self.proposed_at is None:
            return None
        return self.proposal.probability_of(self.proposed_at)

    @property
    def proposed_by(self) -> str | None:
        return None if self.proposal is None else self.proposal.model or self.proposal.method


def history_of(record: Record, annotation: Annotation) -> tuple[BoundaryHistory, ...]:
    """Every boundary of the annotation and every proposed one that it lacks, in the order of the text.

    A boundary taken over from a later suggestion counts as accepted. One that was only suggested is not "removed".
    One that a validator took from an annotator has that annotator's history. Where the annotation names no source for
    a boundary, it is credited to a proposal that was shown and has it.
    """
    by = annotation.annotator
    corrected = None if annotation.proposal is None else record.proposals[annotation.proposal]
    # A suggestion repeats the boundaries that it was given as barriers, without a probability.
    proposers = {
        start: suggestion
        for suggestion in (record.proposals[index] for index in annotation.suggestions)
        for start in suggestion.segmentation.boundaries
        if suggestion.probabilities is None or suggestion.probability_of(start) is not None
    }
    proposed = corrected.segmentation.boundaries if corrected else ()
    if corrected:
        proposers |= dict.fromkeys(proposed, corrected)
    standing = set(annotation.segmentation.boundaries)
    vacated = proposers.keys() - standing
    origins = {to: origin for origin, to in annotation.moves if to in standing and origin in vacated}

    sources = proposers | {at: None if index is None else record.proposals[index] for at, index in annotation.sources}

    def entry(start: int, action: Action, proposal: Proposal | None = None, at: int | None = None) -> BoundaryHistory:
        person = None if action == "proposed" else by
        return BoundaryHistory(start=start, action=action, by=person, proposal=proposal, proposed_at=at)

    entries = [entry(start, "removed", corrected, start) for start in set(proposed) - standing - set(origins.values())]
    opinions = record.opinions if annotation.role == "validator" else ()
    taken = {each.start: each for one in opinions for each in history_of(record, one) if each.action != "removed"}
    for start in standing:
        if start in origins:
            entries.append(entry(start, "moved", proposers[origins[start]], origins[start]))
        elif source := sources.get(start):
            entries.append(entry(start, "proposed" if start in annotation.undecided else "accepted", source, start))
        else:
            entries.append(taken.get(start) or entry(start, "added"))
    return tuple(sorted(entries, key=lambda each: each.start))


def outcome_of(record: Record, annotation: Annotation) -> Outcome:
    """What the person did with the boundaries. Finishing with no boundary always counts as confirming one topic."""
    boundaries = annotation.segmentation.boundaries
    if not annotation.finished:
        return "in progress"
    if not boundaries:
        return "confirmed as one topic"
    if annotation.proposal is None:
        return "from scratch"
    unchanged = annotation.segmentation.levels == record.proposals[annotation.proposal].segmentation.levels
    return "accepted unchanged" if unchanged else "corrected"


def main_annotation(record: Record) -> Annotation | None:
    """The annotation that the record's main segmentation is, if a person made it."""
    finished_last = sorted(record.annotations, key=lambda each: each.finished)
    same = (each for each in reversed(finished_last) if each.segmentation == record.segmentation)
    return next((each for each in same if record.with_annotation_as_main(each).maker == record.maker), None)


def main_proposal(record: Record) -> Proposal | None:
    """The proposal that the record's main segmentation is, if no person made it."""
    same = (each for each in reversed(record.proposals) if each.segmentation == record.segmentation)
    return next((each for each in same if record.with_proposal_as_main(each).maker == record.maker), None)


def main_history(record: Record) -> tuple[BoundaryHistory, ...]:
    """The history of the record's main segmentation."""
    if annotation := main_annotation(record):
        return history_of(record, annotation)
    proposal = main_proposal(record)
    return tuple(
        BoundaryHistory(start=start, action="proposed", proposal=proposal, proposed_at=start)
        for start in (proposal.segmentation.boundaries if proposal else ())
    )


class History(TypedDict):
    """Where a boundary came from, as every export writes it."""

    action: Action
    by: str | None
    proposed_by: str | None
    model_hash: str | None
    proposed_at: int | None
    probability: float | None


def history_as_json(entry: BoundaryHistory) -> History:
    return {
        "action": entry.action,
        "by": entry.by,
        "proposed_by": entry.proposed_by,
        "model_hash": entry.proposal.model_hash if entry.proposal else None,
        "proposed_at": entry.proposed_at,
        "probability": entry.probability,
    }
