"""The choices that a user makes when segmenting. Imports nothing heavy, so that the command's help can use it."""

from dataclasses import dataclass
from typing import Literal, get_args

from segformer.corpus.errors import UserError
from segformer.corpus.values.segmentation import LEVELS

Granularity = Literal["auto", "fine", "medium", "coarse"]
Decoding = Literal["peak", "paper"]


@dataclass(frozen=True, kw_only=True)
class Options:
    """`segments` overrides `threshold`, which overrides `sensitivity` and the threshold of `granularity`."""

    granularity: Granularity = "auto"
    sensitivity: float = 0.0
    """From -1 (fewer boundaries than the granularity gives) to 1 (more)."""
    threshold: float | None = None
    segments: int | None = None
    paragraphs: bool = True
    decoding: Decoding = "peak"
    levels: int = 1
    """More than one gives an outline, from the scale coarse down. With the granularity fine, it ends at fine."""

    def __post_init__(self) -> None:
        for value, choices in ((self.granularity, get_args(Granularity)), (self.decoding, get_args(Decoding))):
            if value not in choices:
                raise UserError(f"{value!r} is not one of {', '.join(choices)}.")
        if not -1 <= self.sensitivity <= 1:
            raise UserError(f"The sensitivity must lie between -1 and 1, but is {self.sensitivity}.")
        if self.threshold is not None and not 0 <= self.threshold <= 1:
            raise UserError(f"The threshold must lie between 0 and 1, but is {self.threshold}.")
        if self.segments is not None and self.segments < 1:
            raise UserError(f"The number of segments must be at least 1, but is {self.segments}.")
        if self.levels not in LEVELS:
            raise UserError(f"The number of levels must be 1, 2 or 3, but is {self.levels}.")
