"""Parquet with one row per essay and segmentation. Other Parquet tables are read as one essay per row."""

import json
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from segformer.corpus import limits
from segformer.corpus.formats import jsonl
from segformer.corpus.formats.parts.fields import record_from_fields
from segformer.corpus.formats.parts.layers import Entry, Layer, maker_of, merged, record_of, rows_of
from segformer.corpus.source import Source, parsing
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.record import Record

_ROWS_PER_GROUP = 200
_NUMBERS = pa.list_(pa.int32())
_HISTORY = pa.struct(
    {
        "action": pa.string(),
        "by": pa.string(),
        "proposed_by": pa.string(),
        "model_hash": pa.string(),
        "proposed_at": pa.int32(),
        "probability": pa.float64(),
    }
)
_SEGMENT = pa.struct(
    {
        "start": pa.int32(),
        "heading": pa.string(),
        "label": pa.string(),
        "note": pa.string(),
        "history": _HISTORY,
        "level": pa.int32(),
        "sublabels": pa.list_(pa.string()),
    }
)
SCHEMA = pa.schema(
    {
        "id": pa.string(),
        "title": pa.string(),
        "language": pa.string(),
        "made_by": pa.string(),
        "annotator": pa.string(),
        "sentences": pa.list_(pa.string()),
        "segments": pa.list_(_SEGMENT),
        "paragraph_starts": _NUMBERS,
        "headings": _NUMBERS,
        "heading_levels": _NUMBERS,
        "excluded": _NUMBERS,
        "text": pa.string(),
        "sentence_spans": pa.list_(_NUMBERS),
        "metadata": pa.string(),
        "sentence_times": pa.list_(pa.list_(pa.float64())),
    }
)


def read(source: Source) -> Iterator[Record]:
    return merged(_records(source))


def _records(source: Source) -> Iterator[Record]:
    data = source.data()
    with parsing("Parquet file"):
        table = pq.ParquetFile(pa.BufferReader(data))
        limits.check(table.metadata.num_rows, limits.LINES, "rows", "The table")
        size = sum(table.metadata.row_group(group).total_byte_size for group in range(table.num_row_groups))
        limits.check(size, limits.unpacked_bytes(demo=source.options.demo), "bytes", "Unpacked, the file")
        rows = (row for batch in table.iter_batches(batch_size=16) for row in batch.to_pylist())
        for number, row in enumerate(rows, 1):
            with source.part(f"row {number}"):
                # The round trip through JSON turns dates and decimals into strings that metadata can hold.
                yield _record(json.loads(json.dumps(row, default=str)), source, source.id_of(number))


def _record(row: dict[str, Any], source: Source, default_id: str) -> Record:
    if not jsonl.recognises(row):
        return record_from_fields(row, source, default_id)
    maker = maker_of(row.pop("made_by", None), row.pop("annotator", None))
    if isinstance(row.get("metadata"), str):
        row["metadata"] = json.loads(row["metadata"])
    record = jsonl.record_from(row, source, default_id)
    return record_of(record.essay, [Layer(record.segmentation, maker)] if record.segmentation else [])


def write(entries: Iterable[Entry], stream: IO[bytes]) -> None:
    rows = (_row(essay, layer) for essay, layer in rows_of(entries))
    with pq.ParquetWriter(stream, SCHEMA, compression="zstd") as writer:
        while batch := list(islice(rows, _ROWS_PER_GROUP)):
            writer.write_table(pa.Table.from_pylist(batch, SCHEMA))


def _row(essay: Essay, layer: Layer | None) -> dict[str, Any]:
    return {
        "id": essay.id,
        "title": essay.title,
        "language": essay.language,
        "made_by": layer and layer.maker.kind,
        "annotator": layer and layer.maker.name,
        "sentences": essay.sentences,
        "segments": layer and [vars(part.segment) | {"history": part.history} for part in layer.parts(essay)],
        "paragraph_starts": essay.paragraph_starts,
        "headings": essay.headings,
        "heading_levels": list(essay.level_of_heading.values()),
        "excluded": essay.excluded,
        "text": essay.text,
        "sentence_spans": essay.spans,
        "metadata": json.dumps(dict(essay.metadata), ensure_ascii=False),
        "sentence_times": essay.times,
    }
