"""The shipped checkpoints give the numbers that were recorded when they were trained."""

import numpy as np
import pytest
import torch

from segformer.corpus.values.essay import Essay
from segformer.model.checkpoints.checkpoint import SHIPPED_NAMES
from segformer.model.encoding.windows import windows_of
from segformer.model.methods.registry import segformer_for
from segformer.model.segmenting.options import Options
from tests.model.conftest import expected_of

CASES = [
    pytest.param(name, case, id=f"{name}, {case['name']}")
    for name in SHIPPED_NAMES
    for case in expected_of(name)["cases"]
]


@pytest.mark.parametrize("name", SHIPPED_NAMES)
def test_the_sentence_vector(name):
    expected = expected_of(name)
    segmenter = segformer_for("en", name)
    vector = segmenter.vectors(windows_of(segmenter.config, expected["sentences"]))[0]
    assert vector[:6] == pytest.approx(expected["first_sentence_vector_begins"], abs=2e-4)


@pytest.mark.parametrize(("name", "case"), CASES)
def test_probabilities_attention_topics_and_steps(name, case):
    expected, segmenter, barriers = expected_of(name), segformer_for("en", name), case["barrier_starts"]
    sentences = expected["sentences"] * case["repeat_sentences"]
    essay = Essay.from_sentences(sentences, id="x", language="en", paragraph_starts=expected["paragraph_starts"])
    medium = Options(granularity="medium", paragraphs=case["use_paragraphs"])

    first_pass = segmenter.trace(essay, medium, barriers=barriers).passes[0]
    assert list(first_pass.probabilities) == pytest.approx(case["first_pass_probabilities"], abs=0.002)
    if case["repeat_sentences"] > 1:
        return

    attention = segmenter.attention(essay, medium, barriers, range(len(essay)), None)
    for direction, weights in case["first_pass_mean_attention_of_sentence_8"].items():
        np.testing.assert_allclose(getattr(attention, direction)[8], weights, atol=0.002)

    known = segmenter._context(essay, medium)
    with torch.inference_mode():
        _, topics = known.network(known.context, np.diff([0, *barriers, len(essay)]).tolist())
    assert [segmenter.config.topics[index] for index in topics.argmax(-1)] == case["first_pass_topics"]

    for decoding in ("peak", "paper"):
        options = Options(threshold=case["steps_threshold"], decoding=decoding, paragraphs=case["use_paragraphs"])
        steps = segmenter.trace(essay, options, barriers=barriers).proposal.steps
        assert [list(step) for step in steps] == case[f"{decoding}_steps"]


@pytest.mark.parametrize(
    ("text", "boundaries"),
    [
        ("Bees collect nectar.|A hive turns the nectar into honey.|Volcanoes erupt.|Lava flows downhill.", (2,)),
        ("Volcanoes erupt.|Lava flows downhill.|Ash covers the fields.|People leave their homes.", ()),
    ],
)
def test_english_splits_four_sentences_only_where_the_subject_changes(text, boundaries):
    essay = Essay.from_sentences(text.split("|"), id="x", language="en")
    assert segformer_for("en", "english").trace(essay, Options()).proposal.segmentation.boundaries == boundaries


def test_the_central_sentence_of_english_depends_on_what_it_says():
    lava = ["Lava flows from the volcano.", "The volcano erupts with lava and ash.", "Ash and lava bury the slope."]
    asides = ["I forgot my keys.", "Tea is at four."]
    segmenter = segformer_for("en", "english")
    for sentences in (lava + asides, asides + lava):
        essay = Essay.from_sentences([*sentences, "Prices rose.", "Banks lent less."], id="x", language="en")
        (central,) = segmenter._context(essay, Options()).central_sentences([range(5)])
        assert sentences[central] in lava
