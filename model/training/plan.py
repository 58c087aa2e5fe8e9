"""The plan of a training run: a preset, adapted to the essays and to the user's changes."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, fields, replace
from typing import Any, Self, TypeVar

from pydantic import TypeAdapter, ValidationError

from segformer.corpus.errors import UserError
from segformer.corpus.invalid import describe_validation_error
from segformer.model.checkpoints import base_encoder
from segformer.model.checkpoints.checkpoint import TRAINED_ENCODER, Checkpoint, pinned
from segformer.model.encoding.download import encoder_folder
from segformer.model.network.config import ModelConfig
from segformer.model.segmenting.progress import Progress
from segformer.model.training.examples import Example
from segformer.model.training.recipe import FOR_CLASSES, READER, READER_HEAD, Preset, Recipe, preset, with_scales

Settings = TypeVar("Settings", ModelConfig, Recipe)


@dataclass(frozen=True)
class Plan:
    preset: Preset
    config: ModelConfig
    recipe: Recipe
    start: Checkpoint | None = None
    teacher: Checkpoint | None = None
    """A better model, whose probabilities are mixed into the labels."""

    @classmethod
    def of(
        cls,
        name: Preset,
        training: Sequence[Example],
        changes: Mapping[str, Any],
        start: Checkpoint | None = None,
        progress: Progress | None = None,
    ) -> Self:
        """A preset fitted to the essays' languages and labels, with `changes` to fields of its config or recipe."""
        if unknown := changes.keys() - {each.name for kind in (ModelConfig, Recipe) for each in fields(kind)}:
            raise UserError(f"There is no setting {min(unknown)!r}: see Settings in docs/training.md.")
        languages = sorted({example.language for example in training})
        config, recipe = preset(name, languages)
        if name == "granularity" and not (start and start.config.input_features):
            raise UserError(
                "The granularity preset adds to a model of the default or the reader preset: name one with --model."
            )
        if start:
            if "encoder" in changes:
                raise UserError("A model that starts from another must keep that one's encoder.")
            config = replace(start.config, granularity_thresholds={})
            if config.reader_layers and name != "paper":
                recipe = READER_HEAD if name == "granularity" else READER
        if name != "granularity":
            labels = sorted({section.label for example in training for section in example.sections if section.label})
            config = replace(config, languages_trained=(), topics=tuple(labels))
        config = replace(config, languages_trained=tuple(sorted({*config.languages_trained, *languages})))
        config, layers = _with_encoder(config, str(changes.get("encoder", config.encoder)), start, progress)
        if changes.get("input_features", config.input_features) and name != "paper" and config.task == "topics":
            config = with_scales(config, layers)
        if changes.get("task") == "classes":
            changes = {**FOR_CLASSES, **changes}
        # `--set thresholds` means the recipe's candidates. The config's thresholds are a result of training.
        config, recipe = _changed(config, {**changes, "thresholds": config.thresholds}), _changed(recipe, changes)
        if config.task == "classes" and len(config.topics) < 2:
            raise UserError("To learn classes, the essays need segments with at least two different labels.")
        return cls(name, config, recipe, start)


def _changed(settings: Settings, changes: Mapping[str, Any]) -> Settings:
    values = {name: changes.get(name, value) for name, value in asdict(settings).items()}
    try:
        return TypeAdapter(type(settings)).validate_python(values)
    except ValidationError as error:
        raise UserError(describe_validation_error(error.errors(), "setting")) from error


def _with_encoder(
    config: ModelConfig, name: str, start: Checkpoint | None, progress: Progress | None
) -> tuple[ModelConfig, int]:
    """Returns the config with the base encoder's width, revision and hashes, and the encoder's number of layers."""
    config = pinned(replace(config, encoder=name))
    if start and (start.folder / TRAINED_ENCODER).is_dir():
        folder = start.folder / TRAINED_ENCODER
    else:
        folder = encoder_folder(config, progress)
        revision = folder.name if folder.parent.name == "snapshots" else config.encoder_revision
        hashes = config.encoder_hashes or base_encoder.file_hashes(folder)
        config = replace(config, encoder_revision=revision, encoder_hashes=hashes)
    sizes = json.loads((folder / base_encoder.CONFIG).read_bytes())
    if not isinstance(width := sizes.get("hidden_size"), int):
        raise UserError(f"{name} is not an encoder of the BERT family: its config.json has no hidden_size.")
    config = replace(config, encoder_width=width, width=config.width if config.input_features else width)
    return config, sizes.get("num_hidden_layers", 1)
