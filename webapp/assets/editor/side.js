// The panel beside the text. It has a tab for each of its parts when there is more than one.

import { el, fill } from "../dom.js";
import { Preference } from "./preference.js";

/** @import { Workspace } from "./messages.js" */

export class SidePanel {
  #tabs = el("div.sf-tabs", { role: "tablist" });
  #body = el("div.sf-side-body");
  #parts = new Map();
  #chosen = null;
  #startsClosed = matchMedia("(max-width: 640px)").matches;
  element = el("aside.sf-side", { "aria-label": "Beside the text" }, this.#tabs, this.#body);

  /** `changed()` is called when what is visible changes. `remembers` says whether the browser may store the choice. */
  constructor(changed, remembers) {
    this.changed = changed;
    // A phone has no room for it beside the text, so there it starts closed.
    this.toggled = new Preference("side-panel", this.#startsClosed ? "open" : "closed", remembers);
  }

  /** `parts` maps a tab's name to its element. The tab that was open stays open. */
  load(parts) {
    this.#parts = parts;
    this.#draw();
  }

  get isEmpty() {
    return !this.#parts.size;
  }

  shows(element) {
    return !this.element.hidden && this.#body.contains(element);
  }

  show() {
    if (this.element.hidden) this.toggle();
  }

  toggle() {
    this.toggled.toggle();
    this.#draw();
    this.changed();
  }

  #draw() {
    const names = [...this.#parts.keys()];
    const open = this.#parts.has(this.#chosen) ? this.#chosen : names[0];
    const onclick = (name) => () => {
      this.#chosen = name;
      this.#draw();
      this.changed();
    };
    const tab = (name) =>
      el("button", { role: "tab", "aria-selected": String(name === open), onclick: onclick(name) }, name);
    this.element.hidden = this.toggled.isOn !== this.#startsClosed || !names.length;
    fill(this.#tabs, names.map(tab)).hidden = names.length < 2;
    fill(this.#body, this.#parts.get(open));
  }
}

/** @param {Workspace} workspace */
export function guidelines({ guidelines: text, labels, label_descriptions, closed_labels }) {
  const item = (label, index) => {
    const description = Object.hasOwn(label_descriptions, label) && el("small", {}, label_descriptions[label]);
    return el("li", {}, index < 9 && el("kbd.sf-key", {}, index + 1), el("span", { dir: "auto" }, label, description));
  };
  return el(
    "section.sf-guidelines",
    {},
    text && [el("h2", {}, "Guidelines"), el("p", { dir: "auto" }, text)],
    labels.length > 0 && [
      el("h2", {}, closed_labels ? "Labels: only these are allowed" : "Labels"),
      el("ul", {}, labels.map(item)),
    ],
  );
}
