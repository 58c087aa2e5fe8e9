import pytest

from segformer.corpus.errors import InputError
from segformer.corpus.values.classes import by_class
from segformer.corpus.values.segmentation import Segment, Segmentation


def labelled(*labels):
    return Segmentation(2 * len(labels), tuple(Segment(2 * place, label=label) for place, label in enumerate(labels)))


def test_a_boundary_stays_only_where_the_class_changes():
    joined = by_class(labelled("content", "content", "ad", "ad", "content"))
    assert [(each.start, each.label) for each in joined.segments] == [(0, "content"), (4, "ad"), (8, "content")]


def test_a_part_has_its_own_class_or_else_that_of_its_topic():
    parts = Segment(0, label="content", sublabels=("ad",)), Segment(2, level=2), Segment(4, label="content")
    joined = by_class(Segmentation(6, parts))
    assert joined == Segmentation(6, (Segment(0, label="ad"), Segment(2, label="content")))


def test_a_segment_without_a_class_is_refused():
    with pytest.raises(InputError, match="sentence 2 has none"):
        by_class(labelled("content", None))
