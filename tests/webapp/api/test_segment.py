import json

import numpy as np
import pytest
from typer.testing import CliRunner

from segformer.annotations.model_versions import activate_version, add_version
from segformer.cli.main import app
from segformer.model.checkpoints.archive import pack
from segformer.model.checkpoints.checkpoint import SHIPPED
from segformer.model.encoding.download import EncoderUnavailable
from tests.doc_examples import python_of
from tests.model.conftest import expected_of

BEES = expected_of("english-fast")["sentences"]
ASKED = {"sentences": BEES, "language": "en", "segments": 3}


@pytest.mark.parametrize(
    "options", [{"threshold": 0.04, "levels": 2, "segments": 2}, {"method": "c99", "segments": 2, "max_sentences": 4}]
)
def test_the_answer_is_what_the_command_prints(api, tmp_path, options):
    text = " ".join(BEES[:6]) + "\n\n" + " ".join(BEES[6:])
    (tmp_path / "bees.txt").write_text(text)
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    printed = CliRunner().invoke(app, ["segment", str(tmp_path / "bees.txt"), "--format=jsonl", *flags]).stdout
    record = api.post("/segment", json={"text": text, "id": "bees", **options}).json()
    assert record["steps"] and record["segments"][1:]
    expected = json.loads(printed, parse_float=rounded)
    assert (expected.pop("id_is_file_name"), record.pop("id_is_file_name")) == (True, False)
    assert json.loads(json.dumps(record), parse_float=rounded) == expected


def rounded(number):
    return pytest.approx(float(number), abs=1e-3)


def test_chunks_keep_to_the_size_and_lead_into_the_text_that_was_sent(api):
    text = "# Bees\r\n\r\n" + "\r\n".join(BEES) + "\r\n\r\n" + "and so on " * 40
    record = api.post("/segment", json={"text": text, "max_size": 300, "min_size": 100, "chunks": True}).json()
    assert len(record["chunks"]) == len(record["segments"])
    for chunk in record["chunks"]:
        assert chunk["text"] == text[chunk["start_char"] : chunk["end_char"]] and chunk["headings"] == ["Bees"]
        assert 100 <= len(chunk["text"]) <= 300
    empty = api.post("/segment", json={"text": "", "chunks": True}).json()
    assert empty["segments"] == empty["chunks"] == []


def test_given_sentences_are_not_split_again_and_nothing_is_stored(api, home):
    before = {file: file.stat().st_mtime_ns for file in home.rglob("*") if not file.name.endswith("-shm")}
    record = api.post("/segment", json={"sentences": ["One. Two.", "Three."], "language": "en", "segments": 5}).json()
    assert record["sentences"] == ["One. Two.", "Three."]
    assert record["warnings"] == ["The essay cannot have 5 segments: it has room for only 2."]
    assert before == {file: file.stat().st_mtime_ns for file in home.rglob("*") if not file.name.endswith("-shm")}


def test_given_sentences_keep_their_heading_levels_and_exclusions(api):
    layout = {"headings": [1, 8], "heading_levels": [1, 2], "excluded": [0]}
    sentences = ["A pupil", "Bees", *BEES[:6], "Hives", *BEES[6:]]
    record = api.post("/segment", json={"sentences": sentences, **layout, "levels": 2, "threshold": 1}).json()
    assert {name: record[name] for name in layout} == layout
    assert [(each["start"], each["level"]) for each in record["segments"]] == [(0, 1), (8, 2)]


