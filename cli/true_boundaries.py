"""Reads the essays that a command learns from or scores against."""

from pathlib import Path

from cli.console import warn
from corpus.classes import by_class
from corpus.errors import InputError
from corpus.essay import Essay
from corpus.reading import ReadOptions, read_path
from corpus.segmentation import Segmentation


def segmented_essays(
    path: Path, language: str | None = None, *, classes: bool = False
) -> list[tuple[Essay, Segmentation]]:
    """Each essay that has boundaries, with its main ones. With `classes`, only those where the label changes."""
    read = read_path(path, ReadOptions(language=language), warn=warn)
    records = [record if record.segmentation else record.with_best_as_main() for record in read]
    known = [(record.essay, record.segmentation) for record in records if record.segmentation]
    if not known:
        raise InputError(f"{path} holds no essay with boundaries.")
    if len(known) < len(records):
        warn(f"{len(records) - len(known)} of {len(records)} essays in {path} have no boundaries and are left out.")
    if by_model := sum(bool(record.maker and record.maker.kind == "model") for record in records):
        warn(f"The boundaries of {by_model} of {len(known)} essays in {path} are a model's, not a person's.")
    try:
        return [(essay, by_class(segmentation)) for essay, segmentation in known] if classes else known
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
