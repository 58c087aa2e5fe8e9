"""The bylines and headings that the HTML and Markdown exports add to an essay."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

from segformer.corpus.formats.marked_up.markup import Layout
from segformer.corpus.formats.parts.layers import Layer, Part
from segformer.corpus.values.proposal import PARAGRAPHS

GENERATOR = "SegFormer Studio"


@dataclass(frozen=True)
class Block:
    """A paragraph, one of the essay's headings, or a heading that the export adds (`supplied`, without sentences)."""

    sentences: range
    level: int = 0
    """The heading level to show, or 0 for a paragraph."""
    supplied: str = ""


def byline(layer: Layer) -> str:
    name = layer.maker.name
    how = "Cut at every paragraph" if name == PARAGRAPHS else f"Proposed by the model{f' {name}' if name else ''}"
    return {
        "gold": f"Gold segmentation, validated by {name}.",
        "annotator": f"Segmented by {name}.",
        "model": f"{how}. No person has checked it.",
        "imported": "Imported boundaries of unnamed origin.",
    }[layer.maker.kind]


def blocks_of(layout: Layout, part: Part) -> Iterator[Block]:
    """Yields a segment's blocks. Its opening heading takes the segment's level, and missing headings are added."""
    levels = {number: layout.headings.get(number, 0) for number in part.sentences}
    first = next((number for number in part.sentences if number not in layout.excluded), part.segment.start)
    levels[first] = levels[first] and part.segment.level
    blocks = [Block(sentences, levels[sentences.start]) for sentences in layout.blocks(part.sentences)]
    own = list(takewhile(lambda block: block.level or block.sentences.start < first, blocks)) if levels[first] else []
    yield from own
    for level in part.levels:
        if all(level > block.level for block in own):
            number = ".".join(map(str, part.numbers[:level]))
            yield Block(range(0), level, part.title_at(level) or part.suggested_titles[level] or f"Segment {number}")
    yield from blocks[len(own) :]
