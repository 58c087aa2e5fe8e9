// The validator's side of the editor: the annotators' boundaries in columns, and the list of decisions.

import { button, counted, el, fill, icon, key } from "../dom.js";
import { TEXTS } from "./annotation.js";
import { Decisions } from "./decisions.js";
import { LEVEL_NAMES } from "./units.js";

/** @import { Annotation } from "./annotation.js" */
/** @import { Unit } from "./units.js" */

const LANE_PIXELS = 26;
const CHANGED = " has changed";

export class Validation extends Decisions {
  legend = el("div.sf-lanes-legend");
  panel = el("section.sf-decisions");

  /** @param {Annotation} annotation */
  constructor(annotation, { choose, run }) {
    super(annotation);
    this.choose = choose;
    this.run = run;
    fill(
      this.legend,
      el(
        "span.sf-lanes-numbers",
        {},
        this.opinions.map((_, person) => el("b", {}, person + 1)),
      ),
      this.opinions.map(({ name }, person) => el("span", {}, el("b", {}, person + 1), name)),
      annotation.depth > 1 && el("span", {}, "A dot holds the level that they gave."),
    );
  }

  get width() {
    return this.opinions.length * LANE_PIXELS;
  }

  /** A message about what is left to decide for the boundary here, if anything. */
  questionAt(gap) {
    if (this.isLevelChanged(gap)) return "An annotator has changed the level here. [ and ] choose one.";
    if (this.annotation.has(gap) && this.hasOpenLevel(gap))
      return "The annotators' levels differ here. [ and ] choose one.";
    const unit = this.openLabels.find(({ start }) => start === gap);
    if (!unit) return undefined;
    const news = this.isLabelChanged(unit) ? "An annotator has changed the label" : "The annotators' labels differ";
    return `${news} here. ${unit.kind === "label" ? "L" : "Shift L"} chooses one.`;
  }

  /** Why finishing now may be a mistake, or null. */
  get doubt() {
    const { awaited, gold } = this.annotation.workspace.situation;
    if (awaited.length) return `Not finished yet by ${awaited.join(", ")}`;
    if (!this.opinions.length && !gold) return "No annotator has finished this essay";
    return this.openCount ? `${counted(this.openCount, "decision")} still open` : null;
  }

  /** Adds the annotators' votes, labels and notes to the annotation's view. */
  extend(view) {
    const [{ dividers }, { depth }] = [view, this.annotation];
    for (const [gap, people] of this.votes) {
      const decision = this.decisionAt.get(gap);
      const kind = this.stateOf(decision) === "open" ? "open" : "rejected";
      const facts = dividers.get(gap) ?? { kind, tools: kind === "open" ? ["accept", "remove"] : ["accept"] };
      const rivals = decision.gaps
        .filter((other) => other !== gap)
        .map((other) => {
          return `${this.votes.get(other).length} ${other > gap ? "below" : "above"}`;
        });
      const here = people.length === this.opinions.length ? "everyone" : `${people.length} of ${this.opinions.length}`;
      const detail = rivals.length ? `${people.length} here, ${rivals.join(", ")}` : here;
      const vote = ({ levels }, person) =>
        people.includes(person) && (depth === 1 || Math.min(levels[gap] ?? 1, depth));
      const isLevelOpen = (kind === "open" || this.annotation.has(gap)) && this.hasOpenLevel(gap);
      dividers.set(gap, {
        ...facts,
        detail: isLevelOpen ? `${detail}, levels differ` : detail,
        votes: this.opinions.map(vote),
      });
    }
    for (const gap of this.open.flatMap((decision) => (this.isChanged(decision) ? this.placesOf(decision) : []))) {
      const facts = dividers.get(gap);
      if (!facts) continue; // It lies outside the stretch that is drawn.
      dividers.set(gap, {
        ...facts,
        kind: "open",
        detail: `opinions changed: now ${this.votes.has(gap) ? facts.detail : "nobody"}`,
        tools: [...new Set(["accept", ...facts.tools])],
        votes: facts.votes ?? this.opinions.map(() => false),
      });
    }
    for (const [gap, facts] of dividers) {
      const remarks = this.opinions.flatMap((opinion) => {
        const labels = Object.values(TEXTS)
          .slice(0, depth)
          .map((field) => opinion[field][gap])
          .filter(Boolean);
        const quoted = labels.map((label) => `“${label}”`).join(" › ");
        const said = [opinion.titles[gap], quoted, opinion.notes[gap]].filter(Boolean);
        return said.length ? [`${opinion.name}: ${said.join(" – ")}`] : [];
      });
      dividers.set(gap, {
        ...facts,
        remarks,
        lanes: `--sf-lanes: ${this.#lanes(gap - 1)} top / 100% 17px no-repeat, ${this.#lanes(gap)}`,
      });
    }
    return view;
  }

  /** The columns beside a sentence, as a style: each annotator's segments are light and dark by turns. */
  lanesAt(sentence) {
    return `--sf-lanes: ${this.#lanes(sentence)}`;
  }

