"""Selects the reference segmentations for training and evaluation."""

from collections.abc import Callable, Iterable

from segformer.corpus.counting import counted
from segformer.corpus.errors import InputError, naming
from segformer.corpus.measures.scored import has_text
from segformer.corpus.values.classes import by_class
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.record import Record
from segformer.corpus.values.segmentation import Segmentation


def outdated_gold_note(essays: int) -> str:
    return f"The gold of {counted(essays, 'essay')} is outdated, and left out until a validator confirms it."


def true_boundaries(
    read: Iterable[Record], name: str, warn: Callable[[str], None], *, classes: bool = False
) -> list[tuple[Essay, Segmentation]]:
    """Each essay that has true boundaries, with those. With `classes`, only those where the label changes."""
    records = list(read)
    known = [(record.essay, truth) for record in records if (truth := record.truth)]
    if outdated := sum(bool(record.outdated_gold) for record in records):
        warn(f"{name}: {outdated_gold_note(outdated)}")
    if not known and any(record.with_main_listed().proposals for record in records):
        raise InputError(f"The boundaries in {name} are a model's, so they cannot be the truth: give a person's.")
    if not known:
        raise InputError(f"{name} holds no essay with boundaries that a person has finished.")
    if left_out := len(records) - len(known):
        warn(f"{left_out} of {len(records)} essays in {name} have no boundaries, or a model's, and are left out.")
    if not (known := [(essay, truth) for essay, truth in known if has_text(essay)]):
        raise InputError(f"Every sentence in {name} is excluded.")
    with naming(name):
        return [(essay, by_class(segmentation)) for essay, segmentation in known] if classes else known
