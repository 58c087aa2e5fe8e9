"""Reads TEI P4 and P5, including our own export. Where a text has variant readings, the edited one is used."""

import re
from collections.abc import Iterator
from html.entities import html5
from typing import Any

from lxml import etree

from segformer.corpus.documents.office.package import tag_of
from segformer.corpus.errors import InputError
from segformer.corpus.formats.parts.layers import maker_of, merged
from segformer.corpus.formats.parts.sentence_list import SentenceList
from segformer.corpus.formats.parts.spans import stated_level
from segformer.corpus.source import Source
from segformer.corpus.splitting import Passage, report_pictures, split_passages
from segformer.corpus.splitting.marks import IDEOGRAPH
from segformer.corpus.values.record import Record
from segformer.corpus.values.segmentation import LEVELS

_XML = "{http://www.w3.org/XML/1998/namespace}"
_BLOCKS = {"p", "ab", "head", "item", "l", "row", "u", "speaker", "opener", "closer", "trailer", "byline", "dateline"}
_BLOCKS |= {"salute", "signed"}
_SKIPPED = {"note", "fs", "fw", "del", "front", "back", "desc", "figDesc", "rdg", "surplus", "index"}
_PICTURES = {"graphic", "binaryObject", "svg"}
_TOKENS = ("w", "pc", "c")
_NO_SPACE_BEFORE = re.compile(rf"[.,;:!?…)\]”]|['’][a-z]{{0,2}}$|n['’]t$|{IDEOGRAPH.pattern}")
_NO_SPACE_AFTER = re.compile(rf"[(\[“„¿¡]|{IDEOGRAPH.pattern}")
_INCLUDE = "{http://www.w3.org/2001/XInclude}include"
_DIVISION = re.compile(r"div[0-7]?")
_PREFERRED = ("corr", "reg", "expan", "ex", "lem")
_BREAKS = ("lb", "pb", "cb")
_GAP = "[…]"
_SOFT_HYPHENS = "¬\xad⸗"


def read(source: Source) -> Iterator[Record]:
    return merged(_records(source))


def _records(source: Source) -> Iterator[Record]:
    try:
        for number, document in enumerate(_documents(source), 1):
            with source.part(f"line {document.sourceline}"):
                alone = document.getparent() is None
                yield _record(document, source, source.id if alone else source.id_of(number))
            document.clear()
    except etree.XMLSyntaxError as error:
        raise InputError(f"This is not well-formed XML ({error.msg}).") from error


def _documents(source: Source) -> Iterator[Any]:
    """Streams the TEI elements, so that the size limit applies to each text and not to the whole corpus."""
    parser = etree.XMLPullParser(
        tag=("{*}TEI", "{*}TEI.2"), resolve_entities="internal", remove_comments=True, remove_pis=True
    )
    is_empty = True
    meter, rest = source.meter("The text"), b""
    for chunk in source.chunks():
        # An entity may be cut in two by the end of a chunk.
        chunk = rest + meter.add(chunk)
        cut = found if (found := chunk.find(b"&", -12)) >= 0 else len(chunk)
        chunk, rest = chunk[:cut], chunk[cut:]
        parser.feed(re.sub(rb"&(\w{2,10};)", _character, chunk))
        for _, document in parser.read_events():
            yield document
            meter, is_empty = source.meter("The text"), False
    parser.feed(rest)
    root = parser.close()
    for _, document in parser.read_events():
        yield document
        is_empty = False
    _report_includes(root, source, is_empty=is_empty)


def _report_includes(element: Any, source: Source, *, is_empty: bool) -> None:
    """We never open a file that a document names, because an upload could name any file of the server."""
    outside_header = (each for each in element.iter(_INCLUDE) if not list(each.iterancestors("{*}teiHeader")))
    if names := [each.get("href", "") for each in outside_header]:
        message = (
            f"The text that xi:include takes from other files was not read ({', '.join(names[:5])[:300]}): "
            "import those files, or first join them with `xmllint --xinclude`."
        )
        if is_empty:
            raise InputError(message)
        source.warn(message)


