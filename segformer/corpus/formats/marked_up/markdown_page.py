"""Markdown for reading. One line per sentence and an HTML comment per segment let us import it again."""

import json
import re
from collections.abc import Iterator

from segformer.corpus.formats.marked_up.markup import Layout, as_markdown, from_markdown
from segformer.corpus.formats.marked_up.pages import GENERATOR, Block, blocks_of, byline
from segformer.corpus.formats.parts.json_items import as_text, json_line
from segformer.corpus.formats.parts.layers import Layer, maker_of
from segformer.corpus.formats.parts.sentence_list import SentenceList
from segformer.corpus.source import Source, parsing
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.record import Record
from segformer.corpus.values.segmentation import LEVELS

SIGNATURE = f"<!-- {GENERATOR} "
_COMMENT = re.compile(rf"<!-- (?P<kind>{GENERATOR}|segment) (?P<facts>\{{.*\}}) -->")
_SUPPLIED = " <!-- supplied -->"
_EXCLUDED = " <!-- excluded -->"
_LINE = re.compile(r"(?:#(?P<hashes>#+) )?(?P<words>.*?)(?: <!-- level (?P<level>[123]) -->)?")


def read(source: Source) -> Iterator[Record]:
    essay = SentenceList()
    about: dict[str, str] = {}
    metadata = {}
    with parsing("Markdown export"):
        for line in map(str.strip, source.lines()):
            if comment := _COMMENT.fullmatch(line):
                facts = {name: value for name, value in json.loads(comment["facts"]).items() if value is not None}
                said = {name: str(value) for name, value in facts.items()}
                if comment["kind"] == GENERATOR:
                    about, metadata = said, dict(facts.get("metadata", {}))
                else:
                    sublabels = [label and str(label) for label in facts.get("sublabels", ())]
                    essay.open_segment(
                        said.get("heading"), said.get("label"), said.get("note"), facts.get("level", 1), sublabels
                    )
            elif not line:
                essay.open_paragraph()
            elif not line.endswith(_SUPPLIED) and (found := _LINE.fullmatch(line.removesuffix(_EXCLUDED))):
                level = int(found["level"] or min(len(found["hashes"] or ""), LEVELS[-1]))
                essay.add(from_markdown(found["words"]), heading_level=level, excluded=line.endswith(_EXCLUDED))
    maker, id = maker_of(about.get("kind"), about.get("name")), about.get("id", source.id)
    yield essay.record(source, id, maker, language=about.get("language"), title=about.get("title"), metadata=metadata)


def render(essay: Essay, layer: Layer) -> str:
    about: dict[str, object] = {"id": essay.id, "title": essay.title, "language": essay.language, **vars(layer.maker)}
    about |= {"metadata": dict(essay.metadata)} if essay.metadata else {}
    paragraphs = [f"{_comment(GENERATOR, about)}\n# {as_markdown(essay.name)}{_SUPPLIED}"]
    paragraphs.append(f"*{as_markdown(byline(layer))}*{_SUPPLIED}")
    columns = (as_markdown(f"{name}: {as_text(value)}") for name, value in essay.metadata.items())
    paragraphs.append("\n".join(f"- {column}{_SUPPLIED}" for column in columns))
    layout = Layout(essay)
    for part in layer.parts(essay):
        first, *others = ("\n".join(_lines(essay, layout, block)) for block in blocks_of(layout, part))
        paragraphs += [f"{_comment('segment', vars(part.segment) | {'history': part.history})}\n{first}", *others]
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def _lines(essay: Essay, layout: Layout, block: Block) -> Iterator[str]:
    hashes = f"#{'#' * block.level} " if block.level else ""
    if block.supplied:
        yield hashes + as_markdown(block.supplied) + _SUPPLIED
    for number in block.sentences:
        own = layout.headings.get(number, 0)
        marks = f" <!-- level {own} -->" * (own != block.level) + _EXCLUDED * (number in layout.excluded)
        yield hashes + as_markdown(essay.sentences[number]) + marks


def _comment(kind: str, facts: dict[str, object]) -> str:
    inert = json_line(facts).replace(">", "\\u003e").replace("<", "\\u003c")
    return f"<!-- {kind} {inert} -->"
