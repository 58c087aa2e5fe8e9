from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from segformer.annotations.campaign.queues import next_essay
from segformer.annotations.editor.editing import open_essay
from segformer.annotations.errors import NotFoundError
from segformer.annotations.identity.people import local_person
from segformer.annotations.library.essays import get_essay, list_essays
from segformer.annotations.library.importing import add_records
from segformer.annotations.library.projects import (
    create_project,
    default_project,
    find_or_create_project,
    find_project,
    list_projects,
)
from segformer.annotations.library.streaming import stream_records, stream_records_with_ids
from segformer.annotations.storage.database import Database
from segformer.corpus.errors import InputError
from segformer.corpus.values.annotation import Annotation
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.proposal import IMPORTED, Proposal
from segformer.corpus.values.record import Maker, Record, gold_among
from segformer.corpus.values.segmentation import Segment, Segmentation
from tests.annotations.examples import FINISH, essay, save, store

WORDS = st.text("aß水😀$ ", min_size=1, max_size=5)


@st.composite
def records(draw):
    sentences = draw(st.lists(WORDS, min_size=1, max_size=6))
    count = len(sentences)
    gaps = st.sets(st.integers(0, count - 1)).map(lambda starts: sorted(starts - {0}))
    texts = st.none() | WORDS

    def segmentation():
        return Segmentation(count, tuple(Segment(s, draw(texts), draw(texts), draw(texts)) for s in (0, *draw(gaps))))

    proposals = tuple(
        Proposal(
            segmentation=segmentation(),
            method=draw(st.sampled_from([IMPORTED, "segformer"])),
            settings={"number": number},
            probabilities=draw(st.none() | st.tuples(*[st.none() | st.floats(0, 1)] * (count - 1))),
            steps=(tuple(draw(gaps)),),
            tentative=tuple(draw(gaps)),
        )
        for number in range(draw(st.integers(0, 3)))
    )
    annotations = []
    for name in draw(st.lists(WORDS, unique=True, max_size=3)):
        rests_on, *shown = draw(st.permutations([None, *range(len(proposals))]))
        own, finished = segmentation(), draw(st.booleans())
        annotations.append(
            Annotation(
                annotator=name,
                segmentation=own,
                role=draw(st.sampled_from(["annotator", "validator"])),
                finished=finished,
                finished_at=draw(st.sampled_from([None, "2025-01-02T03:04:05Z"])) if finished else None,
                proposal=rests_on,
                suggestions=tuple(index for index in shown if index is not None),
                moves=tuple((start - 1, start) for start in own.boundaries[1:2]),
            )
        )
    gold = gold_among(annotations)
    annotations = [
        replace(each, gold_state="replaced") if gold_among([each]) and each is not gold else each
        for each in annotations
    ]
    text = Essay.from_sentences(
        sentences, id=draw(WORDS), language="en", paragraph_starts=draw(st.none() | gaps), metadata={"a": [1]}
    )
    return Record(essay=text, proposals=proposals, annotations=tuple(annotations)).with_best_as_main()


@given(records())
def test_a_record_streams_out_as_it_went_in_even_if_imported_twice(record):
    database = Database.in_memory()
    me = local_person(database)
    project = default_project(database, me).id
    (first,), (second,) = (add_records(database, me, project, [record]) for _ in range(2))
    assert (first.is_new, second.is_new, second.annotations, second.differences) == (True, False, 0, ())
    assert list(stream_records_with_ids(database, me, project)) == [(first.essay_id, record)]


def marked(name, *boundaries, text=None):
    text = text or essay()
    return Record(
        essay=text, annotations=(Annotation(annotator=name, segmentation=Segmentation.of(len(text), boundaries)),)
    )


