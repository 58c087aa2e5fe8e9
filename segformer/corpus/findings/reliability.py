"""Annotators' agreement on each label, and Krippendorff's α.

As in `label_agreement`, the units are the sentences that at least two annotators labelled.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from segformer.corpus.measures.agreement import Opinions
from segformer.corpus.measures.bootstrap import Estimate, Floats, bootstrap, if_reliable, ratio
from segformer.corpus.measures.label_agreement import label_runs

_Ratings = list[tuple[str, ...]]
"""For each sentence of an essay, the labels that its annotators gave it."""
_MOST_LABELS = 200
"""Free-text labels can be too many to resample one by one. The rarer ones then count for α only."""


@dataclass(frozen=True, kw_only=True)
class LabelReliability:
    essays: int
    """Those in which somebody gave the label."""
    same: Estimate
    """If one annotator gave a sentence this label, how often another did too."""
    alpha: Estimate
    """For the choice between this label and any other."""


@dataclass(frozen=True, kw_only=True)
class Reliability:
    essays: int
    sentences: int
    alpha: Estimate
    """Nominal. It has no value if only one label was ever given."""
    labels: Mapping[str, LabelReliability]
    confusion: Mapping[tuple[str, str], int]
    """Sentences, counted once for each pair of annotators. Each pair of labels is there in both orders."""


def reliability(essays: Iterable[Opinions], level: int = 1) -> Reliability | None:
    """None if no sentence was labelled at this level by two annotators."""
    rated = [ratings for essay in essays if (ratings := _ratings(essay, level))]
    if not rated:
        return None
    given = Counter(label for ratings in rated for labels in ratings for label in labels)
    names = [label for label, _ in given.most_common(_MOST_LABELS)]
    counts = np.array([_counts(ratings, names) for ratings in rated])
    rare = sum(count**2 for _, count in given.most_common()[_MOST_LABELS:]) / given.total() ** 2
    estimates = bootstrap(counts, lambda totals: _figures(totals, rare))
    overall = replace(estimates["alpha"], value=_alpha(rated)) if len(given) > 1 else Estimate(None)

    def of_label(column: int) -> LabelReliability:
        having = int(np.count_nonzero(counts[:, 2 + column]))
        same, alpha = (if_reliable(estimates[f"{name} {column}"], having) for name in ("same", "alpha"))
        return LabelReliability(essays=having, same=same, alpha=alpha)

    confusion: Counter[tuple[str, str]] = Counter()
    for labels, sentences in Counter(labels for ratings in rated for labels in ratings).items():
        for one, other in combinations(labels, 2):
            confusion.update(dict.fromkeys([(one, other), (other, one)], sentences))
    return Reliability(
        essays=len(rated),
        sentences=sum(map(len, rated)),
        alpha=if_reliable(overall, len(rated)),
        labels={name: of_label(column) for column, name in enumerate(names)},
        confusion=confusion,
    )


def _ratings(essay: Opinions, level: int) -> _Ratings:
    def by_sentence(runs: Iterable[tuple[int, str | None]]) -> Iterator[str | None]:
        start = 0
        for end, label in runs:
            yield from [label] * (end - start)
            start = end

    if len(essay.by_annotator) < 2:
        return []
    columns = (by_sentence(label_runs(each, level)) for each in essay.by_annotator.values())
    return [labels for row in zip(*columns, strict=True) if len(labels := tuple(filter(None, row))) > 1]


def _alpha(rated: Sequence[_Ratings]) -> float:
    from nltk.metrics.agreement import AnnotationTask  # Importing NLTK takes a second.

    sentences = enumerate(labels for ratings in rated for labels in ratings)
    # α does not depend on who gave which label.
    triples = [(coder, item, label) for item, labels in sentences for coder, label in enumerate(labels)]
    return float(AnnotationTask(triples).alpha())


def _counts(ratings: _Ratings, names: Sequence[str]) -> list[float]:
    """An essay's part of the coincidence matrix: its total and its trace, then each label's margin and diagonal."""
    given: Counter[str] = Counter()
    matched: dict[str, float] = {}
    for labels, sentences in Counter(ratings).items():
        for label, count in Counter(labels).items():
            given[label] += sentences * count
            matched[label] = matched.get(label, 0) + sentences * count * (count - 1) / (len(labels) - 1)
    return [given.total(), sum(matched.values()), *(each.get(name, 0) for each in (given, matched) for name in names)]


def _figures(totals: Floats, rare: float) -> dict[str, Floats]:
    """NLTK gives neither intervals nor an α for each label, so these come from the summed coincidences.

    `rare` is the sum of the squared shares of the labels that have no column.
    """
    total, trace = totals[:2]
    given, matched = np.split(totals[2:], 2)
    unlike = total**2 * (1 - rare) - (given**2).sum(axis=0)
    figures = {"alpha": 1 - ratio((total - 1) * (total - trace), unlike)}
    alphas = 1 - ratio((total - 1) * (given - matched), given * (total - given))
    for column, (same, alpha) in enumerate(zip(ratio(matched, given), alphas, strict=True)):
        figures |= {f"same {column}": same, f"alpha {column}": alpha}
    return figures
