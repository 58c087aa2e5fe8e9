"""Corpora that the experiments put together from real sections. The same essays always give the same corpus."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

from segformer.model.training.examples import Example, Section

PLACES_OF_ONE_TOPIC: dict[int, list[tuple[int, ...]]] = {
    0: [()],
    2: [(0, 2), (0, 3), (0, 4), (1, 3), (1, 4), (2, 4)],
    3: [(0, 2, 4)],
}
"""The places among five where 0, 2 or 3 sections can stand without being neighbours."""


def with_interference(examples: Sequence[Example], alike: int, count: int) -> list[Example]:
    """As in Figure 7 of Bai et al.: five random sections, of which `alike` share a topic and are not neighbours."""
    random = Random(0)
    by_topic: dict[str, list[Section]] = {}
    for section in (section for example in examples for section in example.sections):
        if section.label:
            by_topic.setdefault(section.label, []).append(section)
    topics = sorted(topic for topic, sections in by_topic.items() if len(sections) >= 10)

    def essay() -> Example:
        repeated, *others = random.sample(topics, 6)
        places = random.choice(PLACES_OF_ONE_TOPIC[alike])
        same = dict(zip(places, random.sample(by_topic[repeated], alike), strict=True))
        return Example(tuple(same.get(place) or random.choice(by_topic[topic]) for place, topic in enumerate(others)))

    return [essay() for _ in range(count)]


def with_insertions(hosts: Sequence[Example], inserts: Sequence[Example]) -> list[Example]:
    """Imitates advertisements: puts one or two runs of short sections from an insert into each host, labelled "ad"."""
    random = Random(0)
    assembled = []
    for host in hosts:
        sections = [replace(section, label="content") for section in host.sections]
        insert = random.choice(inserts).sections
        for _ in range(random.randint(1, 2)):
            run = insert[random.randrange(len(insert)) :][: random.randint(1, 3)]
            place = random.randint(1, len(sections))
            sections[place:place] = [replace(section.first(6), label="ad") for section in run]
        assembled.append(replace(host, sections=tuple(sections)))
    return assembled
