"""The SegFormer segmenter, which turns essays into proposals and traces of their inference."""

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from functools import cache, partial

import numpy as np
from cachetools import LRUCache

from segformer.corpus.errors import UserError
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.proposal import Proposal
from segformer.corpus.values.segmentation import Guesses, Segmentation
from segformer.model.checkpoints.checkpoint import GRANULARITY_HEAD, LABELS, Checkpoint
from segformer.model.checkpoints.weights import load_network
from segformer.model.encoding.precision import best_device
from segformer.model.encoding.vectors import SentenceVectors
from segformer.model.encoding.windows import Window, windows_of
from segformer.model.labelling.features import Outline, outlines_of
from segformer.model.labelling.labeller import Labeller
from segformer.model.methods.segformer import decoding
from segformer.model.methods.segformer.context import EssayContext, best_topic
from segformer.model.methods.segformer.fixed_scale import SecondHead, fixed_scale_for
from segformer.model.methods.segformer.pass_log import PassLog
from segformer.model.methods.segformer.scale import Scale, scale_for
from segformer.model.methods.segformer.trace import Attention, Pass, Trace
from segformer.model.segmenting.body import Body
from segformer.model.segmenting.grouping import in_groups
from segformer.model.segmenting.levels import Search, at_level, outline
from segformer.model.segmenting.options import Options
from segformer.model.segmenting.progress import Progress

MAX_CACHED_SENTENCES = 50_000
MAX_CACHED_ESSAYS = 100
"""The limits of the LRU cache of contextualized essays."""
LABELS_FOR_READERS = "english-fast"
"""A reader labels with this model's vectors. They give labels that are as good, in a fraction of the time."""


