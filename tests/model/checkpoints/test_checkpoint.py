import re
import shutil

import pytest
import torch

from segformer.corpus.errors import UserError
from segformer.model.checkpoints.checkpoint import SHIPPED, Checkpoint, pinned, write_config
from segformer.model.checkpoints.weights import load_network, save_network
from segformer.model.methods.registry import segformer_for, segmenter_for
from segformer.model.network.config import CheckpointError, ModelConfig
from tests.model.conftest import small_network


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(SHIPPED / "english-fast", tmp_path / "copy")


def test_the_language_picks_the_checkpoint_which_is_loaded_once():
    assert [segformer_for(language).name for language in ("en", "de", "pt")] == ["english-fast", *["multilingual"] * 2]
    assert segformer_for("de") is segmenter_for("segformer", "fr")
    with pytest.raises(UserError, match="not a method"):
        segmenter_for("guess", "en")


def test_models_with_one_adapter_share_the_encoder(copy):
    shipped = segformer_for("en")  # Not the fixture, which the registry may have dropped for other models by now.
    assert segformer_for("en", str(copy)).vectors is shipped.vectors


def test_a_model_that_names_no_revision_gets_that_of_the_shipped_one(english):
    config = pinned(ModelConfig(encoder=english.config.encoder))
    assert re.fullmatch("[0-9a-f]{40}", config.encoder_revision)
    assert config.encoder_hashes == english.config.encoder_hashes != {}


def test_a_network_survives_saving(tmp_path):
    network = small_network(context_encoder="lstm", topics=("ad", "contenu é"))
    save_network(network, tmp_path)
    write_config(network.config, tmp_path)
    loaded = load_network(Checkpoint.open(tmp_path))
    assert loaded.config == network.config
    torch.testing.assert_close(loaded.state_dict(), network.state_dict(), atol=2e-3, rtol=0)


def test_the_hash_follows_the_files(copy):
    before = Checkpoint.open(copy).hash
    assert Checkpoint.open(shutil.copytree(copy, copy.with_name("elsewhere"))).hash == before
    write_config(Checkpoint.open("multilingual").config, copy)
    assert Checkpoint.open(copy).hash != before


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("config.json", None, "has no config.json"),
        ("adapter_model.safetensors", None, "has no adapter_model"),
        ("config.json", "{", "does not describe a model"),
        ("config.json", '{"encoder": "x", "heads": "many"}', "heads"),
        ("config.json", '{"encoder": "x", "heads": 7}', "multiple of 7"),
        ("config.json", '{"encoder": "x", "width": 96}', "does not hold the network"),
        ("head.safetensors", "junk", "damaged"),
        ("adapter_model.safetensors", "junk", "cannot be loaded"),
    ],
)
def test_a_broken_checkpoint_is_named(copy, file, content, message):
    (copy / file).unlink()
    if content:
        (copy / file).write_text(content)
    with pytest.raises(CheckpointError, match=message):
        segformer_for("en", str(copy)).warm_up()
