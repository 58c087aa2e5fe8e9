"""A classifier for each level of an outline, and the file in which a fine-tuned model keeps them."""

import json
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from pydantic import TypeAdapter
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from segformer.corpus.values.segmentation import Guess, Guesses
from segformer.model.labelling.classifier import Classifier
from segformer.model.labelling.features import Outline
from segformer.model.network.config import REMEDY, CheckpointError, ModelConfig

FEWEST_ESSAYS = 3
"""A level is learned once so many essays have a label there."""
USES_OF_A_LABEL = 3
MOST_LABELS = 100
_ARRAYS = ("mean", "spread", "weights", "follows")
_LABELS = TypeAdapter(dict[int, tuple[str | None, ...]])


def common_labels(labels: Iterable[str | None]) -> tuple[str, ...]:
    """The labels that occur often enough to learn. Used when there is no list of labels."""
    uses = Counter(filter(None, labels))
    return tuple(sorted(label for label, count in uses.most_common(MOST_LABELS) if count >= USES_OF_A_LABEL))


@dataclass(frozen=True)
class Labeller:
    by_level: Mapping[int, Classifier]

    @classmethod
    def fit(cls, outlines: Sequence[Outline], scheme: Collection[str], *, may_abstain: bool = False) -> Self:
        """Learns the labels in `scheme`. With `may_abstain`, it also learns which units people leave without one."""
        by_level = {}
        for level in sorted({each.level for each in outlines}):
            own = [each for each in outlines if each.level == level and any(label in scheme for label in each.labels)]
            used = {label if label in scheme else None for each in own for label in each.labels}
            labels = [*sorted(filter(None, used)), *[None] * (may_abstain and None in used)]
            if len(own) >= FEWEST_ESSAYS and len(labels) > 1:
                by_level[level] = Classifier.fit(own, labels)
        return cls(by_level)

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(sorted({label for each in self.by_level.values() for label in each.labels if label}))

    def guesses(self, outlines: Iterable[Outline]) -> Guesses:
        """The most probable label of each unit, at the levels that were learned."""
        found = {}
        for outline in outlines:
            if classifier := self.by_level.get(outline.level):
                for unit, chances in zip(outline.units, classifier.probabilities(outline), strict=True):
                    if label := classifier.labels[chances.argmax()]:
                        found[unit.sentences.start, unit.level] = Guess(label, round(float(chances.max()), 4))
        return found

    def write(self, file: Path) -> None:
        """The file holds the labels and numbers, and no text of an essay."""
        arrays = {f"{level}.{name}": getattr(each, name) for level, each in self.by_level.items() for name in _ARRAYS}
        labels = json.dumps({level: each.labels for level, each in self.by_level.items()})
        file.write_bytes(save(arrays, {"labels": labels}))

    @classmethod
    def read(cls, file: Path, config: ModelConfig) -> Self:
        try:
            with safe_open(file, "numpy") as stored:
                by_level = {
                    level: Classifier(labels, *(stored.get_tensor(f"{level}.{name}") for name in _ARRAYS))
                    for level, labels in _LABELS.validate_json(stored.metadata()["labels"]).items()
                }
        except (OSError, SafetensorError, ValueError, TypeError, KeyError) as error:
            raise CheckpointError(f"{file} is damaged: {REMEDY}.") from error
        if not all(each.fits(config.vector_width, config.encoder_width) for each in by_level.values()):
            raise CheckpointError(f"{file} does not fit the model that its config.json describes: {REMEDY}.")
        return cls(by_level)
