// Applies the person's splits, joins, exclusions and headings to the essay without waiting for the server.
//
// The next key must act on the result of the last one, however slow the network is. The server applies the same rules
// in annotations/editor/own_essay.py.

/** @import { Kind, Opinion, Proposal, Value, Workspace } from "./messages.js" */

/** The kinds of edit that change the essay's sentences, and not its segments. */
export const ESSAY_KINDS = ["sentence", "excluded", "heading_level"];

/**
 * Those of `fields` that `item` has, each passed through `convert`.
 * @type {(item: object, fields: string[], convert: (value: any) => unknown) => object}
 */
const converted = (item, fields, convert) =>
  Object.fromEntries(fields.filter((field) => item[field]).map((field) => [field, convert(item[field])]));

/** These fields of `item`, renumbered from the sentences that start at `from` to those that start at `to`. */
function renumbered(item, lists, tables, from, to) {
  const numbers = new Map(to.map((offset, sentence) => [offset, sentence]));
  const kept = (sentence) => numbers.has(from[sentence]);
  const number = (sentence) => numbers.get(from[sentence]);
  const entries = (table) => Object.entries(table).filter(([sentence]) => kept(sentence));
  return {
    ...converted(item, lists, (list) => list.filter(kept).map(number)),
    ...converted(item, tables, (table) => Object.fromEntries(entries(table).map(([at, value]) => [number(at), value]))),
  };
}

/**
 * Renumbers a proposal or opinion. A boundary inside joined sentences is dropped, and a new gap has no probability.
 * @template {Proposal | Opinion} Segmented
 * @param {Segmented} segmented
 * @param {number[]} from The sentence offsets that its numbers refer to.
 * @param {number[]} to
 * @returns {Segmented}
 */
export function onSentences(segmented, from, to) {
  if (from === to) return { ...segmented };
  const lists = ["boundaries", "tentative", "best_gaps"];
  const tables = ["levels", "labels", "labels_2", "labels_3", "notes", "titles"];
  const onGaps = (values) => {
    const byOffset = new Map(values.map((value, index) => [from[index + 1], value]));
    return to.slice(1).map((offset) => byOffset.get(offset) ?? null);
  };
  return {
    ...segmented,
    ...renumbered(segmented, lists, tables, from, to),
    ...converted(segmented, ["probabilities"], onGaps),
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
 * @param {{kind: Kind, offset: number, value: Value}[]} marks The person's boundary and `ESSAY_KINDS` marks.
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
    ...renumbered(served, ["paragraph_starts", "line_starts"], ["signposts", "times"], served.offsets, offsets),
    offsets,
    sentences: textsAt(served, offsets),
    excluded,
    headings,
    heading_levels: headings.map((sentence) => levels.get(offsets[sentence])),
    opinions: served.opinions.map((opinion) => onSentences(opinion, served.offsets, offsets)),
  };
}
