"""Reads annotators' segmentations from any importable file, or from segeval's JSON, which has no text."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field, StrictInt

from segformer.corpus.errors import InputError, naming
from segformer.corpus.formats.parts.json_items import checked, items
from segformer.corpus.formats.research import segeval
from segformer.corpus.limits import ESSAY_SENTENCES, check
from segformer.corpus.measures.agreement import Opinions
from segformer.corpus.reading.containers import sources_of_path
from segformer.corpus.reading.readers import read_source
from segformer.corpus.source import ReadOptions, Source
from segformer.corpus.values.segmentation import Segmentation

# segeval sorts the keys, so in a long file only "items" is near the start.
_SEGEVAL_KEYS = re.compile(rb'"segmentation_type"\s*:|\A\W*("id"\s*:[^,]*,\s*")?items"\s*:\s*\{')
_Lengths = Annotated[list[Annotated[StrictInt, Field(gt=0)]], Field(min_length=1)]


class _SegevalFile(BaseModel):
    segmentation_type: Literal["linear"]
    items: dict[str, dict[str, _Lengths]]


def read_opinions(path: Path) -> list[Opinions]:
    """Merges records with the same id and text, so that a folder or archive may hold one file per annotator."""
    by_essay: dict[tuple[str, str, int], dict[str, Segmentation]] = {}
    for source in sources_of_path(path, ReadOptions()):
        with naming(source.name):
            for text_hash, opinions in _read(source):
                for annotator, segmentation in opinions.by_annotator.items():
                    key = opinions.essay, text_hash, segmentation.sentence_count
                    by_essay.setdefault(key, {})[annotator] = segmentation
    return [Opinions(essay, by_annotator) for (essay, *_), by_annotator in by_essay.items()]


def _read(source: Source) -> Iterator[tuple[str, Opinions]]:
    if not _SEGEVAL_KEYS.search(source.head()):
        yield from ((record.essay.unspaced_hash, Opinions.of(record)) for record in read_source(source))
        return
    for _, item in items(source):
        for essay, coders in checked(_SegevalFile, item).items.items():
            sizes = sorted({sum(lengths) for lengths in coders.values()})
            if len(sizes) > 1:
                raise InputError(f"The coders of {essay} differ on its length: {sizes[0]} and {sizes[-1]} sentences.")
            check(sum(sizes), ESSAY_SENTENCES, "sentences", essay)
            people = {name: lengths for name, lengths in coders.items() if not segeval.is_method(name)}
            yield "", Opinions(essay, {name: Segmentation.from_lengths(lengths) for name, lengths in people.items()})
