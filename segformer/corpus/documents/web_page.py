"""Reads the main article of an HTML page, as found by trafilatura.

trafilatura's output loses headings and line breaks. So we tag each block of text with a numbered marker, see which
markers survive extraction, and read those blocks from the original page.
"""

import re
import warnings
from collections.abc import Iterator
from itertools import takewhile
from typing import Any

from segformer.corpus import limits
from segformer.corpus.source import Source
from segformer.corpus.splitting.html import Stretch, parsed, remove_hidden, set_text, stretches
from segformer.corpus.splitting.marks import ends_sentence
from segformer.corpus.values.record import Record

# The number is encoded as three Braille characters. They are not letters, so they do not affect the extraction.
_BRAILLE = 0x2800
_MARKER = re.compile("⟦([\u2800-\u28ff]{3})")
_RUNNING_TEXT = {"p", "ul", "ol", "dl", "blockquote", "pre", "table"}
_INNER = {"li", "dt", "dd", "tr", "tbody", "thead", *_RUNNING_TEXT}
_SHORT_PAGE = 1000
_WIDGET = re.compile(r"shar(?:e|ing)|social|related|newsletter", re.IGNORECASE)


def read(source: Source) -> Iterator[Record]:
    page = parsed(source.text())
    title = " ".join((page.findtext("head/title") or "").split())
    remove_hidden(page)
    found: list[Stretch] = []
    for stretch in stretches(page):
        found.append(stretch)
        limits.check(len(found), limits.ESSAY_SENTENCES, "paragraphs", "The page")
    length = sum(len(part) for stretch in found for part in stretch.parts if not part.isspace())
    source.check_length(length)
    kept = _with_their_headings(found, _with_their_neighbours(found, _article(page, found, length)))
    kept = kept - _in_boxes_of_links(found) or kept
    for number in takewhile(lambda each: _could_be_a_credit(found[each]), sorted(kept, reverse=True)):
        found[number].is_aside = True
    within = found[min(kept) : max(kept) + 1] if kept else found
    passages = [passage for number in sorted(kept) for passage in found[number].passages()]
    yield Record(essay=source.essay(passages, title or None, pictures=sum(each.pictures for each in within)))


def _article(page: Any, found: list[Stretch], length: int) -> set[int]:
    """The indices of the stretches that belong to the article, or of all of them if no article is found."""
    with warnings.catch_warnings(action="ignore"):  # trafilatura warns about a library that only its downloads need.
        from trafilatura import bare_extraction
        from trafilatura.settings import Extractor

    written = {number for number, stretch in enumerate(found) if stretch.places}
    for number in written:
        element, place = max(found[number].places, key=lambda each: len(getattr(*each).strip()))
        marker = "".join(chr(_BRAILLE + byte) for byte in number.to_bytes(3))
        set_text(element, place, f"⟦{marker}{getattr(element, place)}")
    options = Extractor(comments=False)
    if length < _SHORT_PAGE:  # Otherwise trafilatura rejects a short article and returns the whole page.
        options.min_extracted_size = 1
    document: Any = bare_extraction(page, options=options)
    markers = _MARKER.findall("".join(document.body.itertext())) if document else []
    return written & {int.from_bytes(ord(sign) - _BRAILLE for sign in marker) for marker in markers} or written


def _with_their_neighbours(found: list[Stretch], kept: set[int]) -> set[int]:
    """Adds sibling lists and paragraphs, which trafilatura misses when the article has no container element."""
    frames = {found[number].block.getparent() for number in kept if found[number].block.tag == "p"}
    prose = {_kind_of(found[number].block) for number in kept if ends_sentence(found[number].text)}
    beside = set()
    for number, stretch in enumerate(found):
        outer = stretch.block
        while outer.tag in _INNER and outer.getparent().tag in _INNER:
            outer = outer.getparent()
        unlinked = any(place == "tail" or element.tag != "a" for element, place in stretch.places)
        is_alike = ends_sentence(stretch.text) and (outer in frames or _kind_of(outer) in prose)
        if unlinked and (is_alike or (outer.tag in _RUNNING_TEXT and outer.getparent() in frames)):
            beside.add(number)
    return kept | beside


def _could_be_a_credit(line: Stretch) -> bool:
    return line.is_heading or not (line.is_item or len(line.text) > 40 or ends_sentence(line.text))


def _in_boxes_of_links(found: list[Stretch]) -> set[int]:
    """Finds boxes such as "Share this article": a heading whose container has only links or buttons, and no prose."""
    prose = (each for each in found if each.block.tag == "h1" or (ends_sentence(each.text) and not each.in_heading))
    boxes = {each.block.getparent() for each in found if each.is_heading} - {None}
    boxes -= {outer for each in prose for outer in (each.block, *each.block.iterancestors())}
    inside = set()
    for box in boxes:
        only_links = box.xpath("count(.//a[@href]) > 1 and count(.//text()[normalize-space()][not(ancestor::a)]) < 2")
        if only_links or _WIDGET.search(box.get("class", "")):
            inside.update(box.iter())
    return {number for number, stretch in enumerate(found) if stretch.block in inside}


def _kind_of(block: Any) -> tuple[Any, ...]:
    return block.getparent(), block.tag, block.get("class"), block.get("id")


def _with_their_headings(found: list[Stretch], kept: set[int]) -> set[int]:
    """Trims what follows the article's last sentence, and adds the title and the headings above kept text."""
    body = [number for number in sorted(kept) if not found[number].in_heading]
    if not body:
        return kept
    last = max((number for number in body if ends_sentence(found[number].text)), default=body[-1])
    frame = found[last].block.getparent()
    chosen = {number for number in body if number <= last or frame in found[number].block.iterancestors()}
    leads_in = False
    for number in reversed(range(max(chosen) + 1)):
        if found[number].in_heading and (leads_in or number in kept):
            chosen.add(number)
        elif found[number].places:
            leads_in = number in chosen
    titles = [number for number in range(body[0]) if found[number].block.tag == "h1"]
    return {number for number in chosen if number > titles[-1]} | {titles[-1]} if titles else chosen
