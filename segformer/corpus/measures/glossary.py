"""The title and explanation of each measure, shared by pages, commands and reports."""

from dataclasses import dataclass

from segformer.corpus.measures.bootstrap import FEWEST_ESSAYS, Estimate
from segformer.corpus.measures.metrics import TOLERANCE

INTERVALS = (
    "A range is a 95% interval: where the figure could well lie on other essays of the same kind. "
    "It narrows as more essays are done."
)


def caution(essays: int) -> str:
    return (
        "With fewer than ten essays, take the figures and their ranges as hints only." if essays < FEWEST_ESSAYS else ""
    )


ALL_LEVELS = "All levels"


def down_to(level: int) -> str:
    """Names the figures for the boundaries of that level and the coarser ones."""
    return "Level 1" if level == 1 else f"Levels 1 to {level}"


@dataclass(frozen=True)
class Measure:
    title: str
    meaning: str
    lower_is_better: bool = False
    percent: bool = True

    def number(self, value: float | None) -> str:
        if value is None:
            return "–"
        return f"{value:z.1%}" if self.percent else f"{value:z.2f}"

    def interval(self, estimate: Estimate) -> str:
        if estimate.low == estimate.high:
            return ""
        return f"{self.number(estimate.low).removesuffix('%')} to {self.number(estimate.high).removesuffix('%')}"


MEASURES = {
    "boundary_similarity": Measure(
        "Boundary similarity",
        "The share of boundaries that two segmentations have in common. One sentence apart counts as half.",
    ),
    "fleiss_pi": Measure(
        "Fleiss’ π", "Boundary similarity less what luck would give: 1 is full agreement, 0 is luck.", percent=False
    ),
    "fleiss_kappa": Measure(
        "Fleiss’ κ", "Like π, but allows for some people cutting more often than others.", percent=False
    ),
    "pk": Measure(
        "Pk", "How often two segmentations differ on whether sentences k apart share a topic.", lower_is_better=True
    ),
    "window_diff": Measure(
        "WindowDiff", "Like Pk, but stricter: the number of boundaries between must match.", lower_is_better=True
    ),
    "precision": Measure("Precision", "The share of the boundaries found that are exactly right."),
    "recall": Measure("Recall", "The share of the true boundaries that were found exactly."),
    "f1": Measure("F", "Precision and recall in one figure, which is high only when both are."),
    "tolerant_precision": Measure("Tolerant precision", f"Precision when a boundary may be {TOLERANCE} sentences off."),
    "tolerant_recall": Measure("Tolerant recall", f"Recall when a boundary may be {TOLERANCE} sentences off."),
    "tolerant_f1": Measure("Tolerant F", "Tolerant precision and recall in one figure."),
    "validated_precision": Measure("Validated precision", "The share of a method’s boundaries rated right."),
    "validated_recall": Measure(
        "Validated recall", "Of all the changes of topic that the judges saw, the share that the method got right."
    ),
    "validated_f1": Measure("Validated F", "Validated precision and recall in one figure."),
    "near_precision": Measure("Precision with near", "The share of a method’s boundaries rated right or near."),
    "near_recall": Measure("Recall with near", "The share of the changes of topic that the method got right or near."),
    "near_f1": Measure("F with near", "Precision and recall with near in one figure."),
    "same_rating": Measure("Same rating", "How often two judges gave a boundary the same rating."),
    "rating_kappa": Measure(
        "Fleiss’ κ of ratings", "The same, less what luck would give: 1 is full agreement, 0 is luck.", percent=False
    ),
    "same_label": Measure("Same label", "Of the sentences that two people both labelled, the share with one label."),
    "label_alpha": Measure(
        "Krippendorff’s α",
        "Agreement on sentences’ labels, less what luck would give: 1 is full, 0 is luck.",
        percent=False,
    ),
    "label_kappa": Measure(
        "Fleiss’ κ of labels", "The same, less what luck would give: 1 is full agreement, 0 is luck.", percent=False
    ),
}

AGREEMENT_MEASURES = ("boundary_similarity", "fleiss_pi", "fleiss_kappa", "pk", "window_diff")
LABEL_MEASURES = ("same_label", "label_kappa")