def test_a_known_essay_gains_new_annotations_and_keeps_the_old(database, me, project):
    add_records(database, me, project, [marked("annotator-1", 2)])
    (renamed,) = add_records(database, me, project, [marked("annotator-2", 3, text=replace(essay(), id="17"))])
    (changed,) = add_records(database, me, project, [marked("annotator-1", 4)])
    assert (renamed.is_new, renamed.annotations, changed.differences) == (False, 1, (("annotator-1", "revised"),))
    (record,) = stream_records(database, me, project)
    assert [each.segmentation.boundaries for each in record.annotations] == [(2,), (3,)]


def test_one_file_may_hold_a_text_under_two_ids(database, me, project):
    twins = [Record(essay=replace(essay(), id=name)) for name in "aba"]
    assert [added.is_new for added in add_records(database, me, project, twins)] == [True, True, False]


def test_an_imported_boundary_inside_a_stored_sentence_splits_it(database, me, project):
    whole = Essay.from_sentences(["One. Two.", "Three."], id="a", language="en")
    cut = Essay.from_sentences(["One.", "Two.", "Three."], id="a", language="en")
    add_records(database, me, project, [marked("annotator-1", 1, text=whole), marked("annotator-2", 1, text=cut)])
    (record,) = stream_records(database, me, project)
    assert record.essay == cut
    assert [each.segmentation.boundaries for each in record.annotations] == [(2,), (1,)]


@pytest.mark.parametrize(("annotator", "maker"), [(None, Maker("imported")), ("leader", Maker("annotator", "leader"))])
def test_a_files_boundaries_are_a_persons_only_when_one_is_named(database, me, project, annotator, maker):
    bare = Record(essay=essay(), segmentation=Segmentation.of(8, [3]))
    add_records(database, me, project, [bare], annotator=annotator)
    (record,) = stream_records(database, me, project)
    assert (record.segmentation, record.maker) == (bare.segmentation, maker)


def test_two_annotations_under_one_name_are_both_kept(database, me, project):
    twice = Record(essay=essay(), annotations=marked("a", 2).annotations + marked("a", 3).annotations)
    add_records(database, me, project, [twice])
    assert [each.annotator for each in next(stream_records(database, me, project)).annotations] == ["a", "a (2)"]


def test_a_broken_off_import_keeps_what_came_before(database, me, project):
    unstorable = Record(essay=replace(essay("b"), title="\ud83d"))
    with pytest.raises(InputError, match="cannot be stored"):
        add_records(database, me, project, [Record(essay=essay("a")), unstorable])
    assert [each.name for each in list_essays(database, me, project).essays] == ["a"]


def test_pages_and_streams_cover_one_project(database, me, project):
    ids = [
        each.essay_id for each in add_records(database, me, project, (Record(essay=essay(str(n))) for n in range(60)))
    ]
    foreign = store(database, me, create_project(database, me, "Other").id, essay("0"))
    page = list_essays(database, me, project, limit=3, offset=10, order="newest")
    assert ([each.name for each in page.essays], page.total) == (["49", "48", "47"], 60)
    assert list_essays(database, me, project, offset=60).total == 60
    assert len(list(stream_records(database, me, project))) == 60
    assert [each.essay for each in stream_records(database, me, project, [ids[5], foreign])] == [essay("5")]
    assert get_essay(database, me, foreign) == essay("0")


def test_next_essay_skips_finished_ones_and_goes_round(database, me, project):
    a, b, c = (store(database, me, project, essay(name)) for name in "abc")
    open_essay(database, me, a)
    save(database, me, b, FINISH)
    assert [next_essay(database, me, project, after) for after in (None, a, c)] == [a, c, a]
    save(database, me, c, FINISH)
    assert next_essay(database, me, project, a) is None


def test_projects_are_found_by_name(database, me):
    rivers = find_or_create_project(database, me, " Rivers ")
    assert list_projects(database, me) == (rivers,) == (find_or_create_project(database, me, "Rivers"),)
    assert default_project(database, me) == rivers
    with pytest.raises(NotFoundError, match="Rivers"):
        find_project(database, me, "Lakes")
    for name, cause in (("Rivers", "already"), (" ", "1 to 100")):
        with pytest.raises(InputError, match=cause):
            create_project(database, me, name)
