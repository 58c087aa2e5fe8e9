"""Compares two models on the held-out essays, and decides whether to offer the new one. Imports no torch."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from segformer.corpus.measures.bootstrap import Estimate, Floats, bootstrap, paired_bootstrap, ratio
from segformer.corpus.measures.glossary import MEASURES, Measure
from segformer.corpus.measures.metrics import edits_between, essay_counts, figures_of
from segformer.corpus.values.segmentation import Segmentation

ENOUGH = 10
"""With fewer test essays than this, an interval from resampling them is too narrow to be trusted."""

COMPARED = {
    "edits": Measure(
        "Edits per boundary",
        "Boundaries to add or remove, for each true one. With no model it is 1.",
        lower_is_better=True,
        percent=False,
    ),
    "pk": Measure(
        "Pk",
        "How often the model is wrong about whether two nearby sentences share a topic.",
        lower_is_better=True,
    ),
    **{name: MEASURES[name] for name in ("precision", "recall", "f1")},
}

Verdict = Literal["better", "perhaps", "no better", "untested"]
VERDICTS: dict[Verdict, str] = {
    "better": "Clearly better",
    "perhaps": "Seems better",
    "no better": "No better",
    "untested": "Not tested",
}


@dataclass(frozen=True)
class Comparison:
    """The figures have the keys of `COMPARED`, and there are none without test essays."""

    essays: int
    before: dict[str, Estimate]
    after: dict[str, Estimate]
    change: dict[str, Estimate]

    @classmethod
    def of(cls, truth: Sequence[Segmentation], before: Sequence[Segmentation], after: Sequence[Segmentation]) -> Self:
        if not truth:
            return cls(0, {}, {}, {})
        old, new = _counts(truth, before), _counts(truth, after)
        return cls(len(truth), bootstrap(old, _figures), bootstrap(new, _figures), paired_bootstrap(new, old, _figures))

    @property
    def verdict(self) -> Verdict:
        """Decided by Pk, unless the new model clearly needs more edits."""
        if not self.essays:
            return "untested"
        pk, edits = self.change["pk"], self.change["edits"]
        if (pk.value or 0) >= 0 or (edits.low or 0) > 0:
            return "no better"
        return "better" if self.essays >= ENOUGH and pk.excludes_zero else "perhaps"

    @property
    def is_offered(self) -> bool:
        return self.verdict in ("better", "perhaps")

    @property
    def warning(self) -> str | None:
        if self.essays >= ENOUGH:
            return None
        tested = {0: "No essay was", 1: "Only 1 essay was"}.get(self.essays, f"Only {self.essays} essays were")
        return (
            f"{tested} held out for testing, which is too few to be sure. "
            f"A fair test takes {ENOUGH}, and so about {5 * ENOUGH} corrected essays."
        )


def _counts(truth: Sequence[Segmentation], found: Sequence[Segmentation]) -> Floats:
    edits = [(edits_between(a, b), len(a.boundaries)) for a, b in zip(truth, found, strict=True)]
    return np.hstack([edits, essay_counts(truth, found)])


def _figures(totals: Floats) -> dict[str, Floats]:
    figures = {"edits": ratio(totals[0], totals[1]), **figures_of(totals[2:])}
    return {name: figures[name] for name in COMPARED}
