from dataclasses import replace
from itertools import accumulate, chain
from random import Random

import pytest

from segformer.corpus.errors import UserError
from segformer.corpus.values.essay import Essay
from segformer.model.methods.registry import BUILT_IN, propose_for_all, segmenter_for
from segformer.model.methods.unsupervised.calibration import calibrations
from segformer.model.methods.unsupervised.kinds import kind_of
from segformer.model.methods.unsupervised.segmenter import ON_STEMS, ON_VECTORS
from segformer.model.methods.unsupervised.words import stems_of
from segformer.model.segmenting.options import Options
from tests.model.essays import FIVE, essay_in

UNSUPERVISED = [*ON_VECTORS, *ON_STEMS]
PASSAGES = (
    "Bees gather nectar from flowers. The bees carry nectar to the hive. In the hive, nectar becomes honey. "
    "Bees seal the honey with wax. The keeper takes honey and wax from the hive. Flowers need the bees too.",
    "A bank lends money at interest. The interest on a loan is the bank's income. Savers lend their money to the bank. "
    "The bank pays savers less interest. A bad loan costs the bank money. So the bank checks every loan.",
    "A volcano erupts when magma rises. Magma that leaves a volcano is lava. The lava cools into rock. "
    "Ash and rock fall around the volcano. Old lava builds the volcano higher. Below it, the magma gathers again.",
)
SENTENCES = [f"{sentence.rstrip('.')}." for passage in PASSAGES for sentence in passage.split(". ")]


def essay_of(sentences=SENTENCES, **layout):
    return Essay.from_sentences(sentences, id="essay", language="en", **layout)


def propose(method, essay, **options):
    (proposal,) = propose_for_all([essay], Options(**options), method)
    return proposal


def made_up(lengths, shared=0):
    """A text for each length, with words of its own. `shared` words of each sentence are common to all."""
    random = Random(0)

    def words(text, count):
        return [f"{chr(97 + text)}q{random.choice('bcdfg')}{random.choice('hjkmnp')}" for _ in range(count)]

    texts = (text for text, length in enumerate(lengths) for _ in range(length))
    return essay_of([" ".join(words(text, 5 - shared) + words(25, shared)) for text in texts])


@pytest.mark.parametrize("method", UNSUPERVISED)
def test_the_best_two_cuts_lie_between_three_passages(method):
    proposal = propose(method, essay_of(), segments=3)
    assert proposal.segmentation.boundaries == (6, 12)
    assert (proposal.method, proposal.threshold, proposal.steps) == (method, None, ((6, 12),))


@pytest.mark.parametrize("method", UNSUPERVISED)
def test_every_boundary_passes_the_threshold_and_sensitivity_only_adds(method):
    proposals = [propose(method, essay_of(), sensitivity=each) for each in (-1, 0, 1)]
    fewer, usual, more = (set(each.segmentation.boundaries) for each in proposals)
    assert fewer <= usual <= more
    assert usual >= {6, 12}
    assert proposals[0].threshold > proposals[1].threshold > proposals[2].threshold
    assert all(proposals[1].threshold <= proposals[1].probability_of(boundary) <= 1 for boundary in usual)
    assert not propose(method, essay_of(), threshold=1).segmentation.boundaries


@pytest.mark.parametrize("method", BUILT_IN)
@pytest.mark.parametrize("sentences", [["One."], ["One.", "Two."], ["?!", "…", "1"], ["The same again."] * 40])
def test_essays_with_nothing_to_go_by_are_handled(method, sentences):
    proposal = propose(method, essay_of(sentences))
    assert proposal.segmentation.sentence_count == len(sentences)
    assert all(0 <= score <= 1 for score in proposal.probabilities)
    assert len(propose(method, essay_of(sentences), segments=3).segmentation.segments) == min(3, len(sentences))


@pytest.mark.parametrize("method", UNSUPERVISED)
def test_repeating_one_sentence_makes_no_boundary(method):
    assert not propose(method, essay_of(["Bees gather nectar."] * 40)).segmentation.boundaries


@pytest.mark.parametrize("method", UNSUPERVISED)
def test_a_heading_starts_a_segment_and_counts_among_those_asked_for(method):
    essay = essay_of(["Title", *SENTENCES[:6], "Banks", *SENTENCES[6:]], headings=[0, 7])
    proposal = propose(method, essay, segments=3)
    assert proposal.segmentation.boundaries == (7, 14)
    assert proposal.probability_of(7) is None
    assert proposal.steps == ((14,),)


@pytest.mark.parametrize("method", UNSUPERVISED)
def test_boundaries_move_to_paragraph_starts_unless_told_not_to(method):
    essay = essay_of(paragraph_starts=[0, 7, 12])
    assert propose(method, essay).segmentation.boundaries == (7, 12)
    assert 6 in propose(method, essay, paragraphs=False).segmentation.boundaries


def test_a_method_that_counts_words_refuses_a_model():
    with pytest.raises(UserError, match="C99 counts words"):
        list(propose_for_all([essay_of()], Options(), "c99", "english-fast"))


def test_every_method_is_calibrated_for_every_granularity():
    assert set(calibrations()) == {"english-fast", "multilingual"}
    for calibration in calibrations().values():
        assert {method: set(each) for method, each in calibration.settings.items()} == {
            method: {"fine", "medium", "coarse"} for method in UNSUPERVISED
        }


@pytest.mark.parametrize(
    ("essay", "kind"),
    [
        (essay_of(), "single text"),
        (made_up([8] * 6, shared=3), "single text"),
        (made_up([6] * 10), "joined passages"),
        (made_up([50, 70, 60]), "joined texts"),
    ],
)
def test_joined_texts_are_told_from_a_single_one(essay, kind):
    for calibration in calibrations().values():
        assert kind_of(stems_of(essay.sentences, "en"), calibration.kind_weights) == kind


def test_auto_gives_a_single_text_to_segformer_as_it_is():
    auto, alone = propose("auto", essay_of()), propose("segformer", essay_of())
    assert replace(auto, method="segformer", settings=alone.settings) == alone


@pytest.mark.parametrize("language", ["en", "de"])
def test_autos_choice_for_joined_texts_finds_where_short_essays_meet(language):
    """The essays are English, and the language only picks the calibration and the vectors."""
    texts = [essay_in(file).sentences * 2 for file in FIVE]
    auto = segmenter_for("auto", language)
    proposal = auto.follow(auto.calibration.choices["joined texts"], essay_of([*chain(*texts)]), Options())
    assert proposal.segmentation.boundaries == pytest.approx(list(accumulate(map(len, texts)))[:-1], abs=6)


def test_auto_cuts_joined_texts_only_between_them_unless_told_otherwise():
    essay = essay_of(SENTENCES[:6] * 8 + SENTENCES[6:12] * 10 + SENTENCES[12:] * 8)
    proposal = propose("auto", essay)
    choice = calibrations()["english-fast"].choices["joined texts"]
    assert proposal.segmentation.boundaries == (48, 108)
    assert (proposal.method, proposal.settings["kind"]) == ("auto", "joined texts")
    assert (proposal.settings["chosen"], proposal.threshold) == (choice.method, choice.setting.threshold)
    fine = propose("auto", essay, granularity="fine")
    assert fine.threshold == calibrations()["english-fast"].settings[choice.method]["fine"].threshold
    assert {48, 108} <= set(fine.segmentation.boundaries)
    assert propose("auto", essay, threshold=1).segmentation.boundaries == ()
