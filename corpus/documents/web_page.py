"""HTML: the page's main text, without its navigation and scripts."""

import re
from collections.abc import Iterator
from typing import Any

from lxml import etree

from corpus.errors import InputError
from corpus.record import Record
from corpus.source import Source
from corpus.splitting import Passage

_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_BLOCKS = _HEADINGS | {
    *("p", "div", "li", "ul", "ol", "dl", "dt", "dd", "tr", "table", "caption", "pre", "blockquote", "hr", "address"),
    *("section", "article", "main", "header", "footer", "body", "figure", "figcaption", "details", "summary", "center"),
}
_UNSEEN = (
    "//head | //script | //style | //noscript | //template | //svg | //nav | //aside | //button | //select | //rt"
    " | //body//*[@hidden or @role='navigation' or contains(translate(@style, ' ', ''), 'display:none')]"
    " | //footer[not(ancestor::blockquote)] | //body/header[.//nav] | //div[@title='header' or @title='footer']"
)


def read(source: Source) -> Iterator[Record]:
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    page = etree.fromstring(source.text().encode(), parser)
    if page is None:
        raise InputError("The page is empty.")
    if any("depth" in error.message for error in parser.error_log):
        raise InputError("The page's elements are nested too deeply.")
    title = " ".join((page.findtext("head/title") or "").split())
    for element in page.xpath(_UNSEEN):
        element.clear(keep_tail=True)
    main = next((found[0] for tag in ("main", "article") if len(found := page.findall(f".//{tag}")) == 1), page)
    yield Record(essay=source.essay(_passages(main), title or None))


def _passages(root: Any) -> Iterator[Passage]:
    text, mark = "", ""
    within: list[str] = []
    for event, element in etree.iterwalk(root, events=("start", "end")):
        if element.tag in _BLOCKS or element is root:
            if text.strip():
                if _HEADINGS.intersection(within):
                    yield Passage(text, "heading")
                elif mark or "tr" in within[-1:]:
                    yield Passage(mark + text.strip(" |"), "item")
                else:
                    yield from Passage.from_lines(text)
                mark = ""
            text = ""
            within = [*within, element.tag] if event == "start" else within[:-1]
            if element.tag == "li":
                mark = "- " if event == "start" else ""
        if event == "start":
            text += "\n" if element.tag == "br" else " | " if element.tag in ("td", "th") and text.strip() else ""
        words = (element.text if event == "start" else element.tail) or ""
        text += words if "pre" in within else re.sub(r"[ \t\r\n]+", " ", words)
