"""SegFormer above a reader: trained from a base encoder, used, and fine-tuned."""

from dataclasses import replace

import pytest
import torch
from safetensors.torch import load_file

from segformer.corpus.measures.metrics import score
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.segmentation import Segmentation
from segformer.model.checkpoints.checkpoint import Checkpoint
from segformer.model.encoding import vectors
from segformer.model.encoding.reader import Reader
from segformer.model.encoding.vector_cache import MemoryCache
from segformer.model.encoding.windows import windows_of
from segformer.model.methods.segformer.context import batch_of
from segformer.model.methods.segformer.segmenter import SegFormerSegmenter
from segformer.model.network.segformer import SegFormer
from segformer.model.segmenting.options import Options
from segformer.model.training.corpora import Corpus
from segformer.model.training.examples import Example, Section
from segformer.model.training.finetuning import choices
from segformer.model.training.finetuning.dataset import Corrected, Dataset
from segformer.model.training.finetuning.run import finetune
from segformer.model.training.plan import Plan
from segformer.model.training.run import train
from tests.model.conftest import small_config
from tests.model.training.conftest import SMALL, toy_examples

pytestmark = pytest.mark.slow

ESSAYS, HELD_OUT = toy_examples(40), toy_examples(8, seed=1)


@pytest.fixture(scope="module")
def model(tiny_reader, tmp_path_factory):
    folder = tmp_path_factory.mktemp("reader") / "model"
    changes = {"encoder": tiny_reader, **SMALL, "reader_layers": 3, "adapter_layers": 2, "tagger_width": 16}
    changes |= {"steps": 50, "head_rate": 5e-3, "encoder_rate": 2e-3, "paragraphs": 0, "validations": 1}
    train(Plan.of("reader", ESSAYS, changes), [Corpus(ESSAYS)], [Corpus(HELD_OUT, scale="medium")], folder)
    return Checkpoint.open(folder)


@pytest.fixture
def read(monkeypatch):
    """Every window that a reader is given."""
    windows, batches = [], Reader.batches
    monkeypatch.setattr(vectors, "_memory", MemoryCache())
    monkeypatch.delenv("SEGFORMER_CACHE", raising=False)
    monkeypatch.setattr(Reader, "batches", lambda self, some: windows.extend(some) or batches(self, some))
    return windows


def test_it_learns_with_an_adapter_in_its_top_layers(model):
    options = Options(granularity="medium", paragraphs=False)
    found = SegFormerSegmenter(model).propose([example.as_essay() for example in HELD_OUT], options)
    assert score([each.segmentation for each in HELD_OUT], [each.segmentation for each in found]).pk < 0.15
    adapter = load_file(model.folder / "adapter_model.safetensors")
    assert {name.split(".")[3] for name in adapter} == {"1", "2"}
    assert all(weights.any() for weights in adapter.values())


def test_an_untrained_network_answers_as_its_tagger():
    config = small_config(reader_layers=1, learns_scales=True, tagger_width=8)
    network, some = SegFormer(config).eval(), torch.randn(5, config.vector_width)
    logits, _ = network(network.contextualize(batch_of(config, some, [(["A."] * 5, (), "coarse")])), [2, 3])
    torch.testing.assert_close(logits.softmax(-1)[:, 1], network.tagger(some, [5]).logits[1:, 1].sigmoid())


def test_other_options_and_barriers_read_nothing_again(model, read):
    segmenter, essay = SegFormerSegmenter(model), HELD_OUT[0].as_essay()
    for options in (Options(), Options(granularity="fine"), Options(sensitivity=1), Options(levels=2, segments=4)):
        segmenter.trace(essay, options, barriers=[2])
        segmenter.attention(essay, options, [2], range(len(essay)))
    assert read == windows_of(model.config, essay.sentences, essay.paragraph_starts)


def test_a_head_is_trained_on_a_new_reading_of_each_reshaped_essay(model, read, tmp_path):
    changes = {"epochs": 3, "batch_size": 4, "validations": 1, "variants": 2}
    changes |= {"medium": 1, "joined": 1}  # These essays are so short that most other ways would leave them whole.
    train(Plan.of("granularity", ESSAYS, changes, model), [Corpus(ESSAYS[:8])], [Corpus(HELD_OUT[:1])], tmp_path / "m")
    whole = {tuple(example.sentences) for example in (*ESSAYS, *HELD_OUT)}
    assert len(read) == len(set(read)) and any(window.sentences not in whole for window in read)
    assert Checkpoint.open(tmp_path / "m").encoder_key == model.encoder_key


def test_fine_tuning_reads_each_essay_once(model, read, tmp_path):
    corrected = [Corrected(replace(each.as_essay(), language="en"), each.segmentation) for each in ESSAYS[:8]]
    report = finetune(Dataset.of(corrected[:6], str(model.folder), testing=corrected[6:]), tmp_path / "tuned")
    assert (report.essays, report.comparison.essays, len(read)) == (6, 2, 8)


def test_a_sentence_encoder_learns_from_the_teacher_what_its_labels_do_not_say(model, tiny_encoder, tmp_path):
    unmarked = [Example((Section(sentences=tuple(each.sentences)),)) for each in ESSAYS]
    changes = {"encoder": tiny_encoder, **SMALL, "steps": 60, "head_rate": 5e-3, "encoder_training": "frozen"}
    changes |= {"teacher_weight": 1, "variants": 1, "validations": 1, "short_essays": 0, "fine": 0, "joined": 0}
    plan = replace(Plan.of("default", unmarked, changes), teacher=model)
    assert train(plan, [Corpus(unmarked)], [Corpus(HELD_OUT, scale="auto")], tmp_path / "student").pk < 0.2


def test_fine_tuning_on_long_essays_sets_the_threshold_that_they_will_get(model, tmp_path, monkeypatch):
    monkeypatch.setattr(choices, "chosen_threshold", lambda *_: 0.123)
    essays = [Essay.from_sentences(each.sentences * 4, id="x", language="en") for each in ESSAYS[:4]]
    long = [replace(essay, paragraph_starts=tuple(range(0, len(essay), 2))) for essay in essays]
    corrected = [Corrected(essay, Segmentation.of(len(essay), [4])) for essay in long]
    finetune(Dataset.of(corrected[:3], str(model.folder), testing=corrected[3:]), tmp_path / "tuned")
    tuned = Checkpoint.open(tmp_path / "tuned")
    assert SegFormerSegmenter(tuned).trace(long[0], Options()).proposal.threshold == 0.123
    assert tuned.config.scale_thresholds["auto"] == model.config.scale_thresholds["auto"]
