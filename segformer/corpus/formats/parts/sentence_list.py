"""Builds a record from a file that lists its sentences one by one."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from segformer.corpus import limits
from segformer.corpus.formats.parts.layers import Layer, merge_subsegment, record_of, strip_empty_sublabels
from segformer.corpus.source import Source
from segformer.corpus.splitting import check_text
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.record import Maker, Record
from segformer.corpus.values.segmentation import Segment, Segmentation


@dataclass
class SentenceList:
    """`open_segment` and `open_paragraph` apply to the next sentence added.

    A segment without sentences is replaced by the next one, unless that is its sub-segment.
    """

    sentences: list[str] = field(default_factory=list)
    paragraphs: set[int] = field(default_factory=set)
    headings: dict[int, int] = field(default_factory=dict)
    """Maps each heading's sentence number to its level."""
    excluded: list[int] = field(default_factory=list)
    segments: dict[int, Segment] = field(default_factory=dict)
    characters: int = 0

    def open_segment(
        self,
        heading: str | None = None,
        label: str | None = None,
        note: str | None = None,
        level: int = 1,
        sublabels: Iterable[str | None] = (),
    ) -> None:
        start = len(self.sentences)
        outer = self.segments.get(start, None if start else Segment(0))
        segment = Segment(start, heading or None, label or None, note or None, level, strip_empty_sublabels(sublabels))
        self.segments[start] = merge_subsegment(outer, segment) if outer and outer.level < level else segment

    def open_paragraph(self) -> None:
        self.paragraphs.add(len(self.sentences))

    def add(self, sentence: str, *, heading_level: int = 0, excluded: bool = False) -> None:
        if sentence.strip():
            if heading_level:
                self.headings[len(self.sentences)] = heading_level
            if excluded:
                self.excluded.append(len(self.sentences))
            self.sentences.append(sentence)
            self.characters += len(sentence)
            limits.check(self.characters, limits.ESSAY_CHARACTERS, "characters", "The essay")
            limits.check(len(self.sentences), limits.ESSAY_SENTENCES, "sentences", "The essay")

    def record(
        self,
        source: Source,
        id: str,
        maker: Maker,
        *,
        language: str | None = None,
        title: str | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> Record:
        count = len(self.sentences)
        text = " ".join(self.sentences)
        check_text(text)
        essay = Essay.from_sentences(
            self.sentences,
            id=id,
            language=source.language(language, text),
            paragraph_starts=sorted(self.paragraphs - {count}) or None,
            headings=list(self.headings),
            heading_levels=list(self.headings.values()),
            excluded=self.excluded,
            title=title or None,
            metadata=metadata,
        )
        segments = tuple(each for start, each in ({0: Segment(0)} | self.segments).items() if start < count)
        return record_of(essay, [Layer(Segmentation(count, segments), maker)] if self.segments else [])


def one_line(text: str) -> str:
    return " ".join(text.splitlines()).strip()
