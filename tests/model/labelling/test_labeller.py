"""The classifier on made-up vectors, so that each test decides what can be known from the text."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from segformer.corpus.values.essay import Essay
from segformer.corpus.values.segmentation import Segment, Segmentation
from segformer.model.labelling.descriptions import DescribedLabels
from segformer.model.labelling.features import outlines_of
from segformer.model.labelling.labeller import Labeller
from segformer.model.network.config import CheckpointError
from segformer.model.segmenting.body import Body
from tests.model.conftest import small_config

WIDTH = 16
DIRECTIONS = dict(zip(("a", "b", "c", None), np.eye(WIDTH, dtype=np.float32), strict=False))


def outlines(*labels, says=None, segments=None, **fields):
    """A sentence for each label. Its vector gives the label away, or else what `says` has in its place."""
    essay = Essay.from_sentences(["Word."] * len(labels), id="x", language="en", **fields)
    body = Body(essay)
    vectors = np.stack([DIRECTIONS[(says or labels)[number]] for number in body.numbers])
    segments = segments or tuple(Segment(start, label=label) for start, label in enumerate(labels))
    return outlines_of(body, Segmentation(len(labels), segments), vectors, WIDTH)


def learned(*essays, scheme="abc", **options):
    return Labeller.fit([each for essay in essays for each in essay], set(scheme), **options)


def guessed(labeller, essay):
    return [guess.label for guess in labeller.guesses(essay).values()]


SHUFFLED = [outlines(*labels) for labels in product("abc", repeat=3)]


def test_it_learns_from_the_text_and_from_the_place():
    assert guessed(learned(*SHUFFLED), outlines(*"cabbc")) == list("cabbc")
    mute = [outlines("a", *"b" * middle, "c", says=[None] * (middle + 2)) for middle in (1, 2, 3)]
    assert guessed(learned(*mute), outlines(*"bbbbbb", says=[None] * 6)) == list("abbbbc")


def test_the_probabilities_are_those_of_all_sequences_of_labels():
    classifier = learned(*SHUFFLED[:14]).by_level[1]
    (essay,) = outlines(*"abca")
    alone = replace(classifier, follows=np.ones((3, 3))).probabilities(essay)
    expected = np.zeros((4, 3))
    for path in map(np.array, product(range(3), repeat=4)):
        expected[range(4), path] += alone[range(4), path].prod() * classifier.follows[path[:-1], path[1:]].prod()
    assert classifier.probabilities(essay) == pytest.approx(expected / expected.sum(1, keepdims=True), abs=1e-5)
    assert classifier.probabilities(essay) != pytest.approx(alone, abs=1e-3)


def test_it_needs_three_labelled_essays_and_two_labels():
    assert not learned(outlines(*"ab"), outlines(*"ba"), outlines(None, None)).labels
    assert not learned(*[outlines(*"aa")] * 3).labels
    assert learned(*SHUFFLED, scheme="ab").labels == ("a", "b")


def test_it_can_learn_which_segments_get_no_label():
    essays, new = [outlines(*labels) for labels in product(("a", "b", None), repeat=3)], outlines("a", None, "b")
    assert list(learned(*essays, may_abstain=True).guesses(new)) == [(0, 1), (2, 1)]
    assert len(learned(*essays).guesses(new)) == 3


def test_each_level_has_its_own_labels_and_a_heading_alone_gets_none():
    nested = (Segment(0, label="a", sublabels=("c",)), Segment(1, label="d", level=2), Segment(2, label="b"))
    labeller = learned(*[outlines(*"abc", segments=nested)] * 3, scheme="abcd")
    found = labeller.guesses(outlines(*"abc", segments=nested))
    assert Segmentation.nested(3, {1: 2, 2: 1}).with_guesses(found).segments == nested
    assert list(labeller.guesses(outlines(*"abc", headings=[1]))) == [(0, 1), (2, 1)]


def test_its_file_gives_the_same_answers_and_is_checked(tmp_path):
    labeller, file = learned(*SHUFFLED), tmp_path / "labels.safetensors"
    labeller.write(file)
    assert Labeller.read(file, small_config()).guesses(SHUFFLED[5]) == labeller.guesses(SHUFFLED[5])
    with pytest.raises(CheckpointError, match="does not fit"):
        Labeller.read(file, small_config(encoder_width=24))
    file.write_bytes(file.read_bytes()[:-9])
    with pytest.raises(CheckpointError, match="is damaged"):
        Labeller.read(file, small_config())


def test_descriptions_guess_until_they_lose_to_the_most_common_label():
    described = DescribedLabels({"a": "x", "b": ""}, lambda texts: np.stack([DIRECTIONS[each[0]] for each in texts]))
    assert guessed(described, outlines(*"bac")) == ["b", "a"]
    assert not described.fail_on(outlines(*"aab"))
    assert described.fail_on(outlines(*"aab", says="bba"))
