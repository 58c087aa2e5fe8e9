"""Extracts paragraphs, headings and list items from Markdown, without the markup."""

import html
import re
from collections.abc import Iterator

from lxml.html import defs
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.footnote import footnote_plugin

from segformer.corpus import limits
from segformer.corpus.splitting.html import parsed, remove_hidden, stretches
from segformer.corpus.splitting.layout import Passage

# YAML, TOML or JSON front matter. Text between two `---` rules counts only if it starts with a field.
FRONT_MATTER = re.compile(
    r"""\A\s*(?:---[ \t]*\n(?:[ \t]*(?:\#.*)?\n)*+(?:["']?[\w-]+(?:\ [\w-]+)?["']?[ \t]*:(?s:.*?)\n)?(?:---|\.\.\.)
    |\+\+\+[ \t]*\n(?s:.*?)\+\+\+
    |\{[ \t]*\n\s*"(?s:.*?)\n\})[ \t]*(?:\n|\Z)""",
    re.VERBOSE,
)
# An embedded file, or a site generator's tag, whose spaces would keep the link from being one.
_IN_AN_ADDRESS = re.compile(r"(?<=;base64,)[\w+/=]+|(?<=\]\()\{[{%][^\n{}]{0,300}[%}]\}")
_TAG = re.compile(r"<(?=/?([A-Za-z][\w-]*))")
_TAGS = defs.tags | {"main", "picture", "svg", "template", "wbr"}
# What a site generator replaces: Liquid's tags and lone variables, Hugo's shortcodes and kramdown's attributes.
_TEMPLATE_TAG = re.compile(
    r"\{%-? *comment\b(?:(?!\{%).){0,5000}\{%-? *endcomment *-?%\}|\{%(?:(?!\{%).){0,1000}?%\}"
    r"|\{\{[<%](?:(?!\{\{).){0,1000}?[>%]\}\}|^\{\{[^{}]+\}\}$|\{: ?[.#a-z][^{}\n]{0,200}\}",
    re.DOTALL,
)
_HEADING_ID = re.compile(r"\{#[\w:.-]+\}$")


def markdown_passages(text: str) -> tuple[list[Passage], int]:
    """Returns the passages and the number of pictures. Footnotes and their marks are left out."""
    text = _IN_AN_ADDRESS.sub("", FRONT_MATTER.sub("", text))
    limits.check(len(text), limits.MARKDOWN_CHARACTERS, "characters", "As Markdown, the essay")
    _check_marks(sum(map(text.count, "*_`[<")))
    limits.check(text.count("\n"), 2 * limits.ESSAY_SENTENCES, "lines", "As Markdown, the essay")
    parser = block_parser()
    # Use a low limit for inline markup, where each open bracket costs time in proportion to the limit.
    parser.core.ruler.before("inline", "shallow", lambda state: state.md.options.update(maxNesting=8))
    parser.inline.ruler.before("text", "template", _skip_template_tag)
    tokens = parser.use(footnote_plugin, inline=True, move_to_end=False).parse(text)
    deepest = max((token.level for token in tokens), default=0)
    limits.check(deepest // 2, limits.NESTING, "lists within one another", "The nesting")
    reading = _Reading()
    return list(reading.passages(tokens)), reading.pictures


def block_parser() -> MarkdownIt:
    # The parser silently drops everything past its nesting limit. Each list uses two of its levels.
    parser = MarkdownIt("commonmark", {"maxNesting": 2 * limits.NESTING + 4}).enable(["table", "strikethrough"])
    parser.core.ruler.before("block", "limit", lambda state: setattr(state, "tokens", _Tokens()))
    return parser


def _skip_template_tag(state: StateInline, _silent: bool) -> bool:
    if tag := _TEMPLATE_TAG.match(state.src, state.pos, state.posMax):
        state.pos = tag.end()
    return bool(tag)


def _check_marks(count: int) -> None:
    limits.check(count, limits.MARKDOWN_MARKS, "marks", "As Markdown, the essay")


class _Tokens(list[Token]):
    """A token list with a size limit. A small table can make thousands of tokens, because short rows are padded."""

    def append(self, token: Token) -> None:
        _check_marks(len(self))
        super().append(token)


class _Reading:
    def __init__(self) -> None:
        self.pictures = 0

    def passages(self, tokens: list[Token]) -> Iterator[Passage]:
        depth, in_notes, mark = 0, 0, ""
        cells: list[str] | None = None
        for token in tokens:
            match token.type:
                case "footnote_reference_open" | "footnote_reference_close":
                    in_notes += token.nesting
                case _ if in_notes:
                    pass
                case "heading_open" | "heading_close":
                    depth = int(token.tag[1]) if token.nesting == 1 else 0
                case "list_item_open":
                    mark = f"{token.info}{token.markup} " if token.info else "- "
                case "list_item_close":
                    mark = ""
                case "tr_open":
                    cells = []
                case "tr_close":
                    yield Passage(" | ".join(filter(None, cells or ())), "item")
                    cells = None
                case "fence" | "code_block":
                    yield Passage(token.content, "never heading")
                case "html_block":
                    yield from self._html(token.content)
                case "inline" if cells is not None:
                    cells.append(self._words(token))
                case "inline" if depth:
                    yield Passage(mark + _HEADING_ID.sub("", self._words(token)), "heading", depth)
                    mark = ""
                case "inline":
                    yield Passage(mark + self._words(token), "item" if mark else "prose")
                    mark = ""

    def _words(self, inline: Token) -> str:
        children = inline.children or []
        self.pictures += sum(child.type == "image" for child in children)
        shown = [child for child in children if child.type != "image"]
        if not any(child.type == "html_inline" for child in shown):
            return "".join(map(_shown, shown))
        markup = "".join(each.content if each.type == "html_inline" else html.escape(_shown(each)) for each in shown)
        return " ".join(passage.text for passage in self._html(markup))

    def _html(self, markup: str) -> Iterator[Passage]:
        """Reads inline HTML. Anything that is not a known tag, as in `List<String>`, is kept as text."""
        page = parsed(_TAG.sub(lambda tag: "<" if tag[1].lower() in _TAGS else "&lt;", markup))
        remove_hidden(page)
        for stretch in stretches(page):
            self.pictures += stretch.pictures
            yield from stretch.passages()


def _shown(token: Token) -> str:
    return " " if token.type in ("softbreak", "hardbreak") else token.content
