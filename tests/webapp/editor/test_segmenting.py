from segformer.corpus.errors import UserError
from segformer.corpus.values.proposal import Proposal
from segformer.corpus.values.segmentation import Segment, Segmentation
from segformer.webapp.editor.segmenting import with_decided_gaps_kept
from segformer.webapp.editor.warm_up import WarmUp


def proposal(boundaries, probabilities):
    return Proposal(segmentation=Segmentation.of(5, boundaries), method="segformer", probabilities=probabilities)


def test_a_boundary_that_a_person_added_is_never_credited_to_the_model():
    earlier = proposal([1], (0.9, 0.1, 0.1, 0.2))
    again = with_decided_gaps_kept(proposal([1, 2, 4], (None, None, 0.1, 0.6)), {1, 2}, earlier)
    assert again.segmentation.boundaries == (1, 4)
    assert again.probabilities == (0.9, None, 0.1, 0.6)


def test_an_accepted_boundary_keeps_its_heading_under_a_new_proposal():
    earlier = Proposal(segmentation=Segmentation(5, (Segment(0), Segment(2, "Floods"))), method="segformer")
    assert (
        with_decided_gaps_kept(proposal([2], (0.1, None, 0.1, 0.1)), {2}, earlier).segmentation == earlier.segmentation
    )


def test_a_removed_boundary_still_counts_as_removed_under_a_new_proposal():
    again = with_decided_gaps_kept(proposal([4], (0.8, 0.1, 0.1, 0.6)), {1}, proposal([1], (0.9, 0.1, 0.1, 0.2)))
    assert again.segmentation.boundaries == (1, 4)


def test_a_failed_warm_up_says_why_and_is_tried_again(monkeypatch):
    causes = ["No network.", "Still no network."]

    def fail(*_):
        raise UserError(causes.pop(0))

    monkeypatch.setattr("segformer.model.methods.registry.segformer_for", fail)
    warm_up = WarmUp()
    for cause in list(causes):
        warm_up.start()
        warm_up._thread.join()
        assert warm_up.state.failure == cause