def _character(entity: re.Match[bytes]) -> bytes:
    """Resolves an entity such as `&mdash;`. Older files define these in a DTD, which we never fetch."""
    return b"".join(b"&#%d;" % ord(sign) for sign in html5.get(entity[1].decode(), "")) or entity[0]


def _record(document: Any, source: Source, default_id: str) -> Record:
    text = document.find("{*}text")
    if text is None:
        _report_includes(document, source, is_empty=True)
        raise InputError("The TEI element has no text element.")
    stated = text.get(f"{_XML}lang") or document.get(f"{_XML}lang")
    for picture in list(text.iter("{*}binaryObject", "{*}svg")):
        picture.clear(keep_tail=True)
    language = source.language(stated, " ".join(text.itertext()))
    by_topic = any("topic" in (each.get("type"), each.get("unit")) for each in text.iter())
    walk = _Walk(text, language, by_topic=by_topic)
    walk.visit(text)
    _report_includes(document, source, is_empty=not walk.essay.sentences)
    report_pictures(walk.pictures, source.warn)
    maker = document.find('{*}teiHeader//{*}respStmt[@n="segmentation"]')
    kind, name = (None, None) if maker is None else (maker.findtext("{*}resp"), maker.findtext("{*}name"))
    id = document.get("n") or document.get(f"{_XML}id") or default_id
    title = document.findtext("{*}teiHeader//{*}titleStmt/{*}title")
    columns = document.findall('{*}teiHeader//{*}note[@type="metadata"][@n]')
    return walk.essay.record(
        source,
        id,
        maker_of(kind, name),
        language=language,
        title=None if title == id else title,
        metadata={each.get("n"): "".join(each.itertext()) for each in columns},
    )


def _wrappers(element: Any) -> Iterator[Any]:
    """Yields the divisions that wrap all the others, like a book around its chapters. They do not count as a level."""
    while len(inner := [each for each in element if tag_of(each) == "body" or _DIVISION.fullmatch(tag_of(each))]) == 1:
        yield (element := inner[0])


