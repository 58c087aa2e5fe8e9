// The judging page: shows one essay of a round at a time, to be rated by keyboard or by mouse.

import { button, counted, el, fill, icon, key, stylesheet } from "../dom.js";
import { Outbox, VERDICTS } from "../outbox.js";
import { drawStatus } from "../save_status.js";
import { call, whenBack } from "../server.js";
import { RATINGS, Sheet } from "./sheet.js";

const AS_IN_THE_EDITOR = { j: "arrowdown", k: "arrowup", n: "arrowright", p: "arrowleft" };
/** @type {{keys: string[], label: string, meaning?: string}[]} */
const LEGEND = [
  ...RATINGS.map((each) => ({ ...each, keys: [each.key] })),
  { keys: ["M"], label: "Missed", meaning: "The topic changes at this gap, but no line stands there." },
  { keys: ["↑", "↓"], label: "Gap by gap" },
  { keys: ["←", "→"], label: "Line by line" },
  { keys: ["Enter"], label: "Finish the essay" },
];

class JudgingView {
  /** @type {Sheet | null} */
  sheet = null;
  /** @type {{essay: number, finished: boolean}[]} */
  queue = [];
  busy = false;

  /**
   * @param {Outbox} outbox
   * @param {{where: {project: number, round: number}, guidelines: string}} props
   */
  constructor(outbox, { where, guidelines }) {
    this.outbox = outbox;
    this.where = where;
    this.help = help(guidelines);
    this.bar = el("header.sf-judging-bar");
    this.status = el("span.sf-judging-status", { role: "status" });
    this.notice = el("p.sf-judging-notice", { role: "alert" });
    this.text = el("div.sf-judging-text", { tabindex: 0, "aria-label": "The essay and its boundaries" });
    outbox.addEventListener("change", () => this.sheet && drawStatus(this.status, outbox, this.target));
    outbox.addEventListener("answer", (event) => this.answered(/** @type {CustomEvent} */ (event).detail));
    const main = el("div.sf-judging-main", {}, this.bar, this.notice, this.text);
    this.element = el("div.sf-judging", { onclick: () => this.focus() }, main, side(guidelines));
    addEventListener("keydown", (event) => this.element.isConnected && this.press(event), { capture: true });
  }

  get target() {
    return { ...this.where, essay: this.sheet?.essay };
  }

  /** Handles the outbox's response. If the round or the essay was deleted, says so and opens the next essay. */
  async answered(answer) {
    if (!answer.gone || !this.outbox.sameTarget(answer, this.target)) return;
    await this.open();
    fill(this.notice, answer.gone);
  }

  focus() {
    this.text.focus({ preventScroll: true });
  }

  /** Opens `essay`, or else the first unfinished one after `after`, wrapping round to the start. */
  async open(essay, after) {
    this.busy = true;
    try {
      this.outbox.adoptLeftovers();
      this.queue = await call("judging/queue", this.where);
      for (const each of this.queue) each.finished ||= this.unsent(each.essay).some(({ kind }) => kind === "finished");
      const from = this.queue.findIndex((each) => each.essay === after) + 1;
      essay ??= [...this.queue.slice(from), ...this.queue].find((each) => !each.finished)?.essay;
      this.sheet = essay ? await this.fetchSheet(essay) : null;
      fill(this.text, this.sheet ? [this.help, this.sheet.element] : this.endOfRound()).scrollTop = 0;
      this.sheet?.moveTo(this.sheet.cursor);
      fill(this.notice);
      this.drawBar();
      this.focus();
    } catch (error) {
      fill(this.notice, error.message);
      // Retry only if no essay is on screen. Otherwise the judge may have gone on with it, and must stay there.
      whenBack(error, () => (this.sheet ? fill(this.notice) : this.open(essay, after)));
    }
    this.busy = false;
  }

  unsent(essay) {
    return this.outbox.pending({ ...this.where, essay });
  }

  /** Fetches an essay with the server's verdicts, and applies the pending ones on top. */
  async fetchSheet(essay) {
    const unsent = this.unsent(essay).filter(({ kind }) => kind === "verdict");
    const data = await call("judging/sheet", { ...this.where, essay });
    for (const { gap, value } of unsent) data.verdicts[gap] = value;
    return new Sheet(data, (gap, value) => this.save({ kind: "verdict", gap, value }));
  }

  save(edit) {
    this.outbox.add(this.target, [edit]);
    fill(this.notice);
    this.drawBar();
  }

