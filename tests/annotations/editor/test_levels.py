"""Levels, headings and exclusions in the database."""

from dataclasses import replace

import pytest

from segformer.annotations.editor.editing import open_essay
from segformer.annotations.editor.proposals import proposal_values
from segformer.annotations.library.essays import list_essays
from segformer.annotations.library.importing import add_records
from segformer.annotations.library.projects import update_project
from segformer.annotations.library.streaming import stream_records
from segformer.corpus.values.annotation import Annotation
from segformer.corpus.values.history import outcome_of
from segformer.corpus.values.proposal import Proposal
from segformer.corpus.values.record import Record
from segformer.corpus.values.segmentation import Segment, Segmentation
from tests.annotations.examples import FINISH, essay, proposal, save, store

ESSAY = essay(headings=[0, 3], heading_levels=[1, 2], excluded=[7])
AT = ESSAY.offsets
PROPOSED = Proposal(segmentation=Segmentation.nested(len(ESSAY), {3: 2, 5: 1}), method="segformer")
OUTLINE = Segmentation(
    len(ESSAY),
    (Segment(0, label="A", sublabels=(None, "a")), Segment(3, level=3), Segment(5, level=2, sublabels=("b",))),
)


@pytest.fixture
def essay_id(database, me, project):
    essay_id = store(database, me, project, ESSAY, PROPOSED)
    open_essay(database, me, essay_id)
    return essay_id


def test_levels_and_lines_come_back_as_they_went_in(database, me, project):
    work = (
        Annotation(annotator="ann", segmentation=OUTLINE, proposal=0),
        Annotation(annotator="bo", segmentation=PROPOSED.segmentation, proposal=0, finished=False, undecided=(3,)),
        Annotation(annotator="val", segmentation=OUTLINE, role="validator"),
    )
    record = Record(essay=ESSAY, proposals=(PROPOSED,), annotations=work)
    add_records(database, me, project, [record])
    assert list(stream_records(database, me, project)) == [record.with_best_as_main()]


@pytest.mark.parametrize(
    ("again", "conflicts"),
    [(OUTLINE, ()), (OUTLINE.at(2), ()), (Segmentation.nested(len(ESSAY), {3: 2, 5: 2}), (("ann", "revised"),))],
)
def test_other_levels_are_other_work_but_a_flat_copy_is_not(database, me, project, again, conflicts):
    first, second = (Annotation(annotator="ann", segmentation=each) for each in (OUTLINE, again))
    add_records(database, me, project, [Record(essay=ESSAY, annotations=(first,))])
    assert add_records(database, me, project, [Record(essay=ESSAY, annotations=(second,))])[0].differences == conflicts


def test_a_flat_proposal_is_stored_as_before_there_were_levels():
    assert proposal_values(proposal(3), AT)["segments"] == [[AT[0], None, None, None], [AT[3], None, None, None]]


def test_a_changed_level_alone_is_a_correction(database, me, project, essay_id):
    saved = save(database, me, essay_id, ("level", AT[3], 1), ("level", AT[0], 2), ("level", AT[5], 4), FINISH)
    assert saved.refused == ("There can be no boundary before the first sentence.", "There is no level 4.")
    (record,) = stream_records(database, me, project)
    assert (record.segmentation.levels, outcome_of(record, record.annotations[0])) == ({3: 1, 5: 1}, "corrected")
    assert list_essays(database, me, project).essays[0].state == "corrected"


def test_headings_and_exclusions_reach_the_record(database, me, project, essay_id):
    lines = ("heading_level", AT[0], 0), ("heading_level", AT[5], 3), ("excluded", AT[7], False)
    saved = save(database, me, essay_id, *lines, ("excluded", AT[0], True), ("excluded", AT[1], True))
    assert (saved.refused, saved.split_revision) == ((), 1)
    (record,) = stream_records(database, me, project)
    assert record.essay == replace(ESSAY, headings=(3, 5), heading_levels=(2, 3), excluded=(0, 1))


def test_the_library_shows_no_excluded_line(database, me, project, essay_id):
    save(database, me, essay_id, ("excluded", AT[1], True), ("excluded", AT[4], True))
    shown = " ".join(ESSAY.sentences[number] for number in (2, 5, 6))
    assert list_essays(database, me, project).essays[0].snippet == shown


def test_a_part_of_a_sentence_is_excluded_alone_and_the_parts_of_an_excluded_one_stay_so(database, me, essay_id):
    save(database, me, essay_id, ("sentence", AT[1] + 2, True), ("excluded", AT[1], True), ("excluded", AT[5], True))
    save(database, me, essay_id, ("sentence", AT[5] + 2, True), ("sentence", AT[7] + 2, True))
    today = open_essay(database, me, essay_id).essay
    assert [today.offsets[each] for each in today.excluded] == [AT[1], AT[5], AT[5] + 2, AT[7], AT[7] + 2]
    assert today.level_of_heading == {0: 1, 4: 2}


def test_a_known_essay_gains_lines_where_nobody_decided(database, me, project):
    essay_id = store(database, me, project, replace(ESSAY, heading_levels=(), excluded=()))
    save(database, me, essay_id, ("excluded", AT[6], False))
    add_records(database, me, project, [Record(essay=replace(ESSAY, excluded=(6, 7)))])
    assert open_essay(database, me, essay_id).essay == ESSAY


def test_a_closed_set_refuses_a_new_label_alone_and_lets_an_old_one_move(database, me, project, essay_id):
    save(database, me, essay_id, ("label", AT[3], "old"))
    update_project(database, me, project, labels=("ours",), closed_labels=True)
    move = ("label", AT[3], None), ("label", AT[4], "old")
    saved = save(database, me, essay_id, ("label_2", AT[0], "theirs"), *move, ("label", AT[0], "ours"))
    assert saved.refused == ("“theirs” was not kept: this project takes only its own labels.",)
    assert (saved.marks["label"], saved.marks["label_2"]) == ({AT[0]: "ours", AT[4]: "old"}, {})


def test_an_imported_gold_has_decided_the_levels_on_which_the_annotators_differ(database, me, project):
    low, high = (Segmentation.nested(len(ESSAY), {3: level}) for level in (2, 1))
    work = Annotation(annotator="ann", segmentation=low), Annotation(annotator="bo", segmentation=high)
    gold = Annotation(annotator="val", segmentation=high, role="validator")
    add_records(database, me, project, [Record(essay=ESSAY, annotations=(*work, gold))])
    essay_id = list_essays(database, me, project).essays[0].id
    assert open_essay(database, me, essay_id, "validator").marks["level"] == {AT[3]: 1}
