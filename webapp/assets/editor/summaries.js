// Key phrases and central sentence of each segment, fetched a moment after the boundaries stop changing.

import { whenBack } from "../server.js";
import { PAUSE_MS } from "./pace.js";

export class Summaries {
  #byStart = new Map();
  #wanted = null;
  #timer = null;

  /**
   * `fetch(levels)` resolves to the summaries for these boundaries, and `arrived()` is called when there are new ones.
   */
  constructor(fetch, arrived) {
    this.fetch = fetch;
    this.arrived = arrived;
  }

  /** The summary of the segment that starts here. It may be slightly out of date. */
  at(start) {
    return this.#byStart.get(start);
  }

  /** @param {import("./units.js").Unit} unit */
  phrasesOf({ start, level }) {
    const summary = this.at(start);
    return summary?.units[level] ?? summary?.phrases ?? [];
  }

  clear() {
    clearTimeout(this.#timer);
    this.#byStart = new Map();
    this.#wanted = this.#timer = null;
  }

  /** @param {Map<number, import("./units.js").Unit[]>} unitsAt */
  follow(unitsAt) {
    const levels = [...unitsAt].map(([start, [own]]) => [start, own.level]);
    const wanted = levels.join();
    if (wanted === this.#wanted && !this.#timer) return;
    const pause = this.#wanted === null ? 0 : PAUSE_MS;
    this.#wanted = wanted;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(async () => {
      this.#timer = null;
      // Ignore a failure: the text works without summaries, and the status already says when the server is down.
      const summaries = await this.fetch(Object.fromEntries(levels.slice(1))).catch((error) =>
        whenBack(error, () => {
          if (wanted !== this.#wanted) return;
          this.#wanted = null;
          this.follow(unitsAt);
        }),
      );
      if (!summaries || wanted !== this.#wanted) return;
      this.#byStart = new Map(levels.map(([start], index) => [start, summaries[index]]));
      this.arrived();
    }, pause);
  }
}
