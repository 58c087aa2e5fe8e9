"""The one list of methods. Importing this is quick: a method's libraries load when it is first asked for."""

import logging
import os
import threading
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import groupby, islice
from typing import TYPE_CHECKING

from cachetools import LRUCache

from segformer.corpus.errors import UserError
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.proposal import EXTERNAL, IMPORTED, PARAGRAPHS, Proposal
from segformer.model.checkpoints.checkpoint import Checkpoint
from segformer.model.methods.function import Function, function_method
from segformer.model.methods.installed import imported_method, installed_methods
from segformer.model.methods.llm import endpoint
from segformer.model.methods.llm.method import llm_method
from segformer.model.methods.protocol import Method, MethodError, Segmenter
from segformer.model.segmenting.options import Options
from segformer.model.segmenting.progress import Progress

if TYPE_CHECKING:
    from segformer.model.methods.segformer.segmenter import SegFormerSegmenter

MODELS_KEPT = 4

_loaded: "LRUCache[tuple[str, str, bool], SegFormerSegmenter]" = LRUCache(MODELS_KEPT)
_lock = threading.Lock()
_allows_remote = True


def default_model(language: str) -> str:
    """A small host can set SEGFORMER_ENGLISH_MODEL to english-fast."""
    if language != "en":
        return "multilingual"
    return os.environ.get("SEGFORMER_ENGLISH_MODEL", "").strip() or "english"


def sentence_model(language: str, model: str | None = None) -> str:
    """The model whose vectors the unsupervised methods use. It must encode each sentence alone."""
    if model and not Checkpoint.open(model).config.reader_layers:
        return model
    return "english-fast" if language == "en" else "multilingual"


def segformer_for(
    language: str, model: str | None = None, progress: Progress | None = None, *, disk_cache: bool = False
) -> "SegFormerSegmenter":
    """The model of that name or in that folder, else the shipped one for the language. Each is loaded once.

    Its encoder is loaded by `warm_up`, or at first need. Without `disk_cache`, nothing of an essay reaches the disk.
    """
    checkpoint = Checkpoint.open(model or default_model(language))
    key = (str(checkpoint.folder), checkpoint.stamp, disk_cache)
    with _lock:
        if key not in _loaded:
            if progress:
                progress("Loading the model", 0, 1)
            from segformer.model.encoding.vectors import SentenceVectors
            from segformer.model.methods.segformer.segmenter import SegFormerSegmenter

            # Models that were fine-tuned from one checkpoint share its encoder, which is most of their size.
            alike = (
                other.vectors
                for (*_, on_disk), other in _loaded.items()
                if on_disk == disk_cache and other.checkpoint.encoder_key == checkpoint.encoder_key
                if other.checkpoint.folder.is_dir()
            )
            vectors = next(alike, None) or SentenceVectors.of(checkpoint, disk_cache=disk_cache)
            _loaded[key] = SegFormerSegmenter(checkpoint, vectors)
            if progress:
                progress("Loading the model", 1, 1)
        return _loaded[key]


def _unsupervised_for(
    method: str, language: str, model: str | None, progress: Progress | None, *, disk_cache: bool
) -> Segmenter:
    from segformer.model.methods.unsupervised.calibration import calibrations
    from segformer.model.methods.unsupervised.segmenter import ON_VECTORS, UnsupervisedSegmenter

    if model and method not in ON_VECTORS:
        raise UserError(f"{BUILT_IN[method].title} counts words, and uses no model.")
    model = sentence_model(language, model)
    vectors = segformer_for(language, model, progress, disk_cache=disk_cache).vectors if method in ON_VECTORS else None
    calibration = calibrations().get(model) or calibrations()[sentence_model(language)]
    return UnsupervisedSegmenter(method, calibration.settings[method], vectors)


def _auto_for(language: str, model: str | None, progress: Progress | None, *, disk_cache: bool) -> Segmenter:
    from segformer.model.methods.unsupervised.auto import AutoSegmenter
    from segformer.model.methods.unsupervised.calibration import calibrations

    def segmenter_of(method: str) -> Segmenter:
        own = model if method == "segformer" else None
        return segmenter_for(method, language, own, progress, disk_cache=disk_cache)

    return AutoSegmenter(calibrations()[sentence_model(language)], segmenter_of)


def _unsupervised(name: str, title: str, description: str, *, everyday: bool = True) -> Method:
    factory = partial(_unsupervised_for, name)
    return Method(name=name, title=title, description=description, factory=factory, everyday=everyday)


