import pytest

from segformer.corpus.measures.label_scores import LabelScores, accuracy_change
from segformer.corpus.values.segmentation import Segment, Segmentation


def labelled(length, labels):
    return Segmentation(length, tuple(Segment(start, label=label) for start, label in labels.items()))


TRUTH = labelled(10, {0: "lead", 2: "claim", 5: "claim", 8: None, 9: "end"})
FOUND = labelled(10, {0: "lead", 3: "claim", 5: "lead", 9: None})


def test_a_true_segment_gets_the_label_of_most_of_its_sentences():
    scores = LabelScores.of([TRUTH], [FOUND])
    assert (scores.accuracy.value, scores.segments, scores.most_common) == (0.5, 4, 0.5)
    assert scores.matrix == (["claim", "end", "lead", "(none)"], [[1, 0, 1, 0], [0, 0, 0, 1], [0, 0, 1, 0]])
    figures = [(each.precision, each.recall, each.f1) for each in scores.by_label]
    assert figures == [(1, 0.5, pytest.approx(2 / 3)), (None, 0, 0), (0.5, 1, pytest.approx(2 / 3))]


def test_without_labels_on_one_side_there_are_no_scores():
    bare = Segmentation.of(10, [5])
    assert LabelScores.of([TRUTH], [bare]) is LabelScores.of([bare], [FOUND]) is None
    assert accuracy_change([TRUTH, bare], [bare, bare], [FOUND, FOUND]).value == 0.5
