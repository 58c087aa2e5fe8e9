"""`segformer.segment`."""

import os
import warnings
from collections.abc import Iterable
from typing import Any, TypedDict, Unpack, overload

from segformer.corpus.errors import InputError
from segformer.corpus.splitting import split_essay
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.record import Record
from segformer.interface.results import Result, result_of
from segformer.model.methods.function import Function
from segformer.model.methods.protocol import MethodError
from segformer.model.methods.registry import operators_method
from segformer.model.methods.request import Request
from segformer.model.segmenting.options import Decoding, Granularity


class SegmentOptions(TypedDict, total=False):
    """The options of `segformer segment`."""

    method: str | Function
    model: str | os.PathLike[str] | None
    granularity: Granularity
    levels: int
    sensitivity: float
    segments: int | None
    threshold: float | None
    max_sentences: int | None
    paragraphs: bool
    decoding: Decoding
    language: str | None


@overload
def segment(text: str | Record, **options: Unpack[SegmentOptions]) -> Result: ...  # type: ignore[overload-overlap]
@overload
def segment(text: Iterable[str | Record], **options: Unpack[SegmentOptions]) -> list[Result]: ...
def segment(text: str | Record | Iterable[str | Record], **options: Unpack[SegmentOptions]) -> Result | list[Result]:
    """Finds the topic boundaries in a text, or in each of many. Many share the encoder's batches.

    A record from `read` keeps its sentences and its language.

    method: a name that the command `segformer methods` lists, such as segformer (the default) or c99. Or your own
        `function(sentences, paragraph_starts)`, which returns the numbers of the sentences that start a segment.
        If that fails on some texts, the others go on, and a `MethodError` is raised at the end. Its `results`
        holds a result for each text, or None.
    model: english, english-fast, multilingual or a folder. By default the language chooses.
    granularity: how large a segment is: auto, fine, medium or coarse.
    levels: 2 or 3 gives an outline: topics, and sub-topics within them.
    sensitivity: from -1 (fewer boundaries than the granularity gives) to 1 (more).
    segments: cut each text into this many.
    threshold: the probability that a boundary must pass, in place of a granularity.
    max_sentences: split longer segments at their best gaps.
    paragraphs: False ignores paragraph breaks.
    decoding: at each step, peak adds the best gap of each segment, and paper all that pass.
    language: a code such as "de". By default it is detected.
    """
    request, language = request_for(options), options.get("language")
    is_many = isinstance(text, Iterable) and not isinstance(text, str | bytes)
    texts: list[Any] = list(text) if is_many else [text]  # type: ignore[arg-type]
    essays = [_essay(each, f"text-{number}" if is_many else "text", language) for number, each in enumerate(texts)]
    results: list[Any] = []
    errors = []
    for given, essay, answer in zip(texts, essays, request.attempt(essays, warn), strict=True):
        if isinstance(answer, MethodError):
            errors.append(answer)
            results.append(None)
        else:
            results.append(result_of(given if isinstance(given, str) else essay.text, essay, answer, request))
    if errors:
        failure = MethodError(MethodError.summary(errors, len(essays)).in_full)
        failure.results = results
        raise failure from errors[0].__cause__
    return results if is_many else results[0]


def request_for(options: SegmentOptions) -> Request:
    known = SegmentOptions.__annotations__
    if unknown := [name for name in options if name not in known]:
        raise TypeError(f"{unknown[0]!r} is not an option: choose from {', '.join(known)}.")
    chosen: dict[str, Any] = {name: value for name, value in options.items() if name != "language"}
    if model := options.get("model"):
        chosen["model"] = os.fspath(model)
    if "method" in options:
        chosen["method"] = operators_method(options["method"])
    return Request.of(**chosen)


def warn(message: str) -> None:
    warnings.warn(message, stacklevel=1)


def _essay(given: object, id: str, language: str | None) -> Essay:
    if isinstance(given, Record):
        return given.essay
    if not isinstance(given, str):
        raise TypeError(f"{id} must be a string, or a record from segformer.read, but is {type(given).__name__}.")
    try:
        return split_essay(given, id=id, language=language, warn=lambda message: warn(f"{id}: {message}"))
    except InputError as error:
        raise type(error)(f"{id}: {error}") from None
