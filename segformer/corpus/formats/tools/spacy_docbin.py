"""spaCy's DocBin: sentence starts set, the segments in `doc.spans["sc"]`, and the rest in `doc.user_data`."""

import json
import struct
import threading
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import cache, partial
from itertools import islice
from tempfile import SpooledTemporaryFile
from typing import IO, Any

import srsly

from segformer.corpus import limits
from segformer.corpus.formats.parts import extras
from segformer.corpus.formats.parts.json_items import checked
from segformer.corpus.formats.parts.layers import Entry, Layer, merged, rows_of
from segformer.corpus.formats.parts.spans import Mark, Marking, record_from_marks, span_levels, with_levels
from segformer.corpus.source import Source, parsing
from segformer.corpus.splitting.pipelines import new_blank_pipeline
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.record import Maker, Record

_KEY = "sc"
_ATTRIBUTES = ["ORTH", "SENT_START"]
_BATCH = 100
# A DocBin is one deflated msgpack map. These fields are bytes, and those are lists.
_BYTES = ("tokens", "spaces", "lengths")
_LISTS = ("strings", "cats", "flags", "span_groups", "user_data")

_pipeline_of = cache(new_blank_pipeline)
_lock = threading.Lock()


def read(source: Source) -> Iterator[Record]:
    return merged(_records(source))


def _records(source: Source) -> Iterator[Record]:
    import spacy

    data = source.data()
    with parsing("spaCy DocBin"):
        most = limits.unpacked_bytes(demo=source.options.demo) // 2
        limits.check(_inflated_size(data, most), most, "bytes", "Unpacked, the file")
        docs = spacy.tokens.DocBin(store_user_data=True).from_bytes(data).get_docs(spacy.vocab.Vocab())
        for number, doc in enumerate(docs, 1):
            with source.part(f"document {number}"):
                yield _record(doc, source, source.id_of(number))


def _inflated_size(data: bytes, most: int) -> int:
    inflater, size = zlib.decompressobj(), 0
    for start in range(0, len(data), 4096):
        size += len(inflater.decompress(data[start : start + 4096]))
        if size > most:
            break
    return size


def _record(doc: Any, source: Source, default_id: str) -> Record:
    carried = checked(extras.Extras, json.loads(doc.user_data.get(extras.FIELD, "{}")))
    text = doc.text
    essay = extras.essay_of(source, text, carried, str(doc.user_data.get("id") or "") or default_id, {})
    if not carried.sentence_spans and doc.has_annotation("SENT_START") and essay.text == text:
        essay = _with_sentences_of(doc, essay)
    marks = with_levels(map(_mark, doc.spans.get(_KEY, ())), carried.span_levels)
    markings = [Marking(carried.made_by or Maker("imported"), marks)] if marks else []
    return record_from_marks(source, essay, text, markings, "code-points")


def _mark(span: Any, level: int = 0) -> Mark:
    return Mark(span.start_char, span.end_char, span.label_, level=level)


def _with_sentences_of(doc: Any, essay: Essay) -> Essay:
    sentences = [words for sentence in doc.sents if (words := [token for token in sentence if token.text.strip()])]
    spans = tuple((words[0].idx, words[-1].idx + len(words[-1])) for words in sentences)
    paragraphs = {essay.offsets[number] for number in essay.paragraph_starts or ()}
    starts = tuple(number for number, (start, _) in enumerate(spans) if start in paragraphs)
    return replace(essay, spans=spans, paragraph_starts=starts or None, headings=(), heading_levels=())


def write(entries: Iterable[Entry], stream: IO[bytes]) -> None:
    """Writes in constant memory. spaCy builds a whole DocBin in RAM, so we spool small ones and join their fields."""
    import spacy

    rows = rows_of(entries)
    with ExitStack() as stack:
        spools: dict[str, IO[bytes]] = {
            field: stack.enter_context(SpooledTemporaryFile(5 * limits.MB)) for field in (*_BYTES, *_LISTS)
        }
        lengths = dict.fromkeys(spools, 0)
        while batch := list(islice(rows, _BATCH)):
            fields = srsly.msgpack_loads(zlib.decompress(_docbin(spacy, batch)))
            for field, spool in spools.items():
                lengths[field] += len(fields[field])
                spool.write(fields[field] if field in _BYTES else _packed_items(fields[field]))
        deflater = zlib.compressobj()
        for chunk in _packed(spacy.tokens.DocBin(attrs=_ATTRIBUTES), spools, lengths):
            stream.write(deflater.compress(chunk))
        stream.write(deflater.flush())


def _docbin(spacy: Any, rows: list[tuple[Essay, Layer | None]]) -> bytes:
    docs = spacy.tokens.DocBin(attrs=_ATTRIBUTES, store_user_data=True)
    with _lock, ExitStack() as zones:
        for language in {essay.language for essay, _ in rows}:
            zones.enter_context(_pipeline_of(language).memory_zone())  # Frees the added vocabulary afterwards.
        for essay, layer in rows:
            docs.add(_doc(spacy, _pipeline_of(essay.language), essay, layer))
        return bytes(docs.to_bytes())


def _packed_items(items: list[Any]) -> bytes:
    """The list without its header. Packing each item alone would cost srsly milliseconds every time."""
    header = 1 if len(items) < 2**4 else 3 if len(items) < 2**16 else 5
    return bytes(srsly.msgpack_dumps(items)[header:])


def _packed(empty: Any, spools: dict[str, IO[bytes]], lengths: dict[str, int]) -> Iterator[bytes]:
    map_16, bin_32, array_32 = 0xDE, 0xC6, 0xDD
    yield struct.pack(">BH", map_16, len(spools) + 2)
    yield from map(srsly.msgpack_dumps, ("version", empty.version, "attrs", empty.attrs))
    for field, spool in spools.items():
        yield srsly.msgpack_dumps(field) + struct.pack(">BI", bin_32 if field in _BYTES else array_32, lengths[field])
        spool.seek(0)
        yield from iter(partial(spool.read, limits.MB), b"")


def _doc(spacy: Any, pipeline: Any, essay: Essay, layer: Layer | None) -> Any:
    """Each sentence is tokenised alone, so that every sentence edge is a token edge."""
    words: list[str] = []
    spaces: list[bool] = []
    firsts: list[int] = []
    stops: list[int] = []
    position = 0
    for start, end in (*essay.spans, (len(essay.text), len(essay.text))):
        between = essay.text[position:start]
        if between.startswith(" ") and spaces and not spaces[-1]:
            spaces[-1], between = True, between[1:]
        if between:
            words.append(between)
            spaces.append(False)
        firsts.append(len(words))
        for token in pipeline.tokenizer(essay.text[start:end]):
            words.append(token.text)
            spaces.append(bool(token.whitespace_))
        stops.append(len(words))
        position = end
    opening = {0, *firsts[1:-1]}
    doc = spacy.tokens.Doc(pipeline.vocab, words, spaces, sent_starts=[n in opening for n in range(len(words))])
    parts = list(layer.nested_parts(essay)) if layer else []
    doc.spans[_KEY] = [
        spacy.tokens.Span(doc, firsts[part.sentences[0]], stops[part.sentences[-1]], part.segment.label or "")
        for part in parts
    ]
    levels = span_levels([_mark(span, part.segment.level) for span, part in zip(doc.spans[_KEY], parts, strict=True)])
    # As JSON, since msgpack would turn the metadata's lists into tuples.
    doc.user_data = {"id": essay.id, extras.FIELD: json.dumps(extras.extras_of(essay, layer) | levels)}
    return doc
