"""The phrases that set a segment apart from the rest of its essay."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from segformer.corpus.values.essay import Essay
from segformer.corpus.values.segmentation import Segmentation, Unit
from segformer.model.describing.phrases.dictionary import is_misspelled
from segformer.model.describing.phrases.noun_phrases import TOKEN, Phrase, noun_phrases

MOST_PHRASES = 3


def key_phrases(essay: Essay, segmentation: Segmentation) -> list[tuple[str, ...]]:
    """The key phrases of each segment, best first. Results are cached for each essay and segment."""
    return _vocabulary_of(essay).of(segmentation.ranges)


def unit_phrases(essay: Essay, segmentation: Segmentation) -> list[tuple[str, ...]]:
    """The key phrases of each unit in the outline."""
    return _vocabulary_of(essay).of([unit.sentences for unit in segmentation.units()])


def suggested_titles(essay: Essay, segmentation: Segmentation) -> dict[Unit, str]:
    """A title for each unit, from its key phrases. It is empty for a unit that has none."""
    return dict(zip(segmentation.units(), map(as_title, unit_phrases(essay, segmentation)), strict=True))


def as_title(phrases: Iterable[str]) -> str:
    """The first letter becomes a capital, except in a word such as "mRNA"."""
    title = ", ".join(phrases)
    return title[:1].upper() + title[1:] if title.partition(" ")[0].islower() else title


class _Vocabulary:
    def __init__(self, essay: Essay) -> None:
        self._separator = "" if essay.language in ("zh", "ja") else " "
        self._language = essay.language
        self._uses = Counter(TOKEN.findall(essay.text.lower()))
        self._phrases = [
            [] if number in essay.asides else noun_phrases(sentence, essay.language)
            for number, sentence in enumerate(essay.sentences)
        ]
        self._counts = Counter(stem for phrases in self._phrases for phrase in phrases for stem in _stems(phrase))
        self._repeats = Counter(phrase for phrases in self._phrases for phrase in phrases)
        self._ranked = lru_cache(maxsize=4 * len(essay))(self._best)

    def of(self, segments: Iterable[range]) -> list[tuple[str, ...]]:
        return list(map(self._ranked, segments))

    def _best(self, segment: range) -> tuple[str, ...]:
        phrases = [phrase for number in segment for phrase in self._phrases[number]]
        counts = Counter(stem for phrase in phrases for stem in _stems(phrase))
        repeats = Counter(_stems(phrase) for phrase in phrases)

        def score(phrase: Phrase) -> float:
            stems = _stems(phrase)
            # A word's weight grows with its count in the segment, and with the segment's share of its uses.
            weight = sum((1 + math.log(counts[stem])) * counts[stem] / self._counts[stem] for stem in stems)
            letters = len(stems[-1]) * (1 if self._separator else 3)
            return weight / len(stems) ** 0.7 * math.sqrt(repeats[stems]) * (1 + min(letters, 10) / 20)

        chosen: list[Phrase] = []
        for phrase in sorted(dict.fromkeys(phrases), key=score, reverse=True):
            if not any(set(_stems(phrase)) & set(_stems(other)) for other in chosen) and self._is_plausible(phrase):
                chosen.append(phrase)
            if len(chosen) == MOST_PHRASES:
                break
        return tuple(re.sub(r"(?<=\bd['’]) ", "", self._separator.join(phrase)) for phrase in chosen)

    def _is_plausible(self, phrase: Phrase) -> bool:
        """Rejects likely typos and chance pairs of Chinese nouns. Anything that the writer uses twice is accepted."""
        if not self._separator:
            return len(phrase) == 1 or self._repeats[phrase] > 1
        return not any(self._uses[word.lower()] < 2 and is_misspelled(word, self._language) for word in phrase)


_vocabulary_of = lru_cache(maxsize=8)(_Vocabulary)


def _stems(phrase: Phrase) -> tuple[str, ...]:
    """Rough stems, enough to match a plural with its singular. French links such as "de" are dropped."""
    links = phrase[1:2] if len(phrase) == 3 and phrase[1].lower().startswith("d") and len(phrase[1]) < 4 else ()
    return tuple(word.lower().rstrip("sxn").rstrip("e") or word for word in phrase if word not in links)
