from statistics import mean

import pytest
import segeval
from hypothesis import given
from hypothesis import strategies as st

from segformer.corpus.measures.agreement import Opinions, agreement, mutual_scores
from segformer.corpus.values.annotation import Annotation
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.record import Record
from segformer.corpus.values.segmentation import Segmentation

of = Segmentation.of


def opinions_in(dataset):
    return [
        Opinions(essay, {coder: Segmentation.from_lengths(lengths) for coder, lengths in coders.items()})
        for essay, coders in dataset.items()
    ]


@st.composite
def datasets(draw):
    coders = "abcd"[: draw(st.integers(2, 4))]
    items = {}
    for essay in range(draw(st.integers(1, 3))):
        sentences = draw(st.integers(4, 25))
        boundaries = st.sets(st.integers(1, sentences - 1), min_size=1, max_size=sentences - 2)
        items[str(essay)] = {coder: of(sentences, draw(boundaries)).lengths for coder in coders}
    return segeval.Dataset(items)


@given(datasets())
def test_agreement_equals_segevals(dataset):
    ours = agreement(opinions_in(dataset))
    assert ours.boundary_similarity.value == pytest.approx(float(segeval.actual_agreement_linear(dataset)))
    assert ours.fleiss_pi.value == pytest.approx(float(segeval.fleiss_pi_linear(dataset)))
    assert ours.fleiss_kappa.value == pytest.approx(float(segeval.fleiss_kappa_linear(dataset)))
    assert ours.pk.value == pytest.approx(mean(map(float, segeval.pk(dataset).values())))
    assert ours.window_diff.value == pytest.approx(mean(map(float, segeval.window_diff(dataset).values())))


def test_hearsts_stargazer_coders():
    ours = agreement(opinions_in(segeval.HEARST_1997_STARGAZER))
    assert (ours.fleiss_pi.value, ours.fleiss_kappa.value) == pytest.approx((0.46445, 0.46532), abs=5e-6)
    assert (len(ours.annotators), len(ours.pairs)) == (7, 21)


CAMPAIGN = [
    Opinions("same", {"a": of(11, [5]), "b": of(11, [5])}),
    Opinions("near", {"b": of(11, [5]), "c": of(11, [6])}),
    Opinions("apart", {"a": of(11, [2]), "b": of(11), "c": of(11, [5, 8])}),
    Opinions("alone", {"d": of(11, [3])}),
    Opinions("one sentence", {"a": of(1), "d": of(1)}),
]


def test_annotators_who_differ_from_essay_to_essay():
    ours = agreement(CAMPAIGN)
    observed = 1.5 / 8
    rate = mean([0.1, 0.1, 0.05, 0.15, 0.1])
    a, b, c = 2 / 20, 2 / 30, 3 / 20
    chance = mean([a * b, b * c, a * b, a * c, b * c])
    assert ours.boundary_similarity.value == observed
    assert ours.fleiss_pi.value == pytest.approx((observed - rate**2) / (1 - rate**2))
    assert ours.fleiss_kappa.value == pytest.approx((observed - chance) / (1 - chance))
    assert ours.fleiss_pi.low < ours.fleiss_pi.value < ours.fleiss_pi.high
    assert ours.annotators == ("a", "b", "c")
    assert [(*pair.annotators, pair.essays, pair.boundary_similarity) for pair in ours.pairs] == [
        ("a", "b", 2, 1 / 2),
        ("a", "c", 1, 0),
        ("b", "c", 2, 0.5 / 3),
    ]
    assert [(each.essay, each.disputed) for each in ours.essays] == [("apart", 3), ("near", 2), ("same", 0)]


def test_degenerate_campaigns():
    assert agreement(CAMPAIGN[3:]) is None and mutual_scores(CAMPAIGN[3:]) is None
    assert agreement([Opinions("one topic", {"a": of(5), "b": of(5)})]).fleiss_pi.value == 1
    assert agreement([Opinions("all cut", {"a": of(2, [1]), "b": of(2, [1])})]).fleiss_pi.value is None


def test_mutual_scores_weigh_essays_alike():
    many_agree = Opinions("many", dict.fromkeys("abcde", of(20, [10])))
    two_differ = Opinions("two", {"a": of(20, [4]), "b": of(20, [15])})
    assert mutual_scores([many_agree, two_differ])["f1"].value == 0.5


def test_only_finished_annotators_have_an_opinion():
    annotations = (
        Annotation(annotator="done", segmentation=of(3, [1])),
        Annotation(annotator="busy", segmentation=of(3), finished=False),
        Annotation(annotator="validator", segmentation=of(3), role="validator"),
    )
    record = Record(essay=Essay.from_sentences("ABC", id="e", language="en"), annotations=annotations)
    assert Opinions.of(record) == Opinions("e", {"done": of(3, [1])})
