import json
import shutil

import pytest

from segformer.corpus.errors import UserError
from segformer.corpus.values.proposal import Proposal
from segformer.corpus.values.record import Record
from segformer.corpus.values.segmentation import Segment, Segmentation
from segformer.model.checkpoints.archive import REPORT
from segformer.model.checkpoints.checkpoint import SHIPPED
from segformer.model.methods.evaluation import evaluation_of
from segformer.model.methods.request import Request
from tests.annotations.examples import essay
from tests.methods import register

PATHS = Segmentation(8, (Segment(0, "A | a"), Segment(2, "A | b"), Segment(4, "B"), Segment(7, "Sources")))


class Outlines:
    def propose(self, essays, options, progress=None):
        found = Segmentation.nested(8, {2: 1, 4: options.levels})
        return (Proposal(segmentation=found, method="c99") for _ in essays)


@pytest.fixture(autouse=True)
def method(monkeypatch):
    register(monkeypatch, "c99", Outlines())


def evaluated(truth, levels, warn=pytest.fail, **lines):
    records = [Record(essay=essay(**lines), segmentation=truth)]
    return evaluation_of(Request.of(method="c99", levels=levels), records, "the corpus", warn)


def test_paths_give_levels_only_when_levels_are_asked_for():
    flat, nested = evaluated(PATHS, 1), evaluated(PATHS, 2)
    assert flat.scores["recall"].value == 2 / 3 and "by_level" not in flat.as_json()
    assert (nested.scores, nested.baselines) == (flat.scores, flat.baselines)
    assert [(each["level"], each["recall"]) for each in nested.as_json()["by_level"]] == [(1, 0)]


def test_own_levels_come_before_paths():
    own = Segmentation(8, (Segment(0, "A | a"), Segment(2, "A | b"), Segment(4, "B", level=2)))
    assert evaluated(own, 2).by_level[1].scores["f1"].value == 1


def test_a_flat_truth_is_said_to_be_flat():
    warnings = []
    assert evaluated(Segmentation.of(8, [2, 4]), 2, warnings.append).by_level[1].scores["recall"].value == 0.5
    assert "No essay in the corpus has levels" in warnings[0]


def test_excluded_lines_count_for_no_method_and_no_baseline():
    found = evaluated(PATHS, 1, excluded=(7,), paragraph_starts=(0, 2, 4, 7))
    assert (found.scores["f1"].value, found.baselines["every paragraph"]["f1"].value) == (1, 1)
    with pytest.raises(UserError, match="Every sentence in the corpus is excluded"):
        evaluated(PATHS, 1, excluded=range(8))


@pytest.mark.parametrize("method", ["segformer", "auto", "transeg"])
def test_no_method_is_scored_on_what_its_model_was_fine_tuned_on(method, monkeypatch, tmp_path):
    register(monkeypatch, method, Outlines())
    folder = shutil.copytree(SHIPPED / "multilingual", tmp_path / "tuned")
    (folder / REPORT).write_text(json.dumps({"learned": [essay("a").hash]}))
    records, warnings = [Record(essay=essay(name), segmentation=PATHS) for name in "abc"], []
    assert (
        evaluation_of(Request.of(method=method, model=str(folder)), records, "the corpus", warnings.append).essays == 2
    )
    assert "fine-tuned on 1 of the 3 essays" in warnings[0]
