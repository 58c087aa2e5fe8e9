"""CoNLL-U treebanks. Their sentences are given; `# newpar` opens a paragraph and `# newdoc` an essay."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby, islice

from conllu import TokenList, parse_token_and_metadata
from conllu.exceptions import ParseException

from segformer.corpus import limits
from segformer.corpus.errors import InputError
from segformer.corpus.formats.parts.layers import maker_of
from segformer.corpus.formats.parts.sentence_list import SentenceList
from segformer.corpus.source import Source
from segformer.corpus.values.record import Record

START = re.compile(r"(?:#.*\n\s*)*+1(?:-\d+)?(?:\t[^\t\n]+){9}\n")
_FIELDS = ("id", "form", *["unused"] * 7, "last")


def read(source: Source) -> Iterator[Record]:
    essay, count = SentenceList(), 0
    id = title = None
    for tokens in _sentences(source):
        facts = {name.removesuffix(" id"): value for name, value in tokens.metadata.items()}
        if "newdoc" in facts:
            if essay.sentences:
                count += 1
                yield essay.record(source, id or source.id_of(count), maker_of(None, None), title=title)
            essay, id, title = SentenceList(), facts["newdoc"], None
        title = title or facts.get("title") or facts.get("meta::title")
        if "newpar" in facts:
            essay.open_paragraph()
        essay.add(facts.get("text") or _text_of(tokens))
    if essay.sentences:
        default = source.id_of(count + 1) if count else source.id
        yield essay.record(source, id or default, maker_of(None, None), title=title)


def _sentences(source: Source) -> Iterator[TokenList]:
    for is_blank, block in groupby(enumerate(source.lines(), 1), lambda each: not each[1].strip()):
        if not is_blank:
            numbers, lines = zip(*islice(block, limits.ESSAY_SENTENCES + 1), strict=True)
            limits.check(len(lines), limits.ESSAY_SENTENCES, "words", f"The sentence at line {numbers[0]}")
            with suppress(ParseException, ValueError):
                tokens = parse_token_and_metadata("\n".join(lines), _FIELDS)
                if all(token["id"] and "last" in token for token in tokens):
                    yield tokens
                    continue
            raise InputError(f"The sentence at line {numbers[0]}: A word has its number and nine more columns.")


def _text_of(tokens: TokenList) -> str:
    """A range such as `3-4 du` replaces the words that follow it. A decimal marks an elided word."""
    words, covered = [], 0
    for token in tokens:
        first, kind, last = token["id"] if isinstance(token["id"], tuple) else (token["id"], "-", token["id"])
        if first > covered and kind == "-":
            words.append(token["form"] + ("" if "SpaceAfter=No" in token["last"] else " "))
            covered = last
    return "".join(words).strip()
