// Joins the editor's parts: holds the open essay and the cursor, runs commands and redraws.

import { el, fill, icon } from "../dom.js";
import { drawStatus } from "../save_status.js";
import { CallFailed, CONFLICT, call, GONE, whenBack } from "../server.js";
import { Annotation } from "./annotation.js";
import { BottomBar, TopBar } from "./bars.js";
import { SegmentColours } from "./colours.js";
import { COMMANDS, isAvailable } from "./commands.js";
import { divider, percent } from "./divider.js";
import { begin, goldNotice } from "./gold.js";
import { Inspector } from "./inspector.js";
import { Outline } from "./outline.js";
import { PAUSE_MS } from "./pace.js";
import { ProposedLabels } from "./proposed_labels.js";
import { Proposing } from "./proposing.js";
import { Prose } from "./prose.js";
import { followLink } from "./sharing.js";
import { guidelines, SidePanel } from "./side.js";
import { Summaries } from "./summaries.js";
import { Switch } from "./switch.js";
import { Validation } from "./validation.js";
import { annotationView, stepView } from "./views.js";

/** @import { Outbox } from "../outbox.js" */
/** @import { Edit, Proposal, Target } from "./messages.js" */

const CENTRAL = "The segment's central sentence: the one that stands for it best";

export class Editor {
  /** @type {Annotation | null} */
  annotation = null;
  /** @type {Validation | null} */
  validation = null;
  /** The cursor as a character offset, so that it keeps its place when sentences are split or joined. */
  #cursorOffset = 0;
  /** The essay whose text is on the page. */
  #loaded = null;
  /** Whether the person has put the cursor anywhere yet. */
  chosen = false;
  /** The pass of inference that the text shows, from 0, or null for the annotation. */
  step = null;
  /**
   * The gap that the person has reached while stepping through a proposal's best remaining gaps.
   * @type {{proposal: Proposal, gap: number} | null}
   */
  walk = null;
  /** The unit that was chosen in the outline. It applies while the cursor stays at its start. */
  #chosenUnit = null;
  #opening = 0;
  /** @type {Promise<void> | null} */
  #reloading = null;
  #busy = false;
  /**
   * Set while the person's own work is being started from somebody else's. Commands wait for it.
   * @type {Promise<boolean> | null}
   */
  #beginning = null;
  #redrawTimer = null;
  /** @type {Promise<unknown>} */
  #modelQueue = Promise.resolve();
  /** Whether the last thing done was a key press or a click that edits. More are then likely to follow at once. */
  typing = false;
  /** When "Done, next essay" opened this essay. */
  arrivedAt = -Infinity;

