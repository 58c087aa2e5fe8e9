"""What the formats made of JSON share: an object a line or a list of objects, each checked against a shape."""

import json
from collections.abc import Iterable, Iterator
from typing import IO, Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import from_json

from corpus.errors import InputError
from corpus.source import Source

Shape = TypeVar("Shape", bound=BaseModel)

# JSON allows these within a string, but many readers take them for line ends.
_LINE_ENDS = ("\x85", "\u2028", "\u2029")


def items(source: Source) -> Iterator[tuple[str, Any]]:
    """Every item with its place in the file. JSONL streams; any other JSON is read whole."""
    if not _has_an_object_a_line(source.start_of_text()):
        whole = _parsed(source.text())
        if isinstance(whole, dict) and not {"text", "sentences", "data", "segmentation_type"} & whole.keys():
            lists = [each for each in whole.values() if isinstance(each, list) and each and isinstance(each[0], dict)]
            whole = lists[0] if len(lists) == 1 else whole
        for number, item in enumerate(whole if isinstance(whole, list) else [whole], 1):
            yield f"item {number}", item
        return
    for number, line in enumerate(source.lines(), 1):
        if not line.strip():
            continue
        try:
            yield f"line {number}", _parsed(line.strip())
        except InputError as error:
            source.refuse(f"line {number}: {error}")


def _has_an_object_a_line(start: str) -> bool:
    first, _, rest = start.lstrip().replace("\r", "\n").partition("\n")
    return first.startswith("{") and first.strip() != "{" and rest.lstrip().startswith("{")


def _parsed(text: str) -> Any:
    try:
        return from_json(text)
    except ValueError as error:
        raise InputError(f"This is not valid JSON ({error}).".replace(" at line 1 column", " at column")) from error


def checked(shape: type[Shape], item: object) -> Shape:
    if not isinstance(item, dict):
        raise InputError("A JSON object was expected.")
    try:
        return shape.model_validate(item)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        cause = "is missing" if first["type"] == "missing" else f"is wrong ({first['msg']})"
        raise InputError(f"The field {place} {cause}.") from error


def json_line(item: object) -> str:
    line = json.dumps(item, ensure_ascii=False)
    for mark in _LINE_ENDS:
        line = line.replace(mark, f"\\u{ord(mark):04x}")
    return line


def write_lines(objects: Iterable[object], stream: IO[bytes]) -> None:
    for item in objects:
        stream.write(f"{json_line(item)}\n".encode())


def write_list(objects: Iterable[object], stream: IO[bytes]) -> None:
    stream.write(b"[")
    for number, item in enumerate(objects):
        stream.write(f"{',' if number else ''}\n{json_line(item)}".encode())
    stream.write(b"\n]\n")
