"""Other essays that can be made from a segmented one: shorter, longer in their segments, or on one topic."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby
from random import Random

from model.training.examples import Example, Section

ONE_TOPIC_LENGTHS = range(6, 31)
"""In sentences: as long as the essays that `shortened` makes by default."""
LONG_SECTION = 16


def cut(example: Example, sections: int, random: Random) -> Example:
    """So many neighbouring sections, or all that there are."""
    first = random.randint(0, max(0, len(example.sections) - sections))
    return replace(example, sections=example.sections[first : first + sections])


def at_most(example: Example, sentences: int, random: Random) -> Example:
    """Whole sections are dropped from either end until it fits."""
    while len(example) > sentences and len(example.sections) > 1:
        example = cut(example, len(example.sections) - 1, random)
    return example


def shuffled(example: Example, random: Random) -> Example:
    return replace(example, sections=tuple(random.sample(example.sections, len(example.sections))))


def joined(examples: Sequence[Example], random: Random) -> Example:
    """A section of each."""
    return replace(examples[0], sections=tuple(random.choice(example.sections) for example in examples))


def shortened(
    example: Example, random: Random, sections: tuple[int, int] = (3, 6), sentences: tuple[int, int] = (2, 5)
) -> Example:
    """A short essay: some neighbouring sections, each cut to its first few sentences."""
    kept = cut(example, random.randint(*sections), random).sections
    return replace(example, sections=tuple(section.first(random.randint(*sentences)) for section in kept))


def first_paragraphs(example: Example, random: Random) -> Example:
    """An essay with a paragraph for each topic: some neighbouring sections, each cut to its first."""
    kept = cut(example, random.randint(3, 6), random).sections
    ends = (next((place for place in each.breaks if place > 1), len(each.sentences)) for each in kept)
    return replace(example, sections=tuple(each.first(min(end, 10)) for each, end in zip(kept, ends, strict=True)))


def single_sections(example: Example) -> list[Example]:
    """Short texts on one topic."""
    fitting = (section for section in example.sections if len(section.sentences) in ONE_TOPIC_LENGTHS)
    return [replace(example, sections=(section,)) for section in fitting]


def has_levels(example: Example) -> bool:
    return any(len(section.path) > 1 for section in example.sections)


def shows_top_level(example: Example) -> bool:
    """An essay without subsections may have lost its levels, so it counts only when its sections are long."""
    return has_levels(example) or len(example) >= LONG_SECTION * len(example.sections)


def halved(example: Example) -> Example:
    """The same sections, as a briefer author would have them."""
    return replace(example, sections=tuple(each.first(max(4, len(each.sentences) // 2)) for each in example.sections))


def top_level(example: Example) -> Example:
    """Subsections become part of their section. Without headings there are no levels, and nothing changes."""

    def merged(sections: Iterable[Section]) -> Section:
        parts = Example(tuple(sections))
        labels = {section.label for section in parts.sections}
        label = labels.pop() if len(labels) == 1 else None
        return replace(parts.sections[0], sentences=tuple(parts.sentences), breaks=tuple(parts.breaks), label=label)

    groups = groupby(example.sections, lambda section: section.path[:1] or object())
    return replace(example, sections=tuple(merged(sections) for _, sections in groups))


def without_preface(example: Example) -> Example:
    return replace(example, sections=example.sections[1:]) if len(example.sections) > 2 else example


def unpunctuated(example: Example) -> Example:
    """As a transcript or a stripped corpus would have it."""

    def bare(section: Section) -> Section:
        sentences = (" ".join(re.findall(r"\w+", sentence.lower())) or sentence for sentence in section.sentences)
        return replace(section, sentences=tuple(sentences), breaks=())

    return replace(example, sections=tuple(map(bare, example.sections)))
