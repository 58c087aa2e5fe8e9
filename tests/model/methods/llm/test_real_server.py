"""The protocol against a real server, if SEGFORMER_TEST_LLM_URL names one. docs/language-model.md says how."""

import os

import pytest

from segformer.corpus.values.essay import Essay
from segformer.model.methods.llm.client import TooLongError, client_for
from segformer.model.methods.llm.endpoint import Endpoint
from segformer.model.methods.llm.method import llm_method
from segformer.model.methods.llm.prompt import Guidance
from segformer.model.methods.registry import propose_for_all
from segformer.model.segmenting.options import Options

URL = os.environ.get("SEGFORMER_TEST_LLM_URL", "")

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not URL, reason="SEGFORMER_TEST_LLM_URL is not set")]


@pytest.fixture(autouse=True)
def real_server(monkeypatch):
    monkeypatch.setenv("SEGFORMER_LLM_URL", URL)
    monkeypatch.setenv("SEGFORMER_LLM_MODEL", "SmolLM2-135M-Instruct")
    monkeypatch.setenv("SEGFORMER_LLM_TIMEOUT", "1800")


def test_the_server_takes_the_schema_and_its_answer_becomes_a_proposal():
    sentences = ["Bees make honey.", "They live in hives.", "Lava is hot.", "It flows from volcanoes."]
    essay = Essay.from_sentences(sentences, id="two topics", language="en")
    method = llm_method(Guidance(labels={"animals": "", "geology": ""}))
    (proposal,) = propose_for_all([essay], Options(levels=2), method)
    assert proposal.model == "SmolLM2-135M-Instruct"
    assert any(each.heading for each in proposal.segmentation.segments)
    assert not client_for(Endpoint.from_environment())._unsupported


def test_a_context_that_is_too_small_is_recognised():
    with pytest.raises(TooLongError):
        client_for(Endpoint.from_environment()).ask([{"role": "user", "content": "bee " * 9000}], {"type": "object"})
