"""A checkpoint's folder: which files it holds and what they say. Imports no torch."""

import hashlib
import json
from dataclasses import asdict, dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Self

from pydantic import TypeAdapter, ValidationError

from segformer.corpus.invalid import describe_validation_error
from segformer.corpus.values.topics import ENCYCLOPEDIA_TOPICS
from segformer.model.checkpoints.base_encoder import file_hash
from segformer.model.network.config import REMEDY, CheckpointError, ModelConfig

SHIPPED = Path(__file__).parent
SHIPPED_NAMES = ("english", "english-fast", "multilingual")

CONFIG = "config.json"
HEAD = "head.safetensors"
GRANULARITY_HEAD = "granularity.safetensors"
LABELS = "labels.safetensors"
"""The classifier of a model that was fine-tuned on labelled essays."""
ADAPTER = ("adapter_config.json", "adapter_model.safetensors")
TRAINED_ENCODER = "encoder"
"""The folder that holds the whole encoder, when all of it was trained and not an adapter."""


@dataclass(frozen=True)
class Checkpoint:
    folder: Path
    config: ModelConfig

    @classmethod
    def open(cls, model: str | Path) -> Self:
        """A shipped checkpoint by its name, or any other by its folder."""
        folder = SHIPPED / model if model in SHIPPED_NAMES else Path(model).expanduser().resolve()
        if not folder.is_dir():
            raise CheckpointError(f"{model} is neither a shipped model ({', '.join(SHIPPED_NAMES)}) nor a folder.")
        has_adapter = any((folder / name).exists() for name in ADAPTER)
        for name in (CONFIG, HEAD, *(ADAPTER if has_adapter else ())):
            if not (folder / name).is_file():
                raise CheckpointError(f"{model} is not a model: it has no {name}.")
        try:
            config = _config_format().validate_json((folder / CONFIG).read_bytes())
        except ValidationError as error:
            cause = describe_validation_error(error.errors()).rstrip(".")
            raise CheckpointError(f"{folder / CONFIG} does not describe a model. {cause}: {REMEDY}.") from error
        if config.learns_scales and not config.scale_thresholds:
            raise CheckpointError(f"{folder / CONFIG} has no scale_thresholds: {REMEDY}.")
        return cls(folder, config)

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def has_adapter(self) -> bool:
        return (self.folder / ADAPTER[0]).exists()

    @property
    def has_own_labels(self) -> bool:
        """Whether it learned somebody's labels, as opposed to the encyclopedia's topics or none."""
        return (self.folder / LABELS).exists() or set(self.config.topics) not in (set(), ENCYCLOPEDIA_TOPICS)

    @property
    def encoder_files(self) -> list[Path]:
        """The files by which this checkpoint's encoder differs from its base."""
        files = [*(self.folder / name for name in ADAPTER), *sorted((self.folder / TRAINED_ENCODER).glob("*"))]
        return [file for file in files if file.is_file()]

    @property
    def stamp(self) -> str:
        """A version string from the files' modification times. It is much cheaper than the hash."""
        return " ".join(str((self.folder / name).stat().st_mtime_ns) for name in (CONFIG, HEAD))

    @cached_property
    def adapter_hash(self) -> str:
        return _hash_of(self.encoder_files)

    @property
    def encoder_key(self) -> str:
        """Equal for checkpoints that give equal sentence vectors, so that they share the cached ones."""
        return encoder_key(self.config, self.adapter_hash)

    @cached_property
    def hash(self) -> str:
        """The SHA-256 of all the files that affect the model's output."""
        files = [self.folder / name for name in (CONFIG, HEAD, GRANULARITY_HEAD, LABELS)]
        return _hash_of([file for file in files if file.exists()] + self.encoder_files)


@cache
def _config_format() -> TypeAdapter[ModelConfig]:
    """Built once: every request to the model opens its checkpoint."""
    return TypeAdapter(ModelConfig)


def encoder_key(config: ModelConfig, adapter_hash: str = "") -> str:
    config = pinned(config)
    reading = (config.pooling, config.max_tokens, config.inner_layer, config.low_precision)
    reader = (config.reader_layers, config.middle_tokens, config.window_tokens, config.window_context)
    return json.dumps([config.encoder, config.encoder_hashes, *reading, *reader, adapter_hash], sort_keys=True)


def pinned(config: ModelConfig) -> ModelConfig:
    """Fills in the encoder's revision and hashes from a shipped model that uses it, if the config has neither."""
    if not config.encoder_revision and not config.encoder_hashes:
        for shipped in _shipped_configs():
            if shipped.encoder == config.encoder:
                return replace(config, encoder_revision=shipped.encoder_revision, encoder_hashes=shipped.encoder_hashes)
    return config


@cache
def _shipped_configs() -> list[ModelConfig]:
    return [Checkpoint.open(name).config for name in SHIPPED_NAMES]


def write_config(config: ModelConfig, folder: Path) -> None:
    (folder / CONFIG).write_text(json.dumps(asdict(config), indent=1, ensure_ascii=False) + "\n", encoding="utf-8")


def _hash_of(files: list[Path]) -> str:
    digest = hashlib.sha256()
    for file in files:
        digest.update(file_hash(file))
    return digest.hexdigest() if files else ""
