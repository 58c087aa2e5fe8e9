import json
import os
import socket
import subprocess
import sys
from dataclasses import replace
from itertools import pairwise

import pytest
import torch
from safetensors.torch import load_file
from typer.testing import CliRunner

from segformer.cli.main import app
from segformer.corpus.errors import UserError
from segformer.corpus.measures.metrics import score
from segformer.model.checkpoints.checkpoint import Checkpoint
from segformer.model.encoding.vectors import SentenceVectors
from segformer.model.encoding.windows import windows_of
from segformer.model.methods.segformer.segmenter import SegFormerSegmenter
from segformer.model.segmenting.options import Options
from segformer.model.training import shapes
from segformer.model.training.assembly import new_learner
from segformer.model.training.corpora import Corpus
from segformer.model.training.plan import Plan
from segformer.model.training.recipe import preset
from segformer.model.training.run import train
from tests.model.training.conftest import SMALL, toy_examples

ESSAYS, HELD_OUT = toy_examples(40), toy_examples(8, seed=1)
TRAINING, VALIDATION = [Corpus(ESSAYS)], [Corpus(HELD_OUT)]


@pytest.fixture
def plan(tiny_encoder):
    def made(preset="default", **changes):
        return Plan.of(preset, ESSAYS, {"encoder": tiny_encoder, **SMALL, "steps": 4, **changes})

    return made


def proposed(folder, examples, **options):
    segmenter = SegFormerSegmenter(Checkpoint.open(folder))
    essays = [example.as_essay() for example in examples]
    return [proposal.segmentation for proposal in segmenter.propose(essays, Options(**options))]


def history(folder):
    return json.loads((folder / "training.json").read_text())["history"]


@pytest.mark.parametrize("encoder_training", ["frozen", "adapter", "full"])
def test_the_written_model_has_learned_and_scores_as_validation_said(plan, tmp_path, encoder_training):
    settings = plan(encoder_training=encoder_training, steps=40, head_rate=5e-3, encoder_rate=5e-3, paragraphs=0)
    best = train(settings, TRAINING, VALIDATION, tmp_path / "model")
    for granularity in ("auto", "medium"):
        found = proposed(tmp_path / "model", HELD_OUT, granularity=granularity, paragraphs=False)
        said = best.details[f"essays, whole, {granularity} without paragraphs"]["pk"]
        assert score([example.segmentation for example in HELD_OUT], found).pk == pytest.approx(said, abs=0.02)
    assert best.pk == min(row["pk"] for row in history(tmp_path / "model")) < 0.15
    assert not (tmp_path / "model" / "training-state.pt").exists()
    if encoder_training == "adapter":
        adapter = load_file(tmp_path / "model" / "adapter_model.safetensors")
        assert all(weights.any() for weights in adapter.values())


def test_a_resumed_run_ends_where_an_unbroken_one_does(plan, tmp_path):
    def interrupt(report):
        if report.step == 3:
            raise KeyboardInterrupt

    settings, broken, steps = plan(dropout=0.1), tmp_path / "broken", []
    train(settings, TRAINING, VALIDATION, tmp_path / "whole")
    with pytest.raises(KeyboardInterrupt):
        train(settings, TRAINING, VALIDATION, broken, on_report=interrupt)
    with pytest.raises(UserError, match="--resume"):
        train(settings, TRAINING, VALIDATION, broken)
    with pytest.raises(UserError, match="same command"):
        train(settings, [Corpus(ESSAYS[1:])], VALIDATION, broken, resume=True)
    train(settings, TRAINING, VALIDATION, broken, resume=True, on_report=lambda report: steps.append(report.step))
    assert steps == [3, 4]
    assert history(broken) == history(tmp_path / "whole")
    assert Checkpoint.open(broken).hash == Checkpoint.open(tmp_path / "whole").hash


