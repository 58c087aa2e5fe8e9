from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa

from segformer.annotations.editor.editing import open_essay, read_essay
from segformer.annotations.editor.marks import BY_HAND, Edit
from segformer.annotations.editor.proposals import add_proposal, essays_lacking_proposal
from segformer.annotations.editor.saving import save_edits
from segformer.annotations.errors import NotFoundError
from segformer.annotations.library.essays import list_essays
from segformer.annotations.library.importing import add_records
from segformer.annotations.library.projects import create_project
from segformer.annotations.library.selection import delete_essays
from segformer.annotations.library.streaming import stream_records
from segformer.annotations.storage import tables
from segformer.corpus.errors import InputError
from segformer.corpus.formats.jsonl import record_as_json, record_line
from segformer.corpus.reading import read_path
from segformer.corpus.values.annotation import Annotation
from segformer.corpus.values.proposal import IMPORTED, Proposal
from segformer.corpus.values.record import Maker, Record
from segformer.corpus.values.segmentation import Segment, Segmentation
from tests.annotations.examples import FINISH, essay, proposal, save, store

ESSAY = essay(paragraph_starts=[0, 1, 4], headings=[0])
AT = ESSAY.offsets


@pytest.fixture
def essay_id(database, me, project):
    essay_id = store(database, me, project, ESSAY, proposal(3, 6, probabilities=(0.1, 0.2, 0.9, 0.4, 0.3, 0.8, 0.0)))
    open_essay(database, me, essay_id)
    return essay_id


def test_a_move_a_label_and_a_note_reach_the_record(database, me, project, essay_id):
    move = [("boundary", AT[3], False), ("boundary", AT[4], True), ("moved_from", AT[4], AT[3])]
    saved = save(database, me, essay_id, *move, ("label", AT[4], "floods"), ("note", AT[0], "unsure"), FINISH)
    assert (saved.revision, saved.refused, saved.marks["boundary"]) == (6, (), {AT[3]: False, AT[4]: True})
    (record,) = stream_records(database, me, project)
    assert record.segmentation.segments == (Segment(0, note="unsure"), Segment(4, label="floods"), Segment(6))
    assert record.maker == Maker("annotator", "me")
    assert (record.annotations[0].moves, record.annotations[0].proposal) == (((3, 4),), 0)


def test_undo_appends_to_the_log(database, me, essay_id):
    save(database, me, essay_id, ("boundary", AT[3], False))
    save(database, me, essay_id, ("boundary", AT[3], None))
    assert open_essay(database, me, essay_id).segmentation.boundaries == (3, 6)
    with database.reading() as connection:
        assert connection.scalars(sa.select(tables.edits.c.value).order_by("id")).all() == [False, None]


def test_a_repeated_batch_does_not_undo_another_tab(database, me, essay_id):
    batch = [Edit("a", 1, "boundary", AT[1], True)]
    save_edits(database, me, essay_id, "a", batch)
    save_edits(database, me, essay_id, "b", [Edit("b", 7, "boundary", AT[1], False)])
    saved = save_edits(database, me, essay_id, "a", batch)
    assert (saved.seq, saved.revision, saved.marks["boundary"]) == (1, 2, {AT[1]: False})
    assert save_edits(database, me, essay_id, "b", []).seq == 7
    assert save_edits(database, me, essay_id, "c", []).seq == 0


@pytest.mark.parametrize(
    "bad",
    [
        ("colour", AT[1], True),
        (["boundary"], AT[1], True),
        ("boundary", AT[1] + 1, True),
        ("boundary", AT[0], True),
        ("boundary", "3", True),
        ("boundary", 2**70, None),
        ("boundary", AT[1], 1),
        ("label", AT[3], {"a": 1}),
        ("note", AT[3], "x" * 10_001),
        ("note", AT[3], "\ud83d"),
        ("proposal", 0, 999),
        ("proposal", 0, 2**70),
        ("taken_from", AT[2], 999),
        ("finished", 5, True),
        ("sentence", AT[0], False),
        ("sentence", AT[1] + len("Sentence"), True),
        ("sentence", len(ESSAY.text), True),
    ],
)
def test_a_bad_edit_is_skipped_and_acknowledged(database, me, essay_id, bad):
    batch = [Edit("a", 1, "boundary", AT[2], True), Edit("a", 2, *bad)]
    for _ in range(2):
        saved = save_edits(database, me, essay_id, "a", batch)
        assert (saved.seq, saved.revision, len(saved.refused), saved.split_revision) == (2, 1, 1, 0)
    assert open_essay(database, me, essay_id).segmentation.boundaries == (2, 3, 6)


def test_an_edit_without_a_number_is_skipped(database, me, essay_id):
    saved = save_edits(database, me, essay_id, "a", [Edit("a", None, *FINISH), Edit("b", 1, *FINISH)])
    assert (saved.revision, len(saved.refused)) == (0, 2)


