"""Training examples: essays as lists of sections that can be cut, shuffled and joined."""

from bisect import bisect_left
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Self

from segformer.corpus.values.essay import Essay
from segformer.corpus.values.segmentation import Segment, Segmentation
from segformer.model.network.config import ModelConfig
from segformer.model.segmenting.body import Body, paragraphs_help, shown_paragraphs
from segformer.model.segmenting.options import Granularity


@dataclass(frozen=True, kw_only=True)
class Section:
    sentences: tuple[str, ...]
    breaks: tuple[int, ...] = ()
    """Which of its sentences start a paragraph."""
    label: str | None = None
    path: tuple[str, ...] = ()
    """Its heading, preceded by those of the enclosing sections."""
    given: bool = False
    """Whether a heading in the text starts it, so that its boundary is always given and never predicted."""

    def first(self, count: int) -> Self:
        return replace(self, sentences=self.sentences[:count], breaks=self.breaks[: bisect_left(self.breaks, count)])


@dataclass(frozen=True)
class Example:
    sections: tuple[Section, ...]
    language: str = "en"
    granularity: Granularity = "auto"
    """The scale input for a network that learns scales."""

    @classmethod
    def of(cls, essay: Essay, segmentation: Segmentation) -> Self:
        """Headings and excluded lines are left out, as in inference."""
        body = Body(essay)
        sentences, headed = body.sentences, set(body.starts(body.heading_levels))
        segments = {body.place_of(segment.start): segment for segment in segmentation.segments}
        topics = segmentation.at(1)
        is_nested = len(topics.segments) < len(segmentation.segments)

        def path(segment: Segment) -> tuple[str, ...]:
            """Explicit levels take precedence over the heading's path."""
            return (str(topics.segment_index_at(segment.start)), str(segment.start)) if is_nested else segment.path

        sections = (
            Section(
                sentences=tuple(sentences[start:end]),
                breaks=tuple(place - start for place in body.breaks if start <= place < end),
                label=segments[start].label,
                path=path(segments[start]),
                given=start in headed,
            )
            for start, end in pairwise(sorted({*segments, len(body)}))
        )
        return cls(tuple(sections), essay.language)

    def __len__(self) -> int:
        return sum(len(section.sentences) for section in self.sections)

    @cached_property
    def starts(self) -> list[int]:
        return list(accumulate((len(section.sentences) for section in self.sections[:-1]), initial=0))

    @property
    def sentences(self) -> list[str]:
        return [sentence for section in self.sections for sentence in section.sentences]

    @property
    def breaks(self) -> list[int]:
        """The paragraph starts. Empty when they are unknown."""
        places = {start + each for start, section in self._placed() for each in section.breaks}
        return sorted({0, *places}) if places else []

    @property
    def shows_paragraphs(self) -> bool:
        return paragraphs_help(self.breaks, len(self))

    def scale(self, config: ModelConfig) -> Granularity:
        return config.scale_of(self.granularity, len(shown_paragraphs(self.breaks, len(self))))

    @property
    def given(self) -> list[int]:
        """The boundaries that headings make."""
        return [start for start, section in self._placed() if start and section.given]

    @cached_property
    def segmentation(self) -> Segmentation:
        return Segmentation(len(self), tuple(Segment(start, label=each.label) for start, each in self._placed()))

    def as_essay(self, id: str = "example") -> Essay:
        return Essay.from_sentences(self.sentences, id=id, language=self.language, paragraph_starts=self.breaks or None)

    def without_paragraphs(self) -> Self:
        return replace(self, sections=tuple(replace(section, breaks=()) for section in self.sections))

    def _placed(self) -> list[tuple[int, Section]]:
        return list(zip(self.starts, self.sections, strict=True))
