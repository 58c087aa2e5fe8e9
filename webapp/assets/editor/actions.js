// What the editor's commands do. Each takes the editor, and the key that was pressed if one was.

import { counted, el } from "../dom.js";
import { routeUrl } from "../server.js";
import { askSplit } from "./dialogs.js";
import { makeGold } from "./gold.js";

/** @import { Editor } from "./editor.js" */

/** @typedef {(editor: Editor, key?: any) => unknown} Action */

const DOUBLE_CLICK_MS = 600;

/** @param {Editor} editor */
function jump(editor, direction, wanted, none) {
  for (let gap = editor.cursor + direction; gap >= 0 && gap < editor.annotation.length; gap += direction) {
    if (wanted(gap)) return editor.choose(gap);
  }
  editor.say(`${none} ${direction > 0 ? "after" : "before"} this point.`);
}

/** @type {(direction: number) => Action} */
export const toBoundary = (direction) => (editor) =>
  jump(editor, direction, (gap) => editor.prose.dividers.has(gap), "No boundary");

/** @type {(direction: number) => Action} */
export const toParagraph = (direction) => (editor) =>
  jump(editor, direction, (gap) => editor.prose.paragraphs.has(gap), "No paragraph");

/** @type {(direction: number) => Action} */
export const toUncertain = (direction) => (editor) => {
  const { annotation, validation } = editor;
  if (validation) {
    const open = validation.openGaps;
    return jump(editor, direction, (gap) => open.has(gap), "Nothing to decide");
  }
  const wanted = (gap) => gap > 0 && (annotation.isUncertain(gap) || annotation.kindOf(gap) === "suggested");
  jump(editor, direction, wanted, "No uncertain gap");
};

/** @type {(direction: number) => Action} */
export const toSignpost = (direction) => (editor) => {
  if (!editor.signposts.shown) toggleSignposts(editor);
  if (editor.prose.signposts.size) jump(editor, direction, (gap) => editor.prose.signposts.has(gap), "No signpost");
};

/** @param {Editor} editor */
export function toggleSignposts(editor) {
  const { size } = editor.prose.signposts;
  editor.signposts.toggle();
  if (!editor.signposts.shown) editor.say("");
  else if (size) editor.say(`${counted(size, "signpost")} marked. T goes to the next, and H hides the marks.`);
  else editor.say("No sentence opens with a signpost that is known in this language.");
}

/**
 * Steps through the open gaps from the most probable down, and then starts again with those that are left.
 * @type {(direction: number) => Action}
 */
export const toBestGap = (direction) => (editor) => {
  const { annotation } = editor;
  const gap = annotation.bestGap(editor.walkedTo, direction) ?? annotation.bestGap();
  if (!gap) return editor.say("There is no open gap that the proposal has a probability for.");
  editor.walk = { proposal: annotation.proposal, gap };
  editor.choose(gap);
};

/**
 * Sets a boundary at the cursor, or clears it. With `forGood`, a cleared gap is always ruled out for later proposals.
 * @param {Editor} editor
 */
export function decide(editor, boundary, forGood = false) {
  const { annotation, validation, cursor } = editor;
  if (cursor === 0)
    return editor.say("The first sentence always starts a segment. Choose a gap between two sentences.");
  const own = boundary
    ? annotation.setting(cursor)
    : forGood
      ? annotation.removing(cursor)
      : annotation.clearing(cursor);
  editor.act(validation?.settling(cursor, boundary) ?? own);
}

/**
 * Accepts or removes the boundary at the cursor. From the keyboard, it then moves to the next one to review. After a
 * near miss the cursor stays, so that the key that found it can go on from there.
 * @type {(boundary: boolean) => Action}
 */
export const review = (boundary) => (editor, byKey) => {
  const { validation, cursor } = editor;
  if (editor.isNearMiss(cursor)) return decide(editor, boundary);
  if (cursor > 0 && editor.prose.dividers.has(cursor)) decide(editor, boundary, true);
  else if (!boundary) return editor.say("There is no boundary here.");
  if (!byKey || !(boundary || validation)) return;
  const question = validation?.questionAt(cursor);
  if (question) return editor.say(question);
  (validation ? toUncertain : toBoundary)(1)(editor);
};

/**
 * Moves the boundary nearest to the cursor by a sentence, or to the next start of a paragraph.
 * @type {(direction: number, byParagraph?: boolean) => Action}
 */