  async finish() {
    const { unrated, essay } = this.sheet;
    if (this.busy) return;
    if (unrated.length) {
      fill(this.notice, `${counted(unrated.length, "boundary", "boundaries")} still to rate.`);
      return this.sheet.moveTo(unrated[0]);
    }
    this.busy = true;
    this.save({ kind: "finished" });
    if (await this.outbox.drained(this.target)) await this.open(undefined, essay);
    else fill(this.notice, "This essay is not saved yet. Go on when the bar above says that it is.");
    this.busy = false;
  }

  press(event) {
    const { sheet } = this;
    if (((event.ctrlKey || event.metaKey) && event.key !== "Enter") || event.altKey || !sheet || this.busy) return;
    if (event.target.matches("input, textarea, select, a, button, [role^=menu]")) return;
    const moves = {
      arrowdown: () => sheet.moveTo(sheet.cursor + 1),
      arrowup: () => sheet.moveTo(sheet.cursor - 1),
      arrowright: () => sheet.jump(1),
      arrowleft: () => sheet.jump(-1),
    };
    const decisions = {
      ...Object.fromEntries(RATINGS.map((each) => [each.key, () => sheet.rate(each.verdict)])),
      m: () => sheet.toggleMissed(),
      enter: () => this.finish(),
    };
    // Use the key's code, since on a French keyboard the digit keys type other characters.
    const name = /^Digit\d$/.test(event.code)
      ? event.code.at(-1)
      : (AS_IN_THE_EDITOR[event.key] ?? event.key.toLowerCase());
    if (!moves[name] && !decisions[name]) return;
    event.preventDefault();
    // A key held down must not rate boundaries that nobody has read.
    if (moves[name] || !event.repeat) (moves[name] ?? decisions[name])();
  }

  drawBar() {
    const { sheet, queue } = this;
    if (!sheet) return fill(this.bar);
    drawStatus(this.status, this.outbox, this.target);
    const place = queue.findIndex((each) => each.essay === sheet.essay);
    const step = (by, symbol, title) =>
      button({ symbol, title, disabled: !queue[place + by], onclick: () => this.open(queue[place + by].essay) });
    const total = sheet.boundaries.length;
    const about = [
      `Essay ${place + 1} of ${queue.length}`,
      total
        ? `${total - sheet.unrated.length} of ${total} rated`
        : "No boundary was proposed: mark any that were missed",
      queue[place].finished && "Finished",
    ];
    fill(
      this.bar,
      el("div", {}, el("h2", {}, sheet.name), el("p", {}, about.filter(Boolean).join(" · "))),
      this.status,
      step(-1, "chevron_left", "Previous essay"),
      step(1, "chevron_right", "Next essay"),
      button({ label: "Finish and next", look: sheet.unrated.length ? null : "primary", onclick: () => this.finish() }),
    );
  }

  endOfRound() {
    const [first] = this.queue;
    if (!first) return el("div.sf-judging-end", {}, el("h3", {}, "This round has no essay for you"));
    return el(
      "div.sf-judging-end",
      {},
      icon("task_alt"),
      el("h3", {}, `You have judged ${counted(this.queue.length, "essay")}: the whole round`),
      button({ label: "Look at them again", onclick: () => this.open(first.essay) }),
    );
  }
}

/** The side panel's content, for a screen that is too narrow for the panel. */
function help(guidelines) {
  return el(
    "details.sf-judging-help",
    {},
    el("summary", {}, "Does the topic change at the line?"),
    RATINGS.map(({ label, meaning }) => el("p", {}, el("b", {}, label), `: ${meaning}`)),
    el("p", {}, el("b", {}, "Missed"), ": Tap the sentence that starts a topic without a line."),
    guidelines && el("p", { dir: "auto" }, el("b", {}, "Guidelines"), `: ${guidelines}`),
  );
}

function side(guidelines) {
  const entry = ({ keys, label, meaning = "" }) => [
    el("dt", {}, keys.map(key)),
    el("dd", {}, el("b", {}, label), meaning && el("span", {}, meaning)),
  ];
  return el(
    "aside.sf-judging-side",
    {},
    el("h3", {}, "Does the topic change at the line?"),
    el("dl", {}, LEGEND.map(entry)),
    guidelines && [el("h3", {}, "Guidelines"), el("p", {}, guidelines)],
  );
}

// Kept outside `mount`, so that a rerun of the page loses neither the cursor nor pending verdicts.
const views = new Map();
/** @type {Outbox | undefined} */
let outbox;

export async function mount(parent, props) {
  await stylesheet(new URL("judging.css", import.meta.url));
  const name = JSON.stringify(props);
  outbox ??= new Outbox(VERDICTS, props.owner);
  if (!views.has(name)) views.set(name, new JudgingView(outbox, props));
  const view = views.get(name);
  if (parent.contains(view.element)) return;
  parent.querySelector(".sf-judging")?.remove();
  parent.append(view.element);
  await view.open(view.sheet?.essay);
}
