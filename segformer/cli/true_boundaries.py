"""Reads segmented essays for the commands that train or evaluate."""

from itertools import islice
from pathlib import Path

from segformer.cli.console import warn
from segformer.corpus.measures.truth import true_boundaries
from segformer.corpus.reading import read_path
from segformer.corpus.source import ReadOptions
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.segmentation import Segmentation


def segmented_essays(
    path: Path, language: str | None = None, *, classes: bool = False, first: int | None = None
) -> list[tuple[Essay, Segmentation]]:
    read = read_path(path, ReadOptions(language=language), warn=warn)
    return true_boundaries(islice(read, first), str(path), warn, classes=classes)
