// One person's annotation in the browser: the server's state with the pending edits on top.
//
// Every edit sets the value of one (kind, offset), so undo sets the earlier value. Edits use character offsets, but
// this class's methods use sentence numbers. A boundary has the number of the sentence after it. The server applies the
// same rules in annotations/editor/draft.py.

import { ESSAY_KINDS, onSentences, withMarks } from "./sentences.js";
import { unitsAt } from "./units.js";

/** @import { Outbox } from "../outbox.js" */
/** @import { Edit, Kind, Proposal, Saved, Target, Value, Workspace } from "./messages.js" */

// A gap is a near miss when its probability is at least NEAR_MISS times the threshold, plus NEAR_MISS_MARGIN.
const NEAR_MISS = 0.4;
const NEAR_MISS_MARGIN = 0.02;
const DEFAULT_THRESHOLD = 0.25;

/** The value of "taken_from" for a boundary that came from no proposal. Otherwise it is the proposal's id. */
const BY_HAND = 0;

/** Each kind of text that a segment's start can have, with the field in which a proposal or an opinion has it. */
export const TEXTS = { label: "labels", label_2: "labels_2", label_3: "labels_3", note: "notes", heading: "titles" };
const TEXT_KINDS = /** @type {Kind[]} */ (Object.keys(TEXTS));

/** @type {Record<string, Kind>} For each kind of label, the kind of mark that says what was proposed in its place. */
export const PROPOSED = { label: "proposed_label", label_2: "proposed_label_2", label_3: "proposed_label_3" };

const name = (kind, offset) => `${kind}:${offset}`;

/** @type {(mark: string, value: Value) => Edit} */
function named(mark, value) {
  const [kind, offset] = mark.split(":");
  return { kind: /** @type {Kind} */ (kind), offset: Number(offset), value };
}

/** The actions of a stack that come after its last Done or Reopen. */
const sinceFinishing = (actions) =>
  actions.slice(actions.findLastIndex(({ changes }) => changes.some(({ kind }) => kind === "finished")) + 1);

export class Annotation {
  #marks = new Map();
  #units = null;
  #olderAnswers = 0;
  #undone = [];
  #done = [];
  /** The offsets of ruled-out gaps that a boundary was moved onto. They are ruled out again when it moves away. */
  #crossed = new Set();
  /**
   * The essay as the server last sent it.
   * @type {Workspace}
   */
  #served;
  #servedStarts = new Set();
  /** The marks that `workspace` was built from, as a string, to detect when it must be rebuilt. */
  #essayMarks = null;
  /**
   * Each proposal as it was received, with the sentence offsets that its numbers refer to.
   * @type {Map<number, {proposal: Proposal, offsets: number[]}>}
   */
  #received = new Map();
  /** @type {Map<number, Proposal>} */
  #proposals = new Map();
  /** A cache key that changes with the model's input: the sentences, the exclusions and the headings. */
  layout = "";
  /** @type {string[]} */
  sentences = [];
  /** @type {number[]} */
  offsets = [];
  /**
   * Boundaries that "Suggest again" offered.
   * @type {Map<number, Proposal>}
   */
  suggestions = new Map();
  /**
   * The essay with the person's changes to it, including pending ones. It is replaced whenever it changes.
   * @type {Workspace}
   */
  workspace;
  /** @type {Saved} */
  saved;
  /** @type {Proposal | null} */
  proposal;
  /** @type {Target} */
  target;

  /**
   * @param {Workspace} workspace
   * @param {Outbox} outbox
   */
  constructor(workspace, outbox) {
    this.outbox = outbox;
    this.load(workspace);
  }

  /**
   * Loads the essay from the server. The undo history is kept, since offsets do not change with the sentences.
   * @param {Workspace} workspace
   */
  load(workspace) {
    this.#served = workspace;
    this.#servedStarts = new Set(workspace.offsets);
    this.#essayMarks = null;
    this.target = { essay: workspace.id, role: workspace.role };
    if (workspace.situation.lent) this.forgetActions();
    const { proposal, offsets } = workspace;
    if (proposal) this.#received.set(proposal.id, { proposal, offsets });
    this.receive(workspace);
  }

