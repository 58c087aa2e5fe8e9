"""TEI P5: a `teiCorpus` with a `TEI` for each essay and segmentation, and `<div type="topic">` around `<p><s>`."""

from collections.abc import Iterable, Iterator
from typing import IO

from segformer.corpus.formats.marked_up.markup import Layout, as_xml, xml_attributes
from segformer.corpus.formats.marked_up.tei_header import corpus_header, essay_header
from segformer.corpus.formats.parts.layers import Entry, Part, rows_of
from segformer.corpus.values.publication import Description

_NAMESPACE = "http://www.tei-c.org/ns/1.0"


def write(entries: Iterable[Entry], stream: IO[bytes], corpus: Description) -> None:
    start = f'<?xml version="1.0" encoding="UTF-8"?>\n<teiCorpus xmlns="{_NAMESPACE}">\n{corpus_header(corpus)}\n'
    stream.write(start.encode())
    for essay, layer in rows_of(entries):
        layout = Layout(essay)
        body = _divisions(layout, layer.parts(essay)) if layer else _blocks(layout, range(len(essay)))
        attributes = xml_attributes({"n": essay.id, "xml:lang": essay.language})
        header = essay_header(essay, layer, corpus.publication)
        lines = [f"<TEI{attributes}>", header, "<text><body>", *body, "</body></text>", "</TEI>\n"]
        stream.write("\n".join(lines).encode())
    stream.write(b"</teiCorpus>\n")


def _divisions(layout: Layout, parts: Iterable[Part]) -> Iterator[str]:
    """Yields nested `div` elements, one deeper for each level."""
    depth = 0
    for part in parts:
        yield from ["</div>"] * (depth - part.segment.level + 1)
        for level in part.levels:
            yield '<div type="topic">'
            yield from _about(part) if level == part.segment.level else _note("label", part.segment.label_at(level))
        yield from _blocks(layout, part.sentences)
        depth = part.levels[-1]
    yield from ["</div>"] * depth


def _about(part: Part) -> Iterator[str]:
    segment = part.segment
    if segment.heading:
        yield f'<head type="supplied">{as_xml(segment.heading)}</head>'
    yield from _note("label", segment.label)
    yield from _note("comment", segment.note)
    if part.history:
        known = ((name, value) for name, value in part.history.items() if value is not None)
        features = "".join(f'<f name="{name}">{as_xml(str(value))}</f>' for name, value in known)
        yield f'<fs type="history">{features}</fs>'


def _note(kind: str, note: str | None) -> Iterator[str]:
    if note:
        yield f'<note type="{kind}">{as_xml(note)}</note>'


def _blocks(layout: Layout, sentences: range) -> Iterator[str]:
    """A `div` cannot open inside a `p`, so a paragraph that holds a boundary is cut into parts."""
    for block in layout.blocks(sentences):
        edges = (block.start in layout.edges, block.stop in layout.edges)
        part = {(True, False): "I", (False, False): "M", (False, True): "F"}.get(edges)
        level = layout.headings.get(block.start)
        tag, kind = ("ab", {"type": "heading", "subtype": f"level-{level}"}) if level else ("p", {})
        words = layout.marked_up(block, "<s>", '<s type="excluded">', "</s>")
        yield f"<{tag}{xml_attributes({**kind, 'part': part})}>{words}</{tag}>"
