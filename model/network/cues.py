"""Hand-crafted features for each sentence: lexical and semantic similarity across its two gaps, and its position.

Stored models were trained on exactly these values, so none may change. That is also why they use no word list.
"""

import re
import zlib
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float32]

WINDOWS = (1, 3, 8, 20)
COUNT = 34
STRETCH, STRIDE = 200, 100
"""A long text is processed `STRIDE` sentences at a time, within a context of `STRETCH` sentences.

Compared with a whole book, no word is new and all neighbours look alike, unlike in any training essay.
"""
LONG_SENTENCES, LONG_PARAGRAPHS = 80, 25
"""The least that the cues of length show for an essay that counts as long."""
BUCKETS = 512
"""Stems are hashed into this many columns, which keeps memory linear in the essay's length."""
_STEM = re.compile(r"(?=([\u3040-\u9fff]{2}))|(?<![^\W\d_])([^\W\d_\u3040-\u9fff]{4,5})")
"""Each pair of Chinese or Japanese characters, and the first five letters of a word that has at least four."""


def cues(sentences: Sequence[str], meanings: Floats, paragraph_starts: Sequence[int], is_long: bool = False) -> Floats:
    """(sentences, COUNT), each roughly within -2 and 2. `paragraph_starts` is empty when they are not shown."""
    count = len(sentences)
    stems = [[pair or start for pair, start in _STEM.findall(sentence.lower())] for sentence in sentences]
    edges = np.array([*paragraph_starts, count])
    counted, stride = [], STRIDE if count > STRETCH else count
    for start in range(0, count, stride):
        first = max(0, min(start - (STRETCH - stride) // 2, count - STRETCH))
        end = min(first + STRETCH, count)
        stretch = _within(stems[first:end], meanings[first:end], np.unique(edges.clip(first, end)) - first)
        counted.append(stretch[start - first :][:stride])
    places = np.arange(count)
    own: list[ArrayLike] = [
        np.log1p([len(each) for each in stems]) - 2,
        *(2 * np.exp(-distance / reach) for distance in (places, places[::-1]) for reach in (3, 12)),
        np.full(count, np.log(np.clip(count, is_long * LONG_SENTENCES, 150) / 40)),
        np.full(count, np.log(np.clip(len(edges) - 1, is_long * LONG_PARAGRAPHS, 50) / 10) if paragraph_starts else 0),
        np.full(count, np.log(count / (len(edges) - 1) / 3) if paragraph_starts else 0),
    ]
    return np.hstack([np.concatenate(counted), np.stack(own, axis=1)], dtype=np.float32)


def _within(stems: Sequence[Sequence[str]], meanings: Floats, edges: NDArray[np.int_]) -> Floats:
    """The cues that compare a sentence with the others."""
    paragraph_lengths = np.zeros((len(stems), 2))
    paragraph_lengths[edges[1:-1]] = np.log(np.stack([np.diff(edges)[:-1], np.diff(edges)[1:]], axis=1))
    before = np.hstack([_similarities(meanings, edges), _similarities(_tf_idf(stems), edges), paragraph_lengths])
    novelty = np.stack([_share_new(stems), _share_new(stems[::-1])[::-1]], axis=1)
    # The first sentence has no gap before it. The roll moves its zeros to the last, which has no gap after it.
    return np.hstack([before, np.roll(before, -1, axis=0), novelty])


def _similarities(rows: Floats, edges: NDArray[np.int_]) -> Floats:
    """Across the gap before each sentence, the cosine between windows and between paragraphs: (sentences, 5)

    The essay's mean is subtracted first, or an essay that keeps repeating its question would look alike everywhere.
    """
    count = len(rows)
    sums = np.zeros((count + 1, rows.shape[1]), np.float32)
    np.cumsum(rows - rows.mean(0), axis=0, out=sums[1:])
    gaps = np.arange(1, count)
    spans = [(np.maximum(gaps - window, 0), gaps, np.minimum(gaps + window, count)) for window in WINDOWS]
    similarities = np.zeros((count, len(WINDOWS) + 1), np.float32)
    for column, (first, gap, end) in enumerate([*spans, (edges[:-2], edges[1:-1], edges[2:])]):
        above, below = sums[gap] - sums[first], sums[end] - sums[gap]
        similarities[gap, column] = 4 * _dots(above, below) / np.sqrt(_dots(above, above) * _dots(below, below) + 1e-8)
    return similarities


def _dots(first: Floats, second: Floats) -> Floats:
    return np.einsum("ij,ij->i", first, second)


def _tf_idf(stems: Sequence[Sequence[str]]) -> Floats:
    """TF-IDF within the essay, a unit row for each sentence."""
    sentences_with = Counter(stem for some in stems for stem in set(some))
    cells = [(row, zlib.crc32(stem.encode()), sentences_with[stem]) for row, some in enumerate(stems) for stem in some]
    rows, hashes, frequencies = np.array(cells, np.int64).reshape(-1, 3).T
    weights = np.zeros((len(stems), BUCKETS), np.float32)
    signs = 2 * (hashes >> 31) - 1
    np.add.at(weights, (rows, hashes % BUCKETS), (signs * np.log1p(len(stems) / frequencies)).astype(np.float32))
    return weights / np.sqrt(_dots(weights, weights) + 1e-8)[:, None]


def _share_new(stems: Sequence[Sequence[str]]) -> list[float]:
    """The share of each sentence's stems that no earlier sentence has, scaled from -2 (none) to 2 (all)."""
    seen: set[str] = set()
    shares = []
    for some in map(set, stems):
        shares.append(4 * len(some - seen) / len(some) - 2 if some else 0)
        seen |= some
    return shares
