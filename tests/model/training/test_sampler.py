import math
from collections import Counter
from dataclasses import replace
from random import Random

import pytest
import torch

from segformer.corpus.errors import UserError
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.segmentation import Segment, Segmentation
from segformer.model.encoding.sentence_encoder import SentenceEncoder
from segformer.model.encoding.windows import windows_of
from segformer.model.training import shapes
from segformer.model.training.corpora import Corpus, draw_essays
from segformer.model.training.examples import Example, Section
from segformer.model.training.learner import Learner
from segformer.model.training.recipe import PAPER, Recipe
from segformer.model.training.sampler import Sample, Sampler, shard
from segformer.model.training.validation import validate
from segformer.model.training.validation_sets import ValidationSet
from tests.model.conftest import small_network
from tests.model.training.conftest import toy_examples

EXAMPLES = toy_examples(8)
CORPORA = [Corpus(EXAMPLES)]


def sentences_of(samples):
    return {sentence for sample in samples for sentence in sample.example.sentences}


def test_an_example_leaves_headings_out_and_keeps_their_boundaries_as_given():
    essay = Essay.from_sentences(list("TabHcde"), id="x", language="en", paragraph_starts=[0, 1, 3, 4], headings=[0, 3])
    example = Example.of(essay, Segmentation(7, (Segment(0), Segment(3, label="h"), Segment(6))))
    assert example.sentences == list("abcde")
    assert (example.starts, example.given, example.breaks) == ([0, 2, 4], [2], [0, 2])
    assert [section.label for section in example.sections] == [None, "h", None]
    for (sample,) in Sampler([Corpus([example])], replace(PAPER, curriculum=())).samples(0):
        assert sample.barriers == (2,)


def test_the_papers_curriculum_goes_by_its_mask_epochs():
    sampler = Sampler(CORPORA, replace(PAPER, batch_size=8))
    ratios = [sampler.mask_ratio(epoch, Random(0)) for epoch in range(sampler.steps)]
    assert ratios == [0.25] * 2 + [0.5] * 4 + [0.75] * 4 + [1.0] * 10


def test_barriers_are_true_boundaries_and_thin_out():
    sampler = Sampler(CORPORA, replace(PAPER, batch_size=8))
    for step, count in ((0, 1), (19, 0)):
        for (sample,) in sampler.samples(step):
            assert len(sample.barriers) == count
            assert set(sample.barriers) <= set(sample.example.starts[1:])


@pytest.mark.parametrize(("reweighs", "weight"), [(True, 2), (False, 1)])
def test_a_boundary_that_is_left_weighs_for_those_that_are_barriers(reweighs, weight):
    """The network gives every gap even odds, so the loss counts the weights."""
    (example,) = toy_examples(1)
    network = small_network(topics=())
    for parameter in network.boundary.out.parameters():
        torch.nn.init.zeros_(parameter)
    learner = Learner(lambda windows: torch.ones(len(windows), 16), network)
    samples, plain_gaps = [Sample(example, (example.starts[1],))], len(example) - 3
    loss = learner(samples, learner.totals(samples), Recipe(reweighs_boundaries=reweighs))
    assert loss.item() == pytest.approx(math.log(2) * (plain_gaps + weight) / (plain_gaps + 1))


def test_a_fixed_variant_is_shown_at_every_scale_that_needs_no_new_reading():
    paths = [("A", "one"), ("A", "two"), ("B",)]
    essay = Example(tuple(Section(sentences=(str(path),) * 6, breaks=(0, 3), path=path) for path in paths))
    only_medium = {"medium": 1, "short_essays": 0, "single_sections": 0, "fine": 0, "coarse": 0}
    recipe = Recipe(steps=1, variants=1, paragraphs=0, shuffled=0, joined=0, cut=0, **only_medium)
    shown = Sampler([Corpus([essay])], recipe, learns_scales=True).examples()
    starts = {"medium": [0, 6, 12], "coarse": [0, 12], "fine": [0, 3, 6, 9, 12, 15]}
    assert {each.granularity: each.starts for each in shown} == starts
    assert all(each.sentences == essay.sentences and not each.breaks for each in shown)


