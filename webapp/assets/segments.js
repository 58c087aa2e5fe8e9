// The list of segments, each between the sentences around it.

import { button, el, fill, icon } from "./dom.js";

/** A segment of more characters is cut short until it is clicked, unless it holds a searched word. */
const LONG = 700;
/** The imported columns that the download includes. They stay ticked from one list to the next. */
const picked = new Set();

export function mount(element, { rows, total, download, columns }, send) {
  const head = el(
    "div.sf-list-head",
    {},
    el("span.sf-selected", { role: "status" }, total),
    downloads(download, columns),
  );
  const items = rows.map((row) => item(row, send));
  fill(element, el("div.sf-library.sf-segments", {}, head, el("ul", {}, items)));
}

function downloads(address, columns) {
  const links = Object.entries({ segments: "CSV", "segments-xlsx": "Excel" }).map(([format, name]) =>
    el("a.sf-button", { "data-format": format, download: true }, icon("download"), name),
  );
  function point() {
    const chosen = columns.filter((name) => picked.has(name)).map((name) => ["metadata", name]);
    for (const link of links)
      link.href = `${address}&${new URLSearchParams([["format", link.dataset.format], ...chosen])}`;
  }
  const boxes = columns.map((name) => {
    const onchange = ({ target }) => {
      picked[target.checked ? "add" : "delete"](name);
      point();
    };
    return el("label", {}, el("input", { type: "checkbox", checked: picked.has(name), onchange }), name);
  });
  point();
  const choice = boxes.length > 0 && el("fieldset", {}, el("legend", {}, "Include these columns"), boxes);
  const note = el("p", {}, "As in every export, people and file names go under pseudonyms.");
  const panel = el("div", {}, choice, note, el("div.sf-downloads", {}, links));
  return el("details.sf-list-download", {}, el("summary.sf-button", {}, icon("download"), "Download"), panel);
}

function item({ id, essay, place, label, title, dispute, similarity, facts, extent, before, passage, after }, send) {
  function open(event) {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault(); // Following the link would reload the whole app.
    send({ act: "open", place });
  }
  const [start, size] = extent.map((share) => `${100 * share}%`);
  const own = el(
    "p.sf-own",
    { dir: "auto" },
    passage.map((piece, at) => (at % 2 ? el("mark", {}, piece) : piece)),
  );
  const more = button({
    label: "Show all",
    look: "quiet",
    onclick: () => {
      own.classList.remove("cut");
      more.remove();
    },
  });
  const isCut = passage.length === 1 && passage[0].length > LONG;
  own.classList.toggle("cut", isCut);
  return el(
    "li.sf-segment",
    {},
    el(
      "div.sf-about",
      {},
      el(`b.sf-label${label ? "" : ".none"}`, { dir: "auto" }, label ?? "no label"),
      dispute && el("span.sf-disputed", {}, dispute),
      el("a", { href: `essay?${new URLSearchParams(place)}`, dir: "auto", onclick: open }, essay),
      el("div.sf-extent", { title: "Its place in the essay" }, el("i", { style: `left: ${start}; width: ${size}` })),
      el("small", {}, facts),
      similarity && el("small", {}, similarity),
      button({
        label: "More like this",
        symbol: "join_inner",
        look: "quiet",
        onclick: () => send({ act: "like", id }),
      }),
    ),
    el(
      "div.sf-context",
      {},
      before && el("p.sf-around", { dir: "auto" }, before),
      title && el("h3", { dir: "auto" }, title),
      own,
      isCut && more,
      after && el("p.sf-around", { dir: "auto" }, after),
    ),
  );
}
