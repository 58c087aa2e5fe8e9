import pytest

from segformer.corpus.errors import InputError
from segformer.corpus.values.segmentation import Segment, Segmentation

OUTLINE = Segmentation(
    12,
    (
        Segment(0, label="bees", sublabels=("hive",)),
        Segment(3, label="honey", level=2),
        Segment(5, level=3),
        Segment(8, label="wasps"),
    ),
)


def test_a_level_is_flat_and_keeps_the_finest_label_that_it_has():
    def flat(level):
        return [(each.start, each.label) for each in OUTLINE.at(level).segments]

    assert flat(1) == [(0, "bees"), (8, "wasps")]
    assert flat(2) == [(0, "hive"), (3, "honey"), (8, "wasps")]
    assert flat(3) == [(0, "hive"), (3, "honey"), (5, "honey"), (8, "wasps")]
    assert (OUTLINE.depth, OUTLINE.at(3).depth) == (3, 1)


def test_units_nest_and_a_topic_without_parts_is_listed_once():
    assert [(each.level, each.sentences, each.label) for each in OUTLINE.units()] == [
        (1, range(8), "bees"),
        (2, range(3), "hive"),
        (2, range(3, 8), "honey"),
        (3, range(3, 5), None),
        (3, range(5, 8), None),
        (1, range(8, 12), "wasps"),
    ]


def test_paths_give_levels():
    paths = [None, "A", "A | B", "A | B | C", "A | B | C | D", "A | E", "F | G", "F | G", "F", None]
    flat = Segmentation(len(paths), tuple(Segment(start, path) for start, path in enumerate(paths)))
    assert [each.level for each in flat.with_levels_from_paths().segments] == [1, 1, 2, 3, 3, 2, 1, 2, 1, 1]


@pytest.mark.parametrize(
    "segments", [[Segment(0, level=2)], [Segment(0), Segment(1, level=4)], [Segment(0, sublabels=("a", "b", "c"))]]
)
def test_levels_that_cannot_be_are_refused(segments):
    with pytest.raises(InputError, match="level"):
        Segmentation(3, tuple(segments))