export const move =
  (direction, byParagraph = false) =>
  (editor) => {
    const { annotation, cursor, prose } = editor;
    const distance = (gap) => Math.abs(gap - cursor);
    const from = annotation.boundaries.reduce((best, gap) => (distance(gap) < distance(best) ? gap : best), Infinity);
    if (distance(from) > 3) return editor.say("There is no boundary near the cursor. Press N to go to the next one.");
    const isFree = (gap) => gap > 0 && gap < annotation.length && !annotation.has(gap);
    const opensParagraph = (gap) => prose.paragraphs.has(gap) && !annotation.headings.has(gap - 1);
    let to = from + direction;
    while (byParagraph && isFree(to) && !opensParagraph(to)) to += direction;
    if (!isFree(to)) {
      const side = direction > 0 ? "below" : "above";
      return editor.say(
        byParagraph ? `The segment ${side} is a single paragraph.` : "That would leave a segment empty.",
      );
    }
    editor.colours.move(from, to);
    editor.proposedLabels.move(from, to);
    editor.cursor = to;
    editor.act(annotation.moving(from, to));
  };

/** @param {Editor} editor */
export function acceptAll(editor) {
  const { annotation, validation } = editor;
  const gaps = validation?.unanimous.map((decision) => decision.favourite) ?? editor.openSuggestions;
  if (!gaps.length)
    return editor.say(validation ? "No unanimous boundary is left." : "There is no suggestion to accept.");
  const edits = gaps.flatMap((gap) => validation?.settling(gap, true) ?? annotation.setting(gap));
  editor.act(edits);
  editor.say(`Accepted ${counted(gaps.length, "boundary", "boundaries")}.`);
}

/**
 * Raises (-1) or lowers (1) the level of the boundary at the cursor. At a gap without one, it adds a topic or
 * sub-topic.
 * @type {(direction: number) => Action}
 */
export const changeLevel = (direction) => (editor) => {
  const { annotation, validation, cursor } = editor;
  if (cursor === 0) return editor.say("The first sentence always starts a topic.");
  const stands = annotation.has(cursor);
  const from = stands || annotation.kindOf(cursor) === "suggested" ? annotation.shownLevelOf(cursor) : 1;
  const level = Math.max(1, Math.min(from + direction, annotation.depth));
  if (stands && level === from && !validation?.hasOpenLevel(cursor))
    return editor.say(`This is the ${direction < 0 ? "highest" : "lowest"} level.`);
  chosenLevel(editor, level);
};

/** @param {Editor} editor */
export function chosenLevel(editor, level) {
  const { annotation, validation, cursor } = editor;
  editor.act(validation?.settling(cursor, true, level) ?? annotation.levelling(cursor, level));
}

/**
 * A validator's choice among the annotators' labels.
 * @param {Editor} editor
 */
export function chosenLabel(editor, { kind, label }) {
  editor.act([editor.annotation.edit(kind, editor.cursor, label)]);
}

/** @param {Editor} editor */
export async function split(editor) {
  const { annotation, cursor } = editor;
  const offset = annotation.offsets[cursor];
  const place = await askSplit(editor.element, annotation.sentences[cursor]);
  if (place === undefined) editor.say("A single word cannot be split.");
  else if (place) editor.act(annotation.splitting(offset + place));
}

/** @param {Editor} editor */
export function join(editor) {
  const { annotation, cursor } = editor;
  if (cursor === 0) editor.say("There is no sentence before this one.");
  else if (annotation.has(cursor)) editor.say("Remove this boundary before you join the sentences on its two sides.");
  else if (annotation.voted.has(cursor)) editor.say("An annotator has a boundary here, so the sentences stay apart.");
  else editor.act([annotation.edit("sentence", cursor, false)]);
}

/** @type {(direction: "undo" | "redo") => Action} */
export const replay = (direction) => (editor) => {
  if (!(direction === "undo" ? editor.annotation.canUndo : editor.annotation.canRedo)) {
    return editor.say(`Nothing to ${direction}.`);
  }
  editor.cursor = editor.annotation[direction]() ?? editor.cursor;
  editor.changed();
};

/** @param {Editor} editor */
export async function done(editor) {
  if (editor.annotation.isSettled) return true;
  if (editor.annotation.isOthers && !(await editor.makeOwn())) return false;
  if (editor.validation) return makeGold(editor);
  editor.proposing.cancel();
  const { annotation, proposedLabels } = editor;
  // The labels come after the proposal, because they accept its boundaries.
  editor.act(annotation.finishing.toSpliced(-1, 0, ...proposedLabels.accepting(proposedLabels.open)));
  return true;
}

/** @param {Editor} editor */
export async function finish(editor) {
  // The second half of a double click must not finish the next essay unread.
  if (!editor.annotation.canUndo && performance.now() - editor.arrivedAt < DOUBLE_CLICK_MS) return;
  if (await done(editor)) await editor.next();
}

/** @param {Editor} editor */
export async function download(editor) {
  const { annotation, outbox } = editor;
  const { essay, role } = annotation.target;
  if (!(await outbox.drained(annotation.target))) return editor.say("The essay can be downloaded once it is saved.");
  el("a", { href: routeUrl(`editor/download?essay=${essay}&role=${role}`), download: true }).click();
  if (annotation.isBegun && !annotation.finished) editor.say("The file marks this work as in progress.");
}
