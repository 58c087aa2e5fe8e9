"""An essay: a normalised text and the positions of its sentences, paragraphs and headings."""

import hashlib
import re
import unicodedata
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise, repeat
from typing import Any, Self

from segformer.corpus.errors import InputError
from segformer.corpus.values.finite import json_safe
from segformer.corpus.values.segmentation import LEVELS
from segformer.corpus.values.times import TimedSpan, check_timed_spans, times_of

MASK = "█"

Span = tuple[int, int]
"""Code points into an essay's text, the end excluded."""


def normalised_text(text: str) -> str:
    """The form in which every text is stored: NFC, with LF line ends."""
    return unicodedata.normalize("NFC", text.replace("\r\n", "\n").replace("\r", "\n"))


def stripped(text: str, span: Span) -> Span:
    """The span without the white space at its ends."""
    start, end = span
    start = end - len(text[start:end].lstrip())
    return start, start + len(text[start:end].rstrip())


class FileName(str):
    """An essay's id that was made from a file's name. That is often the writer's name, so exports withhold it."""

    __slots__ = ()


def may_be_file_name(id: str, metadata: Mapping[str, Any]) -> bool:
    """Guesses whether the id of an essay from before 0.3.0 came from a file name. In doubt, the answer is yes.

    Only essays from tables and corpora have metadata. If their row had no id, they got the file name and a number.
    """
    return not metadata or bool(re.search(r"\s|-\d+$", id))


@dataclass(frozen=True, kw_only=True)
class Essay:
    """A text cut into sentences. `paragraph_starts`, `headings` and `excluded` are sentence numbers, from 0."""

    id: str
    language: str
    text: str
    spans: tuple[Span, ...]
    paragraph_starts: tuple[int, ...] | None = None
    headings: tuple[int, ...] = ()
    heading_levels: tuple[int, ...] = ()
    """The level of each heading, or empty when all are of level 1."""
    excluded: tuple[int, ...] = ()
    """Lines that are not the essay, such as a name or a reference list. They stay out of the model and the scores."""
    timed_spans: tuple[TimedSpan, ...] = ()
    """Only a transcript has them."""
    title: str | None = None
    metadata: Mapping[str, Any] = field(default_factory=dict, hash=False)
    kept_hash: str | None = field(default=None, compare=False)
    """Overrides `hash` for an essay from before 0.3.0, when white space counted, so that it stays in its subset."""

    def __post_init__(self) -> None:
        if not self.spans:
            raise InputError("The essay is empty.")
        position = 0
        for number, (start, end) in enumerate(self.spans):
            if not position <= start < end <= len(self.text):
                raise InputError(
                    f"Sentence {number} must be a non-empty part of the text after the sentence before it, "
                    f"but spans {start} to {end} of {len(self.text)} characters."
                )
            position = end
        lists = {"Paragraph starts": self.paragraph_starts or (), "Headings": self.headings}
        for name, numbers in (lists | {"Excluded sentences": self.excluded}).items():
            whole = all(type(number) is int for number in numbers)
            if not whole or any(after <= before for before, after in pairwise((-1, *numbers, len(self.spans)))):
                raise InputError(f"{name} must be rising sentence numbers from 0 to {len(self.spans) - 1}.")
        levels = self.heading_levels
        if len(levels) not in (0, len(self.headings)) or any(type(n) is not int or n not in LEVELS for n in levels):
            raise InputError("Heading levels must be 1, 2 or 3, one for each heading.")
        check_timed_spans(self.timed_spans, len(self.text))
        if set(levels) == {1}:
            object.__setattr__(self, "heading_levels", ())
        object.__setattr__(self, "metadata", json_safe(self.metadata))

    @classmethod
    def from_sentences(
        cls,
        sentences: Iterable[str],
        *,
        id: str,
        language: str,
        paragraph_starts: Sequence[int] | None = None,
        headings: Sequence[int] = (),
        heading_levels: Sequence[int] = (),
        excluded: Sequence[int] = (),
        title: str | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> Self:
        """An essay whose sentences are given, and so are never split again. Its text is made by joining them."""
        between_sentences = "" if language in ("zh", "ja") else " "
        breaks = {*(paragraph_starts or ()), *headings, *(heading + 1 for heading in headings)}
        parts: list[str] = []
        spans: list[Span] = []
        position = 0
        for number, sentence in enumerate(map(normalised_text, sentences)):
            before = "" if number == 0 else "\n\n" if number in breaks else between_sentences
            start = position + len(before)
            position = start + len(sentence)
            parts += (before, sentence)
            spans.append((start, position))
        return cls(
            id=id,
            language=language,
            text="".join(parts),
            spans=tuple(spans),
            paragraph_starts=None if paragraph_starts is None else tuple(paragraph_starts),
            headings=tuple(headings),
            heading_levels=tuple(heading_levels),
            excluded=tuple(excluded),
            title=title,
            metadata=dict(metadata or {}),
        )

    def __len__(self) -> int:
        return len(self.spans)

    @cached_property
    def sentences(self) -> tuple[str, ...]:
        return tuple(self.text[start:end] for start, end in self.spans)

    @cached_property
    def offsets(self) -> tuple[int, ...]:
        """Each sentence's start in the text. Boundaries are stored by offset, so they survive a new sentence split."""
        return tuple(start for start, _ in self.spans)

    @cached_property
    def times(self) -> tuple[tuple[float, float], ...]:
        """The seconds at which each sentence starts and ends. Empty unless the essay is a transcript."""
        return tuple(times_of(self.timed_spans, span) for span in self.spans) if self.timed_spans else ()

    @cached_property
    def level_of_heading(self) -> Mapping[int, int]:
        """Maps each heading's sentence number to its level."""
        return dict(zip(self.headings, self.heading_levels or repeat(1), strict=False))

    @cached_property
    def asides(self) -> frozenset[int]:
        """The sentences that are not running text: headings and excluded lines."""
        return frozenset((*self.headings, *self.excluded))

    @property
    def hash(self) -> str:
        """Identifies the essay whatever its white space, and decides its subset: train, validation or test."""
        return self.kept_hash or self.unspaced_hash

    @cached_property
    def text_hash(self) -> str:
        """The SHA-256 of the exact text."""
        return hashlib.sha256(self.text.encode()).hexdigest()

    @cached_property
    def unspaced_hash(self) -> str:
        """The SHA-256 of the text without its white space."""
        return hashlib.sha256("".join(self.text.split()).encode()).hexdigest()

    @cached_property
    def hashes(self) -> frozenset[str]:
        """Every hash under which a model may list this essay as training data, including that of a masked export."""
        return frozenset((self.hash, self.unspaced_hash, self.text_hash, self.masked().unspaced_hash))

    def is_among(self, hashes: Container[str]) -> bool:
        return any(each in hashes for each in self.hashes)

    def masked(self) -> Self:
        """A copy with each character of the excluded sentences replaced by `MASK`. Offsets are unchanged."""
        pieces, position = [], 0
        for number in self.excluded:
            sentence = self.sentences[number]
            start = self.offsets[number] + len(sentence) - len(sentence.lstrip())
            pieces += [self.text[position:start], MASK * len(sentence.strip())]
            position = start + len(sentence.strip())
        return replace(self, text="".join(pieces) + self.text[position:], kept_hash=None) if pieces else self

    @property
    def name(self) -> str:
        """What to call the essay in a list."""
        return self.title or self.id
