// What the text shows: the annotation, or the essay after one step of inference. Each view is `{starts, unitsAt,
// dividers}`. A divider is the `Facts` that divider.js draws, without `segment`, which editor.js adds.

import { counted } from "../dom.js";
import { percent } from "./divider.js";
import { unitsAt } from "./units.js";

/** @import { Annotation } from "./annotation.js" */
/** @import { Facts } from "./divider.js" */
/** @import { Unit } from "./units.js" */

/** @typedef {{starts: number[], unitsAt: Map<number, Unit[]>, dividers: Map<number, Facts>}} View */

const SEGMENT_TOOLS = ["title", "label", "note"];
const BOUNDARY_TOOLS = ["moveUp", "moveDown", ...SEGMENT_TOOLS, "remove"];

/**
 * Only the dividers from sentence `from` up to `to` are worked out.
 * @param {Annotation} annotation
 * @returns {View}
 */
export function annotationView(annotation, [from, to]) {
  /** @type {Map<number, Facts>} */
  const dividers = new Map([[0, { tools: SEGMENT_TOOLS, whole: annotation.isWhole && wholeOf(annotation) }]]);
  for (const gap of annotation.boundaries.filter((each) => each >= from && each < to)) {
    const kind = annotation.kindOf(gap);
    const level = annotation.shownLevelOf(gap);
    const tools = [
      (kind === "proposed" || kind === "tentative") && "accept",
      level > 1 && "raise",
      level < annotation.depth && "lower",
      ...BOUNDARY_TOOLS,
    ].filter(Boolean);
    dividers.set(gap, { kind, detail: detailOf(annotation, gap, kind), tools });
  }
  for (const gap of annotation.suggestions.keys()) {
    if (annotation.kindOf(gap) !== "suggested") continue;
    dividers.set(gap, {
      kind: "suggested",
      detail: detailOf(annotation, gap, "suggested"),
      level: annotation.depth > 1 ? annotation.shownLevelOf(gap) : undefined,
      tools: ["accept", "remove"],
    });
  }
  return { starts: annotation.starts, unitsAt: annotation.unitsAt, dividers };
}

/** @param {Annotation} annotation */
function wholeOf(annotation) {
  const gap = annotation.bestGap();
  return { offer: gap && { gap, chance: percent(annotation.probabilityOf(gap)), sentence: annotation.sentences[gap] } };
}

/** @param {Annotation} annotation */
function detailOf(annotation, gap, kind) {
  if (kind === "moved") {
    const distance = gap - annotation.originOf(gap);
    return `${counted(Math.abs(distance), "sentence")} ${distance > 0 ? "down" : "up"}`;
  }
  const probability = annotation.probabilityOf(gap);
  return kind === "added" || probability === null ? null : percent(probability);
}

/**
 * `step` counts passes from 0.
 * @param {Annotation} annotation
 * @returns {View}
 */
export function stepView(annotation, trace, step) {
  /** @type {Map<number, Facts>} */
  const dividers = new Map([[0, { tools: [] }]]);
  for (const gap of trace.barriers) dividers.set(gap, { kind: "barrier", detail: "given", tools: [] });
  trace.steps.slice(0, step + 1).forEach((added, index) => {
    for (const gap of added) {
      const facts =
        index === step
          ? { kind: "found", detail: `in this step, at ${percent(trace.probabilities[gap - 1])}` }
          : { kind: "barrier", detail: `from step ${index + 1}` };
      dividers.set(gap, { ...facts, tools: [] });
    }
  });
  const starts = [...dividers.keys()].sort((one, other) => one - other);
  return {
    starts,
    dividers,
    unitsAt: unitsAt(
      starts,
      annotation,
      (start) => trace.levels[start] ?? 1,
      () => "",
    ),
  };
}
