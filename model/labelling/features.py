"""What the classifier knows of a segment: the mean of its sentence vectors, and its place in the essay."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from segformer.corpus.values.segmentation import Segmentation, Unit
from segformer.model.encoding.vector_cache import Vectors
from segformer.model.segmenting.body import Body

PLACE_WIDTH = 33
_LONGEST = 16
"""Segments of this many sentences or more count as equally long."""


@dataclass(frozen=True)
class Outline:
    """The units of one level in one essay, in order, with a row of features for each."""

    level: int
    units: Sequence[Unit]
    meaning: Vectors
    """What the unit is about: (units, encoder width)"""
    contrast: Vectors
    """How that differs from the whole essay, which cancels the essay's subject: (units, encoder width)"""
    wording: Vectors
    """The rest of the vector, which keeps phrases such as "we show that": (units, vector width - encoder width)"""
    place: Vectors
    """(units, PLACE_WIDTH)"""

    @property
    def labels(self) -> list[str | None]:
        return [unit.label for unit in self.units]


def outlines_of(body: Body, segmentation: Segmentation, vectors: Vectors, encoder_width: int) -> list[Outline]:
    """One for each level. `vectors` are the body's. A unit of only headings or excluded lines is left out."""
    by_level: dict[int, dict[Unit, range]] = {}
    for unit in segmentation.units():
        if rows := range(body.place_of(unit.sentences.start), body.place_of(unit.sentences.stop)):
            by_level.setdefault(unit.level, {})[unit] = rows

    def outline(level: int, rows_of: dict[Unit, range]) -> Outline:
        means = np.stack([vectors[rows.start : rows.stop].mean(0) for rows in rows_of.values()])
        meaning, wording = np.split(means, [encoder_width], axis=1)
        places = [_place(rows, len(body), number, len(rows_of)) for number, rows in enumerate(rows_of.values())]
        contrast = meaning - vectors[:, :encoder_width].mean(0)
        return Outline(level, list(rows_of), meaning, contrast, wording, np.array(places, np.float32))

    return [outline(*each) for each in sorted(by_level.items())]


def unit_length(rows: Vectors) -> Vectors:
    return rows / np.linalg.norm(rows, axis=-1, keepdims=True).clip(1e-6)


def _place(rows: range, sentences: int, number: int, count: int) -> list[float]:
    """`number` is the unit's, from 0, among `count` of its level."""
    share, after = len(rows) / sentences, count - 1 - number
    length = min(1, np.log(len(rows)) / np.log(_LONGEST))
    return [
        *(distance == step for distance in (number, after) for step in range(3)),
        count == 1,
        *(each for at in (rows.start / sentences, rows.stop / sentences) for each in _bins(at, 5)),
        *_bins((number + 0.5) / count, 5),
        *_bins(length, 5),
        *(each * (distance == 0) for distance in (number, after) for each in _bins(share, 3)),
    ]


def _bins(value: float, count: int) -> list[float]:
    """Spreads a value from 0 to 1 over the two nearest bins, so that a linear model can learn a curve."""
    return [max(0, 1 - abs(value * (count - 1) - number)) for number in range(count)]
