import pytest
from hypothesis import given
from hypothesis import strategies as st

from segformer.corpus.errors import InputError
from segformer.corpus.values.annotation import Annotation
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.proposal import Proposal
from segformer.corpus.values.record import Maker, Record
from segformer.corpus.values.segmentation import Segment, Segmentation

ESSAY = Essay.from_sentences(["One.", "Two.", "Three.", "Four."], id="essay", language="en", paragraph_starts=[0, 2])


@given(st.lists(st.integers(1, 9), min_size=1, max_size=9))
def test_lengths_and_boundaries_name_the_same_segmentation(lengths):
    segmentation = Segmentation.from_lengths(lengths)
    assert list(segmentation.lengths) == lengths
    assert Segmentation.of(sum(lengths), reversed(segmentation.boundaries)) == segmentation
    assert all(
        segmentation.segment_index_at(each) == index for index, run in enumerate(segmentation.ranges) for each in run
    )


@pytest.mark.parametrize(
    ("starts", "cause"),
    [
        ([], "start at sentence 0"),
        ([1], "start at sentence 0"),
        ([0, 2, 2], "rise"),
        ([0, 4], "last"),
        ([0, "1"], "'1'"),
    ],
)
def test_an_impossible_segmentation_names_its_fault(starts, cause):
    with pytest.raises(InputError, match=cause):
        Segmentation(4, tuple(map(Segment, starts)))


def test_given_sentences_are_joined_by_paragraph_and_kept_whole():
    assert ESSAY.text == "One. Two.\n\nThree. Four."
    assert Essay.from_sentences(["A. B.", "e\u0301"], id="x", language="en").sentences == ("A. B.", "é")


@pytest.mark.parametrize("spans", [(), ((0, 3), (2, 4)), ((1, 1),), ((0, 9),)])
def test_spans_must_lie_in_the_text_in_order(spans):
    with pytest.raises(InputError):
        Essay(id="x", language="en", text="abcd", spans=spans)


def test_the_main_segmentation_is_gold_then_finished_work_then_the_proposal():
    def annotation(name, boundary, **more):
        return Annotation(annotator=name, segmentation=Segmentation.of(4, [boundary]), **more)

    def maker(*annotations):
        proposal = Proposal(segmentation=Segmentation.of(4), method="segformer", model="english")
        return Record(essay=ESSAY, proposals=(proposal,), annotations=annotations).with_best_as_main().maker

    late, early = annotation("late", 1, finished_at="2026-02-01"), annotation("early", 2, finished_at="2026-01-01")
    assert maker(annotation("unfinished", 1, finished=False)) == Maker("model", "english")
    assert maker(late, early) == Maker("annotator", "late")
    assert maker(annotation("validator", 3, role="validator"), late) == Maker("gold", "validator")
