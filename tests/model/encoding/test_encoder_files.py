"""A base encoder or an adapter that is not whole, as `segformer segment` meets it."""

import json
import shutil

import pytest
from safetensors.torch import load_file, save_file
from typer.testing import CliRunner

from segformer.cli.main import app
from segformer.corpus.errors import UserError
from segformer.model.checkpoints.checkpoint import Checkpoint
from segformer.model.encoding import vectors
from segformer.model.encoding.download import encoder_folder
from segformer.model.encoding.vector_cache import MemoryCache
from segformer.model.methods import registry
from tests.releases.test_checkpoints import RELEASE


@pytest.fixture
def segment(tmp_path, monkeypatch):
    """Runs the command as a new process would, on copies of a tiny model and its encoder."""
    for name in ("tiny-bert", "one-head"):
        shutil.copytree(RELEASE / name, tmp_path / name)
    monkeypatch.setenv("SEGFORMER_ENCODERS", str(tmp_path))
    monkeypatch.delenv("SEGFORMER_CACHE", raising=False)
    essay = tmp_path / "essay.jsonl"
    essay.write_text(json.dumps({"id": "x", "language": "en", "sentences": ["hive wax", "queen", "rook", "pawn"]}))

    def run(model=tmp_path / "one-head"):
        monkeypatch.setattr(registry, "_loaded", {})
        monkeypatch.setattr(vectors, "_memory", MemoryCache())
        arguments = ["segment", str(essay), "--model", str(model), "--format", "jsonl"]
        return json.loads(CliRunner().invoke(app, arguments, catch_exceptions=False).stdout)["proposals"][0]

    return run


def change_weights(file, change):
    save_file(change(load_file(file)), file, {"format": "pt"})


def without_first(part):
    return lambda weights: {
        name: each for name, each in weights.items() if name != min(n for n in weights if part in n)
    }


def test_a_missing_vocabulary_is_named_and_leaves_nothing_in_the_cache(segment, tmp_path, home):
    (tmp_path / "tiny-bert" / "tokenizer.json").unlink()
    with pytest.raises(UserError, match=r"tokenizer\.json is missing, and so is vocab\.txt"):
        segment()
    assert not list(home.glob("cache/*"))


def test_the_vocabulary_of_another_encoder_is_named(segment, tmp_path):
    shutil.copy(encoder_folder(Checkpoint.open("english-fast").config) / "tokenizer.json", tmp_path / "tiny-bert")
    with pytest.raises(UserError, match=r"tokenizer\.json has 30,522 tokens, but the encoder has 17"):
        segment()


@pytest.mark.parametrize(
    ("file", "change", "message"),
    [
        ("tiny-bert/model.safetensors", without_first("query"), r"model\.safetensors lacks .*query"),
        ("one-head/adapter_model.safetensors", without_first("lora_B"), r"adapter_model\.safetensors lacks .*lora_B"),
        (
            "one-head/adapter_model.safetensors",
            lambda weights: {f"a.{name}": each for name, each in weights.items()},
            r"adapter_model\.safetensors has no place",
        ),
    ],
)
def test_weights_that_do_not_fit_are_named(segment, tmp_path, file, change, message):
    change_weights(tmp_path / file, change)
    with pytest.raises(UserError, match=message):
        segment()


def test_other_base_weights_do_not_get_the_cached_vectors(segment, tmp_path):
    before = segment()["probabilities"]
    change_weights(tmp_path / "tiny-bert/model.safetensors", lambda old: {name: -each for name, each in old.items()})
    assert segment()["probabilities"] != before


def test_a_shipped_model_refuses_other_files_under_its_encoders_name(segment, tmp_path):
    (tmp_path / "tiny-bert").rename(tmp_path / "all-MiniLM-L6-v2")
    with pytest.raises(UserError, match="is not the file that the model was trained on"):
        segment("english-fast")


def test_only_a_cuda_gpu_is_chosen_unasked_and_a_setting_turns_it_off(monkeypatch):
    monkeypatch.setattr("torch.accelerator.current_accelerator", lambda **_: vectors.torch.device("mps"))
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    assert vectors.best_device().type == "cpu"
    monkeypatch.setattr("torch.cuda.is_available", lambda: True)
    monkeypatch.setenv("SEGFORMER_DEVICE", "CPU")
    assert vectors.best_device().type == "cpu"
    monkeypatch.setenv("SEGFORMER_DEVICE", "abacus")
    with pytest.raises(UserError, match="SEGFORMER_DEVICE is 'abacus'"):
        vectors.best_device()
