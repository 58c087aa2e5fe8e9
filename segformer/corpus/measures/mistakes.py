"""Where a segmentation goes wrong: which boundaries it missed, added, or put near a true one."""

from collections.abc import Sequence
from dataclasses import dataclass

from segformer.corpus.measures.metrics import TOLERANCE, essay_counts, figures_of
from segformer.corpus.values.segmentation import Segmentation


@dataclass(frozen=True)
class Mistakes:
    """Each found boundary is exact, near or extra. Each true one is matched by one of the first two, or missed."""

    exact: tuple[int, ...]
    near: tuple[int, ...]
    """At most `TOLERANCE` sentences from a true boundary that no other one matches."""
    extra: tuple[int, ...]
    missed: tuple[int, ...]


@dataclass(frozen=True, kw_only=True)
class EssayScore:
    """One essay's figures, as fractions, and its numbers of boundaries by kind."""

    pk: float
    window_diff: float
    f1: float
    exact: int
    near: int
    extra: int
    missed: int


def mistakes(reference: Segmentation, hypothesis: Segmentation) -> Mistakes:
    true, found = set(reference.boundaries), set(hypothesis.boundaries)
    unmatched = true - found
    near, extra = [], []
    for boundary in sorted(found - true):
        reach = range(boundary - TOLERANCE, boundary + TOLERANCE + 1)
        if partner := next((each for each in reach if each in unmatched), None):
            unmatched.remove(partner)
            near.append(boundary)
        else:
            extra.append(boundary)
    return Mistakes(tuple(sorted(true & found)), tuple(near), tuple(extra), tuple(sorted(unmatched)))


def essay_scores(references: Sequence[Segmentation], hypotheses: Sequence[Segmentation]) -> list[EssayScore]:
    figures = figures_of(essay_counts(references, hypotheses).T)
    return [
        EssayScore(
            **{name: float(figures[name][number]) for name in ("pk", "window_diff", "f1")},  # type: ignore[arg-type]
            **{kind: len(boundaries) for kind, boundaries in vars(mistakes(*pair)).items()},
        )
        for number, pair in enumerate(zip(references, hypotheses, strict=True))
    ]
