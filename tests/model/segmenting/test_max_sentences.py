from hypothesis import given
from hypothesis import strategies as st

from segformer.corpus.values.essay import Essay
from segformer.corpus.values.proposal import Proposal
from segformer.corpus.values.segmentation import Segmentation
from segformer.model.segmenting.max_sentences import with_max_sentences


def split(probabilities, most, boundaries=(), headings=()):
    count = len(probabilities) + 1
    essay = Essay.from_sentences(["A sentence."] * count, id="a", language="en", headings=headings)
    proposal = Proposal(segmentation=Segmentation.of(count, boundaries), method="any", probabilities=probabilities)
    return with_max_sentences(essay, proposal, most)


def test_it_cuts_at_the_best_gaps_and_marks_them():
    proposal = split((0.1, 0.3, 0.1, 0.2, 0.9, 0.4), 3, boundaries=[5])
    assert (proposal.segmentation.boundaries, proposal.tentative) == ((2, 5), (2,))
    assert proposal.settings == {"max_sentences": 3}


def test_a_run_of_good_gaps_leaves_no_crumbs_and_equal_gaps_give_equal_parts():
    assert split((0.4, 0.3, 0.2, 0.1, 0.0, 0.0, 0.0), 5).segmentation.lengths == (3, 5)
    assert split((0.0,) * 11, 4).segmentation.lengths == (3, 3, 3, 3)


def test_a_heading_is_parted_from_its_text_only_as_the_last_resort():
    assert split((0.9, 0.0), 2, headings=[0]).segmentation.boundaries == (2,)
    assert split((0.9, 0.0), 1, headings=[0]).segmentation.boundaries == (1, 2)


@given(st.lists(st.none() | st.floats(0, 1), max_size=40), st.integers(1, 12), st.sets(st.integers(1, 40), max_size=4))
def test_all_fit_every_boundary_stays_and_no_cut_is_needless(probabilities, most, boundaries):
    boundaries = {each for each in boundaries if each <= len(probabilities)}
    made = split(tuple(probabilities), most, boundaries).segmentation
    assert max(made.lengths) <= most and boundaries <= set(made.boundaries)
    for index, cut in enumerate(made.boundaries):
        assert cut in boundaries or sum(made.lengths[index : index + 2]) > most