class SegFormerSegmenter:
    """One checkpoint, loaded. Safe to share between threads."""

    def __init__(self, checkpoint: Checkpoint, vectors: SentenceVectors | None = None) -> None:
        self.checkpoint = checkpoint
        self.config = checkpoint.config
        self.name = checkpoint.name
        self.hash = checkpoint.hash
        self.vectors = vectors or SentenceVectors.of(checkpoint)
        self._main = self._second = load_network(checkpoint).to(best_device())
        if self.config.granularity_thresholds:
            self._second = load_network(checkpoint, SecondHead, GRANULARITY_HEAD).to(best_device())
        self._label_vectors = _label_vectors(self.vectors.disk_cache) if self.config.reader_layers else self.vectors
        self.has_own_labels = checkpoint.has_own_labels
        file = checkpoint.folder / LABELS
        self._labeller = Labeller.read(file, self._label_vectors.config) if file.exists() else None
        self._contexts: LRUCache[object, EssayContext] = LRUCache(
            MAX_CACHED_SENTENCES, lambda context: max(len(context.body), MAX_CACHED_SENTENCES // MAX_CACHED_ESSAYS)
        )
        self._lock = threading.Lock()

    def warm_up(self, progress: Progress | None = None) -> None:
        """Downloads and loads the encoder ahead of its first use. This blocks, so call it in a thread."""
        self.vectors.load_encoder(progress)

    def propose(
        self, essays: Iterable[Essay], options: Options, progress: Progress | None = None
    ) -> Iterator[Proposal]:
        for bodies in in_groups(map(Body, essays), self.vectors.sentences_at_once):
            vectors = self.vectors([window for body in bodies for window in self._windows(body, options)], progress)
            for body, own in zip(bodies, np.split(vectors, np.cumsum([len(body) for body in bodies])), strict=False):
                yield self._trace(
                    body, options, partial(self._contextualized, body, own), {}, (), keeps_passes=False
                ).proposal

    def trace(
        self,
        essay: Essay,
        options: Options,
        *,
        barriers: Iterable[int] | Mapping[int, int] = (),
        ruled_out: Iterable[int] = (),
        progress: Progress | None = None,
    ) -> Trace:
        """A proposal that keeps `barriers` and has none of `ruled_out`, with every pass that led to it.

        `barriers` may give the level of each.
        """
        levels = barriers if isinstance(barriers, Mapping) else {}
        kept = {boundary: levels.get(boundary, 1) for boundary in _checked(barriers, essay)}
        context_for = partial(self._context, essay, progress=progress)
        return self._trace(Body(essay), options, context_for, kept, _checked(ruled_out, essay), keeps_passes=True)

    def attention(
        self,
        essay: Essay,
        options: Options,
        barriers: Iterable[int],
        window: range,
        head: int | None = None,
        level: int = 1,
    ) -> Attention:
        """The aggregator's weights under `barriers`, of one head (from 0) or the mean of all."""
        if head is not None and not 0 <= head < self.config.heads:
            raise UserError(f"The heads are numbered from 0 to {self.config.heads - 1}, so there is no head {head}.")
        return self._context(essay, at_level(options, level)).attention(sorted(barriers), window, head)

    def central_sentences(self, essay: Essay, segmentation: Segmentation, options: Options) -> list[int]:
        """One for each segment. After an edit, only the segments that changed are computed."""
        return self._context(essay, at_level(options, options.levels)).central_sentences(segmentation.ranges)

    def guesses(self, essay: Essay, segmentation: Segmentation, options: Options) -> Guesses:
        """A label for every unit, if the model learned somebody's labels. Else the topics that it is sure of."""
        return self._guesses(Body(essay), segmentation, options, partial(self._context, essay))

    def labelled(self, essay: Essay, segmentation: Segmentation, options: Options) -> Segmentation:
        """These boundaries with the model's own labels, or with none."""
        return segmentation.with_guesses(self.guesses(essay, segmentation, options) if self.has_own_labels else {})

    def outlines(self, essay: Essay, segmentation: Segmentation) -> list[Outline]:
        """The segments' features, for a `Labeller`."""
        body, config = Body(essay), self._label_vectors.config
        vectors = self._label_vectors(windows_of(config, body.sentences))
        return outlines_of(body, segmentation, vectors, config.encoder_width)

    def _guesses(
        self, body: Body, segmentation: Segmentation, options: Options, context_for: Callable[[Options], EssayContext]
    ) -> Guesses:
        if self._labeller:
            return self._labeller.guesses(self.outlines(body.essay, segmentation))
        if not self.config.topics:
            return {}
        found = context_for(at_level(options, options.levels)).topics(segmentation.units())
        least = 0 if self.has_own_labels else self.config.topic_threshold
        return {unit: guess for unit, guess in found.items() if (guess.probability or 0) >= least}

    def _context(self, essay: Essay, options: Options, progress: Progress | None = None) -> EssayContext:
        body = Body(essay)
        key = (essay, options.paragraphs, self._scale(body, options).granularity)
        with self._lock:
            context = self._contexts.get(key)
        if context is None:
            context = self._contextualized(body, self.vectors(self._windows(body, options), progress), options)
            with self._lock, suppress(ValueError):  # An essay that is larger than the whole cache is not kept.
                self._contexts[key] = context
        return context

    def _windows(self, body: Body, options: Options) -> list[Window]:
        return windows_of(self.config, body.sentences, body.breaks if options.paragraphs else ())

    def _contextualized(self, body: Body, vectors: np.ndarray, options: Options) -> EssayContext:
        granularity = self._scale(body, options).granularity
        network = self._main if granularity == "medium" else self._second
        return EssayContext(network, body, vectors, options.paragraphs, granularity)

    def _scale(self, body: Body, options: Options) -> Scale:
        if self.config.learns_scales:
            shown = body.paragraph_starts if options.paragraphs else None
            return scale_for(self.config, options, len(shown or ()))
        return fixed_scale_for(self.config, options, len(body))

    def _trace(
        self,
        body: Body,
        options: Options,
        context_for: Callable[[Options], EssayContext],
        barriers: Mapping[int, int],
        ruled_out: Sequence[int],
        *,
        keeps_passes: bool,
    ) -> Trace:
        # A user's boundary next to a heading replaces the heading's boundary.
        taken, refused = set(body.starts(barriers)), set(ruled_out)
        headed = {at: level for at, level in body.heading_levels.items() if body.place_of(at) not in taken}
        closed = [start for start in body.starts(refused) if body.boundary(start) in refused]
        passes: list[Pass] = []

        def find(search: Search) -> Proposal:
            level, own, made = search.level, search.options, list[Pass]()
            on_pass = made.append if keeps_passes else None
            proposal = self._infer(context_for(own), own, search.given, [*closed, *search.closed], on_pass)
            shown = made if level == options.levels else made[:-1]
            passes.extend(replace(each, level=level, threshold=proposal.threshold) for each in shown)
            return proposal

        given = {at: level for at, level in headed.items() if at not in refused} | dict(barriers)
        proposal = outline(body, options, given, find)
        if self.has_own_labels and self.config.task != "classes":
            guesses = self._guesses(body, proposal.segmentation, options, context_for)
            proposal = replace(proposal, segmentation=proposal.segmentation.with_guesses(guesses))
        return Trace(proposal, tuple(passes))

    def _infer(
        self,
        context: EssayContext,
        options: Options,
        given: Sequence[int],
        closed: Sequence[int],
        on_pass: Callable[[Pass], None] | None,
    ) -> Proposal:
        """Infers one level. `given` boundaries use the essay's sentence numbers, and `closed` gaps the body's."""
        body = context.body
        scale = self._scale(body, options)
        aggregation = context.aggregation(given)
        threshold = scale.threshold
        if not given and aggregation.probabilities.max(initial=0) <= scale.opening:
            threshold = max(threshold, scale.opening)
        if options.segments is None:
            rule = decoding.rule_for(self.config, options.decoding, threshold)
        else:
            rule = decoding.until(options.segments - len(given) + len(body.starts(given)))
        log = PassLog(body, given, on_pass)
        for probabilities, starts in decoding.passes(aggregation, rule, closed):
            log.record(probabilities, starts)

        found = set(log.found)
        if self.config.task == "classes" and options.segments is None:
            found -= set(map(body.boundary, decoding.within_one_class(aggregation)))
        segmentation = Segmentation.of(len(body.essay), {*given, *found})
        if self.config.task == "classes":  # These labels decided the boundaries, so they must be the ones given.
            topics = (best_topic(probabilities, self.config) for probabilities in aggregation.topics())
            topic_at = dict(zip(aggregation.edges[:-1].tolist(), topics, strict=True))
            classes = {(start, 1): topic_at.get(body.place_of(start)) for start in segmentation.starts}
            segmentation = segmentation.with_guesses({unit: each for unit, each in classes.items() if each})
        return Proposal(
            segmentation=segmentation,
            method="segformer",
            model=self.name,
            model_hash=self.hash,
            settings=asdict(options),
            threshold=threshold if options.segments is None else None,
            probabilities=tuple(log.found.get(gap + 1, value) for gap, value in enumerate(log.probabilities)),
            steps=tuple(filter(None, (tuple(each for each in step if each in found) for step in log.steps))),
            tentative=() if options.segments else tuple(sorted(each for each in found if log.found[each] < scale.sure)),
        )


@cache
def _label_vectors(disk_cache: bool) -> SentenceVectors:
    """Its encoder is loaded only when a segment is labelled."""
    return SentenceVectors.of(Checkpoint.open(LABELS_FOR_READERS), disk_cache=disk_cache)


def _checked(boundaries: Iterable[int], essay: Essay) -> list[int]:
    numbers = sorted(set(boundaries) - {0})
    if numbers and not 0 < numbers[0] <= numbers[-1] < len(essay):
        raise UserError(f"A boundary must be a sentence number from 1 to {len(essay) - 1}.")
    return numbers
