// Sharing the essay: as a figure, as a readable page, or as a link.

import { el } from "../dom.js";
import { linkTo, takeArrival } from "../link.js";
import { askFigure, askWay, showLink } from "./dialogs.js";

/** @import { Editor } from "./editor.js" */

/**
 * Downloads a file that the server draws for the step, head and sentences that the panel shows.
 * @param {Editor} editor
 */
async function save(editor, route, ending, choices) {
  const { annotation, inspector, proposing } = editor;
  if (!annotation.proposal) return editor.say("The model has made no proposal here yet.");
  const name = `${annotation.workspace.name.replace(/[.…]+$/, "").slice(0, 80)}${ending}`;
  const levels = Object.fromEntries(annotation.boundaries.map((gap) => [gap, annotation.shownLevelOf(gap)]));
  const request = { ...inspector.shownPart, settings: proposing.settingsOf(annotation.proposal), levels };
  const file = await proposing.waitFor(route, { ...request, ...choices }, { isFile: true });
  const href = URL.createObjectURL(file);
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** @param {Editor} editor */
export async function saveFigure(editor) {
  const choices = await askFigure(editor.element);
  const step = editor.step === null ? "" : `-step-${editor.step + 1}`;
  if (choices) await save(editor, "figure", `-attention${step}.${choices.format}`, choices);
}

/** @param {Editor} editor */
function savePage(editor) {
  const byLevel = (units) => Object.fromEntries(units.map(({ level, label }) => [level, label]));
  const labels = Object.fromEntries([...editor.annotation.unitsAt].map(([start, units]) => [start, byLevel(units)]));
  const titles = Object.fromEntries(editor.annotation.starts.map((start) => [start, editor.annotation.titleOf(start)]));
  return save(editor, "page", ".html", { labels, titles });
}

/** @param {Editor} editor */
async function copyLink(editor) {
  const {
    name: title,
    language,
    sentences,
    paragraph_starts,
    headings,
    heading_levels,
    excluded,
  } = editor.annotation.workspace;
  const essay = { title, language, sentences, paragraph_starts, headings, heading_levels, excluded };
  const { settings } = editor.proposing;
  const link = await linkTo({ ...essay, settings, step: editor.step });
  if (!link) return editor.say("This essay is too long for a link. Save it as a readable page instead.");
  try {
    await navigator.clipboard.writeText(link);
    editor.say("Link copied. It holds the text, the settings and the step, but no corrections.");
  } catch {
    // Browsers deny the clipboard to a page that was served without TLS.
    await showLink(editor.element, link);
  }
}

/** @param {Editor} editor */
export async function share(editor) {
  const ways = [
    { run: copyLink, label: "Copy link", explanation: "Reopens this text with its settings and step." },
    { run: savePage, label: "Save a readable page", explanation: "One HTML file with the text, steps and heatmaps." },
    { run: saveFigure, label: "Save figure", explanation: "Both heatmaps as SVG, PDF or PNG." },
  ];
  await (await askWay(editor.element, "Share", ways))?.run(editor);
}

/**
 * Applies a shared link's settings and step to the essay that it just opened, unless the person has worked on it.
 * @param {Editor} editor
 */
export async function followLink(editor) {
  const { annotation, proposing, inspector } = editor;
  const link = annotation && takeArrival(annotation.sentences);
  if (!link || !annotation.proposal || !editor.usesModel || annotation.isOthers) return;
  if (annotation.hasDecisions)
    return editor.say("You have worked on this essay, so it opens as you left it, without the link's settings.");
  const differs = Object.entries(proposing.settings).some(
    ([name, value]) => (link.settings?.[name] ?? value) !== value,
  );
  if (differs) await proposing.change(link.settings);
  if (!Number.isInteger(link.step) || annotation !== editor.annotation) return;
  const trace = await inspector.traced().catch(() => null);
  if (!trace?.captions[link.step]) return;
  editor.side.show();
  editor.showStep(link.step);
}
