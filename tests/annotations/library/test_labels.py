"""Renaming a label changes its name everywhere, and nothing else."""

import pytest
import sqlalchemy as sa

from segformer.annotations.campaign.overview import overview
from segformer.annotations.editor.editing import open_essay, read_essay
from segformer.annotations.editor.validation import gold_history, restore_gold
from segformer.annotations.errors import ConflictError, NotFoundError
from segformer.annotations.library.details import edit_details
from segformer.annotations.library.label_list import edit_label_list
from segformer.annotations.library.labels import label_uses, rename_labels
from segformer.annotations.library.projects import (
    create_project,
    describe_label,
    get_project,
    update_project,
    update_publication,
)
from segformer.annotations.library.streaming import stream_records
from segformer.annotations.storage.tables import annotations, edits, proposals
from segformer.corpus.errors import InputError
from segformer.corpus.values.proposal import IMPORTED, Proposal
from segformer.corpus.values.segmentation import Segment, Segmentation
from tests.annotations.editor.test_gold import Team
from tests.annotations.examples import FINISH, essay, save, store

AT = essay().offsets
OUTLINE = Segmentation(8, (Segment(0, label="intro", sublabels=("Intro",)), Segment(3, label="intro", level=2)))
FILES = Proposal(segmentation=OUTLINE, method=IMPORTED)


def labels_of(segmentation):
    return [label for each in segmentation.segments for label in (each.label, *each.sublabels) if label]


def uses(*where):
    return [(use.label, use.is_listed, use.segments, use.essays) for use in label_uses(*where)]


def rows(database, table):
    with database.reading() as connection:
        return connection.execute(sa.select(table).order_by(table.c.id)).all()


def test_a_merge_leaves_finished_work_finished_and_the_gold_current(database, admin, project):
    team = Team(database, admin, project)
    team.mark(team.a, 1, ("label", 0, "intro"), ("label_2", 0, "Intro"), FINISH, role="annotator")
    team.mark(team.b, 2, ("label", AT[2], "Intro"), ("label", 0, "other"), FINISH, role="annotator")
    team.mark(team.v, 4, ("label", AT[4], "intro"), FINISH)
    team.mark(team.v, 5)
    log, (before,) = rows(database, edits), stream_records(*team.leading)
    assert uses(*team.leading) == [("Intro", False, 2, 1), ("intro", False, 2, 1), ("other", False, 1, 1)]

    rename_labels(*team.leading, ["intro", "Intro"], " opening ")
    assert uses(*team.leading) == [("opening", False, 4, 1), ("other", False, 1, 1)]
    assert overview(*team.leading).stages == {team.id: "gold"}
    (after,) = stream_records(*team.leading)
    for old, new in zip(before.annotations, after.annotations, strict=True):
        assert {**vars(old), "segmentation": old.segmentation.starts} == {
            **vars(new),
            "segmentation": new.segmentation.starts,
        }
    assert rows(database, edits)[: len(log)] == log
    for work in rows(database, annotations):
        own = [each for each in rows(database, edits) if each.annotation_id == work.id]
        replayed = {str(each.offset): each.value for each in own if each.kind == "label"}
        assert (len(own), replayed) == (work.revision, work.marks.get("label", {}))

    latest, first = gold_history(database, admin, team.id)
    restore_gold(database, admin, team.id, first.id, replaces=latest.id)
    assert [labels_of(each.segmentation) for each in gold_history(database, admin, team.id)] == [["opening"]] * 3
    assert overview(*team.leading).stages == {team.id: "gold"}

    team.mark(team.a, 6, role="annotator")
    rename_labels(*team.leading, ["opening"], "start")
    assert overview(*team.leading).stages == {team.id: "outdated"}


def test_imported_boundaries_get_a_renamed_copy(database, me, project):
    where, elsewhere = (database, me, project), (database, me, create_project(database, me, "Other").id)
    _, opened, begun = (store(*where, essay(name), FILES) for name in ("rivers", "rovers", "ravers"))
    store(*elsewhere, essay(), FILES)
    for essay_id in (opened, begun):
        open_essay(database, me, essay_id)
    save(database, me, begun, ("boundary", AT[3], False))
    stored = rows(database, proposals)
    assert uses(*where) == [("intro", False, 5, 3), ("Intro", False, 3, 3)]

    for old, new in (("intro", "x"), ("x", "intro"), ("intro", "x")):
        rename_labels(*where, [old], new)
        assert [labels_of(each.truth) for each in stream_records(*where)] == [[new, "Intro", new]] * 3
    save(database, me, begun, ("boundary", AT[3], None))
    for essay_id in (opened, begun):
        assert labels_of(read_essay(database, me, essay_id).segmentation) == ["x", "Intro", "x"]
    assert rows(database, proposals)[: len(stored)] == stored
    assert uses(*elsewhere) == [("intro", False, 2, 1), ("Intro", False, 1, 1)]


