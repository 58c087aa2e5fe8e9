import pytest

from segformer.corpus.measures.bootstrap import Estimate
from segformer.corpus.measures.sway import Response, sway

ASSISTED = Response(proposed=4, kept=3, blind=False)
BLIND = Response(proposed=4, kept=1, blind=True)


def test_sway_is_the_extra_share_of_proposed_boundaries_kept():
    found = sway([[ASSISTED, BLIND], [ASSISTED], [], [ASSISTED, BLIND]] * 5)
    assert (found.assisted.value, found.blind.value, found.difference.value) == (0.75, 0.25, 0.5)
    assert (found.assisted_annotations, found.blind_annotations) == (15, 10)
    assert found.difference.excludes_zero


@pytest.mark.parametrize(("few", "many"), [(BLIND, ASSISTED), (ASSISTED, BLIND)])
def test_a_few_essays_of_one_kind_show_no_sway_however_many_the_other_has(few, many):
    without_boundaries = few._replace(proposed=0, kept=0)
    found = sway([[few, few], *[[without_boundaries]] * 20, *[[many]] * 50])
    assert found.difference == Estimate(0.5) and not found.has_enough_essays


def test_sway_needs_both_kinds_of_work():
    assert sway([]) is None
    assert sway([[ASSISTED], [ASSISTED]]) is None
