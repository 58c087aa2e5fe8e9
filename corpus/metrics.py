"""How close a segmentation is to a reference, for one essay and for a corpus.

The reference always comes first. Every figure is a fraction, and takes time linear in the essay's length.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from corpus.bootstrap import Estimate, Floats, bootstrap, ratio
from corpus.errors import InputError
from corpus.segmentation import Segmentation

TOLERANCE = 2
"""How many sentences off a boundary may be and still count for the tolerant scores."""


def window_size(reference: Segmentation) -> int:
    """The k of Pk and WindowDiff: half the mean segment, rounded, at least 2, but shorter than the essay."""
    sentences = reference.sentence_count
    return min(max(2, round(sentences / len(reference.segments) / 2)), max(1, sentences - 1))


def window_errors(reference: Segmentation, hypothesis: Segmentation, k: int | None = None) -> tuple[float, float]:
    """Pk and WindowDiff. Both are 0 for an essay of one sentence."""
    _check_lengths(reference, hypothesis)
    k = k or window_size(reference)
    windows = reference.sentence_count - k
    if windows < 1:
        return 0.0, 0.0
    expected, found = _boundaries_in_windows(reference, k), _boundaries_in_windows(hypothesis, k)
    pk_errors, count_errors = np.count_nonzero((expected > 0) != (found > 0)), np.count_nonzero(expected != found)
    return int(pk_errors) / windows, int(count_errors) / windows


def pk(reference: Segmentation, hypothesis: Segmentation, k: int | None = None) -> float:
    """How often the two disagree on whether sentences k apart lie in one segment (Beeferman et al., 1999)."""
    return window_errors(reference, hypothesis, k)[0]


def window_diff(reference: Segmentation, hypothesis: Segmentation, k: int | None = None) -> float:
    """How often the two disagree on the number of boundaries between sentences k apart (Pevzner and Hearst, 2002)."""
    return window_errors(reference, hypothesis, k)[1]


def _boundaries_in_windows(segmentation: Segmentation, k: int) -> np.ndarray:
    is_boundary = np.zeros(segmentation.sentence_count, dtype=np.int64)
    is_boundary[list(segmentation.boundaries)] = 1
    so_far = is_boundary.cumsum()
    return so_far[k:] - so_far[:-k]


class BoundaryPairs(NamedTuple):
    """Two segmentations' boundaries: pairs at one gap, pairs one sentence apart, and those that only one has."""

    matches: int
    near_misses: int
    misses: int

    @property
    def credit(self) -> float:
        return self.matches + self.near_misses / 2

    @property
    def total(self) -> int:
        return self.matches + self.near_misses + self.misses


def pair_boundaries(first: Segmentation, second: Segmentation) -> BoundaryPairs:
    _check_lengths(first, second)
    shared = set(first.boundaries).intersection(second.boundaries)
    only_first = [boundary for boundary in first.boundaries if boundary not in shared]
    only_second = [boundary for boundary in second.boundaries if boundary not in shared]
    near_misses = count_hits(only_first, only_second, tolerance=1)
    return BoundaryPairs(len(shared), near_misses, len(only_first) + len(only_second) - 2 * near_misses)


def boundary_similarity(first: Segmentation, second: Segmentation) -> float:
    """The share of boundaries agreed on, a near miss counting half (Fournier, 2013). It is 1 when neither has any."""
    pairs = pair_boundaries(first, second)
    return pairs.credit / pairs.total if pairs.total else 1.0


def count_hits(expected: Sequence[int], found: Sequence[int], tolerance: int = 0) -> int:
    """The most pairs of rising boundaries at most `tolerance` apart, with no boundary in two pairs."""
    hits = i = j = 0
    while i < len(expected) and j < len(found):
        if abs(expected[i] - found[j]) <= tolerance:
            hits, i, j = hits + 1, i + 1, j + 1
        elif expected[i] < found[j]:
            i += 1
        else:
            j += 1
    return hits


def _check_lengths(first: Segmentation, second: Segmentation) -> None:
    if first.sentence_count != second.sentence_count:
        raise InputError(
            f"Segmentations of {first.sentence_count} and of {second.sentence_count} sentences cannot be compared."
        )


