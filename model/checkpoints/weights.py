"""Reads and writes a network's weights. They are stored as float16 safetensors and computed with in float32."""

from collections.abc import Mapping
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save

from segformer.model.checkpoints.checkpoint import HEAD, Checkpoint
from segformer.model.network.config import REMEDY, CheckpointError
from segformer.model.network.segformer import SegFormer


def load_network(checkpoint: Checkpoint, kind: type[SegFormer] = SegFormer, name: str = HEAD) -> SegFormer:
    """A new network on the CPU, ready for inference."""
    file = checkpoint.folder / name
    try:
        weights = {name: tensor.to(torch.float32) for name, tensor in load_file(file).items()}
    except (OSError, SafetensorError) as error:
        raise CheckpointError(f"{file} is missing or damaged ({error}): {REMEDY}.") from error
    try:
        network = kind(checkpoint.config)
        network.load_state_dict(weights)
    except RuntimeError as error:
        raise CheckpointError(f"{file} does not hold the network that its config.json describes: {REMEDY}.") from error
    return network.eval()


def save_network(network: SegFormer, folder: Path) -> None:
    save_weights(network.state_dict(), folder / HEAD)


def save_weights(weights: Mapping[str, torch.Tensor], file: Path) -> None:
    # safetensors' own `save_file` would let nobody but the owner read the file.
    file.write_bytes(save({name: tensor.to("cpu", torch.float16).contiguous() for name, tensor in weights.items()}))
