"""How close a segmentation is to a reference, for one essay and for a corpus.

The reference always comes first. Every figure is a fraction, and takes time linear in the essay's length.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from segformer.corpus.errors import InputError
from segformer.corpus.measures.bootstrap import Estimate, Floats, bootstrap, paired_bootstrap, ratio
from segformer.corpus.values.segmentation import Segmentation

TOLERANCE = 2
"""How many sentences off a boundary may be and still count for the tolerant scores."""


def window_size(reference: Segmentation) -> int:
    """The k of Pk and WindowDiff: half the mean segment, rounded, at least 2, but shorter than the essay."""
    sentences = reference.sentence_count
    return min(max(2, round(sentences / len(reference.segments) / 2)), max(1, sentences - 1))


def pk(reference: Segmentation, hypothesis: Segmentation) -> float:
    """How often the two disagree on whether sentences k apart lie in one segment (Beeferman et al., 1999)."""
    return float(window_errors([reference], [hypothesis])[0, 0])


def window_diff(reference: Segmentation, hypothesis: Segmentation) -> float:
    """How often the two disagree on the number of boundaries between sentences k apart (Pevzner and Hearst, 2002)."""
    return float(window_errors([reference], [hypothesis])[0, 1])


def window_errors(references: Sequence[Segmentation], hypotheses: Sequence[Segmentation]) -> Floats:
    """The essays are concatenated and scored in one vectorised pass, so that the dashboard can compare thousands."""
    for pair in zip(references, hypotheses, strict=True):
        _check_lengths(*pair)
    sizes = np.array([reference.sentence_count for reference in references])
    ks = np.array([window_size(reference) for reference in references])
    ends = sizes.cumsum()
    firsts = ends - sizes
    window_ends = np.arange(ends[-1]) + ks.repeat(sizes)
    inside = window_ends < ends.repeat(sizes)

    def boundaries_in_windows(segmentations: Sequence[Segmentation]) -> np.ndarray:
        starts = np.array([start for segmentation in segmentations for start in segmentation.starts])
        starts += firsts.repeat([len(segmentation.starts) for segmentation in segmentations])
        so_far = np.bincount(starts, minlength=ends[-1]).cumsum()
        return (so_far.take(window_ends, mode="clip") - so_far) * inside

    expected, found = boundaries_in_windows(references), boundaries_in_windows(hypotheses)
    errors = [np.add.reduceat(wrong, firsts) for wrong in ((expected > 0) != (found > 0), expected != found)]
    return np.vstack([ratio(np.array(errors), sizes - ks, 0), ks]).T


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
    of_first, of_second = set(first.boundaries), set(second.boundaries)
    only_first, only_second = sorted(of_first - of_second), sorted(of_second - of_first)
    near_misses = count_hits(only_first, only_second, tolerance=1)
    return BoundaryPairs(len(of_first & of_second), near_misses, len(only_first) + len(only_second) - 2 * near_misses)


def boundary_similarity(first: Segmentation, second: Segmentation) -> float:
    """The share of boundaries agreed on, a near miss counting half (Fournier, 2013). It is 1 when neither has any."""
    pairs = pair_boundaries(first, second)
    return pairs.credit / pairs.total if pairs.total else 1.0


def edits_between(first: Segmentation, second: Segmentation) -> int:
    """The boundaries to add and to remove, to turn one into the other."""
    return len({*first.boundaries} ^ {*second.boundaries})


def count_hits(expected: Sequence[int], found: Sequence[int], tolerance: int = 0) -> int:
    """The most one-to-one matches between two sorted lists of boundaries, each at most `tolerance` apart."""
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
    totals = essay_counts(references, hypotheses, tolerance, count_first).sum(axis=0)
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
    return bootstrap(essay_counts(references, hypotheses, tolerance, count_first), figures_of, seed)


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
    of_first, of_second = (essay_counts(references, each, tolerance, count_first) for each in (first, second))
    return paired_bootstrap(of_first, of_second, figures_of, seed)


def essay_counts(
    references: Iterable[Segmentation],
    hypotheses: Iterable[Segmentation],
    tolerance: int = TOLERANCE,
    count_first: bool = False,
) -> Floats:
    """A row for each essay, with what it adds to a corpus's scores, in the order in which `figures_of` reads it."""
    references, hypotheses = list(references), list(hypotheses)
    if not references:
        raise InputError("There is no essay to score.")
    # First sentences pair only with one another, so they cannot excuse a boundary just after them.
    first = int(count_first)
    rows = []
    for reference, hypothesis in zip(references, hypotheses, strict=True):
        expected, found = reference.boundaries, hypothesis.boundaries
        pairs = pair_boundaries(reference, hypothesis)
        counts = (len(expected), len(found), pairs.matches, count_hits(expected, found, tolerance))
        rows.append((1, pairs.credit, pairs.total, *(first + count for count in counts)))
    return np.hstack([window_errors(references, hypotheses), rows])


def figures_of(totals: Floats) -> dict[str, Floats]:
    """The fields of `Scores` from summed `essay_counts`."""
    pks, window_diffs, ks, essays, credit, pairs, expected, found, exact, near = totals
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
