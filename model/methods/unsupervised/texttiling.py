"""TextTiling (Hearst, 1997): boundaries lie in the deep valleys of the similarity between neighbouring blocks."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import chain

import numpy as np

from segformer.model.methods.unsupervised.curve import Curve, Floats, squashed_z_scores


def texttiling_curve(stems: Sequence[Sequence[str]], block: int) -> Curve:
    """Blocks are `block` real sentences, where Hearst has runs of 20 words, so that every valley lies at a gap."""
    depths = depth_scores(block_similarities(stems, block))
    valleys = Curve.with_peaks(depths, radius=max(1, block // 2)).candidates & (depths > 0)
    return Curve(squashed_z_scores(depths) * (depths > 0), valleys)


def block_similarities(stems: Sequence[Sequence[str]], block: int) -> Floats:
    """By gap, the cosine between the counts of stems in the blocks before and after it."""
    similarities = []
    for start in range(1, len(stems)):
        before, after = (
            Counter(chain(*stems[max(0, start - block) : start])),
            Counter(chain(*stems[start : start + block])),
        )
        shared = sum(before[stem] * after[stem] for stem in before.keys() & after.keys())
        similarities.append(shared and shared / math.hypot(*before.values()) / math.hypot(*after.values()))
    return np.array(similarities, float)


def depth_scores(similarities: Floats) -> Floats:
    """How far the similarity climbs from each gap to the nearest peak on the left, plus the same on the right."""

    def climb(values: Floats) -> Floats:
        peaks = values.copy()
        for gap in range(1, len(values)):
            if values[gap - 1] >= values[gap]:
                peaks[gap] = peaks[gap - 1]
        return peaks - values

    return climb(similarities) + climb(similarities[::-1])[::-1]
