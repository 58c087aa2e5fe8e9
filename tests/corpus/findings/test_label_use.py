import pytest
from scipy.stats import binomtest

from segformer.corpus.findings.groups import NO_VALUE, OTHER_VALUES, grouped
from segformer.corpus.findings.label_use import END, OTHER_LABELS, START, Categories, Outline, label_use, transitions
from segformer.corpus.measures.bootstrap import Estimate
from segformer.corpus.values.placed import NO_LABEL, placed_segments
from segformer.corpus.values.segmentation import Segment, Segmentation


def outline(*parts):
    """Each part is a label and its number of sentences."""
    plain = Segmentation.from_lengths(length for _, length in parts)
    segments = tuple(Segment(start, label=label) for start, (label, _) in zip(plain.starts, parts, strict=True))
    return Outline(plain.sentence_count, placed_segments(Segmentation(plain.sentence_count, segments)))


def categories(essays):
    return Categories(segment.label for essay in essays for segment in essay.segments)


def test_every_essay_weighs_the_same_in_a_share_and_few_essays_give_no_resampled_interval():
    essays = [outline(("lead", 1), ("claim", 1), (None, 1), ("claim", 1)), outline(("lead", 10), ("claim", 6))]
    found = label_use(essays, categories(essays))
    claim = found["claim"].figures
    assert claim["share"] == Estimate((2 / 4 + 6 / 16) / 2)
    assert (claim["count"], claim["length"]) == (Estimate(1.5), Estimate(8 / 3))
    assert claim["position"].value == pytest.approx((1.5 / 4 + 3.5 / 4 + 13 / 16) / 3)
    assert sum(each.figures["share"].value for each in found.values()) == 1 and NO_LABEL in found


@pytest.mark.parametrize("having", [0, 1, 7])
def test_the_share_of_essays_has_wilsons_interval(having):
    essays = [outline(("claim" if number < having else "lead", 2)) for number in range(7)]
    found = label_use(essays, Categories(["claim", "lead"]))["claim"].figures["present"]
    assert (found.low, found.high) == pytest.approx(binomtest(having, 7).proportion_ci(method="wilson"))


def test_more_essays_narrow_an_interval_but_more_segments_in_each_do_not():
    def width(essays, segments):
        some = [outline(*[("claim", 2 + number % 2)] * segments) for number in range(essays)]
        found = label_use(some, categories(some))["claim"].figures["length"]
        return found.high - found.low

    assert width(20, 30) == pytest.approx(width(20, 1))
    assert width(80, 1) == pytest.approx(2 * 1.96 * 0.5 / 80**0.5, rel=0.15)


def test_a_label_that_a_group_never_uses_has_no_length_and_no_interval_of_width_zero():
    found = label_use([outline(("lead", 2))] * 30, Categories(["lead", "claim"]))["claim"].figures
    assert (found["share"], found["length"]) == (Estimate(0), Estimate(None))


def test_transitions_stay_within_an_essay():
    essays = [outline(("lead", 1), ("claim", 1), ("claim", 1)), outline(("claim", 1))]
    found = {pair: (each.count, each.share.value) for pair, each in transitions(essays, categories(essays)).items()}
    assert found == {
        (START, "lead"): (1, 0.5),
        (START, "claim"): (1, 0.5),
        ("lead", "claim"): (1, 1),
        ("claim", "claim"): (1, 1 / 3),
        ("claim", END): (2, 2 / 3),
    }


def test_rare_labels_are_pooled_and_the_projects_order_is_kept():
    found = Categories([*"abcdefghijklmnop" * 2, "rare"], listed=["c", "unused", "b"])
    assert found.names[:3] == ["c", "b", "a"] and found.names[-1] == found.of("rare") == OTHER_LABELS


@pytest.mark.parametrize(
    ("values", "groups"),
    [
        (
            ["B", "a ", "A-", "A", None, "A+", "A", " "],
            {"A+": [5], "A": [1, 3, 6], "A-": [2], "B": [0], NO_VALUE: [4, 7]},
        ),
        (["10", "2,5", "2.5", "-1", "n/a", "10.0"], {"-1": [3], "2,5": [1, 2], "10": [0, 5], "n/a": [4]}),
        (["1,200", "900"], {"900": [1], "1,200": [0]}),
        (["9b", "10a"], {"9b": [0], "10a": [1]}),
    ],
)
def test_values_are_grouped_as_people_type_them(values, groups):
    assert list(grouped(dict(enumerate(values))).items()) == list(groups.items())


def test_many_numbers_are_cut_at_their_quartiles_and_many_words_are_pooled():
    scores = grouped({number: str(40 - number) for number in range(40)})
    assert {name: len(some) for name, some in scores.items()} == dict.fromkeys(
        ("1 to 10", "11 to 20", "21 to 30", "31 to 40"), 10
    )
    schools = grouped({number: f"school {min(number, 19)}" for number in range(25)})
    assert (len(schools["school 19"]), len(schools[OTHER_VALUES])) == (6, 8)