  /** @param {Proposal} proposal Its numbers must refer to the current sentences. */
  remember(proposal) {
    this.#received.set(proposal.id, { proposal, offsets: this.offsets });
    if (proposal.id !== this.proposal?.id) this.#proposals.set(proposal.id, proposal);
  }

  /** A received proposal by its id, renumbered for the current sentences. */
  proposalWith(id) {
    const received = this.#received.get(id);
    if (received && !this.#proposals.has(id))
      this.#proposals.set(id, onSentences(received.proposal, received.offsets, this.offsets));
    return this.#proposals.get(id) ?? null;
  }

  /**
   * Merges in the server's state. Returns whether that changes what is shown; usually it only confirms our own edits.
   * @param {Saved} saved
   */
  receive(saved) {
    const [before, proposal] = [this.#marks, this.proposal];
    // While somebody else's work is shown, the server's answers are about the person's own, which is empty.
    if (this.#served.situation.lent) this.saved = { ...this.#served, split_revision: saved.split_revision };
    else if (!(saved.revision < this.saved?.revision)) this.saved = saved;
    this.#marks = new Map(this.saved.marks.map(([kind, offset, value]) => [name(kind, offset), value]));
    for (const { kind, offset, value } of this.outbox.pending(this.target)) this.#marks.set(name(kind, offset), value);
    this.#recompute();
    const differs = (mark) => (before.get(mark) ?? null) !== (this.#marks.get(mark) ?? null);
    return proposal !== this.proposal || [...before.keys(), ...this.#marks.keys()].some(differs);
  }

  /**
   * Whether the work was discarded elsewhere, which shows as a lower revision in the outbox's response. One response
   * can simply be older than an essay that was fetched meanwhile, so it takes two in a row.
   * @param {Saved} saved
   */
  isDiscarded(saved) {
    this.#olderAnswers = saved.revision < this.saved.revision ? this.#olderAnswers + 1 : 0;
    return this.#olderAnswers > 1;
  }

  /** Whether the server has sentences or a proposal that this tab has not fetched yet. */
  get isStale() {
    const id = this.#proposalId;
    return this.saved.split_revision > this.#served.split_revision || (id !== null && !this.#received.has(id));
  }

  /** Whether a split, a join, an exclusion or a heading has yet to reach the server. */
  get hasPendingSentenceEdits() {
    return this.outbox.pending(this.target).some(({ kind }) => ESSAY_KINDS.includes(kind));
  }

  /** The sentence that holds the character at this offset. */
  sentenceAround(offset) {
    return this.sentenceAt.get(offset) ?? this.offsets.findLastIndex((start, sentence) => !sentence || start < offset);
  }

  get length() {
    return this.sentences.length;
  }

  /** How many levels are shown. A deeper boundary is drawn at the deepest shown level, but keeps its own. */
  get depth() {
    const { levels, chooses_levels } = this.workspace;
    return (chooses_levels && this.proposal?.settings.levels) || levels;
  }

  get unitsAt() {
    this.#units ??= unitsAt(
      this.starts,
      this,
      (start) => this.levelOf(start),
      (kind, start) => this.textOf(kind, start),
    );
    return this.#units;
  }

  get topicCount() {
    return this.starts.filter((start) => this.unitsAt.get(start)[0].level === 1).length;
  }

  takesLabel(label) {
    return !this.workspace.closed_labels || this.workspace.labels.includes(label);
  }

  get finished() {
    return this.mark("finished", 0) === true;
  }

  /** Whether Done has nothing left to do. */
  get isSettled() {
    const { bar, gold, lent } = this.workspace.situation;
    if (this.workspace.role === "annotator" || bar) return this.finished || Boolean(bar);
    return this.finished && Boolean(gold?.own || lent) && !gold.outdated;
  }

  /** Whether the essay is read-only, or the person must first confirm that they want to start their own work. */
  get isOthers() {
    const { bar, lent, uninvited } = this.workspace.situation;
    return Boolean(bar || lent) || (uninvited && !this.isBegun);
  }

  get #proposalId() {
    return this.#marks.get(name("proposal", 0)) ?? this.saved.proposal_id;
  }

  /**
   * The value of `kind` at a sentence; "finished" and "proposal" belong to the whole essay and lie at offset 0.
   * @param {Kind} kind
   * @param {number} sentence
   */
  mark(kind, sentence) {
    return this.#marks.get(name(kind, this.#offsetOf(kind, sentence))) ?? null;
  }

  has(boundary) {
    return boundary > 0 && (this.mark("boundary", boundary) ?? this.proposed.has(boundary));
  }

  startOf(sentence) {
    return this.boundaries.findLast((boundary) => boundary <= sentence) ?? 0;
  }

  /** A boundary's level: the proposal's until the person accepts or sets the boundary, and their own from then on. */
  levelOf(gap) {
    if (gap && this.mark("boundary", gap)) return this.mark("level", gap) ?? 1;
    return this.#offerOf(gap)?.levels[gap] ?? 1;
  }

  shownLevelOf(gap) {
    return Math.min(this.levelOf(gap), this.depth);
  }

  /**
   * A segment's label or note. "label" is for the coarsest unit that starts there; finer ones have a kind for each
   * level.
   * @param {Kind} kind
   * @param {number} start
   */
  textOf(kind, start) {
    return this.mark(kind, start) ?? this.proposal?.[TEXTS[kind]]?.[start] ?? "";
  }

  labelOf(start) {
    return this.textOf("label", start);
  }

  noteOf(start) {
    return this.textOf("note", start);
  }

  /** The person's title for the segment, else the method's. */
  titleOf(start) {
    return this.textOf("heading", start);
  }

  probabilityOf(boundary) {
    return (this.suggestions.get(boundary) ?? this.proposal)?.probabilities?.[boundary - 1] ?? null;
  }

  /** Where a moved boundary was proposed, or null. */
  originOf(boundary) {
    const origin = this.sentenceAt.get(this.mark("moved_from", boundary));
    return origin === undefined || this.has(origin) ? null : origin;
  }

  /** A gap's status: heading, tentative, proposed, accepted, moved, added, suggested, removed, ruled out, or null. */
  kindOf(gap) {
    const decision = this.mark("boundary", gap);
    if (!this.has(gap)) {
      if (this.isHidden(gap)) return null;
      if (decision === null) return this.suggestions.has(gap) ? "suggested" : null;
      return this.proposed.has(gap) ? "removed" : "ruled out";
    }
    if (!this.#isAsOffered(gap)) return this.originOf(gap) === null ? "added" : "moved";
    if (this.headings.has(gap)) return "heading";
    if (this.#isAccepted(gap) || this.finished) return "accepted";
    return this.tentative.has(gap) ? "tentative" : "proposed";
  }

  /** Whether the model was unsure of a gap that the person has not decided: a weak boundary or a near miss. */
  isUncertain(gap) {
    if (this.mark("boundary", gap) !== null || this.finished || this.excluded.has(gap)) return false;
    if (this.proposed.has(gap)) return this.tentative.has(gap);
    return this.probabilityOf(gap) >= NEAR_MISS * (this.proposal?.threshold ?? DEFAULT_THRESHOLD) + NEAR_MISS_MARGIN;
  }

  /** Whether a gap has no boundary, and the person has not ruled one out. */
  isOpen(gap) {
    return gap > 0 && !this.has(gap) && this.mark("boundary", gap) === null;
  }

  /** The most probable open gap, or with `from` the next one down (1) or up (-1) the proposal's ranking. */
  bestGap(from = 0, direction = 1) {
    const ranked = this.proposal?.best_gaps ?? [];
    let place = (from ? ranked.indexOf(from) : -1) + direction;
    while (place in ranked && !this.isOpen(ranked[place])) place += direction;
    return ranked[place];
  }

  /** Whether the proposal has no boundary, and the person has neither added one nor finished. */
  get isWhole() {
    return this.proposal?.boundaries.length === 0 && !this.boundaries.length && !this.finished;
  }

  get ruledOut() {
    return [...this.offsets.keys()].filter((gap) => gap && this.mark("boundary", gap) === false);
  }

  /** The boundaries that a new proposal must keep: the person's, and those with an imported label or note. */
  get fixedBoundaries() {
    return this.boundaries.filter((gap) => this.mark("boundary", gap) || this.#hasText(gap));
  }

  /**
   * The person's decisions for a request to the model: these boundaries as barriers, and the gaps that are ruled out.
   */
  givenToModel(barriers) {
    const levels = barriers.map((gap) => [gap, this.shownLevelOf(gap)]).filter(([, level]) => level > 1);
    return { barriers, levels: Object.fromEntries(levels), ruled_out: this.ruledOut };
  }

  /** Whether the person has done more than change the model's settings. */
  get hasDecisions() {
    return [...this.#marks].some(([mark, value]) => value !== null && !mark.startsWith("proposal:"));
  }

  get isBegun() {
    return this.canUndo || this.canRedo || this.saved.revision > 0 || this.outbox.pending(this.target).length > 0;
  }

  /**
   * Replaces the undecided suggestions with this proposal's boundaries at open gaps, and returns those gaps.
   * @param {Proposal} [proposal]
   */
  offer(proposal) {
    if (proposal) this.remember(proposal);
    const found = proposal?.boundaries.filter((gap) => this.isOpen(gap)) ?? [];
    this.suggestions = new Map([...this.suggestions].filter(([gap]) => this.mark("boundary", gap) !== null));
    for (const gap of found) this.suggestions.set(gap, proposal);
    return found;
  }

  #isAccepted(gap) {
    return Boolean(this.mark("boundary", gap)) && !this.mark("undecided", gap);
  }

  /** Whether this boundary is unaccepted, and kept only so that its imported label or note is not lost. */
  #isKeptForTexts(gap) {
    return Boolean(this.mark("boundary", gap) && this.mark("undecided", gap));
  }

  /** Whether a proposed boundary here is hidden because the sentences beside it were excluded. */
  isHidden(gap) {
    return this.mark("boundary", gap) === false && Boolean(this.mark("undecided", gap));
  }

  #hasText(start) {
    return TEXT_KINDS.some((kind) => this.#lastingText(kind, start));
  }

  /** A text that outlasts its proposal. A title does so only if the person set it. */
  #lastingText(kind, start) {
    return kind === "heading" ? this.mark(kind, start) : this.textOf(kind, start);
  }

  /** The proposal that offers a boundary at this gap. */
  #offerOf(gap) {
    return this.proposed.has(gap) ? this.proposal : this.suggestions.get(gap);
  }

  #offerAt(gap) {
    return this.#offerOf(gap)?.id ?? BY_HAND;
  }

  #sourceOf(boundary) {
    return this.mark("taken_from", boundary) ?? this.#offerAt(boundary);
  }

  /** Whether a boundary came from the model or an annotator, and has not been moved. */
  #isAsOffered(boundary) {
    if (this.voted.has(boundary)) return true;
    return this.mark("moved_from", boundary) === null && this.#sourceOf(boundary) !== BY_HAND;
  }

