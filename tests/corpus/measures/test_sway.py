from segformer.corpus.measures.sway import Response, sway

ASSISTED = Response(proposed=4, kept=3, blind=False)
BLIND = Response(proposed=4, kept=1, blind=True)


def test_sway_is_the_extra_share_of_proposed_boundaries_kept():
    found = sway([[ASSISTED, BLIND], [ASSISTED], [], [ASSISTED, BLIND]])
    assert (found.assisted.value, found.blind.value, found.difference.value) == (0.75, 0.25, 0.5)
    assert (found.assisted_annotations, found.blind_annotations) == (3, 2)
    assert found.difference.excludes_zero


def test_sway_needs_both_kinds_of_work():
    assert sway([]) is None
    assert sway([[ASSISTED], [ASSISTED]]) is None
