"""The sentence encoder: a pretrained Transformer that reads each sentence alone."""

import warnings
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

import torch
import transformers
from peft import PeftModel, get_peft_model_state_dict
from safetensors import SafetensorError, safe_open
from torch import Tensor, nn
from torch.nn import functional as F

from segformer.model.checkpoints.base_encoder import VOCABULARIES, WEIGHTS, faults_of
from segformer.model.checkpoints.checkpoint import ADAPTER, TRAINED_ENCODER
from segformer.model.encoding.download import encoder_folder
from segformer.model.network.config import REMEDY, CheckpointError, ModelConfig
from segformer.model.segmenting.progress import Progress

CHARACTERS_PER_TOKEN = 50
"""More than any token has. Cutting there first spares the tokenizer the rest of a sentence of a megabyte."""
OPENING = 3
"""How many of a sentence's first tokens make a vector of their own."""
SPARE_TOKENS = 256
"""Some encoders have a few more embeddings than their vocabulary has tokens."""


class SentenceEncoder(nn.Module):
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
            for file, fault in faults_of(source, {}).items():
                raise CheckpointError(f"{source / file} {fault}: {REMEDY}.")
        else:
            source = encoder_folder(config, progress)
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(source)
            self.transformer, loading = transformers.AutoModel.from_pretrained(
                source, add_pooling_layer=False, use_safetensors=True, dtype=torch.float32, output_loading_info=True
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
        """transformers fills in missing weights at random, and takes any vocabulary."""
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

    def forward(self, sentences: Sequence[str]) -> Tensor:
        """(sentences, vector width), in the order given. A sentence that recurs is encoded once."""
        distinct = list(dict.fromkeys(sentences))
        batches = list(self.batches(distinct))
        order = (distinct[index] for indices, _ in batches for index in indices)
        rows = {sentence: row for row, sentence in enumerate(order)}
        return torch.cat([vectors for _, vectors in batches])[[rows[sentence] for sentence in sentences]]

    def batches(self, sentences: Sequence[str]) -> Iterator[tuple[list[int], Tensor]]:
        """Which sentences, and their vectors. Sentences of like length go together, so little of a batch is padding."""
        limit = self.config.max_tokens
        # A GPU is fastest with few calls. On a CPU, small batches fit the cache and leave a short essay less padding.
        tokens_a_batch = 512 if self.transformer.device.type == "cpu" else 49152
        texts = [sentence[: limit * CHARACTERS_PER_TOKEN] for sentence in sentences]
        tokens = self.tokenizer(texts, truncation=True, max_length=limit, return_attention_mask=False)["input_ids"]
        waiting = sorted(range(len(tokens)), key=lambda index: -len(tokens[index]))
        while waiting:
            size = max(1, tokens_a_batch // len(tokens[waiting[0]]))
            indices, waiting = waiting[:size], waiting[size:]
            yield indices, self._pooled([tokens[index] for index in indices])

    def _pooled(self, tokens: list[list[int]]) -> Tensor:
        device, longest = self.transformer.device, len(tokens[0])
        padding = [self.tokenizer.pad_token_id]
        ids = torch.tensor([row + padding * (longest - len(row)) for row in tokens]).to(device)
        mask = (torch.arange(longest) < torch.tensor([len(row) for row in tokens])[:, None]).to(device)
        layer = self.config.inner_layer
        output = self.transformer(input_ids=ids, attention_mask=mask, output_hidden_states=layer > 0)
        states = output.last_hidden_state.float()
        meaning = states[:, 0] if self.config.pooling == "cls" else F.normalize((states * mask[..., None]).sum(1))
        if not layer:
            return meaning
        inner = output.hidden_states[: layer + 1][-1].float() * mask[..., None]
        # The first and the last place hold [CLS] and [SEP].
        wording = (inner[:, 1 : 1 + OPENING].sum(1), inner.sum(1), inner[range(len(tokens)), mask.sum(1) - 2])
        return torch.cat([meaning, *map(F.normalize, wording)], dim=-1)


def _adapted(transformer: nn.Module, folder: Path, trainable: bool) -> PeftModel:
    """PEFT only warns of weights that it has no place for, or does not find."""
    with warnings.catch_warnings(action="ignore"):
        adapted = PeftModel.from_pretrained(transformer, folder, is_trainable=trainable, torch_device="cpu")
    needed = get_peft_model_state_dict(adapted, save_embedding_layers=False).keys()
    if odd := needed ^ set(safe_open(folder / ADAPTER[1], "numpy").keys()):
        state = "lacks" if min(odd) in needed else "has no place in the encoder for"
        raise CheckpointError(f"{folder / ADAPTER[1]} {state} {min(odd)}: {REMEDY}.")
    return adapted
