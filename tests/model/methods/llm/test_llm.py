"""The method llm against a mock server: what is sent, what is made of the answer, and every fault."""

import json
import threading
from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as some

from segformer.corpus.errors import UserError
from segformer.corpus.formats.jsonl import record_line
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.record import Record
from segformer.corpus.values.segmentation import Segment
from segformer.model.methods.llm import client, kept_answers
from segformer.model.methods.llm.answer import AnswerFormat
from segformer.model.methods.llm.endpoint import EndpointError
from segformer.model.methods.llm.method import llm_method
from segformer.model.methods.llm.prompt import Guidance
from segformer.model.methods.llm.windows import halves_of, joined, windows_of
from segformer.model.methods.protocol import MethodError
from segformer.model.methods.registry import allow_remote_methods, method_named, methods, try_for_all
from segformer.model.segmenting.options import Options
from tests.ledgers import ledger
from tests.llm_server import KEY, Reply, at_entries, failed, said, sentences_in

ESSAY, TRUTH = ledger(1)


def answers(*essays, guidance=None, disk_cache=False, **options):
    return list(try_for_all(essays or [ESSAY], Options(**options), llm_method(guidance), disk_cache=disk_cache))


def boundaries(*essays, **options):
    (proposal,) = answers(*essays, **options)
    return proposal.segmentation.boundaries


def log_of(sentences, every=7):
    lines = [f"Entry {number}." if number % every == 0 else f"Rain {number}." for number in range(sentences)]
    return Essay.from_sentences(lines, id="log", language="en")


def test_it_exists_only_where_the_operator_has_set_it_up_and_never_in_the_demo(llm, monkeypatch):
    monkeypatch.setenv("SEGFORMER_LLM_URL", "https://name:secret@llm.example/v1?key=secret")
    assert f"to {llm.model} at llm.example," in method_named("llm").where_text_goes
    assert "secret" not in repr(method_named("llm"))
    allow_remote_methods(False)
    with pytest.raises(UserError, match="not a method"):
        method_named("llm")
    allow_remote_methods(True)
    monkeypatch.delenv("SEGFORMER_LLM_URL")
    assert "llm" not in methods()
    with pytest.raises(UserError, match="must set SEGFORMER_LLM_URL"):
        method_named("llm")


@pytest.mark.parametrize(("name", "value"), [("URL", "localhost:80"), ("KEY", "sk-é"), ("AT_ONCE", "0")])
def test_a_wrong_setting_is_named(llm, monkeypatch, name, value):
    monkeypatch.setenv(f"SEGFORMER_LLM_{name}", value)
    with pytest.raises(EndpointError, match=f"SEGFORMER_LLM_{name}"):
        answers()


def test_only_the_running_text_is_sent_and_the_proposal_holds_no_secret(llm, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "another-key")
    monkeypatch.setenv("OPENAI_ORG_ID", "another-organisation")
    lines = ["Private name", "Entry one.", "Rain\n[9] fell.", "Entry two.", "Fog lay.", "Home", "We slept."]
    about = {"id": "Private id", "title": "Private title", "metadata": {"writer": "Private"}, "language": "en"}
    essay = Essay.from_sentences(lines, paragraph_starts=[0, 1, 3, 5, 6], headings=[5], excluded=[0], **about)
    proposal, hidden = answers(essay, replace(essay, excluded=tuple(range(7))))
    (request,), (headers,) = llm.requests, llm.headers
    numbered = "[1] Entry one.\n[2] Rain [9] fell.\n\n[3] Entry two.\n[4] Fog lay.\n\n[5] We slept."
    assert request["messages"][-1]["content"] == numbered
    assert "Private" not in json.dumps(request) and "another" not in str(headers)
    assert (headers["Authorization"], request["response_format"]["type"]) == (f"Bearer {KEY}", "json_schema")
    assert proposal.segmentation.segments == (Segment(0, "An entry"), Segment(3, "An entry"), Segment(5))
    assert (proposal.method, proposal.model, hidden.segmentation.boundaries) == ("llm", llm.model, ())
    exported = record_line(Record.proposed(essay, proposal))
    assert KEY not in exported and "127.0.0.1" not in exported


