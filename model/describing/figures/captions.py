"""Writes a one-line caption for each pass of inference. Sentences and steps count from 1, as in the editor."""

from bisect import bisect
from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from segformer.model.methods.segformer.trace import Pass, Trace

MOST_NAMED = 5


def caption(trace: "Trace", step: int) -> str:
    """`step` counts passes from 0."""
    now, earlier = trace.passes[step], trace.passes[step - 1]
    level = f", level {now.level}" if trace.passes[-1].level > 1 else ""
    if not now.added:
        return f"Last pass{level}: {_stop_reason(now)}, so inference ends."
    gap, change = _change(earlier, now) if step and earlier.level == now.level else _opening(now)
    others = [each for each in now.added if each != gap]
    more = f" {'Others are' if len(others) > 1 else 'Another is'} added {_before(others)}." if others else ""
    return f"Step {step + 1}{level}: {change} and becomes a boundary.{more}"


def percent(probability: float) -> str:
    """Formats a probability as the editor does."""
    return "<1%" if probability < 0.0095 else f"{min(99, int(probability * 100 + 0.5))}%"


def _opening(now: "Pass") -> tuple[int, str]:
    gap = max(now.added, key=lambda each: _probability(now, each))
    return (
        gap,
        f"{_with_barriers(now.barriers)}, the gap {_before([gap])} reaches {percent(_probability(now, gap))}",
    )


def _change(earlier: "Pass", now: "Pass") -> tuple[int, str]:
    """Describes one added gap: one that the new barriers pushed over the threshold, else the one that rose most."""
    threshold = now.threshold

    def was_missed(gap: int) -> bool:
        return threshold is not None and _probability(earlier, gap) <= threshold

    gap = max(now.added, key=lambda each: (was_missed(each), _probability(now, each) - _probability(earlier, each)))
    place = bisect(now.barriers, gap)
    around = now.barriers[max(0, place - 1) : place + 1]
    old, new = percent(_probability(earlier, gap)), percent(_probability(now, gap))
    direction = "rises" if _probability(now, gap) > _probability(earlier, gap) else "falls"
    moves = f"stays at {new}" if old == new else f"{direction} from {old} to {new}"
    crossing = f", passes the threshold of {percent(threshold or 0)}" if was_missed(gap) else ""
    causes = [each for each in around if each in earlier.added] or around
    return gap, f"{_with_barriers(causes)}, the gap {_before([gap])} {moves}{crossing}"


def _stop_reason(last: "Pass") -> str:
    if (threshold := last.threshold) is None:
        return "no further segment is wanted or possible"
    under = [value for value in last.probabilities if value is not None and value <= threshold]
    best = f" (the best has {percent(max(under))})" if under else ""
    return f"no open gap passes the threshold of {percent(threshold)}{best}"


def _probability(one: "Pass", boundary: int) -> float:
    return one.probabilities[boundary - 1] or 0.0


def _with_barriers(barriers: Sequence[int]) -> str:
    if not barriers:
        return "with no barrier"
    return f"with {'barriers' if len(barriers) > 1 else 'a barrier'} {_before(barriers)}"


def _before(boundaries: Sequence[int]) -> str:
    named = [str(each + 1) for each in sorted(boundaries)[:MOST_NAMED]]
    if len(boundaries) > MOST_NAMED:
        named.append(f"{len(boundaries) - MOST_NAMED} more")
    *first, last = named
    return f"before sentences {', '.join(first)} and {last}" if first else f"before sentence {last}"
