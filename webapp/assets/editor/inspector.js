// How the model decided: fetches the steps and the attention around the cursor, and draws the figures from them.

import { button, el, fill } from "../dom.js";
import { CONFLICT, whenBack } from "../server.js";
import { Chart } from "./chart.js";
import { Heatmaps, Weights } from "./heatmaps.js";
import { Overview } from "./overview.js";
import { PAUSE_MS } from "./pace.js";
import { palette, plotly, saveImage } from "./plotly.js";
import { Steps } from "./steps.js";

/** @import { Editor } from "./editor.js" */

const HEADS = 12;
const CHART_GAPS = 120;
const HEATMAP_SENTENCES = 64;
// Weights are fetched for a window that covers all that the cursor's rows attend to. It moves in steps of STRIDE.
const REACH = 64;
const STRIDE = 32;
const KEPT_PASSES = 40;
// The height of the panel's headings and captions. The figures share the rest, so that all fit on a laptop's screen.
const WORDS_PIXELS = 285;
const RESIZE_MS = 110;

/** A window of `size` within [lowest, end) with `place` well inside it. It stays at `previous` while it can. */
function following(previous, place, size, lowest, end) {
  const inside = previous && place >= previous[0] + size / 6 && place < previous[1] - size / 6;
  const first = Math.max(lowest, Math.min(inside ? previous[0] : place - size / 2, end - size));
  return [first, Math.min(first + size, end)];
}