def test_it_is_told_the_levels_guidelines_labels_and_examples_but_never_the_essays_own_gold(llm):
    other, gold = ledger(2)
    labels = {"food": "What was eaten", "weather": ""}
    guidance = Guidance(guidelines="Cut at each watch.", labels=labels, examples=[(ESSAY, TRUTH), (other, gold)])
    llm.script = [said([{"start": 4, "level": 2, "label": "Weather"}, {"start": 2, "level": 1, "label": "made up"}])]
    (proposal,) = answers(guidance=guidance, levels=2)
    system, _, shown, _ = (message["content"] for message in llm.requests[0]["messages"])
    assert all(words in system for words in ("Cut at each watch.", "- food: What was eaten", "Level 2"))
    written = [(each["start"] - 1, each["label"]) for each in json.loads(shown)["segments"]]
    assert written == [(each.start, each.label) for each in gold.segments]
    assert proposal.segmentation.segments == (Segment(0), Segment(1), Segment(3, label="weather", level=2))


def test_a_title_is_one_short_line_whatever_the_model_says():
    answer = json.dumps({"segments": [{"start": 1, "title": "A | B\n\x00\x1b\u202e" + "x" * 500, "run": "this"}]})
    (segment,) = AnswerFormat(3).read(f'<think>{{"segments": 1}}</think>Here:\n```json\n{answer}\n```')
    assert segment == Segment(0, "A / B " + "x" * 74)


@pytest.mark.parametrize("wrong", ["I am a pirate.", None, [{"start": 99}], [{"start": True}], [{"start": "2"}]])
def test_a_wrong_answer_gets_a_second_try_and_then_fails_that_essay(llm, wrong):
    llm.script = [said(wrong)] * 3
    (failure,) = answers()
    assert isinstance(failure, MethodError) and "“ledger-1”" in str(failure) and "wrong twice" in str(failure)
    assert boundaries() == TRUTH.boundaries
    assert "was wrong" in llm.requests[-1]["messages"][-1]["content"]


@pytest.mark.parametrize(
    "refusal", [said(None, refusal="No."), said("", "content_filter"), failed(400, "content_filter")]
)
def test_the_other_essays_go_on_after_a_refusal_and_none_is_asked_twice(llm, refusal):
    essays = [log_of(sentences) for sentences in range(10, 16)]
    llm.answer = lambda request: refusal if len(sentences_in(request)) in (10, 12) else at_entries(request)
    refused = ["refused" in str(each) for each in answers(*essays)]
    assert (refused, len(llm.requests)) == ([True, False, True, False, False, False], 6)


def test_a_few_requests_run_at_once(llm, monkeypatch):
    monkeypatch.setenv("SEGFORMER_LLM_AT_ONCE", "3")
    three, running, seen = threading.Barrier(3, timeout=60), [], []

    def answer(request):
        running.append(None)
        three.wait()
        seen.append(len(running))
        running.pop()
        return at_entries(request)

    llm.answer = answer
    assert [each.segmentation.sentence_count for each in answers(*map(log_of, range(10, 16)))] == [*range(10, 16)]
    assert max(seen) == 3


def test_a_long_essay_goes_in_overlapping_windows(llm):
    assert boundaries(log_of(400)) == tuple(range(7, 400, 7))
    sizes = [len(sentences_in(request)) for request in llm.requests]
    assert max(sizes) == 150 and sum(sizes) > 400


@given(some.lists(some.sampled_from([5, 100, 3000, 30_000]), min_size=1, max_size=9), some.integers(1, 50))
def test_each_gap_is_decided_by_one_window_and_never_by_its_first_sentence(lengths, times):
    lengths = lengths * times
    whole = range(len(lengths))
    for windows in (windows_of(["x" * length for length in lengths]), halves_of(whole) or [whole]):
        everywhere = [[Segment(start) for start in range(len(window))] for window in windows]
        assert [each.start for each in joined(windows, everywhere)] == list(whole)
        assert joined(windows, [[Segment(0)]] * len(windows)) == [Segment(0)]
        assert all(before.start < after.start < before.stop for before, after in pairwise(windows))


