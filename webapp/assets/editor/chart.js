// The probability of a boundary at every gap.

import { el } from "../dom.js";
import { percent } from "./divider.js";
import { AXIS, baseLayout, Figure, line, quoted } from "./plotly.js";

const FAINTEST = 0.005;
const TICKS = [0, 0.05, 0.25, 0.5, 1];

// A square-root scale keeps a short essay's threshold, a few percent, clear of the axis.
const height = (probability) => (probability === null || probability === undefined ? null : Math.sqrt(probability));

// The axis names a gap by the sentence after it, counted from 1.
const numbered = (gap) => gap + 1;
const upright = (gap, top, style, more) => line(numbered(gap), numbered(gap), 0, top, style, more);

export class Chart extends Figure {
  constructor(choose) {
    super("probabilities", "Boundary probability at every gap", choose);
  }

  /**
   * `now(gap)` and `before(gap)` give probabilities, `marked` are the boundaries to highlight, `gaps` is [first, end).
   */
  async draw(Plotly, colours, scene) {
    const {
      gaps: [first, end],
      now,
      before,
      marked,
      barriers,
      threshold,
      cursor,
      width,
      stepping,
    } = scene;
    this.scene = scene;
    const x = Array.from({ length: end - first }, (_, index) => first + index);
    const strong = stepping ? colours.found : colours.accent;
    const bars = {
      type: "bar",
      x: x.map(numbered),
      y: x.map((gap) => height(now(gap))),
      width: 0.62,
      marker: {
        color: x.map((gap) => (marked.has(gap) ? strong : colours.muted)),
        opacity: x.map((gap) => (marked.has(gap) ? 1 : 0.42)),
      },
      hoverinfo: "none",
    };
    const dots = (where, value, marker) => ({
      type: "scatter",
      mode: "markers",
      x: where.map(numbered),
      y: where.map(value),
      marker,
      hoverinfo: "skip",
      cliponaxis: false,
    });
    const size = Math.max(4, Math.min(12, (0.8 * width) / x.length));
    const earlier = dots(
      before ? x.filter((gap) => !barriers.has(gap) && Math.max(now(gap), before(gap)) > FAINTEST) : [],
      (gap) => height(before(gap)),
      { symbol: "line-ew", size, line: { color: colours.ink, width: 1.5 } },
    );
    const tops = dots(
      x.filter((gap) => marked.has(gap)),
      (gap) => Math.min(1, (height(now(gap)) ?? 0) + 0.08),
      { symbol: stepping ? "star" : "triangle-down", size: stepping ? 11 : 7, color: strong },
    );
    const shapes = [
      ...x.filter((gap) => barriers.has(gap)).map((gap) => upright(gap, 1, { color: colours.ink, width: 2 })),
      threshold !== null &&
        line(first + 0.5, end + 0.5, height(threshold), height(threshold), {
          color: colours.ink,
          width: 1,
          dash: "dot",
        }),
      cursor >= first &&
        cursor < end &&
        upright(cursor, 1.04, { color: colours.accent, width: 1.5, dash: "2px,2px" }, { layer: "below" }),
    ];
    const layout = {
      ...baseLayout(colours, width, scene.chartHeight),
      margin: { l: 40, r: 8, t: 8, b: 36 },
      hovermode: "x",
      xaxis: {
        ...AXIS,
        range: [first + 0.5, end + 0.5],
        tickformat: "d",
        dtick: x.length < 8 ? 1 : null,
        title: { text: "Gap before sentence", standoff: 4, font: { size: 12 } },
      },
      yaxis: {
        ...AXIS,
        range: [0, 1.04],
        showgrid: true,
        gridcolor: colours.well,
        tickvals: TICKS.map(height),
        ticktext: TICKS.map((each) => `${each * 100}%`),
      },
      shapes: shapes.filter(Boolean),
    };
    await this.plot(Plotly, [bars, earlier, tops], layout);
  }

  gapAt({ x }) {
    return x - 1;
  }

  describe(point) {
    const gap = this.gapAt(point);
    const { now, before, sentences } = this.scene;
    if (now(gap) === null) return null;
    const moved = before && before(gap) !== null ? `, from ${percent(before(gap))} in the step before` : "";
    return [
      el("h4", {}, `${percent(now(gap))} for a boundary here${moved}`),
      quoted(sentences, gap - 1, "After"),
      quoted(sentences, gap, "Before"),
    ];
  }
}