def test_an_open_editor_cannot_bring_an_old_name_back(database, me, project):
    where = database, me, project
    essay_id = store(*where, essay(), FILES)
    open_essay(database, me, essay_id)
    save(database, me, essay_id, ("label", AT[3], "mine"))
    rename_labels(*where, ["intro"], "start")
    rename_labels(*where, ["start"], "opening")
    update_project(*where, labels=["opening"], closed_labels=True)

    saved = save(database, me, essay_id, ("label", AT[3], None), ("label", AT[5], "intro"), ("label", AT[6], "start"))
    assert (saved.refused, saved.marks["label"]) == ((), dict.fromkeys((0, AT[3], AT[5], AT[6]), "opening"))
    update_project(*where, labels=["opening", "intro"])
    assert save(database, me, essay_id, ("label", AT[5], "intro")).marks["label"][AT[5]] == "intro"


def test_the_list_keeps_its_order_and_descriptions(database, me, project):
    where = database, me, project
    update_project(*where, labels=["a", "b", "c", "d"])
    describe_label(*where, "b", " The\nsecond ")
    rename_labels(*where, ["d", "b"], "e")
    assert (get_project(*where).labels, get_project(*where).label_descriptions) == (
        ("a", "e", "c"),
        {"e": "The second"},
    )
    rename_labels(*where, ["a"], "c")
    assert uses(*where) == [("e", True, 0, 0), ("c", True, 0, 0)]
    with pytest.raises(NotFoundError, match="renamed"):
        describe_label(*where, "a", "Gone")
    with pytest.raises(InputError, match="at most 300"):
        describe_label(*where, "c", "x" * 301)
    for labels, name in ((["c"], " "), (["c"], "c"), ([], "f")):
        with pytest.raises(InputError):
            rename_labels(*where, labels, name)


@pytest.fixture
def listed(database, me, project):
    described = {"intro": "Opens it", "claim": "Says it", "end": "Closes it"}
    update_project(database, me, project, labels=tuple(described), label_descriptions=described)
    return database, me, project


def described(listed):
    project = get_project(*listed)
    return [(label, project.label_descriptions.get(label)) for label in project.labels]


def test_a_list_that_was_shown_before_a_renaming_changes_only_what_was_typed(listed):
    seen = get_project(*listed).labels
    rename_labels(*listed, ["intro"], "opening")
    edit_label_list(*listed, seen, ["intro", "claim"])
    edit_label_list(*listed, seen, [*seen, "aside"])
    assert described(listed) == [("opening", "Opens it"), ("claim", "Says it"), ("aside", None)]
    assert get_project(*listed).renamed_labels == {"intro": "opening"}


@pytest.mark.parametrize(
    ("typed", "descriptions"),
    [
        (["start", "claim", "end"], ["Opens it", "Says it", "Closes it"]),
        (["title", "introduction", "claim", "end"], [None, "Opens it", "Says it", "Closes it"]),
        (["end", " claims ", "", "intro"], ["Closes it", "Says it", "Opens it"]),
        (["claim", "end", "summary"], ["Says it", "Closes it", None]),
    ],
)
def test_a_label_whose_line_is_edited_keeps_its_description(listed, typed, descriptions):
    edit_label_list(*listed, get_project(*listed).labels, typed)
    assert described(listed) == list(zip(filter(None, map(str.strip, typed)), descriptions, strict=True))


def test_no_form_overwrites_what_it_has_not_seen(listed):
    database, me, _ = listed
    essay_id = store(*listed, shown := essay(title="Rivers"))
    saves = [
        lambda text: update_project(*listed, seen={"guidelines": ""}, guidelines=text),
        lambda text: update_publication(*listed, seen={"publication.licence": ""}, licence=text),
        lambda text: describe_label(*listed, "intro", text, seen="Opens it"),
        lambda text: edit_details(database, me, essay_id, title=text, seen=shown),
        lambda text: edit_details(database, me, essay_id, metadata={"class": text}, seen=shown),
    ]
    for saving in saves:
        saving("first")
        with pytest.raises(ConflictError, match="changed elsewhere"):
            saving("second")
    project = get_project(*listed)
    assert (project.guidelines, project.publication.licence, project.label_descriptions["intro"]) == ("first",) * 3
