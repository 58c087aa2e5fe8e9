import pytest
import torch

from segformer.model.network.prior import OUTPUTS, RANGES, Blend, Priors
from tests.model.conftest import small_config

LENGTHS, SCALES = [5, 17, 30], ["fine", "auto", "coarse"]
LOGITS = torch.randn(sum(LENGTHS), 3, generator=torch.Generator().manual_seed(0))
PARAGRAPHS = torch.tensor([0] * 22 + [2, 1, 1] * 10)


def trained_blend():
    blend = Blend(small_config(blends_outputs=True))
    torch.nn.init.normal_(blend.weight, std=3, generator=torch.Generator().manual_seed(0))
    return blend.requires_grad_(False)


def in_segments(priors, lengths, reach=64):
    return priors.between_barriers(torch.arange(sum(lengths)), torch.tensor([0, *lengths]).cumsum(0), reach)


@pytest.mark.parametrize("blends", [False, True])
def test_before_training_each_granularity_starts_from_its_own_output(blends):
    priors = Blend(small_config(blends_outputs=blends))(LOGITS, PARAGRAPHS, SCALES, LENGTHS)
    own = [logits[:, OUTPUTS[scale]] for logits, scale in zip(LOGITS.split(LENGTHS), SCALES, strict=True)]
    torch.testing.assert_close(priors.logits, torch.cat(own))


def test_the_other_essays_of_a_batch_change_nothing():
    together = in_segments(trained_blend()(LOGITS, PARAGRAPHS, SCALES, LENGTHS), LENGTHS)
    alone = in_segments(trained_blend()(LOGITS[5:22], PARAGRAPHS[5:22], ["auto"], [17]), [17])
    torch.testing.assert_close(together[5:22], alone)


def test_a_barrier_never_raises_a_gap():
    priors = trained_blend()(LOGITS, PARAGRAPHS, SCALES, LENGTHS)
    change = in_segments(priors, [5, 8, 9, 30]) - in_segments(priors, LENGTHS)
    assert change.max() == 0 and change.min() < 0


def test_a_barrier_acts_alike_on_both_sides_and_fades_within_the_attention_range():
    lowered = in_segments(Priors(torch.zeros(40), -torch.ones(40, len(RANGES))), [20, 20], reach=4)
    torch.testing.assert_close(lowered[21:27], lowered[14:20].flip(0))
    assert lowered[21] == -len(RANGES) and (lowered[21:26].diff() > 0).all() and not lowered[25:30].any()
