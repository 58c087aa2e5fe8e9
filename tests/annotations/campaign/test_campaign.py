import random
from collections import Counter
from datetime import timedelta
from itertools import combinations

import pytest

from segformer.annotations.campaign.assignments import (
    Plan,
    assign_essays,
    list_progress,
    preview_assignment,
    reassign,
    withdraw_unopened,
)
from segformer.annotations.campaign.balancing import Balance, Staffing
from segformer.annotations.campaign.members import set_disabled, set_roles
from segformer.annotations.campaign.queues import list_queue, next_essay, role_for
from segformer.annotations.editor.editing import open_essay
from segformer.annotations.editor.proposals import add_proposal
from segformer.annotations.editor.validation import send_back
from segformer.annotations.errors import ForbiddenError, NotFoundError
from segformer.annotations.library.essays import list_essays
from segformer.annotations.library.importing import add_records
from segformer.annotations.library.projects import update_project
from segformer.annotations.library.streaming import stream_records
from segformer.annotations.storage.tables import now
from segformer.corpus.errors import InputError
from segformer.corpus.values.annotation import Annotation
from segformer.corpus.values.record import Maker, Record
from segformer.corpus.values.segmentation import Segmentation
from tests.annotations.examples import FINISH, essay, join, proposal, save, store

AT = essay("0").offsets


@pytest.fixture
def team(database, admin, project):
    """Two annotators and a validator."""
    return [*join(database, admin, project, "annotator", "a", "b"), *join(database, admin, project, "validator", "v")]


def add(database, admin, project, count):
    return [store(database, admin, project, essay(str(number)), proposal(3)) for number in range(count)]


def queue(database, person, project, role="annotator"):
    return [task.essay_id for task in list_queue(database, person, project, role)]


@pytest.mark.parametrize(("people", "wanted"), [(5, 1), (5, 2), (4, 2), (5, 3), (8, 2), (6, 4)])
def test_load_and_pairs_come_out_even(people, wanted):
    lengths = sorted((round(random.Random(seed).lognormvariate(4, 0.7)) for seed in range(500)), reverse=True)
    essays = [Staffing(number, length) for number, length in enumerate(lengths)]
    balance = Balance(essays)
    for staff in essays:
        assert len(balance.fill(staff, wanted, range(people), [98, 99])) == wanted + 1
    load = [
        sum(each.sentence_count for each in essays if person in each.people["annotator"]) for person in range(people)
    ]
    pairs = Counter(pair for each in essays for pair in combinations(sorted(each.people["annotator"]), 2))
    assert max(load) < 1.02 * min(load)
    if wanted > 1:
        assert len(pairs) == people * (people - 1) // 2
        assert max(pairs.values()) < 1.15 * min(pairs.values())


def test_people_with_both_roles_never_get_their_own_essay(database, admin, project):
    join(database, admin, project, "annotator", "a", "b", "c")
    people = join(database, admin, project, "validator", "a", "b", "c")
    ids = add(database, admin, project, 6)
    assert preview_assignment(database, admin, project) == assign_essays(database, admin, project) == Plan(12, 6, 0, 0)
    assert assign_essays(database, admin, project) == Plan(0, 0, 0, 0)
    for person in people:
        annotated, validated = (queue(database, person, project, role) for role in ("annotator", "validator"))
        assert (len(validated), sorted(annotated + validated)) == (2, ids)
        assert (role_for(database, person, annotated[0]), role_for(database, person, validated[0])) == (
            "annotator",
            "validator",
        )
        with pytest.raises(ForbiddenError):
            open_essay(database, person, annotated[0], "validator")


def test_too_few_people_are_reported_and_later_ones_fill_in(database, admin, project):
    join(database, admin, project, "annotator", "a")
    add(database, admin, project, 3)
    assert assign_essays(database, admin, project) == Plan(3, 0, 3, 3)
    join(database, admin, project, "annotator", "b")
    assert assign_essays(database, admin, project) == Plan(3, 0, 0, 3)


def test_imported_opinions_count_and_go_straight_to_validation(database, admin, project, team):
    opinions = tuple(Annotation(annotator=name, segmentation=Segmentation.of(8, [2])) for name in ("a", "outsider"))
    (added,) = add_records(database, admin, project, [Record(essay=essay(), annotations=opinions)])
    assert next_essay(database, admin, project, role="validator") == added.essay_id
    assert assign_essays(database, admin, project) == Plan(0, 1, 0, 0)
    assert next_essay(database, admin, project, role="validator") is None
    with pytest.raises(InputError, match="not an active annotator"):
        send_back(database, team[2], added.essay_id, "outsider", "Look again.")
    send_back(database, team[2], added.essay_id, "a", "Look again.")
    assert queue(database, team[0], project) == [added.essay_id]
    assert [each.annotator for each in open_essay(database, team[2], added.essay_id, "validator").opinions] == [
        "outsider"
    ]


