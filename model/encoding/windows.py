"""Splits an essay into the windows that an encoder reads at once. Vectors are cached per window."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from segformer.model.network.config import ModelConfig
from segformer.model.segmenting.body import shown_paragraphs

BYTES_PER_TOKEN = 4.6
"""For English prose. Lengths are estimated from bytes, so that a cache lookup needs no tokenizer."""
SHORTEST_SHARE = 0.4
"""If an essay needs several windows, each is at least this share of the maximum length."""


@dataclass(frozen=True, slots=True)
class Window:
    """The encoder's full input for some consecutive sentences. For a sentence encoder, that is one sentence."""

    sentences: tuple[str, ...]
    own: range = range(1)
    """The sentences that get their vectors from this window. The others are context."""
    paragraph_starts: tuple[int, ...] = ()
    middles: tuple[int, ...] = ()
    """The mid-paragraph sentences that are truncated to `middle_tokens`."""

    def __len__(self) -> int:
        return len(self.own)


def windows_of(config: ModelConfig, sentences: Sequence[str], paragraph_starts: Sequence[int] = ()) -> list[Window]:
    """The essay's windows, in order. Each sentence is in the `own` range of exactly one."""
    if not config.reader_layers:
        return [Window((sentence,)) for sentence in sentences]
    count = len(sentences)
    starts = set(shown_paragraphs(paragraph_starts, count))
    edges = {0, count - 1, *starts, *(start - 1 for start in starts)}
    middles = set(range(count)) - edges if starts and config.middle_tokens else set()
    encoded = [sentence.encode(errors="replace") for sentence in sentences]
    limits = [config.middle_tokens if number in middles else config.max_tokens for number in range(count)]
    lengths = np.minimum([len(each) / BYTES_PER_TOKEN for each in encoded], limits) + 1
    cuts = sorted(_cuts(lengths.tolist(), [zlib.crc32(each) for each in encoded], config.window_tokens))

    def window(start: int, end: int) -> Window:
        read = range(max(0, start - config.window_context), min(count, end + config.window_context))
        return Window(
            tuple(sentences[read.start : read.stop]),
            range(start - read.start, end - read.start),
            tuple(place for place, number in enumerate(read) if number in starts),
            tuple(place for place, number in enumerate(read) if number in middles),
        )

    return [window(start, end) for start, end in pairwise((0, *cuts, count))]


def _cuts(lengths: Sequence[float], hashes: Sequence[int], most: int) -> Iterator[int]:
    """Content-defined chunking: recursively splits a part that is too long before the sentence with the lowest hash.

    Cuts at fixed intervals would all move after an edit, and the rest of the essay would miss the cache. These cuts
    depend on the sentences beside them, so they nearly always stay in place.
    """
    before, ranks = np.cumsum([0, *lengths]), np.array(hashes)
    shortest, parts = SHORTEST_SHARE * most, [(0, len(lengths))]
    while parts:
        start, end = parts.pop()
        if before[end] - before[start] > most and end - start > 1:
            allowed = np.searchsorted(before, [before[start] + shortest, before[end] - shortest])
            first, last = allowed.clip(start + 1, end - 1)
            cut = int(first + ranks[first : last + 1].argmin())
            yield cut
            parts += [(start, cut), (cut, end)]
