"""A CAS as XMI. It is read without its type system."""

import re
from collections.abc import Iterator
from typing import Any

from lxml import etree

from segformer.corpus import limits
from segformer.corpus.errors import InputError
from segformer.corpus.formats.parts.layers import Layer
from segformer.corpus.formats.tools.uima import reading, writing
from segformer.corpus.formats.tools.uima.cas import Cas
from segformer.corpus.source import Source
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.record import Record

companion = writing.companion

_ID = "{http://www.omg.org/XMI}id"
# XML 1.1, which INCEpTION can export, allows control characters that libxml2 rejects. Replacing each with a space keeps
# the offsets.
_CONTROL = re.compile(rb"&#(?:0*(?:[1-8]|1[124-9]|2\d|3[01])|x0*(?:[1-8bcef]|1[0-9a-f]));", re.IGNORECASE)
# Some Java serialisers write an emoji as a UTF-16 surrogate pair.
_SURROGATE_PAIR = re.compile(rb"&#(5[56]\d{3});&#(5[67]\d{3});")


def read(source: Source) -> Iterator[Record]:
    yield reading.record_of_file(cas_in(source), source)


def render(essay: Essay, layer: Layer | None) -> str:
    return str(writing.cas_of(essay, layer).to_xmi(pretty_print=True))


def cas_in(source: Source) -> Cas:
    data = limits.Meter("tei", "The file", demo=source.options.demo).gathered(source.chunks())  # As for any XML.
    # The whole text is one attribute, which needs `huge_tree`. That is safe because a DOCTYPE is refused.
    parser = etree.XMLParser(
        target=_CasBuilder(), resolve_entities="internal", huge_tree=True, encoding=source.options.encoding
    )
    try:
        cas: Cas = etree.fromstring(_SURROGATE_PAIR.sub(_join_surrogates, _CONTROL.sub(b" ", data)).lstrip(), parser)
    except etree.XMLSyntaxError as error:
        raise InputError(f"This is not well-formed XML ({error.msg}).") from error
    return cas


def _join_surrogates(halves: re.Match[bytes]) -> bytes:
    high, low = int(halves[1]) - 0xD800, int(halves[2]) - 0xDC00
    return b"&#%d;" % (0x10000 + (high << 10) + low) if 0 <= high < 0x400 and 0 <= low < 0x400 else halves[0]


class _CasBuilder:
    """An lxml parser target, which avoids building a tree. The root's children are structures, and theirs values."""

    def __init__(self) -> None:
        self._cas = Cas()
        self._depth = 0
        self._features: dict[str, Any] = {}
        self._words: list[str] = []

    def doctype(self, *_: object) -> None:
        raise InputError("The file declares a document type or entities, which no UIMA XMI does.")

    def start(self, _: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        self._words = []
        limits.check(self._depth, limits.NESTING, "elements within one another", "The nesting")
        if self._depth == 2:
            self._features = dict(attributes)

    def data(self, words: str) -> None:
        self._words.append(words)

    def end(self, tag: str) -> None:
        self._depth -= 1
        if self._depth == 2 and isinstance(values := self._features.setdefault(tag, []), list):
            values.append("".join(self._words))
        elif self._depth == 1:
            type = tag.removeprefix("{http:///").replace(".ecore}", ".").replace("/", ".")
            self._cas.add(type, self._features.get(_ID), self._features)

    def close(self) -> Cas:
        return self._cas