  #lanes(sentence) {
    const stops = this.opinions.flatMap(({ boundaries }, person) => {
      const shade = (boundaries.findLastIndex((gap) => gap <= sentence) + 1) % 2;
      const left = person * LANE_PIXELS;
      return [`transparent 0 ${left + 10}px`, `var(--sf-lane-${shade}) 0 ${left + 16}px`];
    });
    return `linear-gradient(90deg, ${stops.join(", ")}, transparent 0)`;
  }

  draw(cursor) {
    const [open, unanimous] = [this.openCount, this.unanimous.length];
    const acceptAll = button({
      label: `Accept ${unanimous} unanimous`,
      symbol: "done_all",
      onclick: () => this.run("acceptAll"),
      disabled: !unanimous,
    });
    acceptAll.append(key("Shift A"));
    fill(
      this.panel,
      el("h2", {}, open ? `${counted(open, "decision")} to make` : "Nothing left to decide"),
      el(
        "div.sf-row",
        {},
        acceptAll,
        button({ label: "Send back…", symbol: "reply", onclick: () => this.run("sendBack") }),
      ),
      el(
        "ol",
        {},
        [
          ...this.decisions.map((decision) => ({ gap: decision.gaps[0], row: this.#row(decision, cursor) })),
          ...this.disputedLevels.map((gap) => ({ gap, row: this.#levelRow(gap) })),
          ...this.disputedLabels.map((unit) => ({ gap: unit.start, row: this.#labelRow(unit) })),
        ]
          .sort((one, other) => one.gap - other.gap)
          .map(({ row }) => row),
      ),
    );
  }

  #levelRow(gap) {
    const chosen = this.hasOpenLevel(gap) ? null : this.annotation.shownLevelOf(gap);
    const isChanged = this.isLevelChanged(gap);
    const levels = new Set([...this.levelsAt(gap), ...(isChanged ? [this.annotation.shownLevelOf(gap)] : [])]);
    const choices = [...levels].sort().map((level) => ({
      label: LEVEL_NAMES[level],
      isChosen: level === chosen,
      onclick: () => this.run("chosenLevel", gap, level),
    }));
    return choiceRow(`Level after ${gap}${isChanged ? CHANGED : ""}`, chosen === null, choices);
  }

  /** @param {Unit} unit */
  #labelRow(unit) {
    const { start, level, kind } = unit;
    const isChanged = this.isLabelChanged(unit);
    const chosen = isChanged ? null : this.annotation.mark(kind, start);
    const own = isChanged && unit.label;
    const choices = [...new Set([...this.labelsOf(unit), own || "", ""])].map((label) => ({
      label: label === own && label ? `Keep “${label}”` : label || "No label",
      isChosen: label === chosen,
      onclick: () => this.run("chosenLabel", start, { kind, label }),
    }));
    const what = this.annotation.depth > 1 ? `${LEVEL_NAMES[level]}'s label` : "Label";
    return choiceRow(`${what} from ${start + 1}${isChanged ? CHANGED : ""}`, chosen === null, choices);
  }

  #changedRow(decision) {
    const [gap] = this.placesOf(decision);
    const stands = this.annotation.has(gap);
    const choices = [
      { label: stands ? "Keep it" : "Accept it", onclick: () => this.run("accept", gap) },
      { label: stands ? "Remove it" : "Reject it", onclick: () => this.run("remove", gap) },
    ];
    const now = `now ${this.votes.get(gap)?.length ?? 0} of ${this.opinions.length}`;
    return choiceRow(`Boundary after ${gap}${CHANGED}: ${now}`, true, choices);
  }

  #row(decision, cursor) {
    if (this.isChanged(decision)) return this.#changedRow(decision);
    const state = this.stateOf(decision);
    const symbol = { open: "radio_button_unchecked", accepted: "check_circle", rejected: "cancel" }[state];
    const { gaps, people, favourite } = decision;
    const places = this.placesOf(decision);
    return el(
      "li",
      { "data-state": state, "aria-current": gaps.includes(cursor) && "true", onclick: () => this.choose(favourite) },
      icon(symbol),
      el("b", {}, `After ${places.length > 1 ? places.join(" and ") : gaps.join(" or ")}`),
      el("span", { dir: "auto" }, this.annotation.sentences[favourite]),
      el("small", {}, `${people.length} of ${this.opinions.length}`),
    );
  }
}

function choiceRow(title, isOpen, choices) {
  const choice = ({ label, isChosen = false, onclick }) => {
    const element = button({ label, onclick });
    element.ariaPressed = String(isChosen);
    return element;
  };
  return el(
    "li.sf-label-decision",
    { "data-state": isOpen ? "open" : "accepted" },
    icon(isOpen ? "radio_button_unchecked" : "check_circle"),
    el("b", {}, title),
    el("div.sf-chips", {}, choices.map(choice)),
  );
}
