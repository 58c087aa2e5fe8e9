// Editors' tabs without a screen, for test_editing_together.py. It reads one JSON command a line, and answers each.
//
// The annotation and the commands are the editor's own. The test plays the network, so it decides what comes late.

import { createInterface } from "node:readline";
import * as actions from "../../webapp/assets/editor/actions.js";
import { Annotation } from "../../webapp/assets/editor/annotation.js";
import * as lines from "../../webapp/assets/editor/lines.js";
import { ProposedLabels } from "../../webapp/assets/editor/proposed_labels.js";

class Tab {
  cursor = 0;
  unsent = [];
  made = 0;
  selection = null;
  colours = { move() {} };
  proposing = { cancel() {} };
  proposedLabels = new ProposedLabels(this);

  constructor(workspace) {
    const add = (_, edits) => this.unsent.push(...edits.map((edit) => ({ ...edit, seq: ++this.made })));
    this.annotation = new Annotation(workspace, { pending: () => this.unsent, add });
  }

  get prose() {
    const { starts, suggestions, workspace } = this.annotation;
    const [dividers, paragraphs] = [new Set([...starts, ...suggestions.keys()]), new Set(workspace.paragraph_starts)];
    return { dividers, paragraphs, takeSelection: () => this.selection };
  }

  act(edits) {
    this.annotation.act(edits, this.cursor);
  }

  isNearMiss() {}
  changed() {}
  say() {}

  /** What is on the screen, by offset. */
  get shown() {
    const { annotation } = this;
    const { offsets, boundaries, starts } = annotation;
    const at = (sentences) => [...sentences].map((each) => offsets[each]);
    const texts = (kind) => starts.map((each) => [offsets[each], annotation.textOf(kind, each)]);
    return {
      offsets,
      sentences: annotation.sentences,
      boundaries: at(boundaries),
      undecided: at(boundaries.filter((gap) => ["proposed", "tentative"].includes(annotation.kindOf(gap)))),
      suggested: at([...annotation.suggestions.keys()].filter((gap) => annotation.kindOf(gap) === "suggested")),
      excluded: at(annotation.excluded),
      label: texts("label"),
      note: texts("note"),
      finished: annotation.finished,
      proposal: annotation.proposal?.id,
      layout: annotation.layout,
      unsent: this.unsent,
      is_stale: annotation.isStale,
      can_undo: annotation.canUndo,
      can_redo: annotation.canRedo,
    };
  }
}

const COMMANDS = {
  toggle: (tab) => actions.decide(tab, !tab.annotation.has(tab.cursor)),
  accept: (tab) => actions.review(true)(tab),
  remove: (tab) => actions.review(false)(tab),
  move: (tab, direction, byParagraph) => actions.move(direction, byParagraph)(tab),
  write: (tab, kind, text) => tab.act([tab.annotation.edit(kind, tab.cursor, text)]),
  split: (tab, offset) => tab.act(tab.annotation.splitting(offset)),
  join: actions.join,
  exclude(tab, end) {
    tab.selection = [tab.cursor, end];
    lines.exclude(tab);
  },
  undo: actions.replay("undo"),
  redo: actions.replay("redo"),
  done: actions.done,
  reopen: (tab) => tab.act([tab.annotation.edit("finished", 0, null)]),

  given: ({ annotation }, suggests) =>
    annotation.givenToModel(suggests ? annotation.boundaries : annotation.fixedBoundaries),
  suggested: (tab, proposal) => tab.annotation.offer(proposal),
  remember: (tab, proposal) => tab.annotation.remember(proposal),
  restOn({ annotation }, id) {
    annotation.offer();
    annotation.restOn(id);
  },
  saved(tab, answer) {
    tab.unsent = tab.unsent.filter(({ seq }) => seq > answer.seq);
    tab.annotation.receive(answer);
  },
  fetched: (tab, workspace) => tab.annotation.load(workspace),
};

const tabs = new Map();
for await (const line of createInterface({ input: process.stdin })) {
  const { name, command, cursor, values } = JSON.parse(line);
  if (command === "open") tabs.set(name, new Tab(values[0]));
  const tab = tabs.get(name);
  tab.cursor = cursor;
  const result = await COMMANDS[command]?.(tab, ...values);
  console.log(JSON.stringify({ ...tab.shown, result }));
}
