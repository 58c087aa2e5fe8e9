"""Makes a method of a plain function: `function(sentences, paragraph_starts)` gives the starts of the segments."""

import inspect
import operator
import reprlib
import traceback
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import Any

from segformer.corpus.errors import MachineError, UserError
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.proposal import Proposal
from segformer.corpus.values.segmentation import LEVELS, PATH_SEPARATOR, Segment, Segmentation
from segformer.model.methods.protocol import Method, MethodError, Segmenter
from segformer.model.segmenting.body import Body
from segformer.model.segmenting.options import Options
from segformer.model.segmenting.progress import Progress

Function = Callable[..., Iterable[Any]]

KEYWORDS = ("language", "granularity", "levels", "sensitivity", "threshold", "segments")
"""A function also gets those of these that it has a parameter for."""
LONGEST_TEXT = 200
"""The maximum length of a label or a title, in characters."""


@dataclass(frozen=True)
class Start:
    """One item of an answer, checked. The function gives a number, or a dict with these keys."""

    start: int
    probability: float | None = None
    level: int = 1
    label: str | None = None
    title: str | None = None


def function_method(
    function: Function,
    name: str,
    *,
    title: str | None = None,
    description: str | None = None,
    remote: str | None = None,
) -> Method:
    """By default the title is the name, and the description is the first line of the function's docstring."""
    segmenter = FunctionSegmenter(name, function)

    def factory(language: str, model: str | None, progress: Progress | None, *, disk_cache: bool) -> Segmenter:
        if model:
            raise UserError(f"The method {name} uses no SegFormer model.")
        return segmenter

    docstring = inspect.getdoc(function) if inspect.isroutine(function) else None
    return Method(
        name=name,
        title=title or name,
        description=description or (docstring or "").partition("\n")[0],
        factory=factory,
        remote=remote,
        options=frozenset({"paragraphs", "levels", *_parameters(function)} - {"language"}),
    )


@dataclass(frozen=True)
class FunctionSegmenter:
    """The function sees only the running text: no heading, no excluded line and no metadata."""

    name: str
    function: Function

    def propose(
        self, essays: Iterable[Essay], options: Options, progress: Progress | None = None
    ) -> Iterator[Proposal]:
        for body in map(Body, essays):
            is_all_excluded = body.numbers[0] in body.essay.excluded
            yield proposal_from([] if is_all_excluded else self._answer(body, options), body, options, self.name)

    def _answer(self, body: Body, options: Options) -> object:
        paragraph_starts = list(body.breaks) if options.paragraphs and body.breaks else [0]
        try:
            answer = self.function(body.sentences, paragraph_starts, **self._keywords(body.essay, options))
            return list(answer) if _is_list(answer) else answer  # A generator's code runs only now.
        except MachineError:
            raise
        except UserError as error:
            raise MethodError.on(body.essay, self.name, str(error), detail=error.detail) from error
        except (Exception, SystemExit) as error:
            cause = f"it raised {type(error).__name__}"
            raise MethodError.on(body.essay, self.name, cause, detail=what_and_where(error)) from error

    def _keywords(self, essay: Essay, options: Options) -> dict[str, Any]:
        """A parameter keeps its own default unless the user chose a value."""
        values, unchosen = {"language": essay.language, **asdict(options)}, asdict(Options())
        return {
            name: values[name]
            for name, has_default in _parameters(self.function).items()
            if not has_default or values[name] != unchosen.get(name)
        }


def proposal_from(answer: object, body: Body, options: Options, method: str) -> Proposal:
    """Checks an answer that numbers the body's sentences, and adds the boundaries that the headings make.

    A level finer than `options.levels` becomes that one.
    """
    try:
        starts = _checked(answer, len(body))
    except _WrongAnswerError as error:
        raise MethodError.on(body.essay, method, str(error)) from None
    found = {body.boundary(each.start) if each.start else 0: each for each in starts}
    headed = {0: 1, **body.heading_levels}
    segments = []
    for at in sorted({*found, *headed}):
        own = found.get(at, Start(at))
        title = own.title and own.title.replace(PATH_SEPARATOR, " / ")  # `A | B` would be read as two levels.
        segments.append(Segment(at, title, own.label, level=min(headed.get(at, own.level), options.levels)))
    added = sorted(found.keys() - headed.keys())
    given = {at: found[at].probability for at in added if found[at].probability is not None}
    return Proposal(
        segmentation=Segmentation(len(body.essay), tuple(segments)),
        method=method,
        settings=asdict(options),
        probabilities=tuple(map(given.get, range(1, len(body.essay)))) if given else None,
        steps=(tuple(added),) if added else (),
    )


