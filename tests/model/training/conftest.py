"""A task that a tiny model learns in seconds: each topic has words of its own."""

import json
from random import Random

import pytest
import torch

from segformer.model.training.examples import Example, Section

WORDS = {
    "bees": ["hive", "queen", "honey", "wax"],
    "rivers": ["water", "bank", "flood", "delta"],
    "chess": ["pawn", "rook", "check", "clock"],
}
SMALL = {"width": 24, "feed_forward_width": 48, "heads": 4, "batch_size": 4, "validations": 2}
SMALL |= {"dropout": 0, "vector_dropout": 0}


def toy_examples(count, seed=0):
    random = Random(seed)

    def section(label, chapter):
        sentences = tuple(" ".join(random.choices(WORDS[label], k=4)) for _ in range(random.randint(3, 8)))
        return Section(sentences=sentences, breaks=(0, 2), label=label, path=(chapter, label))

    return [Example(tuple(map(section, random.sample(sorted(WORDS), 3), "aab"))) for _ in range(count)]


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


@pytest.fixture
def toy_file(tmp_path):
    file = tmp_path / "toy.jsonl"
    records = (
        {
            "id": str(number),
            "language": "en",
            "sentences": example.sentences,
            "segments": [{"start": each.start, "label": each.label} for each in example.segmentation.segments],
        }
        for number, example in enumerate(toy_examples(12))
    )
    file.write_text("\n".join(map(json.dumps, records)))
    return file
