// Everything that a key or a button does. The key list is drawn from this table.
//
// `keys` are values of KeyboardEvent.key; `shown` is how the list prints them. A command that `edits` first leaves
// the step-by-step view, and one that needs the `model` is absent without it.

import { counted } from "../dom.js";
import { askLabel, askNote, askSendBack, askSplit, confirm, showKeys } from "./dialogs.js";

const MOVING = "Move around";
const BOUNDARIES = "Boundaries";
const SEGMENTS = "Segments and sentences";
const MODEL = "The model";
const ESSAY = "The essay";

function jump(editor, direction, wanted, none) {
  for (let gap = editor.cursor + direction; gap >= 0 && gap < editor.annotation.length; gap += direction) {
    if (wanted(gap)) return editor.choose(gap);
  }
  editor.say(`${none} ${direction > 0 ? "after" : "before"} this point.`);
}

const toBoundary = (direction) => (editor) =>
  jump(editor, direction, (gap) => editor.prose.dividers.has(gap), "No boundary");

const toParagraph = (direction) => (editor) =>
  jump(editor, direction, (gap) => editor.prose.paragraphs.has(gap), "No paragraph");

const toUncertain = (direction) => (editor) => {
  const { annotation, validation } = editor;
  if (validation) {
    const open = new Set(validation.open.map((decision) => decision.favourite));
    return jump(editor, direction, (gap) => open.has(gap), "Nothing to decide");
  }
  const wanted = (gap) => gap > 0 && (annotation.isUncertain(gap) || annotation.kindOf(gap) === "suggested");
  jump(editor, direction, wanted, "No uncertain gap");
};

function decide(editor, boundary) {
  const { annotation, validation, cursor } = editor;
  if (cursor === 0)
    return editor.say("The first sentence always starts a segment. Choose a gap between two sentences.");
  editor.act(validation?.settling(cursor, boundary) ?? [annotation.edit("boundary", cursor, boundary)]);
}

/** Accepts or removes what stands at the cursor; a key then goes on to the next thing to look at. */
const review = (boundary) => (editor, byKey) => {
  const { validation, cursor } = editor;
  if (cursor > 0 && editor.prose.dividers.has(cursor)) decide(editor, boundary);
  else if (!boundary) return editor.say("There is no boundary here.");
  if (!byKey || !(boundary || validation)) return;
  (validation ? toUncertain : toBoundary)(1)(editor);
};

const move = (direction) => (editor) => {
  const { annotation, cursor } = editor;
  const distance = (gap) => Math.abs(gap - cursor);
  const from = annotation.boundaries.reduce((best, gap) => (distance(gap) < distance(best) ? gap : best), Infinity);
  if (distance(from) > 3) return editor.say("There is no boundary near the cursor. Press N to go to the next one.");
  const to = from + direction;
  if (to < 1 || to >= annotation.length || annotation.has(to)) return editor.say("That would leave a segment empty.");
  editor.colours.move(from, to);
  editor.cursor = to;
  editor.act(annotation.moving(from, to));
};

function acceptAll(editor) {
  const { annotation, validation } = editor;
  const gaps = validation?.unanimous.map((decision) => decision.favourite) ?? editor.openSuggestions;
  if (!gaps.length)
    return editor.say(validation ? "No unanimous boundary is left." : "There is no suggestion to accept.");
  const edits = gaps.flatMap((gap) => validation?.settling(gap, true) ?? annotation.edit("boundary", gap, true));
  const firstLabel = !annotation.labelOf(0) && validation?.agreedLabel(0);
  editor.act(firstLabel ? [...edits, annotation.edit("label", 0, firstLabel)] : edits);
  editor.say(`Accepted ${counted(gaps.length, "boundary", "boundaries")}.`);
}

async function label(editor) {
  const { annotation } = editor;
  const start = annotation.startOf(editor.cursor);
  const others = [editor.summaries.at(start)?.topic, ...annotation.starts.map((each) => annotation.labelOf(each))];
  const answer = await askLabel(
    editor.element,
    annotation.labelOf(start),
    annotation.workspace.labels,
    others.filter(Boolean),
  );
  if (answer !== null) editor.act([annotation.edit("label", start, answer)]);
}