export class Inspector {
  trace = null;
  #proposal = null;
  #passes = new Map();
  #timer = null;
  #drawing = 0;
  #drawn = {};
  #byPointer = false;
  #head = el(
    "select",
    {
      "aria-label": "Attention head",
      onpointerdown: () => (this.#byPointer = true),
      onkeydown: () => (this.#byPointer = false),
      onchange: () => this.#headChosen(),
    },
    el("option", { value: "" }, `Mean of ${HEADS} heads`),
    Array.from({ length: HEADS }, (_, head) => el("option", { value: head }, `Head ${head + 1}`)),
  );
  #chartNote = el("p.sf-caption");
  #heatmapNote = el("p.sf-caption");
  #noAttention = el("section.sf-no-attention", { hidden: true });

  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
    const choose = (gap) => editor.choose(gap);
    this.steps = new Steps(editor);
    this.chart = new Chart(choose);
    this.heatmaps = new Heatmaps(choose);
    this.overview = new Overview(choose);
    const saveChart = button({
      symbol: "image",
      title: "Save the probability chart as an image",
      look: "quiet",
      onclick: () => this.chart.element.layout && saveImage(this.chart.element, "segformer-probability"),
    });
    const save = button({ label: "Save figure", symbol: "image", onclick: () => editor.run("saveFigure") });
    this.figures = el(
      "div.sf-figures",
      {},
      el(
        "section",
        {},
        el("header", {}, el("h2", {}, "Boundary probability"), this.#chartNote, saveChart),
        this.overview.element,
        this.chart.element,
      ),
      el(
        "section",
        {},
        el("header", {}, el("h2", {}, "Attention"), this.#head, save),
        this.heatmaps.element,
        this.#heatmapNote,
      ),
    );
    this.element = el("div.sf-inspector", {}, this.#noAttention, this.steps.element, this.figures);
    new ResizeObserver(() => this.#schedule(RESIZE_MS)).observe(this.steps.element);
    addEventListener("resize", () => this.#schedule(RESIZE_MS));
    // Streamlit changes the theme by changing this element's class.
    new MutationObserver(() => this.#schedule(0)).observe(document.querySelector(".stApp"), {
      attributeFilter: ["class"],
    });
  }

  /**
   * After a choice by pointer, the focus returns to the text. With the keyboard it stays in the menu, for the next
   * head.
   */
  #headChosen() {
    if (this.#byPointer) this.editor.focus();
    this.#schedule(0);
  }

  /** The step, the head and the sentences that the heatmaps show, or would show. */
  get shownPart() {
    const { step, cursor } = this.editor;
    const [first, end] = following(this.window, cursor, HEATMAP_SENTENCES, ...this.#stretch);
    return { step, head: this.#passRequest().head, first, end };
  }

  /** Resolves to the steps of the proposal, or to null if another has taken its place meanwhile. */
  async traced() {
    const proposal = this.#proposal;
    const trace = this.trace ?? (await this.#fetch("trace", "steps", {}));
    if (proposal !== this.#proposal) return null;
    const is_proposal =
      !proposal.without_attention && trace.steps.flat().every((gap) => proposal.boundaries.includes(gap));
    this.trace ??= { ...trace, is_proposal };
    return this.trace;
  }

  clear() {
    this.trace = this.#proposal = this.gaps = this.window = this.view = null;
    this.#passes = new Map();
    this.#drawn = {};
    this.#drawing++;
    this.steps.pause();
    this.figures.classList.add("waiting");
    this.#sayNoAttention(null);
  }

  /** Given a method's title, this takes the place of the figures. Without one, the figures come back. */
  #sayNoAttention(title) {
    this.#noAttention.hidden = !title;
    this.steps.element.hidden = this.figures.hidden = Boolean(title);
    if (!title) return;
    const onclick = () => {
      this.#sayNoAttention(null);
      this.editor.focus();
      this.#schedule(0);
    };
    fill(
      this.#noAttention,
      el("header", {}, el("h2", {}, "No steps or heatmaps")),
      el("p.sf-caption", {}, `This proposal is by ${title}. Only SegFormer has steps and attention to show.`),
      button({ label: "Show how SegFormer would decide", onclick }),
    );
  }

  explains(proposal) {
    return this.trace !== null && proposal === this.#proposal;
  }

  /** Called after every redraw of the text, with the segments that it shows. */
  follow(starts, segmentColours) {
    const { annotation, step, side } = this.editor;
    const stepped = this.view && this.view.step !== step;
    if (annotation.proposal !== this.#proposal) {
      this.clear();
      this.#proposal = annotation.proposal;
      this.#sayNoAttention(annotation.proposal?.without_attention);
    }
    // A drawing that is under way stops after its current figure.
    if (this.editor.typing) this.#drawing++;
    this.view = { starts, segmentColours, step };
    this.steps.draw();
    if (side.shows(this.element)) this.#schedule(stepped || !this.trace || !this.editor.typing ? 0 : PAUSE_MS);
    if (this.shown?.name === this.#passName()) this.#shade(this.shown.weights);
    else this.#shade(null);
  }

  #schedule(pause) {
    clearTimeout(this.#timer);
    const failed = (error) => {
      if (error.status === undefined) throw error;
      // A conflict means that the sentences changed, which causes a redraw anyway.
      if (error.status !== CONFLICT) fill(this.#heatmapNote, error.message);
      whenBack(error, () => {
        fill(this.#heatmapNote);
        this.#schedule(0);
      });
    };
    this.#timer = setTimeout(() => this.#draw().catch(failed), pause);
  }

  get #stretch() {
    const first = Math.floor(this.editor.cursor / STRIDE) * STRIDE;
    const { length } = this.editor.annotation;
    return length <= 2 * REACH + STRIDE
      ? [0, length]
      : [Math.max(0, first - REACH), Math.min(length, first + STRIDE + REACH)];
  }

  /** Outside the step view this asks for the first pass: later passes have barriers, which make the heatmaps blocky. */
  #passRequest() {
    const [first, end] = this.#stretch;
    return { step: this.editor.step ?? 0, head: this.#head.value === "" ? null : Number(this.#head.value), first, end };
  }

  #passName() {
    return JSON.stringify([this.#proposal?.id, this.#passRequest()]);
  }

  /** Fetches through a cache. A failure is not cached, so that the next redraw tries again. */
  #fetch(name, route, body) {
    const passes = this.#passes;
    if (!passes.has(name)) {
      if (passes.size > KEPT_PASSES) passes.clear();
      const answer = this.editor.askInTurn(route, {
        settings: this.editor.proposing.settingsOf(this.#proposal),
        ...body,
      });
      answer.catch(() => passes.delete(name));
      passes.set(name, answer);
    }
    return passes.get(name);
  }

  async #draw() {
    const { editor } = this;
    if (!editor.annotation || !this.view || !this.#proposal || !this.element.isConnected || !this.element.clientWidth)
      return;
    if (this.figures.hidden) return;
    const drawing = ++this.#drawing;
    const name = this.#passName();
    const [, pass, Plotly] = await Promise.all([
      this.traced(),
      this.#fetch(name, "pass", this.#passRequest()),
      plotly(),
    ]);
    if (drawing !== this.#drawing || !editor.annotation) return;
    pass.weights ??= new Weights(pass.attention);
    this.shown = { name, weights: pass.weights };
    this.steps.draw();
    this.#shade(pass.weights);
    const scene = this.#scene(pass);
    const colours = palette(this.element);
    const signature = JSON.stringify([
      name,
      scene.cursor,
      scene.starts,
      scene.starts.map((start) => scene.segmentColours.get(start)),
      scene.stepping,
      scene.width,
      scene.heatmapHeight,
      colours.card,
    ]);
    this.overview.draw(colours, scene);
    this.#explain(scene);
    for (const figure of ["heatmaps", "chart"]) {
      if (this.#drawn[figure] === signature) continue;
      await this[figure].draw(Plotly, colours, scene);
      this.#drawn[figure] = signature;
      // Yield, so that a key press can be handled between the two figures.
      await new Promise((resolve) => setTimeout(resolve));
      if (drawing !== this.#drawing) return;
    }
    this.figures.classList.remove("waiting");
    this.figures.dataset.drawn = JSON.stringify({ ...this.#passRequest(), step: editor.step, cursor: scene.cursor });
  }

  #scene(pass) {
    const { annotation, cursor, chosen, step } = this.editor;
    const { trace } = this;
    const stepping = step !== null;
    const shown = this.#proposal.without_attention ? { ...trace, threshold: null } : this.#proposal;
    const overall = shown.probabilities ?? trace.probabilities;
    const [first, end] = this.#stretch;
    const within = (probabilities) => probabilities && ((gap) => probabilities[gap - first - 1] ?? null);
    this.gaps = following(this.gaps, cursor, CHART_GAPS, first + 1, end);
    this.window = following(this.window, cursor, HEATMAP_SENTENCES, first, end);
    const room = this.element.parentElement.clientHeight - WORDS_PIXELS;
    const chartHeight = Math.round(Math.max(110, Math.min(190, room * 0.34)));
    return {
      ...this.view,
      chartHeight,
      heatmapHeight: Math.max(230, room - chartHeight),
      sentences: annotation.sentences,
      cursor: chosen && cursor > 0 ? cursor : null,
      width: this.steps.element.clientWidth,
      gaps: this.gaps,
      window: this.window,
      weights: pass.weights,
      stepping,
      overall,
      now: stepping ? within(pass.probabilities) : (gap) => overall[gap - 1],
      before: stepping && within(pass.previous),
      marked: new Set(stepping ? trace.steps[step] : this.view.starts),
      barriers: new Set(stepping ? [...trace.barriers, ...trace.steps.slice(0, step).flat()] : []),
      threshold: stepping ? trace.passes[step].threshold : shown.threshold,
    };
  }

  #explain({ cursor, stepping, before, barriers, threshold, window: [first, end], sentences }) {
    const signs = [
      stepping ? "★ added" : "▾ boundary",
      barriers.size > 0 && "┃ barrier",
      before && "━ step before",
      threshold !== null && "┈ threshold",
    ];
    fill(
      this.#chartNote,
      signs.filter(Boolean).map((sign) => el("span", {}, sign)),
    );
    const part = end - first < sentences.length && `Sentences ${first + 1} to ${end} of ${sentences.length}. `;
    const pass = [part && el("b", {}, part), !stepping && "The first pass; segments are outlined. "];
    if (cursor === null)
      return fill(
        this.#heatmapNote,
        pass,
        "Click a sentence or a row to see what the classifier compares at that gap.",
      );
    fill(
      this.#heatmapNote,
      pass,
      "At the chosen gap the classifier compares ",
      el("mark.forward", {}, `what sentence ${cursor} gathers from above`),
      " with ",
      el("mark.backward", {}, `what sentence ${cursor + 1} gathers from below`),
      ".",
    );
  }

  /** Shades the sentences above and below the cursor by their weight in the two rows that the classifier compares. */
  #shade(weights) {
    const { prose, cursor, chosen, side } = this.editor;
    const shades = [];
    /** @type {[string, number, number][]} */
    const rows = [
      ["forward", cursor - 1, -1],
      ["backward", cursor, 1],
    ];
    for (const [direction, row, towards] of weights && chosen && cursor > 0 && side.shows(this.element) ? rows : []) {
      const columns = Array.from({ length: 2 * REACH }, (_, distance) => row + towards * distance);
      const shares = columns.map((column) => weights.root(direction, row, column) ** 2);
      const most = Math.max(...shares);
      columns.forEach((column, index) => {
        const strength = Math.round((34 * shares[index]) / most);
        if (strength > 1)
          shades.push([
            prose.sentenceElements[column],
            `background-color: color-mix(in srgb, var(--sf-${direction}) ${strength}%, transparent)`,
          ]);
      });
    }
    prose.paint("style", shades);
  }
}