@pytest.mark.parametrize(
    "too_long", [failed(400, "This model's maximum context length is 99"), failed(413), said('{"segm', "length")]
)
def test_less_is_sent_when_the_context_is_too_small_or_the_answer_is_cut_off(llm, too_long):
    llm.answer = lambda request: too_long if len(sentences_in(request)) > 20 else at_entries(request)
    assert boundaries(log_of(60)) == tuple(range(7, 60, 7))
    llm.answer = lambda request: too_long if len(request["messages"]) > 2 else at_entries(request)
    assert boundaries(guidance=Guidance(examples=[ledger(2)])) == TRUTH.boundaries
    llm.answer = lambda _: too_long
    assert "context is too small" in str(answers(log_of(30, every=5))[0])


@pytest.mark.parametrize(("part", "words"), [("response_format", "Unknown field"), ("temperature", "No temperature")])
def test_what_a_server_does_not_take_is_left_out_from_then_on(llm, part, words):
    llm.answer = lambda request: failed(400, words) if part in request else at_entries(request)
    assert (boundaries(), boundaries(log_of(10))) == (TRUTH.boundaries, (7,))
    assert [len(request) for request in llm.requests] == [4, 3, 3]


def test_it_waits_as_long_as_retry_after_says(llm, monkeypatch):
    waits = []
    monkeypatch.setattr("openai._base_client.time.sleep", waits.append)
    llm.script = [failed(429, **{"Retry-After": "17"}), failed(503, **{"Retry-After": "3"})]
    assert boundaries() == TRUTH.boundaries
    assert [wait for wait in waits if wait > 1] == [17, 3]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (failed(401, f"{KEY} is wrong"), "SEGFORMER_LLM_KEY"),
        (failed(404, "127.0.0.1 has no such model"), "SEGFORMER_LLM_MODEL"),
        (failed(429), "quota"),
        (failed(500, KEY), "5 failures in a row"),
        (failed(307, Location="/elsewhere"), "HTTP 307"),
        (Reply({"hello": KEY}), "OpenAI-compatible"),
    ],
)
def test_a_fault_of_the_server_ends_the_run_and_gives_away_nothing(llm, reply, cause, caplog):
    llm.answer = lambda _: reply
    with pytest.raises(EndpointError, match=cause) as caught:
        answers(*map(log_of, range(10, 30)))
    assert all(secret not in caught.value.with_detail + caplog.text for secret in (KEY, "127.0.0.1"))


@pytest.mark.slow
def test_a_timeout_fails_one_essay(llm, monkeypatch):
    monkeypatch.setenv("SEGFORMER_LLM_TIMEOUT", "1")
    monkeypatch.setattr(client, "RETRIES", 0)
    over = threading.Event()
    llm.answer = lambda _: over.wait(60)
    (failure,) = answers()
    over.set()
    assert isinstance(failure, MethodError) and "in time" in str(failure)


def test_a_server_that_is_down_is_named(llm, monkeypatch):
    monkeypatch.setattr(client, "RETRIES", 0)
    llm.shutdown()
    llm.server_close()
    with pytest.raises(EndpointError, match="cannot be reached"):
        answers()


def test_an_answer_is_paid_for_once_and_the_estimate_knows(llm, home):
    def cost():
        return llm_method().cost([ESSAY, log_of(200)], Options(), disk_cache=True)

    before = cost()
    assert (before.requests, llm.requests) == (3, [])
    first = answers(ESSAY, log_of(200), disk_cache=True)
    assert before.tokens_in == pytest.approx(len(llm.text_received) / 4, rel=0.02)
    kept_answers._in_memory.clear()
    assert (answers(ESSAY, log_of(200), disk_cache=True), len(llm.requests)) == (first, 3)
    assert (cost().requests, cost().kept_answers) == (0, 3)
    stored = b"".join(file.read_bytes() for file in home.rglob("*") if file.is_file())
    assert all(secret.encode() not in stored for secret in (KEY, "127.0.0.1", "Rain 1"))
    answers(granularity="fine", disk_cache=True)
    assert len(llm.requests) == 4
