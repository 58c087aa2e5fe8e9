"""The editor's JavaScript and the server work on one essay, while answers come late and proposals change.

What each person decided is kept here in plain values. No boundary, label or note is ever credited to a person who did
not set it, and none of theirs is lost: not on their screen, and not in the record.
"""

import json
import shutil
import subprocess
from collections import Counter
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from types import SimpleNamespace

import pytest

from segformer.annotations.campaign.assignments import assign_essays
from segformer.annotations.editor.proposals import add_proposal
from segformer.annotations.errors import ConflictError
from segformer.annotations.identity.accounts import add_account
from segformer.annotations.identity.people import local_person
from segformer.annotations.library.projects import create_project, update_project
from segformer.annotations.library.streaming import stream_records
from segformer.annotations.storage.database import Database
from segformer.corpus.values.history import history_of
from segformer.corpus.values.proposal import IMPORTED, Proposal
from segformer.corpus.values.segmentation import Segment, Segmentation
from segformer.webapp.routes import editing, inference
from segformer.webapp.visitor import Visitor
from tests.annotations.examples import CHEAP_HASHER, PASSWORD, essay, join, proposal, store

ESSAY = essay(paragraph_starts=[0, 2, 4, 6])
AT = ESSAY.offsets
SPLITS = [AT[sentence] + len("Sentence ") for sentence in (0, 3, 4)]
FROM_A_FILE = Segmentation(len(ESSAY), (Segment(0), Segment(2), Segment(4, label="theirs"), Segment(6, note="theirs")))
TEXTS = ("label", "note")
SESSIONS, STEPS = 16, 100

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not shutil.which("node"), reason="Node.js is not installed")]


@dataclass
class Decisions:
    """What one person has decided: a value for each kind and offset, and what undo and redo would put back."""

    values: dict = field(default_factory=dict)
    done: list = field(default_factory=list)
    undone: list = field(default_factory=list)

    def where(self, kind, *wanted):
        return {offset for (each, offset), value in self.values.items() if each == kind and value in wanted}

    def take(self, changes):
        self.done.append(self.swap(changes))
        self.undone = []

    def swap(self, changes):
        earlier = {place: self.values.get(place) for place in changes}
        self.values |= changes
        return earlier

    def forget_finishing(self):
        """Under another proposal, undo stops short of Done and Reopen."""
        for stack in (self.done, self.undone):
            del stack[: max((at + 1 for at, each in enumerate(stack) if ("finished", 0) in each), default=0)]


