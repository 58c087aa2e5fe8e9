"""The report of a fine-tuning, saved in the model's folder as `finetuning.json`. Imports no torch."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

from pydantic import TypeAdapter

from segformer.corpus.counting import counted
from segformer.model.checkpoints.archive import REPORT
from segformer.model.training.finetuning.comparison import Comparison


@dataclass(frozen=True)
class Point:
    """A point on the learning curves."""

    final: bool
    """False in a first run that only chooses the threshold, after which the model is trained again on all essays."""
    epoch: float
    loss: float | None = None
    pk: float | None = None
    """On the essays that were set aside to choose the threshold."""


@dataclass(frozen=True)
class Teaching:
    """What a teacher added to the people's work."""

    method: str
    essays: int
    failed: int = 0
    """The essays that it gave no proposal for."""

    @property
    def note(self) -> str:
        failed = f" That method failed on {self.failed:,} more." if self.failed else ""
        return (
            f"It also learned from {counted(self.essays, 'model-labelled essay')}, whose boundaries the method "
            f"“{self.method}” proposed and no person checked.{failed} Only people’s work tests it."
        )


@dataclass(frozen=True, kw_only=True)
class Report:
    base: str
    base_hash: str
    compared_with: str
    essays: int
    """The number of human-annotated essays used for training or for choosing the threshold."""
    teaching: Teaching | None = None
    left_out: int
    labels: tuple[str, ...]
    """The labels that it learned from the essays, if any."""
    adapter: bool
    seed: int
    threshold: float
    seconds: float
    comparison: Comparison
    """The comparison on all boundaries."""
    by_level: tuple[Comparison, ...] = ()
    """With levels: the comparison for each level except the finest, from the top."""
    curve: tuple[Point, ...]

    @classmethod
    def from_json(cls, values: Mapping[str, Any]) -> Self:
        return TypeAdapter(cls).validate_python(values)

    def write(self, folder: Path, learned: frozenset[str]) -> None:
        values = {**asdict(self), "learned": sorted(learned)}
        (folder / REPORT).write_text(json.dumps(values, ensure_ascii=False) + "\n", encoding="utf-8")