def test_from_two_opinions_to_gold(database, admin, project, team):
    a, b, v = team
    (essay_id,) = add(database, admin, project, 1)
    assign_essays(database, admin, project)
    for person in (a, b):
        open_essay(database, person, essay_id)
    save(database, a, essay_id, ("boundary", AT[5], True), ("note", AT[5], "new river"), FINISH)
    assert next_essay(database, v, project, role="validator") is None
    assert open_essay(database, v, essay_id, "validator").situation.life.awaited == ("b",)
    save(database, b, essay_id, FINISH)
    assert next_essay(database, v, project, role="validator") == essay_id

    workspace = open_essay(database, v, essay_id, "validator")
    assert (workspace.proposal, workspace.segmentation.boundaries, workspace.situation.life.awaited) == (None, (), ())
    assert {each.annotator: each.segmentation.boundaries for each in workspace.opinions} == {"a": (3, 5), "b": (3,)}
    assert workspace.opinions[0].segmentation.segments[2].note == "new river"

    save(database, v, essay_id, ("boundary", AT[5], True), FINISH, role="validator")
    send_back(database, v, essay_id, "b", "Did you read the end?")
    returned = open_essay(database, b, essay_id)
    assert (returned.situation.returned_note, returned.finished, returned.segmentation.boundaries) == (
        "Did you read the end?",
        False,
        (3,),
    )
    assert next(stream_records(database, admin, project)).gold is None
    with pytest.raises(NotFoundError):
        send_back(database, v, essay_id, "b", "Again.")

    save(database, b, essay_id, ("boundary", AT[6], True), FINISH)
    assert open_essay(database, b, essay_id).situation.returned_note is None
    save(database, v, essay_id, FINISH, role="validator")
    (record,) = stream_records(database, admin, project)
    assert (record.maker, record.segmentation.boundaries) == (Maker("gold", "v"), (5,))
    assert [each.segmentation.boundaries for each in record.opinions] == [(3, 5), (3, 6)]
    assert list_essays(database, admin, project).essays[0].is_gold


def test_even_a_leader_does_not_validate_their_own_work(database, me, project):
    annotated, validated = add(database, me, project, 2)
    save(database, me, annotated, FINISH)
    save(database, me, validated, FINISH, role="validator")
    with pytest.raises(ForbiddenError, match="own work"):
        save(database, me, annotated, FINISH, role="validator")
    assert "own work" in open_essay(database, me, annotated, "validator").situation.bar
    with pytest.raises(ForbiddenError, match="cannot annotate"):
        save(database, me, validated, FINISH)


def test_an_annotator_sees_nothing_of_anothers_work(database, admin, project, team):
    a, b, _ = team
    (essay_id,) = add(database, admin, project, 1)
    assign_essays(database, admin, project)
    store(database, admin, project, essay("unassigned"))
    theirs = add_proposal(database, a, essay_id, proposal(1, 2))
    save(database, a, essay_id, ("proposal", 0, theirs), ("note", AT[0], "secret"), FINISH)

    workspace = open_essay(database, b, essay_id)
    assert (workspace.proposal, workspace.opinions, workspace.marks["note"]) == (proposal(3), (), {})
    assert save(database, b, essay_id, ("proposal", 0, theirs)).refused
    assert list(stream_records(database, b, project)) == [
        Record(essay=essay("0"), proposals=(proposal(3),)).with_best_as_main()
    ]
    (listed,) = list_essays(database, b, project).essays
    assert (listed.state, listed.segment_count) == ("not_looked_at", 2)


def test_a_blind_essay_gives_nobody_a_proposal(database, admin, project, team):
    ids = add(database, admin, project, 10)
    update_project(database, admin, project, blind_share=0.3)
    assign_essays(database, admin, project)
    assert [each.blind for each in list_progress(database, admin, project)] == [3, 3, 3]
    for person, role in zip(team, ("annotator", "annotator", "validator"), strict=True):
        blind = next(task.essay_id for task in list_queue(database, person, project, role) if task.blind)
        default = add_proposal(database, admin, blind, proposal(3))
        with pytest.raises(ForbiddenError, match="blind"):
            add_proposal(database, person, blind, proposal(2), personal=True, role=role)
        saved = save(database, person, blind, ("proposal", 0, default), FINISH, role=role)
        workspace = open_essay(database, person, blind, role)
        assert (workspace.blind, workspace.proposal, saved.proposal_id, len(saved.refused)) == (True, None, None, 1)
        assert next(stream_records(database, person, project, [blind])).proposals == ()
        counts = Counter(each.segment_count for each in list_essays(database, person, project).essays)
        assert counts == {2: len(ids) - 3, 1: 1, None: 2}


