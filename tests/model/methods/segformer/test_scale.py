from dataclasses import replace
from itertools import pairwise

import pytest

from segformer.corpus.values.essay import Essay
from segformer.model.methods.segformer.fixed_scale import fixed_scale_for
from segformer.model.methods.segformer.scale import scale_for
from segformer.model.network.config import SCALE_THRESHOLDS
from segformer.model.segmenting.options import Options
from tests.model.conftest import small_config
from tests.model.essays import ESSAYS, FIVE, essay_in

LEARNED = small_config(
    learns_scales=True, scale_thresholds={name: 0.1 * (row + 1) for row, name in enumerate(SCALE_THRESHOLDS)}
)


def test_each_scale_has_a_threshold_with_paragraphs_and_one_without():
    scales = [scale_for(LEARNED, Options(granularity="fine"), paragraphs) for paragraphs in (5, 0)]
    assert [scale.threshold for scale in scales] == [0.3, 0.4]


def test_auto_is_medium_in_an_essay_of_many_paragraphs():
    config = replace(LEARNED, long_paragraphs=9)
    assert [scale_for(config, Options(), count).granularity for count in (0, 8, 9)] == ["auto", "auto", "medium"]
    assert scale_for(config, Options(), 9) == scale_for(config, Options(granularity="medium"), 9)
    assert scale_for(config, Options(granularity="fine"), 9).granularity == "fine"
    assert scale_for(LEARNED, Options(), 9).granularity == "auto"


def test_a_given_threshold_keeps_the_scale():
    scale = scale_for(LEARNED, Options(threshold=0.07, granularity="coarse", sensitivity=1), 3)
    assert (scale.granularity, scale.threshold) == ("coarse", 0.07)


def test_more_sensitivity_lowers_the_threshold_and_the_papers_rule_raises_it():
    changes = ({"sensitivity": 1}, {}, {"decoding": "paper"}, {"sensitivity": -1})
    thresholds = [scale_for(LEARNED, Options(**each), 3).threshold for each in changes]
    assert all(low < high for low, high in pairwise(thresholds))


def test_without_learned_scales_the_threshold_follows_the_choice():
    config = small_config(fixed_scale=True)
    fine, auto, coarse = (fixed_scale_for(config, Options(granularity=each), 10) for each in ("fine", "auto", "coarse"))
    assert fine.threshold < auto.threshold == 0.25 < coarse.threshold


def test_one_more_sentence_changes_auto_little(english):
    whole = essay_in(*FIVE[:3])
    starts = whole.paragraph_starts
    firsts = [
        Essay.from_sentences(whole.sentences[:n], id="x", language="en", paragraph_starts=[s for s in starts if s < n])
        for n in range(20, 46)
    ]
    traces = [english.trace(essay, Options()) for essay in firsts]
    assert len({trace.proposal.threshold for trace in traces}) == 1
    for shorter, longer in pairwise(trace.passes[0].probabilities[:15] for trace in traces):
        assert longer == pytest.approx(shorter, abs=0.3)
    early = [{each for each in trace.proposal.segmentation.boundaries if each < 20} for trace in traces]
    assert all(len(shorter ^ longer) <= 1 for shorter, longer in pairwise(early))


def test_finer_granularities_give_more_segments(english):
    essay, scales = essay_in(*sorted(ESSAYS.glob("*-*"))), ("fine", "medium", "coarse")
    fine, medium, coarse = (english.trace(essay, Options(granularity=each)).proposal.segmentation for each in scales)
    assert len(fine.segments) > len(medium.segments) > len(coarse.segments) > 1


@pytest.mark.parametrize("file", FIVE, ids=lambda file: file.stem)
def test_a_five_paragraph_essay_comes_back_in_its_parts(english, file):
    essay = essay_in(file)
    assert english.trace(essay, Options()).proposal.segmentation.starts == essay.paragraph_starts


def test_a_paragraph_on_one_topic_stays_whole(english):
    proposal = english.trace(essay_in(ESSAYS / "one-bread.txt"), Options()).proposal
    assert proposal.segmentation.boundaries == ()
    assert max(proposal.probabilities) <= proposal.threshold


def test_boundaries_that_were_asked_for_by_number_are_not_tentative(english):
    essay = replace(essay_in(FIVE[0]), paragraph_starts=None)
    by_threshold = english.trace(essay, Options(threshold=0.0)).proposal
    by_number = english.trace(essay, Options(segments=len(by_threshold.segmentation.segments))).proposal
    assert by_threshold.tentative and not by_number.tentative
