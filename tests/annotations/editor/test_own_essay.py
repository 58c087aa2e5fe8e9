"""Exclusions, headings and joins are a person's own, until nobody is left whom they could sway."""

import pytest

from segformer.annotations.campaign.assignments import assign_essays
from segformer.annotations.campaign.overview import project_opinions
from segformer.annotations.editor.editing import begin_from, open_essay
from segformer.annotations.editor.proposals import add_proposal
from segformer.annotations.editor.validation import gold_history, make_gold, restore_gold
from segformer.annotations.library.essays import list_essays
from segformer.annotations.library.projects import update_project
from segformer.annotations.library.streaming import stream_records
from tests.annotations.examples import FINISH, essay, join, proposal, save, store

ESSAY = essay()
AT = ESSAY.offsets


class Team:
    """Two annotators, of whom one is blind, and a validator."""

    def __init__(self, database, admin, project):
        self.database, self.admin, self.project = database, admin, project
        self.leading = (database, admin, project)
        update_project(*self.leading, blind_share=0.5)
        self.a, self.b = join(*self.leading, "annotator", "a", "b")
        (self.validator,) = join(*self.leading, "validator", "v")
        self.essay_id = store(*self.leading, ESSAY, proposal(3))
        assign_essays(*self.leading)

    def role(self, person):
        return "validator" if person == self.validator else "annotator"

    def open(self, person):
        return open_essay(self.database, person, self.essay_id, self.role(person))

    def save(self, person, *edits):
        return save(self.database, person, self.essay_id, *edits, role=self.role(person))

    def make_gold(self):
        make_gold(self.database, self.validator, self.essay_id, self.open(self.validator).situation.life.basis)

    def exported(self, person=None):
        return next(stream_records(self.database, person or self.admin, self.project)).essay


@pytest.fixture
def team(database, admin, project):
    return Team(database, admin, project)


def test_a_colleague_sees_none_of_them(team):
    listed = list_essays(team.database, team.b, team.project).essays
    team.save(team.a, ("excluded", AT[0], True), ("heading_level", AT[4], 1), ("sentence", AT[6], False), FINISH)
    own = team.open(team.a).essay
    assert (own.excluded, own.headings, len(own)) == ((0,), (4,), 7)
    assert list_essays(team.database, team.b, team.project).essays[0].snippet == listed[0].snippet
    assert team.open(team.b).essay == team.exported(team.b) == ESSAY


def test_a_join_fares_the_same_with_and_without_a_colleagues_boundary(team):
    team.save(team.b, ("boundary", AT[5], True))
    answers = [team.save(team.a, ("sentence", AT[gap], False)) for gap in (5, 6)]
    assert [(each.refused, each.split_revision) for each in answers] == [((), 1), ((), 2)]
    assert (len(team.open(team.a).essay), team.exported(team.a)) == (6, ESSAY)
    assert 5 in team.open(team.b).segmentation.boundaries


def test_joins_are_shared_when_all_have_finished_except_at_a_boundary(team):
    team.save(team.a, ("sentence", AT[5], False), ("sentence", AT[6], False), FINISH)
    team.save(team.b, ("boundary", AT[5], True), FINISH)
    assert team.exported().offsets == team.open(team.validator).essay.offsets == (*AT[:6], AT[7])
    assert "an annotator has a boundary" in team.save(team.validator, ("sentence", AT[5], False)).refused[0]


def test_what_any_annotator_excludes_is_left_out_until_the_gold_takes_it_back(team):
    team.save(team.a, ("excluded", AT[0], True), FINISH)
    team.save(team.b, ("excluded", AT[7], True), FINISH)
    assert team.exported().excluded == team.open(team.validator).essay.excluded == (0, 7)
    (opinions,) = project_opinions(*team.leading)
    assert {each.sentence_count for each in opinions.by_annotator.values()} == {6}
    team.save(team.validator, ("excluded", AT[7], False))
    assert team.exported().excluded == (0, 7)
    team.make_gold()
    assert team.exported().excluded == (0,)
    assert team.open(team.b).essay.excluded == (7,)
    team.save(team.a, ("finished", 0, None))
    assert team.exported().excluded == (0,)

    shown = team.open(team.admin)
    begin_from(team.database, team.admin, team.essay_id, shown.situation.lent.annotation_id)
    assert shown.essay.excluded == team.open(team.admin).essay.excluded == (0,)


def test_an_exclusion_outdates_the_gold_until_it_is_taken_back(team):
    for annotator in (team.a, team.b):
        team.save(annotator, FINISH)
    team.make_gold()
    for is_excluded in (True, False):
        team.save(team.a, ("excluded", AT[7], is_excluded))
        assert team.open(team.validator).situation.gold.is_outdated == is_excluded


def test_an_earlier_gold_comes_back_with_its_own_exclusions(team):
    for annotator in (team.a, team.b):
        team.save(annotator, FINISH)
    team.make_gold()
    team.save(team.validator, ("excluded", AT[0], True))
    corrected, first = gold_history(team.database, team.admin, team.essay_id)
    restore_gold(team.database, team.admin, team.essay_id, first.id, replaces=corrected.id)
    assert team.exported().excluded == ()


def test_a_leader_prepares_an_essay_for_everybody_before_it_is_assigned(database, admin, project):
    (annotator,) = join(database, admin, project, "annotator", "a")
    essay_id = store(database, admin, project, ESSAY)
    save(database, admin, essay_id, ("excluded", AT[0], True), ("sentence", AT[4], False))
    assign_essays(database, admin, project)
    prepared = open_essay(database, annotator, essay_id).essay
    assert (prepared.excluded, len(prepared)) == ((0,), 7)


def test_done_accepts_no_proposed_boundary_inside_a_sentence_that_is_split_later(database, me, project):
    essay_id = store(database, me, project, ESSAY)
    save(database, me, essay_id, ("sentence", AT[5], False))
    older = add_proposal(database, me, essay_id, proposal(3, 5), essay=ESSAY)
    save(database, me, essay_id, ("proposal", 0, older), FINISH, ("sentence", AT[5], True))
    assert open_essay(database, me, essay_id).segmentation.boundaries == (3,)
