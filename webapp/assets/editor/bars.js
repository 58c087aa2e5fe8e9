// The bars above and below the text: what essay this is, whether it is saved, and what the cursor is on.

import { button, counted, el, fill, icon, key, tell } from "../dom.js";
import { KINDS, percent } from "./divider.js";
import { LEVEL_NAMES } from "./units.js";

/** @import { Annotation } from "./annotation.js" */
/** @import { Editor } from "./editor.js" */

const COMPARE = "Compare methods on this essay";
const LANGUAGES = new Intl.DisplayNames("en", { type: "language" });

function languageName(code) {
  try {
    return LANGUAGES.of(code);
  } catch {
    return code;
  }
}

export class TopBar {
  #title = el("h1", { dir: "auto" });
  #facts = el("p");
  #stateName = el("span");
  status = el("span.sf-status", { role: "status" });
  #compare = el("a.sf-button.quiet", { title: COMPARE, "aria-label": COMPARE }, icon("compare_arrows"));

  constructor(run, switches) {
    const tool = (name, symbol, title) => button({ symbol, title, look: "quiet", onclick: () => run(name) });
    this.done = button({
      label: "Done",
      title: "Finish this essay and stay (Shift+Enter)",
      onclick: () => run("done"),
    });
    this.reopen = button({ label: "Reopen", look: "quiet", onclick: () => run("reopen") });
    this.state = el("span.sf-state", {}, icon("task_alt"), this.#stateName, this.reopen);
    this.undo = tool("undo", "undo", "Undo (Z)");
    this.redo = tool("redo", "redo", "Redo (Y)");
    this.download = tool("download", "download", "Download this essay");
    this.share = tool("share", "share", "Share: link, page or figure");
    const unfold = () => more.setAttribute("aria-expanded", this.element.classList.toggle("unfolded"));
    const more = button({ symbol: "more_vert", title: "More tools", look: "quiet.sf-on-phone", onclick: unfold });
    more.ariaExpanded = "false";
    this.undo.classList.add("sf-on-phone-too");
    this.element = el(
      "header.sf-top",
      {},
      el("div.sf-name", {}, this.#title, this.#facts),
      this.state,
      this.status,
      this.undo,
      this.redo,
      more,
      tool("lines", "format_strikethrough", "Headings, and lines that are not the essay (Shift E)"),
      this.share,
      this.download,
      this.#compare,
      switches,
      tool("keys", "keyboard", "Keys (?)"),
      tool("panel", "view_sidebar", "Hide or show the side panel (I)"),
      this.done,
      button({
        label: "Done, next essay",
        symbol: "check",
        look: "primary",
        title: "Ctrl+Enter",
        onclick: () => run("finish"),
      }),
    );
  }

  /** @param {Annotation} annotation */
  draw(annotation, usesModel) {
    const { id, name, project, project_id, language, role, blind, situation } = annotation.workspace;
    const topics = annotation.depth > 1 && counted(annotation.topicCount, "topic");
    const sizes = [counted(annotation.length, "sentence"), topics, counted(annotation.starts.length, "segment")];
    const task = role === "validator" ? "Validation" : blind && "Without the model";
    this.#title.textContent = this.#title.title = name;
    this.#facts.textContent = [task, project, languageName(language), ...sizes].filter(Boolean).join("  ·  ");
    this.undo.disabled = !annotation.canUndo;
    this.redo.disabled = !annotation.canRedo;
    this.download.hidden = blind;
    this.share.hidden = !usesModel;
    this.#compare.hidden = blind || role === "validator";
    this.#compare.href = `compare?project=${project_id}&essay=${id}`;
    this.state.hidden = !annotation.finished;
    const isGold = situation.lent ? situation.lent.role === "validator" : role === "validator" && situation.gold?.own;
    this.#stateName.textContent = isGold ? "Gold" : "Done";
    this.reopen.hidden = Boolean(situation.lent);
    this.done.disabled = annotation.isSettled;
  }
}

/** @param {Annotation} annotation */
function rankOf(annotation, gap) {
  const better = annotation.proposal.best_gaps.filter((each) => annotation.isOpen(each)).indexOf(gap);
  return better ? `No. ${better + 1} of the gaps left` : "The best gap left";
}

/** @param {Annotation} annotation */
function levelAt(annotation, gap) {
  const [level, { depth }] = [annotation.levelOf(gap), annotation];
  if (level > depth) return `keeps its level ${level}, though only ${counted(depth, "level is", "levels are")} in use`;
  return depth > 1 && LEVEL_NAMES[level];
}

const spoken = (text) => el("span.sf-spoken", {}, text);

const MESSAGE_MS = 6000;

export class BottomBar {
  #place = el("span.sf-place", { "aria-live": "polite", "aria-atomic": "true" });
  #hints = el("span.sf-hints");
  #timer = null;
  #lasts = false;
  toast = el("div.sf-toast", { hidden: true });
  #hinted = null;

  constructor(run) {
    const tool = (name, label, symbol) => button({ label, symbol, onclick: () => run(name) });
    this.atCursor = [
      tool("toggle", "Boundary", "insert_page_break"),
      tool("split", "Split", "content_cut"),
      tool("join", "Join", "merge"),
    ];
    this.panel = tool("panel", "Steps", "view_sidebar");
    const touch = el("div.sf-touch", { role: "group", "aria-label": "Touch tools" }, this.atCursor, this.panel);
    this.element = el("footer.sf-bottom", {}, this.#place, this.#hints, touch);
  }

  #drawHints(validating, usesModel, hasLevels, hasProposedLabels) {
    const state = [validating, usesModel, hasLevels, hasProposedLabels].join();
    if (state === this.#hinted) return;
    this.#hinted = state;
    this.panel.lastChild.textContent = usesModel ? "Steps" : validating ? "Decisions" : "Guidelines";
    const hints = validating
      ? [
          ["Q", "next decision"],
          ["A", "accept"],
          ["X", "reject"],
          ["Space", "add"],
        ]
      : [
          ["↓", "next gap"],
          ["Space", "boundary"],
          ["U", ""],
          ["D", "move"],
          ["A", "accept"],
          ...(usesModel ? [hasProposedLabels ? ["F", "accept label"] : ["G", "best gap"]] : []),
        ];
    fill(
      this.#hints,
      [
        ...hints,
        ...(hasLevels
          ? [
              ["[", ""],
              ["]", "level"],
            ]
          : []),
        ["?", "all keys"],
      ].map(([name, says]) => el("span", {}, key(name), says)),
    );
  }

  /** @param {Editor} editor */
  draw(editor) {
    const { annotation, cursor, chosen, step, usesModel } = editor;
    this.#drawHints(Boolean(editor.validation), usesModel, annotation.depth > 1, editor.proposedLabels.exist);
    for (const tool of this.atCursor) tool.disabled = !chosen || step !== null;
    this.panel.hidden = editor.side.isEmpty;
    this.panel.ariaPressed = String(!editor.side.element.hidden);
    const byTouch = matchMedia("(pointer: coarse)").matches;
    if (step !== null) {
      const caption = editor.side.element.hidden && spoken(editor.inspector.trace.captions[step]);
      return tell(
        this.#place,
        `The text shows a step of inference.${byTouch ? "" : " Esc returns to the result."}`,
        caption,
      );
    }
    if (!chosen && byTouch) return tell(this.#place, "Tap a sentence. Boundary and Join act on the gap before it.");
    const underlined = usesModel ? " Underlined: each segment's central sentence." : "";
    if (!chosen) return tell(this.#place, `Click between two sentences to set a boundary.${underlined}`);
    const aside = annotation.excluded.has(cursor) ? ", excluded" : annotation.headings.has(cursor) ? ", a heading" : "";
    const next = `. Next${aside}: ${annotation.sentences[cursor]}`;
    const proposed = editor.unit.start === cursor && editor.proposedLabels.at(editor.unit);
    const onLabel = proposed ? `. Proposed label: ${proposed.label}` : "";
    if (cursor === 0) return tell(this.#place, "Start of the essay", spoken(`${onLabel}${next}`));
    const [kind, probability] = [annotation.kindOf(cursor), annotation.probabilityOf(cursor)];
    const what = { removed: "Removed", "ruled out": usesModel && "Ruled out" }[kind] ?? KINDS[kind]?.word;
    const parts = [
      `Between sentences ${cursor} and ${cursor + 1}`,
      what,
      (annotation.has(cursor) || kind === "suggested") && levelAt(annotation, cursor),
      probability !== null && `the model gave ${percent(probability)}`,
      editor.isNearMiss(cursor) && `${rankOf(annotation, cursor)}: A takes it, X rules it out`,
    ];
    tell(this.#place, parts.filter(Boolean).join("  ·  "), spoken(`${what ? "" : ". No boundary"}${onLabel}${next}`));
  }

  /** Hides the message at the person's next action, unless it was shown with `lasts`. */
  dismiss() {
    if (!this.#lasts) this.toast.hidden = true;
  }

  say(message, { lasts = false } = {}) {
    clearTimeout(this.#timer);
    this.#lasts = lasts;
    fill(this.toast, message).hidden = !message;
    this.#timer = setTimeout(() => (this.toast.hidden = true), MESSAGE_MS);
  }
}
