// What the annotators said at a gap when the validator decided there. It tells which decisions must be made again.
//
// It is the validator's mark "seen", as JSON: by question, and then by annotator. For example,
// {"boundary": {"a": true, "b": false}, "level": {"a": 1}, "label": {"a": ["floods", "", ""]}, ...}.
// Renaming a label changes it there too (annotations/editor/renaming.py).

/** @import { Annotation } from "./annotation.js" */
/** @import { Kind } from "./messages.js" */

/**
 * What a validator decides at a gap, each named by the kind of mark that holds the decision.
 * @type {Kind[]}
 */
export const QUESTIONS = ["boundary", "level", "label", "label_2", "label_3"];

const NO_LABELS = ["", "", ""];

/** @param {Annotation} annotation */
export function seenAt(annotation, gap) {
  try {
    const seen = JSON.parse(annotation.mark("seen", gap));
    return typeof seen === "object" ? seen : null;
  } catch {
    return null;
  }
}

/**
 * The edit that stores these answers, which are by question and then by annotator. An annotator whose work is currently
 * reopened keeps their earlier answer.
 * @param {Annotation} annotation
 */
export function seeing(annotation, gap, answers) {
  const seen = seenAt(annotation, gap) ?? {};
  for (const [question, byName] of Object.entries(answers)) seen[question] = { ...seen[question], ...byName };
  return annotation.edit("seen", gap, JSON.stringify(seen));
}

/**
 * Whether an annotator who disagrees with the validator has changed their answer since the validator saw it.
 * @param {Annotation} annotation
 * @param {{question: string, answers: object, seen?: object, disagreeing: string[]}} place
 */
export function hasChanged(annotation, { question, answers, seen, disagreeing }) {
  if (!disagreeing.length) return false;
  if (seen) {
    const before = (name) => seen[name] ?? (question.startsWith("label") ? NO_LABELS : null);
    return disagreeing.some((name) => JSON.stringify(answers[name]) !== JSON.stringify(before(name)));
  }
  // Imported work and that of earlier releases has no such mark, so any disagreement may be new.
  const { gold } = annotation.workspace.situation;
  return gold ? gold.outdated : disagreeing.length === Object.keys(answers).length;
}
