// One essay to judge: its sentences, the gaps between them with their verdicts, and the cursor. A gap has the number of
// the sentence after it, as a boundary does.

import { el, icon, key } from "../dom.js";

export const RATINGS = [
  { verdict: "right", label: "Right", key: "1", meaning: "The topic changes exactly here." },
  { verdict: "near", label: "Near", key: "2", meaning: "It changes a sentence or two away." },
  { verdict: "wrong", label: "Wrong", key: "3", meaning: "It does not change around here." },
];

export class Sheet {
  #gaps = new Map();

  /** `onChange` is given a gap and its new verdict. */
  constructor(data, onChange) {
    this.essay = data.essay;
    this.name = data.name;
    /** @type {number[]} */
    this.boundaries = data.boundaries;
    /** @type {Record<number, string | null>} */
    this.verdicts = data.verdicts;
    this.onChange = onChange;
    const paragraphs = new Set(data.paragraphStarts);
    const headings = new Set(data.headings);
    const toRate = new Set(data.boundaries);
    const rows = data.sentences.map((text, number) => [
      number > 0 && this.#gap(number, toRate.has(number), paragraphs.has(number)),
      el(
        `p.sf-judged-sentence${headings.has(number) ? ".heading" : ""}`,
        { dir: "auto", onclick: () => this.moveTo(number, { scroll: false }) },
        text,
      ),
    ]);
    this.element = el("div.sf-judged-page", { lang: data.language }, rows);
    this.cursor = this.unrated[0] ?? data.boundaries[0] ?? 1;
  }

  get unrated() {
    return this.boundaries.filter((gap) => !this.verdicts[gap]);
  }

  #gap(gap, toRate, paragraph) {
    const choice = (verdict, act, ...content) =>
      el("button", { type: "button", tabindex: -1, "data-choice": verdict, onclick: act }, content);
    const choices = toRate
      ? RATINGS.map((each) => choice(each.verdict, () => this.rate(each.verdict, gap), key(each.key), each.label))
      : choice("missed", () => this.toggleMissed(gap), icon("add"), "Missed");
    const classes = `${toRate ? ".proposed" : ""}${paragraph ? ".paragraph" : ""}`;
    const element = el(`div.sf-judged-gap${classes}`, { "data-gap": gap }, el("hr"), choices);
    this.#gaps.set(gap, element);
    this.#draw(gap);
    return element;
  }

  #draw(gap) {
    const element = this.#gaps.get(gap);
    element.dataset.verdict = this.verdicts[gap] ?? "";
    for (const button of element.querySelectorAll("button")) {
      button.setAttribute("aria-pressed", button.dataset.choice === this.verdicts[gap]);
    }
  }

  #set(gap, verdict) {
    this.verdicts[gap] = verdict;
    this.#draw(gap);
    this.onChange(gap, verdict);
  }

  /** Rates the `clicked` gap. From the keyboard, rates the gap at the cursor and moves to the next unrated one. */
  rate(verdict, clicked) {
    const gap = clicked ?? this.cursor;
    if (!this.boundaries.includes(gap)) return;
    this.#set(gap, verdict);
    if (clicked) this.moveTo(gap, { scroll: false });
    else this.moveTo(this.unrated.find((other) => other > gap) ?? this.unrated[0] ?? gap);
  }

  toggleMissed(gap = this.cursor) {
    if (!this.#gaps.has(gap) || this.boundaries.includes(gap)) return;
    this.#set(gap, this.verdicts[gap] ? null : "missed");
    this.moveTo(gap, { scroll: false });
  }

  jump(direction) {
    const beyond = this.boundaries.filter((gap) => (gap - this.cursor) * direction > 0);
    this.moveTo(beyond.at(direction > 0 ? 0 : -1));
  }

  moveTo(gap, { scroll = true } = {}) {
    if (!this.#gaps.has(gap)) return;
    this.#gaps.get(this.cursor).removeAttribute("aria-current");
    this.cursor = gap;
    this.#gaps.get(gap).setAttribute("aria-current", "true");
    if (scroll) this.#gaps.get(gap).scrollIntoView({ block: "center" });
  }
}
