"""Data augmentation: makes shorter, coarser or single-topic essays from a segmented one."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from random import Random

from segformer.model.training.examples import Example, Section

PARAGRAPH = range(3, 13)
"""The lengths, in sentences, of a paragraph that can be a topic of a short essay."""
SINGLE = range(5, 15)
LONG_SECTION = 16


def cut(example: Example, sections: int, random: Random) -> Example:
    """A random run of `sections` consecutive sections, or all of them if there are fewer."""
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
    """Joins one random section from each example."""
    return replace(examples[0], sections=tuple(random.choice(example.sections) for example in examples))


def shortened(
    example: Example, random: Random, sections: tuple[int, int] = (3, 6), sentences: tuple[int, int] = (2, 5)
) -> Example:
    """A short essay: some neighbouring sections, each cut to its first few sentences."""
    kept = cut(example, random.randint(*sections), random).sections
    return replace(example, sections=tuple(section.first(random.randint(*sentences)) for section in kept))


def one_paragraph_per_section(example: Example) -> Example:
    """Makes each section one paragraph, unless the example's paragraphs are unknown."""
    breaks = (0,) if example.breaks else ()
    return replace(example, sections=tuple(replace(section, breaks=breaks) for section in example.sections))


def by_paragraphs(example: Example, *, keeps_breaks: bool = False) -> Example:
    """Each paragraph becomes a section. One that is too short for a topic joins a neighbour in its own section."""

    def parts(section: Section) -> Iterator[Section]:
        starts = [0]
        for start in section.breaks:
            if min(start - starts[-1], len(section.sentences) - start) >= PARAGRAPH.start:
                starts.append(start)
        for start, end in pairwise((*starts, len(section.sentences))):
            inner = [each - start for each in section.breaks if keeps_breaks and start < each < end]
            own = section.sentences[start:end]
            yield replace(section, sentences=own, breaks=(0, *inner), given=section.given and not start)

    return replace(example, sections=tuple(part for section in example.sections for part in parts(section)))


def short_essays(example: Example, random: Random) -> Iterator[Example]:
    """Runs of 3 to 7 neighbouring real paragraphs of 3 to 12 sentences, each a section. No two overlap."""
    for fits, group in groupby(_paragraphs(example), lambda each: len(each.sentences) in PARAGRAPH):
        left = tuple(group) if fits else ()
        while len(left) >= 3:
            count = random.randint(3, 7)
            yield replace(example, sections=left[:count])
            left = left[count:]


def single_paragraphs(example: Example, lengths: range = SINGLE) -> list[Example]:
    """Short texts on one topic."""
    return [replace(example, sections=(each,)) for each in _paragraphs(example) if len(each.sentences) in lengths]


def _paragraphs(example: Example) -> list[Section]:
    sentences = example.sentences
    return [Section(sentences=tuple(sentences[a:b]), breaks=(0,)) for a, b in pairwise((*example.breaks, len(example)))]


def has_levels(example: Example) -> bool:
    return any(len(section.path) > 1 for section in example.sections)


def shows_top_level(example: Example) -> bool:
    """Whether the top-level sections are known. A flat essay may have lost its levels, so it needs long sections."""
    if has_levels(example):
        return len({section.path[:1] for section in example.sections}) > 1
    return has_long_sections(example)


def has_long_sections(example: Example) -> bool:
    return len(example) >= LONG_SECTION * len(example.sections)


def halved(example: Example) -> Example:
    """Cuts each section to its first half, keeping at least 4 sentences."""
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
    """The example in lower case, without punctuation or paragraphs, like a raw transcript."""

    def bare(section: Section) -> Section:
        sentences = (" ".join(re.findall(r"\w+", sentence.lower())) or sentence for sentence in section.sentences)
        return replace(section, sentences=tuple(sentences), breaks=())

    return replace(example, sections=tuple(map(bare, example.sections)))
