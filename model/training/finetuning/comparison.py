"""Compares two models on the held-out essays, and decides whether to offer the new one. Imports no torch."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from segformer.corpus.measures.bootstrap import Estimate, Floats, bootstrap, paired_bootstrap, ratio
from segformer.corpus.measures.glossary import MEASURES, Measure
from segformer.corpus.measures.label_scores import LabelScores, accuracy_change
from segformer.corpus.measures.metrics import edits_between, essay_counts, figures_of
from segformer.corpus.values.segmentation import Segmentation

ENOUGH = 10
"""With fewer test essays than this, an interval from resampling them is too narrow to be trusted."""
SAME_PK = 0.02
"""A model whose Pk is higher by no more than this, and not clearly higher, cuts no worse."""
SAME_EDITS = 0.1
"""A model that needs more edits than this for each true boundary, beyond those of the old one, makes more work."""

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

LABELS_RIGHT = Measure("Labels right", "The share of the true segments that get their true label.")

Verdict = Literal["better", "perhaps", "no better", "untested"]
VERDICTS: dict[Verdict, str] = {
    "better": "Clearly better",
    "perhaps": "Seems better",
    "no better": "No better",
    "untested": "Not tested",
}


@dataclass(frozen=True)
class LabelComparison:
    before: Estimate
    """The accuracy. It is 0 for a model that gives no labels."""
    after: LabelScores
    change: Estimate

    @classmethod
    def of(
        cls, truth: Sequence[Segmentation], before: Sequence[Segmentation], after: Sequence[Segmentation]
    ) -> Self | None:
        """None if the essays or the new model have no labels."""
        old, new = LabelScores.of(truth, before), LabelScores.of(truth, after)
        return cls(old.accuracy if old else Estimate(0), new, accuracy_change(truth, before, after)) if new else None

    @property
    def is_better(self) -> bool:
        """It must also beat the most common label, since any labels beat none."""
        return (self.change.value or 0) > 0 and (self.after.accuracy.value or 0) > self.after.most_common

    @property
    def is_clearly_better(self) -> bool:
        return self.change.excludes_zero and self.is_better and (self.after.accuracy.low or 0) > self.after.most_common


@dataclass(frozen=True)
class Comparison:
    """The figures have the keys of `COMPARED`, and there are none without test essays."""

    essays: int
    before: dict[str, Estimate]
    after: dict[str, Estimate]
    change: dict[str, Estimate]
    labels: LabelComparison | None = None

    @classmethod
    def of(cls, truth: Sequence[Segmentation], before: Sequence[Segmentation], after: Sequence[Segmentation]) -> Self:
        if not truth:
            return cls(0, {}, {}, {})
        old, new = _counts(truth, before), _counts(truth, after)
        return cls(len(truth), bootstrap(old, _figures), bootstrap(new, _figures), paired_bootstrap(new, old, _figures))

    @property
    def rows(self) -> list[tuple[Measure, Estimate, Estimate, Estimate]]:
        """Each measure with its figure before, its figure after, and the change."""
        rows = [(measure, self.before[name], self.after[name], self.change[name]) for name, measure in COMPARED.items()]
        if self.labels:
            rows.append((LABELS_RIGHT, self.labels.before, self.labels.after.accuracy, self.labels.change))
        return rows

    @property
    def cuts_better(self) -> bool:
        return (self.change["pk"].value or 0) < 0

    @property
    def verdict(self) -> Verdict:
        """A model must cut better, or label better and cut no worse. More edits or clearly worse labels rule it out."""
        if not self.essays:
            return "untested"
        pk, edits, labels = self.change["pk"], self.change["edits"], self.labels
        makes_more_work = (edits.low or 0) > 0 or (edits.value or 0) > SAME_EDITS
        if makes_more_work or (labels and (labels.change.high or 0) < 0):
            return "no better"
        cuts_no_worse = (pk.value or 0) <= SAME_PK and (pk.low or 0) <= 0
        if not (self.cuts_better or (cuts_no_worse and labels and labels.is_better)):
            return "no better"
        is_clear = (self.cuts_better and pk.excludes_zero) or (labels and labels.is_clearly_better)
        return "better" if self.essays >= ENOUGH and is_clear else "perhaps"

    @property
    def gain(self) -> str:
        """What an offered model does better, to follow "it"."""
        if not (self.labels and self.labels.is_better):
            return "makes fewer mistakes"
        cuts_clearly = self.cuts_better and self.change["pk"].excludes_zero
        return "cuts and labels better" if cuts_clearly else "cuts no worse and labels better"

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
