"""Keeps the vectors of each window, in memory and on disk. Both caches are limited in size and hold no text."""

import hashlib
import logging
import sqlite3
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import diskcache
import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray

from segformer.corpus.home import cache_path, home_folder
from segformer.model.encoding.windows import Window

Vectors = NDArray[np.float32]

log = logging.getLogger(__name__)


def vector_key(encoder_key: str, window: Window) -> bytes:
    return hashlib.blake2b(f"{encoder_key}\0{window!a}".encode(), digest_size=16).digest()


class MemoryCache:
    """An in-memory LRU cache."""

    def __init__(self, capacity: int = 150 * 2**20) -> None:
        """`capacity` is in bytes."""
        self._vectors: LRUCache[bytes, Vectors] = LRUCache(capacity, lambda vectors: vectors.nbytes)
        self._lock = threading.Lock()

    def get(self, keys: Sequence[bytes]) -> dict[bytes, Vectors]:
        with self._lock:
            return {key: self._vectors[key] for key in keys if key in self._vectors}

    def put(self, vectors: Mapping[bytes, Vectors]) -> None:
        with self._lock:
            self._vectors.update(vectors)


class DiskCache:
    """A disk cache that processes share. It evicts the oldest vectors, and its errors are only logged."""

    def __init__(self, folder: Path | None = None, size_limit: int = 4 * 2**30) -> None:
        self._folder = folder
        self._size_limit = size_limit

    @property
    def folder(self) -> Path:
        return (self._folder or cache_path(home_folder)) / "vectors"

    def get(self, keys: Sequence[bytes]) -> dict[bytes, Vectors]:
        found: dict[bytes, Vectors] = {}
        with self._logging_errors(), self._open() as cache:
            found |= {key: np.frombuffer(blob, np.float32) for key in keys if (blob := cache.get(key))}
        return found

    def put(self, vectors: Mapping[bytes, Vectors]) -> None:
        with self._logging_errors(), self._open() as cache, cache.transact():
            for key, vector in vectors.items():
                cache.set(key, vector.tobytes())

    def _open(self) -> diskcache.Cache:
        return diskcache.Cache(self.folder, size_limit=self._size_limit)

    @contextmanager
    def _logging_errors(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, diskcache.Timeout, OSError) as error:
            log.warning("The cache %s cannot be used (%s). It is safe to delete.", self.folder, error)
