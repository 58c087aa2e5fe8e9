// The essay as running text. It is cut into blocks at paragraphs and dividers, and a redraw touches only the blocks
// that changed, so an edit costs the same in an essay of 5,000 sentences as in one of 50.

import { arrange, el, fill } from "../dom.js";

/** @import { Workspace } from "./messages.js" */

// The text is cut into sheets of about this many sentences, and the browser lays out only those in view.
const SHEET_SENTENCES = 40;
const LONGEST_SHEET = 60;
const NEAR_SHEETS = 1;
const PIXELS_A_CHARACTER = 0.36;

export class Prose {
  element = el("div.sf-prose", { tabindex: 0, role: "application", "aria-label": "The essay. Press ? for the keys." });
  #page = el("article.sf-page");
  #painted = new Map();

  /** `choose(gap)` is a click on a sentence or a divider, and `toggle(gap)` one between two sentences. */
  constructor({ choose, toggle }) {
    this.element.append(this.#page);
    this.element.addEventListener("click", ({ target }) => {
      if (target.closest("button") || !getSelection().isCollapsed) return;
      const { gap, sentence, divider } = target.closest("[data-gap], [data-sentence], [data-divider]")?.dataset ?? {};
      if (gap) toggle(Number(gap));
      else if (sentence ?? divider) choose(Number(sentence ?? divider));
    });
  }

  /** @param {Workspace} workspace */
  load({ sentences, paragraph_starts, line_starts, headings, signposts, times, language }) {
    this.times = times;
    this.sentences = sentences;
    this.paragraphs = new Set(paragraph_starts);
    this.headings = new Set(headings);
    this.signposts = new Map(Object.entries(signposts).map(([sentence, words]) => [Number(sentence), words]));
    this.breaks = new Set([...this.paragraphs, ...line_starts, ...headings, ...headings.map((each) => each + 1)]);
    this.sentenceElements = [];
    this.gapElements = [];
    this.dividers = new Map();
    this.sheets = [];
    this.#painted.clear();
    for (let first = 0, end = 1, characters = 0; end <= sentences.length; end++) {
      characters += sentences[end - 1].length;
      const full = end - first >= (this.breaks.has(end) ? SHEET_SENTENCES : LONGEST_SHEET);
      if (!full && end < sentences.length) continue;
      const style = `contain-intrinsic-block-size: auto ${Math.round(characters * PIXELS_A_CHARACTER)}px`;
      this.sheets.push({ first, end, element: el("div.sf-sheet", { style }), items: new Map() });
      [first, characters] = [end, 0];
    }
    this.#page.lang = language;
    fill(
      this.#page,
      this.sheets.map((sheet) => sheet.element),
    );
  }

  /** The sentences, as [first, end), of the sheets that can be in view together with this one. */
  around(sentence) {
    const index = this.sheets.findIndex((sheet) => sentence < sheet.end);
    const near = this.sheets.slice(Math.max(0, index - NEAR_SHEETS), index + NEAR_SHEETS + 1);
    return [near[0].first, near.at(-1).end];
  }

  /**
   * Draws the sheets from sentence `from` up to `to`. `dividers` maps a gap to `{signature, build}`, and a divider is
   * rebuilt only when its signature changes. `lookOf(sentence)` gives the attributes of the block that starts there.
   */
  draw([from, to], dividers, lookOf) {
    for (let gap = from; gap < to; gap++) this.dividers.delete(gap);
    for (const sheet of this.sheets.filter(({ first }) => first >= from && first < to)) {
      const items = new Map();
      const keep = (key, build) => items.set(key, sheet.items.get(key) ?? build()).get(key);
      for (let first = sheet.first, end = first + 1; end <= sheet.end; end++) {
        if (end < sheet.end && !this.breaks.has(end) && !dividers.has(end)) continue;
        const divider = dividers.get(first);
        if (divider) this.dividers.set(first, keep(`divider ${first} ${divider.signature}`, divider.build));
        const block = keep(`block ${first} ${end}`, () => this.#block(first, end));
        block.classList.toggle("divided", Boolean(divider));
        block.classList.toggle("opening", Boolean(divider) && "starts" in this.dividers.get(first).dataset);
        for (const [name, value] of Object.entries(lookOf(first))) {
          if (block.getAttribute(name) !== String(value)) block.setAttribute(name, value);
        }
        first = end;
      }
      arrange(sheet.element, [...items.values()]);
      sheet.items = items;
    }
  }

  /**
   * Gives the attribute `name` to the elements in `values`, an iterable of [element, value], and takes it from the
   * others among the sentences from `from` up to `to`.
   */
  paint(name, values, [from, to] = [0, Infinity]) {
    const wanted = new Map(values);
    const painted = this.#painted.get(name) ?? new Map();
    for (const [element, { place }] of painted) {
      if (place < from || place >= to || wanted.has(element)) continue;
      element.removeAttribute(name);
      painted.delete(element);
    }
    for (const [element, value] of wanted) {
      if (painted.get(element)?.value === value) continue;
      element.setAttribute(name, value);
      painted.set(element, { value, place: Number(element.dataset.sentence ?? element.dataset.gap) });
    }
    this.#painted.set(name, painted);
  }

  /** Clears the text selection, and returns the sentences that it touched as [first, end), or null. */
  takeSelection() {
    const selection = getSelection();
    if (selection.isCollapsed || !this.element.contains(selection.anchorNode)) return null;
    const range = selection.getRangeAt(0);
    const touched = (element) => range.intersectsNode(element);
    const [first, last] = [this.sentenceElements.findIndex(touched), this.sentenceElements.findLastIndex(touched)];
    selection.removeAllRanges();
    return first < 0 ? null : [first, last + 1];
  }

  elementAt(gap) {
    return this.dividers.get(gap) ?? this.gapElements[gap];
  }

  /** Scrolls, if need be, so that the gap has some text on both sides of it. */
  reveal(gap) {
    const element = this.elementAt(gap);
    const view = this.element.getBoundingClientRect();
    const { top } = element.getBoundingClientRect();
    const margin = Math.min(140, view.height / 4);
    if (top < view.top + margin || top > view.bottom - margin * 1.4) element.scrollIntoView({ block: "center" });
  }

  #block(first, end) {
    const block = el(this.headings.has(first) ? "h3.sf-block" : "p.sf-block", { dir: "auto" });
    block.classList.toggle("paragraph", this.paragraphs.has(first));
    for (let sentence = first; sentence < end; sentence++) {
      this.gapElements[sentence] = el("span.sf-gap", { "data-gap": sentence }, " ");
      const signpost = this.signposts.get(sentence) ?? "";
      const words = [signpost && el("span.sf-signpost", {}, signpost), this.sentences[sentence].slice(signpost.length)];
      this.sentenceElements[sentence] = el(
        "span.sf-sentence",
        { "data-sentence": sentence, "data-number": sentence + 1, "data-time": this.times[sentence] },
        words,
      );
      block.append(this.gapElements[sentence], this.sentenceElements[sentence]);
    }
    return block;
  }
}