def test_two_processes_wait_for_each_other_and_match_one(tiny_encoder, toy_file, tmp_path):
    settings = SMALL | {"steps": 6, "batch_size": 5, "head_rate": 5e-3, "sentences_at_once": 20, "validations": 6}
    settings |= {"samples_per_essay": 2}
    arguments = ["train", "--train", str(toy_file), "--validation", str(toy_file), "--encoder", tiny_encoder]
    arguments += [f"--set={name}={value}" for name, value in settings.items()]
    assert CliRunner().invoke(app, [*arguments, "--output", str(tmp_path / "one")]).exit_code == 0
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    launcher = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1"]
    command = [
        *launcher,
        f"--master-port={port}",
        "-m",
        "tests.model.training.impatient",
        *arguments,
        "--output",
        tmp_path / "two",
    ]
    subprocess.run(command, check=True, env=os.environ | {"CUDA_VISIBLE_DEVICES": ""}, timeout=600)

    one, two = (json.loads((tmp_path / name / "training.json").read_text()) for name in ("one", "two"))
    assert two["hardware"]["processes"] == 2
    assert [row["loss"] for row in two["history"]] == pytest.approx([row["loss"] for row in one["history"]], rel=1e-4)
    weights = [load_file(tmp_path / name / "head.safetensors")["input.projection.weight"] for name in ("one", "two")]
    torch.testing.assert_close(*weights, atol=5e-4, rtol=0)


def test_the_paper_preset_is_the_papers_and_trains(plan, tmp_path):
    config, recipe = preset("paper", ["en"])
    assert (config.encoder, config.pooling, config.width) == ("google-bert/bert-base-uncased", "cls", 768)
    assert (recipe.encoder_rate, recipe.head_rate, recipe.batch_size, recipe.epochs) == (1e-5, 1e-4, 32, 20)
    assert "german" in preset("paper", ["de"])[0].encoder

    train(plan("paper"), TRAINING, VALIDATION, tmp_path / "paper")
    head = load_file(tmp_path / "paper" / "head.safetensors")
    assert not any(name.startswith(("input", "boundary.hidden")) for name in head)
    assert Checkpoint.open(tmp_path / "paper").config.thresholds == {"peak": 0.5, "paper": 0.5}
    assert len(proposed(tmp_path / "paper", HELD_OUT[:1], segments=3)[0].segments) == 3


@pytest.mark.parametrize("format", ["json", "ref"])
def test_the_paper_preset_reads_wikisection(tiny_encoder, tmp_path, format):
    first, second = "The hive has a queen.\nWax holds honey.\n", "Water floods the bank.\nThe delta grows.\n"
    sections = [(0, len(first), "bees"), (len(first), len(second), "rivers")]
    annotations = [
        {"class": "SectionAnnotation", "begin": begin, "length": length, "sectionHeading": "H", "sectionLabel": label}
        for begin, length, label in sections
    ]
    contents = {
        "json": json.dumps(
            [{"id": "x", "type": "t", "title": "X", "text": first + second, "annotations": annotations}]
        ),
        "ref": f"==========;bees;H\n{first}==========;rivers;H\n{second}==========\n",
    }
    file = tmp_path / f"wikisection.{format}"
    file.write_text(contents[format])
    arguments = ["--train", file, "--validation", file, "--output", tmp_path / "model", "--encoder", tiny_encoder]
    arguments += ["--preset", "paper", "--steps", 1, "--batch-size", 2]
    CliRunner().invoke(app, ["train", *map(str, arguments)], catch_exceptions=False)
    assert Checkpoint.open(tmp_path / "model").config.topics == ("bees", "rivers")


def test_one_head_learns_a_scale_from_each_corpus(plan, tmp_path):
    def paired(examples):
        """Which topics go together depends on their words, so that no threshold could tell."""
        return [shapes.top_level(with_chapters(example)) for example in examples]

    def with_chapters(example):
        sections = (replace(each, path=(str(each.label == "chess"),)) for each in example.sections)
        return replace(example, sections=tuple(sections))

    training, validation = (
        [Corpus(some, "parts", "fine"), Corpus(paired(some), "wholes", "coarse")] for some in (ESSAYS, HELD_OUT)
    )
    shares = {"short_essays": 0, "single_sections": 0, "fine": 0.5, "medium": 0, "coarse": 0.5, "paragraphs": 0}
    plain = {"shuffled": 0, "joined": 0, "cut": 0, "encoder_training": "frozen", "validations": 1}
    train(
        plan(steps=120, head_rate=5e-3, granularity_rate=0.1, **shares, **plain), training, validation, tmp_path / "m"
    )
    for corpus in validation:
        found = proposed(tmp_path / "m", HELD_OUT, granularity=corpus.scale, paragraphs=False, threshold=0.4)
        assert score([example.segmentation for example in corpus.examples], found).f1 > 0.85