@dataclass(frozen=True, kw_only=True)
class Scores:
    """Pk, WindowDiff and their k are means over essays. The others pool the boundaries of all essays."""

    pk: float
    window_diff: float
    k: float
    boundary_similarity: float
    precision: float
    recall: float
    f1: float
    tolerant_precision: float
    tolerant_recall: float
    tolerant_f1: float


def score(
    references: Iterable[Segmentation],
    hypotheses: Iterable[Segmentation],
    *,
    tolerance: int = TOLERANCE,
    count_first: bool = False,
) -> Scores:
    """With `count_first`, precision, recall and F count each essay's first sentence as a boundary, as DEFT'06 did."""
    totals = _corpus_counts(references, hypotheses, tolerance, count_first).sum(axis=0)
    return Scores(**{name: float(value) for name, value in figures_of(totals).items()})


def estimate(
    references: Iterable[Segmentation],
    hypotheses: Iterable[Segmentation],
    *,
    tolerance: int = TOLERANCE,
    count_first: bool = False,
    seed: int = 0,
) -> dict[str, Estimate]:
    """Each field of `Scores`, with its interval."""
    return bootstrap(_corpus_counts(references, hypotheses, tolerance, count_first), figures_of, seed)


def paired_difference(
    references: Sequence[Segmentation],
    first: Iterable[Segmentation],
    second: Iterable[Segmentation],
    *,
    tolerance: int = TOLERANCE,
    count_first: bool = False,
    seed: int = 0,
) -> dict[str, Estimate]:
    """The scores of `first` minus those of `second`, both taken on the same resampled essays."""

    def differences(totals: Floats) -> dict[str, Floats]:
        of_first, of_second = map(figures_of, np.split(totals, 2))
        return {name: of_first[name] - of_second[name] for name in of_first}

    counts = [_corpus_counts(references, hypotheses, tolerance, count_first) for hypotheses in (first, second)]
    return bootstrap(np.hstack(counts), differences, seed)


def essay_counts(
    reference: Segmentation, hypothesis: Segmentation, tolerance: int = TOLERANCE, count_first: bool = False
) -> Floats:
    """What one essay adds to a corpus's scores, in the order in which `figures_of` reads it."""
    pairs = pair_boundaries(reference, hypothesis)
    # First sentences pair only with one another, so they cannot excuse a boundary just after them.
    first = int(count_first)
    return np.array(
        [
            1,
            *window_errors(reference, hypothesis),
            window_size(reference),
            pairs.credit,
            pairs.total,
            first + len(reference.boundaries),
            first + len(hypothesis.boundaries),
            first + pairs.matches,
            first + count_hits(reference.boundaries, hypothesis.boundaries, tolerance),
        ],
        dtype=np.float64,
    )


def figures_of(totals: Floats) -> dict[str, Floats]:
    """The fields of `Scores` from summed `essay_counts`."""
    essays, pks, window_diffs, ks, credit, pairs, expected, found, exact, near = totals
    figures = {
        "pk": pks / essays,
        "window_diff": window_diffs / essays,
        "k": ks / essays,
        "boundary_similarity": ratio(credit, pairs, 1),
    }
    # Finding nothing is perfect when there is nothing to find, and worthless otherwise.
    both_empty = expected + found == 0
    for prefix, hits in (("", exact), ("tolerant_", near)):
        figures[f"{prefix}precision"] = ratio(hits, found, both_empty)
        figures[f"{prefix}recall"] = ratio(hits, expected, both_empty)
        figures[f"{prefix}f1"] = ratio(2 * hits, expected + found, 1)
    return figures


def _corpus_counts(
    references: Iterable[Segmentation], hypotheses: Iterable[Segmentation], tolerance: int, count_first: bool
) -> Floats:
    rows = [essay_counts(*pair, tolerance, count_first) for pair in zip(references, hypotheses, strict=True)]
    if not rows:
        raise InputError("There is no essay to score.")
    return np.array(rows)
