"""Rich Text Format, as it reads with all tracked changes accepted. A text box follows its paragraph."""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import groupby

from segformer.corpus import limits
from segformer.corpus.documents.office.paragraphs import Document, Paragraph, TextStyle, named_style
from segformer.corpus.source import Source
from segformer.corpus.values.record import Record

_TOKEN = re.compile(
    rb"\\(?P<word>[a-zA-Z]{1,32})(?P<number>-?\d{1,10})? ?|(?P<text>(?:\\'[0-9a-fA-F]{2}|\\[\\{}]|[^\\{}]++)++)"
    rb"|\\(?P<symbol>.)|(?P<brace>[{}])",
    re.DOTALL,
)
_ESCAPE = re.compile(rb"\\'(..)|\\(.)|[\r\n\0]")
_SKIPPED = {
    *("colortbl", "info", "footnote", "annotation", "fldinst", "nonshppict", "shprslt", "nonesttables", "xe", "tc"),
    *(part + pages for part in ("header", "footer") for pages in ("", "l", "r", "f")),
    *("sn", "listtable", "revtbl", "NeXTGraphic"),
}
# Groups that a reader may skip, but that hold text or pictures.
_OPTIONAL = {"shpinst", "shppict", "do", "moMath", "moMathPara"}
_CHARACTERS = {
    **{"tab": " ", "line": "\n", "emdash": "—", "endash": "–", "emspace": " ", "enspace": " ", "qmspace": " "},
    **{"bullet": "•", "lquote": "‘", "rquote": "’", "ldblquote": "“", "rdblquote": "”", "~": "\xa0", "_": "-"},
    **{"zwj": "\u200d", "zwnj": "\u200c"},
}
_ENDS = {"par", "\n", "\r", "sect", "page", "cell", "nestcell"}
_CHARSETS = {77: "mac_roman", 128: "cp932", 129: "cp949", 134: "gbk", 136: "big5", 161: "cp1253", 162: "cp1254"}
_CHARSETS |= {163: "cp1258", 177: "cp1255", 178: "cp1256", 186: "cp1257", 204: "cp1251", 222: "cp874", 238: "cp1250"}
_DEEPEST = 1000


@dataclass
class _Story:
    """The document's own text, or a text box's."""

    open: Paragraph = field(default_factory=Paragraph)
    boxed: list[Paragraph] = field(default_factory=list)


@dataclass
class _Group:
    """The formatting state inside one pair of braces."""

    story: _Story
    destination: str = "text"
    character: dict[str, int] = field(default_factory=dict)
    paragraph: dict[str, int] = field(default_factory=dict)
    fallback_length: int = 1


def read(source: Source) -> Iterator[Record]:
    reader = _Reader()
    if not reader.read(source.data()):
        source.warn("The document is cut short: its end may be missing.")
    yield reader.document.record(source)


