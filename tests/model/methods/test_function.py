import sys

import numpy as np
import pytest

from segformer.corpus.errors import UserError
from segformer.corpus.values.essay import Essay
from segformer.model.methods import installed, registry
from segformer.model.methods.protocol import MethodError
from segformer.model.methods.request import Request
from tests.methods import every_third, fails_on_lava

LINES = ["Ann Smith", "Bees", "One.", "Two.", "Three.", "Hives", "Four.", "Five."]
ESSAY = Essay.from_sentences(
    LINES, id="bees", language="en", paragraph_starts=(0, 1, 2, 4, 5, 6), headings=(1, 5), excluded=(0,)
)


def propose(function, essay=ESSAY, warn=pytest.fail, **options):
    (proposal,) = Request.of(method=registry.operators_method(function), **options).propose([essay], warn)
    return proposal


def test_a_function_reads_only_the_running_text_and_headings_start_segments():
    seen = []

    def second(sentences, paragraph_starts):
        seen.append((sentences, paragraph_starts))
        return np.array([1])

    proposal = propose(second)
    assert (proposal.method, proposal.segmentation.boundaries, proposal.probabilities) == ("second", (3, 5), None)
    propose(second, paragraphs=False)
    propose(second, Essay.from_sentences(["Ann Smith"], id="name", language="en", excluded=(0,)))
    body = ["One.", "Two.", "Three.", "Four.", "Five."]
    assert seen == [(body, [0, 2, 3]), (body, [0])]


def test_items_give_probabilities_levels_labels_and_titles():
    items = [{"start": 2, "probability": 0.8, "level": 3, "title": "On\x00\nwax"}, {"start": 0, "label": "Intro"}, 4]
    proposal = propose(lambda *_: items, levels=2)
    found = [(each.start, each.level, each.label, each.heading) for each in proposal.segmentation.segments]
    assert found == [(0, 1, "Intro", None), (4, 2, None, "On wax"), (5, 1, None, None), (7, 1, None, None)]
    assert proposal.probabilities == (None, None, None, 0.8, None, None, None)


def test_a_function_gets_the_options_that_it_names_and_the_user_hears_of_the_others():
    seen, warnings = [], []

    def choosy(sentences, paragraph_starts, language, granularity, threshold=0.4):
        seen.append((language, granularity, threshold))
        return []

    propose(choosy)
    propose(choosy, warn=warnings.append, granularity="fine", threshold=0.9, segments=4)
    assert seen == [("en", "auto", 0.4), ("en", "fine", 0.9)]
    assert warnings == ["The method choosy does not take the option segments, so it has no effect."]


def test_long_segments_are_split_without_probabilities_and_never_after_a_heading():
    assert not {2, 6} & set(propose(lambda *_: [], max_sentences=3).segmentation.boundaries)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (None, "returned None"),
        ("12", "returned a str"),
        ([5], "sentence 5, but the sentences are numbered from 0 to 4"),
        ([-1], "sentence -1"),
        ([1.0], "whole number, but is 1.0"),
        ([False, True], "whole number, but is False"),
        ([0, 0, 1, 0, 1], "sentence 0 twice"),
        ([{"begin": 1}], "the key 'begin'"),
        ([{"start": 1, "level": 4}], "level must be 1, 2 or 3"),
        ([{"start": 1, "probability": float("nan")}], "from 0 to 1, but is nan"),
        ([{"start": 1, "label": 7}], "label must be a string"),
        ((1 // 0 for _ in "x"), "raised ZeroDivisionError"),
    ],
)
def test_a_wrong_answer_names_the_method_the_essay_and_the_cause(answer, cause):
    def mine(sentences, paragraph_starts):
        return answer

    with pytest.raises(MethodError, match=f"The method mine failed on “bees”: .*{cause}"):
        propose(mine)


def test_the_other_essays_go_on():
    essays = [Essay.from_sentences([word, "It is."], id=word, language="en") for word in ("Wax", "Lava", "Rain")]
    first, error, last = Request.of(method=registry.operators_method(fails_on_lava)).attempt(essays, pytest.fail)
    assert first.segmentation.boundaries == last.segmentation.boundaries == (1,)
    assert "too hot; methods.py, line" in error.with_detail and "too hot" not in str(error)


def test_a_function_cannot_pass_for_a_persons_work():
    def imported(sentences, paragraph_starts):
        return [1]

    assert not propose(imported).is_imported


@pytest.fixture
def package(tmp_path, monkeypatch):
    (folder := tmp_path / "cuts-1.0.dist-info").mkdir()
    (folder / "METADATA").write_text("Metadata-Version: 2.1\nName: cuts\nVersion: 1.0\n")
    entries = ["thirds = tests.methods:every_third", "imported = tests.methods:every_third", "lost = not_there:cut"]
    (folder / "entry_points.txt").write_text("\n".join(["[segformer.methods]", *entries]))
    monkeypatch.syspath_prepend(tmp_path)
    installed._installed.cache_clear()
    yield
    installed._installed.cache_clear()


def test_installed_packages_and_the_environment_fill_the_registry(package, monkeypatch):
    monkeypatch.setenv("SEGFORMER_METHODS", "tests.methods:fails_on_lava, c99=tests.methods:every_third")
    offered = registry.everyday_methods()
    assert list(offered) == ["segformer", "transeg", "c99", "texttiling", "thirds", "lost", "fails_on_lava"]
    assert (offered["thirds"].description, offered["c99"].title) == (every_third.__doc__, "C99")
    assert next(registry.propose_for_all([ESSAY], Request().options, "thirds")).method == "thirds"
    with pytest.raises(UserError, match="The method lost cannot be imported"):
        registry.segmenter_for("lost", "en")


def test_only_the_operator_can_name_a_module(tmp_path, monkeypatch):
    (tmp_path / "my_cuts.py").write_text("def cut(sentences, paragraph_starts):\n    return [1]\n")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    with pytest.raises(UserError, match="is not a method"):
        Request.of(method="my_cuts:cut")
    assert "my_cuts" not in sys.modules
    assert propose("my_cuts:cut").method == "my_cuts:cut"