BUILT_IN = {
    method.name: method
    for method in (
        Method(
            name="segformer",
            title="SegFormer",
            description="The probability of a boundary, learned from segmented essays.",
            factory=segformer_for,
            uses_model=True,
            explains=True,
        ),
        _unsupervised("transeg", "Transeg", "How far the meaning moves between the halves of a window."),
        _unsupervised("c99", "C99", "How much a cut helps to gather sentences that share words."),
        _unsupervised("texttiling", "TextTiling", "How deep the sharing of words dips between two blocks."),
        Method(
            name="auto",
            title="Auto",
            description="Tells the kind of text, and chooses a method for it.",
            factory=_auto_for,
            uses_model=True,
            everyday=False,
        ),
        _unsupervised(
            "transeg-angular", "Transeg (angular)", "Transeg with the plain angle for its distance.", everyday=False
        ),
        _unsupervised("c99-lsa", "C99 (LSA)", "C99, with words that occur together counted as alike.", everyday=False),
    )
}


def methods() -> dict[str, Method]:
    """Every method that can be run here, by name: the built-in ones, and then the operator's own."""
    found = BUILT_IN | ({endpoint.LLM: llm_method()} if endpoint.is_set_up() else {})
    for method in installed_methods():
        if is_reserved(method.name) or method.name in found:
            _report_taken(method.name)
        else:
            # Menus know a choice by its words alone.
            is_twin = any(method.title == other.title for other in found.values())
            found[method.name] = replace(method, title=f"{method.title} ({method.name})") if is_twin else method
    return {name: method for name, method in found.items() if _allows_remote or not method.remote}


def allow_remote_methods(allowed: bool) -> None:
    """Holds for the whole process. The demo allows none, so that visitors can neither send text nor spend money."""
    global _allows_remote
    _allows_remote = allowed


def everyday_methods(*also: str) -> dict[str, Method]:
    """The methods that a menu shows. `also` names others that it must hold, such as the one that is chosen."""
    return {name: method for name, method in methods().items() if method.everyday or name in also}


def method_named(name: str) -> Method:
    """Safe for a name from a page or a request: it finds only what is in the registry."""
    if method := BUILT_IN.get(name) or methods().get(name):
        return method
    if name == endpoint.LLM and _allows_remote:
        raise endpoint.EndpointError(endpoint.NOT_SET_UP)
    raise UserError(f"{name!r} is not a method: choose one of {', '.join(methods())}.")


def operators_method(given: str | Function) -> Method:
    """Finds a method by its name, its function or `my_module:function`. Never pass a name from a page or request."""
    if isinstance(given, str):
        return imported_method(given, given) if ":" in given else method_named(given)
    if not callable(given):
        raise TypeError(f"A method must be a name or a function, but is {type(given).__name__}.")
    name = getattr(given, "__name__", None) or getattr(getattr(given, "func", None), "__name__", type(given).__name__)
    return function_method(given, f"{given.__module__}:{name}" if is_reserved(name) else name)


def is_reserved(name: str) -> bool:
    """Whether a proposal under this name would be mistaken for a built-in method's, or for a person's work."""
    titles = (method.title.casefold() for method in BUILT_IN.values())
    return name.casefold() in (*BUILT_IN, *titles, endpoint.LLM, IMPORTED, EXTERNAL, PARAGRAPHS)


def is_name_taken(name: str) -> bool:
    """Whether predictions from a file under this name would be mistaken for something else."""
    return is_reserved(name) or any(name in (each.name, each.title) for each in methods().values())


@cache
def _report_taken(name: str) -> None:
    logging.getLogger(__name__).warning("An installed method is left out, because its name %s is taken.", name)


def segmenter_for(
    method: str | Method,
    language: str,
    model: str | None = None,
    progress: Progress | None = None,
    *,
    disk_cache: bool = False,
) -> Segmenter:
    found = method if isinstance(method, Method) else method_named(method)
    return found.factory(language, model, progress, disk_cache=disk_cache)


def propose_for_all(
    essays: Iterable[Essay],
    options: Options,
    method: str | Method = "segformer",
    model: str | None = None,
    progress: Progress | None = None,
    *,
    disk_cache: bool = False,
) -> Iterator[Proposal]:
    """One proposal an essay, in order, each by the segmenter for its language."""
    for language, some in groupby(essays, lambda essay: essay.language):
        segmenter = segmenter_for(method, language, model, progress, disk_cache=disk_cache)
        yield from segmenter.propose(some, options, progress)


def try_for_all(
    essays: Sequence[Essay],
    options: Options,
    method: str | Method = "segformer",
    model: str | None = None,
    progress: Progress | None = None,
    *,
    disk_cache: bool = False,
) -> Iterator[Proposal | MethodError]:
    """As `propose_for_all`, but an essay that the method fails on gets the error, and the others go on."""
    done = 0
    while done < len(essays):
        rest = islice(essays, done, None)
        try:
            for proposal in propose_for_all(rest, options, method, model, progress, disk_cache=disk_cache):
                done += 1
                yield proposal
        except MethodError as error:
            done += 1
            yield error
        else:
            return
