"""Topics within topics: the coarsest scale runs first, and its boundaries are barriers for the next."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import pairwise
from typing import TypeVar

from segformer.corpus.values.proposal import Proposal
from segformer.corpus.values.segmentation import Segment, Segmentation
from segformer.model.segmenting.body import Body
from segformer.model.segmenting.options import Granularity, Options

SCALES: tuple[Granularity, ...] = ("coarse", "medium", "fine")

AnyOptions = TypeVar("AnyOptions", bound=Options)


@dataclass(frozen=True)
class Search:
    """The input for finding the boundaries of one level."""

    level: int
    options: Options
    given: Sequence[int]
    """The boundaries that are already fixed, in the essay's numbers."""
    closed: Sequence[int]
    """The body's boundaries that must not be added."""


def at_level(options: AnyOptions, level: int) -> AnyOptions:
    """The options for finding one level. A requested number of segments applies only to the top level."""
    if options.levels == 1:
        return options
    scales = SCALES[-options.levels :] if options.granularity == "fine" else SCALES
    return replace(options, levels=1, granularity=scales[level - 1], segments=options.segments if level == 1 else None)


def outline(body: Body, options: Options, given: Mapping[int, int], find: Callable[[Search], Proposal]) -> Proposal:
    """Calls `find` for each level and merges the results. `given` boundaries keep their levels, up to the maximum."""
    given = {start: min(level, options.levels) for start, level in given.items()}

    def run(level: int, standing: Sequence[int]) -> Proposal:
        own = at_level(options, level)
        finer = {start for start, each in given.items() if each > level}
        if own.segments:
            own = replace(own, segments=own.segments + len(finer))
        return find(Search(level, own, standing, [*_before_subheadings(body, finer), *body.within_markup]))

    runs = [run(1, sorted(given))]
    if options.levels == 1:
        return runs[0]
    for level in range(2, options.levels + 1):
        runs.append(run(level, runs[-1].segmentation.boundaries))

    labels = [{segment.start: segment.label for segment in each.segmentation.segments} for each in runs]

    def segment(start: int) -> Segment:
        level = given.get(start) or next(level for level, own in enumerate(labels, 1) if start in own)
        label, *finer = (own[start] for own in labels[level - 1 :])
        while finer and finer[-1] in (None, label):
            finer.pop()
        return Segment(start, label=label, level=level, sublabels=tuple(finer))

    finest = runs[-1]
    found = {start: each.probability_of(start) for each in runs for step in each.steps for start in step}
    return replace(
        finest,
        segmentation=Segmentation(finest.segmentation.sentence_count, tuple(map(segment, finest.segmentation.starts))),
        settings={**finest.settings, **asdict(options)},
        probabilities=finest.probabilities
        and tuple(found.get(start, value) for start, value in enumerate(finest.probabilities, 1)),
        steps=tuple(step for each in runs for step in each.steps),
        tentative=tuple(sorted(start for each in runs for start in each.tentative)),
    )


def _before_subheadings(body: Body, finer: set[int]) -> Iterator[int]:
    """The body's gaps where a coarser boundary would separate one of the `finer` headings from the heading above."""
    for before, heading in pairwise(body.essay.headings):
        if heading in finer:
            yield from range(body.place_of(before) + 1, body.place_of(heading))
