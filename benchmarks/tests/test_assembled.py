"""The corpora that the experiments assemble have the properties that their tables claim."""

from collections import Counter
from itertools import pairwise

import pytest

from benchmarks.experiments.assembled import with_insertions, with_interference
from segformer.model.training.examples import Example, Section

EXAMPLES = [
    Example(tuple(Section(sentences=(f"{essay} {topic} a", f"{essay} {topic} b"), label=topic) for topic in "uvwxyz"))
    for essay in range(12)
]


@pytest.mark.parametrize("alike", [0, 2, 3])
def test_interfering_sections_share_a_topic_and_are_never_neighbours(alike):
    for example in with_interference(EXAMPLES, alike, 20):
        labels = [section.label for section in example.sections]
        assert sorted(Counter(labels).values()) == [1] * (5 - alike) + [alike] * bool(alike)
        assert all(before != after for before, after in pairwise(labels))


def test_insertions_are_labelled_and_leave_the_host_whole():
    for host, example in zip(EXAMPLES[:6], with_insertions(EXAMPLES[:6], EXAMPLES[6:]), strict=True):
        content = [section.sentences for section in example.sections if section.label == "content"]
        assert content == [section.sentences for section in host.sections]
        assert {section.label for section in example.sections} == {"content", "ad"}
