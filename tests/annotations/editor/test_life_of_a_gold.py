"""Two annotators keep changing their minds about one essay, while its validator decides in the editor's JavaScript.

`test_life_of_an_essay.py` covers everything that a team can do. This test takes few kinds of step, so that it can try
many more orders of them.
"""

import json
import subprocess
from collections import Counter
from itertools import product
from pathlib import Path

import pytest
from hypothesis import Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from segformer.annotations.campaign.assignments import assign_selection
from segformer.annotations.editor.editing import read_essay
from segformer.annotations.editor.validation import make_gold
from segformer.annotations.library.importing import add_records
from segformer.annotations.library.labels import rename_labels
from segformer.annotations.library.projects import update_project
from segformer.annotations.library.streaming import stream_records
from segformer.corpus.values.record import Record
from segformer.corpus.writing.choice import Choice
from segformer.webapp.editor.messages import workspace_json
from tests.annotations.examples import FINISH, essay, join, save, store, work

pytestmark = pytest.mark.parametrize("database", ["sqlite"], indirect=True)

EDITOR = Path(__file__).parents[2] / "javascript" / "validator.js"
GAPS = (2, 4, 7)
NEAR = {2: (2, 4), 4: (2, 4), 7: (7,)}
"""The gaps that can be one decision."""
gaps, annotators = st.sampled_from(GAPS), st.sampled_from(["ab", "a", "b"])
labels = st.sampled_from(["floods", "sources", None])
"""None stands for no boundary."""
near_gaps = st.sets(st.sampled_from([2, 4]))
changes = st.sampled_from([("floods", None), ("floods", "sources"), (None, "floods")])


class Validating(RuleBasedStateMachine):
    def __init__(self, leading, people, editor, reached):
        super().__init__()
        self.leading, self.people, self.editor, self.reached = leading, people, editor, reached
        self.database = leading[0]
        reached["essays"] += 1
        text = essay(str(reached["essays"]))
        self.id, self.offsets = store(*leading, text), text.offsets
        assign_selection(*leading, [self.id])
        self.opinions = {"a": {}, "b": {}}
        """Each annotator's boundaries, with their labels."""
        self.behind_gold = None
        self.seen = {gap: dict(self.opinions) for gap in GAPS}
        """For each gap, the opinions as they were when the validator last decided there."""

    def save(self, name, *edits):
        role = "validator" if name == "v" else "annotator"
        assert not save(self.database, self.people[name], self.id, *edits, role=role).refused

    def in_editor(self, act=None, gap=None):
        """Opens the essay as its validator, and saves what the act makes of it."""
        workspace = read_essay(self.database, self.people["v"], self.id, "validator")
        sent = {"workspace": workspace_json(workspace, self.people["v"]), "act": act, "gap": gap}
        print(json.dumps(sent), file=self.editor.stdin, flush=True)
        answer = json.loads(self.editor.stdout.readline())
        if answer["edits"]:
            self.save("v", *((each["kind"], each["offset"], each["value"]) for each in answer["edits"]))
        return workspace, answer

    def note_seen(self, *gaps):
        self.seen |= {gap: dict(self.opinions) for gap in gaps}

    @initialize(first=near_gaps, second=near_gaps, done=st.booleans(), change=changes)
    def set_up(self, first, second, done, change):
        """Every example begins with a change of opinion after the validator has decided."""
        self.change_opinion("ab", 7, change[0])
        self.annotate_and_validate(first, second, done)
        self.change_opinion("ab", 7, change[1])

    def annotate_and_validate(self, first, second, done):
        for name, boundaries in (("a", first), ("b", second)):
            for gap in sorted(boundaries):
                self.change_opinion(name, gap, "floods")
        for name in "ab":
            self.save(name, FINISH)
        self.decide_everything("follow", done)

    @rule(names=annotators, gap=gaps, label=labels)
    def change_opinion(self, names, gap, label):
        at = self.offsets[gap]
        for name in names:
            self.save(name, ("label", at, label), ("boundary", at, bool(label)))
            self.opinions[name] = {each: text for each, text in {**self.opinions[name], gap: label}.items() if text}

    @rule(name=st.sampled_from("ab"))
    def change_nothing(self, name):
        before = self.in_editor()[1]["open"]
        self.save(name, ("finished", 0, None), ("boundary", self.offsets[5], True))
        self.save(name, ("boundary", self.offsets[5], None), FINISH)
        assert self.in_editor()[1]["open"] == before

    @rule(gap=gaps)
    def set_boundary(self, gap):
        before = self.in_editor("set", gap)[0].segmentation.boundaries
        assert set(self.in_editor()[0].segmentation.boundaries) == {*before, gap}
        self.note_seen(*NEAR[gap])

    @rule(order=st.permutations([2, 4]))
    def take_two_boundaries_two_sentences_apart(self, order):
        for name, own, other in (("a", 2, 4), ("b", 4, 2)):
            self.change_opinion(name, own, "floods")
            self.change_opinion(name, other, None)
        for gap in order:
            self.set_boundary(gap)
        self.reached["two sentences apart"] += 1

    @rule(how=st.sampled_from(["follow", "keep"]), done=st.booleans())
    def decide_everything(self, how, done):
        assert self.in_editor(how)[1]["left"] == 0
        workspace, reopened = self.in_editor()
        assert reopened["left"] == 0
        self.note_seen(*GAPS)
        if done:
            make_gold(self.database, self.people["v"], self.id, workspace.situation.life.basis)
            self.behind_gold = dict(self.opinions)

    @invariant()
    def an_opinion_that_has_changed_and_differs_from_the_validators_is_a_decision(self):
        workspace, answer = self.in_editor()
        own = {segment.start: segment.label for segment in workspace.segmentation.segments}
        for gap, name in product(GAPS, "ab"):
            now, then = self.opinions[name], self.seen[gap][name]
            if (gap in now) not in (gap in then, gap in own):
                assert gap in answer["open"]["boundaries"]
                self.reached["added" if gap in now else "withdrawn"] += 1
            if gap in now and gap in own and now[gap] not in (own[gap], *map(then.get, NEAR[gap])):
                assert gap in answer["open"]["labels"]
                self.reached["labelled"] += 1

    @invariant()
    def gold_counts_only_while_the_opinions_behind_it_stand(self):
        record = next(stream_records(*self.leading, [self.id]))
        is_outdated = self.behind_gold not in (None, self.opinions)
        assert is_outdated == any(each.gold_state == "outdated" for each in record.annotations)
        for whose in ("best", "gold", "everybody"):
            choice = Choice(whose=whose)
            entry = choice.entry(choice.part_of(record))
            has_gold = bool(entry) and any(layer.maker.kind == "gold" for layer in entry.layers)
            assert has_gold == (self.behind_gold == self.opinions)
        self.reached["outdated"] += is_outdated


