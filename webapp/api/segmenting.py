"""Segmenting one text, without storing it."""

import io
import operator
from dataclasses import fields, replace
from pathlib import PurePosixPath
from typing import Any, Literal

from fastapi import Response
from pydantic import ConfigDict, Field

from segformer.annotations.errors import ForbiddenError
from segformer.annotations.library.essays import has_blind_work
from segformer.corpus.errors import EmptyError, InputError
from segformer.corpus.formats.jsonl import record_as_json, record_from
from segformer.corpus.formats.parts.record_schema import Record, Step
from segformer.corpus.source import ReadOptions, Source
from segformer.corpus.splitting import Warn, split_essay
from segformer.corpus.values import record as stored
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.segmentation import LEVELS
from segformer.jobs.guidance import with_project_guidance
from segformer.jobs.models import project_model
from segformer.model.checkpoints.checkpoint import SHIPPED_NAMES
from segformer.model.methods import registry
from segformer.model.methods.protocol import MethodError
from segformer.model.methods.request import Request
from segformer.model.segmenting.chunks import chunks_of
from segformer.model.segmenting.options import Decoding, Granularity, Options
from segformer.webapp.api.authentication import Caller, router_for
from segformer.webapp.api.record import record_response
from segformer.webapp.api.shapes import MAX_ID, Answer, Body
from segformer.webapp.api.thread_pools import model_pool
from segformer.webapp.editor.segmenting import MOST_SEGMENTS
from segformer.webapp.routes.inference import LARGEST_WINDOW
from segformer.webapp.visitor import Visitor

router = router_for("Segmenting")

_OPTIONS = {"method", "max_size", "min_size", "max_sentences", "topics", *(each.name for each in fields(Options))}
_LAYOUT = ("paragraph_starts", "headings", "heading_levels", "excluded")
_SENTENCES = ["Bees visit flowers for nectar.", "They turn it into honey.", "Volcanoes form where plates meet."]
_EXAMPLES: list[Any] = [
    {"text": " ".join(_SENTENCES), "segments": 2},
    {"sentences": _SENTENCES, "language": "en", "attention": {"step": 0}},
]


class AttentionWindow(Body):
    step: int = Field(0, ge=0)
    """From 0. One past the last step gives the attention under all the boundaries."""
    head: int | None = Field(None, ge=0)
    """From 0. By default the mean of all heads."""
    start: int = Field(0, ge=0)
    """The window's first sentence."""
    size: int = Field(LARGEST_WINDOW, ge=1, le=LARGEST_WINDOW)
    """How many sentences the window holds at most."""


class SegmentRequest(Body):
    model_config = ConfigDict(json_schema_extra={"examples": _EXAMPLES})

    text: str | None = Field(None, min_length=0)
    """The essay. Give either this or `sentences`. An empty text gives no segments."""
    markdown: bool = False
    """Read `text` as Markdown. The answer's `text` is then without the markup.

    Otherwise any Markdown stays in the text, and its code, tables and lists stay whole if they fit.
    """
    sentences: list[str] | None = Field(None, min_length=1)
    """The essay's sentences, which are not split again."""
    paragraph_starts: list[int] | None = None
    """With `sentences`: those that start a paragraph, from 0."""
    headings: list[int] = Field([])
    """With `sentences`: those that are headings. A heading starts a segment."""
    heading_levels: list[int] = Field([])
    """One for each of `headings`, from 1 to 3. By default all are 1."""
    excluded: list[int] = Field([])
    """With `sentences`: those that are not the essay. They are not read."""
    id: str = Field("essay", min_length=1, max_length=1000)
    """Comes back as the record's `id`."""
    language: str | None = Field(None, max_length=40)
    """A code such as `de`. By default it is detected."""
    method: Literal[*registry.methods()] = "segformer"  # type: ignore[valid-type]
    model: Literal[*SHIPPED_NAMES] | None = None  # type: ignore[valid-type]
    """By default the language chooses."""
    project_id: int | None = Field(None, ge=1, le=MAX_ID)
    """In place of `model`: use the one that is active in this project."""
    granularity: Granularity = "auto"
    """How large a segment is."""
    levels: int = Field(1, ge=1, le=LEVELS[-1])
    """2 or 3 gives an outline: topics, and sub-topics within them. Each segment has the `level` at which it starts."""
    sensitivity: float = Field(0, ge=-1, le=1)
    """Below 0, fewer boundaries than the granularity gives; above, more."""
    threshold: float | None = Field(None, ge=0, le=1)
    """The probability that a boundary must pass, in place of a granularity."""
    segments: int | None = Field(None, ge=1, le=MOST_SEGMENTS)
    """Cut the essay into this many segments."""
    max_size: int | None = Field(None, ge=1)
    """No segment has more characters. If a sentence has, it is split."""
    min_size: int | None = Field(None, ge=0)
    """No segment has fewer characters, where that is possible."""
    max_sentences: int | None = Field(None, ge=1)
    """Split longer segments at their best gaps."""
    topics: bool = False
    """Label segments with kinds of encyclopedia section. A model that was fine-tuned on labels always gives its own."""
    paragraphs: bool = True
    """Take paragraph breaks as hints."""
    decoding: Decoding = "peak"
    """At each step, `peak` adds the best gap of each segment, and `paper` all that pass."""
    chunks: bool = False
    """Also give each segment's text, offsets and headings."""
    attention: AttentionWindow | None = None
    """Also give SegFormer's attention. `{}` asks for the first step and the first sentences."""