class Annotator:
    """A person, their tab, and the network between that and the server.

    A boundary of theirs is "set". One that they took away is "removed", or "left" where a proposal may return.
    """

    def __init__(self, node, random, reached, visitor, essay_id, imported):
        self.node, self.random, self.reached, self.visitor = node, random, reached, visitor
        self.target = {"essay": essay_id}
        self.imported = imported
        self.decisions = Decisions()
        self.ever_joined, self.ever_excluded, self.tabs = set(), set(), 0
        self.open_tab()

    # The tab and the server

    def tab(self, command, *values, at=None):
        cursor = 0 if at is None else self.shown.offsets.index(at)
        message = {"name": self.visitor.person.name, "command": command, "cursor": cursor, "values": values}
        print(json.dumps(message), file=self.node.stdin, flush=True)
        self.shown = SimpleNamespace(**{"proposal": None, "result": None} | json.loads(self.node.stdout.readline()))
        if made := [list(each.values())[:3] for each in self.shown.unsent if each["seq"] > self.last_seq]:
            self.last_seq = self.shown.unsent[-1]["seq"]
            print("  ", command, *made)
        return self.shown.result

    def fetch(self):
        workspace = editing._open(self.visitor, editing.Target(**self.target))
        self.split_revision = workspace["split_revision"]
        return workspace

    def open_tab(self):
        self.tabs, self.last_seq, self.on_their_way = self.tabs + 1, 0, {}
        self.tab("open", self.fetch())
        self.decisions.done, self.decisions.undone, self.proposals = [], [], []

    def send(self):
        """An earlier answer that has not arrived is lost, and the edits are sent again."""
        batch = editing.Batch(**self.target, client=f"tab {self.tabs}", edits=self.shown.unsent)
        self.on_their_way["saved"] = answer = editing._save(self.visitor, batch)
        assert not answer["refused"]

    def receive(self):
        if not self.on_their_way:
            return
        command = self.random.choice(sorted(self.on_their_way))
        answer = self.on_their_way.pop(command)
        if command == "proposed":
            self.receive_proposal(*answer)
            return
        self.reached["late answer"] += len(self.shown.unsent) > 0
        self.tab(command, answer)
        if self.shown.is_stale and "fetched" not in self.on_their_way:
            self.on_their_way["fetched"] = self.fetch()

    def catch_up(self):
        self.send()
        self.tab("saved", self.on_their_way.pop("saved"))
        self.on_their_way.pop("fetched", None)
        self.tab("fetched", self.fetch())

    def reload_page(self):
        self.catch_up()
        self.open_tab()

    # Proposals

    def ask_model(self):
        if self.shown.proposal is None:
            return
        if self.shown.finished:
            self.finish_or_reopen()
        self.catch_up()
        suggests = self.random.random() < 0.3
        given = self.tab("given", suggests)
        request = inference.ProposeRequest(**self.target, **given, split_revision=self.split_revision)
        with suppress(ConflictError):
            self.on_their_way["proposed"] = inference._propose(self.visitor, request), self.shown.layout, suggests
            if self.random.random() < 0.6:
                self.receive_proposal(*self.on_their_way.pop("proposed"))

    def receive_proposal(self, proposed, layout, suggests):
        if layout != self.shown.layout:
            return
        self.tab("suggested" if suggests else "remember", proposed)
        if not suggests:
            self.rest_on(proposed["id"])

    def previous_proposal(self):
        if self.proposals:
            self.rest_on(self.proposals[-1])

    def rest_on(self, proposal_id):
        if not self.shown.finished and proposal_id != self.shown.proposal:
            self.proposals.append(self.shown.proposal)
            self.decisions.forget_finishing()
            self.tab("restOn", proposal_id)
            self.reached["another proposal"] += 1

    # What the person does

    def do(self, changes, command, *values, at=None):
        """`changes` is what the person means by it, and counts if the editor took the command."""
        before = self.shown
        self.tab(command, *values, at=at)
        if len(self.shown.unsent) > len(before.unsent):
            self.decisions.take(changes(before) if callable(changes) else changes)
            self.reached[command] += 1

    def pick(self, offsets):
        return self.random.choice(offsets or self.shown.offsets[1:])

    def setting(self, at):
        return {("boundary", at): "set"}

    def taking_away(self, at, state):
        return {("boundary", at): state} | {(kind, at): None for kind in TEXTS}

    def toggle(self):
        at = self.pick(None)
        has_text = any(dict(getattr(self.shown, kind)).get(at) for kind in TEXTS)
        state = "removed" if has_text or at in self.shown.undecided else "left"
        self.do(self.taking_away(at, state) if at in self.shown.boundaries else self.setting(at), "toggle", at=at)

    def accept(self):
        if offered := self.shown.undecided + self.shown.suggested:
            at = self.pick(offered)
            self.do(self.setting(at), "accept", at=at)

    def remove(self):
        if offered := self.shown.boundaries + self.shown.suggested:
            at = self.pick(offered)
            self.do(self.taking_away(at, "removed"), "remove", at=at)

    def move(self):
        def changes(before):
            (to,) = set(self.shown.boundaries) - set(before.boundaries)
            carried = {(kind, to): dict(getattr(before, kind))[at] for kind in TEXTS}
            return self.taking_away(at, "removed" if at in before.undecided else "left") | self.setting(to) | carried

        if self.shown.boundaries:
            at = self.pick(self.shown.boundaries)
            self.do(changes, "move", self.random.choice((-1, 1)), self.random.random() < 0.5, at=at)

    def write(self):
        at, kind = self.pick([AT[0], *self.shown.boundaries]), self.random.choice(TEXTS)
        text = f"{self.visitor.person.name} {self.random.randrange(1000)}"
        self.do({(kind, at): text} | (self.setting(at) if at else {}), "write", kind, text, at=at)

    def split(self):
        if inside := sorted({*AT, *SPLITS} - set(self.shown.offsets)):
            at = self.pick(inside)
            self.do({}, "split", at)
            assert at in self.shown.offsets, "The next key acts on the new sentences."

    def join(self):
        at = self.pick(None)
        if at not in self.shown.boundaries:
            self.do({}, "join", at=at)
            assert at not in self.shown.offsets, "Nobody else's boundary stands in the way."
            self.ever_joined.add(at)

    def exclude(self):
        offsets = self.shown.offsets
        first = self.random.choice([0, 0, self.random.randrange(len(offsets))])
        end = min(len(offsets), first + self.random.randint(1, 3))
        # Taking lines back reopens finished work, if a boundary that Done did not accept comes back with them.
        self.do(self.reopening, "exclude", end, at=offsets[first])
        self.ever_excluded.update(offsets[first:end])

    def reopening(self, before):
        if self.shown.finished or not before.finished:
            return {}
        return {("finished", 0): None} | {("boundary", at): "set" for at in before.boundaries}

    def finish_or_reopen(self):
        if self.shown.finished:
            self.do(self.reopening, "reopen")
        else:
            self.do({("finished", 0): list(self.shown.boundaries)}, "done")

    def undo(self):
        decisions = self.decisions
        assert (self.shown.can_undo, self.shown.can_redo) == (bool(decisions.done), bool(decisions.undone))
        stacks = {"undo": (decisions.done, decisions.undone), "redo": (decisions.undone, decisions.done)}
        command = "redo" if decisions.undone and self.random.random() < 0.5 else "undo"
        source, destination = stacks[command]
        if source:
            before = self.shown.offsets
            self.tab(command)
            destination.append(decisions.swap(source.pop()))
            self.ever_joined |= set(before) - set(self.shown.offsets)
            self.reached[command] += 1

    # What must hold

    def check(self, boundaries, undecided, texts):
        decisions = self.decisions
        own = decisions.where("boundary", "set")
        by_done = set(decisions.values.get(("finished", 0)) or ()) - decisions.where("boundary", "removed", "left")
        credited = set(boundaries) - set(undecided)
        assert credited - own <= by_done, "A boundary is credited to somebody who did not set it."
        assert own <= credited, "A boundary of theirs is lost."
        assert not decisions.where("boundary", "removed") & set(boundaries), "A removed boundary is back."
        for place, text in texts.items():
            expected = decisions.values.get(place)
            allowed = (expected,) if expected else ("", self.imported.get(place))
            assert (text or "") in allowed, f"At {place} a text is lost, or is not the one that they wrote."

    def check_screen(self):
        shown = self.shown
        texts = {(kind, at): text for kind in TEXTS for at, text in getattr(shown, kind)}
        self.check(shown.boundaries, shown.undecided, texts)
        for (kind, at), text in self.imported.items() if shown.proposal and not self.ever_excluded else ():
            if ("boundary", at) not in self.decisions.values:
                assert texts.get((kind, at)) == text, "An imported text that they have not touched is lost."
        own = {*self.ever_excluded, *self.ever_joined, *SPLITS}
        assert set(shown.excluded) <= (own if self.ever_excluded else set()), "They see somebody else's exclusion."

    def check_record(self, project):
        """With the network at rest, the record is what the screen shows, and both are what the person decided."""
        before = self.shown
        self.catch_up()
        shown = self.shown
        assert (shown.finished, shown.proposal) == (before.finished, before.proposal) or not before.unsent
        assert " ".join(before.sentences).split() == ESSAY.text.split()
        (record,) = stream_records(self.visitor.database, self.visitor.person, project, [self.target["essay"]])
        offsets = record.essay.offsets
        for work in record.annotations:
            actions = {offsets[each.start]: each.action for each in history_of(record, work)}
            standing = [at for at, action in actions.items() if action != "removed"]
            undecided = [at for at, action in actions.items() if action == "proposed"]
            assert (standing, undecided) == (shown.boundaries, shown.undecided)
            segments = work.segmentation.segments
            texts = {(kind, offsets[each.start]): getattr(each, kind) for each in segments for kind in TEXTS}
            self.check(standing, undecided, texts)
            assert [at for at in shown.offsets if offsets.index(at) in record.essay.excluded] == shown.excluded
            if not shown.excluded:
                taken_away = self.decisions.where("boundary", "removed", "left") | self.ever_joined
                assert actions.keys() - set(standing) <= taken_away, "A removal that they never made."


