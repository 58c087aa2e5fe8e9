import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Annotation } from "../../webapp/assets/editor/annotation.js";
import { Decisions } from "../../webapp/assets/editor/decisions.js";

const CASES = JSON.parse(readFileSync(new URL("edit_cases.json", import.meta.url)));
const AT = [0, 10, 20, 30, 40, 50, 60, 70];
const IDS = { proposal: 1, other: 2 };
const NOTHING = { accepted: [], levels: {}, labels: {}, labels_2: {}, notes: {}, origins: {}, finished: false };

const proposalOf = (id, fields) => ({ id, levels: {}, labels: {}, notes: {}, tentative: [], ...fields });

/** An annotation of eight sentences, whose outbox never sends. */
function opened(proposal, { levels = 2 } = {}) {
  const unsent = [];
  const outbox = { pending: () => unsent, add: (_, edits) => unsent.push(...edits) };
  const essay = {
    id: 1,
    role: "annotator",
    sentences: AT.map(String),
    offsets: AT,
    headings: [],
    excluded: [],
    opinions: [],
    levels,
  };
  const saved = { revision: 0, split_revision: 0, proposal_id: proposal ? IDS.proposal : null, marks: [] };
  const workspace = { ...essay, ...saved, situation: {}, proposal: proposal && proposalOf(IDS.proposal, proposal) };
  return { annotation: new Annotation(workspace, outbox), unsent, saved };
}

function shown(annotation) {
  const byStart = (read) => Object.fromEntries(annotation.starts.map((at) => [at, read(at)]).filter(([, it]) => it));
  return {
    boundaries: annotation.boundaries,
    accepted: annotation.boundaries.filter((gap) => annotation.kindOf(gap) === "accepted"),
    labels: byStart((start) => annotation.labelOf(start)),
    levels: byStart((start) => annotation.levelOf(start) > 1 && annotation.levelOf(start)),
    labels_2: byStart((start) => annotation.levelOf(start) === 1 && annotation.textOf("label_2", start)),
    notes: byStart((start) => annotation.noteOf(start)),
    origins: byStart((start) => annotation.originOf(start)),
    finished: annotation.finished,
  };
}

// test_edit_cases.py holds the server to the same cases.
for (const { name, proposal, other, edits, ...outcome } of CASES) {
  test(name, () => {
    const { annotation, saved } = opened(proposal);
    const [before, after] = [shown(annotation), { ...NOTHING, ...outcome }];
    const first = annotation.proposal;
    annotation.remember(proposalOf(IDS.other, other));
    for (const [kind, sentence, value] of edits) {
      const stored = { moved_from: AT, taken_from: IDS }[kind]?.[value] ?? value;
      if (kind === "proposal") annotation.restOn(IDS[value]);
      else annotation.act([annotation.edit(kind, sentence, stored)], sentence);
    }
    assert.deepEqual(shown(annotation), after);
    annotation.receive(saved);
    assert.deepEqual(shown(annotation), after, "with the edits pending on top of the server's state");
    const restsOn = annotation.proposal;
    while (annotation.canUndo) annotation.undo();
    assert.equal(annotation.proposal, restsOn, "undo takes no proposal back");
    if (restsOn !== first) return;
    assert.deepEqual(shown(annotation), before, "undone");
    while (annotation.canRedo) annotation.redo();
    assert.deepEqual(shown(annotation), after, "redone");
  });
}

test("a move takes the label along, rules out only the proposed gap, and is undone as one", () => {
  const { annotation } = opened({ boundaries: [3], labels: { 3: "Imported" } });
  annotation.act(annotation.moving(3, 4), 4);
  annotation.act(annotation.moving(4, 5), 5);
  assert.deepEqual([annotation.kindOf(5), annotation.originOf(5), annotation.labelOf(5)], ["moved", 3, "Imported"]);
  assert.deepEqual(annotation.ruledOut, [3]);
  assert.equal(annotation.undo(), 5);
  assert.deepEqual([annotation.boundaries, annotation.labelOf(4)], [[4], "Imported"]);
});

test("a method's title goes with its boundary, and only the person's own title pins one", () => {
  const { annotation } = opened({ boundaries: [2, 4, 6], levels: { 2: 2 }, titles: { 0: "A | B", 2: "C", 4: "D" } });
  assert.deepEqual(annotation.fixedBoundaries, []);
  annotation.act([annotation.edit("heading", 6, "Mine"), ...annotation.moving(4, 5)], 5);
  assert.deepEqual(annotation.fixedBoundaries, [5, 6]);
  const titles = [...annotation.unitsAt.values()].flat().map(({ title }) => title);
  assert.deepEqual(titles, ["A", "B", "C", "D", "Mine"]);
});

test("a validator takes a title on which the annotators do not differ", () => {
  const { annotation } = opened(null);
  const opinion = (name, titles) => ({ ...proposalOf(0, { boundaries: [3, 6], titles }), name });
  const opinions = [opinion("one", { 3: "Same", 6: "This" }), opinion("two", { 6: "That" })];
  annotation.load({ ...annotation.workspace, role: "validator", opinions });
  const decisions = new Decisions(annotation);
  for (const gap of [3, 6]) annotation.act(decisions.settling(gap, true), gap);
  assert.deepEqual([annotation.titleOf(3), annotation.titleOf(6)], ["Same", ""]);
  assert.deepEqual(decisions.titlesAt(6), ["This", "That"]);
});

