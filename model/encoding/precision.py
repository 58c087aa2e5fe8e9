"""Where an encoder runs, and in which number format."""

import os
from typing import Literal, cast, get_args

import torch
from torch import Tensor, nn

from segformer.corpus.errors import UserError
from segformer.model.network.config import ModelConfig

Precision = Literal["float32", "bfloat16", "int8"]


def best_device() -> torch.device:
    """The device in SEGFORMER_DEVICE, else CUDA if available, else the CPU. Others are never chosen automatically."""
    name = os.environ.get("SEGFORMER_DEVICE") or ("cuda" if torch.cuda.is_available() else "cpu")
    try:
        return torch.zeros(1, device=name.lower()).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise UserError(f"SEGFORMER_DEVICE is {name!r}, which PyTorch cannot use here: try cpu.") from error


def precision_for(config: ModelConfig) -> Precision:
    """The precision in SEGFORMER_PRECISION, else the fastest available. float32 unless the model allows less."""
    asked = os.environ.get("SEGFORMER_PRECISION", "").strip().lower() or "auto"
    if asked not in ("auto", *get_args(Precision)):
        raise UserError(f"SEGFORMER_PRECISION is {asked!r}, but must be auto, float32, bfloat16 or int8.")
    if not config.low_precision:
        return "float32"
    device, processor = best_device().type, torch.cpu.get_capabilities()
    if asked == "int8" and not (device == "cpu" and processor.get("avx2")):
        raise UserError("SEGFORMER_PRECISION is int8, which needs an x86 processor with AVX2 and no GPU: try auto.")
    if asked != "auto":
        return cast(Precision, asked)
    # Where the hardware lacks bfloat16, PyTorch emulates it, which is slower than float32.
    if device == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False):
        return "bfloat16"
    if device == "cpu" and processor.get("avx512_bf16"):
        return "bfloat16"
    # Without VNNI, int8 is no faster than float32, and on short inputs it often uses only one core.
    return "int8" if device == "cpu" and _has_vnni() else "float32"


def _has_vnni() -> bool:
    """Whether the processor has instructions for dot products in int8."""
    processor = torch.cpu.get_capabilities()
    return bool(processor.get("avx512_vnni") or processor.get("avx_vnni"))


def convert(transformer: nn.Module, precision: Precision) -> None:
    """Converts the linear layers, in place. The sums between them stay in float32, so errors do not pile up."""
    for name, layer in list(transformer.named_modules()):
        if isinstance(layer, nn.Linear) and precision != "float32":
            transformer.set_submodule(name, _Int8Linear(layer) if precision == "int8" else _BFloat16Linear(layer))


class _BFloat16Linear(nn.Module):
    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self.layer = layer.bfloat16()

    def forward(self, x: Tensor) -> Tensor:
        return self.layer(x.bfloat16())


class _Int8Linear(nn.Module):
    """Quantises each token with its own scale.

    A few tokens have huge values, and a shared scale would zero the rest.
    """

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        # Without VNNI, the processor adds pairs of products in 16 bits, which 8-bit weights would overflow.
        largest = 127 if _has_vnni() else 63
        weight = layer.weight.detach()
        self.scales = weight.abs().amax(1).clamp(min=1e-8) / largest
        self.zeros = torch.zeros(len(weight), dtype=torch.long)
        self.packed = torch.ops.onednn.qlinear_prepack((weight / self.scales[:, None]).round().to(torch.int8), None)
        self.bias = layer.bias

    def forward(self, x: Tensor) -> Tensor:
        scales = x.abs().amax(-1, keepdim=True).clamp(min=1e-8) / 127
        # Adding 128 makes the values unsigned, and adding a half makes the conversion round them.
        whole = torch.addcdiv(x.new_tensor(128.5), x, scales).to(torch.uint8)
        y = torch.ops.onednn.qlinear_pointwise(
            whole, 1.0, 128, self.packed, self.scales, self.zeros, None, 1.0, 0, torch.float32, "none", [], ""
        ).mul_(scales)
        return y if self.bias is None else y.add_(self.bias)
