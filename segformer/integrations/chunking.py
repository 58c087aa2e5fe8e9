"""What the integrations share: their options, and what they add to a chunk's metadata."""

from collections.abc import Mapping
from typing import Any, cast

from segformer.corpus.errors import UserError
from segformer.interface.segmenting import SegmentOptions, request_for
from segformer.model.segmenting.chunks import Chunk

CHUNK_SIZE = 2000
"""About 400 tokens of English, which suits an embedding model that reads 512."""


def checked_options(options: Mapping[str, Any], chunk_overlap: int) -> SegmentOptions:
    """Reports a mistake when the chunker is built, and not at the first document."""
    if chunk_overlap:
        raise UserError("Chunks end where topics do, and never overlap: leave out chunk_overlap.")
    request_for(cast(SegmentOptions, options))
    return cast(SegmentOptions, options)


def metadata_of(chunk: Chunk) -> dict[str, str]:
    """The headings are one string, because several vector stores refuse a list."""
    found = {"headings": " > ".join(chunk.headings), "label": chunk.label}
    return {name: value for name, value in found.items() if value}
