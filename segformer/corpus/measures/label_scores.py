"""How often proposed labels are the true ones, counted over the true segments that have a label."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Self

from segformer.corpus.measures.bootstrap import Estimate, Floats, bootstrap, paired_bootstrap, ratio
from segformer.corpus.values.segmentation import Segmentation

NO_LABEL = "(none)"
"""How a table names the lack of a proposed label."""


@dataclass(frozen=True, kw_only=True)
class LabelScore:
    label: str
    segments: int
    """How many true segments have this label."""
    precision: float | None
    recall: float | None
    f1: float


@dataclass(frozen=True, kw_only=True)
class Confusion:
    true: str
    proposed: str | None
    segments: int


@dataclass(frozen=True, kw_only=True)
class LabelScores:
    accuracy: Estimate
    confusions: tuple[Confusion, ...]
    """The cells of the confusion matrix that are not 0, its diagonal included."""

    @classmethod
    def of(cls, truths: Sequence[Segmentation], found: Sequence[Segmentation]) -> Self | None:
        """None unless both sides have labels. A true segment gets the label that most of its sentences have."""
        by_essay = _pairs_by_essay(truths, found)
        pairs = Counter(pair for each in by_essay for pair in each)
        if not any(proposed for _, proposed in pairs):
            return None
        cells = (Confusion(true=true, proposed=proposed, segments=n) for (true, proposed), n in pairs.most_common())
        return cls(accuracy=bootstrap(_counts(by_essay), _accuracy)["accuracy"], confusions=tuple(cells))

    @property
    def segments(self) -> int:
        return sum(each.segments for each in self.confusions)

    @property
    def by_label(self) -> list[LabelScore]:
        """The most common true label first."""
        true, proposed, right = Counter[str](), Counter[str](), Counter[str]()
        for each in self.confusions:
            true[each.true] += each.segments
            right[each.true] += each.segments * (each.true == each.proposed)
            if each.proposed:
                proposed[each.proposed] += each.segments
        return [
            LabelScore(
                label=label,
                segments=true[label],
                precision=right[label] / proposed[label] if proposed[label] else None,
                recall=right[label] / true[label] if true[label] else None,
                f1=2 * right[label] / (true[label] + proposed[label]),
            )
            for label in sorted({*true, *proposed}, key=lambda label: (-true[label], label))
        ]

    @property
    def most_common(self) -> float:
        """The accuracy of giving every segment the most common label."""
        return self.by_label[0].segments / self.segments

    @property
    def matrix(self) -> tuple[list[str], list[list[int]]]:
        """The proposed labels, and for each label of `by_label` a row that counts its segments by those."""
        rows = [each.label for each in self.by_label]
        cells = Counter({(each.true, each.proposed): each.segments for each in self.confusions})
        columns = [*rows, *[None] * any(each.proposed is None for each in self.confusions)]
        return [each or NO_LABEL for each in columns], [[cells[row, column] for column in columns] for row in rows]

    @property
    def summary(self) -> str:
        return (
            f"{self.accuracy.text(1, 100)} percent of {self.segments:,} labels are right. "
            f"The most common label alone would get {100 * self.most_common:.1f}."
        )

    def as_json(self) -> dict[str, Any]:
        return {
            "accuracy": self.accuracy.value,
            "interval": [self.accuracy.low, self.accuracy.high],
            "segments": self.segments,
            "most_common": self.most_common,
            "by_label": list(map(asdict, self.by_label)),
            "confusions": list(map(asdict, self.confusions)),
        }


def accuracy_change(
    truths: Sequence[Segmentation], before: Sequence[Segmentation], after: Sequence[Segmentation]
) -> Estimate:
    """The accuracy of `after` minus that of `before`. Some true segment must have a label."""
    new, old = (_counts(_pairs_by_essay(truths, side)) for side in (after, before))
    return paired_bootstrap(new, old, _accuracy)["accuracy"]


_Pairs = list[tuple[str, str | None]]


def _pairs_by_essay(truths: Sequence[Segmentation], found: Sequence[Segmentation]) -> list[_Pairs]:
    return [pairs for both in zip(truths, found, strict=True) if (pairs := list(_pairs(*both)))]


def _pairs(truth: Segmentation, found: Segmentation) -> Iterator[tuple[str, str | None]]:
    """The true and the proposed label of each unit, at every level."""
    labels: dict[tuple[int, int], str | None] = {}
    for unit in found.units():
        labels |= {(sentence, unit.level): unit.label for sentence in unit.sentences}
    for unit in truth.units():
        if unit.label:
            given = Counter(labels.get((sentence, unit.level)) for sentence in unit.sentences)
            yield unit.label, given.most_common(1)[0][0]


def _counts(by_essay: Sequence[_Pairs]) -> list[tuple[int, int]]:
    return [(sum(true == proposed for true, proposed in pairs), len(pairs)) for pairs in by_essay]


def _accuracy(totals: Floats) -> dict[str, Floats]:
    return {"accuracy": ratio(totals[0], totals[1])}
