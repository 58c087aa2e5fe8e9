from dataclasses import replace

import pytest
import sqlalchemy as sa

from segformer.annotations.editor.editing import open_essay
from segformer.annotations.editor.validation import make_gold
from segformer.annotations.errors import ForbiddenError, NotFoundError
from segformer.annotations.library.importing import add_records
from segformer.annotations.library.streaming import stream_records
from segformer.annotations.segments.query import SegmentQuery, find_segments
from segformer.annotations.segments.visible import count_with_hidden_work, segmented_essays
from segformer.annotations.storage.tables import assignments
from segformer.corpus.values.annotation import Annotation
from segformer.corpus.values.placed import NO_LABEL
from segformer.corpus.values.proposal import Proposal
from segformer.corpus.values.record import Record
from segformer.corpus.values.segmentation import Segment, Segmentation
from tests.annotations.examples import FINISH, essay, join, proposal, save, store
from tests.corpus.campaign import OUTLINED

AT = essay().offsets


def cut(**starts):
    return Segmentation(8, tuple(Segment(start, label=label) for label, start in starts.items()))


def by(name, role="annotator", **starts):
    return Annotation(annotator=name, segmentation=cut(**starts), role=role)


def assign(database, essay_id, person, role="annotator", blind=False):
    with database.writing() as connection:
        connection.execute(
            sa.insert(assignments).values(essay_id=essay_id, person_id=person.id, role=role, blind=blind)
        )


@pytest.fixture
def find(database, me, project):
    return lambda actor=me, **query: find_segments(database, actor, project, SegmentQuery(**query))


@pytest.fixture
def labels(find):
    return lambda *actor, **query: [each.segment.label for each in find(*actor, **query).segments]


@pytest.fixture
def add(database, me, project):
    def added(essay, *work, **fields):
        return add_records(database, me, project, [Record(essay=essay, annotations=work, **fields)])[0].essay_id

    return added


def test_the_best_work_is_the_records_truth(database, me, project, add, labels):
    add(essay("settled"), by("a", first=0), by("v", "validator", gold=0, end=4), by("b", second=0))
    add(essay("two"), replace(by("a", late=0), finished_at="2027-01-02"), replace(by("b", early=0), finished_at="2027"))
    add(essay("begun"), replace(by("a", unfinished=0), finished=False))
    add(essay("imported"), proposals=(Proposal(segmentation=cut(filed=0), method="imported"),))
    add(essay("proposed"), proposals=(Proposal(segmentation=cut(guessed=0), method="segformer"),))
    assert labels() == ["gold", "end", "late", "filed"]
    truths = [each.truth for each in stream_records(database, me, project) if each.truth]
    assert [each.segmentation for each in segmented_essays(database, me, project)] == truths
    assert labels(whose="gold") == ["gold", "end"] and not count_with_hidden_work(database, me, project)
    assert labels(annotator="b") == ["second", "early"]
    with pytest.raises(NotFoundError, match="Nobody named 'c'"):
        labels(annotator="c")


def test_outdated_gold_is_no_truth(database, admin, project, labels):
    (annotator,), (validator,) = (join(database, admin, project, role, role) for role in ("annotator", "validator"))
    essay_id = store(database, admin, project, essay())
    assign(database, essay_id, annotator)
    save(database, annotator, essay_id, ("label", 0, "first"), FINISH)
    opened = open_essay(database, admin, essay_id, "validator")
    save(database, admin, essay_id, ("label", 0, "gold"), role="validator")
    make_gold(database, admin, essay_id, opened.situation.life.basis, from_fewer=True)
    assert labels(admin) == labels(admin, whose="gold") == ["gold"]
    assert (labels(annotator), labels(validator)) == (["first"], [])
    save(database, annotator, essay_id, ("finished", 0, None), ("label", 0, "second"), FINISH)
    assert (labels(admin), labels(admin, whose="gold")) == (["second"], [])


def test_nobody_sees_work_or_boundaries_that_the_library_hides(database, admin, project, add, labels):
    blind, colleague, leader = join(database, admin, project, "annotator", "blind", "colleague", "leader")
    join(database, admin, project, "leader", "leader")
    essay_id = add(essay(), proposals=(Proposal(segmentation=cut(filed=0), method="imported"),))
    for person in (blind, colleague, leader):
        assign(database, essay_id, person, blind=person is blind)
    assert [labels(each) for each in (blind, colleague, leader)] == [[], ["filed"], ["filed"]]
    open_essay(database, colleague, essay_id)
    save(database, colleague, essay_id, ("label", 0, "theirs"), FINISH)
    # The admin may yet be asked to annotate it blind, and the colleague's work shows the proposal.
    assert [labels(each) for each in (blind, colleague, leader, admin)] == [[], ["theirs"], ["filed"], []]
    assert labels(leader, annotator="colleague") == []
    assert count_with_hidden_work(database, leader, project) == 1
    with pytest.raises(ForbiddenError):
        labels(blind, annotator="colleague")
    with pytest.raises(NotFoundError):
        labels(blind, like=f"{essay_id}-0-{len(essay().text)}")


def test_filters_combine_and_words_must_be_in_one_segment(add, find, labels):
    add(essay("rivers", metadata={"grade": "A"}), by("a", lead=0, claim=3))
    add(essay("lakes", metadata={"grade": "B"}), Annotation(annotator="a", segmentation=Segmentation.of(8, [5])))
    assert labels(field="grade", value="A") == labels(field="grade", value="a ") == ["lead", "claim"]
    assert labels(field="grade", value="F") == []
    assert labels(label=NO_LABEL) == [None, None]
    assert labels(search="RIVERS 2") == ["lead"] and labels(search="2 7") == []
    page = find(search="4", label="claim")
    (found,) = page.segments
    assert page.labels == {"claim": 1, NO_LABEL: 1}
    assert (found.before, found.passage[1::2], found.after) == ("Sentence 2 of rivers.", ("4",), "")


def test_levels_and_excluded_lines(add, find, labels):
    add(replace(OUTLINED.essay, excluded=(0, 9, 11)), *OUTLINED.annotations)
    assert (labels(level=1), labels(level=2)) == (["bees", "wasps"], ["swarms", "honey", None])
    assert labels(search="student") == labels(search="last a year") == []
    bees, wasps = find(level=1).segments
    assert (bees.before, wasps.after, wasps.passage) == ("", "", ("Wasps build with paper. Hornets are larger.",))
    assert (wasps.segment.before, wasps.segment.length, wasps.essay_length) == (7, 2, 9)


def test_a_list_follows_edits_to_the_sentences(database, me, project, find):
    essay_id = store(database, me, project, essay(), proposal(3))
    open_essay(database, me, essay_id)
    save(database, me, essay_id, FINISH)
    assert [each.segment.length for each in find().segments] == [3, 5]
    save(database, me, essay_id, ("finished", 0, None), ("sentence", 9, True), ("excluded", AT[7], True), FINISH)
    assert [each.segment.length for each in find().segments] == [4, 4]


def test_disputed_segments_are_those_that_another_annotator_labelled_otherwise(add, find):
    add(essay("rivers"), by("a", lead=0, claim=4), by("b", lead=0, counter=6), by("v", "validator", counter=0))
    add(essay("lakes"), by("a", claim=0, counter=4), by("b", claim=0, counter=4))
    (found,) = find(label="claim", disputed="counter").segments
    assert (found.essay_name, found.maker.name, found.disputed_by) == ("rivers", "a", ("b",))
