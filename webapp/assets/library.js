// The library's list. The selection exists only in the browser. An action is sent to the page, which confirms it.

import { button, counted, el, fill, icon } from "./dom.js";

const ACTIONS = {
  assign: ["Assign", "person_add"],
  propose: ["Propose again", "refresh"],
  export: ["Export", "download"],
  discard: ["Discard my annotation", "ink_eraser"],
  delete: ["Delete", "delete"],
};
const ROW_ACTIONS = { edit: ["Edit", "edit_note"], language: ["Language", "translate"], delete: ACTIONS.delete };

/**
 * The selected `ids`, or with `all`, every matching essay except those `ids`.
 *
 * The selection survives a remount, paging and sorting. It is cleared when the `scope` changes.
 */
let selection = { scope: "", ids: new Set(), all: false };

export function mount(element, { rows, total, leads, acts, scope }, send) {
  if (selection.scope !== scope) selection = { scope, ids: new Set(), all: false };
  const isSelected = (row) => selection.all !== selection.ids.has(row.id);
  const status = el("span.sf-selected", { role: "status" });
  const offers = el("span.sf-acts");
  const whole = checkbox("Select this page", () => select(rows, whole.checked));
  let last = 0;
  const boxes = rows.map((row, at) =>
    checkbox(`Select ${row.name}`, ({ shiftKey }) => {
      select(shiftKey ? rows.slice(Math.min(last, at), Math.max(last, at) + 1) : [row], boxes[at].checked);
      last = at;
    }),
  );

  function select(some, isOn) {
    for (const { id } of some) selection.ids[isOn !== selection.all ? "add" : "delete"](id);
    draw();
  }

  function selectAll(all) {
    selection = { scope, ids: new Set(), all };
    draw();
    whole.focus();
  }

  function draw() {
    const count = selection.all ? total - selection.ids.size : selection.ids.size;
    for (const [at, row] of rows.entries()) boxes[at].checked = isSelected(row);
    whole.checked = rows.every(isSelected);
    whole.indeterminate = !whole.checked && count > 0;
    fill(status, count ? `${counted(count, "essay")} selected` : counted(total, "essay"));
    const act = (name) => () => send({ act: name, all: selection.all, ids: [...selection.ids] });
    const widen = { label: `Select all ${total.toLocaleString("en")}`, onclick: () => selectAll(true) };
    const end = { label: "Select none", onclick: () => selectAll(false) };
    fill(
      offers,
      count > 0 && [
        button({ ...(count < total ? widen : end), look: "quiet" }),
        acts.map((name) => button({ label: ACTIONS[name][0], symbol: ACTIONS[name][1], onclick: act(name) })),
      ],
    );
  }

  const head = el("div.sf-list-head", {}, el("label", {}, whole), status, offers);
  const items = rows.map((row, at) => item(row, boxes[at], leads, (act) => send({ act, all: false, ids: [row.id] })));
  fill(element, el("div.sf-library", {}, head, el("ul", {}, items)));
  draw();
}

const checkbox = (name, onclick) => el("input", { type: "checkbox", "aria-label": name, onclick });

function item({ id, name, passage, facts, state: [look, state, symbol] }, box, leads, act) {
  function open(event) {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault(); // Following the link would reload the whole app.
    act("open");
  }
  const pieces = passage.map((piece, at) => (at % 2 ? el("mark", {}, piece) : piece));
  const tools = Object.entries(leads ? ROW_ACTIONS : {}).map(([each, [title, symbol]]) =>
    button({ title, symbol, look: "quiet", onclick: () => act(each) }),
  );
  return el(
    "li.sf-essay",
    { "data-essay": id },
    el("label", {}, box),
    el(
      "div.sf-about",
      {},
      el("a", { href: `essay?id=${id}`, dir: "auto", onclick: open }, name),
      el(`p.sf-snippet${pieces.length > 1 ? ".found" : ""}`, { dir: "auto" }, pieces),
    ),
    el("div.sf-facts", {}, el("span", {}, facts[0], el("br"), facts[1]), el(`b.${look}`, {}, icon(symbol), state)),
    leads && el("div.sf-row-tools", {}, tools),
  );
}
