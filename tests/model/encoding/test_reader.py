"""The reader of running text, on a tiny ModernBERT and a tiny BERT."""

import shutil
from dataclasses import replace
from random import Random

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from segformer.corpus.errors import UserError
from segformer.model.encoding import modernbert
from segformer.model.encoding.precision import convert, precision_for
from segformer.model.encoding.reader import Reader
from segformer.model.encoding.windows import BYTES_PER_TOKEN, windows_of
from segformer.model.network.config import ModelConfig

CONFIG = ModelConfig(encoder="none", encoder_width=24, reader_layers=3, window_tokens=200, low_precision=True)
SENTENCES = ["hive queen wax honey", "honey wax", "queen hive hive", "water bank", "flood delta", "pawn rook"]


@pytest.fixture(scope="module")
def reader(tiny_reader):
    return Reader(replace(CONFIG, encoder=tiny_reader)).requires_grad_(False)


def long_essay(count):
    random = Random(0)
    return [f"Sentence {number} says" + " so" * random.randint(3, 30) for number in range(count)]


@pytest.mark.parametrize("count", [3, 8, 45])
@pytest.mark.parametrize("learns", [False, True])
def test_its_states_are_those_of_transformers(tiny_reader, count, learns):
    model = Reader(replace(CONFIG, encoder=tiny_reader)).transformer.requires_grad_(learns)
    ids = Random(0).choices(range(model.config.vocab_size), k=count)
    torch.testing.assert_close(modernbert.states(model, ids), model(torch.tensor([ids])).last_hidden_state[0])


def test_a_vector_depends_on_the_neighbours_and_the_paragraphs(reader):
    plain = reader(windows_of(CONFIG, SENTENCES))
    assert plain.shape == (6, CONFIG.vector_width)
    for other in (windows_of(CONFIG, [*SENTENCES[:5], "hive"]), windows_of(CONFIG, SENTENCES, [0, 3])):
        assert not torch.allclose(reader(other)[2], plain[2], atol=1e-4)


def test_a_mask_that_somebody_wrote_is_no_gap(reader):
    (window,) = windows_of(CONFIG, ["hive [MASK] wax", "rook"])
    ids, masks, _ = reader._tokenize_window(window)
    assert [place for place, token in enumerate(ids) if token == reader.tokenizer.mask_token_id] == masks[1:]


def test_only_the_middle_of_a_paragraph_is_cut_short(tiny_reader):
    config = replace(CONFIG, encoder=tiny_reader, middle_tokens=1)
    lengths = [
        [span.stop - span.start for span in Reader(config)._tokenize_window(*windows_of(config, SENTENCES, starts))[2]]
        for starts in ([0, 3], [])
    ]
    assert lengths == [[4, 1, 3, 2, 1, 2], [4, 2, 3, 2, 2, 2]]


@given(st.lists(st.text(max_size=400), min_size=1, max_size=60))
def test_each_sentence_is_in_one_window_of_limited_size(sentences):
    windows = windows_of(CONFIG, sentences)
    own = [[window.sentences[place] for place in window.own] for window in windows]
    assert [sentence for some in own for sentence in some] == sentences
    for some in own:
        tokens = sum(min(len(each.encode()) / BYTES_PER_TOKEN, CONFIG.max_tokens) + 1 for each in some)
        assert tokens <= CONFIG.window_tokens + 1e-6


def test_neighbouring_windows_overlap():
    first, second, *_ = windows_of(CONFIG, long_essay(200))
    assert first.sentences[-2 * CONFIG.window_context :] == second.sentences[: 2 * CONFIG.window_context]


def test_splitting_a_sentence_changes_few_windows_of_a_long_essay():
    sentences = long_essay(600)
    before, changed = set(windows_of(CONFIG, sentences)), []
    for number in range(0, 600, 13):
        halves = [sentences[number][:12], sentences[number][12:]]
        changed.append(len(set(windows_of(CONFIG, [*sentences[:number], *halves, *sentences[number + 1 :]])) - before))
    assert len(before) > 50
    assert min(changed) >= 1 and sum(changed) / len(changed) < 3


@pytest.mark.parametrize("precision", ["bfloat16", "int8"])
def test_a_lower_precision_changes_the_vectors_only_slightly(tiny_reader, reader, precision):
    if precision == "int8" and not torch.cpu.get_capabilities().get("avx2"):
        pytest.skip("int8 needs AVX2.")
    quick = Reader(reader.config).requires_grad_(False)
    convert(quick.transformer, precision)
    exact, rounded = (each(windows_of(CONFIG, SENTENCES, [0, 3])) for each in (reader, quick))
    assert not exact.equal(rounded)
    assert torch.cosine_similarity(exact, rounded).min() > 0.99


@pytest.mark.parametrize(
    ("processor", "expected"),
    [
        ({"avx512_bf16": True, "avx512_vnni": True, "avx2": True}, "bfloat16"),
        ({"avx_vnni": True, "avx2": True}, "int8"),
        ({"avx2": True}, "float32"),
        ({}, "float32"),
    ],
)
def test_the_processor_chooses_the_precision_but_not_for_a_model_of_an_earlier_release(
    monkeypatch, processor, expected
):
    monkeypatch.delenv("SEGFORMER_PRECISION")
    monkeypatch.setenv("SEGFORMER_DEVICE", "cpu")
    monkeypatch.setattr("torch.cpu.get_capabilities", lambda: processor)
    assert (precision_for(CONFIG), precision_for(ModelConfig(encoder="none"))) == (expected, "float32")


def test_an_unknown_precision_is_named(monkeypatch):
    monkeypatch.setenv("SEGFORMER_PRECISION", "half")
    with pytest.raises(UserError, match="SEGFORMER_PRECISION is 'half'"):
        precision_for(CONFIG)


def test_a_bert_reads_the_paragraphs_too(tiny_encoder):
    bert = Reader(replace(CONFIG, encoder=tiny_encoder, reader_layers=1))
    plain, with_breaks = (bert(windows_of(CONFIG, SENTENCES, starts)) for starts in ([], [0, 3]))
    assert len(bert.transformer.encoder.layer) == 1 and plain.shape == (6, CONFIG.vector_width)
    assert not torch.allclose(plain[2], with_breaks[2], atol=1e-4)


def test_a_window_that_is_too_long_for_a_bert_gives_every_sentence_a_vector(tiny_encoder):
    config = replace(CONFIG, encoder=tiny_encoder, reader_layers=1, window_tokens=2000)
    bert, (window,) = Reader(config), windows_of(config, SENTENCES * 40)
    assert len(bert._tokenize_window(window)[0]) > bert.transformer.config.max_position_embeddings
    vectors = bert([window])
    assert len(vectors) == 240 and vectors.any(dim=1).all()


def test_an_encoder_that_cannot_be_a_reader_is_named(tiny_encoder, tiny_reader, tmp_path):
    other = shutil.copytree(tiny_encoder, tmp_path / "other")
    (other / "config.json").write_text('{"model_type": "distilbert"}')
    with pytest.raises(UserError, match="needs ModernBERT, BERT, RoBERTa or XLM-R"):
        Reader(replace(CONFIG, encoder=str(other)))
    with pytest.raises(UserError, match="has 4 layers, not 5"):
        Reader(replace(CONFIG, encoder=tiny_reader, reader_layers=5))
