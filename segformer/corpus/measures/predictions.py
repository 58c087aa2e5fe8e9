"""Boundaries that a method made elsewhere, and that came in a file. They are never truth, nor a person's work."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

from segformer.corpus.values.essay import Essay
from segformer.corpus.values.proposal import FROM_FILE, Proposal
from segformer.corpus.values.record import Record
from segformer.corpus.values.segmentation import Segmentation


def as_prediction(record: Record, method: str) -> Record:
    """The record's main boundaries as a proposal of `method`, whoever the file says made them. All else is dropped."""
    main = record.segmentation or record.with_best_as_main().segmentation
    if main is None:
        return Record(essay=record.essay)
    scores = next((each.probabilities for each in reversed(record.proposals) if each.segmentation == main), None)
    proposal = Proposal(segmentation=main, method=method, settings={FROM_FILE: 1}, probabilities=scores)
    return Record.proposed(record.essay, proposal)


def align_prediction(prediction: Proposal, source: Essay, essay: Essay) -> tuple[Proposal, int]:
    """A prediction for `source`, on the sentences of `essay`, which has the same text but for white space.

    A boundary inside one of those sentences moves to the nearest gap. Also gives how many boundaries did.
    """
    theirs, ours = _positions(source), _positions(essay)
    if theirs == ours:
        return prediction, 0
    segments, moved = {0: prediction.segmentation.segments[0]}, 0
    for segment in prediction.segmentation.segments[1:]:
        position = theirs[segment.start]
        after = bisect_left(ours, position)
        gaps = [gap for gap in (after - 1, after) if 0 < gap < len(essay)]
        _, start = min(((abs(ours[gap] - position), gap) for gap in gaps), default=(0, 0))
        moved += ours[start] != position
        if start not in segments or segment.level < segments[start].level:
            segments[start] = replace(segment, start=start)
    scores = dict(zip(theirs[1:], prediction.probabilities or (), strict=False))
    segmentation = Segmentation(len(essay), tuple(segments.values()))
    probabilities = tuple(map(scores.get, ours[1:])) if scores else None
    return replace(prediction, segmentation=segmentation, probabilities=probabilities), moved


def predictions_for(
    essays: Sequence[Essay], records: Iterable[Record], method: str
) -> Iterator[tuple[Proposal, int] | None]:
    """For each essay, its aligned prediction and the number of moved boundaries, or None if no record has its text.

    If several records have the text, the one with the essay's id is taken.
    """
    by_text = defaultdict(list)
    for record in records:
        if (predicted := as_prediction(record, method)).proposals:
            by_text[record.essay.unspaced_hash].append(predicted)
    for essay in essays:
        # The method may have been run on an export, in which excluded lines are masked.
        own = essay if essay.unspaced_hash in by_text else essay.masked()
        if found := by_text.get(own.unspaced_hash):
            record = next((each for each in found if each.essay.id == essay.id), found[0])
            yield align_prediction(record.proposals[0], record.essay, own)
        else:
            yield None


def moved_note(boundaries: int) -> str:
    return f"Predicted boundaries that lie inside a sentence ({boundaries:,}) were moved to the nearest gap."


def _positions(essay: Essay) -> list[int]:
    """For each sentence, how many characters other than white space come before it."""
    pieces = (essay.text[start:end] for start, end in zip((0, *essay.offsets), essay.offsets, strict=False))
    return list(accumulate(len("".join(piece.split())) for piece in pieces))
