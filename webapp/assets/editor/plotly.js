// Loading Plotly, giving it the page's colours, and saving a figure.

import { el } from "../dom.js";
import { CallFailed, routeUrl } from "../server.js";

let loading = null;

export function plotly() {
  loading ??= new Promise((resolve, reject) => {
    const onerror = () => {
      loading = null;
      reject(new CallFailed("The charts could not be loaded.", 0));
    };
    document.head.append(
      el("script", { src: routeUrl("plotly.min.js"), onload: () => resolve(globalThis.Plotly), onerror }),
    );
  });
  return loading;
}

const CONFIG = { displayModeBar: false, doubleClick: false, showTips: false };

const NAMES = ["card", "well", "line", "ink", "muted", "accent", "forward", "backward", "found"];
const SEGMENT_COLOURS = 8;

/** The CSS variables as colours that Plotly can read, in the theme that `element` is shown in. */
export function palette(element) {
  const probe = element.appendChild(el("span"));
  const read = (name) => {
    probe.style.color = `var(--sf-${name})`;
    return getComputedStyle(probe).color;
  };
  const segments = Array.from({ length: SEGMENT_COLOURS }, (_, index) => read(`segment-${index}`));
  /** @type {Record<string, any>} */
  const colours = { ...Object.fromEntries(NAMES.map((name) => [name, read(name)])), segments };
  probe.remove();
  return colours;
}

export function baseLayout(colours, width, height) {
  return {
    width,
    height,
    paper_bgcolor: colours.card,
    plot_bgcolor: colours.card,
    font: { family: '"Source Sans", sans-serif', size: 12, color: colours.muted },
    showlegend: false,
    dragmode: false,
  };
}

export const AXIS = { fixedrange: true, zeroline: false, showgrid: false };

export const line = (x0, x1, y0, y1, style, more = {}) => ({ type: "line", x0, x1, y0, y1, line: style, ...more });

export async function saveImage(figure, filename) {
  const { width, height } = figure.layout;
  await (await plotly()).downloadImage(figure, { format: "png", filename, width, height, scale: 3 });
}

/** A tooltip that follows the pointer over a figure. Plotly's own would read the sentences as HTML. */
function hoverCard(figure, describe) {
  const card = el("div.sf-hover", { hidden: true, role: "tooltip" });
  figure.after(card);
  figure.on("plotly_hover", ({ points: [point], event }) => {
    const parts = describe(point);
    card.hidden = !parts;
    if (!parts) return;
    card.replaceChildren(...parts);
    const below = event.clientY + card.offsetHeight + 24 < innerHeight;
    // The editor has CSS containment, so a fixed position is relative to its corner, not the window's.
    const frame = figure.closest(".sf-editor").getBoundingClientRect();
    card.style.left = `${Math.max(8, Math.min(event.clientX - 40, innerWidth - card.offsetWidth - 12)) - frame.left}px`;
    card.style.top = `${(below ? event.clientY + 14 : event.clientY - card.offsetHeight - 14) - frame.top}px`;
  });
  const hide = () => (card.hidden = true);
  figure.on("plotly_unhover", hide);
  // Touch has no unhover event, so hide the card when something else is touched.
  addEventListener("pointerdown", ({ target }) => figure.contains(/** @type {Node} */ (target)) || hide());
}

export class Figure {
  constructor(name, label, choose) {
    this.element = el("div.sf-figure", { "data-figure": name, role: "img", "aria-label": label });
    this.choose = choose;
  }

  /** The gap that a click on this point chooses. */
  gapAt(point) {
    return point.x;
  }

  /** @returns {HTMLElement[] | null} What the card over this point holds. */
  describe(_point) {
    return null;
  }

  async plot(Plotly, traces, layout) {
    const isNew = !this.element.on;
    await Plotly.react(this.element, traces, layout, CONFIG);
    if (!isNew) return;
    this.element.on("plotly_click", ({ points: [point] }) => this.choose(this.gapAt(point)));
    hoverCard(this.element, (point) => this.describe(point));
  }
}

export const quoted = (sentences, sentence, role = "Sentence") =>
  el("p", { dir: "auto" }, el("b", {}, `${role} ${sentence + 1}`), sentences[sentence]);
