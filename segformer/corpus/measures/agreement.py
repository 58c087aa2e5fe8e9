"""How far annotators agree with one another.

Every figure is a sum over the pairs of annotators who did the same essay. So it equals segeval's when everybody did
every essay, and is still defined when the annotators differ from essay to essay.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple, Self

import numpy as np

from segformer.corpus.measures.bootstrap import Estimate, Floats, bootstrap, ratio
from segformer.corpus.measures.metrics import essay_counts, figures_of, pair_boundaries, window_errors
from segformer.corpus.measures.scored import as_scored
from segformer.corpus.values.record import Record
from segformer.corpus.values.segmentation import Segmentation


@dataclass(frozen=True)
class Opinions:
    """Each annotator's finished segmentation of one essay, as it is scored."""

    essay: str
    by_annotator: Mapping[str, Segmentation]

    @classmethod
    def of(cls, record: Record) -> Self:
        """Leaves out the gold, because its validator saw the others' work, and annotations that began as a copy."""
        own = (each for each in record.opinions if not each.is_copy)
        excluded = record.essay.excluded
        return cls(record.essay.id, {each.annotator: as_scored(each.segmentation, excluded) for each in own})

    def at(self, level: int) -> Self:
        return type(self)(self.essay, {name: each.at(level) for name, each in self.by_annotator.items()})

    @property
    def comparable(self) -> bool:
        return len(self.by_annotator) > 1 and next(iter(self.by_annotator.values())).sentence_count > 1


@dataclass(frozen=True, kw_only=True)
class PairAgreement:
    annotators: tuple[str, str]
    essays: int
    boundary_similarity: float
    pk: float
    window_diff: float


@dataclass(frozen=True, kw_only=True)
class EssayAgreement:
    essay: str
    annotators: int
    boundary_similarity: float
    disputed: int
    """The gaps at which some annotators put a boundary and others did not."""


@dataclass(frozen=True, kw_only=True)
class Agreement:
    """Pk and WindowDiff take each annotator of a pair as the reference in turn; `k` is their mean window."""

    annotators: tuple[str, ...]
    boundary_similarity: Estimate
    fleiss_pi: Estimate
    fleiss_kappa: Estimate
    pk: Estimate
    window_diff: Estimate
    k: float
    pairs: tuple[PairAgreement, ...]
    essays: tuple[EssayAgreement, ...]
    """The essays that were compared, those with most disagreement first."""


class _Comparison(NamedTuple):
    essay: int
    annotators: tuple[str, str]
    first: Segmentation
    second: Segmentation


def agreement(essays: Iterable[Opinions], seed: int = 0) -> Agreement | None:
    """Agreement on boundaries of any level. None if no essay with a gap was finished by two annotators."""
    compared = [opinions for opinions in essays if opinions.comparable]
    if not compared:
        return None
    comparisons = _comparisons(compared)
    counts = _counts(comparisons, _boundary_rates(compared))
    by_essay = _sum_by([each.essay for each in comparisons], counts)
    estimates = bootstrap(by_essay, _figures, seed)
    similarities = _figures(by_essay.T)["boundary_similarity"].tolist()
    ranked = sorted(
        map(_essay_agreement, compared, similarities), key=lambda each: (each.boundary_similarity, -each.disputed)
    )
    return Agreement(
        annotators=tuple(sorted({name for opinions in compared for name in opinions.by_annotator})),
        k=estimates.pop("k").value or 0,
        **estimates,
        pairs=_pair_agreements(comparisons, counts),
        essays=tuple(ranked),
    )


def agreement_by_level(essays: Iterable[Opinions], seed: int = 0) -> dict[int, Agreement]:
    """Agreement on the boundaries down to each level except the finest, which `agreement` covers. Empty if flat."""
    compared = [opinions for opinions in essays if opinions.comparable]
    segments = (one for opinions in compared for each in opinions.by_annotator.values() for one in each.segments)
    coarser = range(1, max((segment.level for segment in segments), default=1))
    return {level: found for level in coarser if (found := agreement((each.at(level) for each in compared), seed))}


