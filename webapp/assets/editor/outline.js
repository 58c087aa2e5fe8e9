// The outline beside the text: every unit by its label and title, or by its key phrases. It is a flat list of rows that are kept
// between redraws, so an edit touches only the rows that changed.

import { arrange, button, el, fill, icon } from "../dom.js";
import { Preference } from "./preference.js";
import { extentOf, LEVEL_NAMES } from "./units.js";

/** @import { Editor } from "./editor.js" */
/** @import { Unit } from "./units.js" */

const OPENING_CHARACTERS = 80;
/** Rows are grouped by this many sentences, and the browser lays out only the groups that are in view. */
const GROUP_SENTENCES = 100;

const nameOf = ({ start, level }) => `sf-unit-${start}-${level}`;

export class Outline {
  #tree = el("div.sf-tree", { role: "tree", tabindex: 0, "aria-label": "Outline" });
  /** @type {Map<string, {unit: Unit, element: HTMLElement, signature?: string, folds?: boolean}>} Top down. */
  #rows = new Map();
  #groups = [];
  #folded = new Set();
  #current = null;
  #latestDraw = 0;
  #hasRoom = matchMedia("(min-width: 1101px)").matches;
  #preferences;

  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
    const remembers = Boolean(editor.outbox.prefix);
    // It starts open where there are levels and there is room for it.
    this.#preferences = {
      usual: new Preference("outline", "closed", remembers),
      unusual: new Preference("outline-on-request", "open", remembers),
    };
    const title = "Hide or show the outline (O)";
    this.button = button({ symbol: "toc", title, look: "quiet.sf-on-phone-too", onclick: () => this.toggle() });
    const all = (symbol, title, folded) =>
      button({ symbol, title, look: "quiet", onclick: () => this.#foldAll(folded) });
    this.folding = el("span", {}, all("unfold_less", "Fold all", true), all("unfold_more", "Unfold all", false));
    this.element = el(
      "nav.sf-outline",
      { "aria-label": "Outline", hidden: true },
      el("header", {}, el("h2", {}, "Outline"), this.folding),
      this.#tree,
    );
    this.#tree.addEventListener("click", ({ target }) => {
      const row = this.#rows.get(target.closest("[role=treeitem]")?.id);
      if (row?.folds && target.closest(".sf-fold")) this.#fold(row.unit, !this.#folded.has(nameOf(row.unit)));
      else if (row) editor.chooseUnit(row.unit);
    });
  }

  get #isUsual() {
    return this.#hasRoom && this.editor.annotation.depth > 1;
  }

  get #preference() {
    return this.#preferences[this.#isUsual ? "usual" : "unusual"];
  }

  toggle() {
    this.#preference.toggle();
    this.editor.draw();
  }

  /** The outline's key: from the text it focuses the outline, and from the outline it closes it. */
  visit() {
    const isInside = document.activeElement === this.#tree;
    if (isInside || this.element.hidden) this.toggle();
    if (isInside) this.editor.focus();
    else this.#tree.focus();
  }

  clear() {
    this.#folded.clear();
  }

  /**
   * Handles the outline's own keys, and returns whether this was one. All other keys work as they do in the text.
   * @param {KeyboardEvent} event
   */
  pressed({ target, key, shiftKey, ctrlKey, metaKey, altKey }) {
    if (target !== this.#tree || shiftKey || ctrlKey || metaKey || altKey || !this.#current) return false;
    const rows = [...this.#rows.values()];
    const index = rows.findIndex((row) => row.element === this.#current);
    const { unit, folds } = rows[index];
    const isFolded = folds && this.#folded.has(nameOf(unit));
    const go = (row) => row && this.editor.chooseUnit(row.unit);
    const parent = () => rows.slice(0, index).findLast((row) => row.unit.level < unit.level);
    const leave = () => this.editor.focus();
    const move = {
      ArrowDown: () => go(rows[index + 1]),
      ArrowUp: () => go(rows[index - 1]),
      Home: () => go(rows[0]),
      End: () => go(rows.at(-1)),
      ArrowLeft: () => (folds && !isFolded ? this.#fold(unit, true) : go(parent())),
      ArrowRight: () => (isFolded ? this.#fold(unit, false) : folds && go(rows[index + 1])),
      " ": () => folds && this.#fold(unit, !isFolded),
      Enter: leave,
      Escape: leave,
    }[key];
    move?.();
    return Boolean(move);
  }

  /**
   * Redraws the outline. With `mayLag` that waits a frame so that the text is painted first, unless it has the focus.
   * @param {Map<number, Unit[]>} unitsAt
   * @param {Map<number, number>} colours
   */
  follow(unitsAt, colours, { mayLag }) {
    const [ownDraw, { annotation }] = [++this.#latestDraw, this.editor];
    const draw = () =>
      ownDraw === this.#latestDraw && annotation === this.editor.annotation && this.#draw(unitsAt, colours);
    if (mayLag && document.activeElement !== this.#tree) requestAnimationFrame(() => setTimeout(draw));
    else draw();
  }

  /**
   * @param {Map<number, Unit[]>} unitsAt
   * @param {Map<number, number>} colours
   */
  #draw(unitsAt, colours) {
    const { annotation, summaries, cursor, unit: chosen, step } = this.editor;
    const isOpen = this.#preference.isOn !== this.#isUsual;
    this.element.hidden = !isOpen;
    this.button.hidden = !isOpen && annotation.depth === 1;
    this.button.ariaPressed = String(isOpen);
    if (!isOpen) return;
    this.folding.hidden = annotation.depth === 1;
    this.units = [...unitsAt.values()].flat();
    const rows = new Map();
    let [hiddenUntil, current] = [0, null];
    this.units.forEach((unit, index) => {
      if (unit.start < hiddenUntil) return;
      const name = nameOf(unit);
      const folds = this.units[index + 1]?.level > unit.level;
      const isFolded = folds && this.#folded.has(name);
      if (isFolded) hiddenUntil = unit.end;
      const row = this.#rows.get(name) ?? {
        unit,
        signature: "",
        element: el("div.sf-unit", { id: name, role: "treeitem" }),
      };
      const given = [unit.label, unit.title].filter(Boolean).join(": ");
      const words = given || summaries.phrasesOf(unit).join(" · ") || openingOf(annotation, unit);
      const colour = colours.get(unit.start);
      const signature = [unit.end, folds, isFolded, colour, Boolean(given), words].join();
      if (signature !== row.signature) drawRow(row.element, unit, { words, colour, folds, isFolded });
      rows.set(name, Object.assign(row, { unit, signature, folds }));
      const isBefore = unit.start < chosen.start || (unit.start === chosen.start && unit.level <= chosen.level);
      if (step === null ? isBefore : unit.start <= cursor) current = row.element;
    });
    this.#arrange(rows);
    this.#mark(current ?? this.#tree.querySelector("[role=treeitem]"));
  }

  #arrange(rows) {
    const grouped = new Map();
    for (const { unit, element } of rows.values()) {
      const place = Math.floor(unit.start / GROUP_SENTENCES);
      this.#groups[place] ??= el("div.sf-units", { role: "none" });
      if (!grouped.has(this.#groups[place])) grouped.set(this.#groups[place], []);
      grouped.get(this.#groups[place]).push(element);
    }
    for (const [group, elements] of grouped) {
      if (group.childElementCount !== elements.length)
        group.style.containIntrinsicBlockSize = `calc(${elements.length} * var(--sf-row))`;
      arrange(group, elements);
    }
    arrange(this.#tree, [...grouped.keys()]);
    this.#rows = rows;
  }

  #mark(current) {
    if (current === this.#current) return;
    this.#current?.removeAttribute("aria-selected");
    this.#current = current;
    current.ariaSelected = "true";
    this.#tree.setAttribute("aria-activedescendant", current.id);
    // Scroll in the next frame, after the text's own changes, so that the page is laid out only once.
    requestAnimationFrame(() => this.#current.scrollIntoView({ block: "nearest" }));
  }

  #fold(unit, folded) {
    this.#folded[folded ? "add" : "delete"](nameOf(unit));
    this.editor.draw(this.editor.prose.around(this.editor.cursor));
  }

  #foldAll(folded) {
    this.#folded = new Set(folded ? this.units.map(nameOf) : []);
    this.editor.draw();
  }
}

function openingOf({ sentences, excluded }, { start, end }) {
  let first = start;
  while (first + 1 < end && excluded.has(first)) first++;
  return sentences[first].slice(0, OPENING_CHARACTERS);
}

/** @param {Unit} unit */
function drawRow(element, unit, { words, colour, folds, isFolded }) {
  element.ariaLevel = unit.level;
  element.ariaExpanded = folds ? String(!isFolded) : null;
  element.dataset.colour = colour;
  fill(
    element,
    el("span.sf-fold", {}, folds && icon(isFolded ? "chevron_right" : "expand_more")),
    el(
      unit.title || unit.label ? "span.sf-unit-name.labelled" : "span.sf-unit-name",
      { dir: "auto", title: words },
      words,
    ),
    el("span.sf-spoken", {}, `, ${LEVEL_NAMES[unit.level]}, sentences `),
    el("small", {}, extentOf(unit)),
  );
}
