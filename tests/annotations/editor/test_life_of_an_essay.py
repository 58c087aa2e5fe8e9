"""A team does things to a few essays in any order, and every rule of the lifecycle holds after each step.

What the gold should be is kept here in plain values, apart from the database, and only the acts that name it change it.
"""

from collections import Counter
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from random import Random
from types import SimpleNamespace

import pytest
from hypothesis import Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from segformer.annotations.campaign.assignments import assign_essays
from segformer.annotations.campaign.members import add_members, set_disabled, set_roles
from segformer.annotations.campaign.overview import overview
from segformer.annotations.campaign.queues import list_queue, role_for
from segformer.annotations.editor.editing import begin_from, open_essay
from segformer.annotations.editor.proposals import add_proposal
from segformer.annotations.editor.validation import gold_history, make_gold, restore_gold, send_back
from segformer.annotations.errors import ConflictError, ForbiddenError
from segformer.annotations.library.essays import authorize_method_view, list_essays
from segformer.annotations.library.filters import EssayFilter, selected_essays
from segformer.annotations.library.importing import add_records
from segformer.annotations.library.projects import create_project, delete_project, update_project
from segformer.annotations.library.streaming import stream_records, stream_records_with_ids
from segformer.corpus.errors import UserError
from segformer.corpus.values.annotation import Annotation
from segformer.corpus.values.record import Maker, Record, gold_among
from segformer.corpus.values.segmentation import Segmentation
from segformer.jobs.finetuning import essays_by_source
from segformer.webapp.editor.download import as_shown
from tests.annotations.examples import FINISH, essay, join, proposal, save

ROLES = {"a": "annotator", "b": "annotator", "c": "annotator", "v": "validator"}
AT = essay("0").offsets
DATE = "2020-01-02T03:04:05+00:00"
picks, gaps = st.sampled_from([1, 0, 2, 3]), st.integers(1, 7)
anybody, judges = st.sampled_from(["a", "admin", "v", "b", "c"]), st.sampled_from(["v", "admin"])


@dataclass
class Expected:
    author: str | None = None
    boundaries: tuple = ()
    sources: dict = field(default_factory=dict)
    """Each opinion behind the gold, with the boundaries that it had then."""
    history: int = 0
    opinions: dict = field(default_factory=dict)
    """Each annotator's boundaries now."""
    decisions: dict = field(default_factory=dict)
    """By name, role and gap: whether that person set a boundary or ruled one out."""
    seen: set = field(default_factory=set)
    returned: set = field(default_factory=set)
    """The annotators to whom it was sent back, until they finish again."""
    imported: tuple = ()

    def forget(self, name):
        """Their validation was written over on request."""
        self.decisions = {key: value for key, value in self.decisions.items() if key[:2] != (name, "validator")}

    @property
    def outdated(self):
        return bool(self.author) and any(self.opinions[name] != then for name, then in self.sources.items())