def test_attention_stops_at_the_barriers_of_its_step(api):
    plain = api.post("/segment", json=ASKED).json()
    record = api.post("/segment", json={**ASKED, "attention": {"step": 1}}).json()
    assert "attention" not in plain and record["steps"] == plain["steps"]
    attention = record["attention"]
    (barrier,) = attention["barriers"]
    forward, backward = np.array(attention["forward"]), np.array(attention["backward"])
    assert record["steps"][0]["added"] == [barrier] and attention["probabilities"][barrier - 1] is None
    assert np.allclose([forward.sum(1), backward.sum(1)], 1, atol=1e-4)
    assert not (np.triu(forward, 1).any() or forward[barrier:, :barrier].any() or backward[:barrier, barrier:].any())
    window = api.post("/segment", json={**ASKED, "attention": {"step": 1, "start": 3, "size": 4}}).json()["attention"]
    assert np.allclose(window["forward"], forward[3:7, 3:7], atol=1e-5)
    assert window["probabilities"] == attention["probabilities"][3:6]


def test_a_project_lends_its_active_model(api, database, me):
    version = add_version(database, me, 1, archive=pack(SHIPPED / "english-fast"), hash="abc", languages=("en",))
    activate_version(database, me, 1, version.number)
    assert api.post("/segment", json={**ASKED, "project_id": 1}).json()["made_by"]["name"] == version.name
    assert api.post("/segment", json=ASKED).json()["made_by"]["name"] == "english-fast"


def test_a_mistake_is_named_in_one_sentence(api):
    mistakes = [
        ({}, 400, "either text or sentences"),
        ({**ASKED, "max_size": 5, "min_size": 6}, 400, "must not be above"),
        ({"text": "Secret \ud800."}, 422, "field text is wrong"),
        ({"sentences": ["Secret \ud800."]}, 400, "U+D800"),
        ({"sentences": ["Secret.", " "]}, 400, "Sentence 1 is empty"),
        ({"sentences": ["Secret."] * 100_001}, 413, "100,000 sentences"),
        ({"text": "Secret.", "headings": [0]}, 400, "go with sentences"),
        ({**ASKED, "paragraph_starts": [10**30]}, 400, "rising sentence numbers"),
        ({**ASKED, "model": str(SHIPPED / "english-fast")}, 422, "field model is wrong"),
        ({**ASKED, "model": "english-fast", "project_id": 1}, 400, "either model or project_id"),
        ({**ASKED, "project_id": 2}, 404, "no project 2"),
        ({**ASKED, "granularty": "fine"}, 422, "granularty is not known"),
        ({**ASKED, "threshold": float("nan")}, 422, "field threshold is wrong"),
        ({**ASKED, "segments": 10**30}, 422, "field segments is wrong"),
        ({**ASKED, "language": "\ud800"}, 422, "field language is wrong"),
        ({**ASKED, "method": "c99", "attention": {}}, 400, "Only the method segformer"),
        ({**ASKED, "attention": {"step": 3}}, 400, "from 0 to 2"),
        ({**ASKED, "attention": {"start": 17}}, 400, "from 0 to 16"),
        ({**ASKED, "attention": {"head": 99}}, 400, "no head 99"),
        ({**ASKED, "attention": {"size": 201}}, 422, "attention.size is wrong"),
        (["Secret."], 422, "must be a JSON object"),
    ]
    for body, status, cause in mistakes:
        response = api.post("/segment", content=json.dumps(body), headers={"Content-Type": "application/json"})
        assert (response.status_code, cause in response.text) == (status, True), response.text
        assert "Secret" not in response.text and BEES[0] not in response.text


def test_a_model_that_cannot_be_loaded_is_not_the_callers_fault(api, monkeypatch):
    def fail(*_, **__):
        raise EncoderUnavailable("The encoder could not be downloaded.")

    monkeypatch.setattr("segformer.model.methods.registry.propose_for_all", fail)
    assert api.post("/segment", json=ASKED).status_code == 503


def test_the_example_of_the_manual_runs(api, monkeypatch):
    monkeypatch.setenv("TOKEN", "of no account")
    monkeypatch.setattr("httpx.Client", lambda **_: api)
    names = {}
    exec(python_of("docs/api.md"), names)
    assert names["record"]["attention"]["barriers"] == names["record"]["steps"][0]["added"]
