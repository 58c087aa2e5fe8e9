"""Reads JSON, JSONL and Label Studio's CSV, passing each item to the format that recognises it."""

import re
from collections.abc import Iterator
from typing import Any

from segformer.corpus.errors import InputError
from segformer.corpus.formats import jsonl
from segformer.corpus.formats.parts.fields import TEXT_NAMES, plain_name, record_from_fields
from segformer.corpus.formats.parts.json_items import items
from segformer.corpus.formats.parts.layers import merged
from segformer.corpus.formats.research import wikisection
from segformer.corpus.formats.tools import doccano
from segformer.corpus.formats.tools.label_studio import table as label_studio_table
from segformer.corpus.formats.tools.label_studio import tasks
from segformer.corpus.source import Source
from segformer.corpus.splitting.marks import ends_sentence
from segformer.corpus.values.record import Record

_SHAPES: dict[str, Any] = {"jsonl": jsonl, "label-studio": tasks, "wikisection": wikisection, "doccano": doccano}
_RUNNING_WORDS = re.compile(r"(?:\b[^\W\d_]+,? ){8}|[^\W\x00-\u0dff]{8}")


def read(source: Source) -> Iterator[Record]:
    return merged(_records(source))


def _records(source: Source) -> Iterator[Record]:
    # Users call any file with one object per line `jsonl`, so that name does not select our own format.
    named = source.format if source.format in _SHAPES and source.format != "jsonl" else None
    separator = named == "label-studio" and label_studio_table.separator_in(source.start_of_text())
    listed = label_studio_table.rows(source, separator) if separator else items(source)
    for number, (where, given) in enumerate(listed, 1):
        item = {"text": given} if isinstance(given, str) else given
        with source.part(where):
            if not isinstance(item, dict):
                raise InputError("A JSON object or a text was expected.")
            if "segmentation_type" in item:
                raise InputError("A segeval file holds no text: `segformer agreement` can read it.")
            shape = named or next((name for name, module in _SHAPES.items() if module.recognises(item)), None)
            source.format = shape or source.format
            record = (_SHAPES[shape].record_from if shape else record_from_fields)(item, source, source.id_of(number))
            if not (shape or source.options.text_column or _is_an_essay(record, given)):
                raise InputError(
                    "This is JSON of an unknown kind: if a field holds an essay, name it, or call it text."
                )
            yield record


def _is_an_essay(record: Record, given: dict[str, Any] | str) -> bool:
    """Whether the text is prose. Config files and other data also hold long strings, such as URLs or code."""
    fields = {} if isinstance(given, str) else given
    if not TEXT_NAMES.isdisjoint(map(plain_name, fields)):
        return True
    prose = [each for each in record.essay.sentences if ends_sentence(each) or _RUNNING_WORDS.search(each)]
    is_nested = any(isinstance(value, dict) for value in fields.values())
    return len(prose) > is_nested and 2 * sum(map(len, prose)) > len(record.essay.text)
