"""A blind essay shows no method's boundaries until it has gold, and whoever saw them does not get it blind."""

import pytest

from segformer.annotations.campaign.assignments import assign_essays, preview_assignment, reassign
from segformer.annotations.campaign.judgements import create_round, delete_round, judgeable_essays, open_sheet
from segformer.annotations.campaign.queues import list_queue
from segformer.annotations.editor.editing import open_essay
from segformer.annotations.editor.lifecycle import note_sighting
from segformer.annotations.errors import ForbiddenError
from segformer.annotations.library.essays import authorize_method_view, has_blind_work, list_essays
from segformer.annotations.library.projects import update_project
from segformer.annotations.library.streaming import stream_records
from segformer.corpus.errors import InputError
from segformer.corpus.values.segmentation import Segmentation
from segformer.jobs.methods.comparison import stored_essay
from tests.annotations.examples import FINISH, essay, join, proposal, save, store


@pytest.fixture
def leading(database, admin, project):
    update_project(database, admin, project, annotators_per_essay=1, blind_share=1.0)
    return database, admin, project


def start_round(leading, essay_id):
    proposed = {essay_id: (essay(), [Segmentation.of(8, [2]), Segmentation.of(8, [4])])}
    return create_round(*leading, "Round", {"one": "", "other": ""}, proposed).id


def test_compare_stays_closed_to_everybody_until_there_is_gold(leading):
    database, admin, project = leading
    (a,), (v,) = join(*leading, "annotator", "a"), join(*leading, "validator", "v")
    essay_id = store(*leading, essay(), proposal(3))
    assign_essays(*leading)
    save(database, a, essay_id, FINISH)
    for person in (a, v, admin):
        with pytest.raises(ForbiddenError, match="without the model"):
            stored_essay(database, person, project, essay_id)
        assert list_essays(database, person, project).essays[0].is_blind
    assert [has_blind_work(database, person) for person in (a, v, admin)] == [True, True, False]

    save(database, v, essay_id, FINISH, role="validator")
    for person in (a, v, admin):
        assert stored_essay(database, person, project, essay_id) and not has_blind_work(database, person)


def test_a_leader_who_validates_a_blind_essay_gets_no_proposal_in_the_export(leading):
    database, admin, _ = leading
    join(*leading, "annotator", "a")
    essay_id = store(*leading, essay(), proposal(3))
    assign_essays(*leading)
    assert open_essay(database, admin, essay_id).proposal is None
    assert next(stream_records(*leading)).proposals
    save(database, admin, essay_id, ("note", 0, "Begun."), role="validator")
    assert not next(stream_records(*leading)).proposals


@pytest.mark.parametrize("where", ["judging", "compare"])
def test_whoever_saw_the_proposals_is_not_assigned_the_essay_blind(leading, where):
    database, admin, project = leading
    join(*leading, "annotator", "admin")
    essay_id = store(*leading, essay(), proposal(3))
    if where == "judging":
        round_id = start_round(leading, essay_id)
        open_sheet(*leading, round_id, essay_id)
        delete_round(*leading, round_id)
    else:
        authorize_method_view(database, admin, essay_id)
    plan = assign_essays(*leading)
    assert (plan.blind_essays, plan.blind_lacking, list_queue(database, admin, project)[0].blind) == (0, 1, False)


def test_a_blind_essay_is_moved_to_somebody_who_has_not_seen_it(leading):
    database, _, project = leading
    a, b, c = join(*leading, "annotator", "a", "b", "c")
    essay_id = store(*leading, essay(), proposal(3))
    assign_essays(*leading)
    with database.writing() as connection:
        note_sighting(connection, essay_id, b.id)
    assert reassign(*leading, a.id) == 1
    assert [task.blind for task in list_queue(database, c, project)] == [True]


def test_a_round_and_the_blind_essays_keep_apart_and_say_so_beforehand(leading):
    join(*leading, "annotator", "a")
    judged, blind = (store(*leading, essay(name), proposal(3)) for name in ("judged", "blind"))
    round_id = start_round(leading, judged)
    plan = preview_assignment(*leading)
    assert (plan.blind_essays, plan.blind_lacking) == (1, 1)
    assign_essays(*leading)
    assert judgeable_essays(*leading) == ([judged], 1)
    delete_round(*leading, round_id)
    with pytest.raises(InputError, match="not blind"):
        start_round(leading, blind)


def test_a_small_share_is_at_least_one_essay(leading):
    join(*leading, "annotator", "a")
    store(*leading, essay(), proposal(3))
    update_project(*leading, blind_share=0.05)
    assert preview_assignment(*leading).blind_essays == 1
