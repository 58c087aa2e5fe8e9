"""Gold holds until an act names it, and knows what it was made from."""

import io
import json
from dataclasses import replace

import pytest

from segformer.annotations.campaign.assignments import assign_essays, list_progress
from segformer.annotations.campaign.members import add_members, set_disabled, set_roles
from segformer.annotations.campaign.overview import overview, project_opinions
from segformer.annotations.campaign.queues import list_queue, next_essay
from segformer.annotations.editor.editing import begin_from, open_essay
from segformer.annotations.editor.proposals import add_proposal
from segformer.annotations.editor.validation import gold_history, make_gold, restore_gold, send_back
from segformer.annotations.errors import ConflictError, NotFoundError
from segformer.annotations.identity.sessions import read_invitation
from segformer.annotations.library.essays import list_essays
from segformer.annotations.library.filters import EssayFilter, selected_essays
from segformer.annotations.library.importing import add_records
from segformer.annotations.library.labels import rename_labels
from segformer.annotations.library.projects import create_project, update_project
from segformer.annotations.library.streaming import stream_records
from segformer.corpus.errors import UserError
from segformer.corpus.formats.jsonl import record_line
from segformer.corpus.measures.truth import true_boundaries
from segformer.corpus.reading import read_bytes
from segformer.corpus.source import ReadOptions
from segformer.corpus.values.record import Maker, Record
from segformer.corpus.values.segmentation import Segmentation
from segformer.corpus.writing.choice import Choice
from segformer.corpus.writing.data_card import data_card
from segformer.corpus.writing.destinations import into_stream
from segformer.corpus.writing.export import Export
from segformer.corpus.writing.formats import format_named
from segformer.jobs.exporting import export_project
from segformer.jobs.finetuning import finetune_project
from segformer.jobs.methods.evaluation import evaluate_project
from segformer.webapp.editor.download import as_shown
from tests.annotations.examples import FINISH, essay, join, proposal, save, store, work

AT = essay().offsets


class Team:
    """One essay, assigned to the annotators a and b and the validator v."""

    def __init__(self, database, admin, project):
        self.database, self.admin, self.leading = database, admin, (database, admin, project)
        self.a, self.b = join(*self.leading, "annotator", "a", "b")
        (self.v,) = join(*self.leading, "validator", "v")
        self.id = store(*self.leading, essay(), proposal(3))
        assign_essays(*self.leading)

    def open(self, person, role="validator"):
        return open_essay(self.database, person, self.id, role)

    def mark(self, person, gap, *more, role="validator"):
        return save(self.database, person, self.id, ("boundary", AT[gap], True), *more, role=role)

    def finish(self, person, **naming):
        make_gold(self.database, person, self.id, self.open(person).situation.life.basis, **naming)

    def annotate(self):
        self.mark(self.a, 1, FINISH, role="annotator")
        self.mark(self.b, 2, FINISH, role="annotator")

    @property
    def record(self):
        return next(stream_records(*self.leading))

    @property
    def gold(self):
        return self.record.gold and (self.record.maker.name, self.record.segmentation.boundaries)

    @property
    def history(self):
        return gold_history(self.database, self.admin, self.id)

    @property
    def validation(self):
        return list_queue(self.database, self.v, self.leading[2], "validator")[0]


@pytest.fixture
def team(database, admin, project):
    return Team(database, admin, project)


@pytest.fixture
def settled(team):
    team.annotate()
    team.mark(team.v, 5)
    team.finish(team.v)
    return team


def test_a_leaders_done_replaces_no_gold_unless_it_names_it(settled):
    team, admin = settled, settled.admin
    assert "v's gold" in team.mark(admin, 6, FINISH).refused[0]
    with pytest.raises(ConflictError, match="v's gold"):
        team.finish(admin)
    team.mark(team.v, 7)
    assert team.gold == ("v", (5, 7))

    stale, current = (each.id for each in reversed(team.history))
    with pytest.raises(ConflictError):
        team.finish(admin, replaces=stale)
    team.finish(admin, replaces=current)
    team.mark(team.v, 1)
    assert team.gold == ("admin", (6,))
    assert [(each.act, each.author) for each in team.history] == [
        ("validated", "admin"),
        ("corrected", "v"),
        ("validated", "v"),
    ]

    restore_gold(team.database, admin, team.id, stale, replaces=team.history[0].id)
    assert team.gold == ("v", (5,))
    restored, draft = team.history[:2]
    assert (restored.restorer, draft.act, draft.segmentation.boundaries) == ("admin", "set aside", (1, 5, 7))


