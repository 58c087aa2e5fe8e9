from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import accumulate, chain

import numpy as np
import pytest

from segformer.corpus.errors import UserError
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.segmentation import Segmentation
from segformer.model.describing.summaries import describe
from segformer.model.segmenting.body import Body
from segformer.model.segmenting.options import Options
from tests.model.essays import FIVE, essay_in

LOW = Options(threshold=0.25, paragraphs=False)
"""Gives the boundaries 13 and then 6 in the essay on bees."""


@pytest.fixture
def headed(bees):
    """A title and a subtitle, two headings before the history (now 8 and 9), and one at the very end."""
    sentences = ["Bees", "A primer", *bees.sentences[:6], "History", "Antiquity", *bees.sentences[6:], "Notes"]
    return Essay.from_sentences(sentences, id="headed", language="en", headings=[0, 1, 8, 9, 21])


def test_a_trace_holds_every_pass_and_agrees_with_propose(english, bees):
    trace = english.trace(bees, LOW)
    assert [(each.barriers, each.added) for each in trace.passes] == [((), (13,)), ((13,), (6,)), ((6, 13), ())]
    assert trace.passes[1].probabilities[12] is None
    assert trace.proposal.probability_of(13) == trace.passes[0].probabilities[12]
    assert trace.proposal.probability_of(6) == trace.passes[1].probabilities[5]
    assert english.trace(bees, replace(LOW, threshold=0.1)).proposal.tentative == (10, 12)
    assert Options(**trace.proposal.settings) == LOW
    assert [trace.proposal] == list(english.propose([bees], LOW))


def test_barriers_stay_and_a_gap_that_was_ruled_out_never_returns(english, bees):
    proposal = english.trace(bees, LOW, barriers=[2], ruled_out=[13]).proposal
    assert 2 in proposal.segmentation.boundaries
    assert 13 not in proposal.segmentation.boundaries
    assert proposal.probability_of(2) is None
    assert proposal.probability_of(13) > 0.5


def test_headings_start_segments_and_are_not_read(english, bees, headed):
    proposal, plain = english.trace(headed, LOW).proposal, english.trace(bees, LOW, barriers=[6]).proposal
    assert proposal.segmentation.boundaries == (8, 17)
    assert proposal.probability_of(8) is None
    assert proposal.probabilities[10:20] == plain.probabilities[6:]


def test_a_heading_boundary_can_be_removed_or_moved(english, headed):
    assert 8 not in english.trace(headed, LOW, ruled_out=[8]).proposal.segmentation.boundaries
    assert english.trace(headed, LOW, barriers=[9]).proposal.segmentation.boundaries == (9, 17)


@pytest.mark.parametrize("barriers", [[], [1]])
def test_a_number_of_segments_counts_those_of_headings(english, headed, barriers):
    assert len(english.trace(headed, Options(segments=4), barriers=barriers).proposal.segmentation.segments) == 4


@pytest.mark.parametrize("headings", [[], [0]])
def test_one_sentence_is_one_segment(english, headings):
    essay = Essay.from_sentences(["Alone."], id="one", language="en", headings=headings)
    trace = english.trace(essay, Options(segments=3))
    assert trace.proposal.segmentation.starts == (0,)
    assert english.attention(essay, Options(), (), range(1), None).forward.tolist() == [[1]]
    assert describe(english, essay, trace.proposal.segmentation, Options())[0].central_sentence == 0


def test_attention_stays_within_segments_and_skips_headings(english, headed):
    attention = english.attention(headed, LOW, [8, 17], range(len(headed)), 3)
    body = Body(headed).numbers
    for weights in (attention.forward, attention.backward.T):
        assert not np.triu(weights, 1).any()
        assert not weights[8:, :8].any()
        assert not weights[17:, :17].any()
        assert not weights[list(headed.headings)].any()
        assert not weights[:, list(headed.headings)].any()
    np.testing.assert_allclose(attention.forward.sum(1)[body], 1, atol=1e-5)
    np.testing.assert_allclose(attention.backward.sum(1)[body], 1, atol=1e-5)


def test_a_window_is_a_cut_from_the_whole_and_the_mean_is_of_the_heads(english, bees):
    essay = Essay.from_sentences(bees.sentences * 12, id="long", language="en")
    whole = english.attention(essay, LOW, [110], range(len(essay)), None)
    heads = [english.attention(essay, LOW, [110], range(90, 130), head) for head in range(12)]
    for direction in ("forward", "backward"):
        mean = np.mean([getattr(each, direction) for each in heads], axis=0)
        np.testing.assert_allclose(mean, getattr(whole, direction)[90:130, 90:130], atol=1e-5)


def test_describing_does_not_depend_on_what_was_described_before(english, headed):
    segmentation = Segmentation.of(len(headed), [2, 8, 17])
    describe(english, headed, Segmentation.of(len(headed), [8, 12]), LOW)
    summaries = describe(english, headed, segmentation, LOW)
    assert summaries == describe(english, replace(headed, id="unseen"), segmentation, LOW)
    for summary, sentences in list(zip(summaries, segmentation.ranges, strict=True))[1:]:
        assert summary.central_sentence in set(sentences) - set(headed.headings)
        assert summary.key_phrases


def test_other_options_and_barriers_never_run_the_encoder_again(english, bees, monkeypatch):
    essay = replace(bees, id="again")
    english.trace(essay, Options())
    monkeypatch.setattr(english.vectors, "load_encoder", lambda *_: pytest.fail("The encoder ran."))
    for options in (LOW, Options(granularity="coarse"), Options(granularity="medium"), Options(segments=4)):
        assert 3 in english.trace(essay, options, barriers=[3]).proposal.segmentation.boundaries


def test_threads_get_what_one_gets(english, bees):
    essays = [
        Essay.from_sentences([f"{sentence} ({number})" for sentence in bees.sentences], id="x", language="en")
        for number in range(4)
    ]
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda essay: english.trace(essay, LOW).proposal, essays))
    assert together == list(english.propose(essays, LOW))


def test_numbers_outside_the_essay_are_refused(english, bees):
    with pytest.raises(UserError, match="from 1 to 16"):
        english.trace(bees, LOW, barriers=[17])
    with pytest.raises(UserError, match="no head 12"):
        english.attention(bees, LOW, [], range(3), 12)


@pytest.mark.parametrize(
    ("starts", "used"),
    [
        (None, False),
        ([0], False),
        (range(60), False),
        ([0, 30], False),
        (range(0, 60, 5), True),
        (range(0, 60, 2), True),
    ],
)
def test_paragraphs_are_ignored_where_they_would_mislead(starts, used):
    essay = Essay.from_sentences(["A sentence."] * 60, id="x", language="en", paragraph_starts=starts)
    assert (Body(essay).paragraph_starts is not None) == used


def test_a_long_text_in_one_paragraph_gets_boundaries(english):
    parts = [essay_in(file).sentences for file in FIVE]
    essay = Essay.from_sentences(list(chain(*parts)), id="block", language="en", paragraph_starts=[0])
    assert set(accumulate(map(len, parts[:-1]))) <= set(
        english.trace(essay, Options()).proposal.segmentation.boundaries
    )