class Campaign(RuleBasedStateMachine):
    def __init__(self, database, admin, reached):
        super().__init__()
        self.database, self.reached = database, reached
        self.project = create_project(database, admin, "Campaign").id
        self.leading = (database, admin, self.project)
        update_project(*self.leading, blind_share=0.5)
        self.people = {"admin": admin} | {name: join(*self.leading, role, name)[0] for name, role in ROLES.items()}
        for name in ROLES:
            set_disabled(database, admin, self.people[name].id, False)
        self.gone, self.essays, self.steps = set(), {}, 0
        self.golds = {}  # What was expected of each entry of the history while it stood.

    def teardown(self):
        delete_project(*self.leading)

    def pick(self, number):
        return list(self.essays.items())[number % len(self.essays)]

    def record(self, essay_id):
        return next(stream_records(*self.leading, [essay_id]))

    def opinions(self, essay_id):
        return [each.annotator for each in self.record(essay_id).opinions if not each.is_copy]

    def tasks(self):
        present = (name for name in ROLES if name not in self.gone)
        queues = {name: list_queue(self.database, self.people[name], self.project, ROLES[name]) for name in present}
        return {(name, task.essay_id): task for name, tasks in queues.items() for task in tasks}

    def opened(self, name, essay_id, role=None):
        acting = (self.database, self.people[name], essay_id)
        workspace = open_essay(*acting, role or role_for(*acting))
        if workspace.proposal:
            self.essays[essay_id].seen.add(name)
        return workspace

    def own(self, name, essay_id, role=None):
        """Opens the essay to edit it, and answers the editor's question: correct the gold, or start from the work."""
        workspace = self.opened(name, essay_id, role)
        if lent := workspace.situation.lent:
            role = lent.role if lent.role == "validator" else workspace.role
            begin_from(self.database, self.people[name], essay_id, lent.annotation_id, role)
            copy = self.opened(name, essay_id, role)
            assert (copy.segmentation, copy.finished) == (workspace.segmentation, False)
            self.essays[essay_id].forget(name)
            self.reached["copy"] += 1
            return copy
        return workspace

    def change(self, name, workspace, *edits):
        expected, role = self.essays[workspace.essay_id], workspace.role
        if save(self.database, self.people[name], workspace.essay_id, *edits, role=role).refused:
            return False
        if role == "annotator":
            if FINISH in edits:
                expected.returned.discard(name)
            expected.opinions[name] = self.opened(name, workspace.essay_id, role).segmentation.boundaries
        elif expected.author == name:
            now = self.opened(name, workspace.essay_id, role)
            expected.author, expected.boundaries = name if now.finished else None, now.segmentation.boundaries
        return True

    @initialize(kind=st.sampled_from(["bare", "opinion", "gold"]), gap=gaps)
    def set_up(self, kind, gap):
        """One essay is blind and untouched. The other has gold, which chance alone would take many steps to reach."""
        for each in ("bare", kind):
            self.import_(each)
            self.assign()
        for name, added, names_it in (("v", 5, True), ("admin", 6, False), ("admin", 7, True)):
            self.validate(name, 1, added, names_it, from_fewer=False, hurry=False)
            self.every_rule_holds()
        self.restore(1, 0)
        self.think_again(gap, takes_it_back=True)

    @rule(kind=st.sampled_from(["bare", "opinion", "gold"]))
    def import_(self, kind):
        if len(self.essays) == 3:
            return
        work = [Annotation(annotator="guest", segmentation=Segmentation.of(8, [2]), finished_at=DATE)] * (
            kind != "bare"
        )
        gold = Annotation(annotator="judge", role="validator", segmentation=Segmentation.of(8, [4]), finished_at=DATE)
        work += [gold] * (kind == "gold")
        record = Record(essay=essay(str(len(self.essays))), proposals=(proposal(3),), annotations=tuple(work))
        expected = Expected("judge", (4,), {"guest": (2,)}, 1) if kind == "gold" else Expected()
        expected.imported = tuple(each for each in work if each.role == "annotator")
        expected.opinions = {each.annotator: each.segmentation.boundaries for each in expected.imported}
        self.essays[add_records(*self.leading, [record])[0].essay_id] = expected

    @rule()
    def assign(self):
        before = self.tasks()
        assign_essays(*self.leading)
        for (name, essay_id), task in self.tasks().items():
            assert (name, essay_id) in before or not (task.blind and name in self.essays[essay_id].seen)

    @rule(name=anybody, number=picks)
    def open(self, name, number):
        essay_id, _ = self.pick(number)
        before = (self.record(essay_id), self.tasks())
        with suppress(ForbiddenError):
            workspace = self.opened(name, essay_id)
            assert (self.record(essay_id), self.tasks()) == before
            acting, lent = (self.database, self.people[name], self.project), workspace.situation.lent
            (row,) = (each for each in list_essays(*acting).essays if each.id == essay_id)
            gold = gold_among(before[0].annotations)
            is_gold = lent.role == "validator" if lent else workspace.role == "validator" and gold
            assert row.opens_gold == bool(is_gold and (lent or gold.annotator == name))
            if lent or workspace.revision:
                assert row.segment_count == len(workspace.segmentation.segments)
                assert (row.state != "in_progress") == workspace.finished
            if row.opens_gold:
                assert workspace.segmentation == gold.segmentation
            same = {each: each for each in (*self.people, "guest", "judge")}
            shown = as_shown(next(stream_records(*acting, [essay_id])), workspace, name, same).segmentation
            assert (shown.boundaries if shown else ()) == workspace.segmentation.boundaries

    @rule(name=anybody, number=picks)
    def compare(self, name, number):
        essay_id, expected = self.pick(number)
        with suppress(ForbiddenError):
            authorize_method_view(self.database, self.people[name], essay_id)
            expected.seen.add(name)

    @rule(name=anybody, number=picks, gap=gaps, value=st.booleans())
    def edit(self, name, number, gap, value):
        essay_id, expected = self.pick(number)
        with suppress(ForbiddenError):
            workspace = self.own(name, essay_id)
            assert self.change(name, workspace, ("boundary", AT[gap], value))
            expected.decisions[name, workspace.role, gap] = value

    @rule(gap=gaps, takes_it_back=st.booleans())
    def think_again(self, gap, takes_it_back):
        """An annotator changes an opinion behind the gold of the essay that begins with one."""
        expected = self.pick(1)[1]
        if names := sorted(expected.sources.keys() & ROLES.keys() - self.gone):
            had = gap in expected.opinions[names[0]]
            for value in (not had, had)[: 1 + takes_it_back]:
                self.edit(names[0], 1, gap, value)
                self.every_rule_holds()
            self.reached["taken back"] += takes_it_back

    @rule(number=picks, names=st.sampled_from(["abc", "a", "b", "c"]))
    def finish(self, number, names):
        for name in names:
            with suppress(ForbiddenError):
                workspace = self.own(name, self.pick(number)[0])
                assert workspace.finished or self.change(name, workspace, FINISH)

    @rule(name=anybody, number=picks)
    def reopen(self, name, number):
        with suppress(ForbiddenError):
            workspace = self.opened(name, self.pick(number)[0])
            if workspace.finished and not workspace.situation.lent:
                assert self.change(name, workspace, ("finished", 0, None))

    @rule(name=judges, number=picks, gap=gaps, names_it=st.booleans(), from_fewer=st.booleans(), hurry=st.booleans())
    def validate(self, name, number, gap, names_it, from_fewer, hurry):
        essay_id, expected = self.pick(number)
        if not hurry:
            self.finish(number, "abc")
        with suppress(ForbiddenError):
            workspace = self.own(name, essay_id, "validator")
            self.change(name, workspace, ("boundary", AT[gap], True))
            expected.decisions[name, "validator", gap] = True
            workspace, opinions = self.opened(name, essay_id, "validator"), self.opinions(essay_id)
            needed = min(2, len(expected.sources)) if expected.author else 2
            may_replace = expected.author in (None, name) or names_it
            allowed = may_replace and (len(opinions) >= needed or (from_fewer and name == "admin"))
            gold = workspace.situation.gold
            naming = {"replaces": gold.id if gold and names_it else None, "from_fewer": from_fewer}
            with _refused_unless(allowed):
                make_gold(self.database, self.people[name], essay_id, workspace.situation.life.basis, **naming)
                self.reached["replaced" if expected.author not in (None, name) else "validated"] += 1
                expected.author, expected.boundaries = name, workspace.segmentation.boundaries
                expected.sources = {each: expected.opinions[each] for each in opinions}
            self.reached["refused"] += not allowed

    @rule(name=judges, number=picks, which=picks)
    def send_back(self, name, number, which):
        essay_id, expected = self.pick(number)
        with suppress(UserError):
            workspace = self.opened(name, essay_id, "validator")
            if workspace.opinions:
                annotator, gold = (
                    workspace.opinions[which % len(workspace.opinions)].annotator,
                    workspace.situation.gold,
                )
                send_back(self.database, self.people[name], essay_id, annotator, "Again.", withdraws=gold and gold.id)
                expected.author = None
                expected.returned.add(annotator)
                assert self.tasks()[annotator, essay_id].returned_note == "Again."

    @rule(number=picks, which=picks)
    def restore(self, number, which):
        essay_id, expected = self.pick(number)
        acting = (self.database, self.people["admin"], essay_id)
        history = gold_history(*acting)
        if known := [each for each in history if each.id in self.golds and not each.stands]:
            chosen = known[which % len(known)]
            restore_gold(*acting, chosen.id, replaces=next((each.id for each in history if each.stands), None))
            expected.author, expected.boundaries, expected.sources = self.golds[chosen.id]
            expected.forget(chosen.author)
            self.reached["restored"] += 1

    @rule(name=st.sampled_from(list(ROLES)), disable=st.booleans())
    def remove_or_disable(self, name, disable):
        """Or bring them back."""
        database, admin, _ = self.leading
        if name in self.gone:
            set_disabled(database, admin, self.people[name].id, False)
            add_members(*self.leading, [name], ROLES[name])
            self.gone.remove(name)
            assert all(task.state != "in_progress" for (who, _), task in self.tasks().items() if who == name)
            return
        before = list(stream_records_with_ids(*self.leading))
        returned = [essay_id for essay_id, expected in self.essays.items() if name in expected.returned]
        if disable:
            set_disabled(database, admin, self.people[name].id, True)
        else:
            set_roles(*self.leading, self.people[name].id, [])
        self.gone.add(name)
        assert all(self.record(essay_id) == record for essay_id, record in before if essay_id not in returned)
        for essay_id in returned:
            assert name in self.opinions(essay_id)
            self.essays[essay_id].returned.remove(name)
            self.essays[essay_id].opinions[name] = next(
                each for each in self.record(essay_id).opinions if each.annotator == name
            ).segmentation.boundaries

    @rule(name=anybody, number=picks, boundaries=st.sets(gaps, max_size=3))
    def propose_again(self, name, number, boundaries):
        essay_id, _ = self.pick(number)
        made = proposal(*sorted(boundaries))
        add_proposal(self.database, self.people["admin"], essay_id, made)
        with suppress(ForbiddenError):
            workspace = self.opened(name, essay_id)
            if workspace.role == "annotator" and not workspace.situation.lent:
                own = add_proposal(self.database, self.people[name], essay_id, made, personal=True)
                self.essays[essay_id].seen.add(name)
                assert self.change(name, workspace, ("proposal", 0, own)) != workspace.finished

    @invariant()
    def every_rule_holds(self):
        records, tasks = dict(stream_records_with_ids(*self.leading)), self.tasks()
        rows = {each.id: each for each in list_essays(*self.leading).essays}
        campaign, essays = overview(*self.leading), essays_by_source(*self.leading)["gold"]
        stages, to_learn = campaign.stages, {*essays.learning, *essays.testing}
        validated = sum(each.finished for each in campaign.efforts if (each.name, each.role) == ("v", "validator"))
        assert "v" in self.gone or validated <= sum(task.finished for (name, _), task in tasks.items() if name == "v")
        queued = {*selected_essays(*self.leading, EssayFilter(state="stalled"))}
        queued |= {task.essay_id for task in (*tasks.values(), *list_queue(*self.leading, "validator")) if task.is_due}
        for essay_id, expected in self.essays.items():
            record, row, stage = records[essay_id], rows[essay_id], stages[essay_id]
            has_gold = expected.author is not None
            assert has_gold == bool(gold_among(record.annotations)) == row.is_gold
            assert (has_gold and not expected.outdated) == (essay_id in to_learn)
            assert has_gold == (stage in ("gold", "outdated"))
            assert expected.outdated == row.is_outdated == (stage == "outdated")
            assert stage == "gold" or essay_id in queued
            self.check_gold(essay_id, expected, record)
            opinions = sum(not each.is_copy for each in record.opinions)
            assert stage != "to_validate" or opinions >= 2
            if task := tasks.get(("v", essay_id)):
                assert task.outdated == expected.outdated
                assert not task.finished or stage == "gold"
                assert has_gold or task.ready == (stage == "to_validate")
            assert set(expected.imported) <= set(record.annotations)
            work = {(each.annotator, each.role): each.segmentation.boundaries for each in record.annotations}
            for (name, role, gap), is_set in expected.decisions.items():
                assert (gap in work[name, role]) == is_set
            self.reached[stage] += 1
        if blind := [key for key, task in tasks.items() if task.blind and not self.essays[key[1]].author]:
            self.steps += 1
            self.check_blind(*blind[self.steps % len(blind)])

    def check_gold(self, essay_id, expected, record):
        history = gold_history(self.database, self.people["admin"], essay_id)
        assert len(history) >= expected.history
        expected.history = len(history)
        standing = [each for each in history if each.stands]
        assert len(standing) == bool(expected.author)
        for each in standing:
            gold = gold_among(record.annotations)
            assert (each.author, each.segmentation.boundaries) == (expected.author, expected.boundaries)
            assert (each.author, each.segmentation) == (gold.annotator, gold.segmentation)
            assert (record.maker == Maker("gold", expected.author)) != expected.outdated
            assert gold.gold_state == ("outdated" if expected.outdated else None)
            self.golds[each.id] = (expected.author, expected.boundaries, expected.sources)

    def check_blind(self, name, essay_id):
        acting = (self.database, self.people[name])
        assert not next(stream_records(*acting, self.project, [essay_id])).proposals
        assert self.opened(name, essay_id, ROLES[name]).proposal is None
        with pytest.raises(ForbiddenError):
            authorize_method_view(*acting, essay_id)
        self.reached["blind"] += 1


@contextmanager
def _refused_unless(allowed):
    if allowed:
        yield
    else:
        with pytest.raises(ConflictError):
            yield


def test_every_rule_holds_whatever_the_team_does(database, admin, monkeypatch):
    # The blind essays are drawn with the project's id as the seed, and that differs from run to run.
    monkeypatch.setattr(
        "segformer.annotations.campaign.assignments.random", SimpleNamespace(Random=lambda _: Random(1))
    )
    reached = Counter()
    # PostgreSQL is slower, and has only to show that it answers the same queries.
    examples = 8 if database.is_in_memory else 4
    quick = settings(max_examples=examples, stateful_step_count=20, phases=[Phase.generate])
    run_state_machine_as_test(seed(1)(lambda: Campaign(database, admin, reached)), settings=quick)
    # Steps that are not allowed are passed over, so make sure that not all were.
    assert set(+reached) >= {"blind", "copy", "replaced", "refused", "restored", "annotating", "outdated", "taken back"}
