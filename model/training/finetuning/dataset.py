"""Which essays a fine-tuning learns from and which it is tested on. Imports no torch."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from segformer.corpus.errors import UserError
from segformer.corpus.measures.scored import has_text
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.partition import subset_of_hash
from segformer.corpus.values.segmentation import LEVELS, Segmentation
from segformer.model.checkpoints.archive import essays_learned
from segformer.model.checkpoints.checkpoint import Checkpoint
from segformer.model.methods.registry import default_model
from segformer.model.segmenting.options import Options
from segformer.model.training.finetuning.report import Teaching

FEWEST = 3
"""Essays to learn from."""
MOSTLY = 0.9
"""A few stray essays in another language do not take a project away from the English model."""


class Corrected(NamedTuple):
    essay: Essay
    segmentation: Segmentation


def is_held_out(text_hash: str) -> bool:
    """One essay in five, for good: those of an export's validation and test sets. One in ten would prove too little."""
    return subset_of_hash(text_hash) != "train"


@dataclass(frozen=True, kw_only=True)
class Dataset:
    base: Checkpoint
    learning: Sequence[Corrected]
    testing: Sequence[Corrected]
    left_out: int = 0
    """Essays in other languages than that of an English base."""
    options: Options = field(default_factory=Options)
    """By which the new model is to propose. They say which scales the essays teach, and how it is tested."""
    holds_out: bool = True
    """False if the test essays were given, and not chosen by `is_held_out`."""
    model_labelled: Sequence[Corrected] = ()
    """With a teacher's proposals. They are learned from, but neither choose the threshold nor test."""
    teaching: Teaching | None = None

    @classmethod
    def of(
        cls,
        corrected: Iterable[Corrected],
        model: str | None = None,
        testing: Iterable[Corrected] | None = None,
        options: Options | None = None,
    ) -> Self:
        """Starts from `model`, else from the shipped one for the essays. With `testing`, no others are held out."""
        essays = _distinct(corrected)
        english = [each for each in essays if each.essay.language == "en"]
        usable = english if model is None and len(english) >= MOSTLY * len(essays) else essays
        base = Checkpoint.open(model or default_model("en" if usable is english else ""))
        held_out = [each for each in usable if is_held_out(each.essay.hash)] if testing is None else _distinct(testing)
        reserved, seen = {each.essay.unspaced_hash for each in held_out}, essays_learned(base.folder)
        learning = [each for each in usable if not each.essay.is_among(reserved)]
        if len(learning) < FEWEST:
            raise UserError(
                f"Fine-tuning needs at least {FEWEST} corrected essays to learn from, but has {len(learning)}, "
                f"besides {len(usable) - len(learning)} held out for testing."
            )
        unseen = [each for each in held_out if not each.essay.is_among(seen)]
        return cls(
            base=base,
            learning=learning,
            testing=unseen,
            left_out=len(essays) - len(usable),
            options=options or Options(),
            holds_out=testing is None,
        )

    def at(self, segmentation: Segmentation, level: int) -> Segmentation:
        """What the proposals of that level should be. The finest that is asked for has every boundary."""
        if level == self.options.levels:
            return segmentation.at(LEVELS[-1])
        return segmentation.with_levels_from_paths().at(level)

    @property
    def languages(self) -> tuple[str, ...]:
        return tuple(sorted({each.essay.language for each in (*self.learning, *self.testing)}))


def _distinct(corrected: Iterable[Corrected]) -> list[Corrected]:
    """Each text once, in the order of their hashes, so that the order in which they came changes nothing."""
    return [each for _, each in sorted({each.essay.hash: each for each in corrected if has_text(each.essay)}.items())]
