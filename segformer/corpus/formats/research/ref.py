"""The REF files of Choi and WikiSection: one sentence per line, and a line of ten `=` around every segment."""

import re
from collections.abc import Iterator

from segformer.corpus.formats.parts.file_names import id_and_maker
from segformer.corpus.formats.parts.layers import Layer
from segformer.corpus.formats.parts.sentence_list import SentenceList, one_line
from segformer.corpus.source import Source
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.record import Record

RULE = "=" * 10
SEPARATOR = re.compile(rf"{RULE}(?:;(?P<label>[^;]*)(?:;(?P<heading>.*?);*)?)?\s*")


def read(source: Source) -> Iterator[Record]:
    essay = SentenceList()
    for line in source.lines():
        if separator := SEPARATOR.fullmatch(line):
            essay.open_segment(separator["heading"], (separator["label"] or "").strip().replace("%3B", ";"))
        else:
            essay.add(line.strip())
    yield essay.record(source, *id_and_maker(source.id))


def render(essay: Essay, layer: Layer) -> str:
    lines = []
    for part in layer.parts(essay):
        label, heading = one_line(part.segment.label or "").replace(";", "%3B"), one_line(part.segment.heading or "")
        lines.append(f"{RULE};{label};{heading}" if label or heading else RULE)
        lines += (sentence_line(essay.sentences[number]) for number in part.sentences)
    return "\n".join([*lines, RULE, ""])


def sentence_line(sentence: str) -> str:
    """Puts a sentence on one line, with a leading space if it would look like a separator."""
    line = one_line(sentence)
    return f" {line}" if line.startswith("=====") else line
