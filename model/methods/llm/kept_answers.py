"""Keeps the model's answers, so that the same question is paid for once. It holds no essay, key or address."""

import hashlib
import json
import logging
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import diskcache
from cachetools import LRUCache

from segformer.corpus.home import cache_path, home_folder
from segformer.model.methods.llm.endpoint import Endpoint
from segformer.model.methods.llm.prompt import Prompt

log = logging.getLogger(__name__)

_in_memory: LRUCache[str, str] = LRUCache(5000)
_lock = threading.Lock()


class KeptAnswers:
    """Without `on_disk`, they last only as long as the process."""

    def __init__(self, endpoint: Endpoint, *, on_disk: bool) -> None:
        self._endpoint = endpoint
        self._on_disk = on_disk

    def get(self, prompt: Prompt) -> str | None:
        key = self.key(prompt)
        with _lock:
            answer = _in_memory.get(key)
        if answer is None and self._on_disk:
            with _forgiving(), _folder() as cache:
                answer = cache.get(key)
        return answer

    def put(self, prompt: Prompt, answer: str) -> None:
        key = self.key(prompt)
        with _lock:
            _in_memory[key] = answer
        if self._on_disk:
            with _forgiving(), _folder() as cache:
                cache.set(key, answer)

    def key(self, prompt: Prompt) -> str:
        asked = json.dumps([self._endpoint.url, self._endpoint.model, prompt.messages])
        return hashlib.sha256(asked.encode()).hexdigest()


def _folder() -> diskcache.Cache:
    return diskcache.Cache(cache_path(home_folder) / "answers")


@contextmanager
def _forgiving() -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, diskcache.Timeout, OSError) as error:
        log.warning("The language model's answers cannot be kept in the cache (%s). It is safe to delete.", error)
