import json
from dataclasses import replace

import pytest

import segformer
from segformer.corpus.errors import UserError
from segformer.corpus.formats.jsonl import record_as_json
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.partition import subset_of
from segformer.corpus.values.segmentation import Guess, Segmentation
from segformer.model.checkpoints.archive import essays_learned, pack, unpack
from segformer.model.checkpoints.checkpoint import Checkpoint
from segformer.model.methods.registry import segformer_for
from segformer.model.segmenting.options import Options
from segformer.model.training.examples import Example
from segformer.model.training.finetuning.choices import chosen_threshold, labels_of
from segformer.model.training.finetuning.comparison import Comparison, LabelComparison
from segformer.model.training.finetuning.dataset import Corrected, Dataset
from segformer.model.training.finetuning.report import Report
from segformer.model.training.finetuning.run import finetune
from tests.ledgers import finished, ledger, ledgers
from tests.model.essays import ESSAYS, essay_in


@pytest.fixture(scope="module")
def tuned(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tuned") / "model"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SEGFORMER_HOME", str(folder.parent))
        return folder, finetune(Dataset.of(ledgers(10, 10)), folder)


def test_it_learns_a_convention_and_its_labels(tuned):
    folder, report = tuned
    assert (report.essays, report.comparison.essays, report.comparison.verdict) == (10, 10, "better")
    assert report.comparison.after["edits"].value < report.comparison.before["edits"].value / 2
    essay, truth = ledger(1000)
    assert next(segformer_for("en", str(folder)).propose([essay], Options())).segmentation == truth
    assert Checkpoint.open(folder).encoder_key == Checkpoint.open("english-fast").encoder_key


def test_its_labels_have_probabilities_are_scored_and_travel_with_it(tuned, tmp_path):
    folder, report = tuned
    labels = report.comparison.labels
    assert (report.labels, labels.before.value, labels.after.accuracy.value) == (("food", "weather"), 0, 1)
    assert Report.from_json(json.loads((folder / "finetuning.json").read_bytes())) == report
    unpack(pack(folder), tmp_path, "model.zip")
    assert Checkpoint.open(tmp_path).hash == Checkpoint.open(folder).hash
    records = finished(map(ledger, range(1000, 1003)))
    result = segformer.segment(records[0], model=tmp_path, max_sentences=2)
    assert all(each.label and 0.5 < each.label_probability <= 1 for each in result.segments)
    assert record_as_json(result.record)["segments"][0]["label_probability"] == result.segments[0].label_probability
    # It labels the true segments, however badly it cuts.
    assert segformer.evaluate(records, model=tmp_path, segments=1).as_json()["labels"]["accuracy"] == 1
    assert "labels" not in segformer.evaluate(records).as_json()


def test_it_keeps_the_scales(tuned, english):
    model, essay = segformer_for("en", str(tuned[0])), essay_in(*sorted(ESSAYS.glob("*-*")))
    proposals = [model.trace(essay, Options(granularity=each)).proposal for each in ("fine", "medium", "coarse")]
    fine, medium, coarse = (len(proposal.segmentation.segments) for proposal in proposals)
    assert fine > medium > coarse
    assert len({proposal.probabilities for proposal in proposals}) == 3
    assert proposals[2].threshold == english.config.scale_thresholds["coarse"]


def test_with_levels_it_learns_each_at_its_scale(tmp_path):
    def nested(essay, truth):
        """Only the second boundary opens a topic."""
        return Corrected(
            essay, Segmentation.nested(len(essay), dict.fromkeys(truth.boundaries, 2) | {truth.starts[2]: 1})
        )

    report = finetune(Dataset.of([nested(*each) for each in ledgers(8, 4)], options=Options(levels=2)), tmp_path / "m")
    for comparison in (*report.by_level, report.comparison):
        assert comparison.after["edits"].value < comparison.before["edits"].value
    assert len(report.by_level) == 1
    assert Checkpoint.open(tmp_path / "m").config.scale_thresholds["medium"] == report.threshold


def test_held_out_essays_change_neither_weights_nor_threshold(tmp_path):
    corrected = ledgers(3, 2)
    spoiled = [*corrected[:3], *(Corrected(essay, Segmentation.of(len(essay), [1])) for essay, _ in corrected[3:])]
    reports = [finetune(Dataset.of(each), tmp_path / name) for name, each in (("a", corrected), ("b", spoiled[::-1]))]
    assert Checkpoint.open(tmp_path / "a").hash == Checkpoint.open(tmp_path / "b").hash
    assert reports[0].comparison != reports[1].comparison
    relisted = [
        Essay.from_sentences([f"{s}  " for s in essay.sentences], id="x", language="en") for essay, _ in corrected
    ]
    known = [essay.is_among(essays_learned(tmp_path / "a")) for essay in relisted]
    assert known == [True] * 3 + [False] * (len(corrected) - 3)


def test_the_adapter_can_learn_too(tmp_path):
    report = finetune(Dataset.of(ledgers(4, 1)), tmp_path / "model", adapter=True)
    assert Checkpoint.open(tmp_path / "model").encoder_key != Checkpoint.open("english-fast").encoder_key
    assert report.curve[-1].loss < report.curve[1].loss


