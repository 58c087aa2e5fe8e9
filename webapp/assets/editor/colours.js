// A colour for each segment. A segment keeps its colour while others come and go, so an edit repaints only itself.

const COUNT = 8;

export class SegmentColours {
  #colours = new Map();
  #starts = null;

  /** A map from each start to a colour number, which differs from its neighbours'. */
  assign(starts) {
    if (starts === this.#starts) return this.#colours;
    this.#starts = starts;
    const colours = new Map();
    starts.forEach((start, index) => {
      const [before, after] = [colours.get(starts[index - 1]), this.#colours.get(starts[index + 1])];
      let colour =
        this.#colours.get(start) ?? (before === undefined ? 0 : before + (after === undefined ? 1 : 4)) % COUNT;
      while (colour === before || (colour === after && !this.#colours.has(start))) colour = (colour + 1) % COUNT;
      colours.set(start, colour);
    });
    this.#colours = colours;
    return colours;
  }

  /** Lets a moved boundary's segment keep its colour. */
  move(from, to) {
    this.#colours.set(to, this.#colours.get(from));
  }
}
