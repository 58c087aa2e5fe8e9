"""Segments as parts of the string that the user gave. Only white space lies between two of them."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from segformer.corpus.formats.parts.offsets import to_given
from segformer.corpus.values.essay import Essay, Span, stripped
from segformer.corpus.values.segmentation import Segmentation

_UNDERLINES = {"=": 1, "-": 2}


@dataclass(frozen=True, kw_only=True)
class Chunk:
    text: str
    start_char: int
    end_char: int
    headings: tuple[str, ...]
    """The headings that its text stands under, from the outermost in."""
    label: str | None
    """From a model that learned labels, from a method that gives them, or with `topics=True`."""
    label_probability: float | None


def chunks_of(essay: Essay, segmentation: Segmentation, given: str | None = None) -> list[Chunk]:
    """`given` is the essay's text before it was normalised. The offsets lead into it."""
    text = essay.text if given is None else given
    at, extents = to_given(text), extents_of(essay)
    paths = list(_heading_paths(essay, extents))
    chunks = []
    for segment, sentences in zip(segmentation.segments, segmentation.ranges, strict=True):
        start, end = at(extents[sentences[0]][0]), at(extents[sentences[-1]][1])
        opening = next((number for number in sentences if number not in essay.asides), sentences[-1])
        chunks.append(
            Chunk(
                text=text[start:end],
                start_char=start,
                end_char=end,
                headings=paths[opening],
                label=segment.label,
                label_probability=segment.probability_at(segment.level),
            )
        )
    return chunks


def extents_of(essay: Essay) -> list[Span]:
    """Each sentence's span, widened by what belongs to no sentence, such as a heading's `#` or underline."""
    text = essay.text
    between = (end + len(text[end:start].rstrip("# \t")) for (_, end), (start, _) in pairwise(essay.spans))
    return [stripped(text, span) for span in pairwise([0, *between, len(text)])]


def _heading_paths(essay: Essay, extents: list[Span]) -> Iterator[tuple[str, ...]]:
    """For each sentence, the headings in force. Markdown's own depths go first, because levels end at 3."""
    above: dict[int, str] = {}
    path: tuple[str, ...] = ()
    excluded = set(essay.excluded)
    for number, ((first, last), (start, end)) in enumerate(zip(extents, essay.spans, strict=True)):
        if number in essay.level_of_heading and number not in excluded:
            marked = essay.text.count("#", first, start) or _UNDERLINES.get(essay.text[end:last][-1:])
            depth = marked or essay.level_of_heading[number]
            above = {outer: heading for outer, heading in above.items() if outer < depth}
            above[depth] = essay.sentences[number]
            path = tuple(above.values())
        yield path