def test_a_validator_can_take_up_the_gold_that_replaced_theirs(settled):
    settled.mark(settled.admin, 6)
    settled.finish(settled.admin, replaces=settled.history[0].id)
    lent = settled.open(settled.v).situation.lent
    assert (lent.author, settled.validation.finished) == ("admin", True)
    begin_from(settled.database, settled.v, settled.id, lent.annotation_id, "validator")
    assert settled.open(settled.v).segmentation.boundaries == (6,)
    assert (settled.gold, settled.validation.finished) == (("admin", (6,)), False)


def test_an_essay_opens_as_its_row_and_looking_changes_nothing(database, admin, project):
    validated = (work("a", 2), work("v", 4, 6, role="validator"))
    records = [
        Record(essay=essay(name), proposals=(proposal(3),), annotations=annotations)
        for name, annotations in (("gold", validated), ("rivr", (work("a", 2),)))
    ]
    gold, corrected = (each.essay_id for each in add_records(database, admin, project, records))
    before = list(stream_records(database, admin, project))
    opened = [open_essay(database, admin, each) for each in (gold, corrected)]
    assert [(each.situation.lent.author, each.segmentation.boundaries) for each in opened] == [
        ("v", (4, 6)),
        ("a", (2,)),
    ]
    rows = list_essays(database, admin, project).essays
    assert [(row.opens_gold, row.state, row.segment_count) for row in rows] == [
        (True, "corrected", 3),
        (False, "corrected", 2),
    ]
    assert list(stream_records(database, admin, project)) == before
    assert next_essay(database, admin, project) is None

    for workspace in opened:
        begin_from(database, admin, workspace.essay_id, workspace.situation.lent.annotation_id)
        assert not open_essay(database, admin, workspace.essay_id).awaits_proposal
        save(database, admin, workspace.essay_id, FINISH)
    first, second = stream_records(database, admin, project)
    assert (first.gold, second.annotations[0]) == (before[0].gold, before[1].annotations[0])
    assert [list(each.by_annotator) for each in project_opinions(database, admin, project)] == [["a"], ["a"]]


def test_a_leader_who_is_asked_for_an_opinion_is_not_shown_the_others(team):
    set_roles(*team.leading, team.b.id, ["annotator", "leader"])
    team.mark(team.a, 1, FINISH, role="annotator")
    assert team.open(team.b, "annotator").segmentation.boundaries == (3,)


def test_sending_back_withdraws_anybodys_gold_but_only_by_name(settled):
    sending = (settled.database, settled.admin, settled.id, "a", "Look again.")
    with pytest.raises(ConflictError):
        send_back(*sending)
    assert len(settled.record.opinions) == 2
    send_back(*sending, withdraws=settled.history[0].id)
    assert (settled.gold, settled.validation.finished, settled.validation.ready) == (None, False, False)


def test_an_edit_after_gold_outdates_it_everywhere_until_it_is_confirmed(settled, database, admin):
    team, before = settled, settled.open(settled.v).situation.life.basis
    team.mark(team.a, 7, role="annotator")
    assert (team.validation.outdated, team.validation.finished) == (True, False)
    assert next_essay(database, team.v, team.leading[2], role="validator") == team.id
    assert (overview(*team.leading).stages[team.id], list_progress(*team.leading)[2].finished) == ("outdated", 0)
    export = Export(name="p", format=format_named("jsonl"), choice=Choice(whose="best"))
    with into_stream(file := io.BytesIO(), zipped=False) as open_file:
        assert "gold is outdated" in next(export_project(*team.leading, export, open_file).cautions())
    assert json.loads(file.getvalue())["annotations"][-1]["gold_state"] == "outdated"

    elsewhere = create_project(database, admin, "Elsewhere").id
    add_records(database, admin, elsewhere, read_bytes("p.jsonl", file.getvalue(), ReadOptions()))
    assert list_essays(database, admin, elsewhere).essays[0].is_outdated

    with pytest.raises(ConflictError, match="opinions have just changed"):
        make_gold(database, team.v, team.id, before)
    team.finish(team.v)
    assert (team.record.gold.gold_state, team.validation.finished) == (None, True)


