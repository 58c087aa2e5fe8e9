from random import Random

import pytest

from segformer.corpus.findings.reliability import reliability
from segformer.corpus.measures.agreement import Opinions
from segformer.corpus.measures.bootstrap import Estimate
from segformer.corpus.measures.label_agreement import label_agreement
from segformer.corpus.values.segmentation import Segment, Segmentation

pytestmark = pytest.mark.slow


def opinions(*rows):
    """Each row has one annotator's label for each sentence, or a dot for none."""
    made = (tuple(Segment(at, label=label.strip(".") or None) for at, label in enumerate(row)) for row in rows)
    return Opinions("essay", {str(name): Segmentation(len(each), each) for name, each in enumerate(made)})


def simulated(essays, recoded=str):
    random = Random(0)
    truths = [random.choices("abc", k=8) for _ in range(essays)]

    def opinion(truth):
        return [recoded(label if random.random() < 0.7 else random.choice("abc.")) for label in truth]

    return [opinions(*(opinion(truth) for _ in range(2 + number % 2))) for number, truth in enumerate(truths)]


def test_alpha_is_that_of_krippendorffs_example_with_missing_values():
    found = reliability([opinions("123321412...", "1233224125.3", ".3332342251.", "12332441251.")])
    assert (round(found.alpha.value, 3), found.alpha.low, found.sentences) == (0.743, None, 11)


def test_a_labels_alpha_is_the_librarys_for_that_label_against_the_rest():
    found = reliability(simulated(30))
    binary = reliability(simulated(30, lambda label: label if label in "a." else "x"))
    assert found.labels["a"].alpha.value == pytest.approx(binary.alpha.value)
    own = found.labels["a"].alpha
    assert (own.low, own.high) == pytest.approx((binary.alpha.low, binary.alpha.high))
    assert found.alpha.low < found.alpha.value < found.alpha.high


def test_the_confusions_are_the_dashboards():
    essays = simulated(5)
    found, (theirs,) = reliability(essays), label_agreement(essays).values()
    assert all(found.confusion[a, b] == found.confusion[b, a] == count for (a, b), count in theirs.confusions)
    assert sum(count for (a, b), count in found.confusion.items() if a <= b) == theirs.sentences


def test_one_label_or_one_annotator_gives_no_alpha():
    assert reliability([opinions("aa", "aa")]).alpha == Estimate(None)
    assert reliability([opinions("ab"), opinions("a.", ".b")]) is None
