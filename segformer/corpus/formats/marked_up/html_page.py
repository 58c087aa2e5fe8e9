"""HTML for reading and printing, with a heading for each segment. Classes and attributes let us import it again."""

import json
from collections.abc import Iterator

from lxml import etree

from segformer.corpus.formats.marked_up.markup import Layout, as_xml, xml_attributes
from segformer.corpus.formats.marked_up.pages import GENERATOR, blocks_of, byline
from segformer.corpus.formats.parts.json_items import as_text, json_line
from segformer.corpus.formats.parts.layers import Layer, Part, maker_of
from segformer.corpus.formats.parts.sentence_list import SentenceList
from segformer.corpus.formats.parts.spans import stated_level
from segformer.corpus.source import Source
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.record import Record

SIGNATURE = f'<meta name="generator" content="{GENERATOR}">'
_HEADING_LEVELS = {"h2": 1, "h3": 2, "h4": 3}
_STYLE = """
:root { color-scheme: light dark }
body { font: 1.125rem/1.65 Georgia, serif; max-width: 42rem; margin: 3rem auto; padding: 0 1.25rem }
h1, h2, h3, h4, .byline, .metadata, aside { font-family: system-ui, sans-serif; line-height: 1.3 }
h2 { font-size: 1.1rem }
h3 { font-size: 1rem }
h4 { font-size: .9rem; font-style: italic }
.byline, .metadata, aside { font-size: .9rem; opacity: .7 }
.excluded { opacity: .6; font-style: italic }
section { border-left: 3px solid #6b6fe0; padding-left: 1.25rem; margin: 2rem 0 }
section:nth-of-type(even) { border-color: #d9962b }
section:not([data-level="1"]) { border-left-style: dashed }
"""


def read(source: Source) -> Iterator[Record]:
    page = etree.fromstring(source.text().encode(), etree.HTMLParser(encoding="utf-8"))
    essay = SentenceList()
    about: dict[str, str] = {}
    for element in page.iter("article", "section", "p", "span", *_HEADING_LEVELS):
        if element.tag == "article":
            about = dict(element.attrib)
        elif element.tag == "section":
            heading, label, note, level = (
                element.get(f"data-{name}") for name in ("heading", "label", "note", "level")
            )
            sublabels = [each and str(each) for each in json.loads(element.get("data-sublabels", "[]"))]
            essay.open_segment(heading, label, note, stated_level(level) or 1, sublabels)
        elif element.tag != "span":
            essay.open_paragraph()
        elif "sentence" in (classes := element.get("class", "").split()):
            block = element.getparent()
            level = stated_level(block.get("data-level")) or _HEADING_LEVELS.get(block.tag, 0)
            essay.add("".join(element.itertext()), heading_level=level, excluded="excluded" in classes)
    maker = maker_of(about.get("data-kind"), about.get("data-name"))
    id, metadata = about.get("data-id", source.id), json.loads(about.get("data-metadata", "{}"))
    yield essay.record(source, id, maker, language=page.get("lang"), title=about.get("data-title"), metadata=metadata)


def render(essay: Essay, layer: Layer) -> str:
    metadata = json_line(dict(essay.metadata)) if essay.metadata else None
    about = _data({"id": essay.id, "title": essay.title, **vars(layer.maker), "metadata": metadata})
    name = as_xml(essay.name)
    columns = "".join(f"<li>{as_xml(f'{column}: {as_text(value)}')}</li>" for column, value in essay.metadata.items())
    layout = Layout(essay)
    sections = "\n".join(line for part in layer.parts(essay) for line in _section(layout, part))
    return f"""<!doctype html>
<html lang="{as_xml(essay.language)}">
<head>
<meta charset="utf-8">
{SIGNATURE}
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{name}</title>
<style>{_STYLE}</style>
</head>
<body>
<article{about}>
<h1>{name}</h1>
<p class="byline">{as_xml(byline(layer))}</p>{columns and f'<ul class="metadata">{columns}</ul>'}
{sections}
</article>
</body>
</html>
"""


def _data(facts: dict[str, object]) -> str:
    return xml_attributes({f"data-{name.replace('_', '-')}": value for name, value in facts.items()})


def _section(layout: Layout, part: Part) -> Iterator[str]:
    sublabels = json_line(part.segment.sublabels) if part.segment.sublabels else None
    yield f"<section{_data(vars(part.segment) | {'sublabels': sublabels} | (part.history or {}))}>"
    for block in blocks_of(layout, part):
        tag = f"h{block.level + 1}" if block.level else "p"
        if block.supplied:
            yield f"<{tag}>{as_xml(block.supplied)}</{tag}>"
            continue
        own = layout.headings.get(block.sentences.start, 0)
        words = layout.marked_up(
            block.sentences, '<span class="sentence">', '<span class="sentence excluded">', "</span>"
        )
        yield f"<{tag}{_data({'level': None if own == block.level else own})}>{words}</{tag}>"
    if part.segment.note:
        yield f"<aside>Note: {as_xml(part.segment.note)}</aside>"
    yield "</section>"
