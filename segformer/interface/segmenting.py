"""`segformer.segment`."""

import os
import warnings
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypedDict, TypeVar, Unpack, overload

from segformer.corpus.errors import EmptyError, InputError
from segformer.corpus.splitting import split_essay
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.proposal import Proposal
from segformer.corpus.values.record import Record
from segformer.interface.results import Result, empty_result, result_of
from segformer.model.methods.function import Function
from segformer.model.methods.protocol import MethodError
from segformer.model.methods.registry import operators_method
from segformer.model.methods.request import Request
from segformer.model.segmenting.chunks import Chunk, chunks_of
from segformer.model.segmenting.options import Decoding, Granularity
from segformer.model.segmenting.sizes import Length

T = TypeVar("T")


class SegmentOptions(TypedDict, total=False):
    """The options of `segformer segment`."""

    method: str | Function
    model: str | os.PathLike[str] | None
    granularity: Granularity
    levels: int
    sensitivity: float
    segments: int | None
    threshold: float | None
    max_size: int | None
    min_size: int | None
    length: Length
    max_sentences: int | None
    topics: bool
    paragraphs: bool
    decoding: Decoding
    language: str | None


@overload
def segment(text: str | Record, **options: Unpack[SegmentOptions]) -> Result: ...  # type: ignore[overload-overlap]
@overload
def segment(text: Iterable[str | Record], **options: Unpack[SegmentOptions]) -> list[Result]: ...
def segment(text: str | Record | Iterable[str | Record], **options: Unpack[SegmentOptions]) -> Result | list[Result]:
    """Finds the topic boundaries in a text, or in each of many. Many share the encoder's batches.

    A record from `read` keeps its sentences and its language. In Markdown, code, tables and lists stay whole if they
    fit. An empty text gives no segments.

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
    max_size: no segment is larger. If a sentence is, it is split.
    min_size: no segment is smaller, unless the text is, or the maximum forces it.
    length: a function that gives a text's size, such as its number of tokens. By default, sizes are in characters.
    max_sentences: split longer segments at their best gaps.
    topics: True labels segments with kinds of encyclopedia section, such as "history". A model that was fine-tuned
        on labels always gives its own.
    paragraphs: False ignores paragraph breaks.
    decoding: at each step, peak adds the best gap of each segment, and paper all that pass.
    language: a code such as "de". By default it is detected.
    """
    is_many = isinstance(text, Iterable) and not isinstance(text, str | bytes)
    texts: list[Any] = list(text) if is_many else [text]  # type: ignore[arg-type]
    request = request_for(options)
    results = _segmented(
        {f"text-{number}" if is_many else "text": each for number, each in enumerate(texts)},
        request,
        options.get("language"),
        filled=lambda text, essay, proposal: result_of(text, essay, proposal, request),
        empty=lambda text: empty_result(text, options.get("language"), request),
    )
    return results if is_many else results[0]


def chunks_of_texts(texts: Iterable[str], options: SegmentOptions) -> list[list[Chunk]]:
    """The segments that `segment` gives, without the time that their key phrases take."""
    return _segmented(
        {f"text-{number}": each for number, each in enumerate(texts)},
        request_for(options),
        options.get("language"),
        filled=lambda text, essay, proposal: chunks_of(essay, proposal.segmentation, text),
        empty=lambda _: [],
    )


def _segmented(
    inputs: Mapping[str, str | Record],
    request: Request,
    language: str | None,
    *,
    filled: Callable[[str, Essay, Proposal], T],
    empty: Callable[[str], T],
) -> list[T]:
    """`inputs` are by their ids. Each gets the result that `filled` makes, or `empty` if it has no text."""
    essays = {id: essay for id, given in inputs.items() if (essay := _essay(given, id, language))}
    texts = {id: given if isinstance(given, str) else given.essay.text for id, given in inputs.items()}
    results: dict[str, Any] = {id: None if id in essays else empty(text) for id, text in texts.items()}
    answers = request.cut(list(essays.values()), warn, texts=[texts[id] for id in essays])
    errors = []
    for id, (essay, answer) in zip(essays, answers, strict=True):
        if isinstance(answer, MethodError):
            errors.append(answer)
        else:
            results[id] = filled(texts[id], essay, answer)
    if errors:
        failure = MethodError(MethodError.summary(errors, len(inputs)).with_detail)
        failure.results = list(results.values())
        raise failure from errors[0].__cause__
    return list(results.values())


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


def _essay(given: object, id: str, language: str | None) -> Essay | None:
    """None for an empty text."""
    if isinstance(given, Record):
        return given.essay
    if not isinstance(given, str):
        raise TypeError(f"{id} must be a string, or a record from segformer.read, but is {type(given).__name__}.")
    try:
        return split_essay(given, id=id, language=language, keep_markup=True, warn=lambda note: warn(f"{id}: {note}"))
    except EmptyError:
        return None
    except InputError as error:
        raise type(error)(f"{id}: {error}") from None
