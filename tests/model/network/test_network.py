"""What may and may not reach a sentence. A small network with a range of 5 shows it at every edge of a tile."""

import math

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from segformer.model.network.band import Band
from segformer.model.network.segformer import Batch, cohesion
from tests.model.conftest import small_config, small_network

LENGTHS = st.lists(st.integers(1, 13), min_size=1, max_size=4)


def reaches(function, x):
    """[i, j]: whether output i depends on input j."""
    weights = torch.randn(function(x).shape[1])
    return torch.autograd.functional.jacobian(lambda x: function(x) @ weights, x).abs().sum(-1) > 0


@pytest.mark.parametrize("lengths", [[1], [14], [3, 1, 8], [5, 5, 6]])
@pytest.mark.parametrize("direction", ["forward", "backward"])
def test_a_block_sees_one_way_within_its_range_and_never_across_a_barrier(lengths, direction):
    block = getattr(small_network().aggregator, f"{direction}_block")
    segment = torch.repeat_interleave(torch.tensor(lengths))
    places = torch.arange(sum(lengths))
    behind = (places[:, None] - places) * (1 if direction == "forward" else -1)
    allowed = (behind >= 0) & (behind < 5) & (segment[:, None] == segment)
    assert torch.equal(reaches(lambda x: block(x, lengths), torch.randn(sum(lengths), 16)), allowed)


def test_training_attends_as_inference_does():
    block, x = small_network(dropout=0).aggregator.backward_block, torch.randn(12, 16)
    torch.testing.assert_close(block.train()(x, [3, 9]), block.eval()(x, [3, 9]))


def test_the_banded_weights_are_those_of_plain_attention():
    block, x = small_network().aggregator.forward_block, torch.randn(12, 16)
    query, key, _ = (each.view(12, 4, 4).transpose(0, 1) for each in block.qkv(x).chunk(3, dim=-1))
    distance = torch.arange(12)[:, None] - torch.arange(12)
    scores = query @ key.mT / 2 - 2 ** (-8 * torch.arange(1, 5) / 4)[:, None, None] * distance
    plain = scores.masked_fill((distance < 0) | (distance >= 5), -math.inf).softmax(-1)
    torch.testing.assert_close(block.weights(x, [12])[9], plain[:, 9, 5:10].flip(-1))


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"learns_scales": True, "inner_layer": 1},
        {"context_encoder": "lstm"},
        {"context_encoder": "transformer"},
        {"context_layers": 0, "aggregator": False},
        {"input_features": False, "attention_range": None, "distance_bias": False, "boundary_classifier": "linear"},
    ],
    ids=str,
)
@torch.no_grad()
def test_padding_and_the_other_essays_of_a_batch_change_nothing(changes):
    network, lengths = small_network(**changes), [7, 1, 13, 2]
    for parameter in network.parameters():
        parameter += 0.1 * torch.randn_like(parameter)
    vectors, paragraphs = torch.randn(sum(lengths), network.config.vector_width), torch.randint(3, (sum(lengths),))

    def run(rows, lengths):
        scales = ["fine" if length < 5 else "coarse" for length in lengths]
        return network(network.contextualize(Batch(vectors[rows], paragraphs[rows], lengths, scales)), lengths)

    boundaries, topics = run(slice(None), lengths)
    for start, length in zip([0, 7, 8, 21], lengths, strict=True):
        alone = run(slice(start, start + length), [length])
        torch.testing.assert_close(alone[0], boundaries[start : start + length - 1])
        torch.testing.assert_close(alone[1], topics[start : start + length])


@given(LENGTHS)
def test_cohesion_is_the_cosine_of_the_two_sides_within_the_essay(lengths):
    vectors = torch.randn(sum(lengths), 16)
    found = cohesion(vectors, lengths, (1, 4)).split(lengths)
    for essay, features in zip(vectors.split(lengths), found, strict=True):
        for sentence in range(len(essay)):
            expected = [
                torch.cosine_similarity(essay[max(0, gap - window) : gap].sum(0), essay[gap : gap + window].sum(0), 0)
                for gap in (sentence, sentence + 1)
                for window in (1, 4)
            ]
            torch.testing.assert_close(features[sentence], torch.stack(expected))


def test_the_mask_grows_linearly():
    short, long = (Band([count], small_config(), torch.device("cpu")).bias.numel() for count in (100, 1000))
    assert long == 10 * short


def test_an_empty_run_is_refused():
    with pytest.raises(ValueError, match="at least one sentence"):
        Band([3, 0], small_config(), torch.device("cpu"))
