// Marking and unmarking headings, and excluding lines that are not part of the essay.

import { counted } from "../dom.js";
import { askWay } from "./dialogs.js";

/** @import { Editor } from "./editor.js" */

const HEADING_LEVELS = [1, 2, 3];

const between = (first, end) => Array.from({ length: end - first }, (_, index) => first + index);

/**
 * The edits that hide proposed boundaries that an exclusion strands, or restore them when the sentences are included
 * again. A stranded boundary has no running text on one side, or lies between two excluded sentences.
 * @param {import("./annotation.js").Annotation} annotation
 */
function followingBoundaries(annotation, first, end, excludes) {
  const isOut = (sentence) => (sentence >= first && sentence < end ? excludes : annotation.excluded.has(sentence));
  const kept = between(0, annotation.length).filter((sentence) => !isOut(sentence));
  const isStranded = (gap) => gap <= kept[0] || gap > kept.at(-1) || (isOut(gap - 1) && isOut(gap));
  if (!excludes) {
    const freed = annotation.ruledOut.filter((gap) => annotation.isHidden(gap) && !isStranded(gap));
    return freed.map((gap) => annotation.edit("boundary", gap, null));
  }
  const isUndecided = (gap) => annotation.mark("boundary", gap) === null && !annotation.finished;
  return annotation.boundaries
    .filter((gap) => isUndecided(gap) && isStranded(gap))
    .flatMap((gap) => annotation.hiding(gap));
}

/**
 * Excludes these sentences, or includes them again if all are excluded.
 * @param {Editor} editor
 */
function toggleExclusion(editor, first, end) {
  const { annotation } = editor;
  const lines = between(first, end).filter((sentence) => !annotation.excluded.has(sentence));
  if (lines.length && lines.length + annotation.excluded.size === annotation.length)
    return editor.say("That would leave nothing of the essay.");
  const excludes = lines.length > 0;
  const following = followingBoundaries(annotation, first, end, excludes);
  // Done did not accept a hidden boundary, so the work is no longer finished when that comes back.
  const reopens = annotation.finished && following.length > 0;
  const reopening = reopens ? [annotation.edit("finished", 0, null)] : [];
  editor.chosen = true;
  editor.act([...reopening, ...annotation.excluding(first, end, excludes), ...following]);
  const what = counted(lines.length || end - first, "sentence");
  const reopened = reopens ? " A proposed boundary is back with it, so the essay is reopened." : "";
  editor.say(excludes ? `${what} excluded. Z undoes it.` : `${what} taken back into the essay.${reopened}`);
}

/**
 * Toggles the exclusion of the selected sentences, or of the one after the cursor.
 * @param {Editor} editor
 */
export function exclude(editor) {
  const [first, end] = editor.prose.takeSelection() ?? [editor.cursor, editor.cursor + 1];
  editor.cursor = first;
  toggleExclusion(editor, first, end);
}

/**
 * Marks a heading, which starts a segment unless it follows another. Unmarking one (level 0) keeps its boundary.
 * @param {Editor} editor
 */
function setHeading(editor, level) {
  const { annotation, validation, cursor } = editor;
  const starts = level && cursor > 0 && !annotation.has(cursor) && !annotation.headingLevels.has(cursor - 1);
  const boundary = starts ? (validation?.settling(cursor, true) ?? []) : [];
  const levelling = starts ? annotation.levelling(cursor, Math.min(level, annotation.depth)) : [];
  editor.chosen = true;
  editor.act([annotation.edit("heading_level", cursor, level), ...boundary, ...levelling]);
  const stays = !level && annotation.has(cursor) ? " Its boundary stays until you remove it." : "";
  editor.say(`Sentence ${cursor + 1} is ${level ? "a heading now" : "no longer a heading"}.${stays}`);
}

/** @param {Editor} editor */
export function toggleHeading(editor) {
  const { annotation, cursor } = editor;
  const level = annotation.has(cursor) ? annotation.shownLevelOf(cursor) : 1;
  setHeading(editor, annotation.headingLevels.has(cursor) ? 0 : level);
}

/**
 * Opens a dialog with the actions above, also for a whole paragraph or the rest of the essay.
 * @param {Editor} editor
 */
export async function askLines(editor) {
  const { annotation, prose } = editor;
  const selection = prose.takeSelection();
  if (selection) editor.cursor = selection[0];
  const { cursor } = editor;
  const { length, offsets } = annotation;
  const opens = (sentence) => prose.breaks.has(sentence);
  const paragraph = [between(0, cursor + 1).findLast(opens) ?? 0, between(cursor + 1, length).find(opens) ?? length];
  const stretches = [
    selection ? ["the selection", ...selection] : ["this sentence", cursor, cursor + 1],
    ["this paragraph", ...paragraph],
    ["from here to the end", cursor, length],
    ["from the start to here", 0, cursor + 1],
  ];
  const excluding = [...Map.groupBy(stretches, ([, first, end]) => `${first} ${end}`).values()]
    .map(([[name, first, end]]) => ({ name, first, end }))
    .filter(({ first, end }) => end - first < length)
    .map(({ name, first, end }) => ({
      label: `${between(first, end).every((each) => annotation.excluded.has(each)) ? "Take back" : "Exclude"} ${name}`,
      explanation: end - first > 1 ? `Sentences ${first + 1} to ${end}` : `Sentence ${end}`,
      run: () => toggleExclusion(editor, first, end),
    }));
  const current = annotation.headingLevels.get(cursor) ?? 0;
  const headings = [0, ...(annotation.depth > 1 ? HEADING_LEVELS : [current || 1])]
    .filter((level) => level !== current)
    .map((level) => ({
      label: level ? `Mark as a heading${annotation.depth > 1 ? ` of level ${level}` : ""}` : "This is not a heading",
      run: () => setHeading(editor, level),
    }));
  const title = "Headings, and lines that are not the essay";
  const way = await askWay(editor.element, title, [...excluding, ...headings], annotation.sentences[cursor]);
  const isSame = annotation.length === length && annotation.offsets.every((each, index) => each === offsets[index]);
  if (way && !isSame) editor.say("The essay's sentences have just changed: try again.");
  else way?.run();
}
