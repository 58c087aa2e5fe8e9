"""The JSON that the model must answer with, and the check of what it sent.

An essay can tell the model anything, so nothing but sentence numbers, levels, known labels and short plain titles is
taken from an answer.
"""

import json
import re
import unicodedata
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, StrictInt, ValidationError

from segformer.corpus.values.segmentation import Segment

TITLE_LENGTH = 80
_JOINERS = "\u200c\u200d"
"""The only invisible characters that a title keeps. Persian and Indian scripts need them."""


class WrongAnswerError(Exception):
    """The message says what is wrong, for the model and for the user. It never quotes the answer."""


class _Item(BaseModel):
    start: StrictInt
    level: StrictInt | None = None
    label: str | None = None
    title: str | None = None


class _Answer(BaseModel):
    segments: list[_Item]


@dataclass(frozen=True)
class AnswerFormat:
    """What an answer about so many sentences may hold. The model counts sentences from 1, and `Segment` from 0."""

    sentences: int
    levels: int = 1
    labels: Collection[str] = ()

    @property
    def schema(self) -> dict[str, Any]:
        fields: dict[str, Any] = {"start": {"type": "integer", "minimum": 1, "maximum": self.sentences}}
        if self.levels > 1:
            fields["level"] = {"type": "integer", "enum": list(range(1, self.levels + 1))}
        fields["title"] = {"type": "string", "maxLength": TITLE_LENGTH}
        if self.labels:
            fields["label"] = {"anyOf": [{"type": "string", "enum": list(self.labels)}, {"type": "null"}]}
        return _object({"segments": {"type": "array", "items": _object(fields), "maxItems": self.sentences}})

    def write(self, segments: Sequence[Segment]) -> str:
        def item(segment: Segment) -> dict[str, Any]:
            level = {"level": segment.level} if self.levels > 1 else {}
            label = {"label": self._known(segment.label)} if self.labels else {}
            return {"start": segment.start + 1, **level, "title": _title(segment.heading) or "", **label}

        return json.dumps({"segments": [item(each) for each in segments]}, ensure_ascii=False)

    def read(self, text: str) -> list[Segment]:
        """In order, from sentence 0. A label that is not on the list is dropped."""
        try:
            items = _Answer.model_validate(_json_in(text)).segments
        except ValidationError:
            raise WrongAnswerError("it is not JSON with a list of segments that each have a start") from None
        found = {0: Segment(0)}
        for item in reversed(items):  # Of two with the same start, the first counts.
            if not 1 <= item.start <= self.sentences:
                raise WrongAnswerError(f"a start is not a sentence number from 1 to {self.sentences}")
            level = 1 if self.levels == 1 or item.start == 1 or item.level is None else item.level
            if not 1 <= level <= self.levels:
                raise WrongAnswerError(f"a level is not a number from 1 to {self.levels}")
            start = item.start - 1
            found[start] = Segment(start, heading=_title(item.title), label=self._known(item.label), level=level)
        return [found[start] for start in sorted(found)]

    def _known(self, label: str | None) -> str | None:
        if label in self.labels:
            return label
        return next((each for each in self.labels if each.casefold() == (label or "").strip().casefold()), None)


def _object(fields: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def _json_in(text: str) -> object:
    """Without a schema, a model may think aloud first, or put its JSON in a code block."""
    answer = text.partition("</think>")[2] if text.lstrip().startswith("<think>") else text
    if opening := re.search(r'\{\s*"segments"', answer):
        with suppress(ValueError, RecursionError):
            return json.JSONDecoder().raw_decode(answer, opening.start())[0]
    return None


def _title(text: str | None) -> str | None:
    """One short line. It has no `|`, which in a heading separates a section from its subsection."""
    words = " ".join((text or "").replace("|", "/").split())
    visible = "".join(each for each in words if each in _JOINERS or not unicodedata.category(each).startswith("C"))
    return visible[:TITLE_LENGTH].strip() or None
