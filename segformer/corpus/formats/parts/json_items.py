"""Reads, validates and writes JSON items, either one per line or as a list."""

import json
from collections.abc import Iterable, Iterator
from typing import IO, Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import from_json

from segformer.corpus.errors import InputError
from segformer.corpus.formats.parts.fields import TEXT_NAMES, plain_name
from segformer.corpus.invalid import describe_validation_error
from segformer.corpus.source import Source

Shape = TypeVar("Shape", bound=BaseModel)

# JSON allows these within a string, but many readers take them for line ends.
_LINE_ENDS = ("\x85", "\u2028", "\u2029")


def items(source: Source) -> Iterator[tuple[str, Any]]:
    """Yields each item with its position, such as "line 3". JSONL is streamed, and other JSON is read whole."""
    if not _has_an_object_a_line(source.start_of_text()):
        whole = parsed(source.text())
        yield from _listed(whole) or ([] if whole == [] else [("item 1", whole)])
        return
    for number, line in enumerate(source.lines(), 1):
        try:
            item = parsed(line.strip()) if line.strip() else None
        except InputError as error:
            source.refuse(f"line {number}: {error}")
        else:
            yield from _listed(item) or ([] if item is None else [(f"line {number}", item)])


def _has_an_object_a_line(start: str) -> bool:
    first, _, rest = (part.strip() for part in start.lstrip().replace("\r", "\n").partition("\n"))
    ends_there = first.endswith("}") or rest.startswith("{") or not rest
    return first.startswith("{") and ends_there and not first.endswith(("{", "["))


def _listed(whole: object) -> list[tuple[str, Any]]:
    """The items of a list, also when an object only wraps it, as in `{"essays": [...]}`."""
    if isinstance(whole, dict) and not any(_holds_an_essay(*field) for field in whole.items()):
        lists = [each for each in whole.values() if isinstance(each, list) and each and isinstance(each[0], dict)]
        whole = lists[0] if len(lists) == 1 else whole
    return [(f"item {number}", item) for number, item in enumerate(whole, 1)] if isinstance(whole, list) else []


def _holds_an_essay(name: str, value: object) -> bool:
    if isinstance(value, str):
        return name == "data" or plain_name(name) in TEXT_NAMES or len(value) > 200
    return name in ("sentences", "segments") or (name == "data" and isinstance(value, dict))


def parsed(text: str) -> Any:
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
        raise InputError(describe_validation_error(error.errors())) from error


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


def as_text(value: object) -> str:
    """Converts a metadata value to a string, for formats that hold only text."""
    return value if isinstance(value, str) else "" if value is None else json_line(value)
