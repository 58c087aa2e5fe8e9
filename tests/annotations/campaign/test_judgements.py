import pytest
import sqlalchemy as sa

from segformer.annotations.campaign.judgements import (
    count_blind_sheets,
    create_round,
    delete_round,
    judging_queue,
    list_rounds,
    open_sheet,
    round_results,
    save_verdicts,
)
from segformer.annotations.errors import NotFoundError
from segformer.annotations.library.projects import create_project
from segformer.annotations.library.selection import delete_essays
from segformer.annotations.storage.tables import assignments
from segformer.corpus.errors import InputError
from segformer.corpus.values.segmentation import Segmentation
from tests.annotations.examples import essay, save, store

METHODS = {"sharp": "", "blunt": ""}
PROPOSED = [Segmentation.of(8, [2, 5]), Segmentation.of(8, [2, 4])]
RATED = {2: "right", 4: "near", 5: "wrong"}


@pytest.fixture
def sheet(database, me, project):
    """The arguments that name the one essay of a round."""
    essay_id = store(database, me, project, essay())
    made = create_round(database, me, project, "Round 1", METHODS, {essay_id: (essay(), PROPOSED)})
    return database, me, project, made.id, essay_id


def test_a_judge_sees_each_boundary_once_and_no_method(sheet):
    opened = open_sheet(*sheet)
    assert (opened.boundaries, opened.essay.sentences) == ((2, 4, 5), essay().sentences)
    assert not any(method in repr((opened, list_rounds(*sheet[:3]))) for method in METHODS)


def test_only_finished_judgements_count(sheet):
    save_verdicts(*sheet, {2: "wrong", 7: "missed", 6: "missed"})
    with pytest.raises(InputError, match="Rate every boundary"):
        save_verdicts(*sheet, {}, finish=True)
    assert round_results(*sheet[:4]).judged == () and judging_queue(*sheet[:4]) == {sheet[4]: False}
    save_verdicts(*sheet, RATED, finish=True)
    save_verdicts(*sheet, {6: None})
    (judged,) = round_results(*sheet[:4]).judged
    assert judged.by_judge == {"me": {**RATED, 7: "missed"}}
    assert judged.by_method == dict(zip(METHODS, PROPOSED, strict=True))
    assert judging_queue(*sheet[:4]) == {sheet[4]: True}


@pytest.mark.parametrize("change", [{2: "missed"}, {2: None}, {3: "right"}, {0: "missed"}, {8: "missed"}])
def test_a_verdict_must_fit_its_gap(sheet, change):
    with pytest.raises(InputError, match="cannot be marked"):
        save_verdicts(*sheet, {4: "right", **change})
    assert open_sheet(*sheet).verdicts == {}


def test_joining_sentences_later_moves_nothing(sheet):
    database, me, _, _, essay_id = sheet
    before = open_sheet(*sheet)
    assert save(database, me, essay_id, ("sentence", essay().offsets[2], False)).split_revision == 1
    assert open_sheet(*sheet) == before


def test_an_essay_assigned_blind_is_kept_from_its_annotator(sheet):
    database, me, _, _, essay_id = sheet
    with database.writing() as connection:
        connection.execute(
            sa.insert(assignments).values(essay_id=essay_id, person_id=me.id, role="annotator", blind=True)
        )
    assert (judging_queue(*sheet[:4]), count_blind_sheets(*sheet[:4])) == ({}, 1)
    with pytest.raises(NotFoundError):
        open_sheet(*sheet)


def test_a_round_is_out_of_another_projects_reach(sheet):
    database, me, project, round_id, essay_id = sheet
    other = create_project(database, me, "Other").id
    assert judging_queue(database, me, other, round_id) == {}
    with pytest.raises(NotFoundError):
        round_results(database, me, other, round_id)
    with pytest.raises(InputError, match="one of the project's essays"):
        create_round(database, me, other, "Theirs", METHODS, {essay_id: (essay(), PROPOSED)})
    delete_round(database, me, other, round_id)
    assert len(list_rounds(database, me, project)) == 1


def test_one_method_cannot_be_judged_blind(sheet):
    with pytest.raises(InputError, match="at least two"):
        create_round(*sheet[:3], "Alone", {"sharp": ""}, {sheet[4]: (essay(), PROPOSED[:1])})


def test_rounds_can_be_told_apart(sheet):
    with pytest.raises(InputError, match="already a round named"):
        create_round(*sheet[:3], "Round 1", METHODS, {sheet[4]: (essay(), PROPOSED)})


def test_judgements_go_with_their_essay_and_their_round(sheet):
    save_verdicts(*sheet, RATED, finish=True)
    delete_essays(*sheet[:3], [sheet[4]])
    assert round_results(*sheet[:4]).judged == ()
    delete_round(*sheet[:4])
    assert list_rounds(*sheet[:3]) == ()
