"""CoNLL-U treebanks. Their sentences are given; `# newpar` opens a paragraph and `# newdoc` an essay."""

import re
from collections.abc import Iterator
from itertools import chain

from segformer.corpus import limits
from segformer.corpus.errors import InputError
from segformer.corpus.formats.parts.layers import maker_of
from segformer.corpus.formats.parts.sentence_list import SentenceList
from segformer.corpus.source import Source
from segformer.corpus.values.record import Record

START = re.compile(r"(?:#.*\n\s*)*+1(?:-\d+)?(?:\t[^\t\n]+){9}\n")
_COMMENT = re.compile(r"#\s*(newdoc|newpar|text|meta::title|title)(?:\s+id)?\s*(?:=\s*(.*))?")
_NUMBER = re.compile(r"(\d{1,9})(?:-(\d{1,9})|(\.\d+))?")
_COLUMNS = 10


def read(source: Source) -> Iterator[Record]:
    essay, count = SentenceList(), 0
    id = title = None
    for facts, words in _sentences(source):
        if "newdoc" in facts:
            if essay.sentences:
                count += 1
                yield essay.record(source, id or source.id_of(count), maker_of(None, None), title=title)
            essay, id, title = SentenceList(), facts["newdoc"], None
        title = title or facts.get("title") or facts.get("meta::title")
        if "newpar" in facts:
            essay.open_paragraph()
        essay.add(facts.get("text") or words)
    if essay.sentences:
        default = source.id_of(count + 1) if count else source.id
        yield essay.record(source, id or default, maker_of(None, None), title=title)


def _sentences(source: Source) -> Iterator[tuple[dict[str, str], str]]:
    """Yields each sentence's comments as a dict, and its text rebuilt from its words."""
    facts: dict[str, str] = {}
    words: list[str] = []
    covered = 0
    for number, line in enumerate(chain(map(str.strip, source.lines()), [""]), 1):
        if not line:
            if facts or words:
                yield facts, "".join(words).strip()
            facts, words, covered = {}, [], 0
        elif comment := _COMMENT.fullmatch(line):
            facts[comment[1]] = comment[2] or ""
        elif not line.startswith("#"):
            cells = line.split("\t")
            place = _NUMBER.fullmatch(cells[0])
            if not place or len(cells) != _COLUMNS:
                raise InputError(f"line {number}: A word of CoNLL-U has its number and nine more columns, with tabs.")
            # A range such as `3-4 du` replaces the words that follow it. A decimal marks an elided word.
            if int(place[1]) > covered and not place[3]:
                words.append(cells[1] + ("" if "SpaceAfter=No" in cells[-1] else " "))
                covered = int(place[2] or place[1])
                limits.check(len(words), limits.ESSAY_SENTENCES, "words", f"The sentence at line {number}")
