// Every command that a key or a button runs. The dialog of keys is drawn from this table.
//
// `keys` are values of KeyboardEvent.key, `shown` is how the dialog prints them, and `says` is the description. A
// command with `edits` first leaves the step-by-step view. One with `model` is unavailable when the model is not used.

import * as actions from "./actions.js";
import { showKeys } from "./dialogs.js";
import * as gold from "./gold.js";
import * as labelling from "./labelling.js";
import * as lines from "./lines.js";
import { saveFigure, share } from "./sharing.js";

const MOVING = "Move around";
const BOUNDARIES = "Boundaries";
const SEGMENTS = "Segments and sentences";
const MODEL = "The model";
const ESSAY = "The essay";

/**
 * @typedef {object} Command
 * @property {string[]} keys
 * @property {actions.Action} run
 * @property {string} [group]
 * @property {string[]} [shown]
 * @property {string} [says]
 * @property {boolean} [edits]
 * @property {boolean} [unasked] It runs on somebody else's work without first asking to start one's own.
 * @property {boolean} [model]
 * @property {boolean} [levels] With a single level it is not listed, and only says how to get more.
 */

/** @type {Record<string, Command>} */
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
    run: actions.toParagraph(1),
  },
  previousParagraph: {
    group: MOVING,
    keys: ["K", "PageUp"],
    shown: ["Shift K"],
    says: "Previous paragraph",
    run: actions.toParagraph(-1),
  },
  nextBoundary: { group: MOVING, keys: ["n"], shown: ["N"], says: "Next boundary", run: actions.toBoundary(1) },
  previousBoundary: {
    group: MOVING,
    keys: ["p", "N"],
    shown: ["P"],
    says: "Previous boundary",
    run: actions.toBoundary(-1),
  },
  nextUncertain: {
    group: MOVING,
    keys: ["q"],
    shown: ["Q"],
    says: "Next uncertain gap or open decision",
    run: actions.toUncertain(1),
  },
  previousUncertain: { keys: ["Q"], run: actions.toUncertain(-1) },
  nextSignpost: {
    group: MOVING,
    keys: ["t"],
    shown: ["T"],
    says: "Next signpost, such as “However”",
    run: actions.toSignpost(1),
  },
  previousSignpost: {
    group: MOVING,
    keys: ["T"],
    shown: ["Shift T"],
    says: "Previous signpost",
    run: actions.toSignpost(-1),
  },
  signposts: { group: MOVING, keys: ["h"], shown: ["H"], says: "Mark or hide signposts", run: actions.toggleSignposts },
  numbers: {
    group: MOVING,
    keys: ["#"],
    shown: ["#"],
    says: "Number the sentences",
    run: (editor) => editor.numbers.toggle(),
  },
  outline: {
    group: MOVING,
    keys: ["o"],
    shown: ["O"],
    says: "Go to the outline, or hide it",
    run: (editor) => editor.outline.visit(),
  },
  first: { keys: ["Home"], run: (editor) => editor.choose(0) },
  last: { keys: ["End"], run: (editor) => editor.choose(Infinity) },

  toggle: {
    group: BOUNDARIES,
    edits: true,
    keys: [" ", "b"],
    shown: ["Space", "B"],
    says: "Set or clear a boundary",
    run: (editor) => actions.decide(editor, !editor.annotation.has(editor.cursor)),
  },
  accept: {
    group: BOUNDARIES,
    edits: true,
    keys: ["a"],
    shown: ["A"],
    says: "Accept and go on, or take a near miss",
    run: actions.review(true),
  },
  remove: {
    group: BOUNDARIES,
    edits: true,
    keys: ["x", "Delete", "Backspace"],
    shown: ["X"],
    says: "Remove or reject",
    run: actions.review(false),
  },
  moveUp: {
    group: BOUNDARIES,
    edits: true,
    keys: ["u", "Shift+ArrowUp"],
    shown: ["U"],
    says: "Move up a sentence",
    run: actions.move(-1),
  },
  moveDown: {
    group: BOUNDARIES,
    edits: true,
    keys: ["d", "Shift+ArrowDown"],
    shown: ["D"],
    says: "Move down a sentence",
    run: actions.move(1),
  },
  moveUpParagraph: {
    group: BOUNDARIES,
    edits: true,
    keys: ["U"],
    shown: ["Shift U"],
    says: "Move up a paragraph",
    run: actions.move(-1, true),
  },
  moveDownParagraph: {
    group: BOUNDARIES,
    edits: true,
    keys: ["D"],
    shown: ["Shift D"],
    says: "Move down a paragraph",
    run: actions.move(1, true),
  },
  raise: {
    group: BOUNDARIES,
    edits: true,
    levels: true,
    keys: ["[", "<", "Shift+ArrowLeft"],
    shown: ["[", "<"],
    says: "Raise a level, or start a topic",
    run: actions.changeLevel(-1),
  },
  lower: {
    group: BOUNDARIES,
    edits: true,
    levels: true,
    keys: ["]", ">", "Shift+ArrowRight"],
    shown: ["]", ">"],
    says: "Lower a level, or start a sub-topic",
    run: actions.changeLevel(1),
  },
  acceptAll: {
    group: BOUNDARIES,
    edits: true,
    keys: ["A"],
    shown: ["Shift A"],
    says: "Accept all suggested or unanimous",
    run: actions.acceptAll,
  },

  label: { group: SEGMENTS, edits: true, keys: ["l"], shown: ["L"], says: "Label the segment", run: labelling.label },
  labelFiner: {
    group: SEGMENTS,
    edits: true,
    levels: true,
    keys: ["L"],
    shown: ["Shift L"],
    says: "Label its first sub-topic or part",
    run: labelling.labelFiner,
  },
  numberedLabel: {
    group: SEGMENTS,
    edits: true,
    keys: [..."0123456789"],
    shown: ["1–9"],
    says: "Give a project label; 0 clears",
    run: labelling.numberedLabel,
  },
  acceptLabel: {
    group: SEGMENTS,
    model: true,
    edits: true,
    keys: ["f"],
    shown: ["F"],
    says: "Accept the proposed label and go on",
    run: labelling.acceptLabel,
  },
  title: { group: SEGMENTS, edits: true, keys: ["c"], shown: ["C"], says: "Title the segment", run: labelling.title },
  note: { group: SEGMENTS, edits: true, keys: ["m"], shown: ["M"], says: "Leave a note", run: labelling.note },
  split: {
    group: SEGMENTS,
    edits: true,
    keys: ["s"],
    shown: ["S"],
    says: "Split the sentence after the cursor",
    run: actions.split,
  },
  join: {
    group: SEGMENTS,
    edits: true,
    keys: ["S"],
    shown: ["Shift S"],
    says: "Join the sentences around the cursor",
    run: actions.join,
  },
  heading: {
    group: SEGMENTS,
    edits: true,
    keys: ["H"],
    shown: ["Shift H"],
    says: "Mark or unmark a heading",
    run: lines.toggleHeading,
  },
  exclude: {
    group: SEGMENTS,
    edits: true,
    keys: ["e"],
    shown: ["E"],
    says: "Exclude the sentence or selection, or take it back",
    run: lines.exclude,
  },
  lines: {
    group: SEGMENTS,
    edits: true,
    keys: ["E"],
    shown: ["Shift E"],
    says: "Exclude a paragraph, or all that follows",
    run: lines.askLines,
  },

  nextBestGap: {
    group: MODEL,
    model: true,
    edits: true,
    unasked: true,
    keys: ["g"],
    shown: ["G"],
    says: "Best remaining gap, then the next best",
    run: actions.toBestGap(1),
  },
  previousBestGap: {
    group: MODEL,
    model: true,
    edits: true,
    unasked: true,
    keys: ["G"],
    shown: ["Shift G"],
    says: "Back to a better gap",
    run: actions.toBestGap(-1),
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
  previousProposal: {
    group: MODEL,
    model: true,
    edits: true,
    keys: ["v"],
    shown: ["V"],
    says: "Back to the previous proposal",
    run: (editor) => editor.proposing.goBack(),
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
  chosenDepth: { model: true, keys: [], run: (editor, levels) => editor.proposing.changeLevels(levels) },
  saveFigure: { model: true, keys: [], run: saveFigure },
  share: { model: true, keys: [], run: share },
  leaveSteps: {
    group: MODEL,
    model: true,
    edits: true,
    unasked: true,
    keys: ["Escape"],
    shown: ["Esc"],
    says: "Back to the result",
    run: () => {},
  },

  undo: {
    group: ESSAY,
    edits: true,
    unasked: true,
    keys: ["z", "Ctrl+z"],
    shown: ["Z"],
    says: "Undo",
    run: actions.replay("undo"),
  },
  redo: {
    group: ESSAY,
    edits: true,
    unasked: true,
    keys: ["y", "Z", "Ctrl+y", "Ctrl+Z"],
    shown: ["Y"],
    says: "Redo",
    run: actions.replay("redo"),
  },
  done: {
    group: ESSAY,
    edits: true,
    unasked: true,
    keys: ["Shift+Enter"],
    shown: ["Shift Enter"],
    says: "Done",
    run: actions.done,
  },
  finish: {
    group: ESSAY,
    edits: true,
    unasked: true,
    keys: ["Ctrl+Enter"],
    shown: ["Ctrl Enter"],
    says: "Done, next essay",
    run: actions.finish,
  },
  reopen: { edits: true, keys: [], run: gold.reopen },
  download: { keys: [], run: actions.download },
  sendBack: { keys: [], run: gold.sendBack },
  chosenLabel: { edits: true, keys: [], run: actions.chosenLabel },
  chosenLevel: { edits: true, keys: [], run: actions.chosenLevel },
  beginFromGold: { keys: [], run: gold.beginFromGold },
  history: { keys: [], run: gold.history },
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

/** @type {(editor: import("./editor.js").Editor, command: Command) => boolean} */
export const isAvailable = ({ usesModel, annotation }, { model, levels }) =>
  (usesModel || !model) && (annotation.depth > 1 || !levels);

const available = (editor) => Object.values(COMMANDS).filter((command) => isAvailable(editor, command));

/**
 * The name of the command for a key press, if there is one.
 * @param {KeyboardEvent} event
 */
export function commandFor(event) {
  if (event.altKey || event.isComposing) return undefined;
  // Caps Lock must not turn "accept" into "accept all".
  const letter = /^[a-z]$/i.test(event.key) && (event.shiftKey ? event.key.toUpperCase() : event.key.toLowerCase());
  const modifier = event.ctrlKey || event.metaKey ? "Ctrl+" : event.shiftKey && event.key.length > 1 ? "Shift+" : "";
  return Object.keys(COMMANDS).find((name) => COMMANDS[name].keys.includes(modifier + (letter || event.key)));
}
