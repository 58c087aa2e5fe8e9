"""Filters, orders, and the acts on a selection."""

from dataclasses import replace

import pytest
import sqlalchemy as sa

from segformer.annotations.campaign.assignments import assign_selection
from segformer.annotations.campaign.queues import list_queue
from segformer.annotations.editor.editing import open_essay
from segformer.annotations.editor.lifecycle import SEEN
from segformer.annotations.editor.validation import make_gold
from segformer.annotations.errors import ForbiddenError
from segformer.annotations.library.essays import list_essays
from segformer.annotations.library.filters import EssayFilter, filter_choices, selected_essays
from segformer.annotations.library.labels import label_uses
from segformer.annotations.library.projects import create_project, update_project
from segformer.annotations.library.selection import GONE, Outcome, delete_essays, discard_annotations, open_to_proposals
from segformer.corpus.errors import InputError
from segformer.corpus.values.proposal import IMPORTED, Proposal
from segformer.corpus.values.segmentation import Segment, Segmentation
from tests.annotations.examples import FINISH, essay, join, proposal, save, store


def labelled(label, method):
    return Proposal(segmentation=Segmentation(8, (Segment(0), Segment(2, label=label))), method=method)


def names(*place, **conditions):
    return " ".join(each.name for each in list_essays(*place, **conditions).essays)


def test_filters_show_nobody_what_they_may_not_see(database, admin, project):
    place = database, admin, project
    update_project(*place, levels=2)
    one, two = join(*place, "annotator", "one", "two")
    join(*place, "annotator", "admin")
    a = store(*place, essay("a", metadata={"year": 2020, "none": None}), labelled("guess", "segformer"))
    b = store(*place, essay("b", metadata={"year": "2020"}), labelled("given", IMPORTED))
    c = store(*place, essay("c", metadata={"year": 2021, "school": "North"}))
    for person, essay_ids in ((one, [a, b]), (two, [a, c]), (admin, [c])):
        assign_selection(*place, essay_ids, to=person.id)
    save(database, one, a, ("label", 0, "first"))
    save(database, two, a, ("label", 0, "second"), FINISH)
    save(database, two, c, ("label", 0, "third"))

    choices = filter_choices(*place)
    assert choices.labels == {"first": 1, "second": 1, "given": 1}  # The leader annotates c.
    assert choices.metadata == {"year": {"2020": 2, "2021": 1}, "school": {"North": 1}}
    assert [each.name for each in choices.people] == ["admin", "one", "two"]
    assert names(*place, field="year", value="2020") == names(*place, person=one.id) == "a b"
    assert (names(*place, field="school"), names(*place, label="first", person=two.id)) == ("c", "a")
    assert (names(*place, label="third"), names(*place, state="not_looked_at")) == ("", "b c")

    own = database, one, project
    choices = filter_choices(*own)
    assert (choices.labels, choices.metadata) == ({"first": 1, "given": 1}, {"year": {"2020": 2}})
    assert (choices.people, choices.languages) == ((), {"en": 2})
    assert [names(*own, **each) for each in ({"label": "second"}, {"search": "north"}, {"ids": (c,)})] == [""] * 3
    for refused in ({"person": two.id}, {"state": "to_validate"}):
        with pytest.raises(ForbiddenError):
            names(*own, **refused)

    open_essay(database, one, b)
    save(database, one, b, ("label", 0, "opening"))
    assert names(*own, label="given") == "b"
    save(database, one, b, ("boundary", essay("b").offsets[2], False))
    assert names(*own, label="given") == ""
    at = essay("b").offsets[4]
    save(database, one, b, ("boundary", at, True), ("label_2", at, "Küste 100%"))
    assert (names(*own, label="Küste 100%"), names(*own, label="küste 100%")) == ("b", "")
    save(database, one, b, ("level", at, 2))
    assert names(*own, label="Küste 100%") == ""


def test_a_blind_essay_has_no_labels_of_a_proposal(database, admin, project):
    place = database, admin, project
    (one,) = join(*place, "annotator", "one")
    update_project(*place, blind_share=0.5)
    ids = [store(*place, essay(str(number)), labelled("given", IMPORTED)) for number in range(8)]
    assign_selection(*place, ids[:2], to=one.id)
    assert sorted(each.blind for each in list_queue(database, one, project)) == [False, True]
    assert filter_choices(database, one, project).labels == {"given": 1}
    assert filter_choices(*place).labels == {"given": 7}