def test_a_small_corpus_counts_in_validation_as_a_large_one_does(plan, tmp_path):
    settings = plan(encoder_training="frozen", validations=1)
    small, large = Corpus(HELD_OUT[:2], "small", "fine"), Corpus(HELD_OUT[2:], "large", "fine")
    once = train(settings, TRAINING, [small, large], tmp_path / "once")
    often = train(settings, TRAINING, [small, replace(large, examples=large.examples * 5)], tmp_path / "often")
    assert (often.pk, often.thresholds) == (pytest.approx(once.pk), once.thresholds)


def test_a_model_goes_on_with_its_adapter_and_is_replaced_only_when_asked(tiny_encoder, toy_file, tmp_path):
    def run(*arguments):
        files = ["--train", toy_file, "--validation", toy_file, "--output", folder, "--steps", 2]
        CliRunner().invoke(app, ["train", *map(str, [*files, *arguments])], catch_exceptions=False)
        return load_file(folder / "adapter_model.safetensors")

    folder = tmp_path / "model"
    first = run("--encoder", tiny_encoder, "--set=encoder_rate=0.1", *(f"--set={a}={b}" for a, b in SMALL.items()))
    (folder / "notes.txt").write_text("Mine.")
    with pytest.raises(UserError, match="--overwrite"):
        run("--model", folder)
    second = run("--model", folder, "--overwrite", "--share", "toy=100", "--scale", "toy=Fine", "--first", "toy=5")
    assert 0 < max((first[name] - second[name]).abs().max() for name in first) < 0.01
    assert (folder / "notes.txt").read_text() == "Mine."
    corpora = json.loads((folder / "training.json").read_text())["data"]["corpora"]
    assert corpora == [{"name": "toy", "essays": 5, "share": 100, "scale": "fine"}]


def test_the_adapters_lower_layers_stay_as_they_came_and_still_count(plan, tmp_path):
    train(plan(encoder_rate=0.1), TRAINING, VALIDATION, tmp_path / "start")
    start = Checkpoint.open(tmp_path / "start")
    settings = Plan.of("default", ESSAYS, {**SMALL, "steps": 4, "adapter_layers": 1, "samples_per_essay": 2}, start)
    windows = windows_of(start.config, HELD_OUT[0].sentences)
    encoder = new_learner(settings.config, settings.recipe, [], start).encoder
    torch.testing.assert_close(encoder(windows), torch.from_numpy(SentenceVectors.of(start)(windows)))

    train(settings, TRAINING, VALIDATION, tmp_path / "next")
    before, after = (load_file(tmp_path / name / "adapter_model.safetensors") for name in ("start", "next"))
    assert {name for name in before if not before[name].equal(after[name])} == {n for n in before if "layer.1." in n}


def test_with_classes_a_boundary_is_a_change_of_label(plan, tmp_path):
    train(
        plan(task="classes", encoder_training="frozen", steps=30, head_rate=5e-3), TRAINING, VALIDATION, tmp_path / "m"
    )
    for segmentation in proposed(tmp_path / "m", HELD_OUT, threshold=0):
        labels = [segment.label for segment in segmentation.segments]
        assert len(labels) > 1
        assert all(before and after and before != after for before, after in pairwise(labels))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--set", "colour=red"], "no setting 'colour'"),
        (["--set", "heads=many"], "setting heads is wrong"),
        (["--set", "heads"], "NAME=VALUE"),
        (["--steps", "0"], "above 0"),
        (["--set", "adapter_layers=0"], "adapter layers must be above 0"),
        (["--without", "luck"], "one of topic-loss"),
        (["--preset", "granularity"], "--model"),
        (["--share", "other=5"], "for one of toy"),
        (["--share", "toy=much"], "takes a percentage"),
        (["--scale", "toy=huge"], "takes fine, medium"),
        ([], "is not empty"),
    ],
)
def test_mistakes_are_named(toy_file, tiny_encoder, arguments, message):
    files = ["--train", str(toy_file), str(toy_file), "--validation", str(toy_file), "--output", str(toy_file.parent)]
    with pytest.raises(UserError, match=message):
        CliRunner().invoke(app, ["train", *files, "--encoder", tiny_encoder, *arguments], catch_exceptions=False)
