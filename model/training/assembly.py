"""Builds a learner from scratch or from a checkpoint, and saves a trained one as a checkpoint."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import torch

from segformer.model.checkpoints.checkpoint import ADAPTER, TRAINED_ENCODER, Checkpoint, write_config
from segformer.model.checkpoints.weights import load_network, save_network, save_weights
from segformer.model.encoding.precision import Precision
from segformer.model.encoding.vectors import SentenceVectors, encoder_class
from segformer.model.network.config import CheckpointError, ModelConfig
from segformer.model.network.segformer import SegFormer
from segformer.model.segmenting.progress import Progress
from segformer.model.training.examples import Example
from segformer.model.training.learner import Learner, VectorTable, windows_in
from segformer.model.training.recipe import Recipe

if TYPE_CHECKING:
    from segformer.model.encoding.encoder import Encoder

STANDARDISING_ESSAYS = 12


def new_learner(
    config: ModelConfig,
    recipe: Recipe,
    examples: Sequence[Example],
    start: Checkpoint | None = None,
    progress: Progress | None = None,
    *,
    held_out: Sequence[Example] = (),
    teacher: Checkpoint | None = None,
    disk_cache: bool = False,
) -> Learner:
    """`examples` and `held_out` must include all that it will see. A teacher sees only `examples`.

    `start` gives the encoder and the initial weights.
    """
    torch.manual_seed(recipe.seed)
    network = SegFormer(config)
    if start:
        _copy_weights(network, load_network(start))

    def table(own: ModelConfig, checkpoint: Checkpoint | None, essays: Sequence[Example]) -> VectorTable:
        precision: Precision | None = "bfloat16" if recipe.precision == "bf16" else None
        vectors = SentenceVectors(own, checkpoint, disk_cache=disk_cache, precision=precision)
        return VectorTable(lambda some: torch.from_numpy(vectors(some, progress)), windows_in(own, essays))

    is_frozen, seen = recipe.encoder_training == "frozen", [*examples, *held_out]
    encoder = table(config, start, seen) if is_frozen else _trainable_encoder(config, recipe, start, progress)
    if network.tagger and not start:
        with torch.no_grad():
            network.tagger.standardise_for(encoder(windows_in(config, examples[:STANDARDISING_ESSAYS])))
    if teacher is None:
        return Learner(encoder, network)
    # If the teacher is the starting checkpoint and the encoder is frozen, both use the same vectors.
    teachers_vectors = encoder if is_frozen and teacher == start else table(teacher.config, teacher, examples)
    return Learner(encoder, network, Learner(teachers_vectors, load_network(teacher).requires_grad_(False)))


def write_checkpoint(learner: Learner, config: ModelConfig, folder: Path, start: Checkpoint | None = None) -> None:
    """`config` includes the thresholds. It is written last, so that an incomplete folder does not load as a model."""
    folder.mkdir(parents=True, exist_ok=True)
    encoder: Any = learner.encoder
    frozen = isinstance(encoder, VectorTable)
    has_adapter = not frozen and hasattr(encoder.transformer, "peft_config")
    inherited = start.encoder_files if start and (frozen or has_adapter) else []
    for file in inherited:
        copy = folder / (TRAINED_ENCODER if file.parent.name == TRAINED_ENCODER else "") / file.name
        copy.parent.mkdir(exist_ok=True)
        shutil.copyfile(file, copy)
    if has_adapter:
        _write_adapter(encoder.transformer, config, folder)
    elif not frozen:
        for part in (encoder.transformer, encoder.tokenizer):
            part.save_pretrained(folder / TRAINED_ENCODER)
    save_network(learner.network, folder)
    write_config(config, folder)


def _copy_weights(network: SegFormer, source: SegFormer) -> None:
    """Copies all matching weights. For the topic classifier, it copies the rows of the topics that both have."""
    own = network.state_dict()
    weights = {name: each for name, each in source.state_dict().items() if name in own and "topic." not in name}
    if any(each.shape != own[name].shape for name, each in weights.items()):
        raise CheckpointError("A model that starts from another must keep that one's sizes.")
    for row, topic in enumerate(network.config.topics):
        if topic in source.config.topics:
            for name in ("topic.weight", "topic.bias"):
                own[name][row] = source.state_dict()[name][source.config.topics.index(topic)]
    network.load_state_dict(own | weights)


def _trainable_encoder(
    config: ModelConfig, recipe: Recipe, start: Checkpoint | None, progress: Progress | None
) -> "Encoder":
    from peft import LoraConfig, get_peft_model

    adapts = recipe.encoder_training == "adapter"
    encoder = encoder_class(config)(config, start.folder if start else None, progress, trainable_adapter=adapts)
    if not adapts:
        encoder.requires_grad_()
    elif not (start and start.has_adapter):
        targets: str | list[str] = "all-linear"
        if config.reader_layers and recipe.adapter_layers:  # Lower layers would only store megabytes of zeros.
            top = set(_layers_of(encoder.transformer)[-recipe.adapter_layers :].modules())
            parts = encoder.transformer.named_modules()
            targets = [name for name, part in parts if part in top and isinstance(part, torch.nn.Linear)]
        lora = LoraConfig(r=recipe.adapter_rank, lora_alpha=recipe.adapter_rank, target_modules=targets)
        encoder.transformer = get_peft_model(encoder.transformer, lora)
    if adapts and recipe.adapter_layers:
        _freeze_below(encoder.transformer, recipe.adapter_layers)
    return encoder


def _layers_of(transformer: torch.nn.Module) -> torch.nn.ModuleList:
    return next(part for part in transformer.modules() if isinstance(part, torch.nn.ModuleList))


def _freeze_below(transformer: torch.nn.Module, top_layers: int) -> None:
    """Freezes the lower layers and merges their adapter for speed. Its weights are kept, and saved with the rest."""
    from peft.tuners.lora import LoraLayer

    for part in _layers_of(transformer)[:-top_layers].requires_grad_(False).modules():
        if isinstance(part, LoraLayer):
            part.merge()


def _write_adapter(transformer: Any, config: ModelConfig, folder: Path) -> None:
    """PEFT's two files, without the model card and the local path that its own saving adds."""
    from peft import get_peft_model_state_dict

    save_weights(get_peft_model_state_dict(transformer, save_embedding_layers=False), folder / ADAPTER[1])
    lora = transformer.peft_config["default"]
    lora.base_model_name_or_path = config.encoder
    lora.save_pretrained(folder)