@pytest.mark.parametrize(
    ("edits", "state", "segments"),
    [
        ([], "not_looked_at", 3),
        ([("boundary", AT[1], True)], "in_progress", 4),
        ([FINISH], "accepted", 3),
        ([("boundary", AT[3], True), FINISH], "accepted", 3),
        ([("boundary", AT[3], False), FINISH], "corrected", 2),
        ([("boundary", AT[3], False), ("boundary", AT[6], False), FINISH], "one_topic", 1),
        ([FINISH, ("finished", 0, None)], "in_progress", 3),
    ],
)
def test_states(database, me, project, essay_id, edits, state, segments):
    save(database, me, essay_id, *edits)
    (listed,) = list_essays(database, me, project, state=state).essays
    assert listed.segment_count == segments
    (record,) = stream_records(database, me, project)
    assert (record.maker.kind == "model") == (state in ("not_looked_at", "in_progress"))
    assert len(record.annotations) == (state != "not_looked_at")


def test_splitting_a_sentence_keeps_every_boundary_and_undo_restores_it(database, me, essay_id):
    middle = AT[1] + len("Sentence ")
    assert save(database, me, essay_id, ("sentence", middle, True), ("label", AT[3], "x")).split_revision == 1
    workspace = open_essay(database, me, essay_id)
    assert workspace.essay.sentences[1:3] == ("Sentence", "1 of rivers.")
    assert workspace.essay.paragraph_starts == (0, 1, 5)
    assert workspace.segmentation.segments[1:] == (Segment(4, label="x"), Segment(7))
    assert workspace.proposal.probabilities[:4] == (0.1, None, 0.2, 0.9)
    save(database, me, essay_id, ("sentence", middle, None))
    assert open_essay(database, me, essay_id).essay == ESSAY


def test_joining_a_heading_to_text_and_undoing_it(database, me, essay_id):
    save(database, me, essay_id, ("sentence", AT[1], False))
    joined = open_essay(database, me, essay_id).essay
    assert (len(joined), joined.headings, joined.paragraph_starts) == (7, (), (0, 3))
    save(database, me, essay_id, ("sentence", AT[1], None))
    assert open_essay(database, me, essay_id).essay == ESSAY


def test_a_join_is_refused_at_ones_own_boundary_and_takes_away_nobody_elses(database, me, project, essay_id):
    other = Annotation(annotator="annotator-1", segmentation=Segmentation.of(8, [5]))
    add_records(database, me, project, [Record(essay=ESSAY, annotations=(other,))])
    saved = save(database, me, essay_id, ("sentence", AT[3], False))
    assert (len(saved.refused), saved.split_revision) == (1, 0)
    joins = ("boundary", AT[3], False), ("sentence", AT[3], False), ("sentence", AT[5], False)
    assert not save(database, me, essay_id, *joins, FINISH).refused
    assert open_essay(database, me, essay_id).essay.offsets == (*AT[:3], AT[4], *AT[6:])
    (record,) = stream_records(database, me, project)
    assert [each.segmentation.boundaries for each in record.annotations] == [(5,), (4,)]


def test_a_boundary_from_a_tab_that_missed_a_join_is_not_lost(database, me, essay_id):
    save(database, me, essay_id, ("sentence", AT[2], False))
    assert not save(database, me, essay_id, ("boundary", AT[2], True)).refused
    assert open_essay(database, me, essay_id).segmentation.boundaries == (2, 3, 6)


@pytest.mark.parametrize(("method", "label"), [(IMPORTED, "history"), ("segformer", None)])
def test_only_imported_labels_become_the_persons(database, me, project, method, label):
    labelled = Segmentation(8, (Segment(0, label="history"), Segment(4, label="climate")))
    essay_id = store(database, me, project, ESSAY, Proposal(segmentation=labelled, method=method))
    open_essay(database, me, essay_id)
    save(database, me, essay_id, ("label", AT[4], ""))
    assert [segment.label for segment in open_essay(database, me, essay_id).segmentation.segments] == [label, None]


def test_an_essay_that_was_only_looked_at_opens_on_its_latest_proposal(database, me, essay_id):
    add_proposal(database, me, essay_id, proposal(2))
    assert open_essay(database, me, essay_id).segmentation.boundaries == (2,)


def test_work_stays_on_its_proposal_until_the_person_asks(database, me, essay_id):
    save(database, me, essay_id, ("note", AT[0], "begun"))
    newer = add_proposal(database, me, essay_id, proposal(2))
    assert add_proposal(database, me, essay_id, proposal(2)) == newer
    assert open_essay(database, me, essay_id).segmentation.boundaries == (3, 6)
    assert save(database, me, essay_id, ("boundary", AT[7], True), ("proposal", 0, newer)).proposal_id == newer
    assert open_essay(database, me, essay_id).segmentation.boundaries == (2, 7)
    save(database, me, essay_id, ("proposal", 0, None))
    assert open_essay(database, me, essay_id).segmentation.boundaries == (3, 6, 7)


