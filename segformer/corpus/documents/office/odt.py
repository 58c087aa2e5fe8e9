"""OpenDocument text, as LibreOffice and Google Docs save it. A text box follows its paragraph."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from segformer.corpus.documents.office.equations import equation_text
from segformer.corpus.documents.office.package import Package, tag_of
from segformer.corpus.documents.office.paragraphs import Document, Paragraph, Role, TextStyle, named_style
from segformer.corpus.errors import InputError
from segformer.corpus.source import Source, parsing
from segformer.corpus.values.record import Record

Properties = dict[str, Any]

_SKIPPED = {"note", "annotation", "tracked-changes", "table-of-content", "ruby-text", "hidden-text", "forms", "number"}
_CHARACTERS = {"s": " ", "tab": " ", "line-break": "\n"}
_MANIFEST = "META-INF/manifest.xml"
_SHAPES = "{urn:oasis:names:tc:opendocument:xmlns:drawing:1.0}"


def read(source: Source) -> Iterator[Record]:
    package = Package(source)
    with parsing("OpenDocument text"):
        if _MANIFEST in package.names and package.xml(_MANIFEST).find(".//{*}encryption-data") is not None:
            raise InputError("The document is protected by a password: save a copy without one.")
        content = package.xml("content.xml")
        walk = _Walk(package, [package.xml("styles.xml"), content] if "styles.xml" in package.names else [content])
        walk.blocks(content.find("{*}body"), "body")
    yield walk.document.record(source)


class _Walk:
    def __init__(self, package: Package, parts: list[Any]) -> None:
        self.document = Document()
        self._package = package
        self._styles = {_attributes(each).get("name"): each for part in parts for each in part.iter("{*}style")}
        self._style = cache(self._inherited)

    def blocks(self, parent: Any, role: Role) -> None:
        for child in parent:
            tag = tag_of(child)
            if tag in _SKIPPED or _attributes(child).get("display") == "none":
                continue
            if tag in ("p", "h"):
                self._paragraph(child, "heading" if tag == "h" else role)
            elif tag == "image":
                self.document.pictures += child.getprevious() is None  # Later images are fallbacks.
            elif tag == "table-row":
                self.blocks(child, "cell" if len(child.findall("{*}table-cell")) > 1 else role)
            else:
                self.blocks(child, "item" if tag == "list-item" else role)

    def _paragraph(self, element: Any, role: Role) -> None:
        style = self._style(_attributes(element).get("style-name"))
        depth = _depth(_attributes(element).get("outline-level")) or style.get("depth")
        paragraph = Paragraph(style.get("role") or role, depth=depth, centred=style.get("text-align") == "center")
        shapes: list[Any] = []
        self._inline(element, style, paragraph, shapes)
        self.document.add(paragraph)
        for shape in shapes:
            self.blocks(shape, "body")

    def _inline(self, element: Any, properties: Properties, paragraph: Paragraph, shapes: list[Any]) -> None:
        def add(words: str | None) -> None:
            if words and properties.get("display") != "none":
                paragraph.runs.append((words, _text_style(properties)))

        add((element.text or "").replace("\n", " "))
        for child in element:
            tag = tag_of(child)
            if tag in _CHARACTERS:
                add(_CHARACTERS[tag])
            elif formula := self._formula(child):
                add(formula)
            elif str(child.tag).startswith(_SHAPES):
                shapes.append(child)
            elif tag not in _SKIPPED:
                self._inline(child, properties | self._style(_attributes(child).get("style-name")), paragraph, shapes)
            add((child.tail or "").replace("\n", " "))

    def _formula(self, frame: Any) -> str:
        if (embedded := frame.find("{*}object")) is None:
            return ""
        name = _attributes(embedded).get("href", "").removeprefix("./").rstrip("/") + "/content.xml"
        formula = self._package.xml(name) if name in self._package.names else embedded.find("{*}math")
        if formula is not None and tag_of(formula) == "math":
            return equation_text(formula)
        self.document.pictures += 1
        return ""

    def _inherited(self, name: str | None) -> Properties:
        properties: Properties = {}
        for _ in range(10):  # Bounded, because style inheritance can have cycles.
            if not name:
                break
            style = self._styles.get(name)
            about = {} if style is None else _attributes(style)
            role, depth = named_style(name.replace("_20_", " "))
            if level := about.get("default-outline-level"):
                role, depth = "heading", _depth(level) or depth
            own = () if style is None else style.iterchildren("{*}text-properties", "{*}paragraph-properties")
            outline = {"role": role, "depth": depth} if role else {}
            properties = outline | dict(pair for each in own for pair in _attributes(each).items()) | properties
            name = about.get("parent-style-name")
        return properties


def _depth(level: str | None) -> int | None:
    return int(level) if level and level.isdecimal() else None


def _text_style(properties: Properties) -> TextStyle:
    size = re.fullmatch(r"(\d+(?:\.\d+)?)(pt|%)", properties.get("font-size", ""))
    points = float(size[1]) * (0.12 if size[2] == "%" else 1) if size else 12
    return TextStyle(properties.get("font-weight") in ("bold", "600", "700", "800", "900"), points)


def _attributes(element: Any) -> dict[str, str]:
    return {name.rpartition("}")[2]: value for name, value in element.items()}
