// The validator's editor without a browser, for tests/annotations/editor/test_life_of_a_gold.py.
// A line of input is {workspace, act, gap}. A line of output has the edits to save, and what was open before them.

import { createInterface } from "node:readline";
import { Annotation } from "../../webapp/assets/editor/annotation.js";
import { Decisions } from "../../webapp/assets/editor/decisions.js";

function answer({ workspace, act, gap }) {
  const edits = [];
  const outbox = /** @type {any} */ ({ pending: () => edits, add: (_, more) => edits.push(...more) });
  const annotation = new Annotation(workspace, outbox);
  const decisions = new Decisions(annotation);
  const edit = (wanted) => annotation.act([...wanted, ...decisions.confirming(wanted)], 0);
  const open = {
    boundaries: decisions.open.flatMap(({ span }) => span),
    levels: decisions.openLevels,
    labels: decisions.openLabels.map(({ start }) => start),
  };
  if (act === "set") edit(decisions.settling(gap, true));
  if (act === "follow" || act === "keep") {
    for (const decision of decisions.open) {
      const [place] = decisions.placesOf(decision);
      edit(decisions.settling(place, act === "keep" ? annotation.has(place) : decision.people.length > 0));
    }
    for (const place of decisions.openLevels) {
      const level = act === "keep" ? annotation.levelOf(place) : decisions.levelsAt(place)[0];
      edit(decisions.settling(place, annotation.has(place), level));
    }
    for (const unit of decisions.openLabels) {
      const label = act === "keep" ? unit.label : decisions.labelsOf(unit)[0];
      edit([annotation.edit(unit.kind, unit.start, label ?? "")]);
    }
    edit(decisions.units.flatMap((unit) => decisions.takingLabel(unit)));
  }
  return { edits, open, left: decisions.openCount };
}

for await (const line of createInterface({ input: process.stdin })) {
  process.stdout.write(`${JSON.stringify(answer(JSON.parse(line)))}\n`);
}
