"""A first guess, before anybody has labelled: the label whose description is closest in meaning to the segment."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence

from segformer.corpus.values.segmentation import Guess, Guesses
from segformer.model.encoding.vector_cache import Vectors
from segformer.model.labelling.features import Outline, unit_length

CONTRAST = 0.75
"""How much of the essay's subject is taken out of a segment's meaning."""
LEAST_SIMILARITY = 0.1
"""On validation essays, a guess with a lower cosine was no better than the most common label."""


class DescribedLabels:
    def __init__(self, descriptions: Mapping[str, str], encode: Callable[[Sequence[str]], Vectors]) -> None:
        """`descriptions` has every label, with "" for one that is not described. `encode` gives texts' meanings."""
        self._labels = list(descriptions)
        meanings = encode([f"{label}: {words}" if words else label for label, words in descriptions.items()])
        self._directions = unit_length(meanings - meanings.mean(0))

    def guesses(self, outlines: Iterable[Outline]) -> Guesses:
        """They have no probability. Only the top level is labelled, since a description does not say its level."""
        found = {}
        for outline in (each for each in outlines if each.level == 1):
            meaning = unit_length(CONTRAST * outline.contrast + (1 - CONTRAST) * outline.meaning)
            for unit, cosines in zip(outline.units, meaning @ self._directions.T, strict=True):
                if cosines.max() >= LEAST_SIMILARITY:
                    found[unit.sentences.start, 1] = Guess(self._labels[cosines.argmax()])
        return found

    def fail_on(self, labelled: Iterable[Outline]) -> bool:
        """Whether the most common label is right more often than the guesses, on the units that got one."""
        true, right = Counter[str](), 0
        for outline in labelled:
            guesses = self.guesses([outline])
            for unit in outline.units:
                if unit.label and (guess := guesses.get((unit.sentences.start, unit.level))):
                    true[unit.label] += 1
                    right += guess.label == unit.label
        return right < max(true.values(), default=0)
