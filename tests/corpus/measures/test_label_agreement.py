import pytest

from segformer.corpus.measures.agreement import Opinions, agreement, agreement_by_level
from segformer.corpus.measures.label_agreement import label_agreement
from segformer.corpus.values.segmentation import Segment, Segmentation


def labelled(letters):
    starts = [at for at, letter in enumerate(letters) if not at or letter != letters[at - 1]]
    return Segmentation(len(letters), tuple(Segment(at, label=letters[at].strip() or None) for at in starts))


def test_labels_are_compared_on_the_sentences_that_both_labelled():
    essays = [
        Opinions("one", {"a": labelled("xxxyyz  "), "b": labelled("xxyyyyyy")}),
        Opinions("two", {"a": labelled("zzxx"), "c": labelled("zzzy"), "d": labelled("    ")}),
        Opinions("alone", {"a": labelled("xy")}),
    ]
    ((level, found),) = label_agreement(essays).items()
    assert (level, found.essays, found.sentences, found.same_label.value) == (1, 2, 10, 0.6)
    chance = (7**2 + 7**2 + 6**2) / 20**2  # x, y and z among the 20 labels given
    assert found.label_kappa.value == pytest.approx((0.6 - chance) / (1 - chance))
    assert found.label_kappa.low <= found.label_kappa.value <= found.label_kappa.high
    assert found.confusions == ((("x", "y"), 2), (("x", "z"), 1), (("y", "z"), 1))


def test_one_label_or_none_gives_no_kappa():
    assert label_agreement([Opinions("e", {"a": labelled("  "), "b": labelled("xy")})]) == {}
    assert label_agreement([Opinions("e", dict.fromkeys("ab", labelled("xx")))])[1].label_kappa.value is None


def test_each_level_has_its_own_agreement():
    first = Segmentation(8, (Segment(0, label="x", sublabels=("p",)), Segment(2, label="q", level=2), Segment(5)))
    second = Segmentation(8, (Segment(0, label="x", sublabels=("p",)), Segment(2, label="y"), Segment(5)))
    essays = [Opinions("e", {"a": first, "b": second})]
    assert agreement(essays).boundary_similarity.value == 1
    assert {level: each.boundary_similarity.value for level, each in agreement_by_level(essays).items()} == {1: 0.5}
    assert {level: each.same_label.value for level, each in label_agreement(essays).items()} == {1: 0.4, 2: 1}
    assert agreement_by_level([essays[0].at(2)]) == {}