def test_a_single_paragraph_comes_with_tiny_texts_that_do_and_do_not_change_their_subject():
    essay = Example((Section(sentences=tuple("abcdefghij"), breaks=(0, 8)),))
    recipe = Recipe(steps=1, variants=1, single_sections=1, short_essays=0, fine=0, medium=0, coarse=0)
    single, shifting, steady = Sampler([Corpus([essay])], recipe, learns_scales=True).examples()
    assert (len(single), single.starts, steady.starts) == (8, [0], [0]) and len(steady) <= 5
    assert len(shifting.sections) == 2 and all(2 <= len(each.sentences) <= 3 for each in shifting.sections)


def test_an_epoch_of_the_papers_recipe_shows_each_essay_once_as_it_is():
    sampler = Sampler(CORPORA, replace(PAPER, batch_size=4))
    shown = [sample.example for step in (2, 3) for (sample,) in sampler.samples(step)]
    assert set(shown) == {example.without_paragraphs() for example in EXAMPLES}


@pytest.mark.parametrize("seed", range(10))
def test_an_essays_samples_differ_and_go_to_one_process(seed):
    """Two samples of an essay may be alike by chance, but not twelve."""
    recipe = Recipe(batch_size=8, samples_per_essay=12, joined=0, seed=seed)
    essays = Sampler(CORPORA, recipe, learns_scales=True).samples(0)
    samples = [sample for some in essays for sample in some]
    assert len(samples) == 96
    for some in essays:
        assert any(sentences_of(some) <= set(example.sentences) for example in EXAMPLES)
        assert len(set(some)) > 1
    assert shard(essays, processes=1) == [samples]
    shards = shard(essays, processes=2)
    assert Counter(shards[0] + shards[1]) == Counter(samples)
    assert all(part[first : first + 12] in essays for part in shards for first in range(0, len(part), 12))


def test_processes_get_as_many_sentences_rather_than_as_many_essays():
    essays = [[Sample(Example((Section(sentences=tuple(text)),)), ())] for text in ("ab", "cd", "efghij", "kl")]
    assert [len(sentences_of(part)) for part in shard(essays, processes=2)] == [6, 6]


def test_a_step_and_a_validation_each_encode_a_sentence_once(tiny_encoder, monkeypatch):
    encoded, (example,) = Counter(), toy_examples(1)
    network = small_network(topics=(), encoder=tiny_encoder, encoder_width=24)
    encoder = SentenceEncoder(network.config)
    batches = encoder.batches
    monkeypatch.setattr(encoder, "batches", lambda windows: encoded.update(windows) or batches(windows))
    learner, samples = Learner(encoder, network), [Sample(example, ()), Sample(example, ())]
    learner(samples, learner.totals(samples), Recipe())
    validate(learner, [ValidationSet("toy", kind, "peak", [example]) for kind in ("whole", "again")], Recipe())
    assert encoded == dict.fromkeys(windows_of(network.config, example.sentences), 2)


