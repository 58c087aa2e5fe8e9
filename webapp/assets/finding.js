// A chart of the findings, with its downloads: the table behind it, and the figure on white for print.

import { button, el, fill } from "./dom.js";
import { plotly } from "./editor/plotly.js";

const PRINT_WIDTH = 820;
const PNG_SCALE = 3;
const AXIS = { fixedrange: true, automargin: true, gridcolor: "rgba(141, 145, 156, 0.28)", zerolinecolor: "#8d919c" };
const drawn = new WeakMap();

export async function mount(element, { figure, title, printedTitle, table, name }, send) {
  if (drawn.get(element) === figure + title && element.firstChild) return;
  drawn.set(element, figure + title);
  const { height } = JSON.parse(figure).layout;
  const chart = el("div.sf-chart", { role: "img", "aria-label": title, style: `height: ${height}px` });
  const image = (format) => async () => {
    const options = { format, filename: name, width: PRINT_WIDTH, height: height + 70 };
    await (await plotly()).downloadImage(printed(figure, printedTitle), {
      ...options,
      scale: format === "png" ? PNG_SCALE : 1,
    });
  };
  const downloads = [
    button({ label: "Table (CSV)", symbol: "table", onclick: () => saveTable(table, name) }),
    button({ label: "Figure (SVG)", symbol: "image", onclick: image("svg") }),
    button({ label: "Figure (PNG)", symbol: "image", onclick: image("png") }),
  ];
  const earlier = element.querySelector(".js-plotly-plot");
  fill(element, el("div.sf-finding", {}, chart, el("div.sf-downloads", {}, downloads)));
  try {
    const Plotly = await plotly();
    if (earlier) Plotly.purge(earlier);
    const { data, layout } = shown(figure);
    await Plotly.newPlot(chart, data, layout, { displayModeBar: false, responsive: true, showTips: false });
    chart.on("plotly_click", ({ points: [{ x, y, customdata }] }) => send({ x, y, customdata }));
  } catch (error) {
    fill(chart, el("p.sf-note", { role: "alert" }, `${error.message} Reload the page.`));
  }
}

/** Its text is dark, as in print. On the page, the stylesheet gives it the theme's colour. */
function shown(figure) {
  const { data, layout } = JSON.parse(figure);
  layout.font = { family: '"Source Sans", sans-serif', size: 14, color: "#111111" };
  layout.hovermode = "closest";
  for (const axis of ["xaxis", "yaxis"]) {
    const title = { ...layout[axis]?.title, standoff: 14, font: { size: 14 } };
    layout[axis] = { ...AXIS, ...layout[axis], title };
  }
  return { data, layout };
}

function printed(figure, text) {
  const { data, layout } = shown(figure);
  layout.font.family = "Arial, Helvetica, sans-serif";
  layout.paper_bgcolor = "white";
  layout.margin = { l: 16, r: 28, t: 60, b: 16, pad: 6 };
  layout.title = { text, x: 0.5, y: 1, yanchor: "top", pad: { t: 20 }, font: { size: 17 } };
  // Below the figure, a legend of several lines cannot run into the title.
  layout.legend = { ...layout.legend, yref: "container", y: 0.01, yanchor: "bottom" };
  if (layout.xaxis.side === "top") layout.margin.t = 130;
  return { data, layout };
}

function saveTable(table, name) {
  const href = URL.createObjectURL(new Blob([table], { type: "text/csv" }));
  el("a", { href, download: `${name}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