@pytest.fixture
def begin(database, admin, project):
    """Makes a machine with an essay of its own."""
    leading, reached = (database, admin, project), Counter()
    people = dict(zip("abv", [*join(*leading, "annotator", "a", "b"), *join(*leading, "validator", "v")], strict=True))
    with subprocess.Popen(["node", EDITOR], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as editor:
        yield lambda: Validating(leading, people, editor, reached)


@pytest.mark.slow
def test_the_gold_follows_the_opinions_only_by_a_decision(begin):
    quick = settings(max_examples=20, stateful_step_count=8, phases=[Phase.generate])
    run_state_machine_as_test(seed(1)(begin), settings=quick)
    assert set(+begin().reached) >= {"added", "withdrawn", "labelled", "outdated", "two sentences apart"}


def test_a_changed_level_is_a_decision_too(begin):
    team = begin()
    update_project(*team.leading, levels=2)
    team.annotate_and_validate({4}, {4}, done=True)
    for name in "ab":
        team.save(name, ("level", team.offsets[4], 2))
    team.set_boundary(4)
    assert team.in_editor()[1]["open"] == {"boundaries": [], "levels": [4], "labels": []}
    team.decide_everything("follow", done=True)
    assert team.in_editor()[0].segmentation.levels == {4: 2}


def test_renaming_a_label_that_the_validator_turned_down_opens_no_decision(begin):
    team = begin()
    team.change_opinion("a", 4, "sources")
    team.annotate_and_validate({7}, {4}, done=True)
    rename_labels(*team.leading, ["floods"], "flooding")
    workspace, answer = team.in_editor()
    assert ([each.label for each in workspace.segmentation.segments], answer["left"]) == (
        [None, "sources", "flooding"],
        0,
    )


def test_imported_gold_opens_a_decision_when_its_opinions_change(begin):
    team = begin()
    imported = (work("a", 4), work("b", 4), work("v", 4, role="validator"))
    add_records(*team.leading, [Record(essay=essay("1"), annotations=imported)])
    assert team.in_editor()[1]["left"] == 0
    team.change_opinion("a", 4, None)
    assert team.in_editor()[1]["open"]["boundaries"] == [4]