ACTS = {
    **dict.fromkeys(("toggle", "accept", "remove", "move", "write", "split", "join", "exclude"), 2),
    **{"undo": 4, "finish_or_reopen": 1, "ask_model": 3, "previous_proposal": 2},
    **{"send": 3, "receive": 6, "reload_page": 0.2},
}


class ChanceModel:
    """Proposes any boundaries, except where it was told not to."""

    def __init__(self, random):
        self.random, self.hash = random, random.random()

    def trace(self, essay, settings, barriers, ruled_out, progress):
        free = set(range(1, len(essay))).difference(ruled_out, essay.excluded)
        found = {gap for gap in sorted(free) if self.random.random() < 0.4}
        chances = tuple(self.random.random() for _ in range(1, len(essay)))
        made = proposal(*sorted({*found, *barriers}), sentences=len(essay), probabilities=chances)
        return SimpleNamespace(proposal=made, passes=())


@pytest.fixture
def node():
    command = ["node", Path(__file__).with_name("tab.js")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        yield process


@pytest.fixture
def team(monkeypatch):
    monkeypatch.setattr("segformer.annotations.identity.passwords._hasher", CHEAP_HASHER)
    with closing(Database.in_memory()) as database:
        leader = add_account(database, local_person(database), "leader", PASSWORD).person
        for name in "ab":
            add_account(database, leader, name, PASSWORD)
        yield database, leader


def play(seed, node, team, reached, monkeypatch):
    """The leader works alone, or two annotators share the essay, of whom one may be blind."""
    random, (database, leader) = Random(seed), team
    monkeypatch.setattr(inference, "segmenter_for_essay", lambda *_: ChanceModel(random))
    project = create_project(database, leader, f"Session {seed}").id
    is_imported, is_alone = seed % 3 == 0, seed % 2 == 0
    first = Proposal(segmentation=FROM_A_FILE, method=IMPORTED) if is_imported else proposal(2, 4, 6)
    essay_id, people = store(database, leader, project, ESSAY, first), [leader]
    if not is_alone:
        update_project(database, leader, project, blind_share=0.5 * (seed % 4 == 1))
        people = join(database, leader, project, "annotator", "a", "b")
        assign_essays(database, leader, project)
    imported = {("label", AT[4]): "theirs", ("note", AT[6]): "theirs"} if is_imported else {}
    annotators = [Annotator(node, random, reached, Visitor(database, each), essay_id, imported) for each in people]
    for step in range(1, STEPS + 1):
        annotator = random.choice(annotators)
        (act,) = random.choices(list(ACTS), list(ACTS.values()))
        print(f"Session {seed}: {annotator.visitor.person.name} does {act}")
        getattr(annotator, act)()
        annotator.check_screen()
        if step % 20 == 0:
            add_proposal(database, leader, essay_id, proposal(1, 5), essay=ESSAY)
            for each in annotators:
                each.check_record(project)


def test_everybodys_work_is_what_they_decided(node, team, monkeypatch):
    reached = Counter()
    for seed in range(SESSIONS):
        play(seed, node, team, reached, monkeypatch)
    assert min(reached.values()) >= 10 and len(reached) == 14, reached