  /**
   * `navigate(target)` opens another essay, and `readdress(target)` puts the open one's new role into the URL.
   * @param {Outbox} outbox
   * @param {(target: Target) => Promise<void>} navigate
   * @param {(target: Target) => void} readdress
   */
  constructor(outbox, navigate, readdress) {
    this.outbox = outbox;
    this.navigate = navigate;
    this.readdress = readdress;
    this.bottom = new BottomBar((name) => this.run(name));
    this.prose = new Prose({
      choose: (gap) => (this.#beginning ? this.#beginning.then(() => this.choose(gap)) : this.choose(gap)),
      toggle: (gap) => this.run("toggle", gap),
    });
    const textSwitch = (name, symbol, title) =>
      new Switch(name, this.prose.element, Boolean(outbox.prefix), { symbol, title, onclick: () => this.run(name) });
    this.signposts = textSwitch("signposts", "signpost", "Mark signposts such as “However” (H)");
    this.numbers = textSwitch("numbers", "tag", "Number the sentences (#)");
    this.outline = new Outline(this);
    this.top = new TopBar((name) => this.run(name), [this.outline.button, this.numbers.button, this.signposts.button]);
    this.proposing = new Proposing(this);
    this.inspector = new Inspector(this);
    this.side = new SidePanel(() => this.draw(), Boolean(outbox.prefix));
    this.summaries = new Summaries(
      (levels) => this.askInTurn("describe", { levels, settings: this.proposing.settings }),
      () => this.draw(),
    );
    this.proposedLabels = new ProposedLabels(this);
    this.notices = el("div.sf-notices");
    this.text = el(
      "div.sf-text",
      {},
      this.proposing.controls,
      this.notices,
      // A live region must be in the page before its content changes, or it is not announced.
      el("div", { role: "status" }, this.proposing.progress),
      this.prose.element,
      el("div", { role: "status" }, this.bottom.toast),
    );
    this.frame = [
      this.top.element,
      el("div.sf-columns", {}, this.outline.element, this.text, this.side.element),
      this.bottom.element,
    ];
    this.element = el("div.sf-editor");
    this.element.addEventListener("pointerdown", () => this.bottom.dismiss());
    outbox.addEventListener("answer", (event) => this.#answered(/** @type {CustomEvent} */ (event).detail));
    outbox.addEventListener(
      "change",
      () => this.annotation && drawStatus(this.top.status, outbox, this.annotation.target),
    );
  }

  /** The gap before this sentence; 0 is the start of the essay. */
  get cursor() {
    return this.annotation?.sentenceAround(this.#cursorOffset) ?? 0;
  }

  set cursor(gap) {
    this.#cursorOffset = this.annotation.offsets[gap];
  }

  get usesModel() {
    const { blind, situation } = this.annotation.workspace;
    return !this.validation && !blind && !situation.lent;
  }

  get isAsking() {
    return this.element.lastElementChild?.localName === "dialog";
  }

  /** The unit to label: the one chosen in the outline, or the coarsest that starts the cursor's segment. */
  get unit() {
    const units = this.annotation.unitsAt.get(this.annotation.startOf(this.cursor));
    return (
      (this.#chosenUnit?.start === this.cursor && units.find(({ level }) => level === this.#chosenUnit.level)) ||
      units[0]
    );
  }

  get openSuggestions() {
    return [...this.annotation.suggestions.keys()].filter((gap) => this.annotation.kindOf(gap) === "suggested");
  }

  /** The gap that the walk over the best remaining gaps has reached, or 0. */
  get walkedTo() {
    return this.walk?.proposal === this.annotation.proposal ? this.walk.gap : 0;
  }

  /** Whether the text shows a percentage at this gap: it nearly passed, or it is offered as the best remaining gap. */
  isNearMiss(gap) {
    const { annotation } = this;
    if (!annotation.isOpen(gap) || annotation.kindOf(gap) !== null) return false;
    return annotation.isUncertain(gap) || gap === this.walkedTo || (annotation.isWhole && gap === annotation.bestGap());
  }

  /** Calls one of the editor's routes about the open essay. */
  ask(route, body = {}, options = {}) {
    const { target, workspace } = this.annotation;
    return call(`editor/${route}`, { ...target, split_revision: workspace.split_revision, ...body }, options);
  }

  /**
   * Like `ask`, for the model's routes. They use sentence numbers, so this first waits until the server has the same
   * sentences. Fails with a conflict if those change meanwhile.
   */
  async askModel(route, body, options) {
    const { annotation } = this;
    const { layout, target } = annotation;
    if ((annotation.hasPendingSentenceEdits || annotation.isStale) && !(await this.outbox.drained(target)))
      throw this.outbox.failureOf(target);
    while (annotation === this.annotation && annotation.isStale) await this.#catchUp();
    const isSame = () => annotation === this.annotation && annotation.layout === layout;
    if (!isSame()) throw new CallFailed("The essay's sentences have just changed: try again.", CONFLICT);
    const { workspace } = annotation;
    try {
      return await this.ask(route, body, options);
    } catch (error) {
      if (error.status !== CONFLICT || annotation !== this.annotation) throw error;
      await this.#catchUp();
      if (workspace.split_revision === annotation.workspace.split_revision || !isSame()) throw error;
      // The conflict came from a colleague's private change, which does not affect this person's essay. Try again.
      return this.askModel(route, body, options);
    }
  }

  /**
   * Like `askModel`, but one call at a time. These calls block while the model loads, and a browser opens only six
   * connections to a server, so in parallel they would leave none for saving.
   */
  askInTurn(route, body) {
    const { annotation } = this;
    const { layout } = annotation;
    const answer = this.#modelQueue.then(() => {
      if (annotation !== this.annotation || layout !== annotation.layout) throw new CallFailed("", CONFLICT);
      return this.askModel(route, body);
    });
    this.#modelQueue = answer.catch(() => {});
    return answer;
  }

  /** @param {Target} target */
  async open(target) {
    const opening = ++this.#opening;
    this.#close();
    const workspace = await call("editor/open", target).catch((error) => error);
    if (opening !== this.#opening) return;
    if (workspace instanceof CallFailed) {
      whenBack(workspace, () => opening === this.#opening && this.open(target));
      return this.#fail(workspace.status === GONE ? this.#whyGone(workspace.message) : workspace.message);
    }
    this.outbox.adoptLeftovers();
    this.annotation = new Annotation(workspace, this.outbox);
    this.colours = new SegmentColours();
    [this.cursor, this.chosen, this.#chosenUnit] = [0, false, null];
    this.outline.clear();
    fill(this.element, this.frame);
    this.draw();
    this.prose.element.scrollTop = 0;
    this.focus();
    if (this.usesModel && !this.annotation.proposal && workspace.awaits_proposal)
      this.proposing.first().then(() => followLink(this));
    else followLink(this);
  }

  /**
   * Fetches the essay again after a change on the server. With a `role`, switches to the person's work in that role.
   */
  async reload(role = this.annotation?.target.role) {
    const { annotation } = this;
    if (!annotation) return;
    const opening = ++this.#opening;
    const workspace = await this.ask("open", { role });
    if (opening !== this.#opening || annotation !== this.annotation) return;
    if (role !== annotation.target.role) this.readdress({ ...annotation.target, role });
    annotation.load(workspace);
    this.draw();
  }

  /** Reloads the essay. Concurrent callers share one request. */
  #catchUp() {
    this.#reloading ??= this.reload().finally(() => (this.#reloading = null));
    return this.#reloading;
  }

  /** Goes to the next essay of the queue, once this one's edits are saved. */
  async next() {
    const { target } = this.annotation;
    await this.whileBusy(async () => {
      const saved = await this.outbox.drained(target);
      if (!saved) return this.say("This essay is not saved yet. Go on when the top bar says that it is.");
      const { essay } = await call("editor/next", target);
      if (essay === null) return this.say("No other essay is waiting for you.");
      await this.navigate({ essay, role: target.role });
      this.arrivedAt = performance.now();
    });
  }

  /**
   * Ignores commands until `work` has finished.
   * @type {<T>(work: () => Promise<T>) => Promise<T>}
   */
  whileBusy(work) {
    this.#busy = true;
    return work().finally(() => (this.#busy = false));
  }

  /** Asks whether to start one's own work on somebody else's essay, and resolves to whether it can now be edited. */
  makeOwn() {
    const failed = (error) => {
      this.say(error.message);
      return false;
    };
    this.#beginning = begin(this)
      .catch(failed)
      .finally(() => (this.#beginning = null));
    return this.#beginning;
  }

  /** Runs a command at `gap` (a click) or at the cursor. `key` is the key that was pressed, if one was. */
  async run(name, gap, key) {
    const command = COMMANDS[name];
    if (this.#beginning && !(await this.#beginning)) return;
    if (!this.annotation || this.#busy) return;
    if (!isAvailable(this, command)) return command.levels ? this.say(this.#howToGetLevels) : undefined;
    this.bottom.dismiss();
    if (gap !== undefined) [this.cursor, this.chosen, this.#chosenUnit] = [gap, true, null];
    if (command.edits && this.step !== null) {
      this.showStep(null);
      // The step's boundaries are not the annotation's, so the one that the person meant to edit may not exist.
      if (name !== "leaveSteps") return this.say("Back at the result. Steps can be looked at, but not edited.");
    }
    if (command.edits && !command.unasked && this.annotation.isOthers && !(await this.makeOwn())) return;
    try {
      await command.run(this, key);
    } catch (error) {
      if (error.status === undefined) throw error;
      this.say(error.message);
      whenBack(error, () => this.bottom.toast.textContent === error.message && this.say(""));
    }
  }

  get #howToGetLevels() {
    if (!this.proposing.offersLevels) return "This project has only one level. Its leader can add more.";
    return `There is only one level. Choose more under Levels, ${this.usesModel ? "above the text" : "in Set-up"}.`;
  }

  /** @param {Edit[]} edits */
  act(edits) {
    this.annotation.act([...edits, ...(this.validation?.confirming(edits) ?? [])], this.cursor);
    this.changed();
  }

  /** The text around the cursor is drawn at once, and the rest of a long essay at the next pause. */
  changed() {
    this.draw(this.prose.around(this.cursor));
    if (this.chosen) this.prose.reveal(this.cursor);
    this.focusIfLost();
  }

  /** @param {import("./units.js").Unit} unit */
  chooseUnit(unit) {
    this.choose(unit.start, unit);
  }

  choose(gap, unit = null) {
    this.#chosenUnit = unit;
    this.cursor = Math.max(0, Math.min(gap, this.annotation.length - 1));
    this.chosen = true;
    this.changed();
  }

  showStep(step) {
    if (step === null) this.inspector.steps.pause();
    if (step === this.step) return;
    this.step = step;
    const added = this.inspector.trace?.steps[step];
    if (added?.length)
      this.choose(
        added.reduce((best, gap) => (Math.abs(gap - this.cursor) < Math.abs(best - this.cursor) ? gap : best)),
      );
    else this.draw();
  }

  say(message) {
    this.bottom.say(message);
  }

  focus() {
    this.prose.element.focus({ preventScroll: true });
  }

  focusIfLost() {
    if (document.activeElement === document.body) this.focus();
  }

  /** Draws the sentences in `stretch`, by default all, and everything around the text. */
  draw(stretch) {
    const { annotation, validation, prose } = this;
    if (!annotation) return;
    if (annotation.workspace !== this.#loaded) return this.#load();
    // Another tab can change the proposal, and with it the steps.
    if (!this.inspector.explains(annotation.proposal)) this.step = null;
    const { step } = this;
    stretch ??= [0, annotation.length];
    const [from, to] = stretch;
    clearTimeout(this.#redrawTimer);
    if (to - from < annotation.length) this.#redrawTimer = setTimeout(() => this.draw(), PAUSE_MS);
    const plain =
      step === null ? annotationView(annotation, stretch) : stepView(annotation, this.inspector.trace, step);
    const { starts, unitsAt, dividers } = validation?.extend(plain) ?? plain;
    const colours = (step === null ? this.colours : new SegmentColours()).assign(unitsAt);
    const central = [];
    starts.forEach((start, index) => {
      const end = starts[index + 1] ?? annotation.length;
      if (end <= from || start >= to) return;
      const { central_sentence } = this.summaries.at(start) ?? {};
      if (central_sentence >= start && central_sentence < end && end - start > 1) central.push(central_sentence);
      if (start < from) return;
      const described = (unit) => ({
        ...unit,
        time: annotation.workspace.times[start],
        phrases: this.summaries.phrasesOf(unit),
        proposed: this.proposedLabels.at(unit),
      });
      const units = unitsAt.get(start).map(described);
      Object.assign(dividers.get(start), {
        level: annotation.depth > 1 ? units[0].level : undefined,
        segment: { colour: colours.get(start), units, note: step === null && annotation.noteOf(start) },
      });
    });
    let colour = colours.get(starts.findLast((start) => start <= from));
    const run = (name, gap, level) => this.run(name, gap, level);
    const built = new Map([...dividers].map(([gap, facts]) => [gap, divider({ gap, ...facts }, run)]));
    prose.draw(stretch, built, (first) => {
      colour = colours.get(first) ?? colour;
      return validation ? { "data-colour": colour, style: validation.lanesAt(first) } : { "data-colour": colour };
    });
    prose.paint(
      "title",
      central.map((sentence) => [prose.sentenceElements[sentence], CENTRAL]),
      stretch,
    );
    prose.paint("data-mark", step === null ? this.#gapMarks(dividers, stretch) : [], stretch);
    prose.paint("data-excluded", this.#exclusions(stretch), stretch);
    this.outline.follow(unitsAt, colours, { mayLag: to - from < annotation.length });
    this.top.draw(annotation, this.usesModel);
    prose.paint("data-cursor", this.chosen ? [[prose.elementAt(this.cursor), ""]] : []);
    this.bottom.draw(this);
    validation?.draw(this.cursor);
    if (!this.usesModel) return;
    this.proposing.draw();
    this.proposedLabels.follow();
    if (annotation.proposal) this.summaries.follow(unitsAt);
    this.inspector.follow(starts, colours);
  }

  /** The small signs inside the text: a removed boundary, a gap that was ruled out, the percentage of a near miss. */
  *#gapMarks(dividers, [from, to]) {
    const { annotation, prose } = this;
    if (!annotation.proposal) return;
    for (let gap = Math.max(1, from); gap < to; gap++) {
      if (dividers.has(gap) || annotation.excluded.has(gap) || annotation.isHidden(gap)) continue;
      if (annotation.proposed.has(gap)) yield [prose.gapElements[gap], "removed"];
      else if (!annotation.isOpen(gap)) yield [prose.gapElements[gap], "ruled out"];
      else if (this.isNearMiss(gap)) yield [prose.gapElements[gap], percent(annotation.probabilityOf(gap))];
    }
  }

  /** The excluded sentences. The last one of each run gets the caption. */
  *#exclusions([from, to]) {
    const { excluded } = this.annotation;
    for (const sentence of excluded) {
      if (sentence >= from && sentence < to)
        yield [this.prose.sentenceElements[sentence], excluded.has(sentence + 1) ? "" : "not the essay"];
    }
  }

  /** Rebuilds the text, after the essay was fetched or the person changed its sentences. */
  #load() {
    const { workspace } = this.annotation;
    const { scrollTop } = this.prose.element;
    [this.#loaded, this.#chosenUnit] = [workspace, null];
    const handlers = { choose: (gap) => this.choose(gap), run: (name, gap, value) => this.run(name, gap, value) };
    this.validation = workspace.role === "validator" ? new Validation(this.annotation, handlers) : null;
    this.step = null;
    this.summaries.clear();
    this.inspector.clear();
    this.prose.load(workspace);
    this.element.classList.toggle("without-model", !this.usesModel);
    this.proposing.controls.hidden = !this.usesModel;
    this.element.style.setProperty("--sf-lanes-width", `${this.validation?.width ?? 0}px`);
    const notice = (text) => el("p.sf-notice", { dir: "auto" }, icon("info"), text);
    fill(this.notices, goldNotice(this), workspace.situation.notices.map(notice), this.validation?.legend);
    /** @type {[string, HTMLElement][]} */
    const parts = [
      this.validation && ["Decisions", this.validation.panel],
      this.usesModel && ["How the model decided", this.inspector.element],
      (workspace.guidelines || workspace.labels.length > 0) && ["Guidelines", guidelines(workspace)],
    ];
    this.side.load(new Map(parts.filter(Boolean)));
    drawStatus(this.top.status, this.outbox, this.annotation.target);
    this.draw();
    this.prose.element.scrollTop = scrollTop;
    if (this.chosen) this.prose.reveal(this.cursor);
  }

  async #answered(answer) {
    const { annotation } = this;
    if (!annotation || !this.outbox.sameTarget(answer, annotation.target)) return;
    if (answer.gone) return this.#fail(this.#whyGone(answer.gone));
    if (annotation.isDiscarded(answer)) return this.open(annotation.target);
    if (answer.refused.length) this.bottom.say(answer.refused.join(" "), { lasts: true });
    if (annotation.receive(answer)) this.draw();
    const { stamp, basis } = annotation.workspace.situation;
    const hasNews = answer.stamp !== undefined && answer.stamp !== stamp;
    if (!(annotation.isStale || hasNews) || this.#reloading || this.#beginning || this.#busy) return;
    // If this fails, the next answer finds the essay still stale and tries again.
    await this.#catchUp().catch(() => {});
    if (basis !== annotation.workspace.situation.basis) this.say("The annotators' work has changed, and was reloaded.");
  }

  /** Closes the essay, and cancels its pending requests and timers. */
  #close() {
    this.annotation = null;
    this.bottom.dismiss();
    this.proposing.cancel();
    this.proposedLabels.clear();
    this.summaries.clear();
    this.inspector.clear();
  }

  /** The message for an essay that is gone. The outbox has no `prefix` only in the demo. */
  #whyGone(message) {
    return this.outbox.prefix
      ? message
      : "This essay is gone: it was deleted, or the demo has forgotten your earlier visit.";
  }

  #fail(message) {
    this.#close();
    const library = el("a", { href: "library" }, "Go to the library");
    fill(this.element, el("div.sf-empty", { role: "alert" }, el("h3", {}, message), el("p", {}, library)));
  }
}
