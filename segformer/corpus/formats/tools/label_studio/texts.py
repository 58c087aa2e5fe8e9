"""Finds the field that holds a task's text, and locates spans in a text that is HTML or a list of turns."""

import re
from array import array
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from segformer.corpus import limits
from segformer.corpus.errors import InputError
from segformer.corpus.formats.parts import offsets
from segformer.corpus.formats.parts.fields import text_field
from segformer.corpus.source import NoEssaysError, Source
from segformer.corpus.splitting import Passage
from segformer.corpus.splitting.html import parsed, remove_hidden, stretches
from segformer.corpus.values.essay import Essay, Span, normalised_text

_ADDRESS = re.compile(r"(?:[a-z][a-z0-9+.-]*://|data:\w+/|/data/(?:upload|local-files)/).*|\.{0,2}/\S+/\S+|\S+\.txt")
_OPENS_HTML = re.compile(r"\s*<(?:!doctype|[a-z]\w*+)[^<>]*>.*?</", re.IGNORECASE | re.DOTALL)
_BLOCK_ENDS = re.compile(r"</(?:p|div|h\d|li)>|<br ?/?>", re.IGNORECASE)
_LETTER = re.compile(r"[^\W_]")
_STEP = re.compile(r"([\w:-]+|text\(\))(?:\[(\d{1,9})\])?")
_QUOTES_COMPARED = 20


def field_with_text(data: Mapping[str, Any], names: Sequence[str], quotes: Sequence[str], source: Source) -> str:
    """Picks the field that holds the text.

    That is the user's choice, else the field that contains what the spans quote, else one that the spans name, else the
    one most like an essay.
    """
    texts = {name: text for name, value in data.items() if (text := "\n".join(_turns(value))).strip()}
    addresses = {name for name, text in texts.items() if _is_address(text)}
    if len(texts) > 1:
        source.columns = tuple(texts)
    field = source.options.text_column if source.options.text_column in texts else None
    if field is None:
        prose = {name: text for name, text in texts.items() if name not in addresses}
        quoted = _most_quoted(prose, quotes)
        if quotes and addresses and not quoted:  # The spans refer to a linked text, or to one with markup.
            prose = {name: text for name, text in prose.items() if looks_like_html(text) or data[name] != text}
        lengths = {name: len(text) for name, text in (quoted or prose).items()}
        named = (
            name
            for name in (*names, "text")
            if name in lengths or (name == "text" and name in addresses and not quoted)
        )
        field = next(named, None) or _likeliest(lengths, source)
        field = field or max(quoted or addresses or texts, key=lambda name: len(texts[name]), default="")
    if field in addresses:
        raise InputError(
            'The task holds the address of its text, not the text (valueType="url"): '
            "put the texts themselves into the tasks, or use their files instead."
        )
    if not field:
        raise InputError("The task's data holds no text.")
    source.text_column = field if source.columns else None
    return field


def _most_quoted(texts: Mapping[str, str], quotes: Sequence[str]) -> dict[str, str]:
    sample = [" ".join(quote.split()) for quote in quotes[:_QUOTES_COMPARED]]
    folded = {name: " ".join(text.split()) for name, text in texts.items() if sample}
    found = {name: sum(quote in text for quote in sample) for name, text in folded.items()}
    most = max(found.values(), default=0)
    return {name: texts[name] for name, count in found.items() if count == most > 0}


def _likeliest(lengths: Mapping[str, int], source: Source) -> str | None:
    try:
        return text_field(lengths, source)
    except NoEssaysError:  # The column that the user named belongs to another file.
        return None


def _is_address(text: str) -> bool:
    return bool(_ADDRESS.fullmatch(text.strip())) and (len(text.split()) < 2 or text.startswith("/data/"))


def _turns(value: object) -> list[str]:
    """A plain text is one turn."""
    if not isinstance(value, list):
        return [value] if isinstance(value, str) else []
    lengths: Counter[str] = Counter()
    for turn in value:
        if isinstance(turn, dict):
            lengths.update({name: len(said) for name, said in turn.items() if isinstance(said, str)})
    key = "text" if "text" in lengths else max(lengths, key=lengths.__getitem__, default="")
    said = (turn.get(key) if isinstance(turn, dict) else turn for turn in value)
    return [each if isinstance(each, str) else "" for each in said]


