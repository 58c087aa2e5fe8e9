// The units of an outline: topics, their sub-topics, and the parts of those. The server's half is `Segmentation.units`.

/** @import { Kind } from "./messages.js" */

/**
 * @typedef {object} Unit
 * @property {number} start
 * @property {number} end
 * @property {number} level
 * @property {Kind} kind The kind of mark that holds its label.
 * @property {string} label
 * @property {string} title Empty unless a person or the method gave it one.
 */

export const LEVEL_NAMES = { 1: "Topic", 2: "Sub-topic", 3: "Part" };

export const PATH_SEPARATOR = " | ";

export const extentOf = ({ start, end }) => (end - start > 1 ? `${start + 1}–${end}` : `${end}`);

/**
 * The units that begin at each start, the coarsest first. An undivided unit has a sub-unit only if that has a label.
 * @param {number[]} starts
 * @param {{length: number, depth: number}} essay
 * @param {(start: number) => number} levelOf
 * @param {(kind: Kind, start: number) => string} labelOf
 * @returns {Map<number, Unit[]>}
 */
export function unitsAt(starts, { length, depth }, levelOf, labelOf) {
  const ends = Array(depth + 1).fill(length);
  const backwards = starts.toReversed().map((start) => {
    const own = Math.min(levelOf(start), depth);
    const units = [];
    for (let level = depth; level >= own; level--) {
      const kind = /** @type {Kind} */ (level === own ? "label" : `label_${level}`);
      const [label, end] = [labelOf(kind, start), ends[level]];
      if (units.length || level === own || label || end < ends[level - 1])
        units.unshift({ start, end, level, kind, label, title: "" });
      ends[level] = start;
    }
    // A heading `A | B` holds the titles of a topic and of its first sub-topic. See `Segment.title_at`.
    const path = labelOf("heading", start).split(PATH_SEPARATOR);
    const titles = path.slice(Math.min(own, path.length) - 1);
    for (const unit of units)
      unit.title = titles.splice(0, unit === units.at(-1) ? titles.length : 1).join(PATH_SEPARATOR);
    return units;
  });
  return new Map(backwards.reverse().map((units) => [units[0].start, units]));
}
