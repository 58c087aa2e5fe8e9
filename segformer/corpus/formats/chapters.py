"""The chapters of a transcript: as WebVTT for a player, or as the list that goes into a video's description."""

import html
from itertools import accumulate
from typing import NamedTuple

from segformer.corpus.formats.parts.layers import Layer
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.times import clock

SHORTEST = 1
"""Seconds. A list has only whole ones, so shorter chapters could start at the same time."""


class Chapter(NamedTuple):
    start: float
    end: float
    title: str

    @property
    def duration(self) -> float:
        return self.end - self.start


def render(essay: Essay, layer: Layer, min_duration: float, as_list: bool) -> str:
    chapters = _long_enough(_chapters(essay, layer), max(min_duration, SHORTEST))
    titles = [" ".join(each.title.split()) or f"Chapter {number}" for number, each in enumerate(chapters, 1)]
    pairs = zip(chapters, titles, strict=True)
    if as_list:
        return "".join(f"{clock(each.start)} {title}\n" for each, title in pairs)
    return "WEBVTT\n" + "".join(
        f"\n{number}\n{_timestamp(each.start)} --> {_timestamp(each.end)}\n{html.escape(title, quote=False)}\n"
        for number, (each, title) in enumerate(pairs, 1)
    )


def _chapters(essay: Essay, layer: Layer) -> list[Chapter]:
    """One for each segment that is not wholly excluded. They start at 0, and leave no gap."""
    excluded, starts, titles = set(essay.excluded), [], []
    for part in layer.parts(essay):
        if (first := next((each for each in part.sentences if each not in excluded), None)) is not None:
            heading = essay.sentences[first] if first in essay.level_of_heading else None
            starts.append(essay.times[first][0])
            titles.append(part.segment.heading or heading or part.suggested_titles[1] or part.title_at(1))
    # Subtitles may overlap or be out of order, and chapters must not.
    edges = list(accumulate([0.0, *starts[1:], max(SHORTEST, *(end for _, end in essay.times))], max))
    return list(map(Chapter, edges, edges[1:], titles or [""]))


def _long_enough(chapters: list[Chapter], seconds: float) -> list[Chapter]:
    """A short chapter joins the next, or at the end the previous. The longest part gives the title."""
    groups: list[list[Chapter]] = [[]]
    for chapter in chapters:
        groups[-1].append(chapter)
        if round(chapter.end - groups[-1][0].start, 3) >= seconds:
            groups.append([])
    if len(groups) > 1:
        rest = groups.pop()
        groups[-1] += rest
    return [Chapter(each[0].start, each[-1].end, max(each, key=lambda part: part.duration).title) for each in groups]


def _timestamp(seconds: float) -> str:
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"
