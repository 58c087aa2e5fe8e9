import json

import pytest
import torch

from segformer.corpus.values.essay import Essay
from segformer.model.checkpoints.checkpoint import SHIPPED
from segformer.model.methods.registry import segformer_for
from segformer.model.network.config import ModelConfig
from segformer.model.network.segformer import SegFormer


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
    expected = expected_of("english")
    return Essay.from_sentences(
        expected["sentences"], id="bees", language="en", paragraph_starts=expected["paragraph_starts"]
    )
