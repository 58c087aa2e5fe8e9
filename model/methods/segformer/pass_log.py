"""Records the passes of inference, converting sentence numbers from the essay's body to the whole essay."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from segformer.model.methods.segformer.trace import Pass
from segformer.model.segmenting.body import Body


class PassLog:
    def __init__(self, body: Body, barriers: Sequence[int], on_pass: Callable[[Pass], None] | None) -> None:
        self._body = body
        self._on_pass = on_pass
        self._barriers = set(barriers)
        self._closed = set(body.starts(barriers))
        self._last = np.full(len(body) - 1, np.nan, np.float32)
        self.probabilities = [None if start in self._barriers else 0.0 for start in range(1, len(body.essay))]
        """One per gap, as of the last pass."""
        self.found: dict[int, float] = {}
        """Each boundary that was added, with its probability in that step."""
        self.steps: list[tuple[int, ...]] = []

    def record(self, probabilities: NDArray[np.float32], starts: list[int]) -> None:
        # Passes share the values that did not change, which in a long essay is nearly all.
        changed = np.flatnonzero(probabilities != self._last)
        for gap, value in zip(changed.tolist(), probabilities[changed].tolist(), strict=True):
            if gap + 1 not in self._closed:
                self.probabilities[self._body.boundary(gap + 1) - 1] = round(value, 4)
        self._last = probabilities
        added = tuple(map(self._body.boundary, starts))
        if self._on_pass:
            self._on_pass(Pass(tuple(sorted(self._barriers)), tuple(self.probabilities), added))
        for boundary in added:
            self.found[boundary] = self.probabilities[boundary - 1] or 0.0
            self.probabilities[boundary - 1] = None
        self._barriers.update(added)
        self._closed.update(starts)
        self.steps.append(added)
