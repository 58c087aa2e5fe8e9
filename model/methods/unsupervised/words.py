"""The words that the lexical methods count: stems, without stop words."""

import re
from collections.abc import Sequence

import numpy as np
import Stemmer

from segformer.model.methods.unsupervised.curve import Floats
from segformer.model.segmenting.stop_words import stop_words

WORD = re.compile(r"[^\W\d_]{2,}")
WRITTEN_WITHOUT_SPACES = ("ja", "th", "km", "lo", "my")


def stems_of(sentences: Sequence[str], language: str) -> list[list[str]]:
    """A list for each sentence. A language that Snowball does not know keeps its words whole."""
    stopped = stop_words(language)
    words = [[word for word in _words(sentence.lower(), language) if word not in stopped] for sentence in sentences]
    try:
        stemmer = Stemmer.Stemmer(language)
    except KeyError:
        return words
    return [stemmer.stemWords(some) for some in words]


def count_matrix(stems: Sequence[Sequence[str]]) -> Floats:
    """How often each sentence has each stem: (sentences, stems)"""
    columns: dict[str, int] = {}
    cells = [(row, columns.setdefault(stem, len(columns))) for row, some in enumerate(stems) for stem in some]
    counts = np.zeros((len(stems), len(columns)), np.float32)
    np.add.at(counts, tuple(np.array(cells, int).reshape(-1, 2).T), 1)
    return counts


def cosines(rows: Floats) -> Floats:
    """The cosine between every two rows. It is 0 for a row of zeros."""
    unit = rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)
    return unit @ unit.T


def _words(sentence: str, language: str) -> list[str]:
    if language == "zh":
        import rjieba

        return [word for word in rjieba.cut(sentence) if word.isalpha()]
    if language in WRITTEN_WITHOUT_SPACES:
        return [run[place : place + 2] for run in sentence.split() for place in range(len(run) - 1)]
    return WORD.findall(sentence)
