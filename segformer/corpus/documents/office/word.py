"""Word documents (.docx), as they read with all tracked changes accepted. A text box follows its paragraph."""

import posixpath
from collections.abc import Iterator
from functools import cache
from typing import Any

from segformer.corpus.documents.office.equations import equation_text
from segformer.corpus.documents.office.package import Package, tag_of
from segformer.corpus.documents.office.paragraphs import Document, Paragraph, Role, TextStyle, named_style
from segformer.corpus.source import Source, parsing
from segformer.corpus.values.record import Record

Properties = dict[str, str]

_SKIPPED = {"del", "moveFrom", "rt", "pPr", "rPr", "sdtPr", "sectPr"}
_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_PICTURES = {"blip", "imagedata", "chart", "relIds"}
_GREEK = dict(zip("abcdefghiklmnpqrstuwxyzDFGLPQSWXY", "αβχδεφγηικλμνπθρστυωξψζΔΦΓΛΠΘΣΩΞΨ", strict=True))
_OFF = ("0", "false", "off")
_BODY_LEVEL = "9"


def read(source: Source) -> Iterator[Record]:
    package = Package(source)
    with parsing("Word document"):
        main = _main_part(package)
        styles = posixpath.join(posixpath.dirname(main), "styles.xml")
        root = package.xml(main)
        walk = _Walk(root, package.xml(styles) if styles in package.names else None)
        walk.blocks(root, "body")
        walk.document.add(walk.open)
    if root.find(".//{*}altChunk") is not None:
        source.warn("A file that is embedded in the document was left out: open and save the document in Word.")
    yield walk.document.record(source)


def _main_part(package: Package) -> str:
    links = package.xml("_rels/.rels") if "_rels/.rels" in package.names else ()
    targets = (link.get("Target").lstrip("/") for link in links if link.get("Type", "").endswith("/officeDocument"))
    return next(targets, "word/document.xml")


class _Walk:
    def __init__(self, root: Any, styles: Any) -> None:
        self.document = Document()
        self.open = Paragraph()
        """The paragraph being built. It continues past a deleted or hidden paragraph mark, and past a drop cap."""
        self._prefix = root.tag.removesuffix("document")
        defined = [] if styles is None else styles.findall("{*}style")
        self._styles = {self._get(style, "styleId"): style for style in defined}
        defaults = (each for each in defined if self._get(each, "type") == "paragraph" and self._get(each, "default"))
        self._default_style = next((self._get(each, "styleId") for each in defaults), None)
        self._defaults = {} if styles is None else self._own(styles.find("{*}docDefaults/{*}rPrDefault/{*}rPr"))
        self._style = cache(self._inherited)

    def blocks(self, parent: Any, role: Role) -> None:
        for child in _shown_children(parent):
            match tag_of(child):
                case "p":
                    self._paragraph(child, role)
                case "tr" if child.find("{*}trPr/{*}del") is None:
                    self.blocks(child, "cell" if len(child.findall("{*}tc")) > 1 else role)
                case name if name != "tr":
                    self.blocks(child, role)

    def _paragraph(self, element: Any, role: Role) -> None:
        own = self._own(element.find("{*}pPr"))
        style = self._style(own.get("pStyle", self._default_style))
        boxes: list[Any] = []
        self._inline(element, self._defaults | style, boxes)
        mark = self._own(element.find("{*}pPr/{*}rPr"))
        runs_on = "del" in mark or "moveFrom" in mark or mark.get("vanish", "0") not in _OFF
        if boxes or not (runs_on or (style | own).get("dropCap") in ("drop", "margin")):
            self.open.role, self.open.depth = _role(style | own) or role, _depth(style | own)
            self.open.centred = (style | own).get("jc") == "center"
            if not self._is_entry_of_contents(element):
                self.document.add(self.open)
            self.open = Paragraph()
        for box in boxes:
            self.blocks(box, "body")

    def _is_entry_of_contents(self, paragraph: Any) -> bool:
        """Whether it is one link to a heading, with a page number. Such entries need not have a style of their own."""
        links = [self._get(each, "anchor") or "" for each in paragraph.findall("{*}hyperlink")]
        is_linked = any(each.startswith("_Toc") for each in links) and paragraph.find("{*}r/{*}t") is None
        return is_linked and self.open.text[-1:].isdigit()

    def _inline(self, element: Any, properties: Properties, boxes: list[Any]) -> None:
        for child in _shown_children(element):
            tag = tag_of(child)
            self.document.pictures += tag in _PICTURES
            if tag == "txbxContent":
                boxes.append(child)
            elif tag == "r":
                own = self._own(child.find("{*}rPr"))
                of_run = properties | self._style(own.get("rStyle")) | own
                if of_run.get("vanish", "0") in _OFF:
                    self._inline(child, of_run, boxes)
            elif words := self._words(child, tag):
                size = properties.get("sz", "20")
                look = TextStyle(properties.get("b", "0") not in _OFF, int(size) if size.isdecimal() else 20)
                self.open.runs.append((words, look))
            else:
                self._inline(child, properties, boxes)

    def _words(self, element: Any, tag: str) -> str:
        if tag == "oMath":
            return equation_text(element)
        if tag == "sym":  # Symbol fonts use private-use code points that mirror ASCII.
            sign = chr(int(self._get(element, "char") or "20", 16))
            return _GREEK.get(chr(ord(sign) % 256), sign) if self._get(element, "font") == "Symbol" else sign
        return (element.text or "").replace("\n", " ") if tag == "t" else _CHARACTERS.get(tag, "")

    def _get(self, element: Any, attribute: str) -> Any:
        return element.get(self._prefix + attribute)

    def _own(self, element: Any) -> Properties:
        properties: Properties = {}
        for child in () if element is None else element:
            if tag_of(child) == "numPr":
                properties |= self._own(child)
            elif tag_of(child) == "framePr":
                properties["dropCap"] = self._get(child, "dropCap")
            else:
                properties[tag_of(child)] = self._get(child, "val") or "1"
        return properties

    def _inherited(self, id: str | None) -> Properties:
        properties: Properties = {}
        for _ in range(10):  # Bounded, because style inheritance can have cycles.
            if (style := self._styles.get(id)) is None:
                break
            about = self._own(style)
            role, depth = named_style(about.get("name", ""))
            properties = self._own(style.find("{*}pPr")) | self._own(style.find("{*}rPr")) | properties
            properties = ({"role": role} if role else {}) | properties
            if depth:
                properties.setdefault("outlineLvl", str(depth - 1))
            id = about.get("basedOn", "")
        return properties


def _role(properties: Any) -> Role | None:
    if role := properties.get("role"):
        return role
    if properties.get("outlineLvl", _BODY_LEVEL) != _BODY_LEVEL:
        return "heading"
    return "item" if properties.get("numId", "0") != "0" else None


def _depth(properties: Properties) -> int | None:
    level = properties.get("outlineLvl", "")
    return int(level) + 1 if level.isdecimal() else None


def _shown_children(element: Any) -> list[Any]:
    # Holds a version for newer programs, then a fallback. We read the fallback.
    if tag_of(element) == "AlternateContent":
        return [each for each in element if len(each)][-1:]
    if tag_of(element) == "sdt":
        is_contents = any("Table of Contents" in each.values() for each in element.iterfind("{*}sdtPr/*/*"))
        if is_contents or element.find("{*}sdtPr/{*}showingPlcHdr") is not None:
            return []
    return [child for child in element if tag_of(child) not in _SKIPPED]
