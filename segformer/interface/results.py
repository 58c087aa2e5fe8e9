"""The result of `segment`. Offsets count code points in the input string, and the end is exclusive."""

import os
from dataclasses import dataclass, field
from html import escape
from itertools import cycle, zip_longest
from pathlib import Path
from typing import TYPE_CHECKING

from segformer.corpus.errors import EmptyError, UserError
from segformer.corpus.formats.parts.offsets import to_given
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.proposal import Proposal
from segformer.corpus.values.record import Record
from segformer.corpus.values.segmentation import LEVELS
from segformer.model.describing.figures.saving import save_figure
from segformer.model.describing.figures.scene import MOST_SENTENCES, View
from segformer.model.describing.phrases.key_phrases import key_phrases
from segformer.model.methods.request import Request
from segformer.model.segmenting.chunks import Chunk, chunks_of

if TYPE_CHECKING:
    from segformer.model.methods.segformer.trace import Attention

_COLOURS = ("#6468e6", "#2a9d78", "#dd9226", "#c765a8", "#3aa0cf")
UNDETERMINED = "und"


@dataclass(frozen=True, kw_only=True)
class Sentence:
    text: str
    start_char: int
    end_char: int
    time: tuple[float, float] | None = None
    """In a transcript, the seconds at which it starts and ends."""


@dataclass(frozen=True, kw_only=True)
class Segment(Chunk):
    """A run of sentences on one topic. Only white space lies between two segments."""

    start: int
    """The number of its first sentence, from 0."""
    level: int
    """The level of the boundary before it: 1 opens a topic, 2 a sub-topic, and 3 a part of that."""
    sentences: tuple[Sentence, ...] = field(repr=False)
    key_phrases: tuple[str, ...]
    title: str | None
    """If the method gave it one."""
    probability: float | None
    """The probability of the boundary before it. None for the first segment, a heading, or a method without any."""

    def _repr_html_(self, colour: str = _COLOURS[0]) -> str:
        about = ": ".join(filter(None, [self.label, self.title or ", ".join(self.key_phrases)]))
        boundary = "" if self.probability is None else f" · boundary {self.probability:.0%}"
        boundary += f" · level {self.level}" * (self.level > 1)
        indent = 1.5 * (self.level - 1)
        # The classes keep a notebook from reading "$5, not $10" as a formula.
        return (
            f'<div class="tex2jax_ignore mathjax_ignore" style="max-width: 46em; margin: 1em {indent}em; '
            f'padding-left: 1em; border-left: 4px solid {colour}"><b>{escape(about)}</b> '
            f'<small style="opacity: 0.7; white-space: nowrap">'
            f"characters {self.start_char:,}–{self.end_char:,}{boundary}</small>"
            f'<div dir="auto" style="white-space: pre-wrap; line-height: 1.5">{escape(self.text)}</div></div>'
        )


@dataclass(frozen=True, kw_only=True)
class Result:
    text: str = field(repr=False)
    language: str
    segments: tuple[Segment, ...]
    steps: tuple[tuple[int, ...], ...]
    """The boundaries that each step added, each as the number of the sentence after it."""
    probabilities: tuple[float | None, ...] = field(repr=False)
    """One per gap, starting with the gap before sentence 1."""
    _record: Record | None = field(repr=False)
    _request: Request = field(repr=False)

    @property
    def record(self) -> Record:
        """What `write` writes. Its text is in NFC, with LF line ends."""
        if self._record is None:
            raise EmptyError("The text is empty, so it has no record and no attention.")
        return self._record

    @property
    def sentences(self) -> tuple[Sentence, ...]:
        return tuple(sentence for segment in self.segments for sentence in segment.sentences)

    def at(self, level: int) -> "Result":
        """The result flattened to that level: `at(1)` has the top-level topics."""
        if level not in LEVELS:
            raise UserError(f"A level must be 1, 2 or 3, but is {level!r}.")
        if not self.segments:
            return self
        (proposal,) = self.record.proposals
        return result_of(self.text, self.record.essay, proposal.at(level), self._request)

    def attention(self, step: int = 0, *, head: int | None = None, start: int = 0, size: int = 2000) -> "Attention":
        """SegFormer's `forward` and `backward` weights in a step, among at most `size` sentences from `start`.

        Row i holds what sentence `start + i` attends to. Without `head`, it is the mean of all heads.
        """
        return self._request.attention(self.record.essay, step, range(start, start + size), head)[1]

    def save_figure(
        self,
        path: str | os.PathLike[str],
        *,
        step: int | None = None,
        head: int | None = None,
        start: int = 0,
        size: int = MOST_SENTENCES,
        sentences: bool = False,
        overwrite: bool = False,
    ) -> None:
        """Draws both heatmaps into an .svg, .pdf or .png file, with the `sentences` beneath if wanted.

        `step`, `head` and `start` count from 0, as in `attention`; the figure prints them from 1.
        Without `step`, the result's segments are outlined over the first pass.
        """
        view = View(step=step, head=head, start=start, size=size, sentences=sentences)
        save_figure(self._request, self.record.essay, view, Path(path), overwrite=overwrite)

    def _repr_html_(self) -> str:
        return "".join(map(Segment._repr_html_, self.segments, cycle(_COLOURS)))


def empty_result(text: str, language: str | None, request: Request) -> Result:
    language = language or UNDETERMINED
    return Result(text=text, language=language, segments=(), steps=(), probabilities=(), _record=None, _request=request)


def result_of(text: str, essay: Essay, proposal: Proposal, request: Request) -> Result:
    """`text` is the original input, before normalisation."""
    at, segmentation = to_given(text), proposal.segmentation
    spans = [(at(start), at(end)) for start, end in essay.spans]
    timed = zip_longest(spans, essay.times)
    sentences = [
        Sentence(text=text[start:end], start_char=start, end_char=end, time=time) for (start, end), time in timed
    ]
    chunks = chunks_of(essay, segmentation, text)
    parts = zip(segmentation.segments, segmentation.ranges, chunks, key_phrases(essay, segmentation), strict=True)
    segments = (
        Segment(
            **vars(chunk),
            start=segment.start,
            level=segment.level,
            sentences=tuple(sentences[numbers.start : numbers.stop]),
            key_phrases=phrases,
            title=segment.heading,
            probability=proposal.probability_of(segment.start) if segment.start else None,
        )
        for segment, numbers, chunk, phrases in parts
    )
    return Result(
        text=text,
        language=essay.language,
        segments=tuple(segments),
        steps=proposal.steps,
        probabilities=proposal.probabilities or (),
        _record=Record.proposed(essay, proposal),
        _request=request,
    )
