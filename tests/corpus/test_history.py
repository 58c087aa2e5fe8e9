from dataclasses import replace

import pytest

from segformer.corpus.values.history import history_of, main_history, outcome_of
from segformer.corpus.values.segmentation import Segmentation
from tests.corpus.campaign import BLIND, CORRECTED, PROPOSAL, UNFINISHED, record


def told(history):
    return [(each.start, each.action, each.proposed_at, each.probability) for each in history]


def test_each_boundary_is_accepted_moved_added_or_removed():
    history = history_of(record(CORRECTED), CORRECTED)
    assert told(history) == [
        (2, "moved", 1, 0.6),
        (3, "accepted", 3, 0.9),
        (4, "added", None, None),
        (5, "removed", 5, 0.3),
    ]
    assert history == main_history(record(CORRECTED))


def test_unfinished_work_leaves_the_boundaries_proposed():
    assert {(each.action, each.by, each.proposed_by) for each in main_history(record(UNFINISHED))} == {
        ("proposed", None, "english")
    }


def test_a_suggestion_is_credited_with_what_it_found_but_not_with_its_barriers():
    suggestion = replace(PROPOSAL, segmentation=Segmentation.of(6, [2, 3, 4]), probabilities=(0, None, 0.7, 0.5, 0))
    annotation = replace(BLIND, segmentation=Segmentation.of(6, [2, 3]), suggestions=(1,))
    suggested = replace(record(), proposals=(PROPOSAL, suggestion), annotations=(annotation,))
    assert told(history_of(suggested, annotation)) == [(2, "added", None, None), (3, "accepted", 3, 0.7)]


@pytest.mark.parametrize(
    ("annotation", "outcome"),
    [
        (CORRECTED, "corrected"),
        (replace(CORRECTED, segmentation=PROPOSAL.segmentation, moves=()), "accepted unchanged"),
        (replace(CORRECTED, segmentation=Segmentation.of(6), moves=()), "confirmed as one topic"),
        (BLIND, "from scratch"),
        (UNFINISHED, "in progress"),
    ],
)
def test_outcomes(annotation, outcome):
    assert outcome_of(record(annotation), annotation) == outcome
