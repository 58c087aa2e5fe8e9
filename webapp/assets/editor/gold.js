// The actions that affect other people's work: copying it, making and withdrawing gold, sending back, restoring. They
// bypass the outbox. Each request says what the person saw, and is refused if that has changed.

import { button, el, icon } from "../dom.js";
import { askBeginning, askRestore, askSendBack, confirm } from "./dialogs.js";

/** @import { Editor } from "./editor.js" */

const CONFLICT = 409;

/**
 * Calls a route once every edit is saved, and then reloads the essay. Resolves to whether the call succeeded.
 * @param {Editor} editor
 */
async function decide(editor, route, body) {
  const { target } = editor.annotation;
  if (!(await editor.outbox.drained(target))) {
    editor.say("This essay is not saved yet. Try again when the top bar says that it is.");
    return false;
  }
  const refusal = await editor.ask(route, body).catch((error) => error);
  if (refusal && refusal.status !== CONFLICT) throw refusal;
  await editor.reload(refusal ? target.role : body.role);
  if (refusal) editor.say(refusal.message);
  return !refusal;
}

/**
 * Asks before the first edit of an essay that is not the person's own. Resolves to whether the edit may go ahead.
 * @param {Editor} editor
 */
export async function begin(editor) {
  const { role, situation } = editor.annotation.workspace;
  const { alone, bar, lent } = situation;
  if (bar) editor.say(bar);
  if (bar) return false;
  if (!lent) {
    const explanation = "Others were asked to annotate it. Once you have an annotation of it, you cannot validate it.";
    return Boolean(await confirm(editor.element, "Annotate this essay too?", explanation, "Start my own annotation"));
  }
  const chosen = alone ? lent.role : await askBeginning(editor.element, lent, role === "annotator");
  return Boolean(chosen) && decide(editor, "begin-from", { annotation: lent.id, role: chosen });
}

/** @param {Editor} editor */
export async function beginFromGold(editor) {
  const { gold } = editor.annotation.workspace.situation;
  const explanation = `Your version is replaced by a copy of ${gold.author}'s, and is kept in the gold's history.`;
  if (!(await confirm(editor.element, "Start from the gold?", explanation, "Start from the gold"))) return;
  if (await decide(editor, "begin-from", { annotation: gold.annotation })) editor.annotation.forgetActions();
  editor.draw();
}

/**
 * A validator's Done. Resolves to whether their work is the gold now.
 * @param {Editor} editor
 */
export async function makeGold(editor) {
  const { annotation, validation } = editor;
  const { alone, basis, gold, gold_id, leads, shortage } = annotation.workspace.situation;
  if (shortage && !leads) {
    editor.say(`${shortage} Your decisions so far are kept.`);
    return false;
  }
  const replaces = gold && !gold.own && !alone && `Yours becomes the gold, and ${gold.author}'s stays in the history.`;
  const { doubt } = validation;
  if (doubt || replaces || shortage) {
    const title = replaces ? `Replace ${gold.author}'s gold?` : shortage ? "Make gold from fewer opinions?" : doubt;
    const explanation = [
      replaces,
      shortage,
      doubt && doubt !== title && `${doubt}.`,
      doubt && "The gold will hold only the boundaries and labels that you have accepted.",
      doubt && validation.hasChanges && "Where an opinion has changed, your earlier decision stands.",
      doubt && validation.openLevels.length > 0 && "A level left open is the one most annotators gave, or the higher.",
    ];
    const submit = replaces ? "Replace the gold" : "Finish anyway";
    if (!(await confirm(editor.element, title, explanation.filter(Boolean).join(" "), submit))) return false;
  }
  editor.act(annotation.boundaries.flatMap((gap) => validation.takingCommonestLevel(gap)));
  editor.act(validation.units.flatMap((unit) => validation.takingLabel(unit)));
  editor.act(annotation.starts.flatMap((start) => validation.takingTitle(start)));
  editor.act(validation.confirmingAll);
  const named = { basis, replaces: gold_id, from_fewer: Boolean(shortage) };
  const isGold = await editor.whileBusy(() => decide(editor, "make-gold", named));
  if (isGold) annotation.forgetActions();
  editor.draw();
  return isGold;
}

/** @param {Editor} editor */
export async function reopen(editor) {
  const { role, situation } = editor.annotation.workspace;
  const explanation = "The essay has no gold until it is finished again. To correct the gold, just edit it.";
  const isGold = role === "validator" && situation.gold?.own;
  if (isGold && !(await confirm(editor.element, "Withdraw the gold?", explanation, "Withdraw and reopen"))) return;
  editor.act([{ kind: "finished", offset: 0, value: null }]);
}

/** @param {Editor} editor */
export async function sendBack(editor) {
  const { opinions, situation } = editor.annotation.workspace;
  if (situation.bar) return editor.say(situation.bar);
  const answer = await askSendBack(editor.element, opinions, situation.gold);
  if (answer && (await decide(editor, "send-back", { ...answer, withdraws: situation.gold_id }))) await editor.next();
}

/** @param {Editor} editor */
export async function history(editor) {
  await editor.outbox.drained(editor.annotation.target);
  const decisions = await editor.ask("gold-history");
  const chosen = await askRestore(editor.element, decisions);
  if (!chosen) return;
  const standing = decisions.find((each) => each.stands);
  const explanation = standing ? `It replaces ${standing.author}'s, which stays in the history.` : "";
  const title = `Restore this gold by ${chosen.author}?`;
  if (!(await confirm(editor.element, title, explanation || "The essay has no gold now.", "Restore"))) return;
  const named = { gold: chosen.id, replaces: standing?.id ?? null };
  if (await decide(editor, "restore-gold", named)) editor.say(`${chosen.author}'s gold is restored.`);
}

/**
 * The notice above the text that says how the shown work relates to the gold.
 * @param {Editor} editor
 */
export function goldNotice(editor) {
  const { id, role, situation } = editor.annotation.workspace;
  const { gold, gold_notice, history, lent } = situation;
  const offer = (label, onclick) => button({ label, look: "quiet", onclick });
  const isElsewhere = gold && !gold.own && !lent;
  return (
    gold_notice &&
    el(
      "p.sf-notice.gold",
      { "data-outdated": !gold || gold.outdated },
      icon(gold && !gold.outdated ? "verified" : "info"),
      el("span", { dir: "auto" }, gold_notice),
      isElsewhere &&
        (role === "validator"
          ? offer("Start from the gold", () => editor.run("beginFromGold"))
          : offer("See the gold", () => editor.navigate({ essay: id, role: "validator" }))),
      history && offer("History", () => editor.run("history")),
    )
  );
}
