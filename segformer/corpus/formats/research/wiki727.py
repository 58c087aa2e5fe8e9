"""Wiki-727K: one sentence per line, and `========,LEVEL,TITLE.` before every section."""

import re
from collections.abc import Iterator

from segformer.corpus.formats.parts.file_names import id_and_maker
from segformer.corpus.formats.parts.layers import Layer
from segformer.corpus.formats.parts.sentence_list import SentenceList, one_line
from segformer.corpus.formats.research.ref import sentence_line
from segformer.corpus.source import Source
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.record import Record
from segformer.corpus.values.segmentation import LEVELS, PATH_SEPARATOR

SEPARATOR = re.compile(r"========,(?P<level>\d{1,2}),(?P<title>.*?)\.?\s*")
_PLACEHOLDER = re.compile(r" ?\*\*\*(?:LIST|formula|codice)\*\*\*")
_PREFACE = "preface"


def read(source: Source) -> Iterator[Record]:
    essay = SentenceList()
    titles: dict[int, str] = {}
    for line in source.lines():
        if separator := SEPARATOR.fullmatch(line):
            depth, title = int(separator["level"]), separator["title"]
            titles = {above: each for above, each in titles.items() if above < depth}
            titles[depth] = "" if (depth, title) == (1, _PREFACE) else title
            level = min(max(1, sum(above > 1 for above in titles)), LEVELS[-1])  # Depth 1 is the article itself.
            essay.open_segment(PATH_SEPARATOR.join(filter(None, titles.values())), level=level)
        else:
            sentence, placeholders = _PLACEHOLDER.subn("", line)
            if not placeholders or any(map(str.isalnum, sentence)):
                essay.add(sentence.strip())
    yield essay.record(source, *id_and_maker(source.id))


def render(essay: Essay, layer: Layer) -> str:
    """A segment without a heading uses its label as the title. Top-level sections have level 2, as in the data set."""
    lines, is_nested = [], layer.segmentation.depth > 1
    open_titles: list[str] = []
    for part in layer.parts(essay):
        level = part.segment.level
        own = PATH_SEPARATOR.join(one_line(part.title_at(each)) for each in part.levels).split(PATH_SEPARATOR)
        titles = [*open_titles[: level - 1], *own]
        first = next((n for n in range(level, len(titles)) if titles[:n] != open_titles[:n]), len(titles))
        if is_nested and level < LEVELS[-1]:  # Use the level where it is informative, and the titles otherwise.
            first = level
        if part.segment.start == 0 and titles == [""]:
            lines.append(f"========,1,{_PREFACE}.")
        else:
            lines += (f"========,{depth},{title}." for depth, title in enumerate(titles[first - 1 :], first + 1))
        open_titles = titles
        lines += (sentence_line(essay.sentences[number]) for number in part.sentences)
    return "\n".join([*lines, ""])