test("a boundary that is moved across removed ones keeps its origin, and they stay removed", () => {
  const { annotation } = opened({ boundaries: [1, 3] });
  annotation.act([...annotation.clearing(3), ...annotation.clearing(4)], 3);
  const walk = (...gaps) =>
    gaps.slice(1).map((to, step) => {
      annotation.act(annotation.moving(gaps[step], to), to);
      return `${annotation.kindOf(to)} ${annotation.originOf(to)}`;
    });
  assert.deepEqual(walk(1, 2, 3, 4, 5), Array(4).fill("moved 1"));
  assert.deepEqual(annotation.ruledOut, [1, 3, 4]);
  assert.equal(walk(5, 4, 3, 2, 1).at(-1), "accepted null");
  annotation.act(annotation.setting(2), 2);
  assert.deepEqual(walk(2, 3, 4, 5), Array(3).fill("added null"));
  assert.deepEqual(annotation.ruledOut, [3, 4]);
});

test("clearing rules out a proposed gap, but only takes back a boundary that the person had set", () => {
  const { annotation } = opened({ boundaries: [3] });
  for (const gap of [3, 5]) {
    annotation.act(annotation.setting(gap), gap);
    annotation.act(annotation.clearing(gap), gap);
  }
  assert.deepEqual([annotation.boundaries, annotation.ruledOut, annotation.isOpen(5)], [[], [3], true]);
});

test("undo sends the earlier value, an edit that changes nothing is not sent, and a new edit ends redo", () => {
  const { annotation, unsent } = opened();
  for (const label of ["A", "B", "B"]) annotation.act([annotation.edit("label", 0, label)], 0);
  annotation.undo();
  annotation.act([annotation.edit("label", 0, "C")], 0);
  assert.equal(unsent.map((edit) => edit.value).join(""), "ABAC");
  assert.equal(annotation.canRedo, false);
});

test("another tab's edits are taken, but not an answer that is older than the last", () => {
  const { annotation, saved } = opened();
  assert.equal(annotation.receive({ ...saved, revision: 2, marks: [["boundary", AT[2], true]] }), true);
  assert.equal(annotation.receive({ ...saved, revision: 1 }), false);
  assert.deepEqual(annotation.boundaries, [2]);
});

test("the best gaps skip what was decided, in both directions", () => {
  const { annotation } = opened({ boundaries: [], best_gaps: [5, 2, 7, 1] });
  assert.equal(annotation.isWhole, true);
  annotation.act([annotation.edit("boundary", 5, true), annotation.edit("boundary", 7, false)], 5);
  const walks = [annotation.bestGap(), annotation.bestGap(2), annotation.bestGap(1), annotation.bestGap(1, -1)];
  assert.deepEqual(walks, [2, 1, undefined, 2]);
  assert.equal(annotation.isWhole, false);
});

test("units are those of the server, and a level that is not in use is shown coarser and moves along", () => {
  const proposal = { boundaries: [2, 4, 6], levels: { 2: 3, 4: 2 }, labels_2: { 6: "Alone" } };
  const units = ({ unitsAt }) =>
    [...unitsAt.values()].flat().map(({ level, start, end }) => `${level}:${start}-${end}`);
  const all = ["1:0-6", "2:0-4", "3:0-2", "3:2-4", "2:4-6", "1:6-8", "2:6-8"];
  assert.deepEqual(units(opened(proposal, { levels: 3 }).annotation), all);
  const { annotation } = opened(proposal, { levels: 1 });
  assert.deepEqual(units(annotation), ["1:0-2", "1:2-4", "1:4-6", "1:6-8"]);
  annotation.act(annotation.moving(2, 1), 1);
  annotation.act([...annotation.moving(1, 3), ...annotation.setting(4), ...annotation.moving(6, 7)], 3);
  assert.deepEqual([shown(annotation).levels, shown(annotation).labels_2], [{ 3: 3, 4: 2 }, { 7: "Alone" }]);
});

test("undo gives a line back what the essay had, whoever made it so", () => {
  const { annotation, unsent } = opened();
  annotation.load({ ...annotation.workspace, headings: [2], heading_levels: [3], excluded: [7] });
  annotation.act([annotation.edit("heading_level", 2, 0), annotation.edit("excluded", 7, false)], 2);
  annotation.undo();
  assert.deepEqual(
    unsent.map((edit) => edit.value),
    [0, false, true, 3],
  );
});

test("work counts as discarded after two answers in a row that are older than it", () => {
  const { annotation, saved } = opened();
  annotation.receive({ ...saved, revision: 2 });
  const seen = [1, 2, 0, 0].map((revision) => annotation.isDiscarded({ ...saved, revision }));
  assert.deepEqual(seen, [false, false, false, true]);
});

test("undoing the move of one's own labelled sub-topic gives it its level back", () => {
  const { annotation } = opened();
  annotation.act(annotation.levelling(3, 2), 3);
  annotation.act([annotation.edit("label", 3, "Mine")], 3);
  const before = shown(annotation);
  annotation.act(annotation.moving(3, 4), 4);
  annotation.undo();
  assert.deepEqual(shown(annotation), before);
  annotation.redo();
  assert.deepEqual([shown(annotation).levels, shown(annotation).labels], [{ 4: 2 }, { 4: "Mine" }]);
});
