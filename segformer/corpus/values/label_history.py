"""Who proposed each label of an annotation, and what the person did with it."""

from typing import Literal

from typing_extensions import TypedDict  # Pydantic refuses typing.TypedDict on Python 3.11.

from segformer.corpus.values.annotation import Annotation, ProposedLabel
from segformer.corpus.values.proposal import IMPORTED
from segformer.corpus.values.record import Record

LabelAction = Literal["accepted", "changed", "removed", "added"]
_Unit = tuple[int, int]
"""Its first sentence and its level."""


class LabelHistory(TypedDict):
    level: int
    action: LabelAction
    """`added` where no label was proposed."""
    by: str
    proposed: str | None
    proposed_by: str | None
    probability: float | None


def label_history_of(record: Record, annotation: Annotation) -> dict[_Unit, LabelHistory]:
    """For each unit that has a label or lost its proposed one.

    A label that a validator took from an annotator has that annotator's history.
    """
    labels = {unit: guess.label for unit, guess in annotation.segmentation.guesses.items()}
    corrected = None if annotation.proposal is None else record.proposals[annotation.proposal]
    imported = corrected.segmentation.guesses if corrected and corrected.is_imported and annotation.finished else {}
    proposed = {unit: ProposedLabel(*unit, imported[unit].label, IMPORTED) for unit in labels.keys() & imported.keys()}
    proposed |= {(each.start, each.level): each for each in annotation.proposed_labels}
    taken: dict[_Unit, LabelHistory] = {}
    for opinion in record.opinions if annotation.role == "validator" and labels else ():
        theirs, history = opinion.segmentation.guesses, label_history_of(record, opinion)
        taken = {unit: history[unit] for unit, each in theirs.items() if each.label == labels.get(unit)} | taken

    def entry(unit: _Unit) -> LabelHistory:
        label, offer = labels.get(unit), proposed.get(unit)
        action: LabelAction = "added"
        if offer:
            action = "accepted" if label == offer.label else "changed" if label else "removed"
        return {
            "level": unit[1],
            "action": action,
            "by": annotation.annotator,
            "proposed": offer.label if offer else None,
            "proposed_by": offer.proposed_by if offer else None,
            "probability": offer.probability if offer else None,
        }

    return {unit: taken.get(unit) or entry(unit) for unit in sorted({*labels, *proposed})}
