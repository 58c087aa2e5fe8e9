"""What a segmenter proposed for an essay."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from segformer.corpus.errors import InputError
from segformer.corpus.values.finite import finite_or_none, json_safe
from segformer.corpus.values.segmentation import Segmentation

IMPORTED = "imported"
"""The `method` of boundaries that came in a file without the name of who made them."""
EXTERNAL = "external"
"""The `method` of a proposal that a file only says a model made. Somebody may have edited the file since."""
PARAGRAPHS = "paragraphs"
"""The `method` that cuts at every paragraph. Its boundaries count as a proposal, not as a person's work."""
FROM_FILE = "from_file"
"""The setting that marks predictions from a file. It counts the versions that an essay got under the method's name."""


@dataclass(frozen=True, kw_only=True)
class Proposal:
    """A segmentation that no person has confirmed, with the method and settings that made it."""

    segmentation: Segmentation
    method: str
    model: str | None = None
    model_hash: str | None = None
    settings: Mapping[str, Any] = field(default_factory=dict, hash=False)
    threshold: float | None = None
    """The effective threshold for this essay."""
    probabilities: tuple[float | None, ...] | None = None
    """One per gap. A boundary keeps the probability from the step that added it. A given barrier has None."""
    steps: tuple[tuple[int, ...], ...] = ()
    """The boundaries that each step of inference added."""
    tentative: tuple[int, ...] = ()
    """The boundaries that are more likely wrong than right."""

    def __post_init__(self) -> None:
        gaps = self.segmentation.sentence_count - 1
        if self.probabilities is not None and len(self.probabilities) != gaps:
            raise InputError(f"A proposal needs a probability for each of {gaps} gaps, not {len(self.probabilities)}.")
        object.__setattr__(self, "settings", json_safe(self.settings))
        object.__setattr__(self, "threshold", finite_or_none(self.threshold))
        if self.probabilities:
            object.__setattr__(self, "probabilities", tuple(map(finite_or_none, self.probabilities)))

    @property
    def is_imported(self) -> bool:
        """Whether it came from a file without a maker. It then counts as a person's work, not a method's."""
        return self.method == IMPORTED

    @property
    def is_segformers(self) -> bool:
        """Whether SegFormer made it, directly or as the choice of the method auto."""
        return self.settings.get("chosen", self.method) == "segformer"

    def at(self, level: int) -> Self:
        """A flat copy at that level, without the finer boundaries or their steps."""
        finer = {start for start, each in self.segmentation.levels.items() if each > level}
        steps = (tuple(start for start in step if start not in finer) for step in self.steps)
        tentative = tuple(start for start in self.tentative if start not in finer)
        flat = self.segmentation.at(level)
        return replace(self, segmentation=flat, steps=tuple(filter(None, steps)), tentative=tentative)

    def probability_of(self, boundary: int) -> float | None:
        return None if self.probabilities is None else self.probabilities[boundary - 1]