@pytest.mark.parametrize("during", ["Rehearsing", "Testing"])
def test_an_interruption_leaves_nothing_behind(tmp_path, during):
    def interrupt(activity, done, total):
        if activity == during:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        finetune(Dataset.of(ledgers(3, 1)), tmp_path / "models" / "new", progress=interrupt)
    assert list(tmp_path.glob("models/*")) == []


def test_essays_stay_held_out_as_a_project_grows_and_are_the_exports():
    small, large = (Dataset.of(map(ledger, range(size))) for size in (20, 200))
    assert set(small.testing) < set(large.testing)
    assert {subset_of(each.essay) for each in large.learning} == {"train"}
    assert {subset_of(each.essay) for each in large.testing} == {"validation", "test"}


def test_given_test_essays_are_not_learned_and_those_that_the_base_learned_do_not_test(tuned):
    learned, fresh = ledgers(1), ledgers(4, first=500)
    dataset = Dataset.of(fresh, str(tuned[0]), testing=[*learned, fresh[0]])
    assert (list(dataset.testing), set(dataset.learning)) == ([fresh[0]], set(fresh[1:]))


@pytest.mark.parametrize(("german", "base", "left_out"), [(1, "english-fast", 1), (5, "multilingual", 0)])
def test_the_languages_choose_the_base(german, base, left_out):
    corrected = ledgers(20)
    corrected[:german] = [Corrected(replace(essay, language="de"), truth) for essay, truth in corrected[:german]]
    dataset = Dataset.of(corrected)
    assert (dataset.base.name, dataset.left_out, "de" in dataset.languages) == (base, left_out, not left_out)


def test_too_few_essays_are_refused_however_often_they_are_repeated():
    with pytest.raises(UserError, match=r"at least 3 .* has 2, besides 4 held out"):
        Dataset.of(ledgers(2, 4) * 3)


RIGHT, NONE, SHREDDED = Segmentation.of(40, [20]), Segmentation.of(40), Segmentation.of(40, [18, 19, 20, 21, 22])


@pytest.mark.parametrize(
    ("before", "after", "verdict", "warns"),
    [
        ([NONE] * 10, [RIGHT] * 10, "better", False),
        ([NONE] * 9, [RIGHT] * 9, "perhaps", True),
        ([NONE] * 6 + [RIGHT] * 4, [RIGHT] * 6 + [NONE] * 4, "perhaps", False),
        ([RIGHT] * 10, [RIGHT] * 10, "no better", False),
        ([NONE] * 10, [SHREDDED] * 10, "no better", False),
        ([NONE] * 6, [RIGHT] * 4 + [SHREDDED] * 2, "no better", True),
        ([], [], "untested", True),
    ],
)
def test_the_table_decides_what_is_offered(before, after, verdict, warns):
    comparison = Comparison.of([RIGHT] * len(before), before, after)
    assert (comparison.verdict, bool(comparison.warning)) == (verdict, warns)
    assert comparison.is_offered == (verdict in ("better", "perhaps"))


def labelled(*labels):
    return RIGHT.with_guesses({(start, 1): Guess(label) for start, label in zip((0, 20), labels, strict=True)})


@pytest.mark.parametrize(
    ("cuts", "labels", "verdict"),
    [
        ((RIGHT, RIGHT), (RIGHT, labelled("a", "b")), "better"),
        ((RIGHT, RIGHT), (RIGHT, labelled("a", "a")), "no better"),
        ((RIGHT, RIGHT), (labelled("a", "b"), labelled("a", "b")), "no better"),
        ((RIGHT, NONE), (RIGHT, labelled("a", "b")), "no better"),
        ((NONE, RIGHT), (labelled("a", "b"), labelled("b", "a")), "no better"),
    ],
)
def test_a_model_that_labels_better_and_cuts_no_worse_is_offered(cuts, labels, verdict):
    on_labels = LabelComparison.of(*([each] * 10 for each in (labelled("a", "b"), *labels)))
    assert replace(Comparison.of(*([each] * 10 for each in (RIGHT, *cuts))), labels=on_labels).verdict == verdict


def test_a_small_gain_moves_the_threshold_only_on_many_essays():
    errors = {0.25: 0.30, 0.6: 0.27}
    assert [chosen_threshold(errors, essays, usual=0.25) for essays in (2, 20)] == [0.25, 0.6]


def test_one_label_alone_is_not_learned():
    examples = [Example.of(*each) for each in ledgers(6)]
    meals = [replace(each, sections=tuple(s for s in each.sections if s.label == "food")) for each in examples]
    assert (labels_of(examples), labels_of(meals)) == (("food", "weather"), ())


def test_an_essay_that_is_excluded_as_a_whole_is_neither_learned_nor_tested():
    kept, others = ledgers(3, 1), ledgers(5, 3)
    gone = [each._replace(essay=replace(each.essay, excluded=tuple(range(len(each.essay))))) for each in others]
    dataset = Dataset.of([*gone, *kept])
    assert (len(dataset.learning), len(dataset.testing)) == (3, 1)