def mutual_scores(essays: Iterable[Opinions], seed: int = 0) -> dict[str, Estimate] | None:
    """The fields of `metrics.Scores`, with annotators as one another's reference and equal weight for each essay."""
    comparisons = _comparisons([opinions for opinions in essays if opinions.comparable])
    if not comparisons:
        return None
    firsts, seconds = [each.first for each in comparisons], [each.second for each in comparisons]
    numbers = [each.essay for each in comparisons]
    totals = _sum_by(numbers, essay_counts(firsts, seconds) + essay_counts(seconds, firsts))
    return bootstrap(totals / np.bincount(numbers)[:, np.newaxis], figures_of, seed)


def _comparisons(essays: Sequence[Opinions]) -> list[_Comparison]:
    return [
        _Comparison(number, (first, second), opinions.by_annotator[first], opinions.by_annotator[second])
        for number, opinions in enumerate(essays)
        for first, second in combinations(sorted(opinions.by_annotator), 2)
    ]


def _boundary_rates(essays: Sequence[Opinions]) -> dict[str, float]:
    """The share of gaps at which each annotator puts a boundary."""
    boundaries: Counter[str] = Counter()
    gaps: Counter[str] = Counter()
    for opinions in essays:
        for name, segmentation in opinions.by_annotator.items():
            boundaries[name] += len(segmentation.segments) - 1
            gaps[name] += segmentation.sentence_count - 1
    return {name: boundaries[name] / gaps[name] for name in gaps}


def _counts(comparisons: Sequence[_Comparison], rates: Mapping[str, float]) -> Floats:
    """A row for each comparison, in the order in which `_figures` reads it."""
    rows = []
    for _, (one, other), first, second in comparisons:
        pairs = pair_boundaries(first, second)
        rate = (len(first.segments) + len(second.segments) - 2) / (2 * (first.sentence_count - 1))
        rows.append((1, pairs.credit, pairs.total, rate, rates[one] * rates[other]))
    firsts, seconds = [each.first for each in comparisons], [each.second for each in comparisons]
    return np.hstack([(window_errors(firsts, seconds) + window_errors(seconds, firsts)) / 2, rows])


def _figures(totals: Floats) -> dict[str, Floats]:
    pks, window_diffs, ks, comparisons, credit, pairs, rates, rate_products = totals
    observed = ratio(credit, pairs, 1)
    # Chance agreement: pi assumes one shared boundary rate, and kappa uses each annotator's own rate.
    pi_chance, kappa_chance = (rates / comparisons) ** 2, rate_products / comparisons
    return {
        "boundary_similarity": observed,
        "fleiss_pi": ratio(observed - pi_chance, 1 - pi_chance),
        "fleiss_kappa": ratio(observed - kappa_chance, 1 - kappa_chance),
        "pk": pks / comparisons,
        "window_diff": window_diffs / comparisons,
        "k": ks / comparisons,
    }


def _sum_by(groups: Sequence[int], counts: Floats) -> Floats:
    totals = np.zeros((max(groups) + 1, counts.shape[1]))
    np.add.at(totals, groups, counts)
    return totals


def _pair_agreements(comparisons: Sequence[_Comparison], counts: Floats) -> tuple[PairAgreement, ...]:
    rows_of: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
    for row, comparison in enumerate(comparisons):
        rows_of[comparison.annotators].append(row)
    pairs = []
    for annotators, rows in sorted(rows_of.items()):
        figures = _figures(counts[rows].sum(axis=0))
        shown = {name: float(figures[name]) for name in ("boundary_similarity", "pk", "window_diff")}
        pairs.append(PairAgreement(annotators=annotators, essays=len(rows), **shown))
    return tuple(pairs)


def _essay_agreement(opinions: Opinions, similarity: float) -> EssayAgreement:
    starts = [set(segmentation.starts) for segmentation in opinions.by_annotator.values()]
    disputed = len(set.union(*starts) - set.intersection(*starts))
    return EssayAgreement(
        essay=opinions.essay, annotators=len(starts), boundary_similarity=similarity, disputed=disputed
    )