  /**
   * @param {Kind} kind
   * @param {number} sentence
   * @param {Value} value
   * @returns {Edit}
   */
  edit(kind, sentence, value) {
    return { kind, offset: this.#offsetOf(kind, sentence), value };
  }

  #offsetOf(kind, sentence) {
    return kind === "finished" || kind === "proposal" ? 0 : this.offsets[sentence];
  }

  /**
   * Applies edits as one action. `cursor` is the sentence that undo and redo return to.
   * @param {Edit[]} edits
   * @param {number} cursor
   */
  act(edits, cursor) {
    const offset = this.offsets[cursor];
    const { changes, reverse } = this.#apply(edits);
    if (!changes.length) return;
    this.#done.push({ changes, reverse, offset });
    this.#undone = [];
  }

  /**
   * Bases the annotation on another proposal that was passed to `remember`. Undo skips this change.
   * @param {number} id
   */
  restOn(id) {
    if (id !== this.#proposalId) this.#apply([this.edit("proposal", 0, id)]);
  }

  /** Clears the undo history, for when the work was overwritten or became the gold. */
  forgetActions() {
    [this.#done, this.#undone] = [[], []];
  }

  get canUndo() {
    return this.#done.length > 0;
  }

  get canRedo() {
    return this.#undone.length > 0;
  }

  /** Undoes the last action, and returns the sentence where it took place, if there was one. */
  undo() {
    return this.#replay(this.#done, this.#undone, "reverse");
  }

  redo() {
    return this.#replay(this.#undone, this.#done, "changes");
  }

  /** The edits that accept the boundary at a gap, or add one there. Empty if it is accepted already. */
  setting(gap, level = this.levelOf(gap)) {
    if (this.#isKeptForTexts(gap)) return [this.edit("undecided", gap, null)];
    if (gap === 0 || this.mark("boundary", gap)) return [];
    const source = this.edit("taken_from", gap, this.#offerAt(gap));
    return [this.edit("boundary", gap, true), source, this.#level(gap, level)];
  }

  /** The edits that accept or add a boundary at this gap, and set its level. */
  levelling(gap, level) {
    return [...this.setting(gap, 1), this.edit("level", gap, level)];
  }

  #level(gap, level) {
    return this.edit("level", gap, level > 1 ? level : null);
  }

  /** The edits that rule a gap out, so that no later proposal uses it. Its labels and note are removed too. */
  removing(gap) {
    return this.#emptying(gap, true);
  }

  /** Like `removing`, but does not rule out the gap of an unlabelled boundary that the person added themselves. */
  clearing(gap) {
    const isBare = this.mark("moved_from", gap) === null && !this.#hasText(gap);
    return this.#emptying(gap, !(isBare && this.#isOnlyTheirs(gap)));
  }

  #isOnlyTheirs(gap) {
    return this.has(gap) && !this.#isAsOffered(gap) && !this.proposed.has(gap);
  }

  #emptying(gap, isRuledOut) {
    // Undo runs these backwards. A text or level must not come back before its boundary, since that implies accepting.
    const kinds = /** @type {Kind[]} */ (["undecided", ...TEXT_KINDS, ...Object.values(PROPOSED), "level"]);
    return [
      ...kinds.map((kind) => this.edit(kind, gap, null)),
      this.edit("boundary", gap, isRuledOut ? false : null),
      this.edit("taken_from", gap, null),
      this.edit("moved_from", gap, null),
    ];
  }

  /** The edits that hide a proposed boundary without recording it as the person's decision. */
  hiding(gap) {
    return [this.edit("boundary", gap, false), this.edit("undecided", gap, true)];
  }

  /** The edits that start a sentence at this offset. Both parts are excluded, or neither. */
  splitting(offset) {
    const isExcluded = this.excluded.has(this.sentenceAround(offset));
    const earlier = this.#marks.get(name("excluded", offset)) ?? isExcluded;
    /** @type {Edit[]} */
    const edits = [{ kind: "sentence", offset, value: true }];
    if (earlier !== isExcluded) edits.push({ kind: "excluded", offset, value: isExcluded });
    return edits;
  }

  /** The edits that exclude the sentences from `first` up to `end`, or include them again. */
  excluding(first, end, value) {
    const edits = this.offsets.slice(first, end).map((_, index) => this.edit("excluded", first + index, value));
    // A part that was just split off would otherwise inherit the exclusion of the sentence before it.
    const follows = end < this.length && !this.#servedStarts.has(this.offsets[end]);
    return follows ? [...edits, this.edit("excluded", end, this.excluded.has(end))] : edits;
  }

  /**
   * The edits of Done. They include the proposal on screen, since another tab may have changed it meanwhile.
   * @returns {Edit[]}
   */
  get finishing() {
    const done = this.edit("finished", 0, true);
    return this.proposal ? [this.edit("proposal", 0, this.proposal.id), done] : [done];
  }

  /** The edits that move a boundary, with its origin, level, labels, note and title, to a gap that has none. */
  moving(from, to) {
    const origin = this.#isAsOffered(from) ? from : this.originOf(from);
    const isMoved = origin !== null && origin !== to && !this.voted.has(to);
    const source = origin === null ? BY_HAND : this.#sourceOf(from) || this.#offerAt(origin);
    const edits = [
      ...this.#emptying(from, this.#crossed.delete(this.offsets[from]) || !this.#isOnlyTheirs(from)),
      this.edit("boundary", to, true),
      this.edit("taken_from", to, source),
      this.edit("moved_from", to, isMoved ? this.offsets[origin] : null),
      this.mark("boundary", from)
        ? this.edit("level", to, this.mark("level", from))
        : this.#level(to, this.levelOf(from)),
    ];
    if (this.mark("boundary", to) === false) this.#crossed.add(this.offsets[to]);
    return [...edits, ...this.carrying(from, to)];
  }

  /** The edits that move one segment's labels, note and title to another start. */
  carrying(from, to) {
    // An empty string overrides the imported text of a boundary that was removed there.
    // It also keeps a proposed label away that the person has cleared.
    const isCleared = (kind) => kind in PROPOSED && this.mark(PROPOSED[kind], from) && this.mark(kind, from) === "";
    const none = (kind) => (this.proposal?.[TEXTS[kind]]?.[to] || isCleared(kind) ? "" : null);
    const carry = (kind) => [this.edit(kind, from, null), this.edit(kind, to, this.textOf(kind, from) || none(kind))];
    return [...TEXT_KINDS, ...Object.values(PROPOSED)].flatMap(carry);
  }

  #replay(from, to, edits) {
    const action = from.pop();
    if (!action) return undefined;
    to.push(action);
    this.#apply(action[edits]);
    return this.sentenceAround(action.offset);
  }

  /**
   * Applies and sends the edits that change something, each after the edits that it implies. Returns them and their
   * reverse.
   * @param {Edit[]} edits
   */
  #apply(edits) {
    const [changes, reverse] = [[], []];
    for (const wanted of edits) {
      for (const edit of [...this.#impliedBy(wanted), wanted]) {
        const { kind, offset, value } = edit;
        const marked = this.#marks.get(name(kind, offset)) ?? null;
        if (value === marked && kind !== "sentence" && kind !== "proposal") continue;
        changes.push(edit);
        if (kind !== "proposal") reverse.push({ ...edit, value: this.#before(edit) ?? marked });
        this.#marks.set(name(kind, offset), value);
      }
    }
    this.#recompute();
    if (changes.length) this.outbox.add(this.target, changes);
    return { changes, reverse: reverse.reverse() };
  }

  /**
   * The value that undoes an edit, if that is not simply the old mark. An imported heading, for example, has no mark.
   * @param {Edit} edit
   */
  #before({ kind, offset, value }) {
    if (kind === "sentence" || kind === "finished") return !value;
    const sentence = this.sentenceAt.get(offset);
    if (sentence === undefined) return undefined;
    if (kind === "excluded") return this.excluded.has(sentence);
    return kind === "heading_level" ? (this.headingLevels.get(sentence) ?? 0) : undefined;
  }

  /**
   * The edits to apply before this one, so that later changes neither undo nor add to the person's decisions. For
   * example, labelling a proposed segment also accepts its boundary.
   * @param {Edit} edit
   * @returns {Edit[]}
   */
  #impliedBy({ kind, offset, value }) {
    const gap = this.sentenceAt.get(offset);
    const isUnmarked = (each) => each > 0 && this.mark("boundary", each) === null;
    const accepting = (each) => (isUnmarked(each) || this.#isKeptForTexts(each) ? this.setting(each) : []);
    if (kind in TEXTS || kind === "level") return value || this.#isKeptForTexts(gap) ? accepting(gap) : [];
    if (kind === "boundary") {
      /** @type {Edit[]} */
      const edits = [{ kind: "undecided", offset, value: null }];
      const isJoined = value && this.#marks.get(name("sentence", offset)) === false;
      return isJoined ? [...edits, { kind: "sentence", offset, value: true }] : edits;
    }
    // When a split is undone, hide a boundary that a later proposal has put there.
    if (kind === "sentence") return !value && isUnmarked(gap) && this.has(gap) ? this.hiding(gap) : [];
    // False undoes Done. Null reopens the essay, and the boundaries that Done accepted stay accepted.
    if (kind === "finished" && value === null && this.finished) return this.boundaries.flatMap(accepting);
    if (kind !== "proposal" || value === this.#proposalId) return [];
    const leftOver = [...this.offsets.keys()].filter((each) => this.isOpen(each) && this.#hasText(each));
    return [
      ...leftOver.flatMap((each) => TEXT_KINDS.map((text) => this.edit(text, each, null))),
      ...this.starts.filter((start) => this.#hasText(start)).flatMap((start) => this.#keepingTexts(start)),
    ];
  }

  /**
   * The edits that keep an imported label or note, and its boundary, when the proposal changes, without accepting it.
   */
  #keepingTexts(start) {
    const inherited = TEXT_KINDS.filter((kind) => this.mark(kind, start) === null && this.#lastingText(kind, start));
    const texts = inherited.map((kind) => this.edit(kind, start, this.textOf(kind, start)));
    if (!start || this.#isAccepted(start) || (this.#isKeptForTexts(start) && !texts.length)) return texts;
    return [...this.setting(start), ...texts, this.edit("undecided", start, true)];
  }

  /** Recomputes the sentences, the proposal and the boundaries from the marks. */
  #recompute() {
    const marks = [...this.#marks].filter(([, value]) => value !== null).map(([mark, value]) => named(mark, value));
    this.#recomputeEssay(marks);
    const proposal = this.proposalWith(this.#proposalId);
    if (proposal !== this.proposal) {
      // Undoing Reopen, or redoing Done, would now accept boundaries other than those that the person saw.
      if (proposal?.id !== this.proposal?.id)
        [this.#done, this.#undone] = [this.#done, this.#undone].map(sinceFinishing);
      this.proposal = proposal;
      this.proposed = new Set(proposal?.boundaries);
      this.tentative = new Set(proposal?.tentative);
    }
    const boundaries = new Set(this.proposed);
    for (const { kind, offset, value } of marks) {
      const gap = kind === "boundary" && this.sentenceAt.get(offset);
      if (gap && value) boundaries.add(gap);
      else if (gap) boundaries.delete(gap);
    }
    this.boundaries = [...boundaries].sort((one, other) => one - other);
    this.starts = [0, ...this.boundaries];
    this.#units = null;
  }

  /** @param {Edit[]} marks */
  #recomputeEssay(marks) {
    const isInside = (offset) => !this.#servedStarts.has(offset) || this.#marks.get(name("sentence", offset)) === false;
    const own = marks.filter(
      ({ kind, offset }) => ESSAY_KINDS.includes(kind) || (kind === "boundary" && isInside(offset)),
    );
    const [before, isLoaded] = [this.#essayMarks, this.#essayMarks === null];
    this.#essayMarks = JSON.stringify(own);
    if (before === this.#essayMarks) return;
    const workspace = own.length ? withMarks(this.#served, own) : this.#served;
    const { sentences, offsets, excluded, headings, heading_levels, opinions } = workspace;
    const layout = JSON.stringify([offsets, excluded, headings, heading_levels]);
    if (layout === this.layout && !isLoaded) return;
    const offered = [...this.suggestions].map(([gap, { id }]) => [this.offsets[gap], id]);
    [this.workspace, this.layout, this.sentences, this.offsets] = [workspace, layout, sentences, offsets];
    this.sentenceAt = new Map(offsets.map((offset, sentence) => [offset, sentence]));
    this.excluded = new Set(excluded);
    this.headings = new Set(headings);
    this.headingLevels = new Map(headings.map((sentence, index) => [sentence, heading_levels[index]]));
    this.voted = new Set(opinions.flatMap((opinion) => opinion.boundaries));
    this.#proposals = new Map();
    this.suggestions = new Map();
    for (const [offset, id] of offered) {
      const gap = this.sentenceAt.get(offset);
      if (gap && !this.excluded.has(gap)) this.suggestions.set(gap, this.proposalWith(id));
    }
  }
}
