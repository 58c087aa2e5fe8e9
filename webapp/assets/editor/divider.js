// The divider between two blocks of text: a boundary with its segment's summary, or a suggested boundary.

import { button, el, icon } from "../dom.js";
import { extentOf, LEVEL_NAMES } from "./units.js";

/** Each kind has its own word, symbol and line, so that colour is never the only sign. */
export const KINDS = {
  proposed: { word: "Proposed", symbol: "auto_awesome", meaning: "by the model" },
  tentative: { word: "Tentative", symbol: "help", meaning: "the model is unsure" },
  accepted: { word: "Accepted", symbol: "check", meaning: "you agreed" },
  moved: { word: "Moved", symbol: "swap_vert", meaning: "by you" },
  added: { word: "Added", symbol: "add", meaning: "by you" },
  heading: { word: "Heading", symbol: "title", meaning: "in the text" },
  suggested: { word: "Suggested", symbol: "lightbulb", meaning: "not a boundary until you accept it" },
  found: { word: "Found", symbol: "star" },
  barrier: { word: "Barrier", symbol: "block" },
  open: { word: "To decide", symbol: "radio_button_unchecked" },
  rejected: { word: "Rejected", symbol: "close" },
};

export const percent = (probability) =>
  probability < 0.0095 ? "<1%" : `${Math.min(99, Math.round(probability * 100))}%`;

const PROPOSERS = new Map([
  ["classifier", "from the finished essays"],
  ["descriptions", "from the labels' descriptions"],
]);

const TOOLS = {
  accept: { symbol: "check", title: "Accept (A)" },
  raise: { symbol: "format_indent_decrease", title: "Raise a level ([)" },
  lower: { symbol: "format_indent_increase", title: "Lower a level (])" },
  labelFiner: { symbol: "sell", title: "Label this part of it (Shift L)" },
  moveUp: { symbol: "arrow_upward", title: "Move up a sentence (U)" },
  moveDown: { symbol: "arrow_downward", title: "Move down a sentence (D)" },
  title: { symbol: "edit", title: "Change the title (C)" },
  label: { symbol: "sell", title: "Label this segment (L)" },
  note: { symbol: "edit_note", title: "Leave a note (M)" },
  remove: { symbol: "close", title: "Remove (X)" },
};

/**
 * @typedef {object} Facts What a divider shows, as plain data.
 * @property {string[]} tools
 * @property {string} [kind]
 * @property {string | null} [detail]
 * @property {number} [level] Absent where there is only one.
 * @property {(number | boolean)[]} [votes] With levels, the one that each annotator gave.
 * @property {string[]} [remarks]
 * @property {string} [lanes]
 * @property {{colour, note, units: {start, end, level, label, proposed, title, time, phrases}[]}} [segment] It starts here.
 * @property {{offer?: {gap: number, chance: string, sentence: string}}} [whole] Given when no boundary was found.
 */

/**
 * @param {Facts & {gap: number}} facts
 * @param {(command: string, gap: number, level?: number) => void} run Called by the buttons.
 */
export function divider(facts, run) {
  return { signature: JSON.stringify(facts), build: () => build(facts, run) };
}

/** @param {Facts & {gap: number}} facts */
function build({ gap, kind, detail, level, tools, votes, remarks = [], segment, lanes, whole }, run) {
  const tool = (name, value) => {
    const element = button({ ...TOOLS[name], look: "quiet", onclick: () => run(name, gap, value) });
    element.ariaLabel = `${TOOLS[name].title}, at sentence ${gap + 1}`;
    element.dataset.tool = name;
    element.tabIndex = -1;
    return element;
  };
  const toolbar = el(
    "span.sf-tools",
    {},
    tools.map((name) => tool(name)),
  );
  const finerTools = (unit) => tools.includes("label") && el("span.sf-tools", {}, tool("labelFiner", unit.level));
  const row = (unit, index) =>
    el(
      "div.sf-summary",
      { "data-level": level && unit.level },
      level && levelName(unit.level),
      summary(unit, () => run("acceptLabel", gap, unit.level)),
      index ? finerTools(unit) : !kind && toolbar,
    );
  return el(
    "div.sf-divider",
    {
      "data-divider": gap,
      "data-kind": kind,
      "data-level": level,
      "data-colour": segment?.colour,
      "data-starts": Boolean(segment),
      style: lanes,
    },
    whole && noBoundary(whole, run),
    votes &&
      el(
        "span.sf-votes",
        {},
        votes.map((voted) => el(voted ? "i.yes" : "i", {}, typeof voted === "number" && voted)),
      ),
    kind &&
      el("div.sf-rule", {}, badge(kind, detail), level && !segment && levelName(level), el("span.sf-line"), toolbar),
    segment?.units.map(row),
    segment?.note && el("p.sf-note", {}, icon("edit_note"), segment.note),
    remarks.map((remark) => el("p.sf-note", {}, icon("chat"), remark)),
  );
}

/** @param {Facts["whole"]} whole */
function noBoundary({ offer }, run) {
  return el(
    "div.sf-whole",
    { role: "note" },
    el("p", {}, el("b", {}, "No boundary was found. "), "If the essay has one topic, press Done."),
    offer && [
      el(
        "p.sf-offer",
        {},
        `The best gap, at ${offer.chance}, is before sentence ${offer.gap + 1}: `,
        el("i", { dir: "auto" }, offer.sentence),
      ),
      button({ label: "Add this boundary", symbol: "add", onclick: () => run("accept", offer.gap) }),
    ],
  );
}

export function badge(kind, detail) {
  return el("span.sf-badge", {}, icon(KINDS[kind].symbol), KINDS[kind].word, detail && el("small", {}, detail));
}

const levelName = (level) => el("span.sf-level", {}, level > 1 && icon("subdirectory_arrow_right"), LEVEL_NAMES[level]);

/** @param {import("./proposed_labels.js").ProposedLabel} proposed */
function proposedLabel({ label, by, probability }, accept) {
  const title = `Proposed ${PROPOSERS.get(by) ?? `by ${by}`}. Click or press F to accept it.`;
  return el(
    "button.sf-proposed-label",
    { type: "button", title, tabindex: -1, "aria-label": `Accept the proposed label ${label}`, onclick: accept },
    icon("auto_awesome"),
    el("bdi", {}, label),
    probability !== null && el("small", {}, percent(probability)),
  );
}

function summary({ start, end, label, proposed, title, time, phrases }, accept) {
  return [
    label && el("span.sf-label", { title: "Label" }, label),
    proposed && proposedLabel(proposed, accept),
    title
      ? el("span.sf-phrases.titled", { title, dir: "auto" }, title)
      : el("span.sf-phrases", { title: "Key phrases" }, phrases.join("  ·  ")),
    time && el("span.sf-time", { title: "When it starts" }, time),
    el("span.sf-extent", { title: "Sentences" }, extentOf({ start, end })),
  ];
}