function numberedLabel(editor, key) {
  const { annotation } = editor;
  const chosen = key === "0" ? "" : annotation.workspace.labels[key - 1];
  if (chosen === undefined) return editor.say(`The project has no label number ${key}. Press L to type one.`);
  editor.act([annotation.edit("label", annotation.startOf(editor.cursor), chosen)]);
}

async function note(editor) {
  const { annotation } = editor;
  const start = annotation.startOf(editor.cursor);
  const answer = await askNote(editor.element, annotation.noteOf(start));
  if (answer !== null) editor.act([annotation.edit("note", start, answer || null)]);
}

async function split(editor) {
  const { annotation, cursor } = editor;
  const offset = annotation.offsets[cursor];
  const place = await askSplit(editor.element, annotation.sentences[cursor]);
  if (place === undefined) editor.say("A single word cannot be split.");
  else if (place) editor.act([{ kind: "sentence", offset: offset + place, value: true }]);
}

function join(editor) {
  const { annotation, cursor } = editor;
  if (cursor === 0) editor.say("There is no sentence before this one.");
  else if (annotation.has(cursor)) editor.say("Remove this boundary before you join the sentences on its two sides.");
  else editor.act([annotation.edit("sentence", cursor, false)]);
}

const replay = (direction) => (editor) => {
  if (!(direction === "undo" ? editor.annotation.canUndo : editor.annotation.canRedo)) {
    return editor.say(`Nothing to ${direction}.`);
  }
  editor.cursor = editor.annotation[direction]() ?? editor.cursor;
  editor.changed();
};

async function finish(editor) {
  const open = editor.validation?.open.length;
  if (open) {
    const explanation = "Boundaries that you have not accepted are left out of the gold.";
    if (!(await confirm(editor.element, `${counted(open, "decision")} still open`, explanation, "Finish anyway")))
      return;
  }
  editor.act([{ kind: "finished", offset: 0, value: true }]);
  await editor.next();
}

async function sendBack(editor) {
  const answer = await askSendBack(editor.element, editor.annotation.workspace.opinions);
  if (!answer) return;
  await editor.outbox.drained();
  await editor.ask("send-back", answer);
  await editor.reload();
  await editor.next();
}

