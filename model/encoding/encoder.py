"""The base class of both encoders: loads and checks a pretrained Transformer, and applies a model's adapter."""

import threading
import warnings
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any

import torch
import transformers
from peft import PeftModel, get_peft_model_state_dict
from safetensors import SafetensorError, safe_open
from torch import Tensor, nn

from segformer.model.checkpoints.base_encoder import VOCABULARIES, WEIGHTS, file_problems
from segformer.model.checkpoints.checkpoint import ADAPTER, TRAINED_ENCODER
from segformer.model.encoding.download import encoder_folder
from segformer.model.encoding.windows import Window
from segformer.model.network.config import REMEDY, CheckpointError, ModelConfig
from segformer.model.segmenting.progress import Progress

CHARACTERS_PER_TOKEN = 50
"""An upper bound on a token's length. Sentences are truncated with it, so that huge ones are not fully tokenised."""
SPARE_TOKENS = 256
"""Some encoders have a few more embeddings than their vocabulary has tokens."""

_building = threading.Lock()
"""While transformers builds a model, it changes torch's defaults for all threads."""


class Encoder(nn.Module, ABC):
    """The base encoder of `config`, with what a checkpoint's `folder` adds: an adapter, or weights of its own."""

    def __init__(
        self,
        config: ModelConfig,
        folder: Path | None = None,
        progress: Progress | None = None,
        *,
        trainable_adapter: bool = False,
    ) -> None:
        super().__init__()
        self.config = config
        if folder and (folder / TRAINED_ENCODER).is_dir():
            source = folder / TRAINED_ENCODER
            for file, fault in file_problems(source, {}).items():
                raise CheckpointError(f"{source / file} {fault}: {REMEDY}.")
        else:
            source = encoder_folder(config, progress)
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            with _building:
                self.tokenizer = transformers.AutoTokenizer.from_pretrained(source)
                self.transformer, loading = transformers.AutoModel.from_pretrained(
                    source,
                    use_safetensors=True,
                    dtype=torch.float32,
                    output_loading_info=True,
                    **self.loading_options(source),
                )
                self._check_base(source, loading["missing_keys"])
                if folder and (folder / ADAPTER[0]).exists():
                    adapted = _adapted(self.transformer, folder, trainable_adapter)
                    self.transformer = adapted if trainable_adapter else adapted.merge_and_unload()
        except (OSError, ValueError, TypeError, KeyError, RuntimeError, SafetensorError) as error:
            cause = str(error).partition("\n")[0].rstrip(".")
            message = f"The encoder of {folder or source} cannot be loaded ({cause}): {REMEDY}."
            raise CheckpointError(message) from error
        self.eval()

    def _check_base(self, source: Path, missing: Collection[str]) -> None:
        """Checks what transformers does not: it initialises missing weights at random, and accepts any vocabulary."""
        if missing:
            raise CheckpointError(f"{source / WEIGHTS} lacks {min(missing)}: {REMEDY}.")
        sizes = self.transformer.config
        if sizes.hidden_size != self.config.encoder_width:
            raise CheckpointError(
                f"The encoder in {source} is {sizes.hidden_size} wide, but the model needs {self.config.encoder_width}."
            )
        if not sizes.vocab_size - SPARE_TOKENS < len(self.tokenizer) <= sizes.vocab_size:
            file = next(source / name for name in VOCABULARIES if (source / name).exists())
            raise CheckpointError(
                f"{file} has {len(self.tokenizer):,} tokens, but the encoder has {sizes.vocab_size:,}: {REMEDY}."
            )

    @abstractmethod
    def loading_options(self, source: Path) -> dict[str, Any]:
        """Further arguments for transformers' `from_pretrained`."""

    @abstractmethod
    def batches(self, windows: Sequence[Window]) -> Iterator[dict[Window, Tensor]]:
        """Yields batches that map each window to its vectors: (its own sentences, vector width)"""

    def forward(self, windows: Sequence[Window]) -> Tensor:
        """(sentences, vector width), in the order given. A window that recurs is encoded once."""
        batches = self.batches(list(dict.fromkeys(windows)))
        found = {window: vectors for batch in batches for window, vectors in batch.items()}
        return torch.cat([found[window] for window in windows])

    def tokens(self, sentences: Sequence[str], **options: bool) -> list[list[int]]:
        """The first `max_tokens` token ids of each sentence."""
        limit = self.config.max_tokens
        texts = [sentence[: limit * CHARACTERS_PER_TOKEN] for sentence in sentences]
        return self.tokenizer(texts, truncation=True, max_length=limit, **options)["input_ids"]


def _adapted(transformer: nn.Module, folder: Path, trainable: bool) -> PeftModel:
    """Loads the adapter, and raises for missing or unexpected weights, of which PEFT only warns."""
    with warnings.catch_warnings(action="ignore"):
        adapted = PeftModel.from_pretrained(transformer, folder, is_trainable=trainable, torch_device="cpu")
    needed = get_peft_model_state_dict(adapted, save_embedding_layers=False).keys()
    if odd := needed ^ set(safe_open(folder / ADAPTER[1], "numpy").keys()):
        state = "lacks" if min(odd) in needed else "has no place in the encoder for"
        raise CheckpointError(f"{folder / ADAPTER[1]} {state} {min(odd)}: {REMEDY}.")
    return adapted