def test_finished_work_takes_no_other_proposal(database, me, essay_id):
    newer = add_proposal(database, me, essay_id, proposal(2))
    assert "Reopen" in save(database, me, essay_id, FINISH, ("proposal", 0, newer)).refused[0]
    assert open_essay(database, me, essay_id).segmentation.boundaries == (3, 6)


def test_a_label_that_an_earlier_release_stored_keeps_its_boundary(database, me, essay_id):
    with database.writing() as connection:
        connection.execute(sa.update(tables.annotations).values(marks={"label": {AT[3]: "old", AT[5]: "hidden"}}))
    assert open_essay(database, me, essay_id).segmentation.segments[1:] == (Segment(3, label="old"), Segment(6))
    save(database, me, essay_id, ("proposal", 0, add_proposal(database, me, essay_id, proposal(2))))
    assert open_essay(database, me, essay_id).segmentation.segments[1:] == (Segment(2), Segment(3, label="old"))


def test_sources_and_untouched_boundaries_survive_a_file(database, me, project, essay_id, tmp_path):
    offered = add_proposal(database, me, essay_id, proposal(1, 2), personal=True)
    for offset, source in ((AT[1], offered), (AT[2], BY_HAND)):
        save(database, me, essay_id, ("boundary", offset, True), ("taken_from", offset, source))
    (record,) = stream_records(database, me, project)
    written = record_as_json(record)
    actions = [segment["history"]["action"] for segment in written["annotations"][0]["segments"][1:]]
    assert actions == ["accepted", "added", "proposed", "proposed"]
    copy = create_project(database, me, "Copy").id
    (tmp_path / "export.jsonl").write_text(record_line(record))
    add_records(database, me, copy, read_path(tmp_path / "export.jsonl"))
    assert list(stream_records(database, me, copy)) == [record]


def test_a_late_proposal_does_not_change_begun_work(database, me, project):
    essay_id = store(database, me, project, ESSAY)
    assert essays_lacking_proposal(database, me, project) == (essay_id,)
    save(database, me, essay_id, ("boundary", AT[1], True))
    add_proposal(database, me, essay_id, proposal(4))
    assert open_essay(database, me, essay_id).segmentation.boundaries == (1,)
    assert essays_lacking_proposal(database, me, project) == ()


def test_a_personal_proposal_is_recorded_but_is_not_the_default(database, me, project, essay_id):
    add_proposal(database, me, essay_id, proposal(1), personal=True)
    save(database, me, essay_id, ("note", AT[0], "hm"))
    (record,) = stream_records(database, me, project)
    assert record.segmentation.boundaries == (3, 6)
    assert [record.proposals[index] for index in record.annotations[0].suggestions] == [proposal(1)]


def test_a_proposal_for_an_earlier_split(database, me, project, essay_id):
    save(database, me, essay_id, ("sentence", AT[2], False))
    with pytest.raises(InputError, match="sentences changed"):
        add_proposal(database, me, essay_id, proposal(5))
    add_proposal(database, me, essay_id, proposal(5), essay=ESSAY)
    assert next(stream_records(database, me, project)).segmentation.boundaries == (4,)


def test_a_deleted_essays_id_is_never_reused(database, me, project, essay_id):
    save(database, me, essay_id, FINISH)
    delete_essays(database, me, project, [essay_id])
    assert store(database, me, project, ESSAY) != essay_id
    with pytest.raises(NotFoundError):
        save(database, me, essay_id, FINISH)
    with database.reading() as connection:
        assert not connection.execute(sa.select(tables.edits)).all()


def test_tabs_that_save_at_once_lose_nothing(database, me, essay_id):
    def type_headings(tab):
        for seq in range(1, 11):
            save_edits(database, me, essay_id, str(tab), [Edit(str(tab), seq, "heading", AT[tab], str(seq))])

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(type_headings, range(4)))
    workspace = open_essay(database, me, essay_id)
    implied = 2 * 3  # A title at a gap also keeps a boundary there, and marks it as undecided.
    assert (workspace.revision, workspace.marks["heading"]) == (40 + implied, dict.fromkeys(AT[:4], "10"))


def test_reading_gives_what_opening_gave_and_needs_no_opening(database, me, project, essay_id):
    save(database, me, essay_id, ("boundary", AT[5], True))
    assert read_essay(database, me, essay_id) == open_essay(database, me, essay_id)
    unopened = read_essay(database, me, store(database, me, project, essay("bees"), proposal(3)))
    assert (unopened.essay.id, unopened.proposal, unopened.revision) == ("bees", None, 0)
