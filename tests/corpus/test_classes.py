import pytest

from corpus.classes import by_class
from corpus.errors import InputError
from corpus.segmentation import Segment, Segmentation


def labelled(*labels):
    return Segmentation(2 * len(labels), tuple(Segment(2 * place, label=label) for place, label in enumerate(labels)))


def test_a_boundary_stays_only_where_the_class_changes():
    joined = by_class(labelled("content", "content", "ad", "ad", "content"))
    assert [(each.start, each.label) for each in joined.segments] == [(0, "content"), (4, "ad"), (8, "content")]


def test_a_segment_without_a_class_is_refused():
    with pytest.raises(InputError, match="sentence 2 has none"):
        by_class(labelled("content", None))
