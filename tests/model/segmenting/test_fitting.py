import math
from itertools import combinations, pairwise
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from segformer.corpus.values.essay import Essay
from segformer.corpus.values.proposal import Proposal
from segformer.corpus.values.segmentation import Segment, Segmentation
from segformer.model.segmenting.chunks import chunks_of
from segformer.model.segmenting.fitting import within_limits
from segformer.model.segmenting.sizes import Ruler, SizeLimits


def fitted(essay, proposal, **limits):
    return within_limits(Ruler(essay, SizeLimits(**limits)), proposal)


def split(probabilities, most=None, boundaries=(), headings=(), **limits):
    """Each sentence takes 10 characters with its space."""
    count = len(probabilities) + 1
    essay = Essay.from_sentences(["A phrase."] * count, id="a", language="en", headings=headings)
    proposal = Proposal(segmentation=Segmentation.of(count, boundaries), method="any", probabilities=probabilities)
    return fitted(essay, proposal, max_sentences=most, **limits)


def test_it_cuts_at_the_best_gaps_and_marks_them():
    proposal = split((0.1, 0.3, 0.1, 0.2, 0.9, 0.4), 3, boundaries=[5])
    assert (proposal.segmentation.boundaries, proposal.tentative) == ((2, 5), (2,))
    assert proposal.settings == {"max_sentences": 3}


def test_a_run_of_good_gaps_leaves_no_crumbs_and_equal_gaps_give_equal_parts():
    assert split((0.4, 0.3, 0.2, 0.1, 0.0, 0.0, 0.0), 5).segmentation.lengths == (3, 5)
    assert split((0.0,) * 11, 5).segmentation.lengths == (4, 4, 4)


def test_a_heading_is_parted_from_its_text_only_as_the_last_resort():
    assert split((0.9, 0.0), 2, headings=[0]).segmentation.boundaries == (2,)
    assert split((0.9, 0.0), 1, headings=[0]).segmentation.boundaries == (1, 2)


def test_the_minimum_removes_the_weaker_boundary_and_moves_one_if_it_must():
    assert split((0.0, 0.0, 0.6, 0.9, 0.0, 0.0), boundaries=[3, 4], min_size=20).segmentation.boundaries == (4,)
    assert split((0.9, 0.1, 0.2, 0.1, 0.1), boundaries=[1], min_size=19, max_size=40).segmentation.boundaries == (3,)
    assert split((0.9,), boundaries=[1], min_size=500).segmentation.boundaries == ()


def test_without_probabilities_it_cuts_between_paragraphs():
    essay = Essay.from_sentences(["A phrase."] * 10, id="a", language="en", paragraph_starts=[0, 2, 7])
    proposal = Proposal(segmentation=Segmentation.of(10), method="any")
    assert fitted(essay, proposal, max_size=75).segmentation.boundaries == (7,)


def test_a_topic_that_is_too_short_hands_its_level_and_label_on():
    essay = Essay.from_sentences(["A phrase."] * 9, id="a", language="en")
    segments = (Segment(0, label="name"), Segment(1, label="bees"), Segment(5, label="lava"), Segment(6, level=2))
    proposal = Proposal(segmentation=Segmentation(9, segments), method="any", settings={"levels": 2}, steps=((1, 5),))
    made = fitted(essay, proposal, min_size=25)
    assert made.segmentation.segments == (Segment(0, label="bees"), Segment(5, label="lava"))
    assert made.steps == ((5,),)


@given(st.lists(st.none() | st.floats(0, 1), max_size=40), st.integers(1, 12), st.sets(st.integers(1, 40), max_size=4))
def test_all_fit_every_boundary_stays_and_no_cut_is_needless(probabilities, most, boundaries):
    boundaries = {each for each in boundaries if each <= len(probabilities)}
    made = split(tuple(probabilities), most, boundaries).segmentation
    assert max(made.lengths) <= most and boundaries <= set(made.boundaries)
    for index, cut in enumerate(made.boundaries):
        assert cut in boundaries or sum(made.lengths[index : index + 2]) > most


LENGTHS = [len, lambda text: len(text.split()) + 2, lambda text: -(-len(text) // 4), lambda text: len(text) ** 2 // 50]


@pytest.mark.parametrize("length", LENGTHS, ids=["characters", "special tokens", "rounded", "square"])
def test_no_other_cuts_within_both_limits_are_more_probable(length):
    random, feasible = Random(0), 0
    for _ in range(40):
        sentences = ["Go" + " on" * random.randint(0, 6) + "." for _ in range(8)]
        essay = Essay.from_sentences(sentences, id="a", language="en")
        chances = [random.uniform(0.01, 0.49) for _ in range(7)]
        most = max(*map(length, sentences), length(essay.text[:45]))
        proposal = Proposal(
            segmentation=Segmentation.of(8), method="any", probabilities=chances, settings={"paragraphs": False}
        )
        made = fitted(essay, proposal, max_size=most, min_size=most // 2, length=length).segmentation.boundaries
        sizes = {
            cuts: [length(" ".join(sentences[start:stop])) for start, stop in pairwise((0, *cuts, 8))]
            for count in range(8)
            for cuts in combinations(range(1, 8), count)
        }
        assert max(sizes[made]) <= most
        allowed = [cuts for cuts, each in sizes.items() if most // 2 <= min(each) and max(each) <= most]
        if allowed and length is not LENGTHS[-1]:  # A square is nothing like a sum, so only the maximum is sure.
            feasible += 1
            chance = {cuts: math.prod(chances[cut - 1] for cut in cuts) for cuts in allowed}
            assert chance[made] == pytest.approx(max(chance.values()), rel=0.01)
    assert feasible > 20 or length is LENGTHS[-1]


def test_the_length_function_reads_the_text_only_a_few_times():
    random, read = Random(0), []

    def tokens(text):
        read.append(len(text))
        return -(-len(text) // 4) + 2

    essay = Essay.from_sentences(
        ["Go" + " on" * random.randint(3, 40) + "." for _ in range(3000)], id="a", language="en"
    )
    chances = tuple(random.random() / 2 for _ in range(2999))
    proposal = Proposal(segmentation=Segmentation.of(3000, range(0, 3000, 70)), method="any", probabilities=chances)
    made = fitted(essay, proposal, max_size=256, min_size=64, length=tokens)
    assert len(read) < 1.2 * len(essay) and sum(read) < 4 * len(essay.text)
    assert all(64 <= tokens(chunk.text) <= 256 for chunk in chunks_of(essay, made.segmentation))
