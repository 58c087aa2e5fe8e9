from dataclasses import replace

from segformer.corpus.values.proposal import Proposal
from segformer.corpus.values.segmentation import Segmentation
from segformer.model.describing.figures.captions import caption
from segformer.model.methods.segformer.trace import Pass, Trace


def captions(threshold, *passes):
    proposal = Proposal(segmentation=Segmentation.of(7), method="segformer")
    passes = tuple(replace(each, threshold=threshold) for each in passes)
    return [caption(Trace(proposal, passes), step) for step in range(len(passes))]


def test_a_caption_tells_of_the_gap_that_a_barrier_lifted_over_the_threshold():
    assert captions(
        0.25,
        Pass((), (0.3, 0.0, 0.87, 0.1, 0.21, 0.0), (3,)),
        Pass((3,), (0.95, 0.0, None, 0.1, 0.64, 0.0), (1, 5)),
        Pass((1, 3, 5), (None, 0.0, None, 0.12, None, 0.0), ()),
    ) == [
        "Step 1: with no barrier, the gap before sentence 4 reaches 87% and becomes a boundary.",
        "Step 2: with a barrier before sentence 4, the gap before sentence 6 rises from 21% to 64%, passes the "
        "threshold of 25% and becomes a boundary. Another is added before sentence 2.",
        "Last pass: no open gap passes the threshold of 25% (the best has 12%), so inference ends.",
    ]


def test_a_gap_that_only_waited_its_turn_is_not_said_to_rise():
    first = Pass((1,), (None, 0.0, 0.9, 0.0, 0.6, 0.0), (3,))
    for value, words in [(0.601, "stays at 60% and"), (0.4, "falls from 60% to 40% and")]:
        opening, second = captions(None, first, Pass((1, 3), (None, 0.0, None, 0.0, value, 0.0), (5,)))
        assert opening.startswith("Step 1: with a barrier before sentence 2,")
        assert f"with a barrier before sentence 4, the gap before sentence 6 {words}" in second
