import os
import subprocess
import sys

import numpy as np
import pytest

from segformer.model.checkpoints.checkpoint import Checkpoint, encoder_key
from segformer.model.encoding import vectors
from segformer.model.encoding.vector_cache import DiskCache, MemoryCache
from segformer.model.encoding.vectors import SentenceVectors
from segformer.model.encoding.windows import windows_of


def numbered(first, end):
    return {bytes([number]): np.full(4, number, np.float32) for number in range(first, end)}


@pytest.fixture(autouse=True)
def own_cache(monkeypatch):
    monkeypatch.delenv("SEGFORMER_CACHE", raising=False)
    monkeypatch.setattr(vectors, "_memory", MemoryCache())


@pytest.fixture
def vectors_of(english):
    def made(disk_cache):
        source = SentenceVectors.of(english.checkpoint, disk_cache=disk_cache)
        source._encoder = english.vectors.load_encoder()
        return source

    return made


def test_the_memory_keeps_the_newest_up_to_its_bound():
    cache = MemoryCache(capacity=5 * 16)
    cache.put(numbered(0, 4))
    cache.put(numbered(4, 8))
    found = cache.get(list(numbered(0, 8)))
    assert {key: vector[0] for key, vector in found.items()} == {bytes([number]): number for number in range(3, 8)}


def test_the_disk_drops_the_oldest_at_its_bound():
    cache = DiskCache(size_limit=500_000)
    for start in range(0, 200, 2):
        cache.put({key: vector.repeat(400) for key, vector in numbered(start, start + 2).items()})
    found = cache.get(list(numbered(0, 200)))
    assert found[bytes([199])][0] == 199 and bytes([0]) not in found


def test_a_damaged_cache_costs_only_time(tmp_path, caplog):
    cache = DiskCache(tmp_path)
    cache.folder.mkdir()
    (cache.folder / "cache.db").write_bytes(b"not a database" * 100)
    cache.put(numbered(0, 2))
    assert cache.get([b"\0"]) == {}
    assert "safe to delete" in caplog.text


def test_a_vector_does_not_depend_on_its_batch(english):
    encoder = english.vectors.load_encoder()
    sentences = ["Short.", "A sentence that is a good deal longer than the other one is.", "word " * 100_000]
    windows = windows_of(english.config, sentences)
    together = encoder(windows).detach().numpy()
    np.testing.assert_allclose(encoder(windows[:1]).detach().numpy()[0], together[0], atol=1e-6)


def test_without_the_disk_cache_nothing_is_written(vectors_of, english, home):
    assert vectors_of(disk_cache=False).meanings(["A visitor's secret."]).shape == (1, english.config.encoder_width)
    assert not home.exists()


def test_checkpoints_with_other_encoders_share_no_vectors():
    english, multilingual = Checkpoint.open("english-fast"), Checkpoint.open("multilingual")
    assert len({english.encoder_key, multilingual.encoder_key, encoder_key(english.config)}) == 3


def test_a_warm_cache_spares_another_process_the_encoder(vectors_of, home, tmp_path):
    vectors_of(disk_cache=True).meanings(["Bees dance.", "Rivers flow."])
    assert b"Bees" not in (home / "cache" / "vectors" / "cache.db").read_bytes()
    record = tmp_path / "essay.jsonl"
    record.write_text('{"id": "x", "language": "en", "sentences": ["Bees dance.", "Rivers flow."]}')
    command = [sys.executable, "-X", "importtime", "-m", "segformer", "segment", record]
    done = subprocess.run(command, capture_output=True, text=True, check=True, env=os.environ)
    assert "Rivers flow." in done.stdout
    assert "segformer.model.network.segformer" in done.stderr
    assert " transformers" not in done.stderr
