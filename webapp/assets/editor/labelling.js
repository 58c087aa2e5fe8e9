// Labels, titles and notes: which unit they are for, and the dialog that asks for a label.

import { button, el, fill, key } from "../dom.js";
import { ask, askNote, hint, way } from "./dialogs.js";
import { extentOf, LEVEL_NAMES, PATH_SEPARATOR } from "./units.js";

/** @import { Editor } from "./editor.js" */
/** @import { Edit, Kind, Workspace } from "./messages.js" */
/** @import { Unit } from "./units.js" */

const NUMBERED = 9;

/**
 * Returns a function that saves a text for this segment. The target is fixed before the dialog opens, since a split or
 * a new proposal may arrive while the person types.
 * @param {Editor} editor
 * @param {Kind} kind
 * @param {Edit[]} [noting] Edits that go with it.
 */
function writing(editor, kind, start, noting = []) {
  const [keeping, edit] = [editor.annotation.setting(start), editor.annotation.edit(kind, start, null)];
  return (text) => editor.act([...(text ? keeping : []), { ...edit, value: text }, ...noting]);
}

/**
 * Resolves to whether the person answered.
 * @param {Editor} editor
 * @param {Unit} unit
 */
async function labelUnit(editor, unit) {
  const { annotation } = editor;
  const write = writing(editor, unit.kind, unit.start, editor.proposedLabels.noting(unit));
  const current = unit.label || (editor.proposedLabels.at(unit)?.label ?? "");
  const others = [
    ...(editor.validation?.labelsOf(unit) ?? []),
    ...[...annotation.unitsAt.values()].flat().map((each) => each.label),
  ];
  const what = annotation.depth > 1 ? `${LEVEL_NAMES[unit.level].toLowerCase()} (${extentOf(unit)})` : "segment";
  const offered = others.filter((each) => each && annotation.takesLabel(each));
  const answer = await askLabel(editor.element, `Label this ${what}`, current, annotation.workspace, offered);
  if (answer !== null) write(answer);
  return answer !== null;
}

/** @param {Editor} editor */
export const label = (editor) => labelUnit(editor, editor.unit);

/**
 * Asks for the label of each finer unit that starts with the cursor's segment, or only for the one of this level.
 * @param {Editor} editor
 */
export async function labelFiner(editor, level) {
  const [own, ...finer] = editor.annotation.unitsAt.get(editor.unit.start);
  if (!finer.length) return editor.say(`This ${LEVEL_NAMES[own.level].toLowerCase()} is not divided. L labels it.`);
  for (const unit of finer.filter((each) => typeof level !== "number" || each.level === level)) {
    if (!(await labelUnit(editor, unit))) return;
  }
}

/** @param {Editor} editor */
export function numberedLabel(editor, key) {
  const { annotation, unit } = editor;
  const { labels, closed_labels } = annotation.workspace;
  const chosen = key === "0" ? "" : labels[Number(key) - 1];
  if (chosen === undefined)
    return editor.say(`The project has no label number ${key}.${closed_labels ? "" : " Press L to type one."}`);
  editor.act([annotation.edit(unit.kind, unit.start, chosen), ...editor.proposedLabels.noting(unit)]);
}

/**
 * Accepts the proposed labels of the cursor's segment. From the keyboard, it then moves to the next segment that has
 * one. A click gives the level of the label to accept.
 * @param {Editor} editor
 */
export function acceptLabel(editor, keyOrLevel) {
  const { proposedLabels, unit } = editor;
  const byKey = typeof keyOrLevel !== "number";
  const own = proposedLabels.open.filter(({ start, level }) => start === unit.start && (byKey || level === keyOrLevel));
  if (own.length) editor.act(proposedLabels.accepting(own));
  if (!byKey) return;
  const next = proposedLabels.open.find(({ start }) => start > unit.start);
  if (next) editor.choose(next.start);
  else if (!own.length) editor.say("No label is proposed here or after this point.");
}

/**
 * The field starts with what an export would show: the title so far, or else the key phrases.
 * @param {Editor} editor
 */
