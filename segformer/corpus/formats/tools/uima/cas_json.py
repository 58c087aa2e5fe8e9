"""A CAS as JSON. The older form, which INCEpTION calls legacy, is read too."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from pydantic import BaseModel, Field

from segformer.corpus.formats.parts.json_items import checked, parsed
from segformer.corpus.formats.parts.layers import Layer
from segformer.corpus.formats.tools.uima import reading, writing
from segformer.corpus.formats.tools.uima.cas import Cas
from segformer.corpus.source import Source
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.record import Record

companion = writing.companion

_Structure = dict[str, Any]


class _Context(BaseModel):
    types: dict[str, _Structure] = Field(default={}, alias="_types")


class _File(BaseModel):
    structures: list[_Structure] | dict[str, _Structure] = Field([], alias="%FEATURE_STRUCTURES")
    context: _Context = Field(_Context(), alias="_context")
    views: dict[str, dict[str, list[_Structure | int]]] = Field({}, alias="_views")
    referenced: dict[str, _Structure | list[Any]] = Field({}, alias="_referenced_fss")


def read(source: Source) -> Iterator[Record]:
    yield reading.record_of_file(cas_in(source), source)


def render(essay: Essay, layer: Layer | None) -> str:
    return str(writing.cas_of(essay, layer).to_json(pretty_print=True))


def cas_in(source: Source) -> Cas:
    whole = parsed(replace(source, format="json").text())  # Applies the size limits for JSON.
    file, cas = checked(_File, {"%FEATURE_STRUCTURES": whole} if isinstance(whole, list) else whole), Cas()
    listed = file.structures
    for id, each in listed.items() if isinstance(listed, dict) else ((each.get("%ID"), each) for each in listed):
        cas.add(str(each.get("%TYPE")), id, each)
    for name, id, each in _legacy(file):
        cas.add(str(file.context.types.get(name, {}).get("_id", name)), id, each)
    return cas


def _legacy(file: _File) -> Iterator[tuple[str, str | None, _Structure]]:
    """Each structure with the short name of its type and its id. A view gives only the id of one that is referenced."""
    yield from ((str(each.get("_type")), id, each) for id, each in file.referenced.items() if isinstance(each, dict))
    for view in file.views.values():
        yield from ((name, None, each) for name, listed in view.items() for each in listed if isinstance(each, dict))