class _Reader:
    def __init__(self) -> None:
        self.document = Document()
        self._main = _Story()
        self._groups = [_Group(self._main)]
        self._encoding = "cp1252"
        self._fonts: dict[int | None, str] = {}
        self._styles: dict[int | None, str] = {}
        self._to_skip = self._cells = 0

    def read(self, data: bytes) -> bool:
        """Returns False if the document is truncated."""
        position, optional = max(0, data.find(b"{")), False
        while token := _TOKEN.match(data, position):
            position = token.end()
            word = (token["word"] or token["symbol"] or b"").decode("latin-1")
            if token["brace"]:
                self._brace(opens=token["brace"] == b"{")
                if len(self._groups) == 1 and not data[position : position + 100].strip(b"\0\r\n "):
                    break
            elif word == "bin":
                position += max(0, int(token["number"] or 0))
            elif self._groups[-1].destination == "aside":
                pass
            elif token["text"]:
                self._text(token["text"])
            elif word in _SKIPPED or (optional and word not in _OPTIONAL):
                self._groups[-1].destination = "aside"
                self.document.pictures += word == "NeXTGraphic"
            else:
                self._control(word, int(token["number"] or 1))
            optional = word == "*" or (optional and not (token["text"] or b"x").strip())
        self._end_paragraph(self._groups[0])
        return len(self._groups) == 1

    def _brace(self, *, opens: bool) -> None:
        self._to_skip = 0
        if opens:
            self._groups.append(replace(self._groups[-1]))
            limits.check(len(self._groups), _DEEPEST, "groups within one another", "The nesting")
        elif len(self._groups) > 1:
            closed = self._groups.pop()
            if closed.story is not self._groups[-1].story or len(self._groups) == 1:
                self._end_paragraph(closed)

    def _control(self, word: str, number: int) -> None:
        group = self._groups[-1]
        match word:
            case "fonttbl" | "stylesheet" | "listtext" | "pntext" | "sv":
                group.destination = word
            case "shptxt" | "dptxbxtext":
                group.story, group.destination = _Story(), "text"
            case "pict":
                self.document.pictures += 1
                group.destination = "aside"
            case "ansicpg":
                with suppress(LookupError):
                    self._encoding = codecs.lookup(f"cp{number}").name
            case "mac":
                self._encoding = "mac_roman"
            case "fcharset" if number in _CHARSETS:
                self._fonts[group.character.get("f")] = _CHARSETS[number]
            case "uc":
                group.fallback_length = max(0, number)
            case "u":
                self._add(chr(number % 0x10000))
                self._to_skip = group.fallback_length
            case "plain":
                group.character = {}
            case "pard":
                group.paragraph = {}
            case "b" | "fs" | "f" | "v" | "deleted":
                group.character = group.character | {word: number}
            case "s" | "outlinelevel" | "intbl" | "ls" | "dropcapli" | "qc":
                group.paragraph = group.paragraph | {word: number}
            case "trowd":
                self._cells = 0
            case "cellx":
                self._cells += 1
            case _ if word in _CHARACTERS:
                self._add(_CHARACTERS[word])
            case _ if word in _ENDS and self._is_shown(group) and not group.paragraph.get("dropcapli"):
                self._end_paragraph(group)

    def _text(self, typed: bytes) -> None:
        group = self._groups[-1]
        data = _ESCAPE.sub(lambda match: bytes.fromhex(match[1].decode()) if match[1] else match[2] or b"", typed)
        data, self._to_skip = data[self._to_skip :], max(0, self._to_skip - len(data))
        words = data.decode(self._fonts.get(group.character.get("f"), self._encoding), "replace")
        if group.destination == "stylesheet" and words.strip():
            self._styles[group.paragraph.get("s", 0)] = words.rstrip("; ")
        else:
            self._add(words)

    def _add(self, words: str) -> None:
        group = self._groups[-1]
        if group.destination in ("listtext", "pntext"):
            group.story.open.role = "item"
        elif words and self._is_shown(group):
            runs, look = group.story.open.runs, TextStyle(bool(group.character.get("b")), group.character.get("fs", 24))
            runs.append((words, look))

    @staticmethod
    def _is_shown(group: _Group) -> bool:
        return group.destination == "text" and not (group.character.get("v") or group.character.get("deleted"))

    def _end_paragraph(self, group: _Group) -> None:
        paragraph, group.story.open = group.story.open, Paragraph()
        paragraph.runs, paragraph.centred = _join_surrogates(paragraph.runs), "qc" in group.paragraph
        role, depth = named_style(self._styles.get(group.paragraph.get("s"), ""))
        if role:
            paragraph.role, paragraph.depth = role, depth
        elif (level := group.paragraph.get("outlinelevel", 9)) < 9:
            paragraph.role, paragraph.depth = "heading", level + 1
        elif group.paragraph.get("intbl") and self._cells > 1:
            paragraph.role = "cell"
        if group.story is not self._main:
            self._main.boxed.append(paragraph)
            return
        for each in (paragraph, *self._main.boxed):
            self.document.add(each)
        self._main.boxed.clear()


def _join_surrogates(runs: list[tuple[str, TextStyle]]) -> list[tuple[str, TextStyle]]:
    """Joins surrogate pairs: RTF writes an emoji as two UTF-16 units."""
    joined = (("".join(words for words, _ in alike), look) for look, alike in groupby(runs, lambda run: run[1]))
    return [(words.encode("utf-16", "surrogatepass").decode("utf-16", "replace"), look) for words, look in joined]
