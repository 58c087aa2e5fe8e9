"""Extracts the visible paragraphs, headings, list items and table rows from HTML."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from lxml import etree, html

from segformer.corpus.errors import InputError
from segformer.corpus.splitting.headings import could_be_styled_heading
from segformer.corpus.splitting.layout import UNSTATED_DEPTH, Passage

HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_BLOCKS = HEADINGS | {
    *("p", "div", "li", "ul", "ol", "dl", "dt", "dd", "tr", "table", "caption", "pre", "blockquote", "hr", "address"),
    *("section", "article", "main", "header", "footer", "body", "figure", "figcaption", "details", "summary", "center"),
    *("nav", "aside", "form", "fieldset", "dialog"),
}
_UNSEEN = {"head", "script", "style", "noscript", "template", "svg", "button", "select", "textarea", "iframe"}
_UNSEEN |= {"rt", "rp", "del", "annotation", "annotation-xml"}
_NOT_DISPLAYED = re.compile(r"display\s*:\s*none", re.IGNORECASE)
# Links that sites put into their headings, and words for screen readers.
_CONTROLS = {"mw-editsection", "headerlink", "hash-link", "sr-only", "visually-hidden", "screen-reader-text"}
_LINK_TO_ITSELF = re.compile(r"\W*(?:(?:perma|direct )?link(?: to this \w+)?|anchor)?\W*", re.IGNORECASE)


@dataclass
class Stretch:
    """A run of text between two block-level tags."""

    block: Any
    in_heading: bool = False
    in_pre: bool = False
    is_item: bool = False
    is_bold: bool = True
    is_aside: bool = False
    """Whether it links to another page or closes the article. Then it is no heading, however it looks."""
    pictures: int = 0
    parts: list[str] = field(default_factory=list)
    places: list[tuple[Any, str]] = field(default_factory=list)
    """Where its text is in the tree: pairs of an element and "text" or "tail"."""

    @property
    def text(self) -> str:
        return "".join(self.parts).strip()

    @property
    def is_heading(self) -> bool:
        """Whether it is inside a heading tag, or is a short line in bold."""
        in_type = self.is_bold and self.block.tag in ("p", "div", "body", "center")
        in_type &= not (self.is_item or self.is_aside)
        return bool(self.places) and (self.in_heading or (in_type and could_be_styled_heading(self.text)))

    def passages(self) -> list[Passage]:
        text = "".join(self.parts)
        if not self.places:
            return []
        if self.is_heading:
            tags = (each.tag for each in (self.block, *self.block.iterancestors()) if each.tag in HEADINGS)
            return [Passage(text, "heading", next((int(tag[1]) for tag in tags), UNSTATED_DEPTH))]
        if self.is_item or (self.block.tag == "tr" and "\n" not in self.text):
            return [Passage("- " * self.is_item + text.strip(" |"), "item")]
        return Passage.from_lines(text, "never heading" if self.is_aside else "prose")


def parsed(markup: str) -> Any:
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    page = etree.fromstring(markup.encode(), parser)
    if any("depth" in error.message for error in parser.error_log):
        raise InputError("The page's elements are nested too deeply.")
    return html.Element("html") if page is None else page


def remove_hidden(page: Any) -> None:
    """Removes hidden elements in linear time. lxml's own methods copy the preceding text for each one."""
    for parent in {each.getparent() for each in page.iterdescendants() if _is_unseen(each)}:
        places: list[tuple[Any, str, list[str]]] = [(parent, "text", [parent.text or ""])]
        for child in list(parent):
            if _is_unseen(child):
                places[-1][2].append(child.tail or "")
                parent.remove(child)
            else:
                places.append((child, "tail", [child.tail or ""]))
        for element, place, parts in places:
            set_text(element, place, "".join(parts))


def set_text(element: Any, place: str, words: str) -> None:
    """Sets an element's text or tail. Replaces control characters, which lxml parses but refuses to assign."""
    setattr(element, place, re.sub("[\0-\x08\x0b-\x1f\ufffe\uffff]", " ", words))


def _is_unseen(element: Any) -> bool:
    if element.tag in _UNSEEN or not _CONTROLS.isdisjoint(element.get("class", "").split()):
        return True
    is_anchor = element.tag == "a" and "#" in element.get("href", "")
    if is_anchor and any(
        getattr(each, "tag", "") in HEADINGS for each in (element.getprevious(), *element.iterancestors())
    ):
        return bool(_LINK_TO_ITSELF.fullmatch("".join(element.itertext()).strip()[:100]))
    hidden = element.get("hidden") not in (None, "until-found") or _NOT_DISPLAYED.search(element.get("style", ""))
    # Keep a hidden body (scripts would reveal it) and hidden MathML (shown as a picture).
    return bool(hidden) and element.tag not in ("html", "body") and element.find("math") is None


def stretches(root: Any) -> Iterator[Stretch]:
    within = [Stretch(root)]
    current = Stretch(root)
    opens_item, bold = False, 0
    for event, element in etree.iterwalk(root, events=("start", "end")):
        tag = element.tag
        if tag in ("b", "strong"):
            bold += 1 if event == "start" else -1
        if tag in _BLOCKS:
            if current.places or current.pictures:
                yield current
            opens_item = event == "start" if tag == "li" else opens_item and not current.places
            if event == "start":
                outer = within[-1]
                within.append(Stretch(element, outer.in_heading or tag in HEADINGS, outer.in_pre or tag == "pre"))
            else:
                within.pop()
            current = Stretch(within[-1].block, within[-1].in_heading, within[-1].in_pre, opens_item)
        elif event == "start":
            current.is_aside |= tag == "a" and not element.get("href", "#").startswith("#")
            current.pictures += tag == "img" and element.get("alt") != "" and element.get("aria-hidden") != "true"
            current.parts.append("\n" if tag == "br" else " | " if tag in ("td", "th") and current.places else "")
        place = "text" if event == "start" else "tail"
        if words := getattr(element, place):
            current.parts.append(words if current.in_pre else re.sub(r"[ \t\r\n]+", " ", words))
            if words.strip():
                current.places.append((element, place))
                current.is_bold &= bold > 0
    if current.places or current.pictures:
        yield current
