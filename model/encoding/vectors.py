"""Gives the vectors of sentences, from a cache if possible. The encoder is loaded only when a vector is missing."""

import threading
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np
import torch

from segformer.model.checkpoints.base_encoder import file_hashes
from segformer.model.checkpoints.checkpoint import TRAINED_ENCODER, Checkpoint, encoder_key, pinned
from segformer.model.encoding.download import encoder_folder
from segformer.model.encoding.precision import Precision, best_device, convert, precision_for
from segformer.model.encoding.vector_cache import DiskCache, MemoryCache, Vectors, vector_key
from segformer.model.encoding.windows import Window, windows_of
from segformer.model.network.config import ModelConfig
from segformer.model.segmenting.grouping import in_groups
from segformer.model.segmenting.progress import Progress

if TYPE_CHECKING:
    from segformer.model.encoding.encoder import Encoder

_memory = MemoryCache()
_importing = threading.Lock()


def encoder_class(config: ModelConfig) -> "type[Encoder]":
    # Importing transformers takes seconds, and fails if two threads do it at once.
    with _importing:
        from segformer.model.encoding.reader import Reader
        from segformer.model.encoding.sentence_encoder import SentenceEncoder

    return Reader if config.reader_layers else SentenceEncoder


class SentenceVectors:
    """The vectors of one encoder. Without `disk_cache`, nothing about a sentence reaches the disk. Thread-safe."""

    def __init__(
        self,
        config: ModelConfig,
        checkpoint: Checkpoint | None = None,
        *,
        disk_cache: bool = False,
        precision: Precision | None = None,
    ) -> None:
        """`checkpoint` gives the adapter. `precision` overrides the one that the config and the machine give."""
        self.config = config
        self._checkpoint = checkpoint
        self.precision = precision or precision_for(config)
        self.sentences_at_once = 256 if config.reader_layers else 2048
        """How many sentences are encoded between cache writes. A sentence encoder sorts by length, so it likes many."""
        self.disk_cache = disk_cache
        self._disk = DiskCache() if disk_cache else None
        self._encoder: Encoder | None = None
        self._loading = threading.Lock()
        # A fast tokenizer may not be used by two threads at once.
        self._encoding = threading.Lock()

    @cached_property
    def _key(self) -> str:
        """The cache key: everything that affects a vector. Base files are hashed only if the model has no hashes."""
        own = self._checkpoint
        is_known = pinned(self.config).encoder_hashes or (own and (own.folder / TRAINED_ENCODER).is_dir())
        base = {} if is_known else file_hashes(encoder_folder(self.config))
        return f"{encoder_key(self.config, own.adapter_hash if own else '')} {base} {self.precision}"

    @classmethod
    def of(cls, checkpoint: Checkpoint, *, disk_cache: bool = False) -> Self:
        return cls(checkpoint.config, checkpoint, disk_cache=disk_cache)

    def __call__(self, windows: Sequence[Window], progress: Progress | None = None) -> Vectors:
        """(sentences, vector width)"""
        keys = {window: vector_key(self._key, window) for window in windows}
        known = _memory.get(list(keys.values()))
        if self._disk and (keys_left := [key for key in keys.values() if key not in known]):
            known |= self._disk.get(keys_left)
        missing = [window for window, key in keys.items() if key not in known]
        done, total = 0, sum(map(len, missing))
        for some in in_groups(missing, self.sentences_at_once):
            fresh: dict[bytes, Vectors] = {}
            for batch in self._encoded(some, progress):
                fresh |= {keys[window]: vectors.cpu().numpy().flatten() for window, vectors in batch.items()}
                done += sum(map(len, batch))
                if progress:
                    progress("Reading sentences", done, total)
            if self._disk:
                self._disk.put(fresh)
            known |= fresh
        _memory.put(known)
        rows = [np.empty(0, np.float32), *(known[keys[window]] for window in windows)]
        return np.concatenate(rows).reshape(-1, self.config.vector_width)

    def meanings(self, sentences: Sequence[str], progress: Progress | None = None) -> Vectors:
        """The first part of each vector, which says what the sentence is about: (sentences, encoder width)"""
        return self(windows_of(self.config, sentences), progress)[:, : self.config.encoder_width]

    def load_encoder(self, progress: Progress | None = None) -> "Encoder":
        with self._loading:
            if self._encoder is None:
                if progress:
                    progress("Loading the encoder", 0, 1)
                folder = self._checkpoint.folder if self._checkpoint else None
                encoder = encoder_class(self.config)(self.config, folder, progress).to(best_device())
                convert(encoder.transformer, self.precision)
                self._encoder = encoder
                if progress:
                    progress("Loading the encoder", 1, 1)
            return self._encoder

    def _encoded(self, windows: Sequence[Window], progress: Progress | None) -> Iterator[dict[Window, torch.Tensor]]:
        batches = self.load_encoder(progress).batches(windows)
        while True:
            # The lock is taken for each batch, so that a short essay does not wait for the end of a long one.
            with self._encoding, torch.inference_mode():
                batch = next(batches, None)
            if batch is None:
                return
            yield batch
