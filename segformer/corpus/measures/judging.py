"""Scores methods from experts' ratings of their boundaries, and measures how far the experts agree."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Literal, get_args

import numpy as np

from segformer.corpus.measures.agreement import Opinions, agreement
from segformer.corpus.measures.bootstrap import Estimate, Floats, bootstrap, paired_bootstrap, ratio
from segformer.corpus.measures.metrics import TOLERANCE
from segformer.corpus.values.segmentation import Segmentation

Rating = Literal["right", "near", "wrong"]
Verdict = Literal[Rating, "missed"]
Verdicts = Mapping[int, Verdict]
"""One judge's rating of every boundary that any method proposed, and the boundaries that they all missed."""


@dataclass(frozen=True)
class JudgedEssay:
    essay: str
    by_method: Mapping[str, Segmentation]
    by_judge: Mapping[str, Verdicts]


def topic_changes(verdicts: Verdicts) -> dict[int, int]:
    """Maps each boundary that is not rated wrong to the position of the topic change that it represents.

    "Right" and "missed" each mark a change. "Near" maps to the closest change within the tolerance, or to itself if
    there is none. So a change that two methods placed differently counts once.
    """
    changes = {boundary: boundary for boundary, verdict in verdicts.items() if verdict in ("right", "missed")}
    for boundary in sorted(boundary for boundary, verdict in verdicts.items() if verdict == "near"):
        closest_first = (boundary + shift for shift in sorted(range(-TOLERANCE, TOLERANCE + 1), key=abs))
        changes[boundary] = next((other for other in closest_first if changes.get(other) == other), boundary)
    return changes


def validated_scores(essays: Sequence[JudgedEssay], method: str) -> dict[str, Estimate]:
    return bootstrap([_counts(essay, method) for essay in essays], _figures)


def validated_difference(essays: Sequence[JudgedEssay], first: str, second: str) -> dict[str, Estimate]:
    """The scores of the method `first` minus those of `second`."""
    return paired_bootstrap(
        [_counts(essay, first) for essay in essays], [_counts(essay, second) for essay in essays], _figures
    )


def _counts(essay: JudgedEssay, method: str) -> Floats:
    """Averages over the judges, so that every essay has the same weight."""
    proposed = essay.by_method[method].boundaries
    rows = []
    for verdicts in essay.by_judge.values():
        changes = topic_changes(verdicts)
        right = sum(verdicts[boundary] == "right" for boundary in proposed)
        found = [changes[boundary] for boundary in proposed if boundary in changes]
        rows.append((len(proposed), len(set(changes.values())), right, len(found), len(set(found))))
    return np.mean(rows, axis=0)


def _figures(totals: Floats) -> dict[str, Floats]:
    proposed, changes, right, right_or_near, changes_found = totals
    both_empty = proposed + changes == 0
    figures = {}
    for prefix, good, found in (("validated", right, right), ("near", right_or_near, changes_found)):
        precision, recall = ratio(good, proposed, both_empty), ratio(found, changes, both_empty)
        figures[f"{prefix}_precision"], figures[f"{prefix}_recall"] = precision, recall
        figures[f"{prefix}_f1"] = ratio(2 * precision * recall, precision + recall, 0)
    return figures


def judges_agreement(essays: Sequence[JudgedEssay]) -> dict[str, Estimate] | None:
    """Agreement on ratings, and on the boundaries judged right or missed. None until two judges share an essay."""
    shared = [essay for essay in essays if len(essay.by_judge) > 1]
    on_boundaries = agreement(map(_judges_boundaries, shared))
    if on_boundaries is None:
        return None
    on_ratings = bootstrap([_rating_counts(essay) for essay in shared], _rating_figures)
    return {**on_ratings, "boundary_similarity": on_boundaries.boundary_similarity}


def _judges_boundaries(essay: JudgedEssay) -> Opinions:
    sentences = next(iter(essay.by_method.values())).sentence_count
    by_judge = {
        judge: Segmentation.of(sentences, topic_changes(verdicts).values())
        for judge, verdicts in essay.by_judge.items()
    }
    return Opinions(essay.essay, by_judge)


def _rating_counts(essay: JudgedEssay) -> list[int]:
    """Over all pairs of judges: the boundaries rated alike, then how often each rating was given."""
    proposed = {boundary for segmentation in essay.by_method.values() for boundary in segmentation.boundaries}
    pairs = [(one[at], other[at]) for one, other in combinations(essay.by_judge.values(), 2) for at in proposed]
    given = Counter(rating for pair in pairs for rating in pair)
    return [sum(one == other for one, other in pairs), *(given[rating] for rating in get_args(Rating))]


def _rating_figures(totals: Floats) -> dict[str, Floats]:
    alike, given = totals[0], totals[1:]
    observed = ratio(2 * alike, given.sum(axis=0))
    chance = (ratio(given, given.sum(axis=0)) ** 2).sum(axis=0)
    return {"same_rating": observed, "rating_kappa": ratio(observed - chance, 1 - chance)}