def test_orders_and_the_filter_in_an_address(database, me, project):
    place = database, me, project
    ids = [store(*place, essay(name, size)) for name, size in (("e10", 3), ("Zoo", 9), ("É9", 5))]
    save(database, me, ids[1], FINISH)
    orders = {order: names(*place, order=order) for order in ("title", "newest", "changed", "shortest", "longest")}
    assert list(orders.values()) == ["É9 e10 Zoo", "É9 Zoo e10", "Zoo É9 e10", "e10 É9 Zoo", "Zoo É9 e10"]
    wanted = EssayFilter(search="of & 河=", state="gold", person=3, field="a b", value="+", ids=(1, 2))
    for each in (wanted, replace(wanted, ids=()), EssayFilter()):
        assert EssayFilter.parse(str(each)) == each
    assert selected_essays(*place, EssayFilter.parse("state=one_topic")) == [ids[1]]
    for bad in ("state=odd", "person=99999999999", "ids=1+x", "sate=gold", "nonsense"):
        with pytest.raises(InputError, match="filter"):
            EssayFilter.parse(bad)


def test_assigning_and_discarding_follow_the_life_of_an_essay(database, admin, project):
    place = database, admin, project
    one, two = join(*place, "annotator", "one", "two")
    (judge,) = join(*place, "validator", "judge")
    a, b, c, d = (store(*place, essay(name), proposal(2)) for name in "abcd")
    assert assign_selection(*place, [a, b, c, 999]) == Outcome((a, b, c), {GONE: 1})
    assert assign_selection(*place, [a]) == Outcome((), {"fully assigned already": 1})
    assert names(*place, state="unassigned") == "d"
    with pytest.raises(InputError, match="not an active annotator"):
        assign_selection(*place, [d], to=judge.id)
    for person in (one, two):
        for essay_id in (a, b):
            open_essay(database, person, essay_id)
            save(database, person, essay_id, ("boundary", essay("a").offsets[5], True), FINISH)
    make_gold(database, judge, a, open_essay(database, judge, a, "validator").situation.life.basis)
    assert (names(*place, state="gold"), names(*place, state="to_validate")) == ("a", "b")
    assert assign_selection(*place, [a, b, d], to=one.id) == Outcome((d,), {"with gold": 1, "theirs already": 1})

    kept = {"with a gold that rests on your work": 1}
    assert discard_annotations(database, judge, project, [a, d]) == Outcome((), {**kept, GONE: 1})
    assert discard_annotations(database, one, project, [a, b, c]) == Outcome((b,), {**kept, "without work of yours": 1})
    with database.reading() as connection:
        assert (b, one.id) in connection.execute(sa.select(SEEN)).all()
    assert (names(*place, state="outdated"), names(*place, state="to_validate")) == ("", "")
    assert names(database, one, project, state="not_looked_at") == "b c d"
    assert [open_essay(database, each, b).segmentation.boundaries for each in (one, two)] == [(2,), (2, 5)]


def test_proposing_again_spares_peoples_work_and_deleting_other_projects(database, me, project):
    place, other = (database, me, project), create_project(database, me, "Other").id
    a, b = (store(*place, essay(name), proposal(2)) for name in "ab")
    c, foreign = store(*place, essay("c"), labelled("given", IMPORTED)), store(database, me, other, essay("x"))
    save(database, me, b, FINISH)
    skipped = {"already begun": 1, "imported with boundaries": 1, GONE: 1}
    assert open_to_proposals(*place, [a, b, c, foreign]) == Outcome((a,), skipped)
    assert delete_essays(*place, [a, b, foreign]) == Outcome((a, b), {GONE: 1})
    assert (names(*place), names(database, me, other)) == ("c", "x")


def test_a_label_goes_with_ones_own_boundary(database, me, project):
    place, whole = (database, me, project), essay()
    late = replace(whole, spans=whole.spans[1:])
    essay_id, (first, at) = store(*place, late), late.offsets[:2]
    save(database, me, essay_id, ("label", first, "opening"), ("label", at, "gone"), ("boundary", at, None))
    assert filter_choices(*place).labels == {"opening": 1}
    assert [use.label for use in label_uses(*place)] == ["opening"]


def test_a_tab_that_was_open_during_a_discard_edits_what_the_essay_starts_from(database, me, project):
    essay_id = store(database, me, project, essay(), labelled("given", IMPORTED))
    open_essay(database, me, essay_id)
    save(database, me, essay_id, ("boundary", essay().offsets[5], True))
    discard_annotations(database, me, project, [essay_id])
    save(database, me, essay_id, FINISH)
    assert open_essay(database, me, essay_id).segmentation == labelled("given", IMPORTED).segmentation
