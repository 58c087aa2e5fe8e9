"""INCEpTION's WebAnno TSV 3: each sentence's text, then a line for each token with a column for each feature."""

import re
from collections.abc import Iterator

from segformer.corpus.errors import InputError
from segformer.corpus.formats.tools.uima import reading
from segformer.corpus.formats.tools.uima.cas import SENTENCE, Cas
from segformer.corpus.source import Source
from segformer.corpus.values.record import Record

SIGNATURE = "#FORMAT=WebAnno TSV 3"
_TOKEN = re.compile(r"\d+-[\d.]+\t(\d{1,9})-(\d{1,9})\t[^\t]*\t?(.*)")
# One of a cell's values, and the number that all tokens of one span share.
_VALUE = re.compile(r"(?=[^|])((?:\\.|[^\\|\[])*)(?:\[(\d+)\])?")
_ESCAPES = {"t": "\t", "n": "\n", "r": "\r", "f": "\f"}


def read(source: Source) -> Iterator[Record]:
    yield reading.record_of_file(cas_in(source), source)


def cas_in(source: Source) -> Cas:
    cas, length = Cas(), 0
    columns: list[tuple[str, str]] = []
    text: list[str] = []
    sentence: list[str] = []
    spans: dict[tuple[str, object], dict[str, object]] = {}
    for number, line in enumerate(re.split(r"\r\n?|\n", source.text()), 1):
        if line.startswith("#T_SP="):  # The columns of chains and relations follow those of spans, and are ignored.
            layer, *features = line.removeprefix("#T_SP=").strip().split("|")
            columns += [(layer, feature) for feature in features or [""]]
        elif line.startswith("#Text="):
            sentence.append(_unescaped(line.removeprefix("#Text=")))
        elif token := _TOKEN.fullmatch(line):
            begin, end = int(token[1]), int(token[2])
            if sentence:  # The file has only the length of the white space between sentences.
                source.check_length(begin)
                text += [(" " if begin == length + 1 else "\n") * (begin - length), "\n".join(sentence)]
                length, sentence = begin + len(text[-1].encode("utf-16-le")) // 2, []
                cas.add(SENTENCE, number, {"begin": begin, "end": length})
            for (layer, feature), cell in zip(columns, token[3].split("\t"), strict=False):
                for value, id in _VALUE.findall(cell) if cell != "_" else ():
                    span = spans.setdefault((layer, id or number), {"begin": begin})
                    span |= {"end": end, feature: "" if value == "*" else _unescaped(value)}
        elif line.strip() and not line.startswith("#"):
            raise InputError(f"line {number}: A token of WebAnno TSV has its number, its offsets and its word.")
    cas.add("Sofa", "", {"sofaString": "".join(text)})
    for (layer, id), span in spans.items():
        cas.add(layer, id, span)
    return cas


def _unescaped(words: str) -> str:
    return re.sub(r"\\([-\\\[\]|_;*tnrf])", lambda match: _ESCAPES.get(match[1], match[1]), words)
