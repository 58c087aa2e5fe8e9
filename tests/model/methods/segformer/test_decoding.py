import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from segformer.model.methods.segformer import decoding
from segformer.model.methods.segformer.aggregation import Aggregation
from segformer.model.network.prior import RANGES, Priors
from segformer.model.network.segformer import Context
from tests.model.conftest import small_network

NETWORK = small_network()
RULES = {"peak": decoding.peaks, "paper": decoding.every_gap}


def aggregation(count, barriers=(), network=NETWORK):
    states = 3 * torch.randn(count, 16, generator=torch.Generator().manual_seed(count))
    priors = Priors(torch.zeros(count), torch.full((count, len(RANGES)), -0.1))
    return Aggregation(network, Context(states, priors), barriers)


def steps(count, rule, barriers=(), ruled_out=()):
    return [added for _, added in decoding.passes(aggregation(count, barriers), rule, ruled_out)]


@st.composite
def essays(draw):
    count = draw(st.integers(2, 30))
    return count, *(draw(st.sets(st.integers(1, count - 1), max_size=4)) for _ in range(2))


@given(essays(), st.sampled_from(sorted(RULES)), st.floats(0, 1))
def test_inference_ends_and_never_chooses_a_closed_gap(essay, rule, threshold):
    count, barriers, ruled_out = essay
    *adding, last = steps(count, RULES[rule](threshold), barriers, ruled_out)
    added = [start for step in adding for start in step]
    assert last == []
    assert all(adding)
    assert len(added) == len(set(added))
    assert set(added) <= set(range(1, count)) - barriers - ruled_out


@pytest.mark.parametrize("rule", RULES)
def test_at_a_threshold_of_0_every_gap_becomes_a_boundary(rule):
    assert sorted(start for step in steps(9, RULES[rule](0)) for start in step) == list(range(1, 9))


@given(essays(), st.sampled_from([NETWORK, small_network(aggregator=False)]))
def test_adding_barriers_gives_what_starting_with_them_gives(essay, network):
    count, first, second = essay
    grown = aggregation(count, first, network)
    if later := sorted(second - first):
        grown.add(later)
    fresh = aggregation(count, first | second, network)
    np.testing.assert_allclose(grown.probabilities, fresh.probabilities, atol=1e-6)
    np.testing.assert_allclose(grown.topics(), fresh.topics(), atol=1e-6)


def test_peak_takes_the_best_gap_of_each_segment_and_paper_takes_all():
    scores, edges = np.array([0.6, 0.7, decoding.CLOSED, 0.9, 0.2, 0.55], np.float32), np.array([0, 3, 7])
    assert decoding.peaks(0.5)(scores, edges) == [2, 4]
    assert decoding.every_gap(0.5)(scores, edges) == [1, 2, 4, 6]


@pytest.mark.parametrize(("segments", "expected"), [(1, 1), (6, 6), (40, 18)])
def test_a_number_of_segments_is_reached_one_gap_at_a_time(segments, expected):
    assert [len(step) for step in steps(20, decoding.until(segments), ruled_out=(3, 4))] == [1] * (expected - 1) + [0]


def test_many_segments_take_fewer_steps():
    found = steps(1000, decoding.until(400))
    assert sum(map(len, found)) == 399
    assert len(found) < 200


def test_without_iteration_only_the_first_pass_adds():
    assert [len(step) for step in steps(9, decoding.once(decoding.peaks(0)))] == [1, 0]


def test_one_run_answers_for_every_threshold():
    strengths = decoding.strengths(aggregation(60), 0.0)
    thresholds = np.quantile(strengths, [0.1, 0.5, 0.8, 0.95]) + 1e-5
    assert len({int((strengths > threshold).sum()) for threshold in thresholds}) > 2
    for threshold in thresholds:
        direct = sorted(start for step in steps(60, decoding.peaks(threshold)) for start in step)
        assert (np.flatnonzero(strengths > threshold) + 1).tolist() == direct
