"""segeval's JSON: the lengths of each coder's segments. It holds no text, so it cannot be imported."""

from collections.abc import Iterable
from typing import IO

from segformer.corpus.formats.parts.file_names import UniqueNames
from segformer.corpus.formats.parts.json_items import json_line
from segformer.corpus.formats.parts.layers import Entry, Layer


def write(entries: Iterable[Entry], stream: IO[bytes]) -> None:
    stream.write(b'{"segmentation_type": "linear", "items": {')
    names = UniqueNames()
    for number, entry in enumerate(entries):
        coders = {_coder(layer): layer.segmentation.lengths for layer in entry.layers}
        stream.write(f"{',' if number else ''}\n{json_line(names.claim(entry.essay.id))}: {json_line(coders)}".encode())
    stream.write(b"\n}}\n")


def is_method(coder: str) -> bool:
    return coder.partition(":")[0] == "model"


def _coder(layer: Layer) -> str:
    kind, name = layer.maker.kind, layer.maker.name
    if kind == "model" and name:
        return f"model:{name}"
    return name if kind == "annotator" and name else kind
