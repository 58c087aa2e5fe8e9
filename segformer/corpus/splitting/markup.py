"""Finds the code, tables and lists in a text that keeps its Markdown, so that no boundary cuts through them."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import accumulate

from segformer.corpus.splitting.marks import ends_sentence
from segformer.corpus.values.essay import Essay, Span

VERBATIM = ("front_matter", "fence", "code_block", "table_open")
_LISTS = ("bullet_list_open", "ordered_list_open", "list_item_open")
# A heading, a fence or the rule of a table. A bare `~~~` does not count, because stories put it between scenes.
_MARKDOWN = re.compile(r"^ {0,3}#{1,6} |^[ \t>]*+(?:```|~~~+ ?\w|(?=.*\|)[ :|]*+-[ :|-]*+$)", re.MULTILINE)
_LIST_ITEM = re.compile(r"^ {0,3}(?:[-*+]|\d{1,9}[.)])[ \t]", re.MULTILINE)


def is_markdown(text: str) -> bool:
    return bool(_MARKDOWN.search(text))


def verbatim_spans(text: str) -> list[Span]:
    """The code and the tables, in order. They hold no sentences and no headings."""
    return [span for kind, span in _blocks(text) if kind in VERBATIM] if is_markdown(text) else []


def whole_blocks(essay: Essay, fits: Callable[[range], bool]) -> Iterator[range]:
    """The sentences of each list, table and block of code that `fits`. Of a longer list, the items that do."""
    kinds = (*VERBATIM, *_LISTS) if is_markdown(essay.text) else _LISTS if _LIST_ITEM.search(essay.text) else ()
    covered = 0
    for kind, (start, end) in _blocks(essay.text) if kinds else ():
        block = range(bisect_left(essay.offsets, start), bisect_left(essay.offsets, end))
        has_heading = bisect_left(essay.headings, block.start) < bisect_left(essay.headings, block.stop)
        if kind in kinds and len(block) > 1 and block.start >= covered and not has_heading and fits(block):
            covered = block.stop
            yield block


@lru_cache(maxsize=2)
def _blocks(text: str) -> list[tuple[str, Span]]:
    """Each block's kind and whole lines, before the blocks within it."""
    from segformer.corpus.splitting.markdown import FRONT_MATTER, block_parser

    front = FRONT_MATTER.match(text)
    skipped = front.end() if front else 0
    lines = list(accumulate((len(line) + 1 for line in text[skipped:].split("\n")), initial=skipped))
    return [("front_matter", (0, skipped))] * bool(front) + [
        (token.type, (lines[token.map[0]], min(lines[token.map[1]], len(text))))
        for token in block_parser().disable(["inline", "text_join"]).parse(text[skipped:].removeprefix("\ufeff"))
        if token.map and token.type in (*VERBATIM, *_LISTS)
        if not (token.type == "code_block" and _is_prose(token.content))
    ]


def _is_prose(indented: str) -> bool:
    """Markdown takes indented paragraphs for code, but many writers indent their prose."""
    paragraphs = re.split(r"\n\s*\n", indented.strip())
    return 2 * sum(map(ends_sentence, paragraphs)) >= len(paragraphs)
