"""Small cases that were worked out from the papers' formulas."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from segformer.corpus.measures.metrics import score
from segformer.corpus.values.segmentation import Segmentation
from segformer.model.methods.unsupervised import c99
from segformer.model.methods.unsupervised.curve import Curve
from segformer.model.methods.unsupervised.texttiling import block_similarities, depth_scores
from segformer.model.methods.unsupervised.transeg import (
    angular_distance,
    barycentres,
    concordance,
    concordance_distance,
)
from segformer.model.methods.unsupervised.words import cosines, count_matrix, stems_of

# Of nine components, three are kept: A keeps 0, 1, 2 in that order, and B keeps 1, 3, 0.
A = np.array([[9.0, 6, 3, 0, 0, 0, 0, 0, 0]])
B = np.array([[2.0, 8, 0, 4, 0, 0, 0, 0, 0]])
# Component 0 has ranks 0 and 2, and values 7 apart. Component 1 has ranks 1 and 0, and values 2 apart.
P_AB = ((1 / (1 + 4 / 10 * 7 / 9.5) + 1 / (1 + 1 / 10.5 * 2 / 10)) / 3) ** 2
P_BA = ((1 / (1 + 1 / 10 * 2 / 9.5) + 1 / (1 + 4 / 11 * 7 / 10.5)) / 3) ** 2
ANGLE = math.acos(66 / math.sqrt(126 * 84)) / (math.pi / 2)


def test_concordance_follows_equations_1_to_3_and_is_not_symmetric():
    assert concordance(A, B)[0] == pytest.approx(P_AB)
    assert concordance(B, A)[0] == pytest.approx(P_BA)
    assert pytest.approx(P_BA) != P_AB


def test_the_concordance_distance_follows_equations_4_and_5():
    one_way = [(1 - p) * ANGLE / (0.5 * (1 - p) + 0.5 * ANGLE) for p in (P_AB, P_BA)]
    assert angular_distance(A, B)[0] == pytest.approx(ANGLE)
    assert concordance_distance(A, B)[0] == pytest.approx(sum(one_way) / 2)


def test_equal_vectors_are_at_distance_0_and_those_that_share_nothing_at_1():
    assert concordance(A, A)[0] == 1
    assert concordance_distance(A, A)[0] == pytest.approx(0, abs=1e-6)
    assert concordance_distance(A, A[:, ::-1])[0] == 1


@given(arrays(float, (2, 3, 12), elements=st.floats(-1, 1)))
def test_the_concordance_distance_is_symmetric_and_bounded(pair):
    distances = concordance_distance(*pair)
    assert distances == pytest.approx(concordance_distance(*pair[::-1]))
    assert ((distances >= 0) & (distances <= 1 + 1e-9)).all()


def test_a_barycentre_favours_the_first_sentence_of_its_half():
    before, after = barycentres(np.eye(5), np.array([2]), half=3)
    assert before[0] == pytest.approx(np.array([2, 1.5, 1, 0, 0]) / 4.5)
    assert after[0] == pytest.approx(np.array([0, 0, 0, 2, 1.5]) / 3.5)


def test_a_rank_is_the_share_of_lower_neighbours():
    similarity = np.array([[1, 0.5, 0.1], [0.5, 1, 0.3], [0.1, 0.3, 1]])
    expected = [[2 / 3, 2 / 5, 0], [2 / 5, 6 / 8, 1 / 5], [0, 1 / 5, 2 / 3]]
    assert c99.rank_matrix(similarity, reach=1) == pytest.approx(np.array(expected))


@given(st.integers(2, 8), st.integers(0, 1000))
def test_each_division_gives_the_highest_inside_density(size, seed):
    ranks = np.random.default_rng(seed).random((size, size))
    ranks += ranks.T

    def density(boundaries):
        squares = [ranks[np.ix_(span, span)] for span in Segmentation.of(size, boundaries).ranges]
        return sum(square.sum() for square in squares) / sum(square.size for square in squares)

    order, densities = c99.divisions(ranks)
    assert sorted(order) == list(range(1, size))
    for step, cut in enumerate(order):
        best = max(density([*order[:step], other]) for other in order[step:])
        assert densities[step + 1] == pytest.approx(density([*order[:step], cut])) == pytest.approx(best)


def test_lsa_finds_sentences_alike_that_share_no_word():
    stems = [["cat"], ["cat", "kitten"], ["kitten"], ["tax"], ["tax", "debt"], ["debt"]]
    counts = count_matrix(stems)
    assert cosines(counts)[0, 2] == 0
    assert c99.latent_cosines(counts)[0, 2] == pytest.approx(1)
    assert c99.latent_cosines(counts)[0, 3] == 0


def test_c99_finds_the_boundaries_in_every_stretch_of_a_long_essay():
    stems = [[f"topic{number // 10}", f"word{number}"] for number in range(2 * c99.STRETCH + 10)]
    curve = c99.c99_curve(stems, reach=5)
    within_a_topic = max(score for start, score in enumerate(curve.scores[:400], 1) if start % 10)
    assert len(curve.scores) == len(stems) - 1
    assert curve.above(within_a_topic)[:40] == list(range(10, 401, 10))
    assert {start % 10 for start in curve.ranked()[:70]} == {0}
    assert max(curve.ranked()[:70]) > 700


def test_texttiling_compares_blocks_and_climbs_to_the_nearest_peaks():
    assert block_similarities([["a"], ["a", "b"], ["b"], []], block=2) == pytest.approx([1 / 5**0.5, 1 / 5**0.5, 0])
    assert depth_scores(np.array([0.9, 0.5, 0.6, 0.4, 0.1, 0.8])) == pytest.approx([0, 0.5, 0, 0.2, 1.2, 0])


def test_a_zone_gives_its_peak_and_a_candidate_moves_to_the_nearest_paragraph():
    curve = Curve.with_peaks(np.array([0.1, 0.6, 0.8, 0.7, 0.2, 0.4, 0.1]), radius=1)
    assert curve.above(0.5) == [3]
    assert curve.ranked()[:3] == [3, 6, 4]
    assert curve.snapped([2, 5]).above(0.5) == [2]


def test_the_tolerant_scores_of_deft_count_the_first_sentence():
    # Hits: the first sentence, 11 for 10, and 22 for 20. 9 comes second for 10, and 33 is too far from 30.
    scores = score([Segmentation.of(40, [10, 20, 30])], [Segmentation.of(40, [9, 11, 22, 33])], count_first=True)
    assert (scores.tolerant_precision, scores.tolerant_recall) == pytest.approx((3 / 5, 3 / 4))
    assert scores.tolerant_f1 == pytest.approx(2 / 3)


@pytest.mark.parametrize(
    ("language", "sentences"),
    [
        ("en", ["The rivers flooded.", "A river is flooding!"]),
        ("fr", ["Les chevaux de l’écurie.", "Un cheval, une écurie."]),
        ("de", ["Die Häuser", "ein Haus"]),
        ("zh", ["我们的河流。", "河流"]),
        ("sw", ["Mto mkubwa", "mto, mkubwa."]),
    ],
)
def test_forms_of_a_word_count_as_one(language, sentences):
    first, second = stems_of(sentences, language)
    assert first == second != []
