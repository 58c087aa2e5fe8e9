// The controls and the caption of step-by-step inference, as in the paper's Figure 4.

import { button, counted, el, fill, tell } from "../dom.js";

/** @import { Editor } from "./editor.js" */

const PLAY_MS = 1600;
const MOST_CHIPS = 5;
const DECODINGS = {
  peak: ["Ours", "A step adds the best gap of each segment"],
  paper: ["The paper's", "A step adds every gap that passes the threshold"],
};

export class Steps {
  #chips = el("div.sf-choices", { role: "group", "aria-label": "Steps" });
  #caption = el("p.sf-caption", { "aria-live": "polite", "aria-atomic": "true" });
  #playing = null;
  #decodings = Object.entries(DECODINGS).map(([decoding, [label, title]]) => {
    const onclick = () => this.editor.proposing.change({ decoding, segments: null }, "segformer");
    return el("button", { type: "button", title, value: decoding, onclick }, label);
  });
  #drawn = null;

  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
    const control = (symbol, title, onclick) => button({ symbol, title, onclick, look: "quiet" });
    this.back = [
      control("first_page", "First step", () => this.#pick(0)),
      control("chevron_left", "Previous step", () => this.go(-1)),
    ];
    this.forth = control("chevron_right", "Next step", () => this.go(1));
    this.play = el("span");
    this.element = el(
      "section.sf-steps",
      {},
      el("header", {}, el("h2", {}, "Steps"), this.#chips, this.back, this.forth, this.play),
      this.#caption,
      el(
        "div.sf-decoding",
        {},
        "Decoding",
        el("div.sf-choices", { role: "group", "aria-label": "Decoding" }, this.#decodings),
      ),
    );
  }

  /** The number of passes: the steps, and the last one that adds nothing. */
  get passes() {
    const { trace } = this.editor.inspector;
    return trace ? trace.steps.length + 1 : 0;
  }

  /** The next or previous step, wrapping round. Null is the result, which comes after the last pass. */
  #beside(direction) {
    const places = this.passes + 1;
    const place = ((this.editor.step ?? this.passes) + direction + places) % places;
    return place === this.passes ? null : place;
  }

  go(direction) {
    this.#pick(this.#beside(direction));
  }

  pause() {
    clearInterval(this.#playing);
    this.#playing = null;
  }

  #pick(step) {
    this.pause();
    if (this.passes) this.editor.showStep(step);
    this.draw();
  }

  #togglePlay() {
    if (this.#playing) return this.#pick(this.editor.step);
    const advance = () => this.editor.showStep(this.#beside(1));
    this.#playing = setInterval(advance, PLAY_MS);
    advance();
  }

  draw() {
    const {
      step,
      inspector: { trace },
    } = this.editor;
    const state = [trace, step, this.#playing, this.editor.annotation.proposal];
    if (this.#drawn?.every((each, index) => each === state[index])) return;
    this.#drawn = state;
    const [label, symbol] = this.#playing ? ["Pause", "pause"] : ["Play", "play_arrow"];
    const refocus = this.play.contains(document.activeElement);
    fill(this.play, button({ label, symbol, onclick: () => this.#togglePlay(), disabled: !trace }));
    if (refocus) this.play.firstChild.focus();
    for (const control of this.back) control.disabled = !trace || step === 0;
    this.forth.disabled = !trace;
    const { decoding, segments } = this.editor.proposing.settings;
    for (const choice of this.#decodings) choice.setAttribute("aria-pressed", !segments && choice.value === decoding);
    const chip = (text, value, title) =>
      el(
        "button",
        { type: "button", title, "aria-pressed": String(step === value), onclick: () => this.#pick(value) },
        text,
      );
    const count = trace?.steps.length ?? 0;
    const from = Math.max(0, Math.min((step ?? 0) - 2, count - MOST_CHIPS));
    const numbers = Array.from({ length: Math.min(count, MOST_CHIPS) }, (_, index) => from + index);
    const levelOf = (pass) => (trace.passes.at(-1).level > 1 ? `, level ${trace.passes[pass].level}` : "");
    const onChips = this.#chips.contains(document.activeElement);
    fill(
      this.#chips,
      numbers.map((each) => chip(each + 1, each, `Step ${each + 1}${levelOf(each)}`)),
      trace && chip("Last pass", count),
      chip("Result", null),
    );
    if (onChips) this.#chips.querySelector("[aria-pressed=true]").focus();
    tell(
      this.#caption,
      trace
        ? caption(trace, step)
        : this.editor.annotation.proposal
          ? "Waiting for the model."
          : "The model has made no proposal here yet.",
    );
  }
}

function caption({ steps, passes, captions, model, is_proposal }, step) {
  if (step === null) {
    const found = counted(steps.flat().length, "boundary", "boundaries");
    const who = is_proposal ? `SegFormer (${model})` : `Run afresh, SegFormer (${model})`;
    if (!steps.length)
      return `${who} found no change of topic clear enough. More sensitivity, or a number of segments, finds weaker ones.`;
    const order = passes.at(-1).level > 1 ? "level by level and the clearest first" : "the clearest first";
    return `${who} found ${found} in ${counted(steps.length, "step")}, ${order}. Each then became a barrier that attention cannot cross.`;
  }
  const colon = captions[step].indexOf(":");
  return [el("b", {}, captions[step].slice(0, colon)), captions[step].slice(colon)];
}
