"""Segmenters by name. Importing this is quick: a method's libraries load when it is first asked for."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import groupby
from typing import TYPE_CHECKING

from cachetools import LRUCache

from segformer.corpus.errors import UserError
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.proposal import Proposal
from segformer.model.checkpoints.checkpoint import Checkpoint
from segformer.model.methods.protocol import Segmenter
from segformer.model.segmenting.options import Options
from segformer.model.segmenting.progress import Progress

if TYPE_CHECKING:
    from segformer.model.methods.segformer.segmenter import SegFormerSegmenter

MODELS_KEPT = 4

_loaded: "LRUCache[tuple[str, str, bool], SegFormerSegmenter]" = LRUCache(MODELS_KEPT)
_lock = threading.Lock()


def default_model(language: str) -> str:
    """A small host can set SEGFORMER_ENGLISH_MODEL to english-fast."""
    if language != "en":
        return "multilingual"
    return os.environ.get("SEGFORMER_ENGLISH_MODEL", "").strip() or "english"


def sentence_model(language: str, model: str | None = None) -> str:
    """The model whose vectors the methods without training compare. They need each sentence encoded alone."""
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
        raise UserError(f"{TITLES[method]} counts words, and uses no model.")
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


TITLES = {
    "segformer": "SegFormer",
    "transeg": "Transeg",
    "c99": "C99",
    "texttiling": "TextTiling",
    "auto": "Auto",
    "transeg-angular": "Transeg (angular)",
    "c99-lsa": "C99 (LSA)",
}
METHODS: dict[str, Callable[..., Segmenter]] = {
    **{method: partial(_unsupervised_for, method) for method in TITLES},
    "segformer": segformer_for,
    "auto": _auto_for,
}
"""Each is called as `segformer_for` is."""


def check_method(method: str) -> None:
    if method not in METHODS:
        raise UserError(f"{method!r} is not a method: choose one of {', '.join(METHODS)}.")


def segmenter_for(
    method: str, language: str, model: str | None = None, progress: Progress | None = None, *, disk_cache: bool = False
) -> Segmenter:
    check_method(method)
    return METHODS[method](language, model, progress, disk_cache=disk_cache)


def propose_for_all(
    essays: Iterable[Essay],
    options: Options,
    method: str = "segformer",
    model: str | None = None,
    progress: Progress | None = None,
    *,
    disk_cache: bool = False,
) -> Iterator[Proposal]:
    """One proposal an essay, in order, each by the segmenter for its language."""
    for language, some in groupby(essays, lambda essay: essay.language):
        segmenter = segmenter_for(method, language, model, progress, disk_cache=disk_cache)
        yield from segmenter.propose(some, options, progress)
