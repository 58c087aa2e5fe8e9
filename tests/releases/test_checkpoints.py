import json
from pathlib import Path

import pytest

from segformer.corpus.values.essay import Essay
from segformer.model.checkpoints.checkpoint import Checkpoint
from segformer.model.methods.segformer.segmenter import SegFormerSegmenter
from segformer.model.segmenting.options import Options
from segformer.model.training.corpora import Corpus
from segformer.model.training.finetuning.dataset import Corrected, Dataset
from segformer.model.training.finetuning.run import finetune
from segformer.model.training.plan import Plan
from segformer.model.training.run import train
from tests.model.training.conftest import toy_examples

RELEASE = Path(__file__).parent / "checkpoints-a3c2952"
WITH_SCALES = Path(__file__).parent / "checkpoints-5e613a8"
ESSAYS = [
    Essay.from_sentences(each["sentences"], id="x", language="en", paragraph_starts=each["paragraph_starts"])
    for each in json.loads((RELEASE / "essays.json").read_bytes())
]


@pytest.fixture(autouse=True)
def its_encoder(monkeypatch):
    monkeypatch.setenv("SEGFORMER_ENCODERS", str(RELEASE))


@pytest.mark.parametrize(
    ("release", "name", "count"),
    [
        *((RELEASE, name, 21) for name in ("one-head", "two-heads", "fine-tuned")),
        *((WITH_SCALES, name, 30) for name in ("scales", "fine-tuned")),
    ],
    ids=lambda value: getattr(value, "name", None),
)
def test_its_models_give_the_same_answers(release, name, count):
    segmenter = SegFormerSegmenter(Checkpoint.open(release / name))
    answers = map(json.loads, (release / "answers.jsonl").read_text().splitlines())
    answers = [answer for answer in answers if answer["model"] == name]
    assert len(answers) == count
    for answer in answers:
        proposal = next(segmenter.propose([ESSAYS[answer["essay"]]], Options(**answer["options"])))
        assert list(proposal.probabilities) == pytest.approx(answer["probabilities"], abs=2e-4)
        assert list(proposal.segmentation.boundaries) == answer["boundaries"]
        assert list(proposal.segmentation.levels.values()) == answer.get("levels", [1] * len(answer["boundaries"]))
        assert (proposal.threshold, proposal.model_hash) == (answer["threshold"], answer["hash"])


def test_its_model_with_two_heads_can_be_fine_tuned_and_taught_the_scales(tmp_path):
    examples, start = toy_examples(8), Checkpoint.open(RELEASE / "two-heads")
    corrected = [Corrected(each.as_essay(), each.segmentation) for each in examples]
    finetune(Dataset.of(corrected, str(start.folder)), tmp_path / "tuned")
    plan = Plan.of("granularity", examples, {"steps": 2, "validations": 1}, start)
    train(plan, [Corpus(examples)], [Corpus(examples)], tmp_path / "taught")
    for name, learns_scales in (("tuned", False), ("taught", True)):
        checkpoint = Checkpoint.open(tmp_path / name)
        assert checkpoint.config.learns_scales == learns_scales
        assert next(SegFormerSegmenter(checkpoint).propose(ESSAYS[:1], Options())).segmentation.sentence_count == 15


def test_its_model_with_learned_scales_can_be_fine_tuned(tmp_path):
    corrected = [Corrected(each.as_essay(), each.segmentation) for each in toy_examples(8)]
    finetune(Dataset.of(corrected, str(WITH_SCALES / "scales")), tmp_path / "tuned")
    tuned = Checkpoint.open(tmp_path / "tuned")
    assert (tuned.config.learns_scales, tuned.config.cues, tuned.config.inner_layer) == (True, True, 1)
    assert next(SegFormerSegmenter(tuned).propose(ESSAYS[:1], Options(levels=2))).segmentation.sentence_count == 15