def what_and_where(error: BaseException) -> str:
    """The exception's own words, and the line that raised it. They may name a host or a key, so pages omit them."""
    last = traceback.extract_tb(error.__traceback__)[-1]
    is_ours = Path(last.filename).resolve().parent == Path(__file__).resolve().parent or last.filename.startswith("<")
    place = "" if is_ours else f"{Path(last.filename).name}, line {last.lineno}"
    return "; ".join(filter(None, [" ".join(str(error).split())[:300], place]))


class _WrongAnswerError(Exception):
    pass


def _parameters(function: Function) -> dict[str, bool]:
    """Those of `KEYWORDS` that the function has, and whether each has a default."""
    try:
        parameters = list(inspect.signature(function).parameters.values())[2:]
    except (TypeError, ValueError):  # Compiled functions may have no signature.
        return {}
    return {each.name: each.default is not each.empty for each in parameters if each.name in KEYWORDS}


def _is_list(answer: object) -> bool:
    return isinstance(answer, Iterable) and not isinstance(answer, str | bytes | Mapping)


def _checked(answer: Any, sentence_count: int) -> list[Start]:
    if not _is_list(answer):
        raise _WrongAnswerError(f"it must return a list of sentence numbers, but returned {_kind(answer)}")
    starts: dict[int, Start] = {}
    for each in map(_start, answer):
        if not 0 <= each.start < sentence_count:
            raise _WrongAnswerError(
                f"it returned sentence {each.start}, but the sentences are numbered from 0 to {sentence_count - 1}"
            )
        if each.start in starts:
            raise _WrongAnswerError(f"it returned sentence {each.start} twice, and must name each start only once")
        starts[each.start] = each
    return list(starts.values())


def _start(item: object) -> Start:
    if not isinstance(item, Mapping):
        return Start(_whole(item, "start"))
    keys = [each.name for each in fields(Start)]
    if unknown := [key for key in item if key not in keys]:
        raise _WrongAnswerError(f"an item has the key {reprlib.repr(unknown[0])}, but the keys are {', '.join(keys)}")
    start = Start(
        _whole(item.get("start"), "start"),
        _probability(item.get("probability")),
        label=_text(item.get("label"), "label"),
        title=_text(item.get("title"), "title"),
    )
    if item.get("level") is None:
        return start
    if (level := _whole(item["level"], "level")) not in LEVELS:
        raise _WrongAnswerError(f"a level must be 1, 2 or 3, but is {level}")
    return replace(start, level=level)


def _whole(value: Any, what: str) -> int:
    """NumPy's and torch's integers count too."""
    if not isinstance(value, bool):
        with suppress(TypeError):
            return operator.index(value)
    raise _WrongAnswerError(f"a {what} must be a whole number, but is {_kind(value)}")


def _probability(value: Any) -> float | None:
    if value is None:
        return None
    with suppress(TypeError, ValueError, OverflowError):
        if not isinstance(value, str | bytes) and 0 <= float(value) <= 1:
            return float(value)
    raise _WrongAnswerError(f"a probability must be a number from 0 to 1, but is {_kind(value)}")


def _text(value: object, what: str) -> str | None:
    """On one line, and without the characters that a database or a terminal cannot take."""
    if value is None:
        return None
    if not isinstance(value, str):
        raise _WrongAnswerError(f"a {what} must be a string, but is {_kind(value)}")
    text = " ".join("".join(" " if unicodedata.category(each) in ("Cc", "Cs") else each for each in value).split())
    if len(text) > LONGEST_TEXT:
        raise _WrongAnswerError(f"a {what} may have {LONGEST_TEXT} characters, but one has {len(text):,}")
    return text or None


def _kind(value: object) -> str:
    """Describes a value for an error message, without quoting a string, which could be essay text."""
    return reprlib.repr(value) if value is None or isinstance(value, int | float) else f"a {type(value).__name__}"
