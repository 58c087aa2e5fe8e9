// The essay with the person's splits, joins, exclusions and headings, before the server has sent it so.
//
// The next key must act on what the last one made, however slow the network is. The server's half is
// annotations/editor/own_essay.py.

/** @import { Kind, Opinion, Proposal, Value, Workspace } from "./messages.js" */

/** The kinds of edit that change the essay's sentences, and not its segments. */
export const ESSAY_KINDS = ["sentence", "excluded", "heading_level"];

/**
 * The fields that are there, each turned by `turn`.
 * @type {(item: object, fields: string[], turn: (value: any) => unknown) => object}
 */
const turned = (item, fields, turn) =>
  Object.fromEntries(fields.filter((field) => item[field]).map((field) => [field, turn(item[field])]));

/** These fields of `item`, which count the sentences that start at `from`, in those that start at `to`. */
function renumbered(item, lists, tables, from, to) {
  const numbers = new Map(to.map((offset, sentence) => [offset, sentence]));
  const kept = (sentence) => numbers.has(from[sentence]);
  const number = (sentence) => numbers.get(from[sentence]);
  const entries = (table) => Object.entries(table).filter(([sentence]) => kept(sentence));
  return {
    ...turned(item, lists, (list) => list.filter(kept).map(number)),
    ...turned(item, tables, (table) => Object.fromEntries(entries(table).map(([at, value]) => [number(at), value]))),
  };
}

/**
 * A boundary inside sentences that were joined is left out, and a new gap has no probability.
 * @template {Proposal | Opinion} Segmented
 * @param {Segmented} segmented
 * @param {number[]} from The offsets of the sentences that it counts.
 * @param {number[]} to
 * @returns {Segmented}
 */
export function onSentences(segmented, from, to) {
  if (from === to) return { ...segmented };
  const lists = ["boundaries", "tentative", "best_gaps"];
  const tables = ["levels", "labels", "labels_2", "labels_3", "notes"];
  const onGaps = (values) => {
    const byOffset = new Map(values.map((value, index) => [from[index + 1], value]));
    return to.slice(1).map((offset) => byOffset.get(offset) ?? null);
  };
  return {
    ...segmented,
    ...renumbered(segmented, lists, tables, from, to),
    ...turned(segmented, ["probabilities"], onGaps),
  };
}

/**
 * The texts of the sentences that start at `starts`. Offsets count code points.
 * @param {Workspace} served
 * @param {number[]} starts
 */
function textsAt({ sentences, offsets }, starts) {
  let first = 0;
  return starts.map((start, index) => {
    const end = starts[index + 1] ?? Infinity;
    while (offsets[first + 1] <= start) first++;
    if (start === offsets[first] && end === (offsets[first + 1] ?? Infinity)) return sentences[first];
    let characters = [];
    for (let each = first; offsets[each] < end; each++) {
      const spaces = " ".repeat(offsets[each] - offsets[first] - characters.length);
      characters = characters.concat([...spaces, ...sentences[each]]);
    }
    return characters
      .slice(start - offsets[first], end - offsets[first])
      .join("")
      .trimEnd();
  });
}

/**
 * @param {Workspace} served The essay as the server last sent it.
 * @param {{kind: Kind, offset: number, value: Value}[]} marks The person's, of `ESSAY_KINDS` and of boundaries.
 * @returns {Workspace}
 */
export function withMarks(served, marks) {
  const valuesOf = (kind) =>
    new Map(marks.filter((each) => each.kind === kind).map((each) => [each.offset, each.value]));
  const starts = new Set(served.offsets);
  const voted = new Set(served.opinions.flatMap(({ boundaries }) => boundaries.map((gap) => served.offsets[gap])));
  for (const [offset, startsHere] of valuesOf("sentence")) {
    if (startsHere) starts.add(offset);
    else if (!voted.has(offset)) starts.delete(offset);
  }
  for (const [offset, stands] of valuesOf("boundary")) if (stands) starts.add(offset);
  const offsets = [...starts].sort((one, other) => one - other);

  const wasExcluded = new Set(served.excluded);
  const asServed = served.offsets.map((offset, sentence) => /** @type {const} */ ([offset, wasExcluded.has(sentence)]));
  const exclusions = new Map([...asServed, ...valuesOf("excluded")]);
  const excluded = [];
  // A part that was just split off is excluded with the rest of its sentence.
  for (const [sentence, offset] of offsets.entries()) {
    if (exclusions.get(offset) ?? excluded.at(-1) === sentence - 1) excluded.push(sentence);
  }
  const levels = new Map(served.headings.map((each, index) => [served.offsets[each], served.heading_levels[index]]));
  for (const [offset, level] of valuesOf("heading_level")) levels.set(offset, Number(level));
  const headings = [...offsets.keys()].filter((sentence) => levels.get(offsets[sentence]));
  return {
    ...served,
    ...renumbered(served, ["paragraph_starts", "line_starts"], ["signposts"], served.offsets, offsets),
    offsets,
    sentences: textsAt(served, offsets),
    excluded,
    headings,
    heading_levels: headings.map((sentence) => levels.get(offsets[sentence])),
    opinions: served.opinions.map((opinion) => onSentences(opinion, served.offsets, offsets)),
  };
}
