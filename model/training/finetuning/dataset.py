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
"""The minimum number of training essays."""
MOSTLY = 0.9
"""If at least this share of a project's essays is English, it uses the English model."""


class Corrected(NamedTuple):
    essay: Essay
    segmentation: Segmentation


def is_held_out(text_hash: str) -> bool:
    """True for a fixed fifth of essays: an export's validation and test sets. A tenth would be too few to test on."""
    return subset_of_hash(text_hash) != "train"


@dataclass(frozen=True, kw_only=True)
class Dataset:
    base: Checkpoint
    learning: Sequence[Corrected]
    testing: Sequence[Corrected]
    left_out: int = 0
    """Essays in other languages than that of an English base."""
    options: Options = field(default_factory=Options)
    """The options that the new model will propose with. They decide which scales are trained, and how it is tested."""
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
        """The target for proposals of that level. The finest requested level includes every boundary."""
        if level == self.options.levels:
            return segmentation.at(LEVELS[-1])
        return segmentation.with_levels_from_paths().at(level)

    @property
    def languages(self) -> tuple[str, ...]:
        return tuple(sorted({each.essay.language for each in (*self.learning, *self.testing)}))


def _distinct(corrected: Iterable[Corrected]) -> list[Corrected]:
    """Removes duplicate texts and sorts by hash, so that the input order does not matter."""
    return [each for _, each in sorted({each.essay.hash: each for each in corrected if has_text(each.essay)}.items())]