def test_only_a_change_of_content_outdates_gold_whatever_the_label_is_called_by_then(team):
    def is_outdated(*edits):
        assert not save(team.database, team.a, team.id, *edits).refused
        return team.validation.outdated

    team.mark(team.a, 1, ("label", AT[1], "floods"), ("label", 10**6, "refused"), role="annotator")
    team.annotate()
    team.finish(team.v)
    assert not is_outdated(("finished", 0, None), ("note", AT[1], "Sure."))
    for kind, gap, other, first in (("boundary", 7, True, False), ("level", 1, 2, None), ("label", 1, "x", "floods")):
        assert is_outdated((kind, AT[gap], other))
        assert not is_outdated((kind, AT[gap], first))
    assert is_outdated(("label", AT[1], "x"))
    rename_labels(*team.leading, ["floods"], "flooding")
    assert not is_outdated(("label", AT[1], "flooding"), FINISH)


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
@pytest.mark.parametrize("format", ["csv", "parquet", "doccano", "label-studio", "wikisection"])
def test_no_export_passes_outdated_gold_on(settled, format):
    def exported(whose):
        export = Export(name="p", format=format_named(format), choice=Choice(whose=whose))
        with into_stream(io.BytesIO(), zipped=True) as open_file:
            return export_project(*settled.leading, export, open_file)

    settled.mark(settled.a, 7, role="annotator")
    for contents in map(exported, ("best", "everybody")):
        assert {maker.kind for maker in contents.makers} == {"annotator"}
        assert "Essays whose gold is outdated, and left out until a validator confirms it: 1." in contents.cautions()
    with pytest.raises(UserError, match=r"outdated gold is left out .*\(1 essay\)"):
        exported("gold")


def test_outdated_gold_is_neither_learned_from_nor_scored_against(settled):
    settled.mark(settled.a, 7, role="annotator")
    with pytest.raises(UserError, match=r"no gold essays .* The gold of 1 essay is outdated"):
        finetune_project(*settled.leading, "gold")
    with pytest.raises(UserError, match=r"no essay with gold .* The gold of 1 essay is outdated"):
        evaluate_project(*settled.leading, [])

    as_once_exported = settled.record.with_annotation_as_main(settled.record.outdated_gold)
    alone = replace(as_once_exported, proposals=(), annotations=(settled.record.outdated_gold,))
    warnings = []
    ((_, truth),) = true_boundaries([as_once_exported, alone], "old.jsonl", warnings.append)
    assert truth.boundaries == (2,)
    assert "The gold of 2 essays is outdated" in warnings[0]


def test_the_editors_download_of_somebody_elses_outdated_gold_says_so(settled):
    settled.mark(settled.admin, 6)
    settled.finish(settled.admin, replaces=settled.history[0].id)
    settled.mark(settled.a, 7, role="annotator")
    own = next(stream_records(settled.database, settled.v, settled.leading[2]))
    shown = as_shown(own, settled.open(settled.v), "v", {"admin": "person-1"})
    assert (shown.segmentation.boundaries, shown.outdated_gold.annotator, shown.truth) == ((6,), "person-1", None)


def test_everybodys_work_has_no_copy_as_one_more_coder(database, me, project):
    copy = work("copier", 2, is_copy=True)
    records = [
        Record(essay=essay("both"), annotations=(work("a", 2), copy)),
        Record(essay=essay("one"), annotations=(copy,)),
    ]
    add_records(database, me, project, records)
    export = Export(name="p", format=format_named("segeval"), choice=Choice(whose="everybody"), complete=True)
    with into_stream(file := io.BytesIO(), zipped=False) as open_file:
        contents = export_project(database, me, project, export, open_file)
    assert {id: list(coders) for id, coders in json.loads(file.getvalue())["items"].items()} == {
        "both": ["a"],
        "one": ["copier"],
    }
    assert "Annotations left out because they began as a copy of somebody else's: 1." in contents.cautions()


def test_outdated_gold_goes_to_the_leader_when_its_validator_is_gone(settled):
    set_disabled(settled.database, settled.admin, settled.v.id, True)
    assert next_essay(*settled.leading, role="validator") is None
    settled.mark(settled.a, 7, role="annotator")
    assert next_essay(*settled.leading, role="validator") == settled.id


@pytest.mark.parametrize("disabled", [False, True])
def test_an_essay_that_loses_an_annotator_waits_for_another(team, disabled):
    team.mark(team.a, 1, FINISH, role="annotator")
    team.mark(team.b, 2, role="annotator")
    leave(team, team.b, disabled)
    assert (team.validation.ready, overview(*team.leading).stages[team.id]) == (False, "annotated")
    assert "needs 2" in team.mark(team.v, 1, FINISH).refused[0]
    for person, from_fewer in ((team.v, True), (team.admin, False)):
        with pytest.raises(ConflictError, match="needs 2"):
            team.finish(person, from_fewer=from_fewer)
    (c,) = join(*team.leading, "annotator", "c")
    assert assign_essays(*team.leading).annotations == 1
    team.mark(c, 4, FINISH, role="annotator")
    assert team.validation.ready


@pytest.mark.parametrize("for_all", [False, True])
def test_a_leader_can_make_do_with_fewer_opinions(team, for_all):
    team.mark(team.a, 1, FINISH, role="annotator")
    if for_all:
        update_project(*team.leading, annotators_per_essay=1)
    team.finish(team.v if for_all else team.admin, from_fewer=not for_all)
    assert team.gold