def test_an_essay_whose_proposal_was_seen_is_not_drawn_blind(database, admin, project):
    join(database, admin, project, "annotator", "admin")
    seen, _ = add(database, admin, project, 2)
    open_essay(database, admin, seen)
    update_project(database, admin, project, blind_share=1)
    assign_essays(database, admin, project)
    assert [task.blind for task in list_queue(database, admin, project)] == [False, True]


def test_reassigning_moves_untouched_essays_first_and_keeps_work(database, admin, project, team):
    a, b, _ = team
    finished, begun, untouched = add(database, admin, project, 3)
    update_project(database, admin, project, blind_share=1)
    assign_essays(database, admin, project)
    save(database, a, finished, FINISH)
    save(database, a, begun, ("boundary", AT[1], True))
    assert reassign(database, admin, project, a.id, to=b.id) == 0
    (c,) = join(database, admin, project, "annotator", "c")
    assert reassign(database, admin, project, a.id, to=c.id, limit=1) == 1
    assert queue(database, c, project) == [untouched]
    assert reassign(database, admin, project, a.id) == 1
    assert (queue(database, a, project), open_essay(database, c, begun).blind) == ([finished], True)
    with pytest.raises(ForbiddenError, match="not assigned"):
        save(database, a, begun, FINISH)
    assert next(stream_records(database, admin, project, [begun])).annotations[0].segmentation.boundaries == (1,)


def test_essays_of_someone_who_left_are_given_out_again(database, admin, project, team):
    a, *_ = team
    finished, unfinished = add(database, admin, project, 2)
    assign_essays(database, admin, project)
    save(database, a, finished, FINISH)
    set_roles(database, admin, project, a.id, [])
    disabled, c = join(database, admin, project, "annotator", "disabled", "c")
    set_disabled(database, admin, disabled.id, True)
    assign_essays(database, admin, project)
    assert queue(database, c, project) == [unfinished]
    with pytest.raises(ForbiddenError):
        open_essay(database, a, finished)


def test_withdrawing_leaves_opened_essays(database, admin, project, team):
    opened, _ = add(database, admin, project, 2)
    assign_essays(database, admin, project)
    open_essay(database, team[0], opened)
    assert withdraw_unopened(database, admin, project) == 3
    assert queue(database, team[1], project) == [opened]


def test_the_least_certain_essays_can_come_first(database, me, project):
    sure, unsure = (store(database, me, project, essay(str(p)), proposal(probabilities=(p,) * 7)) for p in (0.02, 0.4))
    bare = store(database, me, project, essay())
    update_project(database, me, project, queue_order="least_certain")
    assert queue(database, me, project) == [unsure, sure, bare]
    assert next_essay(database, me, project, unsure) == sure


def test_working_time_leaves_out_long_pauses(database, admin, project, team, monkeypatch):
    (essay_id,) = add(database, admin, project, 1)
    assign_essays(database, admin, project)
    clock = now()
    for module in ("editing", "saving", "work"):
        monkeypatch.setattr(f"segformer.annotations.editor.{module}.now", lambda: clock)
    open_essay(database, team[0], essay_id)
    for pause in (40, 20, 86_400):
        clock += timedelta(seconds=pause)
        save(database, team[0], essay_id, ("note", AT[0], str(pause)))
    progress = list_progress(database, admin, project)[0]
    assert (progress.person, progress.seconds, progress.in_progress, progress.finished) == (team[0], 360, 1, 0)


@pytest.mark.parametrize(
    "change", [{"annotators_per_essay": 0}, {"blind_share": 1.5}, {"queue_order": "random"}, {"name": ""}]
)
def test_impossible_settings_are_refused(database, me, project, change):
    with pytest.raises(InputError):
        update_project(database, me, project, **change)


def test_whoever_saw_the_opinions_is_not_asked_for_one(database, admin, project, team):
    add(database, admin, project, 1)
    assign_essays(database, admin, project)
    (essay_id,) = queue(database, team[2], project, "validator")
    open_essay(database, team[2], essay_id, "validator")
    set_roles(database, admin, project, team[2].id, ["annotator"])
    assert reassign(database, admin, project, team[0].id, to=team[2].id) == 0
