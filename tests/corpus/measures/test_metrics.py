from dataclasses import asdict

import numpy as np
import pytest
import segeval
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

from segformer.corpus.errors import InputError
from segformer.corpus.measures import metrics
from segformer.corpus.measures.baselines import EVERY_PARAGRAPH, NO_BOUNDARY, baselines
from segformer.corpus.measures.bootstrap import Estimate, bootstrap
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.segmentation import Segmentation

of, lengths = Segmentation.of, Segmentation.from_lengths


@st.composite
def pairs(draw):
    sentences = draw(st.integers(3, 40))
    boundaries = st.sets(st.integers(1, sentences - 1))
    return of(sentences, draw(boundaries)), of(sentences, draw(boundaries))


@given(pairs())
@settings(max_examples=300)
def test_metrics_equal_segevals(pair):
    reference, hypothesis = pair
    theirs = hypothesis.lengths, reference.lengths
    assert metrics.window_size(reference) == segeval.compute_window_size(reference.lengths)
    assert metrics.pk(*pair) == pytest.approx(float(segeval.pk(*theirs)))
    assert metrics.window_diff(*pair) == pytest.approx(float(segeval.window_diff(*theirs)))
    if reference.boundaries or hypothesis.boundaries:
        assert metrics.boundary_similarity(*pair) == pytest.approx(float(segeval.boundary_similarity(*theirs)))


def test_known_values():
    # Gaps 000001001000 against 000100010000.
    assert metrics.pk(lengths([6, 3, 4]), lengths([4, 4, 5])) == pytest.approx(0.545, abs=5e-4)
    assert metrics.boundary_similarity(lengths([5, 5]), lengths([6, 4])) == 0.5


def test_cases_that_segeval_gets_wrong():
    assert metrics.boundary_similarity(lengths([5]), lengths([5])) == 1
    references, hypotheses = [of(2), of(2, [1]), of(1)], [of(2, [1]), of(2, [1]), of(1)]
    assert metrics.window_errors(references, hypotheses).tolist() == [[1, 1, 1], [0, 0, 1], [0, 0, 1]]


@given(st.lists(pairs(), min_size=1, max_size=5))
def test_no_window_reaches_into_the_next_essay(corpus):
    alone = [[metrics.pk(*pair), metrics.window_diff(*pair), metrics.window_size(pair[0])] for pair in corpus]
    assert metrics.window_errors(*zip(*corpus, strict=True)).tolist() == alone


def test_segmentations_of_different_essays_are_refused():
    with pytest.raises(InputError, match="of 4 and of 5 sentences"):
        metrics.pk(of(4), of(5))
    with pytest.raises(InputError, match="no essay"):
        metrics.score([], [])


@given(pairs(), st.integers(0, 3))
def test_hits_are_the_largest_matching(pair, tolerance):
    expected, found = (each.boundaries for each in pair)
    close = np.abs(np.subtract.outer(expected, found)) <= tolerance
    assert metrics.count_hits(expected, found, tolerance) == close[linear_sum_assignment(close, maximize=True)].sum()


def test_strict_and_tolerant_scores_worked_out():
    # 10 is exact; 19 and 21 both lie near 20, but only one may claim it; 33 is too far from 30.
    reference, hypothesis = of(40, [10, 20, 30]), of(40, [10, 19, 21, 33])
    scores = metrics.score([reference], [hypothesis])
    assert (scores.precision, scores.recall, scores.f1) == pytest.approx((1 / 4, 1 / 3, 2 / 7))
    assert (scores.tolerant_precision, scores.tolerant_recall, scores.tolerant_f1) == pytest.approx(
        (2 / 4, 2 / 3, 4 / 7)
    )
    deft = metrics.score([reference], [hypothesis], count_first=True)
    assert (deft.tolerant_precision, deft.tolerant_recall) == pytest.approx((3 / 5, 3 / 4))
    assert metrics.score([reference], [hypothesis], tolerance=3).tolerant_recall == 1


def test_pk_is_a_mean_and_f1_is_pooled():
    references, hypotheses = [of(4, [2]), of(40, [10, 20, 30])], [of(4), of(40, [10, 20, 30])]
    scores = metrics.score(references, hypotheses)
    assert (scores.pk, scores.k, scores.f1) == pytest.approx((0.5, 3.5, 6 / 7))


def test_finding_nothing_is_perfect_only_when_there_is_nothing_to_find():
    assert metrics.score([of(9)], [of(9)]).precision == 1
    assert metrics.score([of(9, [3])], [of(9)]).precision == 0


def test_intervals_are_seeded_and_surround_the_scores():
    references = [of(30, [10, 20])] * 12
    hypotheses = [of(30, [5 + shift, 20]) for shift in range(12)]
    estimates = metrics.estimate(references, hypotheses)
    assert estimates == metrics.estimate(references, hypotheses) != metrics.estimate(references, hypotheses, seed=1)
    values = {name: each.value for name, each in estimates.items()}
    assert values == pytest.approx(asdict(metrics.score(references, hypotheses)))
    assert estimates["pk"].low < estimates["pk"].value < estimates["pk"].high
    assert metrics.estimate(references[:1], hypotheses[:1])["pk"].low is None


def test_interval_of_a_mean_has_the_textbook_width():
    values = np.random.default_rng(3).normal(size=400)
    mean = bootstrap([(value, 1) for value in values], lambda totals: {"mean": totals[0] / totals[1]})["mean"]
    assert mean.high - mean.low == pytest.approx(2 * 1.96 * values.std() / 20, rel=0.1)


def test_pairing_reveals_a_small_steady_gain():
    references = [of(60, range(6, 60, 6))] * 8
    worse = [of(60, range(6, 6 * found, 6)) for found in range(1, 9)]
    better = [of(60, range(6, 6 * found + 6, 6)) for found in range(1, 9)]
    assert metrics.estimate(references, better)["recall"].low < metrics.estimate(references, worse)["recall"].high
    gain = metrics.paired_difference(references, better, worse)["recall"]
    assert gain.value == pytest.approx(1 / 9) and gain.excludes_zero
    assert metrics.paired_difference(references, worse, worse)["pk"] == Estimate(0, 0, 0)


def test_estimates_as_text():
    assert Estimate(0.236, 0.2, 0.25).text(1, 100) == "23.6 (20.0 to 25.0)"
    assert (Estimate(-0.001).text(), Estimate(None).text()) == ("0.00", "–")


def test_baselines():
    def essay(**layout):
        return Essay.from_sentences("ABCDEF", id="e", language="en", **layout)

    assert baselines([essay()]) == {NO_BOUNDARY: [of(6)]}
    found = baselines([essay(paragraph_starts=[0, 2, 3, 5], headings=[2]), essay()])
    assert found[EVERY_PARAGRAPH] == [of(6, [2, 5]), of(6)]