class _Walk:
    """Collects sentences and segments.

    Text outside `<s>` is split here. Without topic marks, each `div` is a segment.
    """

    def __init__(self, text: Any, language: str, *, by_topic: bool) -> None:
        self.essay = SentenceList()
        self.pictures = 0
        self._language, self._by_topic = language, by_topic
        self._wrappers, self._depth = [] if by_topic else list(_wrappers(text)), 0
        self._loose: list[str] = []
        self._in_word = False
        self._token: Any = None
        """The last token, if only white space has followed it."""
        words = (each for each in text.iter("{*}w", "{*}c") if tag_of(each.getnext()) in _TOKENS)
        self._has_spaces = any(each.tail or (each.text or "")[-1:].isspace() for each in words)
        self._has_joins = any(each.get("join") for each in text.iter("{*}w", "{*}pc"))

    def visit(self, element: Any, heading: int = 0) -> None:
        """`heading` is the level of the heading that the element lies in."""
        tag = tag_of(element)
        # Editions put pictures into a figure, but also whole poems.
        is_picture = tag in _PICTURES or (tag == "figure" and element.find(".//{*}l") is None)
        self.pictures += is_picture
        is_expanded = tag == "am" and element.getparent().find("{*}ex") is not None
        if is_picture or is_expanded or tag in _SKIPPED or (tag == "head" and element.get("type") == "supplied"):
            return
        is_topic = "topic" in (element.get("type"), element.get("unit"))
        opens_segment = is_topic if self._by_topic else bool(_DIVISION.fullmatch(tag))
        stands_alone = opens_segment or tag in ("s", "text") or tag in _BLOCKS
        if stands_alone:
            self._flush(heading)
        nests = opens_segment and element not in self._wrappers
        self._depth += nests
        level = min(max(self._depth, 1), LEVELS[-1])
        if opens_segment:
            self.essay.open_segment(
                element.findtext('{*}head[@type="supplied"]'),
                element.findtext('{*}note[@type="label"]') or element.get("subtype"),
                element.findtext('{*}note[@type="comment"]'),
                level,
            )
        if tag in _BLOCKS and element.get("part") not in ("M", "F"):
            self.essay.open_paragraph()
        if element.get("type") == "heading":
            heading = stated_level(element.get("subtype", "").removeprefix("level-")) or level
        elif tag == "head":
            heading = level
        is_token = tag in _TOKENS and tag_of(element.getparent()) != "w" and "".join(element.itertext()).strip()
        if is_token:
            self._space_before(element)
        self._visit_content(element, tag, heading)
        self._token = element if is_token else self._token
        self._depth -= nests
        if tag == "s":
            sentence = re.sub(r"(?<!\s)\s*\n[ \t]+", " ", self._pop_text()).strip()
            self.essay.add(sentence, heading_level=heading, excluded=element.get("type") == "excluded")
        elif stands_alone:
            self._flush(heading)

    def _visit_content(self, element: Any, tag: str, heading: int) -> None:
        if tag in ("choice", "app") and len(element):
            reading = next((each for each in element if tag_of(each) in _PREFERRED), element[0])
            self._visit_content(reading, tag_of(reading), heading)
        elif tag == "gap":
            self._add(_GAP)
        elif tag in _BREAKS or "EOL" in element.get("ref", ""):
            self._break(within_word=element.get("break") == "no" or tag == "g", is_line=tag == "lb")
        else:
            self._add(" " if tag in ("cell", "space") else "")
            self._add(element.text)
            for child in element:
                self.visit(child, heading)
                self._add(child.tail)

    def _add(self, words: str | None) -> None:
        if words := (words or "").lstrip() if self._in_word else words:
            self._loose.append(words)
            self._in_word = False
            self._token = self._token if words.isspace() else None

    def _space_before(self, token: Any) -> None:
        """Spaces the words of a tokenised text, in which white space is often missing or only lays out the XML."""
        if self._token is None or self._in_word:
            return
        gap = ""
        while self._loose and self._loose[-1].isspace():
            gap += self._loose.pop()
        if token.get("join") in ("left", "both") or self._token.get("join") in ("right", "both"):
            gap = ""
        elif "\n" in gap or not (gap or self._has_spaces):
            before, words = ("".join(each.itertext()).strip() for each in (self._token, token))
            is_attached = _NO_SPACE_AFTER.match(before[-1]) or _NO_SPACE_BEFORE.match(words)
            gap = "" if is_attached and not (self._has_joins and gap) else " "
        self._add(gap)

    def _break(self, *, within_word: bool, is_line: bool) -> None:
        """Handles a printed line or page break, and rejoins a word that was hyphenated there."""
        while self._loose and self._loose[-1].isspace() and (within_word or is_line):
            self._loose.pop()
        last = self._loose[-1].rstrip() if self._loose else ""
        if last and (within_word or last[-1] in _SOFT_HYPHENS or re.search(r"[a-zß-ÿ]-$", last[-2:])):
            # Without `break="no"`, keep an ordinary hyphen: it may belong to the word.
            self._loose[-1] = last.rstrip(f"-{_SOFT_HYPHENS}" if within_word else _SOFT_HYPHENS)
            self._in_word = True
        elif is_line:
            self._add(" ")

    def _pop_text(self) -> str:
        words, self._loose, self._in_word, self._token = "".join(self._loose), [], False, None
        return words

    def _flush(self, heading: int) -> None:
        words = self._pop_text()
        if words.replace(_GAP, "").replace("\xad", "").strip():
            passage = Passage(words, "heading" if heading else "never heading")
            for sentence in split_passages([passage], id="", language=self._language).sentences:
                self.essay.add(sentence, heading_level=heading)
