// What a validator has to decide: the annotators' boundaries, levels and labels, and what they have changed since.

import { TEXTS } from "./annotation.js";
import { hasChanged, QUESTIONS, seeing, seenAt } from "./seen.js";

/** @import { Annotation } from "./annotation.js" */
/** @import { Edit } from "./messages.js" */
/** @import { Unit } from "./units.js" */

// Different people's boundaries this close together count as one boundary whose position is disputed.
const NEAR = 2;
const LABEL_KINDS = QUESTIONS.filter((kind) => kind in TEXTS);

export class Decisions {
  #gathered;

  /** @param {Annotation} annotation */
  constructor(annotation) {
    this.annotation = annotation;
    this.opinions = annotation.workspace.opinions;
    this.votes = new Map();
    this.opinions.forEach(({ boundaries }, person) => {
      for (const gap of boundaries) this.votes.set(gap, [...(this.votes.get(gap) ?? []), person]);
    });
    this.#gathered = gather(this.votes);
    this.decisionAt = new Map(this.#gathered.flatMap((decision) => decision.span.map((gap) => [gap, decision])));
  }

  /** One decision for each of the annotators' boundaries, and for each of the validator's that they have withdrawn. */
  get decisions() {
    const withdrawn = this.annotation.boundaries
      .filter((gap) => !this.decisionAt.has(gap))
      .map((gap) => ({ gaps: [gap], span: [gap], people: [], favourite: gap }))
      .filter((decision) => this.isChanged(decision));
    return [...this.#gathered, ...withdrawn];
  }

  stateOf(decision) {
    const made = this.#made(decision);
    return made && !this.isChanged(decision) ? made : "open";
  }

  #made({ gaps, span }) {
    if (span.some((gap) => this.annotation.has(gap))) return "accepted";
    return gaps.every((gap) => this.annotation.mark("boundary", gap) === false) ? "rejected" : null;
  }

  /** The gaps where the validator has put a decision's boundaries, or else the one that most annotators chose. */
  placesOf({ span, favourite }) {
    const standing = span.filter((gap) => this.annotation.has(gap));
    return standing.length ? standing : [favourite];
  }

  get open() {
    return this.decisions.filter((decision) => this.stateOf(decision) === "open");
  }

  get unanimous() {
    return this.open.filter(({ gaps, people }) => gaps.length === 1 && people.length === this.opinions.length);
  }

  /**
   * The edits that settle a gap's decision: a boundary at this gap or none, and none at its rivals, which are the
   * nearby gaps that other annotators chose.
   *
   * A rival that the validator has accepted stays. Without a `level`, the boundary gets the annotators' if they agree.
   */
  settling(gap, accept, level) {
    const { annotation } = this;
    const rivals = this.#gapsFor(gap).filter((other) => other !== gap);
    const clearing = rivals.flatMap((other) => annotation.clearing(other));
    if (!accept) return [...clearing, ...annotation.clearing(gap)];
    const stands = annotation.has(gap);
    const agreed = this.levelsAt(gap).length > 1 ? null : this.#commonestLevel(gap);
    // Setting an existing boundary changes nothing, but tells `confirming` that the validator keeps it.
    const setting = stands ? [annotation.edit("boundary", gap, true)] : annotation.setting(gap, agreed ?? 1);
    const decided = level ?? (stands ? annotation.mark("level", gap) : null);
    const shown = Math.min(decided ?? agreed, annotation.depth);
    return [
      ...clearing,
      ...(level ? annotation.levelling(gap, level) : setting),
      ...(shown ? this.takingLabel({ start: gap, level: shown, kind: "label" }) : []),
      ...this.takingTitle(gap),
    ];
  }

  /** The annotators' gaps that a boundary here represents. A rival that is a boundary itself is left out. */
  #gapsFor(gap) {
    const gaps = this.decisionAt.get(gap)?.gaps ?? (gap ? [] : [0]);
    return gaps.filter((other) => other === gap || !this.annotation.has(other));
  }