class Attention(Answer):
    """One step of SegFormer, within a window of sentences."""

    step: int
    level: int
    """The level of the boundaries that the step looks for."""
    head: int | None
    start: int
    barriers: list[int]
    """The boundaries that were known when the step began. No sentence attends across one."""
    probabilities: list[float | None]
    """The probability of a boundary at each gap within the window, in this step. Null at a barrier."""
    forward: list[list[float]]
    """`forward[i][j]` is the weight that sentence `start + i` gives to `start + j`, which is not after it."""
    backward: list[list[float]]
    """The same for the sentences that are not before it."""


class Chunk(Answer):
    text: str
    start_char: int
    """In code points. The offsets lead into the `text` that you sent, or into the answer's if you sent `sentences` or
    `markdown`."""
    end_char: int
    headings: list[str]
    """The headings that its text stands under, from the outermost in."""
    label: str | None
    """If the model has learned labels, or the method gives them."""
    label_probability: float | None


class SegmentedRecord(Record):
    steps: list[Step]
    chunks: list[Chunk] | None = Field(default=None, exclude_if=lambda chunks: chunks is None)
    """Only on request."""
    attention: Attention | None = Field(default=None, exclude_if=operator.not_)
    """Only on request."""
    warnings: list[str] = Field(default=[], exclude_if=operator.not_)
    """Only when there are any."""


@router.post("/segment", summary="Segment a text", response_model=SegmentedRecord)
@model_pool
def segment(caller: Caller, asked: SegmentRequest) -> Response:
    """Answers with the record that `segformer segment --format jsonl` prints. Nothing is stored.

    It is closed to a person who annotates or validates a blind essay, until that has gold.
    """
    if has_blind_work(caller.database, caller.person):
        raise ForbiddenError("Segmenting is closed until your essays without the model have their gold.")
    warnings: list[str] = []
    try:
        essay = _essay(asked, warnings.append)
    except EmptyError:
        nothing = SegmentedRecord(id=asked.id, segments=[], steps=[], chunks=[] if asked.chunks else None)
        return record_response(nothing.model_dump())
    request = Request.of(model=_model(caller, asked, essay.language), **asked.model_dump(include=_OPTIONS))
    if asked.project_id is not None:
        request = replace(
            request, method=with_project_guidance(caller.database, caller.person, asked.project_id, request.method)
        )
    given = essay.text if asked.text is None or asked.markdown else asked.text
    ((essay, proposal),) = request.cut([essay], warnings.append, texts=[given])
    if isinstance(proposal, MethodError):
        raise proposal
    more: dict[str, Any] = {"chunks": chunks_of(essay, proposal.segmentation, given)} if asked.chunks else {}
    if asked.attention is not None:
        more["attention"] = _attention(request, essay, asked.attention)
    record = stored.Record.proposed(essay, proposal)
    return record_response(record_as_json(record, steps=True) | more | ({"warnings": warnings} if warnings else {}))


def _essay(asked: SegmentRequest, warn: Warn) -> Essay:
    if (asked.text is None) == (asked.sentences is None):
        raise InputError("Give either text or sentences.")
    if asked.text is None:
        options = ReadOptions(language=asked.language)
        source = Source(name=asked.id, path=PurePosixPath(), open=io.BytesIO, options=options)
        given = asked.model_dump(include={"sentences", *_LAYOUT})
        return record_from(given, source, asked.id).essay
    if any(getattr(asked, name) for name in _LAYOUT):
        raise InputError(f"The fields {', '.join(_LAYOUT)} go with sentences, whose numbers they use.")
    return split_essay(
        asked.text, id=asked.id, language=asked.language, markdown=asked.markdown, keep_markup=True, warn=warn
    )


def _model(caller: Visitor, asked: SegmentRequest, language: str) -> str | None:
    if asked.project_id is None:
        return asked.model
    if asked.model:
        raise InputError("Give either model or project_id.")
    active = project_model(caller.database, caller.person, asked.project_id, language)
    return active if registry.method_named(asked.method).uses_model else None


def _attention(request: Request, essay: Essay, asked: AttentionWindow) -> Attention:
    window = range(asked.start, asked.start + asked.size)
    shown, weights = request.attention(essay, asked.step, window, asked.head)
    return Attention(
        **asked.model_dump(exclude={"size"}),
        level=shown.level,
        barriers=list(shown.barriers),
        probabilities=list(shown.probabilities[window.start : window.stop - 1]),
        forward=weights.forward.astype(float).round(6).tolist(),
        backward=weights.backward.astype(float).round(6).tolist(),
    )