def test_a_removed_persons_invitation_ends(database, admin, project):
    link = add_members(database, admin, project, ["a"], "annotator")["a"]
    (a,) = join(database, admin, project, "validator", "a")
    set_roles(database, admin, project, a.id, ["validator"])
    assert read_invitation(database, link).name == "a"
    set_roles(database, admin, project, a.id, [])
    with pytest.raises(NotFoundError):
        read_invitation(database, link)


def test_an_import_replaces_no_gold_and_keeps_which_one_was_replaced(settled, database, admin):
    later = Record(essay=essay(), annotations=(work("w", 7, role="validator", finished_at="2999-01-01"),))
    assert add_records(*settled.leading, [later])[0].gold_kept
    assert (settled.gold, settled.history[0].author) == (("v", (5,)), "w")
    elsewhere = (database, admin, create_project(database, admin, "Elsewhere").id)
    add_records(*elsewhere, read_bytes("p.jsonl", record_line(settled.record).encode(), ReadOptions()))
    assert list(stream_records(*elsewhere)) == [settled.record]


def test_a_name_given_at_import_gets_nobody_elses_work(database, me, project):
    theirs, guessed = work("a", 2), proposal(3)
    records = [
        Record(essay=essay("listed"), annotations=(theirs,)).with_best_as_main(),
        Record(essay=essay("named"), segmentation=theirs.segmentation, maker=Maker("gold", "v")),
        Record(essay=essay("behind"), proposals=(guessed,), annotations=(theirs,)).with_proposal_as_main(guessed),
        Record(essay=essay("nobody's"), segmentation=theirs.segmentation),
    ]
    for _ in range(2):
        added = add_records(database, me, project, records, annotator="N")
        assert [each.left_to_author for each in added] == [True, True, False, False]
    add_records(
        database, me, project, [replace(records[1], segmentation=Segmentation.of(8, [5]))], annotator="corrector"
    )
    authors = [[each.annotator for each in record.annotations] for record in stream_records(database, me, project)]
    assert authors == [["a"], ["v", "corrector"], ["a"], ["N"]]


def test_the_data_card_of_the_gold_reports_the_agreement_behind_it(settled):
    export = Export(name="p", format=format_named("jsonl"), choice=Choice(whose="gold"), data_card=True)
    with into_stream(io.BytesIO(), zipped=True) as open_file:
        contents = export_project(*settled.leading, export, open_file)
    assert "on the essays that two or more finished (1)" in data_card("p", export.format, contents, export.description)


def leave(team, person, disabled):
    if disabled:
        set_disabled(team.database, team.admin, person.id, True)
    else:
        set_roles(*team.leading, person.id, [])


@pytest.mark.parametrize("disabled", [False, True])
def test_work_that_was_sent_back_counts_again_when_its_annotator_leaves(team, disabled):
    team.annotate()
    send_back(team.database, team.v, team.id, "a", "Look again.")
    unjudged = add_proposal(team.database, team.a, team.id, proposal(6), personal=True)
    assert not team.mark(team.a, 7, ("proposal", 0, unjudged), role="annotator").refused
    leave(team, team.a, disabled)
    seen = {each.annotator: each.segmentation.boundaries for each in team.open(team.v).opinions}
    assert seen == {"a": (1, 7), "b": (2,)}
    assert (len(team.record.opinions), team.record.maker.name, team.validation.ready) == (2, "b", True)


def test_work_that_its_annotator_reopened_stays_unfinished_when_they_leave(team):
    team.annotate()
    send_back(team.database, team.v, team.id, "a", "Look again.")
    save(team.database, team.a, team.id, FINISH, ("finished", 0, None))
    leave(team, team.a, disabled=False)
    assert [each.annotator for each in team.record.opinions] == ["b"]


def test_an_essay_that_is_in_nobodys_queue_waits_for_the_leader(team):
    def stalled():
        return selected_essays(*team.leading, EssayFilter(state="stalled"))

    team.mark(team.a, 1, FINISH, role="annotator")
    assert stalled() == []
    leave(team, team.b, disabled=False)
    late = store(*team.leading, essay("late"))
    assert stalled() == [team.id, late]

    # With the leader's opinion the essay is ready, but the leader cannot stand in for its validator.
    team.mark(team.admin, 2, FINISH, role="annotator")
    assert stalled() == [late]
    leave(team, team.v, disabled=False)
    assert stalled() == [team.id, late]


def test_a_validator_whose_own_annotation_is_imported_makes_way_for_the_leader(team):
    team.annotate()
    add_records(*team.leading, [Record(essay=essay(), annotations=(work("v", 4),))])
    assert list_queue(team.database, team.v, team.leading[2], "validator") == ()
    assert next_essay(*team.leading, role="validator") == team.id
