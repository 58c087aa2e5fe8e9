// A toggle button for marks in the text: the signposts, or the sentences' numbers.

import { button } from "../dom.js";
import { Preference } from "./preference.js";

export class Switch {
  #on;

  /**
   * While it is on, `text` has the class `with-NAME`.
   * @param {string} name
   * @param {{symbol: string, title: string, onclick: Function}} face
   */
  constructor(name, text, remembers, face) {
    this.name = name;
    this.text = text;
    this.#on = new Preference(name, "marked", remembers);
    this.button = button({ ...face, look: "quiet" });
    this.#draw();
  }

  get shown() {
    return this.#on.isOn;
  }

  toggle() {
    this.#on.toggle();
    this.#draw();
  }

  #draw() {
    this.text.classList.toggle(`with-${this.name}`, this.shown);
    this.button.setAttribute("aria-pressed", String(this.shown));
  }
}