export async function title(editor) {
  const { annotation, summaries, validation } = editor;
  const start = annotation.startOf(editor.cursor);
  const [own, finer] = annotation.unitsAt.get(start);
  const write = writing(editor, "heading", start);
  const current = annotation.titleOf(start);
  const value =
    current ||
    summaries
      .phrasesOf(own)
      .join(", ")
      .replace(/^\p{Ll}(?!\S*\p{Lu})/u, (each) => each.toUpperCase());
  const field = el("input", { "aria-label": "Title", value, maxlength: 200, autofocus: true, dir: "auto" });
  const nested = finer && own.level === 1 && ` “One${PATH_SEPARATOR}Two” also titles the first sub-topic.`;
  const others = validation?.titlesAt(start) ?? [];
  const content = (answer) => [
    field,
    others.length > 0 &&
      el(
        "div.sf-chips",
        {},
        others.map((label) => button({ label, onclick: () => answer(label) })),
      ),
    hint("Exported chapters, Markdown and HTML show it. Leave it empty for the key phrases.", nested),
  ];
  const read = () => field.value.trim();
  const answer = await ask(editor.element, { title: "Title of this segment", content, submit: "Set title", read });
  if (answer !== null && answer !== current) write(answer);
}

/** @param {Editor} editor */
export async function note(editor) {
  const { annotation } = editor;
  const start = annotation.startOf(editor.cursor);
  const write = writing(editor, "note", start);
  const current = annotation.noteOf(start);
  const answer = await askNote(editor.element, current);
  if (answer !== null && answer !== current) write(answer);
}

/**
 * `others` are labels worth offering besides the project's. "" clears the label.
 * @param {Workspace} workspace
 */
function askLabel(parent, title, current, workspace, others) {
  const { labels, label_descriptions, closed_labels } = workspace;
  const choices = [...new Set([...labels, ...others])];
  const field = el("input", { "aria-label": "Label", value: current, maxlength: 100, autofocus: true, dir: "auto" });
  const typed = () => field.value.trim();
  const starting = (start) => choices.filter((each) => start && each.toLowerCase().startsWith(start.toLowerCase()));
  const completion = () => starting(typed()).find((each) => each.length > typed().length);
  const read = () => {
    const named =
      labels.find((each) => each === typed()) ?? starting(typed()).find((each) => each.length === typed().length);
    if (!closed_labels) return labels.includes(named) ? named : typed();
    return named ?? (starting(typed()).length === 1 ? completion() : typed());
  };
  const advice = hint();
  const advise = () => {
    const whole = completion();
    const isTaken = !closed_labels || !read() || labels.includes(read());
    field.setCustomValidity(isTaken ? "" : "Choose one of the project's labels.");
    const plain = closed_labels
      ? "Only these labels are allowed. Press a number, or 0 for none."
      : "Leave it empty for no label.";
    fill(advice, whole ? [key("Tab"), ` completes it to “${whole}”.`] : plain);
  };
  advise();
  field.addEventListener("input", advise);
  const choice = (answer) => (label, index) => {
    const description = Object.hasOwn(label_descriptions, label) ? label_descriptions[label] : null;
    const onclick = () => answer(label);
    const element = closed_labels ? way(label, description, onclick) : button({ label, title: description, onclick });
    if (index < Math.min(NUMBERED, labels.length))
      (closed_labels ? element.firstChild : element).prepend(key(String(index + 1)));
    return element;
  };
  const content = (answer) => {
    field.addEventListener("keydown", (event) => {
      const numbered = /^\d$/.test(event.key) && ["", ...labels][Number(event.key)];
      const isUntouched = field.selectionEnd - field.selectionStart === field.value.length;
      if (closed_labels && isUntouched && typeof numbered === "string") {
        event.preventDefault();
        return answer(numbered);
      }
      if (event.key !== "Tab" || event.shiftKey || !completion()) return;
      event.preventDefault();
      field.value = completion();
      advise();
    });
    return [field, el(closed_labels ? "div.sf-ways.compact" : "div.sf-chips", {}, choices.map(choice(answer))), advice];
  };
  return ask(parent, { title, content, submit: "Set label", read });
}