def test_the_seed_decides_the_samples():
    first, again, other = (Sampler(CORPORA, Recipe(seed=seed)).samples(1) for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize(
    ("scale", "taught"),
    [
        ("medium", {"auto", "fine", "medium", "coarse"}),
        ("fine", {"auto", "fine"}),
        ("coarse", {"auto", "fine", "coarse"}),
        ("auto", {"auto"}),
    ],
)
def test_a_corpus_teaches_the_scales_that_it_can(scale, taught):
    samples = Sampler([Corpus(EXAMPLES, scale=scale)], Recipe(batch_size=200), learns_scales=True).samples(0)
    assert {sample.example.granularity for (sample,) in samples} == taught
    if scale == "medium":
        assert all(len(each.example.sections) == 2 for (each,) in samples if each.example.granularity == "coarse")


def test_corpora_without_a_share_divide_the_rest_by_their_sizes():
    corpora = [Corpus(EXAMPLES[:1], "a", "fine", 40), Corpus(EXAMPLES[:2], "b"), Corpus(EXAMPLES[:4], "c", "coarse")]
    first_half = Counter(scale for _, scale in draw_essays(corpora, 200, seed=0)[:100])
    assert first_half == pytest.approx({"fine": 40, None: 20, "coarse": 40}, abs=1)
    with pytest.raises(UserError, match="leaves nothing for b"):
        draw_essays([replace(corpora[0], share=100), corpora[1]], 10, seed=0)


def test_paragraphs_become_sections_and_short_essays():
    example = Example((Section(sentences=tuple("abcdefghijklmnopqrst"), breaks=(0, 1, 4, 7, 13, 19)),))
    assert shapes.by_paragraphs(example).starts == shapes.by_paragraphs(example).breaks == [0, 4, 7, 13]
    assert shapes.by_paragraphs(example, keeps_breaks=True).breaks == example.breaks
    [short] = shapes.short_essays(example, Random(0))
    assert (short.sentences, short.starts, short.breaks) == (example.sentences[1:19], [0, 3, 6, 12], [0, 3, 6, 12])
    assert ["".join(each.sentences) for each in shapes.single_paragraphs(example)] == ["hijklm", "nopqrs"]


def test_an_essay_that_may_have_lost_its_levels_teaches_no_coarse_scale():
    def flat(sentences):
        return Example((Section(sentences=("Water.",) * sentences),) * 3)

    assert [shapes.shows_top_level(each) for each in (EXAMPLES[0], flat(5), flat(20))] == [True, False, True]
    assert shapes.halved(flat(20)).starts == [0, 10, 20]


@pytest.mark.parametrize("example", EXAMPLES[:3])
def test_shapes(example):
    merged = shapes.top_level(example)
    assert (merged.sentences, merged.breaks) == (example.sentences, example.breaks)
    assert merged.starts == [0, example.starts[2]]
    for short, whole in zip(shapes.shortened(example, Random(0)).sections, example.sections, strict=True):
        assert 2 <= len(short.sentences) <= 5
        assert short.sentences == whole.sentences[: len(short.sentences)]
    assert len(shapes.at_most(example, 8, Random(0))) <= 8


def test_a_shortened_essay_keeps_its_paragraphs():
    example = Example((Section(sentences=tuple("abcdef"), breaks=(0, 1, 5)),) * 3)
    short = shapes.shortened(example, Random(0), sentences=(4, 4))
    assert short.breaks == [0, 1, 4, 5, 8, 9]
    assert shapes.one_paragraph_per_section(short).breaks == [0, 4, 8]
    assert not shapes.one_paragraph_per_section(short.without_paragraphs()).breaks


@pytest.mark.parametrize(("scale", "segments"), [(None, 4), ("medium", 2)])
def test_paragraphs_are_the_topics_of_short_essays_unless_the_scale_is_named(scale, segments):
    section = Section(sentences=tuple("abcdef"), breaks=(0, 3))
    recipe = Recipe(batch_size=8, short_essays=1, single_sections=0, fine=0, medium=0, coarse=0)
    samples = Sampler([Corpus([Example((section, section))], scale=scale)], recipe, learns_scales=True).samples(0)
    assert max(len(sample.example.sections) for (sample,) in samples) == segments


def test_no_sample_of_auto_passes_for_a_short_essay_with_other_boundaries():
    example = Example(tuple(Section(sentences=tuple(name * 12), breaks=(0, 1, 4, 8)) for name in "abcdef"))
    recipe = Recipe(batch_size=400, paragraphs=0.5, cut=0.6, joined=0, single_sections=0)
    samples = Sampler([Corpus([example])], recipe, learns_scales=True).samples(0)
    auto = [sample.example for (sample,) in samples if sample.example.granularity == "auto"]
    few = [each for each in auto if 0 < len(each.breaks) < 9]
    assert few
    assert all(each.breaks == each.starts for each in few)
    assert {len(each) for each in auto if len(each.breaks) >= 9} == {36, 48, 60, 72}
    assert {len(each) for each in auto if not each.breaks and len(each) == 12 * len(each.sections)} == {72}