export const COMMANDS = {
  next: {
    group: MOVING,
    keys: ["j", "ArrowDown", "ArrowRight"],
    shown: ["↓", "J"],
    says: "Next gap",
    run: (editor) => editor.choose(editor.cursor + 1),
  },
  previous: {
    group: MOVING,
    keys: ["k", "ArrowUp", "ArrowLeft"],
    shown: ["↑", "K"],
    says: "Previous gap",
    run: (editor) => editor.choose(editor.cursor - 1),
  },
  nextParagraph: {
    group: MOVING,
    keys: ["J", "PageDown"],
    shown: ["Shift J"],
    says: "Next paragraph",
    run: toParagraph(1),
  },
  previousParagraph: {
    group: MOVING,
    keys: ["K", "PageUp"],
    shown: ["Shift K"],
    says: "Previous paragraph",
    run: toParagraph(-1),
  },
  nextBoundary: { group: MOVING, keys: ["n"], shown: ["N"], says: "Next boundary", run: toBoundary(1) },
  previousBoundary: { group: MOVING, keys: ["p", "N"], shown: ["P"], says: "Previous boundary", run: toBoundary(-1) },
  nextUncertain: {
    group: MOVING,
    keys: ["q"],
    shown: ["Q"],
    says: "Next uncertain gap or open decision",
    run: toUncertain(1),
  },
  previousUncertain: { keys: ["Q"], run: toUncertain(-1) },
  first: { keys: ["Home"], run: (editor) => editor.choose(0) },
  last: { keys: ["End"], run: (editor) => editor.choose(Infinity) },

  toggle: {
    group: BOUNDARIES,
    edits: true,
    keys: [" ", "b"],
    shown: ["Space", "B"],
    says: "Set or clear a boundary",
    run: (editor) => decide(editor, !editor.annotation.has(editor.cursor)),
  },
  accept: {
    group: BOUNDARIES,
    edits: true,
    keys: ["a"],
    shown: ["A"],
    says: "Accept, and go to the next",
    run: review(true),
  },
  remove: {
    group: BOUNDARIES,
    edits: true,
    keys: ["x", "Delete", "Backspace"],
    shown: ["X"],
    says: "Remove or reject",
    run: review(false),
  },
  moveUp: {
    group: BOUNDARIES,
    edits: true,
    keys: ["u", "Shift+ArrowUp"],
    shown: ["U"],
    says: "Move up a sentence",
    run: move(-1),
  },
  moveDown: {
    group: BOUNDARIES,
    edits: true,
    keys: ["d", "Shift+ArrowDown"],
    shown: ["D"],
    says: "Move down a sentence",
    run: move(1),
  },
  acceptAll: {
    group: BOUNDARIES,
    edits: true,
    keys: ["A"],
    shown: ["Shift A"],
    says: "Accept all suggested or unanimous",
    run: acceptAll,
  },

  label: { group: SEGMENTS, edits: true, keys: ["l"], shown: ["L"], says: "Label the segment", run: label },
  numberedLabel: {
    group: SEGMENTS,
    edits: true,
    keys: [..."0123456789"],
    shown: ["1–9"],
    says: "Give a project label; 0 clears",
    run: numberedLabel,
  },
  note: { group: SEGMENTS, edits: true, keys: ["m"], shown: ["M"], says: "Leave a note", run: note },
  split: {
    group: SEGMENTS,
    edits: true,
    keys: ["s"],
    shown: ["S"],
    says: "Split the sentence after the cursor",
    run: split,
  },
  join: {
    group: SEGMENTS,
    edits: true,
    keys: ["S"],
    shown: ["Shift S"],
    says: "Join the sentences around the cursor",
    run: join,
  },

  suggest: {
    group: MODEL,
    model: true,
    edits: true,
    keys: ["r"],
    shown: ["R"],
    says: "Suggest again",
    run: (editor) => editor.proposing.suggest(),
  },
  nextStep: {
    group: MODEL,
    model: true,
    keys: ["."],
    shown: ["."],
    says: "Next step of inference",
    run: (editor) => editor.inspector.steps.go(1),
  },
  previousStep: {
    group: MODEL,
    model: true,
    keys: [","],
    shown: [","],
    says: "Previous step",
    run: (editor) => editor.inspector.steps.go(-1),
  },
  leaveSteps: {
    group: MODEL,
    model: true,
    edits: true,
    keys: ["Escape"],
    shown: ["Esc"],
    says: "Back to the result",
    run: () => {},
  },

  undo: { group: ESSAY, edits: true, keys: ["z", "Ctrl+z"], shown: ["Z"], says: "Undo", run: replay("undo") },
  redo: {
    group: ESSAY,
    edits: true,
    keys: ["y", "Z", "Ctrl+y", "Ctrl+Z"],
    shown: ["Y"],
    says: "Redo",
    run: replay("redo"),
  },
  finish: {
    group: ESSAY,
    edits: true,
    keys: ["Ctrl+Enter"],
    shown: ["Ctrl Enter"],
    says: "Done, next essay",
    run: finish,
  },
  reopen: { edits: true, keys: [], run: (editor) => editor.act([{ kind: "finished", offset: 0, value: null }]) },
  sendBack: { keys: [], run: sendBack },
  panel: {
    group: ESSAY,
    keys: ["i"],
    shown: ["I"],
    says: "Hide or show the side panel",
    run: (editor) => editor.side.toggle(),
  },
  keys: {
    group: ESSAY,
    keys: ["?"],
    shown: ["?"],
    says: "This list",
    run: (editor) => showKeys(editor.element, available(editor)),
  },
};

const available = (editor) => Object.values(COMMANDS).filter((command) => editor.usesModel || !command.model);

/** The name of the command for a key press, if there is one. */
export function commandFor(event) {
  if (event.altKey || event.isComposing) return undefined;
  // Caps Lock must not turn "accept" into "accept all".
  const letter = /^[a-z]$/i.test(event.key) && (event.shiftKey ? event.key.toUpperCase() : event.key.toLowerCase());
  const modifier = event.ctrlKey || event.metaKey ? "Ctrl+" : event.shiftKey && event.key.length > 1 ? "Shift+" : "";
  return Object.keys(COMMANDS).find((name) => COMMANDS[name].keys.includes(modifier + (letter || event.key)));
}