def looks_like_html(text: str) -> bool:
    return bool(_OPENS_HTML.match(text)) or len(_BLOCK_ENDS.findall(text)) > 2


@dataclass(frozen=True)
class Shown:
    """The text that Label Studio displays for an HTML field or a list of turns."""

    passages: list[Passage]
    words: str
    """The same text as one string, spaced as in the field."""
    start_of: Callable[[str], int | None]
    """Where the turn or the node that a span names starts in `words`, in UTF-16 units."""
    stops: Mapping[int, int]
    """Maps each turn's start offset to its end offset."""

    def placer(self, essay: Essay) -> Callable[[str, int, str, int], Span | None]:
        """Returns a function that locates a span in the essay by counting letters, as spaces and bullets differ."""
        theirs, ours = (
            array("L", (each.start() for each in _LETTER.finditer(text)))
            for text in (normalised_text(self.words), essay.text)
        )
        convert = offsets.from_unit(self.words, "utf-16")

        def letters_before(node: str, offset: int) -> int | None:
            start = self.start_of(node)
            if start is None or len(theirs) != len(ours):
                return None
            return bisect_left(theirs, convert(min(start + offset, self.stops.get(start, start + offset))))

        def place(first_node: str, first_offset: int, last_node: str, last_offset: int) -> Span | None:
            first, stop = letters_before(first_node, first_offset), letters_before(last_node, last_offset)
            if first is None or stop is None or first >= stop:
                return None
            start, end = ours[first], ours[stop - 1] + 1
            # Extend the span over the quotes and punctuation around its sentences.
            opening = essay.spans[max(0, bisect_right(essay.offsets, start) - 1)][0]
            closing = essay.spans[max(0, bisect_left(essay.offsets, end) - 1)][1]
            return (
                opening if first == 0 or ours[first - 1] < opening else start,
                closing if stop == len(ours) or ours[stop] >= closing else end,
            )

        return place


def shown_turns(value: list[Any]) -> Shown:
    turns, starts, stops, position = _turns(value), {}, {}, 0
    for number, turn in enumerate(turns):
        starts[str(number)], stops[position] = position, position + _units(turn)
        position += _units(turn) + 1
    return Shown([Passage(turn, "never heading") for turn in turns], " ".join(turns), starts.get, stops)


def shown_html(markup: str, source: Source) -> Shown:
    limits.Meter("html", "The text", demo=source.options.demo).add(markup.encode())
    page = parsed(markup)
    body = page if page.find("body") is None else page.find("body")
    # XPaths count hidden elements too, so record the tree before those are removed.
    children = {each: [each.text, *(part for child in each for part in (child, child.tail))] for each in body.iter()}
    remove_hidden(page)
    seen = set(body.iter())
    steps: dict[tuple[Any, str, int], tuple[Any, int]] = {}
    words, position, within = [], 0, [(body, iter(filter(_is_node, children[body])), Counter[str]())]
    while within:
        parent, rest, counts = within[-1]
        if (node := next(rest, None)) is None:
            within.pop()
            continue
        name = "text()" if isinstance(node, str) else node.tag
        counts[name] += 1
        steps[parent, name, counts[name]] = (None if isinstance(node, str) else node), position
        if isinstance(node, str):
            words.append(node)
            position += _units(node)
        elif node in seen:
            within.append((node, iter(filter(_is_node, children[node])), Counter()))

    def start_of(path: str) -> int | None:
        """Resolves the path by hand, because evaluating an untrusted XPath could take very long."""
        node, start = body, 0
        for step in filter(None, path.lower().split("/")):
            parts = _STEP.fullmatch(step)
            found = parts and steps.get((node, parts[1], int(parts[2] or 1)))
            if not found and step != "tbody[1]":  # Browsers put one into every table.
                return None
            node, start = found or (node, start)
        return start

    return Shown([passage for each in stretches(body) for passage in each.passages()], "".join(words), start_of, {})


def _is_node(part: Any) -> bool:
    return part is not None and part != ""


def _units(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2
