import json

import pytest
import torch

from segformer.corpus.values.essay import Essay
from segformer.model.checkpoints.checkpoint import SHIPPED
from segformer.model.methods.registry import segformer_for
from segformer.model.network.config import ModelConfig
from segformer.model.network.segformer import SegFormer

WORDS = {
    "bees": ["hive", "queen", "honey", "wax"],
    "rivers": ["water", "bank", "flood", "delta"],
    "chess": ["pawn", "rook", "check", "clock"],
}
"""All that the tiny encoders know: each topic has words of its own."""


def expected_of(name):
    return json.loads((SHIPPED / name / "expected.json").read_text(encoding="utf-8"))


def small_config(**changes):
    sizes = {"encoder_width": 16, "width": 16, "feed_forward_width": 32, "heads": 4, "attention_range": 5}
    return ModelConfig(**{"encoder": "none", "topics": ("a", "b"), **sizes, **changes})


def small_network(**changes):
    torch.manual_seed(0)
    return SegFormer(small_config(**changes)).eval()


@pytest.fixture(scope="session")
def english():
    return segformer_for("en")


@pytest.fixture(scope="session")
def bees():
    """17 model-written sentences in five paragraphs."""
    expected = expected_of("english-fast")
    return Essay.from_sentences(
        expected["sentences"], id="bees", language="en", paragraph_starts=expected["paragraph_starts"]
    )


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    from transformers import BertConfig, BertModel, BertTokenizer

    folder = tmp_path_factory.mktemp("tiny-bert")
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *(word for some in WORDS.values() for word in some)]
    BertTokenizer(vocab={word: number for number, word in enumerate(words)}).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 24, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 24}
    bert = BertModel(BertConfig(vocab_size=len(words), **sizes))
    with torch.no_grad():  # As if pretrained: the words of a topic lie close together.
        bert.embeddings.word_embeddings.weight[5:] += torch.randn(len(WORDS), 24).repeat_interleave(4, dim=0)
    bert.save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session")
def tiny_reader(tmp_path_factory):
    from tokenizers import Regex, Tokenizer, models, pre_tokenizers
    from transformers import ModernBertConfig, ModernBertModel, PreTrainedTokenizerFast

    folder = tmp_path_factory.mktemp("tiny-modernbert")
    special = {f"{name}_token": f"[{name.upper()}]" for name in ("pad", "unk", "cls", "sep", "mask")}
    words = [*special.values(), "\n", *(word for some in WORDS.values() for word in some)]
    tokenizer = Tokenizer(models.WordLevel({word: number for number, word in enumerate(words)}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex(r"[ \[\]]"), "removed")
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, **special).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 24, "num_hidden_layers": 4, "num_attention_heads": 2, "intermediate_size": 24}
    ids = {f"{name}_token_id": 0 for name in ("pad", "bos", "eos", "cls", "sep")}
    config = ModernBertConfig(vocab_size=len(words), local_attention=16, initializer_range=0.2, **sizes, **ids)
    model = ModernBertModel(config)
    with torch.no_grad():
        model.embeddings.tok_embeddings.weight[6:] += torch.randn(len(WORDS), 24).repeat_interleave(4, dim=0)
    model.save_pretrained(folder)
    return str(folder)
