"""Confidence intervals from resampling essays.

Every figure here is a function of counts that add up over essays, so one resample is one weighted sum of their rows.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

RESAMPLES = 1000
FEWEST_ESSAYS = 10
"""Resampling fewer essays gives intervals that are too narrow."""

Floats = NDArray[np.float64]
Statistics = Callable[[Floats], Mapping[str, Floats]]
"""From summed counts, shape (columns, samples), to named figures, each of shape (samples,). NaN is "undefined"."""


@dataclass(frozen=True)
class Estimate:
    """A figure with its 95% interval. One essay gives no interval; a figure that is undefined has no value."""

    value: float | None
    low: float | None = None
    high: float | None = None

    def text(self, digits: int = 2, scale: float = 1) -> str:
        """For example "0.46 (0.41 to 0.52)"."""
        if self.value is None:
            return "–"
        shown = f"{self.value * scale:z.{digits}f}"
        if self.low is None or self.high is None:
            return shown
        return f"{shown} ({self.low * scale:z.{digits}f} to {self.high * scale:z.{digits}f})"

    @property
    def excludes_zero(self) -> bool:
        return self.low is not None and self.high is not None and (self.low > 0 or self.high < 0)


def if_reliable(estimate: Estimate, essays: int) -> Estimate:
    """Drops an interval that would claim too much: one from few `essays`, or from essays that do not differ at all."""
    has_width = estimate.low is not None and estimate.high is not None and estimate.high - estimate.low > 1e-9
    return estimate if essays >= FEWEST_ESSAYS and has_width else Estimate(estimate.value)


def ratio(numerator: Floats, denominator: Floats, otherwise: ArrayLike = math.nan) -> Floats:
    """The quotient, and `otherwise` where the denominator is 0."""
    return np.where(denominator != 0, numerator / np.where(denominator != 0, denominator, 1), otherwise)


def bootstrap(counts: ArrayLike, statistics: Statistics, seed: int = 0) -> dict[str, Estimate]:
    """Percentile intervals for `statistics`. `counts` has shape (essays, columns)."""
    rows = np.asarray(counts, dtype=np.float64)
    values = statistics(rows.sum(axis=0)[:, np.newaxis])
    samples = statistics(_resampled_totals(rows, seed)) if len(rows) > 1 else {}
    return {name: _estimate(float(value[0]), samples.get(name)) for name, value in values.items()}


def paired_bootstrap(first: ArrayLike, second: ArrayLike, statistics: Statistics, seed: int = 0) -> dict[str, Estimate]:
    """The figures of `first` minus those of `second`, two sets of counts for the same essays, resampled together."""

    def differences(totals: Floats) -> dict[str, Floats]:
        of_first, of_second = map(statistics, np.split(totals, 2))
        return {name: of_first[name] - of_second[name] for name in of_first}

    return bootstrap(np.hstack([first, second]), differences, seed)


def _resampled_totals(rows: Floats, seed: int) -> Floats:
    random = np.random.default_rng(seed)
    essays, columns = len(rows), np.ascontiguousarray(rows.T)
    draws = (np.bincount(random.integers(essays, size=essays), minlength=essays) for _ in range(RESAMPLES))
    # Small per-resample products stay in the CPU cache and do not start BLAS threads.
    return np.array([np.einsum("ce,e->c", columns, weights.astype(np.float64)) for weights in draws]).T


def _estimate(value: float, samples: Floats | None) -> Estimate:
    if math.isnan(value):
        return Estimate(None)
    if samples is None or np.isnan(samples).all():
        return Estimate(value)
    low, high = np.nanpercentile(samples, [2.5, 97.5])
    return Estimate(value, float(low), float(high))
