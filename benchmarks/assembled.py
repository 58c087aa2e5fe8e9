"""Corpora that the experiments put together from parts of real essays. The same essays always give the same corpus.

None has paragraphs, which would give the boundaries away.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

from segformer.cli.true_boundaries import segmented_essays
from segformer.model.training.examples import Example, Section

PLACES_OF_ONE_TOPIC = {0: [()], 2: [(0, 2), (0, 3), (0, 4), (1, 3), (1, 4), (2, 4)], 3: [(0, 2, 4)]}
"""Where so many of five sections can stand with no two side by side."""


def read(folder: Path, *names: str) -> list[Example]:
    """Corpora by their names, such as `wiki-en.test`."""
    essays = (pair for name in names for pair in segmented_essays(folder / f"{name}.jsonl.xz"))
    return [Example.of(*pair).without_paragraphs() for pair in essays]


def passages(examples: Sequence[Example], count: int, each: tuple[int, int] = (10, 10)) -> list[Example]:
    """After Choi: passages of 3 to 11 sentences, each from anywhere in another essay. `each` bounds their number."""
    random = Random(0)

    def passage(example: Example) -> Sequence[str]:
        length = random.randint(3, 11)
        return example.sentences[random.randint(0, max(0, len(example) - length)) :][:length]

    draws = [random.sample(examples, random.randint(*each)) for _ in range(count)]
    return [_joined(map(passage, drawn), drawn[0].language) for drawn in draws]


def whole_texts(examples: Sequence[Example], each: int = 4) -> list[Example]:
    """After Labadié and Prince: whole essays, with no boundaries but those between them. None is used twice."""
    texts = [example.sentences for example in Random(0).sample(examples, len(examples))]
    firsts = range(0, len(texts) - each + 1, each)
    return [_joined(texts[first : first + each], examples[0].language) for first in firsts]


def with_interference(examples: Sequence[Example], alike: int, count: int) -> list[Example]:
    """After Bai et al., Figure 7: five random sections, of which `alike` have one topic and are not neighbours."""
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
    """After advertorials: each host gets one or two runs of one to three short sections of an insert, as "ad"."""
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


def _joined(texts: Iterable[Sequence[str]], language: str) -> Example:
    return Example(tuple(Section(sentences=tuple(sentences)) for sentences in texts), language)
