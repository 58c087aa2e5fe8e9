import pytest

from segformer.corpus.measures.judging import (
    JudgedEssay,
    judges_agreement,
    topic_changes,
    validated_difference,
    validated_scores,
)
from segformer.corpus.values.segmentation import Segmentation

METHODS = {"sharp": Segmentation.of(40, [10, 20]), "blunt": Segmentation.of(40, [11, 20, 25, 30])}
FIRST = {10: "right", 11: "near", 20: "right", 25: "wrong", 30: "near", 35: "missed"}
SECOND = {10: "right", 11: "wrong", 20: "right", 25: "wrong", 30: "right"}


def values(estimates):
    return {name: estimate.value for name, estimate in estimates.items()}


def test_a_change_of_topic_counts_once():
    assert topic_changes(FIRST) == {10: 10, 11: 10, 20: 20, 30: 30, 35: 35}
    assert topic_changes({4: "near", 6: "near", 9: "near"}) == {4: 4, 6: 4, 9: 9}
    assert topic_changes({3: "right", 5: "near", 6: "missed"}) == {3: 3, 5: 6, 6: 6}


def test_validated_scores_worked_out():
    essays = [JudgedEssay("e", METHODS, {"first": FIRST})]
    sharp, blunt = (values(validated_scores(essays, method)) for method in METHODS)
    assert (sharp["validated_precision"], sharp["validated_recall"], sharp["near_recall"]) == (1, 2 / 4, 2 / 4)
    assert sharp["validated_f1"] == pytest.approx(2 / 3)
    assert (blunt["validated_precision"], blunt["validated_recall"]) == (1 / 4, 1 / 4)
    assert (blunt["near_precision"], blunt["near_recall"]) == (3 / 4, 3 / 4)
    assert validated_difference(essays, "sharp", "blunt")["validated_precision"].value == 3 / 4


def test_two_boundaries_around_one_change_find_it_once():
    essay = JudgedEssay("e", {"m": Segmentation.of(9, [3, 4])}, {"judge": {3: "right", 4: "near", 8: "missed"}})
    assert validated_scores([essay], "m")["near_recall"].value == 1 / 2


def test_judges_agreement_worked_out():
    assert judges_agreement([JudgedEssay("e", METHODS, {"first": FIRST})]) is None
    found = values(judges_agreement([JudgedEssay("e", METHODS, {"first": FIRST, "second": SECOND})]))
    chance = 0.5**2 + 0.2**2 + 0.3**2
    expected = {"same_rating": 0.6, "rating_kappa": (0.6 - chance) / (1 - chance), "boundary_similarity": 3 / 4}
    assert found == pytest.approx(expected)
