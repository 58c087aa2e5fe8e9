"""An evaluation of a function and of predictions, from the job to the closer looks at its report."""

import pytest

from segformer.annotations.campaign.judgements import judging_queue, open_sheet
from segformer.annotations.library.filters import field_values
from segformer.annotations.library.importing import add_records
from segformer.corpus.measures.mistakes import Mistakes, mistakes
from segformer.corpus.values.record import Record
from segformer.corpus.values.segmentation import Segmentation
from segformer.jobs.methods.breakdown import by_column, difference, on_essay, worst_first
from segformer.jobs.methods.contenders import contender_named, contender_names
from segformer.jobs.methods.evaluation import evaluate_project
from segformer.jobs.methods.judging import start_round
from segformer.model.segmenting.options import Options
from tests.annotations.examples import essay, work
from tests.jobs.methods.test_predictions import predict
from tests.jobs.test_importing import Project

GOLD = {"a": (3, 6), "b": (4,), "c": (3, 6), "Lava": (3,), "d": (2,)}


@pytest.fixture
def place(monkeypatch):
    monkeypatch.setenv("SEGFORMER_METHODS", "tests.methods:every_third,tests.methods:fails_on_lava")
    project = Project()
    records = (
        Record(
            essay=essay(name, metadata={"year": 7 + (name == "b")}, excluded=(0,) * (name == "c")),
            annotations=(work("v", *boundaries, role="validator"),),
        )
        for name, boundaries in GOLD.items()
    )
    add_records(*project.place, records)
    predict(project, a=[3, 6], b=[1, 7], c=[3, 5], Lava=[3])
    return project.place


def chosen(place, *names):
    return [contender_named(*place, name, Options()) for name in names]


def test_each_boundary_is_matched_once_and_an_exact_match_comes_first():
    found = mistakes(Segmentation.of(30, [5, 12, 25]), Segmentation.of(30, [4, 5, 10, 13, 20]))
    assert found == Mistakes(exact=(5,), near=(10,), extra=(4, 13, 20), missed=(25,))


def test_menus_offer_functions_and_predictions_and_variants_go_by_name(place):
    everyday = ["SegFormer", "Transeg", "C99", "TextTiling", "every_third", "fails_on_lava", "mine"]
    assert contender_names(*place)[:7] == everyday and "Auto" not in contender_names(*place)
    assert [each.name for each in chosen(place, "c99-lsa", "Auto")] == ["C99 (LSA)", "Auto"]


def test_essays_without_a_proposal_are_named_and_left_out_for_all(place):
    (table,) = evaluate_project(*place, chosen(place, "mine", "fails_on_lava")).tables
    assert table.essays == 3
    assert "mine has no prediction for 1 essay: “d”" in table.note and "failed on “Lava”" in table.note


def test_a_table_is_broken_down_by_essay_by_column_and_against_another(place):
    (table,) = evaluate_project(*place, chosen(place, "mine", "every_third")).tables
    ranked = worst_first(table, "mine")
    assert [(each.essay_id, s.missed, s.extra, s.near) for each, s in ranked[:2]] == [(2, 1, 2, 0), (3, 0, 0, 1)]
    shown = on_essay(ranked[1][0], "mine", essay("c", excluded=(0,)))
    assert [each.boundaries for each in shown] == [(3, 6), (3, 5)]
    assert on_essay(ranked[1][0], "mine", essay("c")) is None
    groups = by_column(table, "mine", field_values(*place, "year")).rows
    assert [(row.name, row.detail, row.figures["f1"].value) for row in groups] == [
        ("8", "1 essay", 0),
        ("7", "3 essays", 0.8),
    ]
    first, second, gap = (row.figures["pk"] for row in difference(table, "mine", "every_third").rows)
    assert gap.value == pytest.approx(first.value - second.value) and gap.low < gap.value < gap.high


def test_a_round_of_judging_takes_predictions_and_skips_what_lacks_a_proposal(place):
    where = *place, start_round(*place, "Round 1", chosen(place, "mine", "fails_on_lava"), 9).id
    shown = {(sheet := open_sheet(*where, each)).essay.id: sheet.boundaries for each in judging_queue(*where)}
    assert shown == {"a": (1, 3, 6), "b": (1, 7), "c": (1, 2, 4)}
