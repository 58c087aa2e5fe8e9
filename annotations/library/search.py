"""Searching essays by their words, and finding the passage that matches."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import accumulate, islice, pairwise

import sqlalchemy as sa

from segformer.annotations.editor.lines import SNIPPET_LENGTH
from segformer.annotations.storage.search_index import folded, searched_text
from segformer.annotations.storage.tables import search_texts
from segformer.corpus.values.essay import Essay, Span

Passage = tuple[str, ...]
"""Pieces of a text that alternate between context and a matched word."""

_LEAD_LENGTH = 40
_MAX_QUERY_LENGTH = 1000
_MAX_WORDS = 50
_MAX_HITS = 200
_WORD = re.compile(r"[^\s\u3001\u3002\uff0c\uff1b\uff1a\uff01\uff1f]+")
_AROUND_WORDS = "\"'“”„‚«»‹›「」『』《》()[],;:.!?"
_folded_character = lru_cache(maxsize=20_000)(folded)


def words_of(query: str) -> list[str]:
    """The words to search for, without the punctuation around them.

    They match in any order, also inside longer words.
    """
    text = folded(query[:_MAX_QUERY_LENGTH])
    words = [word for each in _WORD.findall(text) if (word := each.strip(_AROUND_WORDS))] or text.split()
    return list(dict.fromkeys(words))[:_MAX_WORDS]


def index_essay(connection: sa.Connection, essay_id: int, essay: Essay) -> None:
    searched = searched_text(essay.id, essay.title, essay.metadata, essay.text)
    connection.execute(sa.insert(search_texts), {"essay_id": essay_id, "folded": searched})


def passage_of(texts: Iterable[str], words: Sequence[str]) -> Passage:
    """The passage with the most of these words, from the first text that has any. Empty if none has."""
    for text in (" ".join(each.split()) for each in texts):
        if hits := _hits(text, words):
            return _around(text, hits)
    return ()


def marked(text: str, words: Sequence[str]) -> Passage:
    """The whole text, with the matches of these words marked."""
    spans = _joined((start, end) for start, end, _ in _hits(text, words))
    return tuple(text[start:end] for start, end in pairwise([0, *(cut for span in spans for cut in span), len(text)]))


def _hits(text: str, words: Sequence[str]) -> list[tuple[int, int, str]]:
    """The start, end and word of each match, in the order of the text."""
    searched = folded(text)
    starts: Sequence[int] = range(len(text) + 1)
    if len(searched) != len(text):  # ß becomes ss.
        characters = list(map(_folded_character, text))
        searched, starts = "".join(characters), [0, *accumulate(map(len, characters))]
    return sorted(
        (bisect_right(starts, hit.start()) - 1, bisect_left(starts, hit.end()), word)
        for word in words
        for hit in islice(re.finditer(re.escape(word), searched), _MAX_HITS)
    )


def _around(text: str, hits: Sequence[tuple[int, int, str]]) -> Passage:
    def near(first: int) -> Sequence[tuple[int, int, str]]:
        return hits[first : bisect_left(hits, (hits[first][0] + SNIPPET_LENGTH - _LEAD_LENGTH,))]

    shown = max(map(near, range(len(hits))), key=lambda each: len({word for _, _, word in each}))
    marked = _joined((start, end) for start, end, _ in shown)
    start = max(0, marked[0][0] - _LEAD_LENGTH)
    start = start and (text.find(" ", start, marked[0][0]) + 1 or start)
    end = max(start + SNIPPET_LENGTH, marked[-1][1])
    cuts = [start, *(cut for span in marked for cut in span), end]
    pieces = [text[before:after] for before, after in pairwise(cuts)]
    return ("…" * (start > 0) + pieces[0], *pieces[1:-1], pieces[-1] + "…" * (end < len(text)))


def _joined(spans: Iterable[Span]) -> list[Span]:
    """Merges overlapping spans."""
    joined: list[Span] = []
    for start, end in spans:
        if joined and start <= joined[-1][1]:
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        else:
            joined.append((start, end))
    return joined
