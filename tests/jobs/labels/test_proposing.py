"""Which labels the editor is given, and what the record keeps of them."""

import json
from dataclasses import replace

import pytest

from segformer.annotations.campaign.assignments import assign_essays
from segformer.annotations.editor.editing import open_essay
from segformer.annotations.errors import ForbiddenError
from segformer.annotations.identity.accounts import add_account
from segformer.annotations.identity.people import local_person
from segformer.annotations.library.importing import add_records
from segformer.annotations.library.labels import rename_labels
from segformer.annotations.library.projects import create_project, default_project, update_project
from segformer.annotations.library.streaming import stream_records
from segformer.annotations.storage.database import Database
from segformer.corpus.formats.jsonl import record_as_json, record_line
from segformer.corpus.reading import read_bytes
from segformer.corpus.values.proposal import Proposal
from segformer.corpus.values.segmentation import Guess, Segmentation
from segformer.jobs.labels import learning
from segformer.jobs.labels.proposing import propose_labels
from segformer.jobs.proposals import set_proposal_defaults
from tests.annotations.examples import FINISH, PASSWORD, essay, join, save, store
from tests.ledgers import finished, ledger

NEW, TRUTH = ledger(1000)
BARE = TRUTH.with_guesses({})
TRUE_LABELS = [each.label for each in TRUTH.segments]


@pytest.fixture
def place(monkeypatch):
    monkeypatch.setattr(learning, "PATIENCE_SECONDS", None)
    database = Database.in_memory()
    me = local_person(database)
    place = database, me, default_project(database, me).id
    update_project(*place, labels=("food", "weather"))
    return place


def proposed(place, essay_id, segmentation=BARE, *, person=None, origins=None):
    acting = place[0], person or place[1]
    return propose_labels(*acting, open_essay(*acting, essay_id), segmentation, origins or {}).labels


def said(labels):
    return [each.label for each in labels], {each.proposed_by for each in labels}


def method(segmentation, *labels, **fields):
    guesses = {(start, 1): Guess(label) for start, label in zip(segmentation.starts, labels, strict=True)}
    return Proposal(segmentation=segmentation.with_guesses(guesses), **{"method": "mine", **fields})


@pytest.mark.slow
def test_descriptions_guess_first_and_the_classifier_takes_over_and_follows_a_renaming(place):
    essay_id = store(*place, NEW)
    assert proposed(place, essay_id) == ()
    update_project(*place, label_descriptions={"food": "Meals and provisions", "weather": "Wind, rain and fog"})
    assert said(proposed(place, essay_id)) == (TRUE_LABELS, {"descriptions"})
    add_records(*place, finished(map(ledger, range(6))))
    assert said(proposed(place, essay_id)) == (TRUE_LABELS, {"classifier"})
    rename_labels(*place, ["food"], "meals")
    assert said(proposed(place, essay_id))[0] == [each.replace("food", "meals") for each in TRUE_LABELS]
    set_proposal_defaults(*place, labels=False)
    assert proposed(place, essay_id) == ()


@pytest.mark.slow
def test_an_essay_gets_nothing_that_was_learned_from_its_other_annotator(place):
    added = add_records(*place, finished(map(ledger, range(3))))
    assert proposed(place, store(*place, NEW))
    assert proposed(place, added[0].essay_id, ledger(0).segmentation) == ()


@pytest.mark.slow
def test_a_blind_annotator_gets_only_what_their_own_work_teaches(place):
    database, me, project_id = place
    leading = database, add_account(database, me, "leader", PASSWORD).person, project_id
    add_account(*leading[:2], "blind", PASSWORD)
    (person,) = join(*leading, "annotator", "blind")
    update_project(*leading, annotators_per_essay=1)
    assisted = store(*leading, NEW)
    assign_essays(*leading)
    update_project(*leading, blind_share=1.0)
    blind = store(*leading, ledger(1001).essay)
    assign_essays(*leading)
    add_records(*leading, finished(map(ledger, range(6))))
    assert said(proposed(leading, assisted))[0] == TRUE_LABELS
    assert proposed(leading, assisted, person=person) == ()
    with pytest.raises(ForbiddenError):
        proposed(leading, blind, ledger(1001).segmentation, person=person)
    own = finished(map(ledger, range(6, 12)))
    add_records(*leading, [replace(r, annotations=(replace(r.annotations[0], annotator="blind"),)) for r in own])
    assert said(proposed(leading, assisted, person=person))[0] == TRUE_LABELS


def test_a_methods_labels_follow_a_moved_boundary_and_keep_to_a_closed_list(place):
    essay_id = store(*place, essay(), method(Segmentation.of(8, [3, 6]), "food", "weather", "other"))
    moved = Segmentation.of(8, [2, 4, 6])
    found = proposed(place, essay_id, moved, origins={4: 3})
    assert [(each.start, each.label, each.proposed_by) for each in found] == [
        (0, "food", "mine"),
        (4, "weather", "mine"),
        (6, "other", "mine"),
    ]
    update_project(*place, closed_labels=True)
    assert said(proposed(place, essay_id, moved, origins={4: 3}))[0] == ["food", "weather"]


def test_the_topics_in_an_old_proposal_are_only_for_a_project_that_lists_them(place):
    cut = Segmentation.of(8, [3])
    essay_id = store(*place, essay(), method(cut, "plot", "reception", method="segformer", model="english"))
    assert proposed(place, essay_id, cut) == ()
    assert "plot" not in record_line(next(stream_records(*place)))
    update_project(*place, labels=("plot", "reception", "other"))
    assert [each.label for each in next(stream_records(*place)).segmentation.segments] == ["plot", "reception"]


def test_the_record_says_what_became_of_each_label_also_after_a_renaming_and_an_import(place):
    rivers = essay()
    essay_id, at = (
        store(*place, rivers, Proposal(segmentation=Segmentation.of(8, [2, 4, 6]), method="c99")),
        rivers.offsets,
    )
    open_essay(*place[:2], essay_id)
    offer = json.dumps({"label": "food", "by": "classifier", "probability": 0.75})
    labels = [("label", at[start], label) for start, label in {0: "food", 2: "weather", 4: "", 6: "food"}.items()]
    saved = save(*place[:2], essay_id, *labels, *(("proposed_label", at[n], offer) for n in (0, 2, 4)), FINISH)
    assert not saved.refused
    assert save(*place[:2], essay_id, ("proposed_label", at[6], '{"label": 1}')).refused
    rename_labels(*place, ["food"], "meals")
    other = (*place[:2], create_project(*place[:2], "Other").id)
    add_records(*other, read_bytes("export.jsonl", record_line(next(stream_records(*place))).encode()))
    for each in (place, other):
        segments = record_as_json(next(stream_records(*each)))["segments"]
        assert [tuple(told.values()) for segment in segments for told in segment["label_history"]] == [
            (1, "accepted", "me", "meals", "classifier", 0.75),
            (1, "changed", "me", "meals", "classifier", 0.75),
            (1, "removed", "me", "meals", "classifier", 0.75),
            (1, "added", "me", None, None, None),
        ]
