from dataclasses import replace

import numpy as np
import pytest

from segformer.corpus.values.essay import Essay
from segformer.corpus.values.proposal import Proposal
from segformer.corpus.values.segmentation import Segment, Segmentation
from segformer.model.describing.figures.captions import caption
from segformer.model.describing.summaries import describe
from segformer.model.methods.registry import BUILT_IN, propose_for_all
from segformer.model.methods.request import Request
from segformer.model.segmenting.options import Options
from segformer.model.training import shapes
from segformer.model.training.examples import Example
from tests.model.segmenting.test_fitting import fitted

TWO = Options(levels=2, segments=2, threshold=0.05)
"""Whatever the checkpoint, the essay on bees then has boundaries of both levels."""


@pytest.mark.parametrize("method", BUILT_IN)
def test_the_top_level_is_the_coarse_result_and_the_rest_lies_within_it(bees, method):
    (coarse,), (proposal,) = (
        propose_for_all([bees], options, method) for options in (Options(granularity="coarse", segments=2), TWO)
    )
    assert proposal.segmentation.at(1).starts == coarse.segmentation.starts
    assert set(proposal.segmentation.levels.values()) == {1, 2}
    (top,) = coarse.segmentation.boundaries
    assert proposal.probability_of(top) == coarse.probability_of(top)
    assert (proposal.settings["levels"], proposal.settings["granularity"]) == (2, "auto")


def test_passes_and_attention_go_level_by_level(english, bees):
    trace = english.trace(bees, TWO)
    first, second, *_, last = trace.passes
    assert [trace.proposal] == list(english.propose([bees], TWO))
    assert tuple(each.added for each in trace.passes) == (*trace.proposal.steps, ())
    assert [(each.level, each.threshold) for each in (first, second, last)] == [(1, None), (2, 0.05), (2, 0.05)]
    assert second.barriers == first.added
    assert caption(trace, 1).startswith("Step 2, level 2: with a barrier before")
    for step, scale in ((0, "coarse"), (1, "medium")):
        shown, weights = Request(options=TWO).attention(bees, step, range(17), None)
        assert np.array_equal(
            weights.forward, english.attention(bees, Options(granularity=scale), shown.barriers, range(17)).forward
        )


def test_fine_ends_the_outline_at_the_finest_scale(english, bees):
    outline = english.trace(bees, Options(levels=2, granularity="fine")).proposal.segmentation
    medium = english.trace(bees, Options(granularity="medium")).proposal.segmentation
    fine = english.trace(bees, Options(granularity="fine"), barriers=medium.boundaries).proposal.segmentation
    assert (outline.at(1).starts, outline.starts) == (medium.starts, fine.starts)


def test_headings_and_barriers_keep_their_levels_as_far_as_they_are_asked_for(english, bees):
    sentences = [*bees.sentences[:6], "Part", "Chapter", *bees.sentences[6:13], "Detail", *bees.sentences[13:]]
    essay = Essay.from_sentences(sentences, id="a", language="en", headings=[6, 7, 15], heading_levels=[1, 2, 3])
    found = [
        english.trace(essay, Options(levels=levels, threshold=1), barriers={3: 2}).proposal.segmentation.levels
        for levels in (1, 2, 3)
    ]
    assert found == [{3: 1, 6: 1, 15: 1}, {3: 2, 6: 1, 15: 2}, {3: 2, 6: 1, 15: 3}]


def test_a_cut_for_length_is_of_the_finest_level(bees):
    request = Request.of(levels=2, threshold=1, max_sentences=9)
    (proposal,) = request.propose([bees], pytest.fail)
    assert set(proposal.segmentation.levels.values()) == {2}


@pytest.mark.parametrize("method", ["segformer", "c99"])
def test_excluded_lines_change_nothing_and_start_no_segment(bees, method):
    sentences = ["Name of a pupil", *bees.sentences[:13], "Figure 1", *bees.sentences[13:], "References", "A book"]
    essay = Essay.from_sentences(sentences, id="a", language="en", headings=[19], excluded=[0, 14, 19, 20])
    options = Options(segments=8, paragraphs=False)
    plain, found = propose_for_all([bees, essay], options, method)
    moved = {start: start + 1 + (start >= 13) for start in range(1, 17)}
    assert found.segmentation.boundaries == tuple(moved[start] for start in plain.segmentation.boundaries)
    assert [found.probability_of(start) for start in moved.values()] == list(plain.probabilities)


def test_training_takes_the_top_level_from_levels(bees):
    example = Example.of(replace(bees, excluded=(0,)), Segmentation.nested(17, {3: 2, 6: 1, 13: 2}))
    assert (example.starts, shapes.top_level(example).starts) == ([0, 2, 5, 12], [0, 5])


@pytest.mark.parametrize("method", ["segformer", "c99"])
def test_a_subheading_stays_under_its_heading_and_counts_as_no_topic(bees, method):
    sentences = ["Part", *bees.sentences[:3], "First", *bees.sentences[3:9], "Second", *bees.sentences[9:]]
    essay = Essay.from_sentences(sentences, id="a", language="en", headings=[0, 4, 11], heading_levels=[1, 2, 2])

    def topics(**options):
        request = Request.of(method=method, levels=2, **options)
        return next(request.propose([essay], pytest.fail)).segmentation.at(1).boundaries

    assert len(topics(segments=3)) == 2
    assert min(*topics(segments=3), *topics(threshold=0)) > 11


def test_a_cut_for_length_has_the_label_of_what_it_cuts(bees):
    whole = Segmentation(17, (Segment(0, label="bees", sublabels=("hives",)), Segment(13, level=2)))
    proposal = Proposal(segmentation=whole, method="segformer", settings={"levels": 2}, probabilities=(0.1,) * 16)
    cut = fitted(bees, proposal, max_sentences=9).segmentation
    assert [each.label for each in cut.at(2).segments] == ["hives", "hives", "bees"]


@pytest.mark.parametrize("headings", [(), (0,)])
def test_nothing_is_proposed_where_all_running_text_is_excluded(english, bees, headings):
    essay = replace(bees, headings=headings, excluded=tuple(range(len(headings), 17)))
    for method in ("segformer", "c99"):
        (proposal,) = propose_for_all([essay], Options(segments=3), method)
        assert not proposal.segmentation.boundaries
    assert len(describe(english, essay, Segmentation.of(17, [6]), Options())) == 2
    assert english.attention(essay, Options(), [6], range(3, 17)).forward.shape == (14, 14)
