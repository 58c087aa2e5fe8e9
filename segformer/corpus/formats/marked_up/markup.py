"""Escapes users' text for XML, HTML and Markdown."""

import html
import re
from collections.abc import Iterable, Iterator
from itertools import pairwise, starmap

from segformer.corpus.formats.parts.sentence_list import one_line
from segformer.corpus.values.essay import Essay

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_MARKDOWN = re.compile(r"[\\`*_\[\]<>&|~$#]|^[-+=]")
_LIST_NUMBER = re.compile(r"^(\d+)([.)](?: |$))")


class Layout:
    """Where an essay's paragraphs and headings lie, worked out once for all its segments."""

    def __init__(self, essay: Essay) -> None:
        self._essay = essay
        self.headings = essay.level_of_heading
        self.excluded = set(essay.excluded)
        self.edges = {0, len(essay), *(essay.paragraph_starts or ()), *self.headings, *(n + 1 for n in self.headings)}

    def blocks(self, sentences: range) -> Iterator[range]:
        inner = (number for number in sentences[1:] if number in self.edges)
        return starmap(range, pairwise([sentences.start, *inner, sentences.stop]))

    def marked_up(self, block: range, opening: str, opening_excluded: str, closing: str) -> str:
        between = "" if self._essay.language in ("zh", "ja") else " "
        return between.join(
            (opening_excluded if number in self.excluded else opening) + as_xml(self._essay.sentences[number]) + closing
            for number in block
        )


def xml_safe(text: str) -> str:
    """Replaces control characters, which XML cannot represent."""
    return _NOT_IN_XML.sub(" ", text)


def as_xml(text: str) -> str:
    """Escapes text for an element's content or an attribute's value."""
    return html.escape(xml_safe(text)).replace("\n", "&#10;").replace("\r", "&#13;").replace("\t", "&#9;")


def xml_attributes(values: dict[str, object]) -> str:
    return "".join(f' {name}="{as_xml(str(value))}"' for name, value in values.items() if value is not None)


def as_markdown(text: str) -> str:
    return _LIST_NUMBER.sub(r"\1\\\2", _MARKDOWN.sub(r"\\\g<0>", one_line(text)))


def markdown_table(header: tuple[str, ...], rows: Iterable[Iterable[object]]) -> str:
    cells = ([f"{cell:,}" if isinstance(cell, int) else as_markdown(str(cell)) for cell in row] for row in rows)
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *cells))


def quoted(markdown: str) -> str:
    """Wraps a user's Markdown in a block quote, so that unclosed markup in it cannot affect what follows."""
    return "\n".join(f"> {line}".rstrip() for line in markdown.strip().splitlines())


def from_markdown(escaped: str) -> str:
    return re.sub(r"\\([!-/:-@\[-`{-~])", r"\1", escaped)
