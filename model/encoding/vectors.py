"""Sentences in, vectors out. The encoder is loaded only when a sentence is in no cache."""

import os
import threading
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np
import torch

from segformer.corpus.errors import UserError
from segformer.model.checkpoints.base_encoder import hashes_of
from segformer.model.checkpoints.checkpoint import TRAINED_ENCODER, Checkpoint, encoder_key, pinned
from segformer.model.encoding.download import encoder_folder
from segformer.model.encoding.vector_cache import DiskCache, MemoryCache, Vectors, vector_key
from segformer.model.network.config import ModelConfig
from segformer.model.segmenting.progress import Progress

if TYPE_CHECKING:
    from segformer.model.encoding.encoder import SentenceEncoder

SENTENCES_AT_ONCE = 2048
"""How many are sorted by length together, and so the most that an interruption loses."""

_memory = MemoryCache()


def best_device() -> torch.device:
    """The one that SEGFORMER_DEVICE names, else a CUDA GPU when there is one. No other kind is chosen unasked."""
    name = os.environ.get("SEGFORMER_DEVICE") or ("cuda" if torch.cuda.is_available() else "cpu")
    try:
        return torch.zeros(1, device=name.lower()).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise UserError(f"SEGFORMER_DEVICE is {name!r}, which PyTorch cannot use here: try cpu.") from error


class SentenceVectors:
    """The vectors of one encoder. Without `disk_cache`, nothing about a sentence reaches the disk. Thread-safe."""

    def __init__(
        self,
        config: ModelConfig,
        checkpoint: Checkpoint | None = None,
        *,
        disk_cache: bool = False,
        dtype: torch.dtype = torch.float32,
    ) -> None:
        """`checkpoint` gives the adapter. The encoder computes in `dtype`."""
        self.config = config
        self._checkpoint = checkpoint
        self._dtype = dtype
        self._disk = DiskCache() if disk_cache else None
        self._encoder: SentenceEncoder | None = None
        self._loading = threading.Lock()
        # A fast tokenizer may not be used by two threads at once.
        self._encoding = threading.Lock()

    @cached_property
    def _key(self) -> str:
        """All that decides a vector. Base files whose hashes the model knows are checked on loading, not read here."""
        own = self._checkpoint
        is_known = pinned(self.config).encoder_hashes or (own and (own.folder / TRAINED_ENCODER).is_dir())
        base = {} if is_known else hashes_of(encoder_folder(self.config))
        return f"{encoder_key(self.config, own.adapter_hash if own else '')} {base} {self._dtype}"

    @classmethod
    def of(cls, checkpoint: Checkpoint, *, disk_cache: bool = False) -> Self:
        return cls(checkpoint.config, checkpoint, disk_cache=disk_cache)

    def __call__(self, sentences: Sequence[str], progress: Progress | None = None) -> Vectors:
        """(sentences, vector width)"""
        keys = [vector_key(self._key, sentence) for sentence in sentences]
        known = _memory.get(keys)
        if self._disk and (keys_left := [key for key in keys if key not in known]):
            known |= self._disk.get(keys_left)
        missing = list({key: text for key, text in zip(keys, sentences, strict=True) if key not in known}.items())
        for start in range(0, len(missing), SENTENCES_AT_ONCE):
            some_keys, texts = zip(*missing[start : start + SENTENCES_AT_ONCE], strict=True)
            fresh: dict[bytes, Vectors] = {}
            for indices, vectors in self._encoded(texts, progress):
                fresh |= {some_keys[index]: vector.copy() for index, vector in zip(indices, vectors, strict=True)}
                if progress:
                    progress("Reading sentences", start + len(fresh), len(missing))
            if self._disk:
                self._disk.put(fresh)
            known |= fresh
        _memory.put(known)
        return np.array([known[key] for key in keys], np.float32).reshape(len(keys), self.config.vector_width)

    def meanings(self, sentences: Sequence[str], progress: Progress | None = None) -> Vectors:
        """Without the wording: (sentences, encoder width)"""
        return self(sentences, progress)[:, : self.config.encoder_width]

    def load_encoder(self, progress: Progress | None = None) -> "SentenceEncoder":
        with self._loading:
            if self._encoder is None:
                if progress:
                    progress("Loading the encoder", 0, 1)
                from segformer.model.encoding.encoder import SentenceEncoder  # Importing transformers takes seconds.

                folder = self._checkpoint.folder if self._checkpoint else None
                self._encoder = SentenceEncoder(self.config, folder, progress).to(best_device(), self._dtype)
                if progress:
                    progress("Loading the encoder", 1, 1)
            return self._encoder

    def _encoded(self, sentences: Sequence[str], progress: Progress | None) -> Iterator[tuple[list[int], Vectors]]:
        batches = self.load_encoder(progress).batches(sentences)
        while True:
            # The lock is taken for each batch, so that a short essay does not wait for the end of a long one.
            with self._encoding, torch.inference_mode():
                batch = next(batches, None)
            if batch is None:
                return
            yield batch[0], batch[1].cpu().numpy()