  /** Each annotator's boundary here or at a rival gap, or their start of the essay. */
  #givenAt(gap) {
    return this.#gapsFor(gap).flatMap((start) =>
      (start ? this.votes.get(start).map((person) => this.opinions[person]) : this.opinions).map((opinion) => {
        const level = opinion.levels[start] ?? 1;
        return { opinion, start, level, shown: Math.min(level, this.annotation.depth) };
      }),
    );
  }

  /** The levels that the annotators gave this boundary. */
  levelsAt(gap) {
    return [...new Set(this.#givenAt(gap).map(({ shown }) => shown))].sort();
  }

  #commonestLevel(gap) {
    const given = this.#givenAt(gap).map(({ level }) => level);
    const count = (level) => given.filter((each) => each === level).length;
    return given.sort((one, other) => count(other) - count(one) || one - other)[0] ?? 1;
  }

  /** The edits that give a boundary with an undecided level the one that most annotators gave it. */
  takingCommonestLevel(gap) {
    return this.#lacksLevel(gap) ? this.annotation.levelling(gap, this.#commonestLevel(gap)) : [];
  }

  /** The boundaries whose level the annotators disagree on or have changed, except rejected ones. */
  get disputedLevels() {
    return this.#gathered
      .filter((decision) => this.stateOf(decision) !== "rejected")
      .flatMap((decision) => this.placesOf(decision))
      .filter((gap) => this.levelsAt(gap).length > 1 || this.isLevelChanged(gap));
  }

  #lacksLevel(gap) {
    const isDecided = this.annotation.has(gap) && this.annotation.mark("level", gap) !== null;
    return !isDecided && this.levelsAt(gap).length > 1;
  }

  hasOpenLevel(gap) {
    return this.#lacksLevel(gap) || this.isLevelChanged(gap);
  }

  get openLevels() {
    return this.disputedLevels.filter((gap) => this.hasOpenLevel(gap));
  }

  /** The units whose level is decided. Only then is it clear which of the annotators' labels belong to them. */
  get units() {
    return [...this.annotation.unitsAt.values()].flat().filter(({ start }) => !this.hasOpenLevel(start));
  }

  /**
   * The labels that the annotators gave this unit, or the one that starts at a rival gap.
   * @param {Pick<Unit, "start" | "level" | "kind">} unit
   */
  labelsOf(unit) {
    const labels = this.#givenAt(unit.start).map((given) => labelFor(unit, given));
    return [...new Set(labels.filter((label) => label && this.annotation.takesLabel(label)))];
  }

  /**
   * The edit that labels an unlabelled unit, if all the annotators who labelled it agree.
   * @param {Pick<Unit, "start" | "level" | "kind">} unit
   */
  takingLabel(unit) {
    const labels = this.labelsOf(unit);
    const takes = labels.length === 1 && this.annotation.mark(unit.kind, unit.start) === null;
    return takes ? [this.annotation.edit(unit.kind, unit.start, labels[0])] : [];
  }

  /** The titles that the annotators gave the segment that starts here, or at a rival gap. */
  titlesAt(gap) {
    return [...new Set(this.#givenAt(gap).map(({ opinion, start }) => opinion.titles[start]))].filter(Boolean);
  }

  /** The edit that titles an untitled segment, if all the annotators who titled it agree. */
  takingTitle(gap) {
    const titles = this.titlesAt(gap);
    const takes = titles.length === 1 && this.annotation.mark("heading", gap) === null;
    return takes ? [this.annotation.edit("heading", gap, titles[0])] : [];
  }

  /** The units whose labels the annotators differ on, or have changed. */
  get disputedLabels() {
    return this.units.filter((unit) => this.labelsOf(unit).length > 1 || this.isLabelChanged(unit));
  }

  get openLabels() {
    const isOpen = (unit) => this.annotation.mark(unit.kind, unit.start) === null || this.isLabelChanged(unit);
    return this.disputedLabels.filter(isOpen);
  }

  /** The gap of each open decision. A gap with several open decisions is listed once for each. */
  get #openPlaces() {
    return [
      ...this.open.map((decision) => this.placesOf(decision)[0]),
      ...this.openLevels,
      ...this.openLabels.map(({ start }) => start),
    ];
  }

  get openGaps() {
    return new Set(this.#openPlaces);
  }

  get openCount() {
    return this.#openPlaces.length;
  }

  // Opinions that have changed since the validator decided

  get hasChanges() {
    return [...this.openGaps].some((gap) => this.#changedQuestionsAt(gap).length > 0);
  }

  /** Whether an annotator has added, withdrawn or moved a boundary of a decision that was made. */
  isChanged(decision) {
    const { annotation } = this;
    if (!this.#made(decision)) return false;
    // A gap without a "seen" mark joined the decision later, so nobody had a boundary there at the time.
    const wasSeen = decision.span.some((gap) => seenAt(annotation, gap)?.boundary);
    const nobody = wasSeen && Object.fromEntries(this.opinions.map(({ name }) => [name, false]));
    return decision.span.some((gap) => {
      const disagreeing = this.opinions.filter(({ boundaries }) => boundaries.includes(gap) !== annotation.has(gap));
      return this.#hasChanged("boundary", gap, disagreeing, nobody);
    });
  }

  isLevelChanged(gap) {
    if (!this.annotation.has(gap)) return false;
    const others = this.#givenAt(gap).filter(({ shown }) => shown !== this.annotation.shownLevelOf(gap));
    return this.#hasChanged("level", gap, opinionsOf(others));
  }

  /** @param {Unit} unit */
  isLabelChanged(unit) {
    const { kind, start, label } = unit;
    const isUntouched = this.annotation.mark(kind, start) === null && !seenAt(this.annotation, start);
    if (isUntouched && !this.annotation.finished) return false;
    const others = this.#givenAt(start).filter((given) => labelFor(unit, given) !== (label || ""));
    return this.#hasChanged(kind, start, opinionsOf(others));
  }

  #hasChanged(question, gap, opinions, seenOtherwise = undefined) {
    if (!opinions.length) return false;
    return hasChanged(this.annotation, {
      question,
      answers: this.#answers(question, gap),
      seen: seenAt(this.annotation, gap)?.[question] ?? seenOtherwise,
      disagreeing: opinions.map(({ name }) => name),
    });
  }

  /** What the annotators say now, by name. */
  #answers(question, gap) {
    if (question === "boundary")
      return Object.fromEntries(this.opinions.map(({ name, boundaries }) => [name, boundaries.includes(gap)]));
    const answer = ({ opinion, start, level }) =>
      question === "level" ? level : LABEL_KINDS.map((kind) => opinion[TEXTS[kind]][start] ?? "");
    return Object.fromEntries(this.#givenAt(gap).map((given) => [given.opinion.name, answer(given)]));
  }

  /**
   * The edits that record which opinions the validator saw when they made these edits. Other changed questions at the
   * same gap stay open: keeping a boundary does not confirm its label.
   * @param {Edit[]} edits
   */
  confirming(edits) {
    const answered = new Map();
    for (const { kind, offset } of edits) {
      const gap = this.annotation.sentenceAt.get(offset);
      if (gap === undefined || !QUESTIONS.includes(kind)) continue;
      const span = (kind === "boundary" && this.decisionAt.get(gap)?.span) || [gap];
      for (const each of span) answered.set(each, [...(answered.get(each) ?? []), kind]);
    }
    return [...answered].map(([gap, kinds]) => {
      const waiting = this.#changedQuestionsAt(gap).filter((question) => !kinds.includes(question));
      const seen = QUESTIONS.filter((question) => !waiting.includes(question));
      return this.#seeing(gap, seen);
    });
  }

  /** The edits for Done, which confirms every decision as it stands. */
  get confirmingAll() {
    const gaps = new Set([...this.annotation.starts, ...this.votes.keys()]);
    return [...gaps].map((gap) => this.#seeing(gap, QUESTIONS));
  }

  #seeing(gap, questions) {
    const answers = questions.map((question) => [question, this.#answers(question, gap)]);
    return seeing(this.annotation, gap, Object.fromEntries(answers));
  }

  #changedQuestionsAt(gap) {
    const units = this.annotation.unitsAt.get(gap) ?? [];
    return [
      gap > 0 && this.isChanged(this.decisionAt.get(gap) ?? { gaps: [gap], span: [gap] }) && "boundary",
      this.isLevelChanged(gap) && "level",
      ...units.map((unit) => this.isLabelChanged(unit) && unit.kind),
    ].filter(Boolean);
  }
}

const opinionsOf = (given) => given.map(({ opinion }) => opinion);

/** The label that one annotator's boundary has for this unit, or "". */
function labelFor({ level, kind }, { opinion, start, shown }) {
  const finer = shown < level && opinion[TEXTS[`label_${level}`]][start];
  return finer || ((kind === "label" || shown === level) && opinion.labels[start]) || "";
}

/** Groups the gaps that people chose into decisions, the closest first. Nobody has two boundaries in one decision. */
function gather(votes) {
  let decisions = [...votes].sort(([one], [other]) => one - other).map(([gap, people]) => ({ gaps: [gap], people }));
  for (let distance = 1; distance <= NEAR; distance++) {
    const joined = [];
    for (const next of decisions) {
      const last = joined.at(-1);
      if (
        last &&
        next.gaps[0] - last.gaps.at(-1) <= distance &&
        next.gaps.at(-1) - last.gaps[0] <= NEAR &&
        !next.people.some((each) => last.people.includes(each))
      ) {
        joined[joined.length - 1] = { gaps: [...last.gaps, ...next.gaps], people: [...last.people, ...next.people] };
      } else joined.push(next);
    }
    decisions = joined;
  }
  const spanOf = ({ gaps }) => Array.from({ length: gaps.at(-1) - gaps[0] + 1 }, (_, index) => gaps[0] + index);
  const better = (best, gap) => (votes.get(gap).length > votes.get(best).length ? gap : best);
  return decisions.map((decision) => ({
    ...decision,
    span: spanOf(decision),
    favourite: decision.gaps.reduce(better),
  }));
}
