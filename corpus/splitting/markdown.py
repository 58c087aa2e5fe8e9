"""Markdown as it reads: paragraphs, headings and list items, without the markup."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.token import Token

from corpus.splitting.layout import Passage

_FRONT_MATTER = re.compile(r"\A\s*---\n[\w-]+:.*?\n(?:---|\.\.\.)[ \t]*\n", re.DOTALL)
_COMMENT = re.compile(r"<!--.{0,5000}?-->", re.DOTALL)


def markdown_passages(text: str) -> Iterator[Passage]:
    # Without HTML, a tag is text like any other, and nothing that the author typed between brackets goes missing.
    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    in_heading, mark = False, ""
    cells: list[str] | None = None
    for token in parser.parse(_COMMENT.sub("", _FRONT_MATTER.sub("", text))):
        match token.type:
            case "heading_open" | "heading_close":
                in_heading = token.nesting == 1
            case "list_item_open":
                mark = f"{token.info}{token.markup} " if token.info else "- "
            case "tr_open":
                cells = []
            case "tr_close":
                yield Passage(" | ".join(cells or ()), "item")
                cells = None
            case "fence" | "code_block":
                yield Passage(token.content)
            case "inline" if cells is not None:
                cells.append(_words(token))
            case "inline":
                yield Passage(mark + _words(token), "heading" if in_heading else "item" if mark else "prose")
                mark = ""


def _words(inline: Token) -> str:
    shown = (child for child in inline.children or () if child.type != "image")
    return "".join(" " if child.type in ("softbreak", "hardbreak") else child.content for child in shown)
