from corpus.segmentation import Segmentation
from corpus.sway import Response, sway

PROPOSAL = Segmentation.of(20, [4, 8, 12, 16])
ASSISTED = Response(Segmentation.of(20, [4, 8, 12]), PROPOSAL, blind=False)
BLIND = Response(Segmentation.of(20, [4, 9]), PROPOSAL, blind=True)


def test_sway_is_the_extra_share_of_proposed_boundaries_kept():
    found = sway([[ASSISTED, BLIND], [ASSISTED], [], [ASSISTED, BLIND]])
    assert (found.assisted.value, found.blind.value, found.difference.value) == (0.75, 0.25, 0.5)
    assert (found.assisted_annotations, found.blind_annotations) == (3, 2)
    assert found.difference.excludes_zero


def test_sway_needs_both_kinds_of_work():
    assert sway([]) is None
    assert sway([[ASSISTED], [ASSISTED]]) is None
