"""Turns a word processor's paragraphs into an essay. Headings are recognised by their style or their font."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Literal, NamedTuple

from segformer.corpus import limits
from segformer.corpus.source import Source
from segformer.corpus.splitting import Passage
from segformer.corpus.splitting.headings import CAPTION, could_be_styled_heading
from segformer.corpus.splitting.layout import UNSTATED_DEPTH, Kind, depth_from_font_size
from segformer.corpus.values.record import Record

Role = Literal["body", "title", "heading", "item", "cell", "contents"]
"""A `cell` is in a table with several columns. A table with one column is read as ordinary text."""

_LARGER = 1.15
_SEVERAL_SENTENCES = re.compile(r"\w{3}[.?!] .{10,200}?\w{3}[.?!] ")


class TextStyle(NamedTuple):
    bold: bool
    size: float


@dataclass
class Paragraph:
    role: Role = "body"
    runs: list[tuple[str, TextStyle]] = field(default_factory=list)
    depth: int | None = None
    """The level in the document's outline, from 1."""
    centred: bool = False

    @property
    def text(self) -> str:
        return "".join(words for words, _ in self.runs)


@dataclass
class Document:
    paragraphs: list[Paragraph] = field(default_factory=list)
    pictures: int = 0

    def add(self, paragraph: Paragraph) -> None:
        if paragraph.role != "contents" and paragraph.text.strip():
            self.paragraphs.append(paragraph)
            limits.check(len(self.paragraphs), limits.ESSAY_SENTENCES, "paragraphs", "The essay")

    def record(self, source: Source) -> Record:
        source.check_length(sum(len(words) for each in self.paragraphs for words, _ in each.runs))
        title = next((each.text.strip() for each in self.paragraphs if each.role == "title"), None)
        return Record(essay=source.essay(self._passages(), title, pictures=self.pictures))

    def _passages(self) -> Iterator[Passage]:
        body = _body_style(self.paragraphs)
        for number, paragraph in enumerate(self.paragraphs):
            following = self.paragraphs[number + 1 : number + 2]
            leads = bool(following) and following[0].role != paragraph.role
            if paragraph.role == "title":
                yield Passage(paragraph.text, "heading", 0)
            elif paragraph.role == "heading" and _is_text_in_a_heading_style(paragraph, body):
                yield from Passage.from_lines(paragraph.text)
            elif paragraph.role == "heading":
                yield Passage(paragraph.text, "heading", paragraph.depth or UNSTATED_DEPTH)
            elif paragraph.role == "cell":
                yield from Passage.from_lines(paragraph.text, "never heading")
            elif paragraph.role == "body":
                passages = _split_by_font(paragraph, body, is_last=not following)
                yield from (replace(each, centred=paragraph.centred) for each in passages)
            elif leads and self.paragraphs[number - 1].role != "item" and _stands_out(paragraph, body):
                yield _heading_from_font([paragraph], body)  # A numbered heading, stored as a list of one item.
            else:
                yield Passage(f"- {paragraph.text}", "item")


def named_style(name: str) -> tuple[Role | None, int | None]:
    """The role and the outline level that a style's name implies."""
    if re.fullmatch(r"(?:toc|contents) (?:\d+|heading)|table of figures", name := name.strip().lower()):
        return "contents", None
    if heading := re.fullmatch(r"heading 0?([1-9]\d?)", name):
        return "heading", int(heading[1])
    return "title" if name == "title" else None, None


def _body_style(paragraphs: list[Paragraph]) -> TextStyle:
    looks: Counter[TextStyle] = Counter()
    prose = [each for each in paragraphs if not could_be_styled_heading(each.text.strip())]
    for paragraph in prose or paragraphs:
        for words, look in paragraph.runs:
            looks[look] += len(words)
    return max(looks, key=looks.__getitem__, default=TextStyle(False, 0))


def _split_by_font(paragraph: Paragraph, body: TextStyle, *, is_last: bool) -> Iterator[Passage]:
    """Splits a body paragraph into headings and prose by font. A heading may be just one line of the paragraph."""
    lines = [Paragraph()]
    for words, look in paragraph.runs:
        first, *others = words.split("\n")
        lines[-1].runs.append((first, look))
        lines += [Paragraph(runs=[(other, look)]) for other in others]
        limits.check(len(lines), limits.ESSAY_SENTENCES, "lines", "A paragraph")
    for is_heading, run in groupby(lines, lambda line: _stands_out(line, body) and not (is_last and line is lines[-1])):
        alike = list(run)
        text = "\n".join(line.text for line in alike)
        kind: Kind = "never heading" if CAPTION.match(text) else "prose"
        yield from [_heading_from_font(alike, body)] if is_heading else Passage.from_lines(text, kind)


def _heading_from_font(lines: list[Paragraph], body: TextStyle) -> Passage:
    size = max(look.size for line in lines for words, look in line.runs if words.strip())
    return Passage("\n".join(line.text for line in lines), "heading", depth_from_font_size(size, body.size))


def _is_text_in_a_heading_style(paragraph: Paragraph, body: TextStyle) -> bool:
    text = paragraph.text.strip()
    is_prose = not could_be_styled_heading(text) and (text.count(" ") > 4 or text.endswith("。"))
    return is_prose and (not _has_stronger_type(paragraph, body) or bool(_SEVERAL_SENTENCES.search(text)))


def _stands_out(line: Paragraph, body: TextStyle) -> bool:
    return _has_stronger_type(line, body) and could_be_styled_heading(line.text.strip())


def _has_stronger_type(line: Paragraph, body: TextStyle) -> bool:
    looks = [look for words, look in line.runs if any(map(str.isalpha, words))]
    return all((look.bold and not body.bold) or look.size > _LARGER * body.size for look in looks)
