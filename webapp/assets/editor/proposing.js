// Asking the model: the first proposal, the controls that ask for another, and "Suggest again".

import { button, counted, el, fill, tell } from "../dom.js";
import { call, whenBack } from "../server.js";
import { confirm } from "./dialogs.js";

/** @import { Editor } from "./editor.js" */
/** @import { Proposal } from "./messages.js" */

const GRANULARITIES = {
  auto: "Chosen from the essay's length",
  fine: "Every small turn of subject",
  medium: "Segments of about nine sentences",
  coarse: "Only the main parts",
};
/** With levels, a granularity other than fine makes no difference. */
const OUTLINES = {
  auto: "From the main parts down",
  fine: "Down to every small turn of subject",
};
const DEFAULTS = { granularity: "auto", sensitivity: 0, segments: null, paragraphs: true, decoding: "peak", levels: 1 };
const PROGRESS_MS = 300;
/** The extra polling delay for each place in the queue, so that a crowd's polls do not hold up saving. */
const QUEUE_MS = 100;

export class Proposing {
  controls = el("div.sf-controls");
  progress = el("div.sf-progress", { hidden: true });
  #request = 0;
  #drawn = null;
  #earlierId = null;
  /** The name of the method that the person picked in the menu. */
  #picked = null;
  /** @type {AbortController | null} */
  #asking = null;

  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
    const title = "Back to the previous proposal (V)";
    this.back = button({ symbol: "history", title, look: "quiet", onclick: () => editor.run("previousProposal") });
  }

  /** The settings that the controls show, which are used for the next proposal. */
  get settings() {
    const { proposal, depth } = this.editor.annotation;
    const stored = { ...this.settingsOf(proposal), levels: depth };
    return Object.fromEntries(Object.entries(DEFAULTS).map(([name, value]) => [name, stored[name] ?? value]));
  }

  /** The method for the next proposal: the one that the person picked, else the proposal's, else the project's. */
  get method() {
    const { proposal, workspace } = this.editor.annotation;
    const named = (name) => workspace.methods.find((each) => each.name === name);
    return named(this.#picked) ?? named(proposal?.method) ?? named(workspace.method);
  }

  /**
   * The settings that reproduce a proposal's steps. Another method's proposal may have none, and gets the project's.
   * @param {Proposal | null} proposal
   * @returns {Record<string, any>}
   */
  settingsOf(proposal) {
    const { workspace, depth } = this.editor.annotation;
    const own = proposal?.settings ?? {};
    return "granularity" in own ? own : { granularity: workspace.granularity, levels: depth, ...own };
  }

  /** Ignores any response that is still to come, as when another essay is opened. */
  cancel() {
    this.#request++;
    this.wanted = this.#drawn = null;
    this.progress.hidden = true;
  }

  async first() {
    const { editor } = this;
    const { annotation } = editor;
    const proposal = await this.#ask("propose-first", {}, () => this.first());
    if (!proposal) return;
    annotation.remember(proposal);
    // The server bases untouched work on the proposal by itself. If the person has already edited, do it with an edit.
    if (!annotation.isBegun) await editor.reload().catch((error) => editor.say(error.message));
    if (annotation === editor.annotation && !annotation.proposal) this.#restOn(proposal);
  }

  async change(changes, method = this.method.name) {
    const { editor } = this;
    const { annotation } = editor;
    if (annotation.finished) return this.#refuse();
    if (annotation.isOthers && !(await editor.makeOwn())) {
      this.cancel();
      return this.draw();
    }
    const settings = { ...this.settings, ...this.wanted, ...changes };
    if (!annotation.workspace.chooses_levels) settings.levels = annotation.depth;
    this.wanted = settings;
    const decisions = annotation.givenToModel(annotation.fixedBoundaries);
    const proposal = await this.#ask("propose", { settings, method, ...decisions }, () => this.change(changes, method));
    if (this.wanted !== settings) return;
    this.wanted = this.#drawn = null;
    if (!proposal) return this.draw();
    annotation.remember(proposal);
    this.#restOn(proposal);
    const reached = annotation.topicCount;
    if (settings.segments && settings.segments !== reached) {
      editor.say(
        `Its sentences, its headings and your own decisions give this essay ${counted(reached, annotation.depth > 1 ? "topic" : "segment")}.`,
      );
    }
  }

  /** A visitor of the demo chooses the levels for one essay, and a leader for the project. */
  async changeLevels(levels) {
    const { editor } = this;
    const { annotation } = editor;
    const { chooses_levels, project, situation } = annotation.workspace;
    if (chooses_levels) return this.change({ levels, segments: null });
    if (levels === annotation.depth) return;
    const count = counted(levels, "level");
    const explanation =
      "This applies to all its essays and everybody in it. Boundaries keep the levels that they have.";
    if (
      !situation.alone &&
      !(await confirm(editor.element, `Use ${count} in ${project}?`, explanation, `Use ${count}`))
    )
      return;
    await editor.ask("levels", { depth: levels });
    await editor.reload();
    if (annotation !== editor.annotation) return;
    editor.say(`The essays of ${project} now have ${count}.`);
    if (!annotation.finished && !annotation.isOthers) await this.change({ segments: null });
  }

  /** Returns to the proposal before this one. A second call comes back. */
  goBack() {
    const earlier = this.#earlierProposal;
    if (!earlier) return this.editor.say("There is no earlier proposal.");
    this.cancel();
    this.#restOn(earlier);
  }

  get #earlierProposal() {
    return this.editor.annotation.proposalWith(this.#earlierId);
  }

  /** @param {Proposal} proposal */
  #restOn(proposal) {
    const { editor } = this;
    const { annotation } = editor;
    if (annotation.finished) return this.#refuse();
    if (annotation.proposal?.id !== proposal.id) this.#earlierId = annotation.proposal?.id;
    annotation.offer();
    editor.showStep(null);
    annotation.restOn(proposal.id);
    editor.changed();
  }

  #refuse() {
    this.cancel();
    this.draw();
    this.editor.say("This essay is done. Reopen it to ask for another proposal.");
  }

  async suggest() {
    const { editor } = this;
    const { annotation } = editor;
    const request = {
      settings: { ...this.settings, segments: null },
      method: this.method.name,
      ...annotation.givenToModel(annotation.boundaries),
    };
    const proposal = await this.#ask("propose", request, () => this.suggest());
    if (!proposal) return;
    const found = annotation.offer(proposal);
    if (found.length) {
      editor.choose(found[0]);
      return editor.say(`${counted(found.length, "suggestion")}. A accepts one, X rejects one, Shift A accepts all.`);
    }
    editor.draw();
    editor.say(`No further boundary to suggest.${annotation.bestGap() ? " G goes to the best gap left." : ""}`);
  }

  get offersLevels() {
    const { chooses_levels, situation } = this.editor.annotation.workspace;
    return chooses_levels || situation.leads;
  }

  draw() {
    const { settings } = this;
    const count = this.editor.annotation.topicCount;
    const signature = JSON.stringify([settings, this.offersLevels, this.method]);
    if (signature !== this.#drawn) this.#build(settings);
    this.#drawn = signature;
    this.back.disabled = !this.#earlierProposal;
    this.count.placeholder = count;
    this.count.max = this.editor.annotation.length;
  }

  #build(settings) {
    const focused = this.controls.querySelector(":focus")?.dataset.control;
    const { method } = this;
    const ignores = (option) => !method.options.includes(option);
    const hasLevels = settings.levels > 1;
    const scales = { 1: GRANULARITIES, 2: OUTLINES }[settings.levels];
    const chosen = scales && settings.granularity in scales ? settings.granularity : "auto";
    const choice = ([granularity, title]) =>
      el(
        "button",
        {
          type: "button",
          title,
          disabled: ignores("granularity"),
          "data-control": granularity,
          "aria-pressed": String(!settings.segments && chosen === granularity),
          onclick: () => this.change({ granularity, segments: null }),
        },
        granularity[0].toUpperCase() + granularity.slice(1),
      );
    const depth = (levels) =>
      el(
        "button",
        {
          type: "button",
          "aria-label": counted(levels, "level"),
          "data-control": `levels-${levels}`,
          "aria-pressed": String(levels === settings.levels),
          onclick: () => this.editor.run("chosenDepth", undefined, levels),
        },
        levels,
      );
    const input = (name, attributes, read) =>
      el("input", {
        ...attributes,
        disabled: attributes.disabled || ignores(name),
        "data-control": name,
        onchange: ({ target }) => this.change({ [name]: read(target) }),
      });
    const wholeNumber = ({ value }) => (value ? Math.max(1, Math.round(value)) : null);
    this.count = input("segments", { type: "number", min: 1, value: settings.segments }, wholeNumber);
    const slider = {
      type: "range",
      min: -1,
      max: 1,
      step: 0.1,
      value: settings.sensitivity,
      disabled: Boolean(settings.segments),
    };
    fill(
      this.controls,
      scales &&
        el("div.sf-choices", { role: "group", "aria-label": "Granularity" }, Object.entries(scales).map(choice)),
      el(
        "label",
        { title: `Ask for exactly this many ${hasLevels ? "topics" : "segments"}` },
        hasLevels ? "Topics" : "Segments",
        this.count,
      ),
      el(
        "label",
        { title: "Further right finds more boundaries" },
        "Sensitivity",
        input("sensitivity", slider, ({ value }) => Number(value)),
      ),
      el(
        "label",
        { title: "Let the model see where paragraphs begin" },
        input("paragraphs", { type: "checkbox", checked: settings.paragraphs }, ({ checked }) => checked),
        "Use paragraphs",
      ),
      el(
        "div.sf-controls-end",
        {},
        this.offersLevels &&
          el(
            "div.sf-depth",
            { title: "Topics alone, or topics within topics" },
            "Levels",
            el("div.sf-choices", { role: "group", "aria-label": "Levels" }, [1, 2, 3].map(depth)),
          ),
        this.back,
        this.#methodMenu(),
        button({
          label: "Suggest again",
          symbol: "lightbulb",
          title: "Look for more boundaries, given yours (R)",
          onclick: () => this.editor.run("suggest"),
        }),
      ),
      method.remote && el("p.sf-remote", { role: "note" }, `${method.title} sends the text to ${method.remote}.`),
    );
    if (focused) this.controls.querySelector(`[data-control="${focused}"]`)?.focus();
  }

  /** Picking a method runs nothing yet, so the person can first read where it sends the text. */
  #methodMenu() {
    const onchange = ({ target }) => {
      this.#picked = target.value;
      this.draw();
    };
    const option = ({ name, title }) => el("option", { value: name, selected: name === this.method.name }, title);
    return el(
      "select",
      { "aria-label": "Method", title: "The method that suggests", "data-control": "method", onchange },
      this.editor.annotation.workspace.methods.map(option),
    );
  }

  /** Calls a slow route, and meanwhile shows the place in the queue and how far the work is. */
  async waitFor(route, body, options) {
    const request = this.#request;
    const ticket = crypto.getRandomValues(new Uint32Array(2)).join("-");
    const [label, bar] = [el("span"), el("progress", { "aria-label": "Progress" })];
    let waiting = true;
    const watch = async () => {
      const report = waiting && (await call("editor/progress", { ticket }).catch(() => null));
      if (!waiting || request !== this.#request) return;
      if (report?.total) [bar.max, bar.value] = [report.total, report.done];
      else bar.removeAttribute("value");
      tell(label, `${report?.activity ?? "Waiting for the model"}…`);
      if (this.progress.hidden || !this.progress.contains(label)) this.#show(label, bar);
      setTimeout(watch, PROGRESS_MS + QUEUE_MS * (report?.place ?? 0));
    };
    setTimeout(watch, PROGRESS_MS);
    try {
      return await this.editor.askModel(route, { ...body, ticket }, options);
    } finally {
      waiting = false;
      if (request === this.#request) this.progress.hidden = true;
    }
  }

  /** Resolves to the answer, or to null when it failed (which is shown) or a later request took its place. */
  async #ask(route, body, again) {
    const request = ++this.#request;
    // A browser opens six connections to a server, and requests that nobody waits for must leave one for saving.
    this.#asking?.abort();
    this.#asking = new AbortController();
    const { annotation } = this.editor;
    const { layout } = annotation;
    const answer = await this.waitFor(route, body, { signal: this.#asking.signal }).catch((error) => error);
    if (request !== this.#request) return null;
    // The response uses sentence numbers, so ask again if sentences were split or joined meanwhile.
    if (layout !== annotation.layout) again();
    else if (!(answer instanceof Error)) return answer;
    else this.#showError(answer, again);
    return null;
  }

  /** Shows the error. When the server is back, only a first proposal is retried: a late new one would be a surprise. */
  #showError(fault, again) {
    const request = this.#request;
    const words = el("span.sf-fault", { role: "alert" }, fault.message);
    this.#show(words, button({ label: "Try again", onclick: again }));
    whenBack(fault, () => {
      if (request !== this.#request) return;
      this.progress.hidden = true;
      if (!this.editor.annotation.proposal) again();
    });
  }

  #show(...parts) {
    fill(this.progress, parts).hidden = false;
  }
}
