"""Proposes boundaries with the language model, for a few essays at a time."""

import threading
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from multiprocessing.pool import AsyncResult, ThreadPool

from cachetools import TTLCache

from segformer.corpus.values.essay import Essay
from segformer.corpus.values.proposal import Proposal
from segformer.corpus.values.segmentation import Segment
from segformer.model.methods.function import proposal_from
from segformer.model.methods.llm.asking import Asker
from segformer.model.methods.llm.client import NoAnswerError, client_for
from segformer.model.methods.llm.endpoint import LLM, Endpoint
from segformer.model.methods.llm.kept_answers import KeptAnswers
from segformer.model.methods.llm.prompt import Guidance, Prompt, prompts_for
from segformer.model.methods.llm.windows import joined
from segformer.model.methods.protocol import MethodError
from segformer.model.segmenting.body import Body
from segformer.model.segmenting.options import Options
from segformer.model.segmenting.progress import Progress

_unreported: TTLCache[str, str] = TTLCache(1000, ttl=3600)
"""Failures on essays that were asked about ahead of their turn. A run that goes on after an earlier essay's failure
finds them here, and does not pay for them again."""
_lock = threading.Lock()


@dataclass(frozen=True)
class _Started:
    body: Body
    prompts: dict[range, Prompt]
    answers: "Sequence[AsyncResult[list[Segment]]]"


class LanguageModelSegmenter:
    def __init__(self, endpoint: Endpoint, guidance: Guidance, *, disk_cache: bool) -> None:
        self._endpoint = endpoint
        self._guidance = guidance
        self._kept = KeptAnswers(endpoint, on_disk=disk_cache)
        self._asker = Asker(client_for(endpoint), self._kept)

    def propose(
        self, essays: Iterable[Essay], options: Options, progress: Progress | None = None
    ) -> Iterator[Proposal]:
        at_once = self._endpoint.at_once
        # Unlike an executor's, these threads do not hold up Ctrl+C until the model has answered.
        with ThreadPool(at_once) as pool:
            starting = (self._start(pool, Body(essay), options) for essay in essays)
            waiting = deque(islice(starting, at_once))
            while waiting:
                try:
                    proposal = self._finish(waiting.popleft(), options)
                except MethodError:
                    pool.close()
                    pool.join()  # The answers that are under way are paid for, and will be kept.
                    raise
                waiting.extend(islice(starting, 1))
                yield proposal

    def _start(self, pool: ThreadPool, body: Body, options: Options) -> _Started:
        prompts = prompts_for(body, options, self._guidance)
        return _Started(body, prompts, [pool.apply_async(self._ask, [prompt]) for prompt in prompts.values()])

    def _ask(self, prompt: Prompt) -> list[Segment]:
        key = self._kept.key(prompt)
        with _lock:
            if cause := _unreported.get(key):
                raise NoAnswerError(cause)
        try:
            return self._asker.segments(prompt)
        except NoAnswerError as error:
            with _lock:
                _unreported[key] = str(error)
            raise

    def _finish(self, started: _Started, options: Options) -> Proposal:
        for answer in started.answers:
            answer.wait()
        with _lock:
            for prompt in started.prompts.values():
                _unreported.pop(self._kept.key(prompt), None)
        try:
            segments = joined(list(started.prompts), [each.get() for each in started.answers])
        except NoAnswerError as error:
            raise MethodError.on(started.body.essay, LLM, str(error)) from None
        items = [{"start": s.start, "level": s.level, "label": s.label, "title": s.heading} for s in segments]
        return replace(proposal_from(items, started.body, options, LLM), model=self._endpoint.model)
