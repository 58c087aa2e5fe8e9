import json

import pytest

import segformer
from tests.cli.test_segment import run
from tests.methods import fails_on_lava

TOPICS = {"wax": "Wax melts.", "lava": "Lava flows.", "rain": "Rain falls."}
METHOD = ("--method", "tests.methods:fails_on_lava")


@pytest.fixture
def corpus(tmp_path):
    lines = (
        {
            "id": id,
            "language": "en",
            "sentences": [first, "It is so.", "We saw."],
            "segments": [{"start": 0}, {"start": 1}],
        }
        for id, first in TOPICS.items()
    )
    (tmp_path / "gold.jsonl").write_text("\n".join(map(json.dumps, lines)))
    return tmp_path / "gold.jsonl"


def test_segment_goes_on_after_a_failure_and_prints_only_results(corpus):
    done = run("segment", corpus, *METHOD, "--format", "jsonl")
    assert [json.loads(line)["id"] for line in done.stdout.splitlines()] == ["wax", "rain"]
    assert done.exit_code == 1
    assert "fails_on_lava failed on “lava”: it raised ValueError (too hot; methods.py, line" in done.stderr


def test_evaluate_leaves_a_failure_out_and_gives_each_essays_figures(corpus):
    done = run("evaluate", corpus, *METHOD, "--json")
    scores = json.loads(done.stdout)
    assert (scores["essays"], scores["left_out"], scores["f1"]) == (2, ["lava"], 1)
    assert [(each["id"], each["pk"], each["boundaries"]) for each in scores["by_essay"]] == [
        ("wax", 0, [1]),
        ("rain", 0, [1]),
    ]
    assert "failed on 1 of 3 essays" in done.stderr


def test_python_keeps_the_other_results_with_the_error():
    with pytest.raises(segformer.MethodError, match=r"1 of 3 essays.*“text-1”.*too hot") as caught:
        segformer.segment([f"{each} It is so." for each in TOPICS.values()], method=fails_on_lava, language="en")
    assert [result and len(result.segments) for result in caught.value.results] == [2, None, 2]
    assert isinstance(caught.value.__cause__, ValueError)
