// The labels that are proposed for segments without one. They are no part of the annotation until the person accepts
// them, and are fetched again a moment after the boundaries stop changing.

import { whenBack } from "../server.js";
import { PROPOSED } from "./annotation.js";
import { PAUSE_MS } from "./pace.js";

/** @import { Editor } from "./editor.js" */
/** @import { Edit } from "./messages.js" */
/** @import { Unit } from "./units.js" */

/** @typedef {{label: string, by: string, probability: number | null}} ProposedLabel */

/** While the server is still learning, it is asked again after this long, and then less and less often. */
const ASK_AGAIN_MS = 500;
const ASK_AT_LEAST_EVERY_MS = 10_000;

export class ProposedLabels {
  /** @type {Map<string, ProposedLabel>} By the kind of label and the offset, so that they survive a split sentence. */
  #known = new Map();
  #wanted = null;
  #timer = null;
  /** One request at a time, so that a slow server leaves the browser's other connections free for saving. */
  #latest = Promise.resolve();

  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
  }

  get #areShown() {
    const { annotation, usesModel, step } = this.editor;
    return usesModel && step === null && !annotation.finished && annotation.workspace.proposes_labels;
  }

  get exist() {
    return this.#areShown && [...this.#known.values()].some(Boolean);
  }

  #key(kind, start) {
    return `${kind}:${this.editor.annotation.offsets[start]}`;
  }

  /**
   * The label that is proposed for a unit, unless it has one or the person has cleared it.
   * @param {Unit} unit
   */
  at({ kind, start, label }) {
    const { annotation } = this.editor;
    const proposed = this.#areShown && !label && this.#known.get(this.#key(kind, start));
    return proposed && annotation.mark(kind, start) === null && annotation.takesLabel(proposed.label) ? proposed : null;
  }

  /** The units that have a proposed label, in the order of the text. */
  get open() {
    return [...this.editor.annotation.unitsAt.values()].flat().filter((unit) => this.at(unit));
  }

  /**
   * The edits that record what was proposed for a unit. They go with the edit that sets or clears its label.
   * @param {Unit} unit
   * @returns {Edit[]}
   */
  noting(unit) {
    const proposed = this.at(unit);
    return proposed ? [this.editor.annotation.edit(PROPOSED[unit.kind], unit.start, JSON.stringify(proposed))] : [];
  }

  /** @param {Unit[]} units Each must have a proposed label. */
  accepting(units) {
    const { annotation } = this.editor;
    return units.flatMap((unit) => [annotation.edit(unit.kind, unit.start, this.at(unit).label), ...this.noting(unit)]);
  }

  /** Lets a segment keep its proposed labels when its boundary moves, until the server has looked at it again. */
  move(from, to) {
    for (const kind of Object.keys(PROPOSED))
      this.#known.set(this.#key(kind, to), this.#known.get(this.#key(kind, from)));
  }

  clear() {
    clearTimeout(this.#timer);
    this.#known = new Map();
    this.#wanted = null;
  }

  /** Fetches the labels if the segments, the proposal or the project's labels have changed. */
  follow() {
    if (!this.#areShown) return;
    const { annotation } = this.editor;
    const { proposal, workspace } = annotation;
    if (!proposal && workspace.awaits_proposal && !annotation.hasDecisions) return;
    const levels = Object.fromEntries(annotation.boundaries.map((gap) => [gap, annotation.shownLevelOf(gap)]));
    const wanted = [JSON.stringify(levels), annotation.layout, proposal?.id, workspace.situation.stamp].join();
    if (wanted === this.#wanted) return;
    const pause = this.#wanted === null ? 0 : PAUSE_MS;
    this.#wanted = wanted;
    this.#askAfter(pause, levels);
  }

  #askAfter(pause, levels) {
    const [wanted, { annotation }] = [this.#wanted, this.editor];
    const isCurrent = () => wanted === this.#wanted && annotation === this.editor.annotation;
    const ask = async () => {
      // The server reads the proposal from the saved annotation.
      if (isCurrent()) await this.editor.outbox.drained(annotation.target);
      if (!isCurrent()) return;
      const origins = annotation.boundaries.map((gap) => [gap, annotation.originOf(gap)]).filter(([, from]) => from);
      const answer = await this.editor.askModel("labels", { levels, origins: Object.fromEntries(origins) });
      if (!isCurrent()) return;
      this.#take(answer.labels, levels);
      if (answer.is_learning)
        this.#askAfter(Math.min(ASK_AT_LEAST_EVERY_MS, Math.max(ASK_AGAIN_MS, 1.3 * pause)), levels);
    };
    // Labelling works without proposals, and the status already says when the server is down.
    const failed = (error) => whenBack(error, () => isCurrent() && this.#askAfter(0, levels));
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => (this.#latest = this.#latest.then(ask).catch(failed)), pause);
  }

  #take(labels, levels) {
    if (!labels.length && !this.#known.size) return;
    this.#known = new Map(
      labels.map(({ start, level, label, proposed_by, probability }) => [
        this.#key(level === (levels[start] ?? 1) ? "label" : `label_${level}`, start),
        { label, by: proposed_by, probability },
      ]),
    );
    this.editor.draw();
  }
}
